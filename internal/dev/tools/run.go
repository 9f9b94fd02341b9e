package tools

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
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

// Run gives the command's standard output. An error holds all that it printed.
func Run(command *exec.Cmd) (string, error) {
	var problems strings.Builder
	command.Stderr = &problems
	output, err := command.Output()
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s%s", filepath.Base(command.Path), err, output, &problems)
	}
	return string(output), err
}
