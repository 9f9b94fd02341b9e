package store

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/hashicorp/nomad/api"
)

var (
	// Nomad redirects a path with "//" to a cleaned one, which is another variable.
	variablePath = regexp.MustCompile(`^[a-zA-Z0-9_~-]+(/[a-zA-Z0-9_~-]+)*$`)
	reservedPath = regexp.MustCompile(`^nomad(/|$)`)
	openPath     = regexp.MustCompile(`^nomad/((jobs|sentinel)(/|$)|job-templates/[^/]+$)`)
)

// TrimVariablePath does what Nomad's CLI and the official provider do to a path before they use it.
func TrimVariablePath(path string) string { return strings.Trim(path, " /") }

// CheckVariablePath refuses what Nomad would, once it is trimmed.
func CheckVariablePath(path string) error {
	const limit = 128
	path = TrimVariablePath(path)
	switch {
	case !variablePath.MatchString(path):
		return errors.New(`must be names with one "/" between them, each of letters, digits, "-", "_" and "~"`)
	case len(path) > limit:
		return fmt.Errorf("has %d characters; shorten it to Nomad's limit of %d", len(path), limit)
	case reservedPath.MatchString(path) && !openPath.MatchString(path):
		return errors.New(`is in "nomad", which is reserved but for "nomad/jobs", ` +
			`"nomad/sentinel" and "nomad/job-templates/NAME"; choose another`)
	}
	return nil
}

// CheckVariableNamespace refuses only the wildcard: Nomad stores a variable under any other name, even one that no namespace can have.
func CheckVariableNamespace(name string) error {
	if name == api.AllNamespacesNamespace {
		return errors.New("must name one namespace, not all of them")
	}
	return nil
}

// CheckVariableItems refuses what Nomad would.
func CheckVariableItems(items map[string]string) error {
	const limit = 64 << 10
	size := 0
	for key, value := range items {
		size += len(key) + len(value)
	}
	switch {
	case len(items) == 0:
		return errors.New("must have at least one value that is not null, because Nomad stores no empty variable")
	case size > limit:
		return fmt.Errorf("has %d bytes of keys and values, and Nomad's limit is %d; split the variable", size, limit)
	}
	return nil
}
