package deploy

import (
	"context"
	"slices"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
)

// Landmarks tell a cluster that has collected a job from one that never had it. Nomad shows no ID of a cluster.
type Landmarks struct {
	Index uint64 `json:"index,omitempty"`
	// Keys are the IDs of its public signing keys.
	Keys []string `json:"keys,omitempty"`
}

// landmarksOf has no keys if they cannot be read.
func landmarksOf(ctx context.Context, client cluster.Client, region string, index uint64) Landmarks {
	return Landmarks{Index: index, Keys: client.In(region).KeyIDs(ctx)}
}

// locate is for a job that runs once in each cluster. New keys alone prove nothing, since a cluster rotates them.
// So they count only with suspect: after an unknown endpoint.
func (r *Record) locate(now Landmarks, missing, suspect bool) {
	last := r.Cluster
	switch {
	case !missing, slices.ContainsFunc(now.Keys, func(key string) bool { return slices.Contains(last.Keys, key) }):
		r.Elsewhere = false
	case now.Index < last.Index, suspect && len(now.Keys) > 0 && len(last.Keys) > 0:
		r.Elsewhere = true
	}
	if r.Elsewhere {
		return
	}
	if r.Cluster.Index = now.Index; len(now.Keys) > 0 {
		r.Cluster.Keys = now.Keys
	}
}
