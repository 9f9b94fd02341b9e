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
}

// Prior is the job that the state holds.
type Prior struct {
	Key    job.Key
	Record Record
	// Preserve is the setting that the record was made under.
	Preserve job.Preserve
	// Blind means that the plan's refresh could not see Nomad.
	Blind bool
	// SameSource means that the jobspec, its variables and its files are as last applied.
	SameSource bool
	// Drifted and Finished are what the plan's refresh found.
	Drifted, Finished bool
}

func (r Request) currentRegion() string {
	if r.Prior == nil {
		return ""
	}
	return r.Prior.Key.Region
}

// Idle reports whether an update changes only how Terraform treats the job, and so leaves Nomad alone.
func (r Request) Idle() bool {
	prior := r.Prior
	if prior == nil || prior.Blind || prior.Drifted || !prior.SameSource || prior.Preserve.Resources != r.Preserve.Resources {
		return false
	}
	for group := range prior.Record.Seen.Counts {
		if prior.Preserve.Count(group) && !r.Preserve.Count(group) {
			return false
		}
	}
	return !r.Moves() && (!r.RerunIfDead || !prior.Finished)
}

// Moves reports whether the job is known, without Nomad's help, to get another ID, namespace or region.
func (r Request) Moves() bool {
	key, _ := r.Locate(r.Spec, nil, r.currentRegion())
	old := r.Prior.Key
	return job.Key{ID: cmp.Or(key.ID, old.ID), Namespace: cmp.Or(key.Namespace, old.Namespace), Region: cmp.Or(key.Region, old.Region)} != old
}

// parse gives the change, and checks all that needs no live job.
func (r Request) parse(ctx context.Context, client cluster.Client) (job.Change, error) {
	key, err := r.Locate(r.Spec, nil, r.currentRegion())
	if err != nil {
		return job.Change{}, err
	}
	parsed, err := job.Parse(ctx, client, r.Spec, cmp.Or(key.Namespace, api.DefaultNamespace))
	if err != nil {
		return job.Change{Key: key}, err
	}
	if key, err = r.Locate(r.Spec, parsed, r.currentRegion()); err != nil {
		return job.Change{}, err
	}
	errs := []error{r.CheckKind(parsed.Kind(), parsed.Finite()), r.Spec.CheckPublic("job's ID", key.ID)}
	for _, group := range parsed.TaskGroups {
		errs = append(errs, r.Spec.CheckPublic("name of a group", group.Name))
		for _, task := range group.Tasks {
			errs = append(errs, r.Spec.CheckPublic("name of a task", task.Name))
		}
	}
	return r.change(key, parsed, r.Spec), errors.Join(errs...)
}
