package stored

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
)

// Get reads the live job. It is nil only if Nomad itself says that there is none.
func Get(ctx context.Context, client cluster.Client, key Key) (*Job, error) {
	live, _, err := GetWithIndex(ctx, client, key)
	return live, err
}

// GetWithIndex adds a Raft index that the cluster has reached: that of the job, or without one that of the last write of any job.
func GetWithIndex(ctx context.Context, client cluster.Client, key Key) (*Job, uint64, error) {
	live, meta, err := cluster.Query[*Job](ctx, client, key.Request(""))
	switch {
	case errors.Is(err, cluster.ErrNotFound):
		return nil, meta.Index, nil
	case err != nil:
		return nil, 0, err
	case live == nil || live.ID != key.ID || live.Namespace != key.Namespace:
		return nil, 0, wrongJob(key)
	}
	live.readIn(key.Region)
	return live, meta.Index, nil
}

func wrongJob(key Key) error {
	return fmt.Errorf("the answer for %s is about something else; check that a proxy passes paths and queries on unchanged", key)
}

// versions lists the versions that Nomad still has, oldest first.
func versions(ctx context.Context, client cluster.Client, key Key) ([]*Job, error) {
	answer, err := cluster.Call[struct{ Versions []*Job }](ctx, client, key.Request("/versions"))
	slices.Reverse(answer.Versions)
	for _, version := range answer.Versions {
		version.readIn(key.Region)
	}
	return answer.Versions, err
}

// AllocationIDs lists the job's allocations, in a stable order.
func AllocationIDs(ctx context.Context, client cluster.Client, key Key) ([]string, error) {
	allocations, err := cluster.Call[[]struct{ ID string }](ctx, client, key.Request("/allocations"))
	ids := make([]string, len(allocations))
	for i, allocation := range allocations {
		ids[i] = allocation.ID
	}
	slices.Sort(ids)
	return ids, err
}

// Children lists the jobs that a periodic or parameterized job has launched, and those that a dispatched schedule has.
func Children(ctx context.Context, client cluster.Client, parent Key) ([]api.JobListStub, error) {
	listed, err := cluster.Call[[]api.JobListStub](ctx, client, cluster.Request{
		Path: "/v1/jobs", Namespace: parent.Namespace, Region: parent.Region, Needs: "list-jobs",
		Query: url.Values{"prefix": {parent.ID + "/"}},
	})
	return slices.DeleteFunc(listed, func(stub api.JobListStub) bool {
		return stub.ParentID != parent.ID && !strings.HasPrefix(stub.ParentID, parent.ID+"/dispatch-")
	}), err
}

// Adoptable lists the jobs that are neither stopped nor launched by another. The namespace may be "*".
func Adoptable(ctx context.Context, client cluster.Client, namespace, prefix string) ([]Key, error) {
	return cluster.List(ctx, client, cluster.Request{
		Path: "/v1/jobs", Namespace: namespace, Needs: "list-jobs",
		Query: url.Values{"prefix": {prefix}, "filter": {`ParentID == "" and Stop == false`}},
	}, Key.String)
}
