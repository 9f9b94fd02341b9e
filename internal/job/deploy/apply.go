package deploy

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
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
	// Resumed is the tainted resource whose run a create has gone on with. The state starts from that one's, as in an update.
	Resumed *Removal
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
	// lacksEarlierJobspec means that nothing tells which of the preserved keys this deploy edits.
	lacksEarlierJobspec bool
	// parsed has Nomad parse the jobspec at its first call.
	parsed func() (stored.Change, error)
	// unlock frees the job's name for other resources.
	unlock func()
}

// Apply makes Nomad run the job, and brings the private state up to date. The planned files are nil if the plan did not know them.
func (d *Deployer) Apply(ctx context.Context, in Inputs, plannedFiles map[string]string, private record.Private) (Result, error) {
	if in.Prior != nil && in.Prior.IsVacant() {
		in = d.asCreate(in)
	}
	if in.needsNoRequest() {
		d.claimUnasked(*in.Prior, private)
		return Result{Unasked: true}, nil
	}
	if err := in.checkIsAsPlanned(plannedFiles); err != nil {
		return Result{}, err
	}
	a := &application{caller: caller{d, private.Holder()}, Inputs: in, unlock: func() {}}
	a.resumeInterrupted(private)
	a.live.SeemsEqual = a.asksForWhatRuns()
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

// store reads what Decide asks for, and does what it says. It gives no stored job if the job is to be left alone.
func (a *application) store(ctx context.Context) (registered stored.Registered, err error) {
	defer func() { a.unlock() }()
	defer a.beginParse(ctx)()
	reads := reads{
		readHeld: a.findHeld, parse: a.parseAndLock, readTarget: a.findTarget, compare: a.compareWithTarget, readRollout: a.findRollout,
	}
	for done := false; !done; {
		decision, err := a.decideReading(ctx, &a.live, reads)
		if err == nil {
			done, err = a.carryOutOnceReady(ctx, decision, &registered)
		}
		if err != nil {
			return stored.Registered{}, err
		}
	}
	a.claim(registered.Stored)
	if registered.Stored != nil && a.lacksEarlierJobspec {
		a.Notices = append(a.Notices, overruledNotice(*a.live.Change, a.live.Target.Job))
	}
	return registered, nil
}

// carryOutOnceReady waits for the job's namespace and node pool, which a machine that is still booting may be about to make.
func (a *application) carryOutOnceReady(ctx context.Context, decision Decision, registered *stored.Registered) (done bool, err error) {
	limit := cmp.Or(a.Timeout, a.Cluster.ReadyTimeout())
	waitErr := cluster.Poll(ctx, limit, func() (bool, error) {
		done, err = a.carryOut(ctx, decision, registered)
		_, isAbsent := errors.AsType[stored.AbsentError](err)
		return !isAbsent, nil
	})
	if absent, ok := errors.AsType[stored.AbsentError](err); ok && errors.Is(waitErr, cluster.ErrTimedOut) {
		return false, stillAbsent(absent, limit)
	}
	return done, cmp.Or(waitErr, err)
}

// carryOut reports false if it has only learnt something, so that Decide has to be asked again.
func (a *application) carryOut(ctx context.Context, decision Decision, registered *stored.Registered) (done bool, err error) {
	switch decision.Action {
	case Refuse:
		return false, a.refuse(ctx, decision)
	case Leave:
		*registered = stored.Registered{}
		a.leaveAlone()
	case Keep:
		if registered.Stored == nil {
			*registered = stored.Registered{Stored: a.live.Target.Job, Live: a.live.Target.Job}
		}
	case RegisterIfAbsent:
		*registered, err = a.live.Change.RegisterIfAbsent(ctx, a.Cluster.ForApply())
		if registered.Stored == nil {
			a.live.NameIsTaken = true
			return false, err
		}
		if registered.MayBeAnothers {
			decision.Warnings = append(decision.Warnings, notice.Adopted("job", a.live.Change.Key.String()))
		}
	case Register:
		*registered, decision, err = a.register(ctx, a.live, decision)
		if err == nil && !decision.Force && !registered.IsNewVersionOf(a.live.Target.Job) {
			a.live.Identical, a.live.Target.Job = true, registered.Live
			return false, nil
		}
	case Replace:
		*registered, err = a.replace(ctx, decision)
	default:
		return false, fmt.Errorf("the provider cannot %s", decision.Action)
	}
	if err == nil {
		a.Notices = append(a.Notices, decision.Warnings...)
	}
	return true, err
}

// claim keeps the delete of any other resource away from the job.
func (a *application) claim(registered *stored.Job) {
	if a.live.Change == nil {
		a.Ledger.Claim(a.holder, Thing(a.Prior.Key))
		return
	}
	key := a.live.Change.Key
	if found := cmp.Or(registered, a.live.Target.Job); found != nil {
		key = found.Key()
	}
	claimed := Thing(key)
	claimed.ByDefault = a.live.Change.Key.Region == ""
	a.Ledger.Claim(a.holder, claimed)
	a.Ledger.Notes.Set(givenUpNote(key), false)
}

// register gives the decision on the job as it was at the last attempt.
func (a *application) register(ctx context.Context, live Live, decision Decision) (stored.Registered, Decision, error) {
	change := *live.Change
	change.Carried, change.Force = decision.Carried, decision.Force
	if a.Prior != nil {
		change.UsedAttempt = a.Prior.Record.Restarted
	}
	admit := func(now *stored.Job) error {
		isAsRead := change.Preserve.Same(now, live.Target.Job)
		live.Compared, live.TargetNeverRan = live.Compared && isAsRead, live.TargetNeverRan && isAsRead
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

func (a *application) leaveAlone() {
	remembered, live := a.Prior.Record, a.live.Held.Job
	if a.live.TargetIsRead {
		live = a.live.Target.Job
	}
	if live != nil && remembered.Applied == nil {
		remembered.TakeAsApplied(live, a.Preserve)
	}
	// Not to wait for a run_once job is how a user says to take its run as done.
	if takenAsDone := a.RunOnce && !a.Wait; takenAsDone || !remembered.Run.Unfinished() {
		remembered.Run.Outcome = record.Succeeded
	}
	if !a.OnceByDefault {
		remembered.Run.Site = record.SameCluster
	}
	if !a.leavesSource() {
		remembered.Source = sourceOf(a.Spec)
	}
	remembered.FilesSeen, remembered.Run.InDoubt = nil, ""
	a.see(&remembered, live)
	a.Status = &Status{Untouched: true, Live: live, Record: remembered}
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
