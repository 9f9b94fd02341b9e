package deploy

import (
	"maps"
	"slices"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/rollout"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
)

// An Action is what an apply does to a job.
type Action string

// The actions.
const (
	// Refuse changes nothing, and fails.
	Refuse Action = "refuse"
	// Leave neither writes nor waits, and keeps what the record says was applied.
	Leave Action = "leave"
	// Keep takes the live job for the one that was asked for, and follows its rollout.
	Keep Action = "keep"
	// Register sends the job.
	Register Action = "register"
	// Replace purges the live job first.
	Replace Action = "replace"

	// These ask for a part of Live, so that no request is made for a decision that needs none.
	readHeld    Action = "read the job that the state holds"
	readTarget  Action = "parse, and read the jobs concerned"
	readRollout Action = "look at the rollout"
	compare     Action = "compare with the job that is there"
)

// Live is as much of Nomad as has been read for a decision.
type Live struct {
	// Held is the job under the state's key.
	Held *Found
	// Change is the parsed job, and Target the one under its key. Most often that is Held.
	Change *stored.Change
	Target Found
	Stated Stated
	// Predecessors are the jobs whose place this one takes: after a rename or in a replacement.
	Predecessors []Predecessor
	// Identical means that a register has made no new version.
	Identical bool
	Rollout   *Progress
	// Compared means that Differences has all that tells the change from a target that this resource has not held.
	Compared    bool
	Differences []string
}

// Equal reports whether the target is known to be what the change asks for.
func (l Live) Equal() bool { return l.Compared && len(l.Differences) == 0 }

// Progress is how the rollout of the target stands.
type Progress struct {
	rollout.State
	AwaitsPromotion bool
}

// A Decision is an action, with what goes with it.
type Decision struct {
	Action  Action
	Refusal *notice.Notice
	// Restart means that the refusal comes after this apply has stopped the target, and has to undo that.
	Restart bool
	// Carried are the counts that a register brings along, and Force makes it a new version even of an identical job.
	Carried  stored.Counts
	Force    bool
	Warnings []*notice.Notice
}

func refuse(refusal *notice.Notice) Decision { return Decision{Action: Refuse, Refusal: refusal} }

// NeedsNoRequest reports whether an update changes only how Terraform treats the job, and so leaves Nomad alone.
func (in Inputs) NeedsNoRequest() bool { return in.Decide(Live{}).Action == Leave }

// Decide is the one rule for what a create or an update does. The record stands for what its plan saw.
func (in Inputs) Decide(live Live) Decision {
	if prior := in.Prior; prior != nil {
		switch {
		case in.unchanged() && !prior.Blind && !prior.Drifted && (!in.RerunIfDead || !prior.Finished):
			return Decision{Action: Leave}
		case live.Held == nil:
			return Decision{Action: readHeld}
		case in.unchanged() && prior.Blind && !in.blindPlanCovers(*live.Held):
			return in.leave(live.Held.Job)
		}
	}
	if live.Change == nil {
		return Decision{Action: readTarget}
	}

	for _, predecessor := range live.Predecessors {
		if refusal := predecessor.admitStop(); refusal != nil && predecessor.Job.Runs() && !predecessor.Spared {
			return refuse(refusal)
		}
	}
	change, target := *live.Change, live.Target.Job
	if in.hasRun(change, target) {
		if in.Wait && (in.Prior.Record.Unfinished || in.inDoubt(change, target)) {
			return refuse(outcomeUnknown(change.Key))
		}
		return in.leave(target)
	}
	if in.findsAnother(live) && !live.Compared {
		return Decision{Action: compare}
	}
	change.Carried = in.carried(live)
	decision := in.admit(live, sizesOf(change, target))
	switch decision.Carried = change.Carried; {
	case decision.Action == Refuse:
	case target != nil && (target.Kind() != change.Job.Kind() || live.Target.ToPurge):
		decision.Action = Replace
		if in.Prior != nil {
			decision.Warnings = append(decision.Warnings, purgedUnplanned(change, target))
		}
	case in.restarts():
		decision.Action, decision.Force = Register, true
	case live.Identical || live.Equal() || in.isStored(change, target):
		return in.decideRetry(live, decision)
	default:
		decision.Action = Register
	}
	return decision
}

// unchanged reports whether the request asks Nomad for the same as the last one did.
func (in Inputs) unchanged() bool {
	prior := in.Prior
	for group := range prior.Record.Seen.Counts {
		scalable := slices.Contains(prior.Record.Seen.Scalable, group)
		if prior.Preserve.MayCount(group, scalable) && !in.Preserve.MayCount(group, scalable) {
			return false
		}
	}
	source := prior.Record.Source
	if !source.Known && in.Spec != nil {
		source = SourceOf(in.Spec)
	}
	return prior.SameSource && prior.Preserve.Resources == in.Preserve.Resources && source.stays(prior.Key, in.Settings) &&
		(!in.promotes() || prior.promotes()) && !in.Restart
}

