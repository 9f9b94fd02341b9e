package deploy

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/rollout"
)

// follow records the registered job, waits for it if asked to, and stops the jobs that it replaces.
func (a *application) follow(ctx context.Context, outcome job.Outcome) error {
	a.remember(outcome)
	status := &Status{Live: outcome.Live}
	a.Status = status
	var err error
	if a.Wait && !outcome.Unconfirmed {
		err = a.await(ctx, outcome.Stored)
	}
	if err == nil {
		err = a.stopLeftovers(ctx)
	}
	if outcome.Unconfirmed {
		a.record.Applied, a.record.Seen, a.record.Unfinished = nil, LastSeen{}, a.Wait
		status.Record = a.record
		return errors.Join(err, a.unconfirmed())
	}
	a.record.see(status.Live, a.Preserve)
	status.Record, status.Drift = a.record, a.record.drift(status.Live, a.Settings)
	return err
}

func (a *application) unconfirmed() error {
	warning := notice.New("The new job could not be read back", "Nomad accepted %s, but has not shown it since. It is kept in state, and the next refresh reads it.", a.change.Key)
	if a.Wait {
		return warning
	}
	a.Notices = append(a.Notices, warning)
	return nil
}

func (a *application) remember(outcome job.Outcome) {
	stored := outcome.Stored
	leftovers := slices.Clone(a.record.Leftovers)
	if a.takesOver() && !slices.Contains(leftovers, stored.Key()) {
		a.Notices = append(a.Notices, notice.New("An existing job was taken over", "Nomad already had %s. Terraform manages it from now on.", stored.Key()))
	}
	if a.moves && a.old != nil && a.StopOld {
		leftovers = append(leftovers, a.old.Key())
	}
	if a.moves && a.old != nil && !a.StopOld {
		a.Notices = append(a.Notices, notice.New("The old job was left running",
			"Because deregister_on_id_change is false, %s keeps running, and Terraform no longer manages it.", a.old.Key()))
	}
	if outcome.Warnings != "" && a.Prior != nil && a.Prior.Blind {
		a.Notices = append(a.Notices, nomadWarns(a.change.Key, outcome.Warnings))
	}
	a.record = Record{
		Submitted: a.change.Digest(stored), Written: a.change.Job.Counts(), Source: SourceOf(a.Spec), Stopped: a.change.Job.Stop,
		Leftovers: slices.DeleteFunc(leftovers, func(key job.Key) bool { return key == stored.Key() }),
	}
	a.record.baseline(stored)
}

func (a *application) await(ctx context.Context, stored *job.Job) error {
	watch := rollout.Watch{Job: stored, Goal: a.Goal, Scrub: a.change.Scrubber().Scrub, Progress: a.Progress}
	if len(a.record.Leftovers) > 0 {
		watch.MakeRoom = a.stopLeftovers
	}
	result, err := watch.Await(ctx, a.Cluster, a.Timeout)
	a.record.Unfinished, a.Status.Rollout = err != nil, &result
	if result.Caveat != "" {
		a.Notices = append(a.Notices, notice.New("The rollout needs attention", "About %s:\n\n%s", stored.Key(), result.Caveat))
	}
	// Only the status is new here, so a failed read loses nothing.
	if live, _ := job.Get(ctx, a.Cluster.Within(0), stored.Key()); live != nil {
		a.Status.Live = live
	}
	if failure, failed := errors.AsType[*rollout.Failure](err); failed {
		return notice.New("The rollout of job \""+stored.ID+"\" "+failure.Summary, "%s", failure.Detail)
	}
	return err
}

func (a *application) stopLeftovers(ctx context.Context) error {
	stop := Settings{StopChildren: a.StopChildren}
	for len(a.record.Leftovers) > 0 {
		if _, err := a.destroy(ctx, a.record.Leftovers[0], stop); err != nil {
			return fmt.Errorf("the old %s could not be stopped, and the next apply tries again: %w", a.record.Leftovers[0], err)
		}
		a.record.Leftovers = a.record.Leftovers[1:]
	}
	return nil
}
