package deploy

import (
	"context"
	"errors"
	"fmt"
	"maps"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/rollout"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
)

// follow records the registered job, waits for it if asked to, and stops the jobs that it replaces.
func (a *application) follow(ctx context.Context, registered stored.Registered) error {
	job := registered.Stored
	a.Status = &Status{Live: registered.Live, Record: a.recordOf(job)}
	remembered := &a.Status.Record
	if a.OnceByDefault && job.Finite() {
		noteCluster(ctx, a.Cluster.ForApply().In(job.Region), remembered, job.JobModifyIndex, false, false)
	}
	if a.blind() {
		// Otherwise the plan's dry run has given them.
		a.Notices = append(a.Notices, nomadsRemarks(registered.Warnings)...)
	}
	if registered.Unconfirmed {
		return a.followUnconfirmed(ctx)
	}
	err := a.awaitIfAsked(ctx, job)
	if err == nil {
		err = a.stopLeftovers(ctx)
	}
	a.see(remembered, a.Status.Live)
	a.Status.noteDrift(a.Settings)
	return err
}

func (a *application) awaitIfAsked(ctx context.Context, job *stored.Job) error {
	if !a.waits(a.live) {
		return nil
	}
	if err := a.await(ctx, job); err != nil {
		return err
	}
	return a.catchUp(ctx)
}

// followUnconfirmed is for a new job that Nomad has accepted, but not shown. Only an apply that waits for the rollout fails then.
func (a *application) followUnconfirmed(ctx context.Context) error {
	remembered := &a.Status.Record
	remembered.Applied = nil
	unseen := notice.New("The new job could not be read back",
		"Nomad accepted %s, but has not shown it since. It is kept in state, and the next refresh reads it.", a.live.Change.Key)
	if !a.waits(a.live) {
		a.Notices = append(a.Notices, unseen)
		return a.stopLeftovers(ctx)
	}
	remembered.Run.Outcome = record.Open
	errs := []error{unseen}
	for _, old := range remembered.Leftovers {
		errs = append(errs,
			fmt.Errorf("the old %s could not be stopped, since the new one has not been seen to run; the next apply tries again", old.Key))
	}
	return errors.Join(errs...)
}

func (a *application) await(ctx context.Context, registered *stored.Job) error {
	change := a.live.Change.Over(registered)
	watch := rollout.Watch{
		Job: registered, Goal: a.Goal, Preserve: change.Preserve, Scrub: change.Scrubber().Scrub,
		Progress: func(text string) { a.Progress(ctx, fmt.Sprintf("%s (%s)", text, registered.Key())) },
		Output:   rollout.Output{FailureLines: a.FailureLogLines, Scrubber: change.OutputScrubber()},
	}
	remembered := &a.Status.Record
	if len(remembered.Leftovers) > 0 {
		watch.MakeRoom, watch.MustRun = a.makeRoom, registered.PerNode() && a.live.OldJobRuns
	}
	result, err := watch.Await(ctx, a.Cluster, rollout.LimitOf(a.Timeout))
	remembered.Run.Outcome = outcomeOf(err)
	if a.Wait {
		a.Status.Rollout = &result
	}
	if result.Caveat != "" {
		a.Notices = append(a.Notices, notice.New("The rollout needs attention", "About %s:\n\n%s", registered.Key(), result.Caveat))
	}
	// Only the status is new here, so a failed read loses nothing.
	if live, _ := stored.Get(ctx, a.Cluster.Within(0), registered.Key()); live != nil {
		a.Status.Live = live
	}
	if failure, failed := errors.AsType[*rollout.Failure](err); failed {
		return a.withOldJobs(failure.Notice("rollout", registered.ID))
	}
	return err
}

func outcomeOf(waitErr error) record.Outcome {
	switch failure, failed := errors.AsType[*rollout.Failure](waitErr); {
	case waitErr == nil:
		return record.Succeeded
	case failed && failure.Final:
		return record.Failed
	}
	return record.Open
}

// catchUp is for a rename. An autoscaler goes on with the old job while the new one rolls out.
func (a *application) catchUp(ctx context.Context) error {
	change, live := *a.live.Change, a.Status.Live
	if live.Finite() || a.findsAnother(a.live) {
		return nil
	}
	for i, leftover := range a.Status.Record.Leftovers {
		old, err := stored.Get(ctx, a.Cluster.ForApply(), leftover.Key)
		if err != nil {
			return err
		}
		scaledSince := old.Runs() && !maps.Equal(old.Counts(), leftover.Seen.Counts)
		if scaledSince && !a.Ledger.Spares(a.holder, Thing(leftover.Key)) {
			change.Carried, a.Status.Record.Leftovers[i] = change.Carried.AtLeast(old.Counts()), record.LeftoverOf(old)
		}
	}
	if len(change.Carried) == 0 || maps.Equal(change.Counts(live), live.Counts()) {
		return nil
	}
	outcome, err := change.Register(ctx, a.Cluster.ForApply(), live, func(now *stored.Job) error {
		if !change.Preserve.Same(now, live) {
			return editedSince(live.Key(), []string{"job: changed during its rollout"})
		}
		return nil
	})
	if err != nil {
		return err
	}
	a.Status.Record.TakeAsApplied(outcome.Stored, a.Preserve)
	return a.await(ctx, outcome.Stored)
}
