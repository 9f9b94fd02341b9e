package acctest

import (
	"os"
	"slices"
	"testing"
)

// Matrix gives the cases of a test that repeats one scenario for many types: the representatives, unless TYPES asks for all.
func Matrix(t *testing.T, all []string, representatives ...string) []string {
	t.Helper()
	for _, name := range representatives {
		if !slices.Contains(all, name) {
			t.Fatalf("the representative %s is not among the cases %q", name, all)
		}
	}
	switch choice := os.Getenv("TYPES"); choice {
	case "all":
		return all
	case "", "representatives":
		return slices.Clone(representatives)
	default:
		t.Fatalf("TYPES=%s; that variable takes all or representatives", choice)
		return nil
	}
}
