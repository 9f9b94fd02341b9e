package deploy

import (
	"context"
	"errors"
	"fmt"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/ledger"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
)

// A Result has a Status whenever the state must change, also beside an error.
type Result struct {
	Status  *Status
	Notices []*notice.Notice
	// Carried are the preserved counts of a job that was purged, if its successor then failed to register.
	Carried stored.Counts
	// Vacant is where a create that has failed would have put its job. With it, the state has to keep Carried.
	Vacant *stored.Key
	// NextHolder goes into the state with the Status.
	NextHolder ledger.Holder
}

// An application is one run of Apply. It reads what Decide asks for, and does what it says.
type application struct {
	Deployer
	Inputs
	live Live
	Result
}

// Apply makes Nomad run the job.
func (d Deployer) Apply(ctx context.Context, in Inputs) (Result, error) {
	a := &application{Deployer: d, Inputs: in, Result: Result{NextHolder: d.Holder.Unmarked()}}
	if in.Prior == nil {
		a.NextHolder = d.Holder.Creator()
	}
	outcome, err := a.store(ctx)
	if err != nil {
		a.noteDoubt(err)
		err = errors.Join(err, a.keepCarried())
		return a.Result, err
	}
	if a.Carried = nil; outcome.Stored == nil {
		err = a.tidyUp(ctx)
		return a.Result, err
	}
	if err = a.follow(ctx, outcome); err != nil && a.forgetsFailure(a.live) {
		a.Status = nil
	}
	return a.Result, err
}

// store leaves the outcome empty if the job is to be left alone.
func (a *application) store(ctx context.Context) (outcome stored.Registered, err error) {
	decision := a.Decide(a.live)
	if decision.Action == readHeld {
		if err := a.findHeld(ctx); err != nil {
			return outcome, err
		}
		decision = a.Decide(a.live)
	}
	if decision.Action == Leave {
		a.Ledger.Claim(a.Holder, Thing(a.Prior.Key))
		a.leaveAlone(decision, a.live.Held.Job)
		return outcome, nil
	}

	change, err := a.parse(ctx, a.Cluster.ForApply())
	a.live.Stated = a.stated(change.Job)
	if a.Prior == nil {
		a.inherit(change.Key)
	}
	if err != nil {
		return outcome, err
	}
	a.live.Change = &change
	if a.Prior != nil {
		if err := a.findPredecessors(ctx); err != nil {
			return outcome, err
		}
	}
	return a.storeInTurn(ctx)
}

// storeInTurn keeps any other resource's delete from coming between the read and the claim.
func (a *application) storeInTurn(ctx context.Context) (outcome stored.Registered, err error) {
	key := a.live.Change.Key
	defer a.Ledger.Lock(Thing(key))()
	if err := a.findTarget(ctx); err != nil {
		return outcome, err
	}
	if found := a.live.Target.Job; found != nil {
		key = found.Key()
	}
	a.live.Change.Preserve = a.preserveOver(a.live)
	if a.Prior == nil && a.findsAnother(a.live) {
		a.NextHolder = a.Holder.Adopter()
	}
	if outcome, err = a.carryOut(ctx); err != nil {
		return outcome, err
	}
	if outcome.Stored != nil {
		key = outcome.Stored.Key()
	}
	claimed := Thing(key)
	claimed.ByDefault = a.live.Change.Key.Region == ""
	a.Ledger.Claim(a.Holder, claimed)
	return outcome, nil
}

