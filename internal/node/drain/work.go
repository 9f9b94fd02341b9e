package drain

import (
	"context"
	"fmt"
	"net/url"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
)

// An allocation is an entry of Nomad's list.
type allocation struct {
	ID, Name, Namespace, NodeID string
	JobID, JobType, TaskGroup   string
	DesiredStatus, ClientStatus string
	JobVersion, CreateIndex     uint64
	DesiredTransition           struct{ Migrate, ForceReschedule bool }
	DeploymentStatus            struct {
		// Healthy is Nomad's verdict, which it gives once.
		Healthy *bool
		Canary  bool
	}
}

// A taskGroup is one group of one job.
type taskGroup struct{ Namespace, JobID, Name string }

func (g taskGroup) job() stored.Key { return stored.Key{ID: g.JobID, Namespace: g.Namespace} }

func (g taskGroup) String() string { return fmt.Sprintf("group %q of %s", g.Name, g.job().Brief()) }

func (a allocation) group() taskGroup { return taskGroup{a.Namespace, a.JobID, a.TaskGroup} }

func (a allocation) isLive() bool {
	return a.ClientStatus == api.AllocClientStatusPending || a.ClientStatus == api.AllocClientStatusRunning
}

// isWanted is true of an allocation that nothing has told to stop or to move.
func (a allocation) isWanted() bool {
	return a.DesiredStatus == api.AllocDesiredStatusRun && !a.DesiredTransition.Migrate
}

func (a allocation) stays() bool { return a.isLive() && a.isWanted() }

func (a allocation) isJudged() bool { return a.DeploymentStatus.Healthy != nil }

func (a allocation) isUnhealthy() bool { return a.isJudged() && !*a.DeploymentStatus.Healthy }

// serves is false of a canary, which stands for a version that nobody has accepted yet.
func (a allocation) serves() bool {
	runs := a.isWanted() && a.ClientStatus == api.AllocClientStatusRunning
	return runs && a.isJudged() && !a.isUnhealthy() && !a.DeploymentStatus.Canary
}

// isDisconnected is true of an allocation that may still run, on a node that does not answer.
func (a allocation) isDisconnected() bool {
	return a.ClientStatus == api.AllocClientStatusUnknown && a.DesiredStatus == api.AllocDesiredStatusRun
}

func (a allocation) isBatch() bool { return stored.IsFinite(a.JobType) }

// work is what the cluster runs, and what it has found no place for.
type work struct {
	byNode  map[string][]allocation
	byJob   map[stored.Key][]allocation
	blocked map[taskGroup]*api.AllocationMetric
}

func workOf(allocations []allocation) work {
	w := work{map[string][]allocation{}, map[stored.Key][]allocation{}, map[taskGroup]*api.AllocationMetric{}}
	for _, a := range allocations {
		w.byNode[a.NodeID] = append(w.byNode[a.NodeID], a)
		w.byJob[a.group().job()] = append(w.byJob[a.group().job()], a)
	}
	return w
}

func (w work) on(nodeIDs ...string) (allocations []allocation) {
	for _, id := range nodeIDs {
		allocations = append(allocations, w.byNode[id]...)
	}
	return allocations
}

// withoutHistory leaves out what has completed of itself, of which a cluster may have very much.
const withoutHistory = `ClientStatus != "complete" or DesiredStatus == "stop"`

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
	all := workOf(allocations)
	for _, e := range evaluations {
		for name, metric := range e.FailedTGAllocs {
			all.blocked[taskGroup{e.Namespace, e.JobID, name}] = metric
		}
	}
	return all, err
}
