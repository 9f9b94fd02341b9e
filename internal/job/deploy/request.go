package deploy

import (
	"cmp"
	"context"
	"errors"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/spec"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
)

// A Inputs is a jobspec that is to be planned or applied.
type Inputs struct {
	Settings
	Spec *spec.Spec
	// Prior is nil for a create.
	Prior *Prior
	// Restart means that restart_triggers has changed.
	Restart bool
	// Parsed is nil unless an apply follows each preview.
	Parsed *stored.Parsed
}

// restarts reports whether the allocations are to be replaced, even if the job is as it was.
func (in Inputs) restarts() bool {
	return in.Restart || in.Prior != nil && in.Prior.Record.RestartUndone
}

// Prior is the job that the state holds.
type Prior struct {
	Key    stored.Key
	Record Record
	// Settings are those that the record was made under.
	Settings
	// Blind means that the plan's refresh could not see Nomad.
	// Suspect adds that its endpoint was unknown, so that the cluster may be a new one.
	Blind, Suspect bool
	// Recognised means that the record has keys to know the cluster by.
	Recognised bool
	// SameSource means that the jobspec, its variables and its files are as last applied.
	SameSource bool
	// Vacant means that the state holds no job, but only the counts in Record.Carried.
	Vacant bool
	// Drifted and Finished are what the plan's refresh found.
	Drifted, Finished bool
}

func (p Prior) asPredecessor(found Found) Predecessor {
	predecessor := Predecessor{Found: found, Key: p.Key, Seen: p.Record.Seen, Written: p.Record.lastWritten(), Preserve: p.Preserve, Blind: p.Blind}
	if p.Record.Applied != nil {
		predecessor.Applied = *p.Record.Applied
	}
	return predecessor
}

func (in Inputs) currentRegion() string {
	if in.Prior == nil {
		return ""
	}
	return in.Prior.Key.Region
}

// LocalKind is the job's kind, or empty if only Nomad can tell.
func (in Inputs) LocalKind() string {
	if in.Spec == nil || !in.Spec.Type.Known || in.Spec.DynamicKind {
		return ""
	}
	return stored.Kind(in.Spec.Type.Value, in.Spec.Periodic, in.Spec.Parameterized)
}

// WithDefaults settles the default of run_once. Where only Nomad can tell the job's kind, it is taken to stay.
func (in Inputs) WithDefaults() Inputs {
	var remembered Record
	if in.Prior != nil {
		remembered = in.Prior.Record
	}
	finite := remembered.Seen.Finite
	if kind := in.LocalKind(); kind != "" {
		finite = stored.IsFinite(kind)
	}
	in.Settings = in.For(finite, remembered.Elsewhere)
	return in
}

// Replaces reports whether a job of this key and kind cannot be an update of the prior one. Empty parts are not known.
func (in Inputs) Replaces(key stored.Key, kind string) bool {
	if !in.Prior.Key.Matches(key) {
		return in.ReplaceOnRename && in.StopOld
	}
	seen := in.Prior.Record.Seen
	return key.ID != "" && key.Namespace != "" && kind != "" && seen.Kind != "" && kind != seen.Kind && !seen.Missing
}

// parse gives the change, and checks all that needs no live job.
func (in Inputs) parse(ctx context.Context, client cluster.Client) (stored.Change, error) {
	key, err := in.Locate(in.Spec, nil, in.currentRegion())
	if err != nil {
		return stored.Change{}, err
	}
	parsed := in.Parsed.Take(in.Spec)
	if parsed == nil {
		if parsed, err = stored.Parse(ctx, client, in.Spec, cmp.Or(key.Namespace, api.DefaultNamespace)); err != nil {
			return stored.Change{Key: key}, err
		}
	}
	if key, err = in.Locate(in.Spec, parsed, in.currentRegion()); err != nil {
		return stored.Change{}, err
	}
	if parsed.IsMultiregion() {
		parsed = parsed.SentTo(key.Region)
	}
	errs := []error{in.CheckMultiregion(parsed.IsMultiregion()), in.CheckKind(parsed.Kind(), parsed.Finite()), in.Spec.CheckPublic("job's ID", key.ID)}
	for _, group := range parsed.TaskGroups {
		errs = append(errs, in.Spec.CheckPublic("name of a group", group.Name))
		for _, task := range group.Tasks {
			errs = append(errs, in.Spec.CheckPublic("name of a task", task.Name))
		}
	}
	return in.change(key, parsed, in.Spec), errors.Join(errs...)
}
