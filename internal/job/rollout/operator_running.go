package rollout

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
)

// Wait follows the rollout of the current version, and a batch job to its end.
func (o Operator) Wait(ctx context.Context) error {
	live, err := o.find(ctx, runsItself, nil)
	if err != nil {
		return err
	}
	o.Progress(fmt.Sprintf("following version %d of %s", live.Version, o.Key))
	watch, what, success := o.watch(live), "rollout", "the rollout has succeeded"
	if live.Finite() {
		watch.Goal.Completion, what, success = true, "run", "the job has completed"
	}
	_, err = o.await(ctx, what, watch)
	if err == nil {
		o.Progress(success)
	}
	return err
}

// Promote only warns if there is nothing to promote, since not every update of a job makes canaries.
func (o Operator) Promote(ctx context.Context, promotion Promotion) error {
	live, err := o.find(ctx, deployed, promotion.Groups)
	if err != nil {
		return err
	}
	o.Progress(fmt.Sprintf("looking for the canaries of version %d of %s", live.Version, o.Key))
	watch := o.watch(live)
	// Those of other groups are not to hold up the wait.
	watch.Promotion, watch.Goal.Canaries = &promotion, CanariesLeave
	result, err := o.await(ctx, "rollout", watch)
	switch {
	case err != nil:
	case !result.Promoted:
		o.Warn(notice.New("There was nothing to promote", "No canary of version %d of %s was waiting for this promotion.",
			live.Version, o.Key))
	case promotion.Wait && !result.AwaitsPromotion:
		o.Progress("the rollout has succeeded")
	}
	return err
}

// Restart restarts the tasks in place.
func (o Operator) Restart(ctx context.Context, batches Batches) error {
	live, err := o.find(ctx, runsItself, batches.Groups)
	if err != nil {
		return err
	}
	err = o.watch(live).Restart(ctx, o.Cluster, batches, o.Limit)
	if !errors.Is(err, ErrNothingRuns) {
		return explain("restart", live, err)
	}
	if slices.ContainsFunc(live.TaskGroups, func(group stored.Group) bool {
		return group.Count > 0 && (len(batches.Groups) == 0 || slices.Contains(batches.Groups, group.Name))
	}) {
		return notice.New("There is nothing to restart", "No allocation of %s is running, or none of these groups. "+
			"To wait for a rollout first, use nomad_job_wait. To replace allocations that have ended, change restart_triggers.", o.Key)
	}
	o.Progress("the count is 0, so there is nothing to restart")
	return nil
}

// Explain says why these allocations are not healthy, as a failed rollout does.
func (o Operator) Explain(ctx context.Context, live *stored.Job, allocationIDs []string) string {
	watch := o.watch(live)
	explainer := &watcher{Watch: watch, culprits: allocationIDs}
	return strings.Join(explainer.causes(ctx, newLogReader(o.Cluster, watch)), "\n\n")
}
