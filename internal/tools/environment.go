package tools

import (
	"os"
	"slices"
	"strings"
)

// Environment is this process's, without what could point a tool at a real cluster or past loopback.
func Environment(more ...string) []string {
	kept := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(strings.ToUpper(variable), "=")
		product, _, _ := strings.Cut(name, "_")
		return slices.Contains([]string{"NOMAD", "CONSUL", "VAULT", "TF", "TFC", "TOFU"}, product) || strings.HasSuffix(name, "_PROXY")
	})
	return slices.Concat(kept, []string{"CHECKPOINT_DISABLE=1"}, more)
}
