package deploy

import (
	"context"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job"
)

// findHeld also does what a blind plan could not: it tells a job that was collected from one that a new cluster lacks.
func (a *application) findHeld(ctx context.Context) error {
	prior, client := a.Prior, a.Cluster.ForApply()
	held, index, err := job.GetWithIndex(ctx, client, prior.Key)
	if err != nil {
		return err
	}
	if a.live.Held = (&Found{Job: held}); prior.Blind && a.OnceByDefault && prior.Record.Seen.Finite {
		prior.Record.locate(landmarksOf(ctx, client, prior.Key.Region, index), held == nil, prior.Suspect)
		a.Request = a.WithDefaults()
	}
	return nil
}

// findFormers is for an update. Those of a create are what the delete of its replacement has released.
func (a *application) findFormers(ctx context.Context) error {
	formers := a.Prior.Record.leftovers(a.Prior.Blind)
	if !a.Prior.Key.Matches(a.live.Change.Key) {
		formers = append(formers, a.Prior.former(Found{}))
	}
	for _, former := range formers {
		former, err := a.findFormer(ctx, former)
		if err != nil {
			return err
		}
		a.live.Formers = append(a.live.Formers, former)
	}
	return nil
}

func (a *application) findTarget(ctx context.Context) (err error) {
	key, client, target := a.live.Change.Key, a.Cluster.ForApply(), &a.live.Target
	if a.Prior != nil && a.Prior.Key.Matches(key) {
		target.Job = a.live.Held.Job
		if target.Job != nil && target.Job.Kind() != a.live.Change.Job.Kind() {
			target.History, err = job.HistorySince(ctx, client, target.Job, a.Prior.Record.Seen.Stamp)
		}
		return err
	}
	target.Job, err = job.Get(ctx, client, key)
	if target.Job != nil {
		key = target.Job.Key()
	}
	for _, former := range a.live.Formers {
		if former.Released && former.Key.Matches(key) {
			target.Stopped, target.ToPurge = former.Stopped, former.ToPurge && !target.Job.Runs()
		}
	}
	return err
}

// findFormer fills in what is live.
func (d Deployer) findFormer(ctx context.Context, former Former) (_ Former, err error) {
	former.Job, err = job.Get(ctx, d.Cluster.ForApply(), former.Key)
	former.Spared = former.Spared || d.Ledger.Spares(d.Holder, Thing(former.Key))
	if err == nil && !former.Spared {
		former.History, err = job.HistorySince(ctx, d.Cluster.ForApply(), former.Job, former.Seen.Stamp)
	}
	return former, err
}
