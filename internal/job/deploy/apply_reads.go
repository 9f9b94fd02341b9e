package deploy

import (
	"context"
	"sync"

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
		noteCluster(ctx, client.In(prior.Key.Region), &prior.Record, index, held == nil, prior.Sight == phase.Unknown)
		a.Inputs = a.withDefaults()
	}
	return nil
}

// beginParse lets the parse of an update overlap with the read of the held job. A blind update may turn out to need no parse.
func (a *application) beginParse(ctx context.Context) (abandon func()) {
	ctx, abandon = context.WithCancel(ctx)
	a.parsed = sync.OnceValues(func() (stored.Change, error) { return a.parse(ctx, a.Cluster.ForApply(), a.Inputs) })
	if a.Prior != nil && !a.blind() {
		go func() { _, _ = a.parsed() }() // parseAndLock takes the results.
	}
	return abandon
}

// parseAndLock takes the job's lock, so that no other resource's delete comes between the read of the target and its claim.
func (a *application) parseAndLock(ctx context.Context) error {
	change, err := a.parsed()
	a.live.Stated = a.stated(change.Job)
	if a.Prior == nil {
		// Even a create that fails here has to keep the counts of the job that its delete has removed.
		a.inherit(change.Key)
	}
	if err != nil {
		return err
	}
	a.live.Change = &change
	change.Preserve = a.preserveOver(a.live)
	if a.Prior != nil {
		err = a.findPredecessors(ctx)
	}
	a.unlock = a.Ledger.Lock(Thing(change.Key))
	return err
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

// findTarget also settles what the change preserves of the job that it finds.
func (a *application) findTarget(ctx context.Context) (err error) {
	change, target := a.live.Change, &a.live.Target
	if a.updates(change.Key) {
		target.Job = a.live.Held.Job
	} else {
		target.Job, err = stored.Get(ctx, a.Cluster.ForApply(), change.Key)
		a.noteReleasedTarget()
	}
	a.live.TargetIsRead = true
	change.Preserve, change.Replaced = a.preserveOver(a.live), a.replaced(a.live)
	edited, canTell := a.editedKeysOver(a.live)
	change.Preserve.Edited, a.lacksEarlierJobspec = edited, !canTell
	if a.findsAnother(a.live) && change.Key.Region == "" {
		// Even if this create is refused, no other resource's delete may stop the job that it has found.
		a.Ledger.Locate(Thing(target.Job.Key()))
	}
	return err
}

func (a *application) compareWithTarget(ctx context.Context) (err error) {
	live, client := &a.live, a.Cluster.ForApply()
	live.Compared = true
	live.Differences, err = live.Change.Differences(ctx, client, live.Target.Job)
	if err == nil && a.findsAnother(*live) {
		live.TargetNeverRan, err = neverRan(ctx, client, live.Target.Job, a.Ledger.Notes.Has(givenUpNote(live.Target.Job.Key())))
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

func (a *application) findRollout(ctx context.Context) error {
	state, ending, err := a.watch(a.live.Target.Job).Check(ctx, a.Cluster.ForApply())
	a.live.Rollout = &Progress{state, ending.AwaitsPromotion}
	return err
}
