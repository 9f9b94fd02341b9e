package store

import (
	"context"
	"regexp"
	"strings"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
)

var perAllocName = regexp.MustCompile(`^(.*)(\[\d+\])$`)

type nodeAllocation struct {
	Claim
	Name, TaskGroup string
	Job             struct {
		TaskGroups []struct {
			Name    string
			Volumes map[string]api.VolumeRequest
		}
	}
}

// uses reports whether the allocation has the host volume that is named source and then suffix.
func (a nodeAllocation) uses(source, suffix string) bool {
	for _, group := range a.Job.TaskGroups {
		for _, request := range group.Volumes {
			if group.Name == a.TaskGroup && request.Type == "host" && request.PerAlloc && request.Source == source {
				return !a.ended() && strings.HasSuffix(a.Name, suffix)
			}
		}
	}
	return false
}

// hostClaims has those through per_alloc too. Before 2.0 Nomad overlooks them, and deletes the volume under the job.
func hostClaims(ctx context.Context, client cluster.Client, v HostVolume) (claims Claims, err error) {
	name := perAllocName.FindStringSubmatch(v.Name)
	if name == nil || len(v.Allocations) > 0 {
		return v.Allocations, nil
	}
	// Without read-job, this is refused, where the node's list would be silently empty.
	probe := cluster.Request{Path: "/v1/allocations", Namespace: v.Namespace, Query: query("per_page", "1"), Needs: "read-job"}
	if _, err := cluster.Call[cluster.Nothing](ctx, client, probe); err != nil {
		return nil, err
	}
	allocations, err := cluster.Call[[]nodeAllocation](ctx, client, cluster.Request{
		Path: "/v1/node/" + v.NodeID + "/allocations", Needs: needsNodeRead,
	})
	for _, allocation := range allocations {
		if allocation.uses(name[1], name[2]) {
			claims = append(claims, allocation.Claim)
		}
	}
	return claims, err
}
