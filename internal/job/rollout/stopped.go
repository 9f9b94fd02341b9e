package rollout

import (
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
)

// AwaitStopped waits until no allocation of the job runs any more, or the context ends.
func AwaitStopped(ctx context.Context, client cluster.Client, key stored.Key) error {
	// Until then, the scheduler may still place what was asked for before the stop.
	if err := stored.AwaitScheduler(ctx, client, key); err != nil {
		return err
	}
	var running []api.AllocationListStub
	err := cluster.Await(ctx, client, key.Request(string(allocationFeed)), func(all []api.AllocationListStub) bool {
		running = slices.DeleteFunc(all, ended)
		return len(running) == 0
	})
	if err == nil || ctx.Err() == nil || len(running) == 0 {
		return err
	}
	a := running[0]
	return fmt.Errorf("%s is stopped, but %d of its allocations have not ended; %.8s of group %q is still %s. "+
		"Run the destroy again, or raise timeouts.delete", key, len(running), a.ID, a.TaskGroup, a.ClientStatus)
}

// Serves reports whether any allocation of the job runs.
func Serves(ctx context.Context, client cluster.Client, key stored.Key) (bool, error) {
	allocations, err := cluster.Call[[]api.AllocationListStub](ctx, client, key.Request(string(allocationFeed)))
	return slices.ContainsFunc(allocations,
		func(a api.AllocationListStub) bool { return a.ClientStatus == api.AllocClientStatusRunning }), err
}

// RunsFromBefore reports whether the job has an allocation that was created before the Raft index, and is meant to go on.
func RunsFromBefore(ctx context.Context, client cluster.Client, key stored.Key, index uint64) (bool, error) {
	allocations, err := cluster.Call[[]api.AllocationListStub](ctx, client, key.Request(string(allocationFeed)))
	return slices.ContainsFunc(allocations, func(a api.AllocationListStub) bool {
		return a.CreateIndex < index && a.DesiredStatus == api.AllocDesiredStatusRun && !ended(a)
	}), err
}

// HasHealthy reports whether the job has a running allocation that no deployment has yet to approve.
func HasHealthy(ctx context.Context, client cluster.Client, key stored.Key) (bool, error) {
	allocations, err := cluster.Call[[]api.AllocationListStub](ctx, client, key.Request(string(allocationFeed)))
	if err != nil {
		return false, err
	}
	deployments, err := cluster.Call[[]api.Deployment](ctx, client, key.Request("/deployments"))
	return slices.ContainsFunc(allocations, func(a api.AllocationListStub) bool {
		isJudged := slices.ContainsFunc(deployments, func(d api.Deployment) bool {
			return d.JobVersion == a.JobVersion && d.TaskGroups[a.TaskGroup] != nil
		})
		isApproved := a.DeploymentStatus != nil && a.DeploymentStatus.Healthy != nil && *a.DeploymentStatus.Healthy
		return a.ClientStatus == api.AllocClientStatusRunning && (isApproved || !isJudged)
	}), err
}

// HealthyCounts has how many allocations of each group run, and have been found healthy.
func HealthyCounts(ctx context.Context, client cluster.Client, key stored.Key) (stored.Counts, error) {
	allocations, err := cluster.Call[[]api.AllocationListStub](ctx, client, key.Request(string(allocationFeed)))
	counts := stored.Counts{}
	for _, a := range allocations {
		if serves(a) && a.DeploymentStatus != nil && a.DeploymentStatus.Healthy != nil && !unhealthy(a) {
			counts[a.TaskGroup]++
		}
	}
	return counts, err
}
