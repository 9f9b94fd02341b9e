package stored

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/spec"
)

// Stop stops the job, and goes again if a concurrent scale wrote the running job back.
// With everywhere, a multiregion job stops in all its regions.
func Stop(ctx context.Context, client cluster.Client, live *Job, everywhere bool) error {
	key := live.Key()
	for range maxAttempts {
		if live == nil || live.Stop {
			return nil
		}
		sent := time.Now()
		if err := deregister(ctx, client, key, false, everywhere && live.IsMultiregion()); err != nil {
			return err
		}
		if slices.ContainsFunc(live.TaskGroups, func(group Group) bool { return group.Scaling != nil }) {
			if err := outwaitScale(ctx, client, time.Since(sent)); err != nil {
				return err
			}
		}
		var err error
		live, err = Get(ctx, client, key)
		if err != nil {
			return err
		}
	}
	return fmt.Errorf("%s was started again after each of %d attempts to stop it; turn off whatever registers it", key, maxAttempts)
}

// Purge removes a job that has been stopped. It lets the scheduler finish first,
// because a plan for a job that is gone crashes some 1.11 servers.
func Purge(ctx context.Context, client cluster.Client, stopped *Job, everywhere bool) error {
	if err := AwaitScheduler(ctx, client, stopped.Key()); err != nil {
		return err
	}
	return deregister(ctx, client, stopped.Key(), true, everywhere && stopped.IsMultiregion())
}

// Restart undoes a stop, or a purge: it registers the job as it was before.
func Restart(ctx context.Context, client cluster.Client, before *Job) error {
	live, err := Get(ctx, client, before.Key())
	if err != nil || live.Runs() {
		return err
	}
	note := &spec.Spec{Source: "# Terraform started this job again as it was, and does not have that version's source.\n"}
	_, err = Change{Key: before.Key(), Job: before, Spec: note}.Register(ctx, client, live, func(now *Job) error {
		if now.Runs() {
			return errors.New("someone else has registered it meanwhile")
		}
		return nil
	})
	return err
}

func deregister(ctx context.Context, client cluster.Client, key Key, purge, global bool) error {
	request := key.Request("")
	request.Method, request.Needs = http.MethodDelete, "submit-job"
	request.Query = url.Values{}
	if purge {
		request.Query.Set("purge", "true")
	}
	if global {
		request.Query.Set("global", "true")
	}
	request.Repeat = cluster.AfterLooking(func(ctx context.Context) (bool, error) {
		live, err := Get(ctx, client, key)
		return err == nil && (live == nil || live.Stop && !purge), err
	})
	_, err := cluster.Call[cluster.Nothing](ctx, client, request)
	return err
}

// Scheduling reports whether the scheduler has work on the job now, and not merely later.
func Scheduling(evaluations []api.Evaluation) bool {
	return slices.ContainsFunc(evaluations, func(e api.Evaluation) bool {
		return e.Status == api.EvalStatusPending && e.WaitUntil.IsZero() && e.Wait == 0
	})
}

// AwaitScheduler waits until the scheduler has dealt with all changes to the job so far.
func AwaitScheduler(ctx context.Context, client cluster.Client, key Key) error {
	err := cluster.Await(ctx, client, key.Request("/evaluations"), func(all []api.Evaluation) bool { return !Scheduling(all) })
	if err != nil {
		return fmt.Errorf("waiting for Nomad's scheduler to finish with %s: %w", key, err)
	}
	return nil
}
