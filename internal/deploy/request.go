package deploy

import (
	"cmp"
	"context"
	"errors"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/jobspec"
)

// A Request is a jobspec that is to be planned or applied.
type Request struct {
	Settings
	Spec *jobspec.Spec
	// Prior is nil for a create.
	Prior *Prior
	// Restart means that restart_triggers has changed.
	Restart bool
	// Parsed is nil unless an apply follows each preview.
	Parsed *job.Parsed
}

// restarts reports whether the allocations are to be replaced, even if the job is as it was.
func (r Request) restarts() bool { return r.Restart || r.Prior != nil && r.Prior.Record.RestartUndone }

// Prior is the job that the state holds.
type Prior struct {
	Key    job.Key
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

func (p Prior) former(found Found) Former {
	former := Former{Found: found, Key: p.Key, Seen: p.Record.Seen, Written: p.Record.lastWritten(), Preserve: p.Preserve, Blind: p.Blind}
	if p.Record.Applied != nil {
		former.Applied = *p.Record.Applied
	}
	return former
}

func (r Request) currentRegion() string {
	if r.Prior == nil {
		return ""
	}
	return r.Prior.Key.Region
}

// LocalKind is the job's kind, or empty if only Nomad can tell.
func (r Request) LocalKind() string {
	if r.Spec == nil || !r.Spec.Type.Known || r.Spec.DynamicKind {
		return ""
	}
	return job.Kind(r.Spec.Type.Value, r.Spec.Periodic, r.Spec.Parameterized)
}

// WithDefaults settles the default of run_once. Where only Nomad can tell the job's kind, it is taken to stay.
func (r Request) WithDefaults() Request {
	var record Record
	if r.Prior != nil {
		record = r.Prior.Record
	}
	finite := record.Seen.Finite
	if kind := r.LocalKind(); kind != "" {
		finite = job.IsFinite(kind)
	}
	r.Settings = r.For(finite, record.Elsewhere)
	return r
}

// Replaces reports whether a job of this key and kind cannot be an update of the prior one. Empty parts are not known.
func (r Request) Replaces(key job.Key, kind string) bool {
	if !r.Prior.Key.Matches(key) {
		return r.ReplaceOnRename && r.StopOld
	}
	seen := r.Prior.Record.Seen
	return key.ID != "" && key.Namespace != "" && kind != "" && seen.Kind != "" && kind != seen.Kind && !seen.Missing
}

// parse gives the change, and checks all that needs no live job.
func (r Request) parse(ctx context.Context, client cluster.Client) (job.Change, error) {
	key, err := r.Locate(r.Spec, nil, r.currentRegion())
	if err != nil {
		return job.Change{}, err
	}
	parsed := r.Parsed.Take(r.Spec)
	if parsed == nil {
		if parsed, err = job.Parse(ctx, client, r.Spec, cmp.Or(key.Namespace, api.DefaultNamespace)); err != nil {
			return job.Change{Key: key}, err
		}
	}
	if key, err = r.Locate(r.Spec, parsed, r.currentRegion()); err != nil {
		return job.Change{}, err
	}
	if parsed.IsMultiregion() {
		parsed = parsed.SentTo(key.Region)
	}
	errs := []error{r.CheckMultiregion(parsed.IsMultiregion()), r.CheckKind(parsed.Kind(), parsed.Finite()), r.Spec.CheckPublic("job's ID", key.ID)}
	for _, group := range parsed.TaskGroups {
		errs = append(errs, r.Spec.CheckPublic("name of a group", group.Name))
		for _, task := range group.Tasks {
			errs = append(errs, r.Spec.CheckPublic("name of a task", task.Name))
		}
	}
	return r.change(key, parsed, r.Spec), errors.Join(errs...)
}
