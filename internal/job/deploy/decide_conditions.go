package deploy

import (
	"maps"
	"slices"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
)

// These are the questions that Decide asks of the inputs and of what is live.

// blindPlanCovers names the little that a blind plan with unchanged inputs stands for.
func (in Inputs) blindPlanCovers(held Found) bool {
	if in.ignoresOutsideEdit() && held.Job != nil {
		return false
	}
	if in.RunOnce {
		// What depends on the job must not go ahead before its outcome is known.
		return in.Prior.Record.Run.Unfinished()
	}
	return !in.Prior.Record.Stopped && held.Job == nil
}

// sameJob reports whether the change is the job that was last applied, counts aside, even if its text is another.
func (in Inputs) sameJob(change stored.Change, live *stored.Job) bool {
	if !in.updates(change.Key) {
		return false
	}
	remembered := in.Prior.Record
	sameSource := in.Edited.SameSource() && !in.leavesSource()
	if !in.stopsPreservingValues() && (sameSource || remembered.Parsed == change.Digest(nil)) {
		return true
	}
	return remembered.Submitted == change.Digest(live)
}

// hasRun is true of a job that is stopped or gone, and is not to be started for these inputs.
func (in Inputs) hasRun(change stored.Change, live *stored.Job) bool {
	if in.inDoubt(change, live) {
		return true
	}
	if live.Runs() || !in.sameJob(change, live) || in.editsCount(change, live) {
		return false
	}
	ranAlready := in.RunOnce && in.Prior.Record.Run.Outcome != record.Failed && !in.Edited.Triggers
	meantToBeStopped := in.Prior.Record.Stopped && live == nil
	return ranAlready || meantToBeStopped
}

// editsCount reports whether the jobspec gives a group a new count that would take effect.
func (in Inputs) editsCount(change stored.Change, live *stored.Job) bool {
	if in.Edited.SameSource() {
		return false
	}
	for group, count := range change.Job.Counts() {
		preserved := live != nil && change.Preserve.Count(group)
		if count != in.Prior.Record.Written[group] && !preserved {
			return true
		}
	}
	return false
}

// inDoubt is true if an apply that failed may have registered the change, and Nomad may have collected it since.
func (in Inputs) inDoubt(change stored.Change, live *stored.Job) bool {
	return in.RunOnce && in.Prior != nil && live == nil && in.Prior.Record.Run.InDoubt == change.Digest(nil)
}

// isStored spares a register that Nomad might turn into a version, as it does under another token.
func (in Inputs) isStored(change stored.Change, live *stored.Job) bool {
	if live == nil || !in.sameJob(change, live) || !maps.Equal(change.Counts(live), live.Counts()) {
		return false
	}
	if in.Prior.Record.Applied == nil {
		return in.RunOnce && !live.Stop
	}
	preserve := change.Preserve
	preserve.Counts, preserve.Except = true, nil
	// The record cannot vouch for the keys that it leaves out.
	return !in.Prior.Record.DriftIn(live, preserve).Any() && len(change.Alters(live, in.Prior.Record.Applied.Without)) == 0
}

// carried are the counts that the job brings along. One that runs already, or ran when this apply began, has its own.
func (in Inputs) carried(live Live) stored.Counts {
	counts := live.Target.Stopped.Counts()
	for _, predecessor := range in.countSources(live) {
		counts = counts.AtLeast(predecessor.Job.Counts())
	}
	if in.Prior != nil && live.Target.Job == nil {
		counts = counts.AtLeast(in.Prior.Record.Carried)
	}
	return counts
}

// countSources are the predecessors whose counts the job continues.
func (in Inputs) countSources(live Live) []Predecessor {
	if in.findsAnother(live) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(live.Predecessors), func(p Predecessor) bool {
		goesOnUnderAnotherResource := p.Spared && !p.Key.Matches(live.Change.Key)
		return p.Job == nil || goesOnUnderAnotherResource
	})
}

// findsAnother reports whether the target is a job that runs, and that this resource has not held.
func (in Inputs) findsAnother(live Live) bool {
	if !live.Target.Job.Runs() {
		return false
	}
	key := live.Target.Job.Key()
	isPredecessor := slices.ContainsFunc(live.Predecessors, func(p Predecessor) bool { return p.Key.Matches(key) })
	return !isPredecessor && !in.updates(key)
}

// adopts is true of a create that finds a running job. A failure then saves no state, since a tainted job would be stopped.
func (in Inputs) adopts(live Live) bool { return in.Prior == nil && in.findsAnother(live) }

// mayRegisterUnread reports whether a create can skip its first read, and let Nomad refuse the register if the name is taken.
// After a lost answer it would adopt its own job. That does no harm unless a rollout or a run has to be accounted for.
func (in Inputs) mayRegisterUnread(live Live) bool {
	job := live.Change.Job
	// Nomad has no check-and-set for a multiregion job.
	return in.Prior == nil && len(live.Predecessors) == 0 && !in.Wait && !job.Finite() && !job.IsMultiregion()
}

// clusterIsInDoubt is true of a job that runs once in each cluster, if nothing tells whether the cluster is a new one.
func (in Inputs) clusterIsInDoubt() bool {
	return in.OnceByDefault && in.Prior.Record.Run.Site == record.UnknownCluster
}
