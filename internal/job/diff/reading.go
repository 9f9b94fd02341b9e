// Package diff works out, without a cluster, which job a jobspec gives and how two of them differ.
//
// It goes by the names and defaults of nomad/api. It informs a plan and never refuses a job, since the cluster may be newer.
package diff

import (
	"encoding/json"
	"errors"
	"slices"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/spec"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
)

// A Reading is a job as far as its jobspec tells.
type Reading struct {
	// Job has Nomad's defaults, also in place of what is unknown: ask Knows first. It is nil after Recall.
	Job *stored.Job
	// Problems are what Nomad will refuse or ignore, unless it is newer.
	Problems []Problem

	root *node
	// written is the job block of an HCL jobspec, with its lines.
	written spec.Body
	// imported is true of JSON that was taken from Nomad.
	imported bool
}

// Read fails only for a jobspec that cannot be made out at all.
func Read(input spec.Input, basis spec.Basis) (*Reading, error) {
	r, typed, err := readNodes(input, basis)
	if err != nil {
		return nil, err
	}
	r.Job, err = storedJobOf(typed)
	if err != nil {
		return nil, err
	}
	r.root.seal()
	return r, nil
}

// readNodes gives a reading that has no Job, and cannot be compared yet.
func readNodes(input spec.Input, basis spec.Basis) (_ *Reading, _ *api.Job, err error) {
	defer func() {
		// nomad/api takes for granted what Nomad's parser has checked.
		if recover() != nil {
			err = errors.New("the job lacks a part that its defaults depend on")
		}
	}()
	var (
		d    = decoder{inJSON: input.JSON}
		root *node
	)
	if input.JSON {
		root, err = d.jobInJSON(input.Text)
	} else {
		root, err = d.jobInHCL(input, basis)
	}
	if err != nil {
		return nil, nil, err
	}
	slices.SortStableFunc(d.problems, func(a, b Problem) int { return a.Line - b.Line })
	r := &Reading{Problems: d.problems, written: d.written, root: root, imported: input.JSON && isImported(root)}
	return r, complete(root), nil
}

// A Memo is a reading with digests in place of the values that a plan may not show. Its JSON is part of the state's format.
type Memo json.RawMessage

// Memo keeps a reading that could not be made again, because the files behind it will change.
func (r *Reading) Memo(values Visibility) Memo {
	values.Level = min(values.Level, PublicValues)
	encoded, _ := json.Marshal(values.toKeep(nil, r.root)) // Nodes always encode.
	return encoded
}

// Recall gives a reading that is good for comparing.
func (m Memo) Recall() (*Reading, error) {
	root := &node{}
	if err := json.Unmarshal(m, root); err != nil {
		return nil, errors.Join(errors.New("the state's note of the job cannot be read"), err)
	}
	root.seal()
	return &Reading{root: root}, nil
}
