package main

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/nomad/api"
)

const (
	modelPolicy = "model"
	dataFile    = "data"
)

// A liveThing is what would tell a thing from one that was made anew: a volume's folder, or the ID of a token or a role.
type liveThing struct{ name, proof string }

func (w *walk) liveThings() (things []liveThing, err error) {
	volumes, _, volumeErr := w.nomad.API.HostVolumes().List(&api.HostVolumeListRequest{}, nil)
	for _, stub := range volumes {
		volume, _, err := w.nomad.API.HostVolumes().Get(stub.ID, nil)
		if err != nil {
			return nil, err
		}
		things = append(things, liveThing{volume.Name, volume.HostPath})
	}
	tokens, _, tokenErr := w.nomad.API.ACLTokens().List(nil)
	for _, token := range tokens {
		if token.Type == "client" {
			things = append(things, liveThing{token.Name, token.AccessorID})
		}
	}
	roles, _, roleErr := w.nomad.API.ACLRoles().List(nil)
	for _, role := range roles {
		things = append(things, liveThing{role.Name, role.ID})
	}
	return things, errors.Join(volumeErr, tokenErr, roleErr)
}

// checkThings fails on a lost file, a revoked token, a role with another ID, a second run, or an orphan.
func (w *walk) checkThings(s *step) error {
	live, err := w.liveThings()
	if err != nil {
		return err
	}
	var broken []error
	configured := map[string]bool{}
	for _, t := range w.things {
		configured[t.id] = true
		if t.typeName == runOnceType {
			broken = append(broken, w.ranOnce(t, s.succeeded))
			continue
		}
		copies := slices.DeleteFunc(slices.Clone(live), func(other liveThing) bool { return other.name != t.id })
		if s.succeeded && len(copies) != 1 {
			broken = append(broken, fmt.Errorf("the apply succeeded, and Nomad has %d of %s", len(copies), t.address()))
		}
		broken = append(broken, w.survived(t, copies))
	}
	for _, thing := range live {
		if s.succeeded && !configured[thing.name] {
			broken = append(broken, fmt.Errorf("the apply succeeded, and %s is left without a resource", thing.name))
		}
	}
	maps.DeleteFunc(w.proofs, func(id, _ string) bool { return !configured[id] })
	if err := errors.Join(broken...); err != nil {
		return fmt.Errorf("%w\n%s", err, s.output)
	}
	return nil
}

// survived takes note of a thing that it sees for the first time, and puts a file into a volume.
func (w *walk) survived(t modelThing, copies []liveThing) error {
	proof, known := w.proofs[t.id]
	switch {
	case known && !slices.Contains(copies, liveThing{t.id, proof}):
		return fmt.Errorf("%s was deleted or made anew, and no edit asked for that", t.address())
	case known && t.typeName == volumeType:
		_, err := os.Stat(filepath.Join(proof, dataFile))
		return err
	case known || len(copies) == 0:
		return nil
	}
	w.proofs[t.id] = copies[0].proof
	if t.typeName == volumeType {
		return os.WriteFile(filepath.Join(copies[0].proof, dataFile), nil, 0o600)
	}
	return nil
}

// ranOnce reads the revisions that the job has noted, one for each run.
func (w *walk) ranOnce(t modelThing, applied bool) error {
	text, err := os.ReadFile(filepath.Join(w.Dir, t.id+".runs"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	runs := strings.Fields(string(text))
	switch {
	case len(slices.Compact(slices.Clone(runs))) < len(runs):
		return fmt.Errorf("%s ran again without an edit: %v", t.address(), runs)
	case applied && !slices.Contains(runs, fmt.Sprint(t.rev)):
		return fmt.Errorf("the apply succeeded, and revision %d of %s has not run", t.rev, t.address())
	}
	return nil
}
