package deploy

import (
	"context"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
)

// findHeld also does what a blind plan could not: it tells a job that was collected from one that a new cluster lacks.
func (a *application) findHeld(ctx context.Context) error {
	prior, client := a.Prior, a.Cluster.ForApply()
	held, index, err := stored.GetWithIndex(ctx, client, prior.Key)
	if err != nil {
		return err
	}
	if a.live.Held = (&Found{Job: held}); prior.Blind && a.OnceByDefault && prior.Record.Seen.Finite {
		prior.Record.locate(landmarksOf(ctx, client, prior.Key.Region, index), held == nil, prior.Suspect)
		a.Inputs = a.WithDefaults()
	}
	return nil
}

// findPredecessors is for an update. Those of a create are what the delete of its replacement has released.
func (a *application) findPredecessors(ctx context.Context) error {
	predecessors := a.Prior.Record.leftovers(a.Prior.Blind)
	if !a.Prior.Key.Matches(a.live.Change.Key) {
		predecessors = append(predecessors, a.Prior.asPredecessor(Found{}))
	}
	for _, predecessor := range predecessors {
		predecessor, err := a.findPredecessor(ctx, predecessor)
		if err != nil {
			return err
		}
		a.live.Predecessors = append(a.live.Predecessors, predecessor)
	}
	return nil
}

func (a *application) findTarget(ctx context.Context) (err error) {
	key, client, target := a.live.Change.Key, a.Cluster.ForApply(), &a.live.Target
	if a.Prior != nil && a.Prior.Key.Matches(key) {
		target.Job = a.live.Held.Job
		if target.Job != nil && target.Job.Kind() != a.live.Change.Job.Kind() {
			target.History, err = stored.HistorySince(ctx, client, target.Job, a.Prior.Record.Seen.Stamp)
		}
		return err
	}
	target.Job, err = stored.Get(ctx, client, key)
	if target.Job != nil {
		key = target.Job.Key()
	}
	for _, predecessor := range a.live.Predecessors {
		if predecessor.Released && predecessor.Key.Matches(key) {
			target.Stopped, target.ToPurge = predecessor.Stopped, predecessor.ToPurge && !target.Job.Runs()
		}
	}
	return err
}

// findPredecessor fills in what is live.
func (d Deployer) findPredecessor(ctx context.Context, predecessor Predecessor) (_ Predecessor, err error) {
	predecessor.Job, err = stored.Get(ctx, d.Cluster.ForApply(), predecessor.Key)
	predecessor.Spared = predecessor.Spared || d.Ledger.Spares(d.Holder, Thing(predecessor.Key))
	if err == nil && !predecessor.Spared {
		predecessor.History, err = stored.HistorySince(ctx, d.Cluster.ForApply(), predecessor.Job, predecessor.Seen.Stamp)
	}
	return predecessor, err
}
