package deploy

import (
	"maps"
	"slices"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/rollout"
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
	Change *job.Change
	Target Found
	Stated Stated
	// Formers are the jobs whose place this one takes: after a rename or in a replacement.
	Formers []Former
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
	Carried  job.Counts
	Force    bool
	Warnings []*notice.Notice
}

func refuse(refusal *notice.Notice) Decision { return Decision{Action: Refuse, Refusal: refusal} }

// Idle reports whether an update changes only how Terraform treats the job, and so leaves Nomad alone.
func (r Request) Idle() bool { return r.Decide(Live{}).Action == Leave }

// Decide is the one rule for what a create or an update does. The record stands for what its plan saw.
func (r Request) Decide(live Live) Decision {
	if prior := r.Prior; prior != nil {
		switch {
		case r.unchanged() && !prior.Blind && !prior.Drifted && (!r.RerunIfDead || !prior.Finished):
			return Decision{Action: Leave}
		case live.Held == nil:
			return Decision{Action: readHeld}
		case r.unchanged() && prior.Blind && !r.blindPlanCovers(*live.Held):
			return r.leave(live.Held.Job)
		}
	}
	if live.Change == nil {
		return Decision{Action: readTarget}
	}

	for _, former := range live.Formers {
		if refusal := former.admitStop(); refusal != nil && former.Job.Runs() && !former.Spared {
			return refuse(refusal)
		}
	}
	change, target := *live.Change, live.Target.Job
	if r.hasRun(change, target) {
		if r.Wait && (r.Prior.Record.Unfinished || r.inDoubt(change, target)) {
			return refuse(outcomeUnknown(change.Key))
		}
		return r.leave(target)
	}
	if r.findsAnother(live) && !live.Compared {
		return Decision{Action: compare}
	}
	change.Carried = r.carried(live)
	decision := r.admit(live, sizesOf(change, target))
	switch decision.Carried = change.Carried; {
	case decision.Action == Refuse:
	case target != nil && (target.Kind() != change.Job.Kind() || live.Target.ToPurge):
		decision.Action = Replace
		if r.Prior != nil {
			decision.Warnings = append(decision.Warnings, purgedUnplanned(change, target))
		}
	case r.restarts():
		decision.Action, decision.Force = Register, true
	case live.Identical || live.Equal() || r.isStored(change, target):
		return r.decideRetry(live, decision)
	default:
		decision.Action = Register
	}
	return decision
}

// unchanged reports whether the request asks Nomad for the same as the last one did.
func (r Request) unchanged() bool {
	prior := r.Prior
	for group := range prior.Record.Seen.Counts {
		scalable := slices.Contains(prior.Record.Seen.Scalable, group)
		if prior.Preserve.MayCount(group, scalable) && !r.Preserve.MayCount(group, scalable) {
			return false
		}
	}
	source := prior.Record.Source
	if !source.Known && r.Spec != nil {
		source = SourceOf(r.Spec)
	}
	return prior.SameSource && prior.Preserve.Resources == r.Preserve.Resources && source.stays(prior.Key, r.Settings) &&
		(!r.promotes() || prior.promotes()) && !r.Restart
}

// blindPlanCovers names the little that a blind plan with unchanged inputs stands for.
func (r Request) blindPlanCovers(held Found) bool {
	record := r.Prior.Record
	if r.RunOnce {
		// What depends on the job must not go ahead before its outcome is known.
		return record.Unfinished
	}
	return !record.Stopped && held.Job == nil
}

func (r Request) leave(live *job.Job) Decision {
	decision := Decision{Action: Leave}
	// By default the cluster has been recognised, which takes its keys.
	recognised := r.OnceByDefault && (!r.Prior.Suspect || r.Prior.Recognised)
	if r.Prior.Blind && r.RunOnce && live == nil && !recognised {
		decision.Warnings = append(decision.Warnings, notRunAgain(r.Prior.Key))
	}
	return decision
}

