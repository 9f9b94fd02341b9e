package deploy

import (
	"context"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
)

// Destroy stops the job, and any earlier identity of it that still runs.
func (d *Deployer) Destroy(ctx context.Context, r Removal, private record.Private) (notices []*notice.Notice, err error) {
	switch {
	case r.resumes():
		err = d.leaveRunning(ctx, r)
	case r.IsVacant() && r.Next != nil:
		d.passOnCarried(r.Prior, r.Next.NextJob)
	case r.IsVacant(), !r.Deregister && r.Next == nil:
	default:
		notices, err = caller{d, private.Holder()}.destroy(ctx, r, private)
	}
	if err != nil && r.Next != nil {
		// This private state goes into the state, and that of a tainted resource has come without its record.
		private.SetJob(r.Record)
	}
	return notices, err
}

func (c caller) destroy(ctx context.Context, r Removal, private record.Private) (notices []*notice.Notice, err error) {
	predecessors, err := c.findRemoved(ctx, r)
	if err != nil {
		return nil, err
	}
	held := predecessors[len(predecessors)-1]
	if counts := r.outgrown(held); len(counts) > 0 {
		// This is refused only once, since the user alone knows whether it has been heeded.
		private.MarkKeptOnce()
		return nil, successorIsSmaller(r.Key, counts)
	}
	if r.Next != nil {
		err = c.checkReplacement(ctx, r, predecessors)
	} else if refusal := r.admit(predecessors, stored.Sizes{}); refusal != nil {
		err = refusal
	}
	if err != nil {
		return nil, err
	}
	for _, predecessor := range predecessors {
		spared, err := c.stopAndRelease(ctx, r, predecessor)
		if spared && r.Deregister {
			notices = append(notices, leftRunning(predecessor.Key))
		}
		if err != nil {
			return notices, err
		}
	}
	// A plan is not told of -replace or of a taint.
	planWasSilent := r.Sight.Blind() || r.Next != nil
	if planWasSilent && r.Deregister && !r.StopChildren && !held.Spared && held.Job != nil {
		r.Record.Seen.Kind = held.Job.Kind()
		notices = append(notices, childrenNotice(ctx, c.Cluster.ForApply(), r.Prior))
	}
	return notices, nil
}

// findRemoved reads the leftovers, and last the job that the state holds.
func (c caller) findRemoved(ctx context.Context, r Removal) (predecessors []Predecessor, err error) {
	predecessors = append(leftoversOf(r.Record, r.Sight.Blind()), r.asPredecessor(Found{}))
	for i := range predecessors {
		predecessors[i], err = c.findPredecessor(ctx, predecessors[i])
		if err != nil {
			return nil, err
		}
	}
	return predecessors, nil
}

func (c caller) stopAndRelease(ctx context.Context, r Removal, predecessor Predecessor) (spared bool, err error) {
	stopping, defersPurge := r, r.defersPurge(predecessor)
	stopping.Purge = r.Purge && !defersPurge
	spared = predecessor.Spared
	if r.Deregister && !spared {
		spared, err = c.stopPredecessor(ctx, stopping, &predecessor)
	}
	if r.Next != nil && !spared && err == nil {
		c.release(r, predecessor, defersPurge)
	}
	return spared, err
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
