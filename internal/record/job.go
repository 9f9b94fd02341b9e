package record

import (
	"encoding/json"
	"slices"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
)

// OfJob is what is remembered of a job between runs. It holds hashes, names and counts, but no values.
type OfJob struct {
	// Applied is the job as Nomad stored it after our register. Without it, the next refresh takes the live job.
	Applied *stored.Fingerprint `json:"applied,omitempty"`
	Counts  stored.Counts       `json:"counts,omitempty"`
	// Stopped means that the jobspec itself asks for a stopped job.
	Stopped bool `json:"stopped,omitempty"`
	// Submitted is a digest of what we sent, and Written are the jobspec's own counts.
	Submitted string        `json:"submitted,omitempty"`
	Written   stored.Counts `json:"written,omitempty"`
	// Resized are the groups with a scaling block whose count that deploy has edited.
	Resized []string `json:"resized,omitempty"`
	// Imported means that the last refresh was that of an import, so the state's jobspec is Nomad's and not the user's.
	Imported bool `json:"imported,omitempty"`
	// Parsed is Submitted without what was preserved, and so needs no live job to compare with.
	Parsed string `json:"parsed,omitempty"`
	Source Source `json:"source"`
	// FilesSeen are the files as the last refresh read them.
	FilesSeen map[string]string `json:"files_seen,omitzero"`

	Seen LastSeen `json:"seen"`
	// Edits are how that job differed from Applied. RevertedTo is set if it was a copy of a version from before that.
	Edits      []stored.Edit `json:"edits,omitempty"`
	RevertedTo *uint64       `json:"reverted_to,omitempty"`
	// Owned are the preserved keys that the job had. Live is a diff.LiveNote of those, and of the fields in Edits.
	Owned []stored.Field  `json:"owned,omitempty"`
	Live  json.RawMessage `json:"live,omitempty"`
	// ChangedOutside means that the job had drift of someone else's making, which ignore_changes lets stand.
	ChangedOutside bool `json:"changed_outside,omitempty"`
	// Overwritten are the preserved keys that the last deploy has edited, as they were before.
	Overwritten []KeyHash `json:"overwritten,omitempty"`
	// Restarted is the attempt under which the last apply restarted the job. RestartUndone means that Nomad has gone back before that.
	Restarted     int  `json:"restarted,omitempty"`
	RestartUndone bool `json:"restart_undone,omitempty"`
	// RestartIndex is a Raft index after which no allocation has been created that is from before that restart.
	RestartIndex uint64 `json:"restart_index,omitempty"`
	// Stale means that the next refresh has to read the job, as when the state holds planned values where the job had others.
	Stale     bool       `json:"stale,omitempty"`
	Run       Run        `json:"run,omitzero"`
	Leftovers []Leftover `json:"leftovers,omitempty"`
	// Carried are the preserved counts of a job that was purged to make way for this one.
	Carried stored.Counts `json:"carried,omitempty"`

	// Cluster is where a job that runs to an end was last seen.
	Cluster ClusterSigns `json:"cluster,omitzero"`
}

// A KeyHash stands for the value of a key. It has no hash if the job lacks the key.
type KeyHash struct {
	stored.Field
	Hash string `json:"hash,omitempty"`
}

// A LastSeen is the job as the state last saw it.
type LastSeen struct {
	stored.Stamp
	Digest string        `json:"digest,omitempty"`
	Counts stored.Counts `json:"counts,omitempty"`
	// BesideFallback means that a lookup in the same plan could not read a live count, and gave its fallback_count.
	BesideFallback bool `json:"beside_fallback,omitempty"`
	// Differs means that the job was not as applied, counts aside.
	Differs bool `json:"differs,omitempty"`
	// Scalable are the groups that have a scaling block.
	Scalable []string `json:"scalable,omitempty"`
	Kind     string   `json:"kind,omitempty"`
	// Finite jobs and stopped ones may be collected by Nomad at any time.
	Finite  bool `json:"finite,omitempty"`
	Missing bool `json:"missing,omitempty"`
}

// A Leftover is an earlier identity of a job that has yet to be stopped.
type Leftover struct {
	stored.Key
	Seen LastSeen `json:"seen,omitzero"`
}

// LeftoverOf notes the job as it is now.
func LeftoverOf(live *stored.Job) Leftover {
	return Leftover{live.Key(), lastSeen(live, stored.Fingerprint{}, stored.Preserve{})}
}

func lastSeen(live *stored.Job, applied stored.Fingerprint, preserve stored.Preserve) LastSeen {
	return LastSeen{
		Stamp: live.Stamp(), Digest: applied.Digest(live, preserve), Counts: live.Counts(), Scalable: live.Scalable(),
		Kind: live.Kind(), Finite: live.Finite(),
	}
}

// TakeAsApplied makes the job what later drift is measured from.
func (r *OfJob) TakeAsApplied(job *stored.Job, preserve stored.Preserve) {
	r.Applied, r.Counts = r.FingerprintOf(job, preserve), job.Counts()
}

