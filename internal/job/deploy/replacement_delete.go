package deploy

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/spec"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
)

// resumes reports whether the job is a tainted one whose run the create that follows goes on with. The delete then stops nothing.
func (r Removal) resumes() bool {
	if r.Next == nil || !r.Next.Tainted || r.IsVacant() {
		return false
	}
	sameJob := r.Key.Matches(r.Next.Key) && cmp.Or(r.Next.Kind, r.Scheduler) == r.Scheduler
	outcome := r.Record.Run.Outcome
	taintedByWait := r.Record.Applied == nil || outcome == record.Open || outcome == record.SucceededLate
	return r.Next.RunOnce && r.RunOnce && sameJob && taintedByWait
}

// leaveRunning is all of the delete of a job that resumes.
func (d *Deployer) leaveRunning(ctx context.Context, r Removal) error {
	// An outage has to end the apply here, while the state still knows of the run.
	if _, err := stored.Get(ctx, d.Cluster.ForApply(), r.Key); err != nil {
		return err
	}
	d.passOn(r.Next.NextJob, Predecessor{Key: r.Key, removal: &r})
	return nil
}

// checkReplacement refuses, before anything is stopped, a delete that its plan did not mean or whose successor could not start.
func (c caller) checkReplacement(ctx context.Context, r Removal, predecessors []Predecessor) error {
	anyRuns := slices.ContainsFunc(predecessors, func(p Predecessor) bool { return p.Job.Runs() && !p.Spared })
	var next stored.Sizes
	if anyRuns {
		sizes, err := c.checkSuccessor(ctx, r.Next.NextJob, r.Prior)
		if err != nil {
			return err
		}
		next = sizesAfter(sizes, predecessors[len(predecessors)-1])
	}
	if refusal := r.admit(predecessors, next); refusal != nil {
		return refusal
	}
	if r.Deregister && (anyRuns || r.Purge) {
		return stored.CheckRegistersAreOpen(ctx, c.Cluster.ForApply(), r.Key)
	}
	return nil
}

// checkSuccessor does for the new job all that its create would do before a register, as far as the plan knew it.
func (c caller) checkSuccessor(ctx context.Context, next record.NextJob, prior Prior) (stored.Sizes, error) {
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

// outgrown are the preserved counts of a job that are above its jobspec's, at which a successor of another ID has started.
func (r Removal) outgrown(held Predecessor) stored.Counts {
	counts := stored.Counts{}
	if !r.Deposed || held.Spared || !held.Job.Runs() || held.Job.Finite() {
		return counts
	}
	for _, group := range held.Job.TaskGroups {
		written, known := r.Record.Written[group.Name]
		if known && group.Count > written && r.Preserve.MayCount(group.Name, group.Scaling != nil) {
			counts[group.Name] = group.Count
		}
	}
	return counts
}

// defersPurge reports whether the purge is left to the create. Until that has registered, the stopped job alone holds what is preserved.
func (r Removal) defersPurge(predecessor Predecessor) bool {
	if r.Next == nil || !r.Purge {
		return false
	}
	next := r.Next.NextJob
	preserves := next.Preserve.Counts || next.Preserve.Values() || next.Preserve.Scaled && len(predecessor.Job.Scalable()) > 0
	return preserves && next.Key.IsNamed() && next.Key.Matches(predecessor.Key)
}

// release tells the create what the job was, once the delete has dealt with it.
func (d *Deployer) release(r Removal, predecessor Predecessor, purgeIsDeferred bool) {
	purged := r.Purge && !purgeIsDeferred
	predecessor.lost = r.Deregister && (purged || !r.Next.Key.Matches(predecessor.Key))
	if predecessor.Job == nil && len(r.Record.Carried) > 0 {
		predecessor.Job, predecessor.lost = r.Record.Carried.StandIn(predecessor.Key), true
	}
	if predecessor.Key == r.Key {
		predecessor.removal = &r
	}
	predecessor.ToPurge = purgeIsDeferred && r.Deregister
	d.passOn(r.Next.NextJob, predecessor)
}

// passOnCarried asks Nomad nothing: a job under the key of a vacant state is not this resource's.
func (d *Deployer) passOnCarried(vacant Prior, next record.NextJob) {
	predecessor := vacant.asPredecessor(Found{Job: vacant.Record.Carried.StandIn(vacant.Key)})
	predecessor.lost = true
	d.passOn(next, predecessor)
}

// passOn takes the key to stay as it is if the plan did not know the new one. If the key does change, no create gets the predecessor.
func (d *Deployer) passOn(next record.NextJob, predecessor Predecessor) {
	successor := Thing(next.Key)
	if !next.KeyIsFinal {
		successor = Thing(predecessor.Key)
		successor.ByDefault = true
	}
	predecessor.Released = true
	d.released.Leave(successor, predecessor)
}
