package record

import "slices"

// A Run says how the last rollout of a job ended, and on which cluster.
type Run struct {
	Outcome Outcome `json:"outcome,omitempty"`
	// InDoubt is the digest of a later edit that Nomad may have taken, and so may have run.
	InDoubt string `json:"may_have_taken,omitempty"`
	Site    Site   `json:"site,omitempty"`
}

// An Outcome is how a rollout ended. Its values are part of the state's format.
type Outcome string

const (
	// Succeeded is also said of a rollout that nobody was to wait for.
	Succeeded Outcome = ""
	// SucceededLate means that the apply had given up by then, which may have left the resource tainted.
	SucceededLate Outcome = "late"
	// Open means that the wait timed out or was interrupted, and that no end has been seen since.
	Open Outcome = "open"
	// Failed means that the failure is certain.
	Failed Outcome = "failed"
)

// Unfinished reports whether the rollout has not been seen to succeed.
func (r Run) Unfinished() bool { return r.Outcome == Open || r.Outcome == Failed }

// OutcomeIsLost reports whether the job was stopped or collected before its end was seen.
func (r *OfJob) OutcomeIsLost() bool {
	collected := r.Seen.Missing && r.Run.Site != OtherCluster
	return r.Run.Outcome == Open && (collected || r.Seen.Stop)
}

// A Site says whether the address still leads to the cluster on which a job has run. Its values are part of the state's format.
type Site string

// The sites.
const (
	SameCluster  Site = ""
	OtherCluster Site = "other"
	// UnknownCluster lasts until there is evidence, or the user has chosen.
	UnknownCluster Site = "unknown"
)

// ClusterSigns tell a cluster that has collected a job from one that never had it. Nomad shows no ID of a cluster.
type ClusterSigns struct {
	// Index is a Raft index that the cluster had reached before its keys were read.
	Index uint64 `json:"index,omitempty"`
	// Keys are the IDs of its public signing keys.
	Keys []string `json:"keys,omitempty"`
	// OldestKey is the Raft index at which the oldest of those keys was made, or 0 if that was not read.
	OldestKey uint64 `json:"-"`
}

// SharesKey is true only of one and the same cluster.
func (s ClusterSigns) SharesKey(other ClusterSigns) bool {
	return slices.ContainsFunc(s.Keys, func(key string) bool { return slices.Contains(other.Keys, key) })
}

// NoteCluster works out whether a job that runs once in each cluster is now asked of another cluster.
// New keys alone prove nothing, since a cluster rotates them.
func (r *OfJob) NoteCluster(now ClusterSigns, jobIsMissing, afterUnknownEndpoint bool) {
	last := r.Cluster
	// The same cluster would have shown a key that old when it was last seen.
	hasUnseenOldKey := len(last.Keys) > 0 && len(now.Keys) > 0 && now.OldestKey > 0 && now.OldestKey <= last.Index
	switch {
	case !jobIsMissing, now.SharesKey(last):
		r.Run.Site = SameCluster
	case now.Index < last.Index, hasUnseenOldKey:
		r.Run.Site = OtherCluster
	case afterUnknownEndpoint && r.Run.Site == SameCluster:
		r.Run.Site = UnknownCluster
	}
	if r.Run.Site == SameCluster && (len(now.Keys) > 0 || len(last.Keys) == 0) {
		r.Cluster = ClusterSigns{Index: now.Index, Keys: now.Keys}
	}
}
