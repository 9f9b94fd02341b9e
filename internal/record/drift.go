package record

import (
	"fmt"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
)

// Drift is what an apply would have to put right, although the job's inputs are as they were.
type Drift struct {
	// Vacant means that a failed replacement has removed the old job, and has not registered the new one.
	Vacant  bool
	Missing bool
	// RevertedTo is the version, from before the last apply, that the job is a copy of.
	RevertedTo *uint64
	// Stopped and Started are said of a job whose jobspec asks for the opposite.
	Stopped, Started bool
	Edits            []stored.Edit
	// Scaled are the groups without a scaling block whose count has changed, and is not preserved.
	Scaled        []string
	RestartUndone bool
	// ToRerun means that the job has ended, and rerun_if_dead is set.
	ToRerun bool
	// Unfinished means that the last rollout failed, timed out or was interrupted.
	Unfinished bool
	// Leftovers are earlier identities of the job that still have to be stopped.
	Leftovers []stored.Key
}

// Any reports whether there is drift at all.
func (d Drift) Any() bool { return len(d.Lines()) > 0 }

// IsOutsideEdit reports whether someone else has changed a job that exists. The rest of drift is work that an apply has left undone.
func (d Drift) IsOutsideEdit() bool {
	return d.Stopped || d.Started || len(d.Edits) > 0 || len(d.Scaled) > 0 || d.RestartUndone
}

// Lines are for the attribute drift and for messages. They hold no values, and no code reads them back.
func (d Drift) Lines() (lines []string) {
	add := func(holds bool, line string) {
		if holds {
			lines = append(lines, line)
		}
	}
	add(d.Vacant, "job: not registered yet, and its counts are kept")
	add(d.Missing, "job: not found in Nomad")
	if d.RevertedTo != nil {
		lines = append(lines, fmt.Sprintf("job: reverted to version %d", *d.RevertedTo))
	}
	add(d.Stopped, "job: stopped")
	add(d.Started, "job: started")
	for _, edit := range d.Edits {
		lines = append(lines, edit.String())
	}
	for _, group := range d.Scaled {
		lines = append(lines, fmt.Sprintf("group[%s].Count: changed", group))
	}
	add(d.RestartUndone, "job: reverted to before its last restart")
	add(d.ToRerun, "job: finished, and rerun_if_dead is set")
	add(d.Unfinished, "rollout: the last one did not succeed")
	for _, key := range d.Leftovers {
		lines = append(lines, fmt.Sprintf("%s: replaced, but not stopped yet", key))
	}
	return lines
}

// DriftIn is the part of the drift that shows in the live job's own fields.
func (r *OfJob) DriftIn(live *stored.Job, preserve stored.Preserve) Drift {
	drift := Drift{Stopped: live.Stop && !r.Stopped, Started: !live.Stop && r.Stopped, Edits: r.editsIn(live, preserve)}
	for _, group := range live.TaskGroups {
		applied, existed := r.Counts[group.Name]
		mayVary := group.Scaling != nil || preserve.Count(group.Name)
		if existed && applied != group.Count && !mayVary {
			drift.Scaled = append(drift.Scaled, group.Name)
		}
	}
	return drift
}
