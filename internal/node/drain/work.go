package drain

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
)

// An allocation is an entry of Nomad's list.
type allocation struct {
	ID, Name, Namespace, NodeID string
	JobID, JobType, TaskGroup   string
	DesiredStatus, ClientStatus string
	DesiredTransition           struct{ Migrate bool }
	DeploymentStatus            struct{ Healthy *bool }
	ModifyTime                  int64
}

// A taskGroup is one group of one job.
type taskGroup struct{ Namespace, JobID, Name string }

func (g taskGroup) job() stored.Key { return stored.Key{ID: g.JobID, Namespace: g.Namespace} }

func (g taskGroup) String() string { return fmt.Sprintf("group %q of %s", g.Name, g.job()) }

func (a allocation) group() taskGroup { return taskGroup{a.Namespace, a.JobID, a.TaskGroup} }

func (a allocation) isLive() bool {
	return a.ClientStatus == api.AllocClientStatusPending || a.ClientStatus == api.AllocClientStatusRunning
}

// stays is true of a live allocation that nothing has told to stop or to move.
func (a allocation) stays() bool {
	return a.isLive() && a.DesiredStatus == api.AllocDesiredStatusRun && !a.DesiredTransition.Migrate
}

// work is what the cluster runs, and what it has found no place for.
type work struct {
	allocations []allocation
	blocked     map[taskGroup]*api.AllocationMetric
}

// withoutHistory leaves out what has ended of itself, of which a cluster may have very much.
const withoutHistory = `ClientStatus == "pending" or ClientStatus == "running" or DesiredStatus == "stop"`

// readWork takes no pages, between which a replacement could be missed.
func readWork(ctx context.Context, client cluster.Client) (work, error) {
	allocations, err := cluster.Call[[]allocation](ctx, client, cluster.Request{
		Path: "/v1/allocations", Namespace: "*", Query: url.Values{"filter": {withoutHistory}, "task_states": {"false"}}, Needs: "read-job",
	})
	if err != nil {
		return work{}, err
	}
	evaluations, err := cluster.Call[[]api.Evaluation](ctx, client, cluster.Request{
		Path: "/v1/evaluations", Namespace: "*", Query: url.Values{"status": {api.EvalStatusBlocked}}, Needs: "read-job",
	})
	all := work{allocations, map[taskGroup]*api.AllocationMetric{}}
	for _, e := range evaluations {
		for name, metric := range e.FailedTGAllocs {
			all.blocked[taskGroup{e.Namespace, e.JobID, name}] = metric
		}
	}
	return all, err
}

// checkSeesAllJobs asks about a namespace that only a wildcard can cover. Nomad's lists silently omit what a token may not read.
func checkSeesAllJobs(ctx context.Context, client cluster.Client) error {
	_, err := cluster.Call[cluster.Nothing](ctx, client, cluster.Request{Path: "/v1/allocations", Namespace: rand.Text()})
	if denied, ok := errors.AsType[*cluster.DeniedError](err); ok {
		return notice.New("The token cannot see all jobs", "Nomad answered 403 (%s). A drain has to see that each service "+
			`finds a new place, so nothing was drained. Give the token read-job in namespace "*".`, denied.Message)
	}
	return err
}

// readCount is 0 for a job that is stopped or gone.
func readCount(ctx context.Context, client cluster.Client, group taskGroup) (int, error) {
	live, err := stored.Get(ctx, client, group.job())
	if !live.Runs() {
		return 0, err
	}
	return live.Counts()[group.Name], nil
}

// readHasStarted reports whether each task of the allocation has. Nomad calls it running as soon as one does, such as a prestart task.
func readHasStarted(ctx context.Context, client cluster.Client, a allocation) (bool, error) {
	whole, err := cluster.Call[struct{ TaskStates map[string]api.TaskState }](ctx, client, cluster.Request{
		Path: "/v1/allocation/" + url.PathEscape(a.ID), Namespace: a.Namespace, Needs: "read-job",
	})
	for _, task := range whole.TaskStates {
		if task.State == api.AllocClientStatusPending {
			return false, nil
		}
	}
	return err == nil, err
}
