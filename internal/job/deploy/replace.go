package deploy

import (
	"context"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
)

// replace has Nomad check the new job before it purges the old one.
func (a *application) replace(ctx context.Context, decision Decision) (stored.Registered, error) {
	change, client, old := *a.live.Change, a.Cluster.ForApply(), a.live.Target.Job
	change.Carried = decision.Carried
	change.Carried = change.Counts(old)
	forecast, err := change.DryRun(ctx, client)
	if err == nil && len(forecast.Absent) > 0 {
		err = stored.Invalid("the job needs " + forecast.Absent[0] + ", which does not exist")
	}
	if err == nil {
		err = stored.CheckRegistersAreOpen(ctx, client, old.Key())
	}
	if err != nil {
		return stored.Registered{}, err
	}
	purge := a.Settings
	purge.Purge, purge.Timeout = true, 0
	a.Carried = change.Preserve.Only(change.Carried)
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
	a.live.Predecessors = a.Released.Take(key)
	for _, predecessor := range a.live.Predecessors {
		if predecessor.lost {
			atRisk = atRisk.AtLeast(predecessor.Job.Counts())
		}
	}
	a.Carried = a.preserveOver(a.live).Only(atRisk)
}

// keepCarried is for a failure after the old job has gone. It gives the error that says what becomes of its counts.
func (a *application) keepCarried() error {
	if len(a.Carried) == 0 {
		return nil
	}
	key, _ := a.Locate(a.Spec, nil, a.currentRegion())
	if a.live.Change != nil {
		key = a.live.Change.Key
	}
	// A resource in the state could not import the job that is in its way.
	if a.Prior == nil && a.Status == nil && key.ID != "" && key.Namespace != "" && !a.findsAnother(a.live) {
		a.Vacant = &key
	}
	return countsAtRisk(key, a.Carried, a.Prior != nil || a.Vacant != nil)
}
