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
		err = stored.AbsentError{Notice: stored.Invalid("the job needs " + change.HideIn(dryRun.Absent[0]) + ", which does not exist")}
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
	return change.Register(ctx, client, nil, func(now *stored.Job) error {
		if now.Runs() {
			return editedSince(now.Key(), []string{"job: registered"})
		}
		return nil
	})
}

// inherit takes the jobs that the delete of a replacement has released, and notes the counts that are lost if this register fails.
func (a *application) inherit(key stored.Key) {
	var atRisk stored.Counts
	a.live.Predecessors = a.released.Take(Thing(key))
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
	d.passOnCarried(vacant, record.NextJob{Key: key, KeyIsFinal: key.IsNamed()})
	return in
}

// resumeInterrupted makes the create that replaces a tainted run_once job an update of that job, which goes on with its run.
func (a *application) resumeInterrupted(private record.Private) {
	if a.Prior != nil || !a.RunOnce {
		return
	}
	key, _ := a.localKey() // The parse reports it.
	for _, predecessor := range a.released.Peek(Thing(key)) {
		if removal := predecessor.removal; removal != nil && removal.resumes() {
			a.released.Take(Thing(key))
			interrupted := removal.Prior
			interrupted.Drifted = true
			a.Inputs, a.Resumed = a.over(&interrupted), removal
			private.SetJob(interrupted.Record)
		}
	}
}

// noteReleasedTarget adds to the target whether the delete has stopped that job, or has left its purge to the create.
func (a *application) noteReleasedTarget() {
	key, target := a.live.Change.Key, &a.live.Target
	if target.Job != nil {
		key = target.Job.Key()
	}
	for _, predecessor := range a.live.Predecessors {
		if predecessor.Released && predecessor.Key.Matches(key) {
			target.Stopped, target.ToPurge = predecessor.Stopped, predecessor.ToPurge && !target.Job.Runs()
		}
	}
}

// keepCountsAtRisk is for a create that fails after the old job has gone. It gives the error that says what becomes of its counts.
func (a *application) keepCountsAtRisk() error {
	if len(a.atRisk) == 0 {
		return nil
	}
	key, _ := a.localKey() // The failure may be just that.
	if a.live.Change != nil {
		key = a.live.Change.Key
	}
	// A resource in the state could not import the job that is in its way.
	if a.Status == nil && key.IsNamed() && !a.findsAnother(a.live) {
		a.Vacant = a.atRisk.StandIn(key)
	}
	return countsAtRisk(key, a.atRisk, a.Vacant != nil)
}

// lostKeys is the same for preserved keys, whose values no state may hold.
func (a *application) lostKeys() error {
	if a.gone == nil || a.live.Change == nil {
		return nil
	}
	return keysAtRisk(*a.live.Change, a.gone)
}
