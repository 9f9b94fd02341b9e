package deploy

import (
	"context"
	"errors"
	"slices"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/spec"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
)

// Destroy stops the job, and any earlier identity of it that still runs.
func (d *Deployer) Destroy(ctx context.Context, r Removal, private record.Private) (notices []*notice.Notice, err error) {
	switch {
	case r.Vacant && r.Next != nil:
		d.passOnCarried(r.Prior, r.Next.Successor)
		return nil, nil
	case r.Vacant, !r.Deregister && r.Next == nil:
		return nil, nil
	}
	c := caller{d, private.Holder()}
	predecessors, err := c.findRemoved(ctx, r)
	if err != nil {
		return nil, err
	}
	if counts := r.outgrown(predecessors[len(predecessors)-1]); len(counts) > 0 {
		// This is refused only once, since the user alone knows whether it has been heeded.
		private.MarkKeptOnce()
		return nil, successorIsSmaller(r.Key, counts)
	}
	if err := c.checkRemoval(ctx, r, predecessors); err != nil {
		return nil, err
	}
	for _, predecessor := range predecessors {
		spared, err := c.release(ctx, r, predecessor)
		if spared && r.Deregister {
			notices = append(notices, leftRunning(predecessor.Key))
		}
		if err != nil {
			return notices, err
		}
	}
	// A plan is not told of -replace or of a taint.
	planWasSilent := r.Sight.Blind() || r.Next != nil
	if held := predecessors[len(predecessors)-1]; planWasSilent && r.Deregister && !r.StopChildren && !held.Spared && held.Job != nil {
		r.Record.Seen.Kind = held.Job.Kind()
		notices = append(notices, childrenNotice(ctx, d.Cluster.ForApply(), r.Prior))
	}
	return notices, nil
}

// findRemoved reads the leftovers, and last the job that the state holds.
func (c caller) findRemoved(ctx context.Context, r Removal) (predecessors []Predecessor, err error) {
	held := r.asPredecessor(Found{})
	held.Spared = c.holder.Superseded
	predecessors = append(leftoversOf(r.Record, r.Sight.Blind()), held)
	for i := range predecessors {
		predecessors[i], err = c.findPredecessor(ctx, predecessors[i])
		if err != nil {
			return nil, err
		}
	}
	return predecessors, nil
}

// checkRemoval refuses, before anything is stopped, a delete that its plan did not mean or whose successor could not start.
func (c caller) checkRemoval(ctx context.Context, r Removal, predecessors []Predecessor) error {
	anyRuns := slices.ContainsFunc(predecessors, func(p Predecessor) bool { return p.Job.Runs() && !p.Spared })
	var next stored.Sizes
	if r.Next != nil && anyRuns {
		sizes, err := c.checkSuccessor(ctx, r.Next.Successor, r.Prior)
		if err != nil {
			return err
		}
		next = sizesAfter(sizes, predecessors[len(predecessors)-1])
	}
	if refusal := r.admit(predecessors, next); refusal != nil {
		return refusal
	}
	if r.Next != nil && r.Deregister && (anyRuns || r.Purge) {
		return stored.CheckRegistersAreOpen(ctx, c.Cluster.ForApply(), r.Key)
	}
	return nil
}

// checkSuccessor does for the new job all that its create would do before a register, as far as the plan knew it.
func (c caller) checkSuccessor(ctx context.Context, next record.Successor, prior Prior) (stored.Sizes, error) {
	sizes := next.Sizes
	if sizes.Counts == nil {
		// The last jobspec's counts are the best that is known. The create checks again.
		sizes.Counts = prior.Record.Written
	}
	if next.Input == nil {
		return sizes, nil
	}
	jobspec, err := spec.Load(*next.Input)
	if err != nil {
		return sizes, errors.Join(errors.New("the new jobspec does not load as it did in the plan, so the old job was not stopped"), err)
	}
	filesDependOnSecret := jobspec.Secret && jobspec.Files == nil
	if next.Files != nil && !filesDependOnSecret {
		if err := checkFilesAreAsSeen(changedFiles(next.Files, jobspec.Files)); err != nil {
			return sizes, err
		}
	}
	checkedAtPlan := next.Counts != nil
	if checkedAtPlan || !jobspec.Complete {
		return sizes, nil
	}

	in := Inputs{Spec: jobspec}
	in.Settings = Settings{
		Namespace: next.Namespace, Region: next.DefaultRegion, Preserve: next.Preserve, PolicyOverride: next.PolicyOverride,
	}
	change, err := c.parse(ctx, c.Cluster.ForApply(), in)
	if err != nil {
		return sizes, err
	}
	sizes = sizesOf(change, nil)
	sizes.Stated = in.stated(change.Job)
	_, err = change.DryRun(ctx, c.Cluster.ForApply())
	return sizes, err
}

// release stops one job, and tells the create that follows what it was.
func (c caller) release(ctx context.Context, r Removal, predecessor Predecessor) (spared bool, err error) {
	defersPurge := r.defersPurge(predecessor)
	r.Purge = r.Purge && !defersPurge
	spared = predecessor.Spared
	if r.Deregister && !spared {
		spared, err = c.stopPredecessor(ctx, r, &predecessor)
	}
	if r.Next == nil || spared || err != nil {
		return spared, err
	}
	predecessor.lost = r.Deregister && (r.Purge || !r.Next.Successor.Key.Matches(predecessor.Key))
	if predecessor.Job == nil && len(r.Record.Carried) > 0 {
		predecessor.Job, predecessor.lost = r.Record.Carried.StandIn(predecessor.Key), true
	}
	if predecessor.Key == r.Key {
		predecessor.held = &r.Prior
	}
	predecessor.Released, predecessor.ToPurge = true, defersPurge && r.Deregister
	c.released.Leave(r.Next.Successor, predecessor.Key, predecessor)
	return false, nil
}

// stopPredecessor notes in it what the job was just before its stop.
func (c caller) stopPredecessor(ctx context.Context, r Removal, predecessor *Predecessor) (spared bool, err error) {
	var createIndex uint64
	if predecessor.Job != nil {
		createIndex = predecessor.Job.CreateIndex
	}
	var justRead *stored.Job
	if r.Next == nil && len(r.Record.Leftovers) == 0 {
		// No other request has come since.
		justRead = predecessor.Job
	}
	before, spared, err := c.stop(ctx, predecessor.Key, createIndex, justRead, r.Settings)
	if before != nil {
		predecessor.Job = before
	}
	if before.Runs() || r.Purge {
		predecessor.Stopped = before
	}
	return spared, err
}

// passOnCarried asks Nomad nothing: a job under the key of a vacant state is not this resource's.
func (d *Deployer) passOnCarried(vacant Prior, next record.Successor) {
	predecessor := vacant.asPredecessor(Found{Job: vacant.Record.Carried.StandIn(vacant.Key)})
	predecessor.Released, predecessor.lost = true, true
	d.released.Leave(next, vacant.Key, predecessor)
}
