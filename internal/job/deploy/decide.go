package deploy

import (
	"context"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/rollout"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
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
	// RegisterIfAbsent is for a create, and lets Nomad refuse a name that is taken. That spares a read.
	RegisterIfAbsent Action = "register if absent"
	// Replace is for a create, and first purges a job that has been stopped.
	Replace Action = "replace"

	// Each of these actions asks for one part of Live, so that an apply makes only the requests that its decision needs.
	readHeld    Action = "read the job that the state holds"
	parse       Action = "parse, and read the predecessors"
	readTarget  Action = "read the job under the new key"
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
	// TargetIsRead means that Target is filled in. NameIsTaken means that RegisterIfAbsent has not stored the job.
	TargetIsRead, NameIsTaken bool
	// TargetNeverRan means that each rollout of a job that this resource has not held has failed, and that nothing of it is healthy.
	TargetNeverRan bool
	Stated         stored.StatedCounts
	// Predecessors are the jobs whose place this one takes: after a rename or in a replacement.
	Predecessors []Predecessor
	// OldJobRuns means that this update is to stop one of them that has a running allocation.
	OldJobRuns bool
	// Identical means that a register has made no new version.
	Identical bool
	Rollout   *Progress
	// SeemsEqual means that the target is not the applied version, but is the one that the jobspec seems to give.
	SeemsEqual bool
	// Compared means that Differences has all that tells the change from such a target, or from one that this resource has not held.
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

// A Decision is what Decide gives: an action and its details.
type Decision struct {
	Action  Action
	Refusal *notice.Notice
	// Restart means that the refusal comes after this apply has stopped the target, which then has to be started again.
	Restart bool
	// Carried are the counts that a register brings along, and Force makes it a new version even of an identical job.
	Carried  stored.Counts
	Force    bool
	Warnings []*notice.Notice
}

func refuse(refusal *notice.Notice) Decision { return Decision{Action: Refuse, Refusal: refusal} }

// Decide is the one rule for what a create or an update does. The record stands for what its plan saw.
func (in Inputs) Decide(live Live) Decision {
	switch {
	case in.needsNoRequest():
		return Decision{Action: Leave}
	case in.Prior != nil && live.Held == nil:
		return Decision{Action: readHeld}
	case in.checksOnly() && !in.blindPlanCovers(*live.Held):
		return in.leave(live.Held.Job)
	case live.Change == nil:
		return Decision{Action: parse}
	case !live.TargetIsRead && !live.NameIsTaken && in.mayRegisterUnread(live):
		return Decision{Action: RegisterIfAbsent}
	case !live.TargetIsRead:
		return Decision{Action: readTarget}
	}
	if refusal := admitStops(live.Predecessors); refusal != nil {
		return refuse(refusal)
	}
	if in.hasRun(*live.Change, live.Target.Job) {
		return in.decideEndedRun(*live.Change, live.Target.Job)
	}
	// Under another token, Nomad would make a new version even of an equal job.
	mayBeRollback := live.SeemsEqual && live.Target.Job.Runs() && in.updates(live.Change.Key)
	if (in.findsAnother(live) || mayBeRollback) && !live.Compared {
		return Decision{Action: compare}
	}
	return in.decideWrite(live)
}

// reads fill in the part of Live that an action asks for.
type reads map[Action]func(context.Context) error

// decideReading runs Decide until that asks for no more reads. A read may also change the inputs.
func (in *Inputs) decideReading(ctx context.Context, live *Live, reads reads) (Decision, error) {
	for {
		decision := in.Decide(*live)
		read, isRead := reads[decision.Action]
		if !isRead {
			return decision, nil
		}
		if err := read(ctx); err != nil {
			return Decision{}, err
		}
	}
}

// decideWrite is for a job that is to run, once all is known of the one that is there.
func (in Inputs) decideWrite(live Live) Decision {
	change, target := *live.Change, live.Target.Job
	change.Carried = in.carried(live)
	decision := in.admit(live, sizesOf(change, target))
	decision.Carried = change.Carried
	switch {
	case decision.Action == Refuse:
	case target != nil && (target.Kind() != change.Job.Kind() || live.Target.ToPurge):
		decision.Action = Replace
	case in.restarts():
		decision.Action, decision.Force = Register, true
	case live.Identical || live.Equal() || in.isStored(change, target):
		return in.decideRetry(live, decision)
	default:
		decision.Action = Register
	}
	return decision
}

// decideEndedRun is for a job that hasRun. An apply that waits may not succeed without knowing how that run ended.
func (in Inputs) decideEndedRun(change stored.Change, target *stored.Job) Decision {
	outcomeIsUnknown := in.Prior.Record.Run.Unfinished() || in.inDoubt(change, target)
	if in.Wait && outcomeIsUnknown {
		return refuse(outcomeUnknown(change.Key))
	}
	return in.leave(target)
}

// decideRetry is for a job that is as it should be. Nomad then starts nothing by itself.
func (in Inputs) decideRetry(live Live, decision Decision) Decision {
	target := live.Target.Job
	var last record.Run
	if in.Prior != nil {
		last = in.Prior.Record.Run
	}
	// The plan has shown no retry of a version that a revert has brought back.
	mayRetry := in.Prior == nil || in.Prior.Record.IsOwnVersion()
	stillRuns := target.Finite() && target.Status != stored.StatusDead
	switch {
	case in.RerunIfDead && target.Finished():
		decision.Force = true
	case !in.waits(live), !in.Wait && target.Finite():
	case in.RunOnce && !last.Unfinished() && target.Finished() && in.sameJob(*live.Change, target):
		// Its allocations may have been collected, so a wait could not tell.
		return in.leave(target)
	case live.Rollout == nil:
		return Decision{Action: readRollout}
	case live.Rollout.State != rollout.Underway:
		decision.Force = live.Rollout.State == rollout.Failed && mayRetry
	case stillRuns, live.Rollout.AwaitsPromotion:
		// A new version would end what is under way.
	case in.RunOnce && last.Outcome != record.Failed:
		return refuse(outcomeUnknown(live.Change.Key))
	default:
		decision.Force = last.Unfinished() && mayRetry
	}
	decision.Action = Keep
	if decision.Force {
		decision.Action = Register
	}
	return decision
}

// leave is for a job that needs no write. A missing run_once job needs none only on the cluster where it has run.
func (in Inputs) leave(live *stored.Job) Decision {
	decision := Decision{Action: Leave}
	switch {
	case live != nil || !in.RunOnce:
	case in.clusterIsInDoubt():
		return refuse(clusterUnknown(in.Prior.Key))
	case in.blind() && !in.OnceByDefault:
		decision.Warnings = append(decision.Warnings, notRunAgain(in.Prior.Key))
	}
	return decision
}
