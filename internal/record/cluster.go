package record

import "slices"

// ClusterSigns tell a cluster that has collected a job from one that never had it. Nomad shows no ID of a cluster.
type ClusterSigns struct {
	// Index is a Raft index that the cluster has reached.
	Index uint64 `json:"index,omitempty"`
	// Keys are the IDs of its public signing keys.
	Keys []string `json:"keys,omitempty"`
}

// NoteCluster works out whether a job that runs once in each cluster is now asked of another.
// New keys alone prove nothing, since a cluster rotates them. So they count only after an unknown endpoint.
func (r *OfJob) NoteCluster(now ClusterSigns, jobIsMissing, afterUnknownEndpoint bool) {
	last := r.Cluster
	sharesKey := slices.ContainsFunc(now.Keys, func(key string) bool { return slices.Contains(last.Keys, key) })
	hasOtherKeys := len(now.Keys) > 0 && len(last.Keys) > 0 && !sharesKey
	switch {
	case !jobIsMissing, sharesKey:
		r.Elsewhere = false
	case now.Index < last.Index, afterUnknownEndpoint && hasOtherKeys:
		r.Elsewhere = true
	}
	if r.Elsewhere {
		return
	}
	r.Cluster.Index = now.Index
	if len(now.Keys) > 0 {
		r.Cluster.Keys = now.Keys
	}
}
