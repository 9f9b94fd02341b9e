package rollout

import (
	"context"
	"slices"
	"time"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
)

// A feed is a list under the job that can be waited on.
type feed string

const (
	evaluationFeed feed = "/evaluations"
	deploymentFeed feed = "/deployments"
	allocationFeed feed = "/allocations"
)

// One feed is waited on at a time. This bounds how late a change elsewhere is noticed.
const longestBlock = time.Second

type feeds struct {
	// blockOn is the feed whose next read waits for a change.
	blockOn feed
	indexes map[feed]uint64
}

func read[T any](ctx context.Context, w *watcher, f feed) ([]T, error) {
	request := w.Job.Key().Request(string(f))
	if w.blockOn == f {
		request.After, request.Wait, w.blockOn = max(w.indexes[f], 1), longestBlock, ""
	}
	items, meta, err := cluster.Query[[]T](ctx, w.client, request)
	if err == nil {
		if w.indexes == nil {
			w.indexes = map[feed]uint64{}
		}
		w.indexes[f] = meta.Index
	}
	return items, err
}

func (w *watcher) evaluations(ctx context.Context) ([]api.Evaluation, error) {
	return read[api.Evaluation](ctx, w, evaluationFeed)
}

// ownDeployment does not take the latest one, which after an automatic revert is a success.
func (w *watcher) ownDeployment(ctx context.Context) (*api.Deployment, error) {
	deployments, err := read[api.Deployment](ctx, w, deploymentFeed)
	var own *api.Deployment
	for i, d := range deployments {
		if d.JobCreateIndex == w.Job.CreateIndex && d.JobVersion == w.Job.Version && (own == nil || d.CreateIndex > own.CreateIndex) {
			own = &deployments[i]
		}
	}
	return own, err
}

// allocations leaves out those of an earlier job of this name.
func (w *watcher) allocations(ctx context.Context) ([]api.AllocationListStub, error) {
	allocations, err := read[api.AllocationListStub](ctx, w, allocationFeed)
	return slices.DeleteFunc(allocations, func(a api.AllocationListStub) bool { return a.CreateIndex < w.Job.CreateIndex }), err
}
