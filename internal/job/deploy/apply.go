package deploy

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/ledger"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
)

// A Result says what is to become of the state, also beside an error. If it says nothing, the state stays as it was.
type Result struct {
	Notices []*notice.Notice
	// Unasked means that Nomad was not asked, so the state takes the new arguments and keeps all else.
	Unasked bool
	// Status is set if Nomad has the job, or was found to need no write.
	Status *Status
	// Vacant stands in for the job of a create that has failed. It holds counts that would otherwise be lost.
	Vacant *stored.Job
}

// An application is one run of Apply. It reads what Decide asks for, and does what it says.
type application struct {
	caller
	Inputs
	Result
	live Live
	// atRisk are the preserved counts of a job that has gone, until its successor is registered.
	atRisk stored.Counts
	// gone is that job, unless Nomad still has it under the successor's key.
	gone *stored.Job
	// nextHolder goes into the state with the Status.
	nextHolder ledger.Holder
}

// Apply makes Nomad run the job, and brings the private state up to date. The planned files are nil if the plan did not know them.
func (d *Deployer) Apply(ctx context.Context, in Inputs, plannedFiles map[string]string, private record.Private) (Result, error) {
	if in.Prior != nil && in.Prior.Vacant {
		in = d.asCreate(in)
	}
	if in.needsNoRequest() {
		d.claimUnasked(*in.Prior, private)
		return Result{Unasked: true}, nil
	}
	if err := in.checkIsAsPlanned(plannedFiles); err != nil {
		return Result{}, err
	}
	holder := private.Holder()
	a := &application{caller: caller{d, holder}, Inputs: in, nextHolder: holder.Unmarked()}
	if in.Prior == nil {
		a.nextHolder = holder.Creator()
	}
	a.live.SeemsEqual = in.asksForWhatRuns()
	err := a.run(ctx)
	a.save(private)
	return a.Result, err
}

func (in Inputs) checkIsAsPlanned(plannedFiles map[string]string) error {
	switch {
	case in.Spec == nil || !in.Spec.Complete:
		return errors.New("the jobspec or one of its variables is still unknown at apply")
	case plannedFiles == nil, in.checksOnly() && in.leavesSource():
		return nil
	}
	return checkFilesAreAsSeen(changedFiles(plannedFiles, in.Spec.Files))
}

func (a *application) run(ctx context.Context) error {
	registered, err := a.store(ctx)
	if err != nil {
		a.noteDoubt(err)
		return errors.Join(err, a.keepCountsAtRisk(), a.lostKeys())
	}
	a.atRisk = nil
	if registered.Stored == nil {
		return a.tidyUp(ctx)
	}
	err = a.follow(ctx, registered)
	if err != nil && a.adopts(a.live) {
		a.Status = nil
	}
	return err
}

// store gives no stored job if that is to be left alone.
func (a *application) store(ctx context.Context) (stored.Registered, error) {
	if a.Prior != nil {
		if err := a.findHeld(ctx); err != nil {
			return stored.Registered{}, err
		}
	}
	if decision := a.Decide(a.live); decision.Action == Leave {
		a.Ledger.Claim(a.holder, Thing(a.Prior.Key))
		a.leaveAlone(decision, a.live.Held.Job)
		return stored.Registered{}, nil
	}

	change, err := a.parse(ctx, a.Cluster.ForApply(), a.Inputs)
	a.live.Stated = a.stated(change.Job)
	if a.Prior == nil {
		// Even a create that fails here has to keep the counts of the job that its delete has removed.
		a.inherit(change.Key)
	}
	if err != nil {
		return stored.Registered{}, err
	}
	a.live.Change = &change
	if a.Prior != nil {
		if err := a.findPredecessors(ctx); err != nil {
			return stored.Registered{}, err
		}
	}
	return a.storeAndClaim(ctx)
}

// storeAndClaim holds the job's lock, so that no other resource's delete comes between the read and the claim.
func (a *application) storeAndClaim(ctx context.Context) (registered stored.Registered, err error) {
	key := a.live.Change.Key
	defer a.Ledger.Lock(Thing(key))()
	if a.mayRegisterUnread(a.live) {
		registered, err = a.registerUnread(ctx)
	}
	if err == nil && registered.Stored == nil {
		registered, err = a.readAndStore(ctx)
	}
	if err != nil {
		return registered, err
	}
	if found := cmp.Or(registered.Stored, a.live.Target.Job); found != nil {
		key = found.Key()
	}
	claimed := Thing(key)
	claimed.ByDefault = a.live.Change.Key.Region == ""
	a.Ledger.Claim(a.holder, claimed)
	return registered, nil
}

// registerUnread gives no stored job unless Nomad has taken it.
func (a *application) registerUnread(ctx context.Context) (stored.Registered, error) {
	a.live.Change.Preserve = a.preserveOver(a.live)
	registered, err := a.live.Change.RegisterIfAbsent(ctx, a.Cluster.ForApply())
	if registered.MayBeAnothers {
		a.nextHolder = a.holder.Adopter()
	}
	return registered, err
}

