package deploy

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/jobspec"
)

// A Record is what is remembered of a job between runs. It holds hashes, names and counts, but no values.
// Its JSON is part of the state's format: add fields, and never rename or reuse one.
type Record struct {
	// Applied is the job as Nomad stored it after our register. Without it, the next refresh takes the live job.
	Applied *job.Fingerprint `json:"applied,omitempty"`
	Counts  job.Counts       `json:"counts,omitempty"`
	// Stopped means that the jobspec itself asks for a stopped job.
	Stopped bool `json:"stopped,omitempty"`
	// Submitted is a digest of what we sent, and Written are the jobspec's own counts.
	Submitted string     `json:"submitted,omitempty"`
	Written   job.Counts `json:"written,omitempty"`
	Source    Source     `json:"source"`

	Seen LastSeen `json:"seen"`
	// Stale means that the state holds planned values where the job had others, so the next refresh has to read it.
	Stale bool `json:"stale,omitempty"`
	// Unfinished means that the last rollout failed, timed out or was interrupted.
	Unfinished bool `json:"unfinished,omitempty"`
	// Leftovers are earlier identities of the job that have yet to be stopped.
	Leftovers []job.Key `json:"leftovers,omitempty"`
}

// Source lets a plan see that nothing has changed without reading the jobspec.
type Source struct {
	Known        bool              `json:"known,omitempty"`
	Files        map[string]string `json:"files,omitempty"`
	OwnNamespace bool              `json:"own_namespace,omitempty"`
	OwnRegion    bool              `json:"own_region,omitempty"`
	Secret       bool              `json:"secret,omitempty"`
}

// A LastSeen is the job as the state last saw it.
type LastSeen struct {
	job.Stamp
	Digest string     `json:"digest,omitempty"`
	Counts job.Counts `json:"counts,omitempty"`
	// Differs means that the job was not as applied, counts aside.
	Differs bool `json:"differs,omitempty"`
	// Scalable are the groups that have a scaling block.
	Scalable []string `json:"scalable,omitempty"`
	Kind     string   `json:"kind,omitempty"`
	// Finite jobs and stopped ones may be collected by Nomad at any time.
	Finite  bool `json:"finite,omitempty"`
	Missing bool `json:"missing,omitempty"`
}

// SourceOf sums up a jobspec.
func SourceOf(spec *jobspec.Spec) Source {
	source := Source{
		Known: true, Files: spec.Files, Secret: spec.Secret,
		OwnNamespace: spec.Namespace != jobspec.Field{Known: true},
		OwnRegion:    !spec.Region.Known || namesRegion(spec.Region),
	}
	if spec.Secret && len(spec.Files) > 0 {
		// A path may be built from a secret.
		source.Files = map[string]string{"a file": fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(nil, spec.Files)))}
	}
	return source
}

// Matches reports whether the same text and variables still give the same job.
func (s Source) Matches(now Source) bool {
	return s.Secret == now.Secret && (!s.Known || maps.Equal(s.Files, now.Files))
}

// ChangedFiles names the calls of file functions whose results differ in now.
func (s Source) ChangedFiles(now Source) []string {
	var changed []string
	for _, call := range slices.Sorted(maps.Keys(now.Files)) {
		if s.Known && s.Files[call] != now.Files[call] {
			changed = append(changed, call)
		}
	}
	return changed
}

// baseline takes stored as what was last applied.
func (r *Record) baseline(stored *job.Job) {
	r.Applied, r.Counts = new(stored.Fingerprint()), stored.Counts()
}

func (r *Record) see(live *job.Job, preserve job.Preserve) {
	if r.Stale = false; live == nil {
		r.Seen = LastSeen{Missing: true, Kind: r.Seen.Kind, Finite: r.Seen.Finite}
		return
	}
	r.Seen = LastSeen{
		Stamp: live.Stamp(), Digest: r.Applied.Digest(live, preserve), Counts: live.Counts(), Kind: live.Kind(), Finite: live.Finite(),
		Differs: r.differs(live),
	}
	for _, group := range live.TaskGroups {
		if group.Scaling != nil {
			r.Seen.Scalable = append(r.Seen.Scalable, group.Name)
		}
	}
}

func (r *Record) differs(live *job.Job) bool {
	return len(r.edits(live, job.Preserve{Counts: true})) > 0
}

// edited reports whether live is not the job that the state last saw, counts aside.
func (r *Record) edited(live *job.Job, preserve job.Preserve) bool {
	if r.Applied == nil || live.Stamp() == r.Seen.Stamp {
		return false
	}
	return r.Seen.Missing || r.Applied.Digest(live, preserve) != r.Seen.Digest
}

// Reasons for an update that are not an edit of a field.
const (
	driftMissing    = "job: not found in Nomad"
	driftStopped    = "job: stopped"
	driftUnfinished = "rollout: the last one did not succeed"
	driftFinished   = "job: finished, and rerun_if_dead is set"
)

// drift lists what an apply would have to put right.
func (r *Record) drift(live *job.Job, s Settings) []string {
	var found []string
	switch {
	case live != nil:
		found = r.edits(live, s.Preserve)
		if s.RerunIfDead && live.Finished() {
			found = append(found, driftFinished)
		}
	case !r.collected(s):
		found = append(found, driftMissing)
	}
	if r.Unfinished {
		found = append(found, driftUnfinished)
	}
	for _, old := range r.Leftovers {
		found = append(found, fmt.Sprintf("%s: replaced, but not stopped yet", old))
	}
	return found
}

// collected reports whether a job that is missing has done what it was for.
func (r *Record) collected(s Settings) bool { return s.RunOnce && !r.Unfinished || r.Stopped }

func (r *Record) edits(live *job.Job, preserve job.Preserve) []string {
	var found []string
	if live.Stop && !r.Stopped {
		found = append(found, driftStopped)
	} else if !live.Stop && r.Stopped {
		found = append(found, "job: started")
	}
	found = append(found, r.Applied.Changes(live, preserve)...)
	for _, group := range live.TaskGroups {
		if applied, existed := r.Counts[group.Name]; existed && applied != group.Count && group.Scaling == nil && !preserve.Count(group.Name) {
			found = append(found, fmt.Sprintf("group[%s].Count: changed", group.Name))
		}
	}
	return found
}