// sameJob reports whether the change is the job that was last applied, counts aside, even if its text is another.
func (r Request) sameJob(change job.Change, live *job.Job) bool {
	prior := r.Prior
	if prior == nil || !prior.Key.Matches(change.Key) {
		return false
	}
	dropsResources := prior.Preserve.Resources && !r.Preserve.Resources
	return !dropsResources && (prior.SameSource || prior.Record.Parsed == change.Digest(nil)) || prior.Record.Submitted == change.Digest(live)
}

// hasRun is true of a job that is stopped or gone, and is not to be started for this request.
func (r Request) hasRun(change job.Change, live *job.Job) bool {
	if r.inDoubt(change, live) {
		return true
	}
	if live.Runs() || !r.sameJob(change, live) {
		return false
	}
	record := r.Prior.Record
	for group, written := range change.Job.Counts() {
		if !r.Prior.SameSource && record.Written[group] != written && (live == nil || !change.Preserve.Count(group)) {
			return false
		}
	}
	return r.RunOnce && !record.Failed && !r.Restart || record.Stopped && live == nil
}

// inDoubt is true if an apply that failed may have registered the change, and Nomad may have collected it since.
func (r Request) inDoubt(change job.Change, live *job.Job) bool {
	return r.RunOnce && r.Prior != nil && live == nil && r.Prior.Record.InDoubt == change.Digest(nil)
}

// isStored spares a register that Nomad might turn into a version, as it does under another token.
func (r Request) isStored(change job.Change, live *job.Job) bool {
	if live == nil || !r.sameJob(change, live) || !maps.Equal(change.Counts(live), live.Counts()) {
		return false
	}
	if record := r.Prior.Record; record.Applied != nil {
		return len(record.edits(live, job.Preserve{Counts: true, Resources: r.Preserve.Resources})) == 0
	}
	return r.RunOnce && !live.Stop
}

// decideRetry is for a job that is as it should be. Nomad then starts nothing by itself.
func (r Request) decideRetry(live Live, decision Decision) Decision {
	target, unfinished := live.Target.Job, r.Prior != nil && r.Prior.Record.Unfinished
	switch {
	case r.RerunIfDead && target.Finished():
		decision.Force = true
	case !r.Wait:
	case r.RunOnce && r.sameJob(*live.Change, target) && !unfinished && target.Finished():
		// Its allocations may have been collected, so a wait could not tell.
		return r.leave(target)
	case live.Rollout == nil:
		return Decision{Action: readRollout}
	case live.Rollout.State != rollout.Underway:
		decision.Force = live.Rollout.State == rollout.Failed
	case target.Finite() && target.Status != job.StatusDead, live.Rollout.AwaitsPromotion:
		// A new version would end what is under way.
	case r.RunOnce && (r.Prior == nil || !r.Prior.Record.Failed):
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
func (r Request) carried(live Live) job.Counts {
	counts := live.Target.Stopped.Counts()
	for _, former := range r.givers(live) {
		counts = counts.AtLeast(former.Job.Counts())
	}
	if r.Prior != nil && live.Target.Job == nil {
		counts = counts.AtLeast(r.Prior.Record.Carried)
	}
	return counts
}

// givers are the formers whose counts the job continues.
func (r Request) givers(live Live) []Former {
	if r.findsAnother(live) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(live.Formers), func(f Former) bool {
		return f.Job == nil || f.Spared && !f.Key.Matches(live.Change.Key)
	})
}

// findsAnother reports whether the target is a job that runs, and that this resource has not held.
func (r Request) findsAnother(live Live) bool {
	if !live.Target.Job.Runs() {
		return false
	}
	key := live.Target.Job.Key()
	isFormer := slices.ContainsFunc(live.Formers, func(f Former) bool { return f.Key.Matches(key) })
	return !isFormer && (r.Prior == nil || !r.Prior.Key.Matches(key))
}

// forgetsFailure is true of a create that adopts a running job. As a tainted one, the next apply would stop it.
func (r Request) forgetsFailure(live Live) bool { return r.Prior == nil && r.findsAnother(live) }
