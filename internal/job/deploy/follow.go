package deploy

import (
	"context"
	"errors"
	"fmt"
	"maps"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/rollout"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
)

// follow records the registered job, waits for it if asked to, and stops the jobs that it replaces.
func (a *application) follow(ctx context.Context, outcome stored.Registered) (err error) {
	a.Status = &Status{Live: outcome.Live, Record: a.recordOf(outcome.Stored)}
	remembered := &a.Status.Record
	if registered := outcome.Stored; a.OnceByDefault && registered.Finite() {
		remembered.Cluster = landmarksOf(ctx, a.Cluster.ForApply(), registered.Region, registered.JobModifyIndex)
	}
	if outcome.Warnings != "" && a.Prior != nil && a.Prior.Blind {
		a.Notices = append(a.Notices, nomadWarns(a.live.Change.Key, outcome.Warnings))
	}
	if a.Wait && !outcome.Unconfirmed {
		if err = a.await(ctx, outcome.Stored); err == nil {
			err = a.catchUp(ctx)
		}
	}
	if err == nil && (!a.Wait || !outcome.Unconfirmed) {
		err = a.stopLeftovers(ctx, func(Leftover) (bool, error) { return true, nil })
	}
	if outcome.Unconfirmed {
		remembered.Applied, remembered.Unfinished = nil, a.Wait
		return errors.Join(err, a.unconfirmed())
	}
	remembered.see(a.Status.Live, a.Preserve)
	a.Status.Drift = remembered.drift(a.Status.Live, a.Settings)
	return err
}

func (a *application) unconfirmed() error {
	warning := notice.New("The new job could not be read back", "Nomad accepted %s, but has not shown it since. It is kept in state, and the next refresh reads it.", a.live.Change.Key)
	if a.Wait {
		errs := []error{warning}
		for _, old := range a.Status.Record.Leftovers {
			errs = append(errs, fmt.Errorf("the old %s could not be stopped, since the new one has not been seen to run; the next apply tries again", old.Key))
		}
		return errors.Join(errs...)
	}
	a.Notices = append(a.Notices, warning)
	return nil
}

func (a *application) recordOf(registered *stored.Job) Record {
	change := a.live.Change
	remembered := Record{
		Submitted: change.Digest(registered), Parsed: change.Digest(nil), Written: change.Job.Counts(), Source: SourceOf(a.Spec), Stopped: change.Job.Stop,
		Resized: resized(*change), Leftovers: a.leftovers(registered.Key()),
	}
	if a.restarts() || a.Prior != nil && a.Prior.Record.Restarted > 0 && a.Prior.Record.Unfinished {
		remembered.Restarted = registered.Attempt()
	}
	remembered.baseline(registered)
	return remembered
}

func (a *application) await(ctx context.Context, registered *stored.Job) error {
	watch := rollout.Watch{
		Job: registered, Goal: a.Goal, Scrub: a.live.Change.Scrubber().Scrub,
		Progress: func(text string) { a.Progress(fmt.Sprintf("%s (%s)", text, registered.Key())) },
	}
	remembered := &a.Status.Record
	if len(remembered.Leftovers) > 0 {
		watch.MakeRoom, watch.MustRun = a.makeRoom, registered.PerNode() && a.leftoversServe(ctx)
	}
	result, err := watch.Await(ctx, a.Cluster, rollout.LimitOf(a.Timeout))
	remembered.Unfinished, a.Status.Rollout = err != nil, &result
	if result.Caveat != "" {
		a.Notices = append(a.Notices, notice.New("The rollout needs attention", "About %s:\n\n%s", registered.Key(), result.Caveat))
	}
	// Only the status is new here, so a failed read loses nothing.
	if live, _ := stored.Get(ctx, a.Cluster.Within(0), registered.Key()); live != nil {
		a.Status.Live = live
	}
	if failure, failed := errors.AsType[*rollout.Failure](err); failed {
		remembered.Failed = failure.Final
		return failure.Notice("rollout", registered.ID)
	}
	return err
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
		if old.Runs() && !a.Ledger.Spares(a.Holder, Thing(leftover.Key)) && !maps.Equal(old.Counts(), leftover.Seen.Counts) {
			change.Carried, a.Status.Record.Leftovers[i] = change.Carried.AtLeast(old.Counts()), leftoverOf(old)
		}
	}
	if len(change.Carried) == 0 || maps.Equal(change.Counts(live), live.Counts()) {
		return nil
	}
	outcome, err := change.Register(ctx, a.Cluster.ForApply(), live, func(now *stored.Job) error {
		if !stored.SameButForCounts(now, live) {
			return editedSince(live.Key(), []string{"job: changed during its rollout"})
		}
		return nil
	})
	if err != nil {
		return err
	}
	a.Status.Record.baseline(outcome.Stored)
	return a.await(ctx, outcome.Stored)
}