// carryOut decides again after each thing that it learns.
func (a *application) carryOut(ctx context.Context) (outcome stored.Registered, err error) {
	live := a.live
	outcome = stored.Registered{Stored: live.Target.Job, Live: live.Target.Job}
	for {
		decision := a.Decide(live)
		switch decision.Action {
		case Refuse:
			return stored.Registered{}, a.refuse(ctx, decision)
		case Leave:
			a.leaveAlone(decision, live.Target.Job)
			return stored.Registered{}, nil
		case Keep:
			a.Notices = append(a.Notices, decision.Warnings...)
			return outcome, nil
		case Replace:
			return a.replace(ctx, decision)
		case compare:
			if live.Differences, err = live.Change.Differences(ctx, a.Cluster.ForApply(), live.Target.Job); err != nil {
				return stored.Registered{}, err
			}
			live.Compared = true
			continue
		case readRollout:
			state, result, err := a.watch(live.Target.Job).Check(ctx, a.Cluster.ForApply())
			if err != nil {
				return outcome, err
			}
			live.Rollout = &Progress{state, result.AwaitsPromotion}
			continue
		}
		before := live.Target.Job
		if outcome, decision, err = a.register(ctx, live, decision); err != nil {
			return outcome, err
		}
		if before == nil || outcome.Stored.Version != before.Version || decision.Force {
			a.Notices = append(a.Notices, decision.Warnings...)
			return outcome, nil
		}
		live.Identical, live.Target.Job = true, outcome.Live
	}
}

// register gives the decision on the job as it was at the last attempt.
func (a *application) register(ctx context.Context, live Live, decision Decision) (stored.Registered, Decision, error) {
	change := *live.Change
	change.Carried, change.Force = decision.Carried, decision.Force
	if a.Prior != nil {
		change.UsedAttempt = a.Prior.Record.Restarted
	}
	outcome, err := change.Register(ctx, a.Cluster.ForApply(), live.Target.Job, func(now *stored.Job) error {
		live.Target.Job, live.Compared = now, live.Compared && stored.SameButForCounts(now, live.Target.Job)
		again := a.admit(live, sizesOf(change, now))
		if decision.Warnings = again.Warnings; again.Action == Refuse {
			return again.Refusal
		}
		return nil
	})
	return outcome, decision, err
}

// noteDoubt lets the state know of a run that may have begun. Once Nomad has collected it, nothing else would.
func (a *application) noteDoubt(err error) {
	change := a.live.Change
	switch {
	case !a.RunOnce || !a.Wait || change == nil || !cluster.MayHaveLanded(err):
	case a.Prior != nil:
		a.Prior.Record.InDoubt = change.Digest(nil)
	case !a.live.Target.Job.Runs():
		remembered := a.recordOf(change.AsSent())
		remembered.Applied, remembered.Unfinished = nil, true
		a.Status = &Status{Live: change.AsSent(), Record: remembered, Drift: []string{DriftUnfinished}}
	}
}

func (a *application) refuse(ctx context.Context, decision Decision) error {
	if !decision.Restart {
		return decision.Refusal
	}
	stopped := a.live.Target.Stopped
	if err := stored.Restart(ctx, a.Cluster.ForApply(), stopped); err != nil {
		return errors.Join(decision.Refusal, fmt.Errorf("this apply has stopped %s, and could not start it again: %w", stopped.Key(), err))
	}
	a.Carried = nil
	return notice.New(decision.Refusal.Summary, "%s\n\nThis apply had already stopped the job, and has started it again as it was.", decision.Refusal.Detail)
}

func (a *application) leaveAlone(decision Decision, live *stored.Job) {
	remembered := a.Prior.Record
	if live != nil && remembered.Applied == nil {
		remembered.baseline(live)
	}
	if remembered.Source, remembered.FilesSeen = SourceOf(a.Spec), nil; a.RunOnce && !a.Wait {
		remembered.Unfinished = false
	}
	remembered.Unwatched, remembered.InDoubt = false, ""
	remembered.see(live, a.Preserve)
	a.Status = &Status{Untouched: true, Live: live, Record: remembered}
	a.Notices = append(a.Notices, decision.Warnings...)
}

// tidyUp follows a job that was left alone. A blind plan has shown nothing, not even the stop of an old job.
func (a *application) tidyUp(ctx context.Context) (err error) {
	status := a.Status
	if a.live.Change != nil {
		status.Record.Leftovers = a.leftovers(a.live.Change.Key)
		err = a.stopLeftovers(ctx, func(Leftover) (bool, error) { return true, nil })
	}
	if status.Drift = status.Record.drift(status.Live, a.Settings); a.Prior.Blind && len(status.Drift) > 0 {
		a.Notices = append(a.Notices, leftForTheNextPlan(a.Prior.Key, status.Drift))
	}
	return err
}
