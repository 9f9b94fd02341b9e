package deploy

import (
	"context"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/phase"
)

// findHeld also does what a blind plan could not: it tells a job that was collected from one that a new cluster lacks.
func (a *application) findHeld(ctx context.Context) error {
	prior, client := a.Prior, a.Cluster.ForApply()
	held, index, err := stored.GetWithIndex(ctx, client, prior.Key)
	if err != nil {
		return err
	}
	a.live.Held = &Found{Job: held}
	if a.blind() && a.OnceByDefault && prior.Record.Seen.Finite {
		signs := readClusterSigns(ctx, client, prior.Key.Region, index)
		prior.Record.NoteCluster(signs, held == nil, prior.Sight == phase.Unknown)
		a.Inputs = a.withDefaults()
	}
	return nil
}

// findPredecessors is for an update. Those of a create are what the delete of its replacement has released.
func (a *application) findPredecessors(ctx context.Context) error {
	predecessors := leftoversOf(a.Prior.Record, a.blind())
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
	a.live.OldJobRuns = a.oldJobRuns(ctx)
	return nil
}

func (a *application) findTarget(ctx context.Context) (err error) {
	key, client, target := a.live.Change.Key, a.Cluster.ForApply(), &a.live.Target
	if a.updates(key) {
		target.Job = a.live.Held.Job
		return nil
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
func (c caller) findPredecessor(ctx context.Context, predecessor Predecessor) (_ Predecessor, err error) {
	predecessor.Job, err = stored.Get(ctx, c.Cluster.ForApply(), predecessor.Key)
	predecessor.Spared = predecessor.Spared || c.Ledger.Spares(c.holder, Thing(predecessor.Key))
	if err == nil && !predecessor.Spared {
		predecessor.History, err = stored.HistorySince(ctx, c.Cluster.ForApply(), predecessor.Job, predecessor.Seen.Stamp)
	}
	return predecessor, err
}

func (a *application) findRollout(ctx context.Context, target *stored.Job) (*Progress, error) {
	state, ending, err := a.watch(target).Check(ctx, a.Cluster.ForApply())
	return &Progress{state, ending.AwaitsPromotion}, err
}