func (a *application) readAndStore(ctx context.Context) (stored.Registered, error) {
	if err := a.findTarget(ctx); err != nil {
		return stored.Registered{}, err
	}
	change := a.live.Change
	change.Preserve, change.Replaced = a.preserveOver(a.live), a.replaced(a.live)
	var canTell bool
	change.Preserve.Edited, canTell = a.editedKeysOver(a.live)
	if a.findsAnother(a.live) && a.live.Change.Key.Region == "" {
		// Even if it is refused, this resource wants that job, so another's delete has to spare it.
		a.Ledger.Locate(Thing(a.live.Target.Job.Key()))
	}
	if a.adopts(a.live) {
		a.nextHolder = a.holder.Adopter()
	}
	registered, err := a.carryOut(ctx)
	if registered.Stored != nil && !canTell {
		a.Notices = append(a.Notices, overruledNotice(*change, a.live.Target.Job))
	}
	return registered, err
}

// carryOut decides again after each thing that it learns.
func (a *application) carryOut(ctx context.Context) (stored.Registered, error) {
	live := a.live
	registered := stored.Registered{Stored: live.Target.Job, Live: live.Target.Job}
	for {
		var err error
		switch decision := a.Decide(live); decision.Action {
		case Refuse:
			return stored.Registered{}, a.refuse(ctx, decision)
		case Leave:
			a.leaveAlone(decision, live.Target.Job)
			return stored.Registered{}, nil
		case Keep:
			a.Notices = append(a.Notices, decision.Warnings...)
			return registered, nil
		case Replace:
			return a.replace(ctx, decision)
		case compare:
			live.Differences, err = live.Change.Differences(ctx, a.Cluster.ForApply(), live.Target.Job)
			live.Compared = true
		case readRollout:
			live.Rollout, err = a.findRollout(ctx, live.Target.Job)
		default:
			registered, decision, err = a.register(ctx, live, decision)
			if err == nil && (decision.Force || registered.IsNewVersionOf(live.Target.Job)) {
				a.Notices = append(a.Notices, decision.Warnings...)
				return registered, nil
			}
			live.Identical, live.Target.Job = true, registered.Live
		}
		if err != nil {
			return stored.Registered{}, err
		}
	}
}

// register gives the decision on the job as it was at the last attempt.
func (a *application) register(ctx context.Context, live Live, decision Decision) (stored.Registered, Decision, error) {
	change := *live.Change
	change.Carried, change.Force = decision.Carried, decision.Force
	if a.Prior != nil {
		change.UsedAttempt = a.Prior.Record.Restarted
	}
	admit := func(now *stored.Job) error {
		live.Compared = live.Compared && change.Preserve.Same(now, live.Target.Job)
		live.Target.Job = now
		again := a.admit(live, sizesOf(change, now))
		decision.Warnings = again.Warnings
		if again.Action == Refuse {
			return again.Refusal
		}
		return nil
	}
	registered, err := change.Register(ctx, a.Cluster.ForApply(), live.Target.Job, admit)
	return registered, decision, err
}

func (a *application) refuse(ctx context.Context, decision Decision) error {
	if !decision.Restart {
		return decision.Refusal
	}
	stopped := a.live.Target.Stopped
	if err := stored.Restart(ctx, a.Cluster.ForApply(), stopped); err != nil {
		return errors.Join(decision.Refusal, fmt.Errorf("this apply has stopped %s, and could not start it again: %w", stopped.Key(), err))
	}
	a.atRisk, a.gone = nil, nil
	return notice.New(decision.Refusal.Summary, "%s\n\nThis apply had already stopped the job, and has started it again as it was.",
		decision.Refusal.Detail)
}

func (a *application) leaveAlone(decision Decision, live *stored.Job) {
	remembered := a.Prior.Record
	if live != nil && remembered.Applied == nil {
		remembered.TakeAsApplied(live, a.Preserve)
	}
	if a.RunOnce && !a.Wait {
		// That is how a user says to take the run as done.
		remembered.Unfinished = false
	}
	if !a.leavesSource() {
		remembered.Source = sourceOf(a.Spec)
	}
	remembered.FilesSeen, remembered.Unwatched, remembered.InDoubt = nil, false, ""
	a.see(&remembered, live)
	a.Status = &Status{Untouched: true, Live: live, Record: remembered}
	a.Notices = append(a.Notices, decision.Warnings...)
}

// tidyUp follows a job that was left alone. A blind plan has shown nothing, not even the stop of an old job.
func (a *application) tidyUp(ctx context.Context) (err error) {
	status := a.Status
	if a.live.Change != nil {
		status.Record.Leftovers = a.leftovers(a.live.Change.Key)
		err = a.stopLeftovers(ctx)
	}
	err = errors.Join(err, checkRestart(ctx, a.Cluster.ForApply(), &status.Record, a.Prior.Key))
	status.noteDrift(a.Settings)
	if a.blind() && status.Drift.Any() && !a.ignoresJobspec() {
		a.Notices = append(a.Notices, leftForTheNextPlan(a.Prior.Key, status.Drift.Lines()))
	}
	return err
}
