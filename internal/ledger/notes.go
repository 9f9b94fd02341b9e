package ledger

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// Notes carry a fact from a plan to the process of its apply, where Terraform carries none. Each note is an empty file in
// the CLI's data folder, which belongs with a saved plan. A note only ever lifts a refusal, so one that is lost does no harm.
type Notes struct {
	// Dir is empty where no notes are kept.
	Dir string
	// State tells apart the states that share the folder. Cluster is empty while the address is unknown.
	State, Cluster string
}

// Set writes or removes the note.
func (n Notes) Set(fact string, holds bool) {
	// The errors are dropped, since the apply then refuses, and names the way out.
	switch paths := n.paths(fact); {
	case paths == nil:
	case holds:
		_ = os.MkdirAll(n.Dir, 0o755)
		_ = os.WriteFile(paths[0], nil, 0o644)
	default:
		for _, path := range paths {
			_ = os.Remove(path)
		}
	}
}

// Has also finds the note of a plan that did not know the address.
func (n Notes) Has(fact string) bool {
	return slices.ContainsFunc(n.paths(fact), func(path string) bool {
		_, err := os.Stat(path)
		return err == nil
	})
}

func (n Notes) paths(fact string) (paths []string) {
	if n.Dir == "" {
		return nil
	}
	for _, cluster := range []string{n.Cluster, ""} {
		sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q", n.State, cluster, fact))
		paths = append(paths, filepath.Join(n.Dir, fmt.Sprintf("nomad-planned-%.12x", sum)))
	}
	return paths
}