// blindPlanCovers names the little that a blind plan with unchanged inputs stands for.
func (in Inputs) blindPlanCovers(held Found) bool {
	remembered := in.Prior.Record
	if in.RunOnce {
		// What depends on the job must not go ahead before its outcome is known.
		return remembered.Unfinished
	}
	return !remembered.Stopped && held.Job == nil
}

func (in Inputs) leave(live *stored.Job) Decision {
	decision := Decision{Action: Leave}
	// By default the cluster has been recognised, which takes its keys.
	recognised := in.OnceByDefault && (!in.Prior.Suspect || in.Prior.Recognised)
	if in.Prior.Blind && in.RunOnce && live == nil && !recognised {
		decision.Warnings = append(decision.Warnings, notRunAgain(in.Prior.Key))
	}
	return decision
}

// sameJob reports whether the change is the job that was last applied, counts aside, even if its text is another.
func (in Inputs) sameJob(change stored.Change, live *stored.Job) bool {
	prior := in.Prior
	if prior == nil || !prior.Key.Matches(change.Key) {
		return false
	}
	dropsResources := prior.Preserve.Resources && !in.Preserve.Resources
	return !dropsResources && (prior.SameSource || prior.Record.Parsed == change.Digest(nil)) || prior.Record.Submitted == change.Digest(live)
}

// hasRun is true of a job that is stopped or gone, and is not to be started for this request.
func (in Inputs) hasRun(change stored.Change, live *stored.Job) bool {
	if in.inDoubt(change, live) {
		return true
	}
	if live.Runs() || !in.sameJob(change, live) {
		return false
	}
	remembered := in.Prior.Record
	for group, written := range change.Job.Counts() {
		if !in.Prior.SameSource && remembered.Written[group] != written && (live == nil || !change.Preserve.Count(group)) {
			return false
		}
	}
	return in.RunOnce && !remembered.Failed && !in.Restart || remembered.Stopped && live == nil
}

// inDoubt is true if an apply that failed may have registered the change, and Nomad may have collected it since.
func (in Inputs) inDoubt(change stored.Change, live *stored.Job) bool {
	return in.RunOnce && in.Prior != nil && live == nil && in.Prior.Record.InDoubt == change.Digest(nil)
}

// isStored spares a register that Nomad might turn into a version, as it does under another token.
func (in Inputs) isStored(change stored.Change, live *stored.Job) bool {
	if live == nil || !in.sameJob(change, live) || !maps.Equal(change.Counts(live), live.Counts()) {
		return false
	}
	if remembered := in.Prior.Record; remembered.Applied != nil {
		return len(remembered.edits(live, stored.Preserve{Counts: true, Resources: in.Preserve.Resources})) == 0
	}
	return in.RunOnce && !live.Stop
}

// decideRetry is for a job that is as it should be. Nomad then starts nothing by itself.
func (in Inputs) decideRetry(live Live, decision Decision) Decision {
	target, unfinished := live.Target.Job, in.Prior != nil && in.Prior.Record.Unfinished
	switch {
	case in.RerunIfDead && target.Finished():
		decision.Force = true
	case !in.Wait:
	case in.RunOnce && in.sameJob(*live.Change, target) && !unfinished && target.Finished():
		// Its allocations may have been collected, so a wait could not tell.
		return in.leave(target)
	case live.Rollout == nil:
		return Decision{Action: readRollout}
	case live.Rollout.State != rollout.Underway:
		decision.Force = live.Rollout.State == rollout.Failed
	case target.Finite() && target.Status != stored.StatusDead, live.Rollout.AwaitsPromotion:
		// A new version would end what is under way.
	case in.RunOnce && (in.Prior == nil || !in.Prior.Record.Failed):
		return refuse(outcomeUnknown(live.Change.Key))
	default:
		decision.Force = unfinished
	}
	if decision.Action = Keep; decision.Force {
		decision.Action = Register
	}
	return decision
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

// countSources are the formers whose counts the job continues.
func (in Inputs) countSources(live Live) []Predecessor {
	if in.findsAnother(live) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(live.Predecessors), func(f Predecessor) bool {
		return f.Job == nil || f.Spared && !f.Key.Matches(live.Change.Key)
	})
}

// findsAnother reports whether the target is a job that runs, and that this resource has not held.
func (in Inputs) findsAnother(live Live) bool {
	if !live.Target.Job.Runs() {
		return false
	}
	key := live.Target.Job.Key()
	isFormer := slices.ContainsFunc(live.Predecessors, func(f Predecessor) bool { return f.Key.Matches(key) })
	return !isFormer && (in.Prior == nil || !in.Prior.Key.Matches(key))
}

// forgetsFailure is true of a create that adopts a running job. As a tainted one, the next apply would stop it.
func (in Inputs) forgetsFailure(live Live) bool { return in.Prior == nil && in.findsAnother(live) }
