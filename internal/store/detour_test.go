package store

import (
	"strings"
	"testing"

	"github.com/hashicorp/nomad/api"
)

func TestOnlyMovesTexts(t *testing.T) {
	drivers := func(enabled, disabled string) Namespace {
		return Namespace{Name: "n", Capabilities: &api.NamespaceCapabilities{
			EnabledTaskDrivers: strings.Fields(enabled), DisabledTaskDrivers: strings.Fields(disabled),
		}}
	}
	meta := func(key, value string) Namespace { return Namespace{Meta: map[string]string{key: value}} }
	for name, c := range map[string]struct {
		before, after Namespace
		want          bool
	}{
		"a driver is disabled":       {drivers("docker exec", "java"), drivers("docker", "exec java"), true},
		"a driver is dropped":        {drivers("docker exec", ""), drivers("docker", ""), false},
		"a letter moves to the key":  {meta("a", "bc"), meta("ab", "c"), true},
		"nothing changes":            {drivers("exec", ""), drivers("exec", ""), false},
		"an empty block is left out": {drivers("", ""), Namespace{Name: "n"}, false},
	} {
		if got := onlyMovesTexts(c.before, c.after); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestVariant_DiffersAndStaysWithinTheLimit(t *testing.T) {
	for _, description := range []string{"", "a", strings.Repeat("a", 256), strings.Repeat("é", 128)} {
		if got := variant(description); got == description || CheckDescription(got) != nil {
			t.Errorf("%q: got %q", description, got)
		}
	}
}
