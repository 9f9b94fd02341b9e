package deploy

import (
	"cmp"
	"context"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
)

// replace is for a create. It has Nomad check the new job before it purges the stopped one that is in its way.
func (a *application) replace(ctx context.Context, decision Decision) (stored.Registered, error) {
	change, client, old := *a.live.Change, a.Cluster.ForApply(), a.live.Target.Job
	change.Carried = decision.Carried
	change.Carried, change.Replaced = change.Counts(old), cmp.Or(change.Replaced, old)
	dryRun, err := change.DryRun(ctx, client)
	if err == nil && len(dryRun.Absent) > 0 {
		err = stored.Invalid("the job needs " + change.HideIn(dryRun.Absent[0]) + ", which does not exist")
	}
	if err == nil {
		err = stored.CheckRegistersAreOpen(ctx, client, old.Key())
	}
	if err != nil {
		return stored.Registered{}, err
	}
	purge := a.Settings
	purge.Purge, purge.Timeout = true, 0
	a.atRisk, a.gone = change.Preserve.Only(change.Carried), change.Replaced
	if err := a.remove(ctx, old.Key(), old, purge, true); err != nil {
		return stored.Registered{}, err
	}
	outcome, err := change.Register(ctx, client, nil, func(now *stored.Job) error {
		if now.Runs() {
			return editedSince(now.Key(), []string{"job: registered"})
		}
		return nil
	})
	if err == nil {
		a.Notices = append(a.Notices, decision.Warnings...)
	}
	return outcome, err
}

// inherit takes the jobs that the delete of a replacement has released, and notes the counts that are lost if this register fails.
func (a *application) inherit(key stored.Key) {
	var atRisk stored.Counts
	a.live.Predecessors = a.released.Take(key)
	for _, predecessor := range a.live.Predecessors {
		if predecessor.lost {
			atRisk = atRisk.AtLeast(predecessor.Job.Counts())
		}
		if predecessor.lost && predecessor.Job != nil && !predecessor.Job.IsStandIn() {
			a.gone = predecessor.Job
		}
	}
	a.atRisk = a.preserveOver(a.live).Only(atRisk)
}

// asCreate is for the update of a vacant state, which has to overwrite no more than a create.
func (d *Deployer) asCreate(in Inputs) Inputs {
	vacant := *in.Prior
	in.Prior, in.Edited = nil, InputDiff{}
	key, _ := in.localKey() // The parse reports it.
	d.passOnCarried(vacant, record.Successor{Key: key, KeyIsFinal: key.IsNamed()})
	return in
}

// Resuming makes the create that replaces a tainted run_once job an update of it, which goes on with its run.
func (in Inputs) Resuming(interrupted Prior) Inputs {
	interrupted.Drifted = true
	return in.over(&interrupted)
}

// SuccessorKey is that under which the delete of a replacement has left something for this create.
func (in Inputs) SuccessorKey() stored.Key {
	key, _ := in.localKey() // The parse reports it.
	return key
}
