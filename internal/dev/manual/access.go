package manual

import (
	"fmt"
	"strings"
)

// An Access is the rules of an ACL policy, or one of the constants.
type Access string

// These complete "needs".
const (
	NoToken    Access = "no token"
	AnyToken   Access = "any valid token"
	Management Access = "a management token"
)

// IsPolicy is false for the constants.
func (a Access) IsPolicy() bool { return strings.Contains(string(a), "{") }

// For gives the rules, with names in place of NAMESPACE, and of a variable's PATH or a node POOL.
func (a Access) For(namespace, name string) string {
	return strings.NewReplacer("NAMESPACE", namespace, "PATH", name, "POOL", name).Replace(string(a))
}

func capabilities(names []string) string {
	return `capabilities = ["` + strings.Join(names, `", "`) + `"]`
}

func inNamespace(names ...string) Access {
	return Access(fmt.Sprintf("namespace \"NAMESPACE\" {\n  %s\n}", capabilities(names)))
}

func onPath(names ...string) Access {
	return Access(fmt.Sprintf("namespace \"NAMESPACE\" {\n  variables {\n    path \"PATH\" { %s }\n  }\n}", capabilities(names)))
}

func rule(subject, policy string) Access {
	return Access(fmt.Sprintf("%s {\n  policy = %q\n}", subject, policy))
}
