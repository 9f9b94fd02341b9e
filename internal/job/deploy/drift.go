package deploy

import (
	"fmt"
	"slices"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
)

// Reasons for an update that are not an edit of a field.
const (
	driftMissing  = "job: not found in Nomad"
	driftStopped  = "job: stopped"
	driftFinished = "job: finished, and rerun_if_dead is set"
	driftRestart  = "job: reverted to before its last restart"

	// DriftUnfinished stands for Record.Unfinished.
	DriftUnfinished = "rollout: the last one did not succeed"
	// DriftVacant marks a state that holds no job, but only the counts of one that a failed replacement has removed.
	DriftVacant = "job: not registered yet, and its counts are kept"
)

// drift lists what an apply would have to put right.
func (r *Record) drift(live *stored.Job, s Settings) []string {
	var found []string
	switch s = s.For(r.Seen.Finite, r.Elsewhere); {
	case s.RunOnce && live != nil && live.Stop && !r.Unfinished:
		// It has run, and a repair would run it again.
	case live != nil:
		found = r.edits(live, s.Preserve)
		if r.RevertedTo != nil {
			found = slices.Insert(found, 0, fmt.Sprintf("job: reverted to version %d", *r.RevertedTo))
		}
		if r.undoesRestart(live) {
			found = append(found, driftRestart)
		}
		if s.RerunIfDead && live.Finished() {
			found = append(found, driftFinished)
		}
	case !r.collected(s):
		found = append(found, driftMissing)
	}
	if r.Unfinished {
		found = append(found, DriftUnfinished)
	}
	for _, old := range r.Leftovers {
		found = append(found, driftOfLeftover(old.Key))
	}
	return found
}

func driftOfLeftover(key stored.Key) string {
	return fmt.Sprintf("%s: replaced, but not stopped yet", key)
}

// collected reports whether a job that is missing has done what it was for.
func (r *Record) collected(s Settings) bool { return s.RunOnce && !r.Unfinished || r.Stopped }

func (r *Record) edits(live *stored.Job, preserve stored.Preserve) []string {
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