// FingerprintOf names no keys of a job that has write-only variables, since a key may be made from one.
func (r *OfJob) FingerprintOf(job *stored.Job, preserve stored.Preserve) *stored.Fingerprint {
	fingerprint := job.Fingerprint(preserve.Fields...)
	if r.Source.Secret {
		fingerprint = fingerprint.WithoutKeys()
	}
	return &fingerprint
}

// See notes the live job, which is nil if Nomad has none.
func (r *OfJob) See(live *stored.Job, preserve stored.Preserve) {
	if r.Restarted > 0 && r.RestartIndex == 0 {
		r.RestartIndex = r.Seen.JobModifyIndex
	}
	r.RestartUndone, r.Stale, r.Live, r.Owned = r.lacksRestart(live), false, nil, nil
	if live == nil {
		r.Seen = LastSeen{Missing: true, Kind: r.Seen.Kind, Finite: r.Seen.Finite}
		r.Edits, r.RevertedTo = nil, nil
		return
	}
	if r.IsUnchanged(live) {
		r.Run.InDoubt = ""
	}
	seen := lastSeen(live, *r.Applied, preserve)
	r.Edits = r.editsIn(live, preserve)
	if !r.Source.Secret {
		r.Owned = stored.SortedFields(preserve.KeysIn(live))
	}
	if len(r.Edits) == 0 || seen.Digest != r.Seen.Digest {
		r.RevertedTo = nil
	}
	r.Seen, r.Carried = seen, nil
	r.Seen.Differs = r.DiffersFrom(live)
}

// IsUnchanged reports whether the job was as applied when it was last seen, and has not been written since.
func (r *OfJob) IsUnchanged(live *stored.Job) bool {
	return live.Stamp() == r.Seen.Stamp && !r.Seen.Differs
}

// IsOwnVersion is false if the job that was last seen had taken the place of the applied one, as after a revert.
func (r *OfJob) IsOwnVersion() bool { return len(r.Edits) == 0 }

// DiffersFrom reports whether the job is not as it was applied, counts aside.
func (r *OfJob) DiffersFrom(live *stored.Job) bool {
	return r.DriftIn(live, stored.Preserve{Counts: true}).Any()
}

// WasEditedInto reports whether the job is not the one that the state last saw, counts aside.
func (r *OfJob) WasEditedInto(live *stored.Job, preserve stored.Preserve) bool {
	if r.Applied == nil || live.Stamp() == r.Seen.Stamp {
		return false
	}
	return r.Seen.Missing || r.Applied.Digest(live, preserve) != r.Seen.Digest
}

// lacksRestart is true after a revert to before the last apply's restart, but also after any deploy from a jobspec.
// Only the allocations tell which.
func (r *OfJob) lacksRestart(live *stored.Job) bool {
	return live.Runs() && live.Attempt() < r.Restarted
}

// editsIn adds the preserved keys that Nomad has reverted after a failed rollout, since their edit is still to be made.
func (r *OfJob) editsIn(live *stored.Job, preserve stored.Preserve) []stored.Edit {
	edits := r.Applied.Edits(live, preserve)
	if !r.Run.Unfinished() || len(r.Overwritten) == 0 {
		return edits
	}
	now := stored.Preserve{Fields: r.Applied.Without}.KeysIn(live)
	for _, before := range r.Overwritten {
		if now[before.Field] == before.Hash {
			edits = append(edits, before.Changed())
		}
	}
	return edits
}

// RevertedKeys are the preserved keys whose edit a revert has undone.
func (r *OfJob) RevertedKeys() (keys []stored.Field) {
	for _, key := range r.Overwritten {
		if slices.Contains(r.Edits, key.Changed()) {
			keys = append(keys, key.Field)
		}
	}
	return keys
}

// CarriedCounts are those that an update is expected to preserve.
func (r *OfJob) CarriedCounts() stored.Counts {
	counts := r.Seen.Counts.AtLeast(r.Carried)
	for _, leftover := range r.Leftovers {
		counts = counts.AtLeast(leftover.Seen.Counts)
	}
	return counts
}

// LastWritten are the counts that an edit of count is an edit of.
func (r *OfJob) LastWritten() stored.Counts {
	if r.Imported {
		return nil
	}
	last := stored.Counts{}.AtLeast(r.Written)
	if r.RevertedTo != nil {
		// The revert has undone these edits, so they are still to be made.
		for _, group := range r.Resized {
			last[group] = r.Seen.Counts[group]
		}
	}
	return last
}

// Settled reports whether a job whose stamp is the same needs no closer look.
func (r *OfJob) Settled() bool {
	complete := r.Applied != nil && !r.Stale && !r.Imported
	return complete && !r.Seen.Missing && !r.Run.Unfinished() && len(r.Leftovers) == 0
}

// Sizes are those that the job had.
func (s LastSeen) Sizes() stored.Sizes { return stored.Sizes{Counts: s.Counts, Scalable: s.Scalable} }
