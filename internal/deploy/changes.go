package deploy

import (
	"fmt"
	"maps"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/reading"
)

// OnlyLooks reports whether an update is there just because its plan could not see Nomad.
func (r Request) OnlyLooks() bool { return r.Prior != nil && r.Prior.Blind && r.unchanged() }

// Visibility says which of the job's values a plan may show.
func (r Request) Visibility() reading.Visibility {
	switch {
	case r.Spec.Secret || r.Prior != nil && r.Prior.Record.Source.Secret:
		return reading.NoValues
	case r.Spec.ShowValues:
		return reading.AllValues
	}
	return reading.PublicValues
}

// Counts are those that an update is expected to set. It leaves out the groups whose count the reading cannot tell.
func (r Request) Counts(after *reading.Reading) job.Counts {
	var carried job.Counts
	if r.Prior != nil {
		carried = r.Prior.Record.carriedCounts()
	}
	counts := after.Job.CountsOver(carried, r.plannedPreserve(statedIn(after.Job, after)))
	maps.DeleteFunc(counts, func(group string, _ int) bool {
		_, runs := carried[group]
		needsBounds, needsCount := runs && r.Preserve.MayCount(group, true), !runs || !r.Preserve.MayCount(group, false)
		return needsBounds && !after.Knows(reading.Part{Group: group, Name: "scaling"}) ||
			needsCount && !after.Knows(reading.Part{Group: group, Name: "count"})
	})
	return counts
}

// Changes says what an update does. It goes by the record and the jobspecs alone, so both plans of an apply agree.
func (r Request) Changes(key job.Key, before, after *reading.Reading) []string {
	prior := r.Prior
	comparison := reading.Comparison{
		Before: before, After: after, LiveCounts: prior.Record.Seen.Counts, Counts: r.Counts(after), Values: r.Visibility(),
		Renamed:        !prior.Key.Matches(job.Key{ID: key.ID}),
		KeepsResources: r.Preserve.Resources && prior.Key.Matches(key) && !prior.Record.Seen.Missing,
		SinceNomad111:  prior.Record.Applied != nil && prior.Record.Applied.SinceNomad111(),
	}
	// The record also has what a blind apply found and left, which the state does not show yet.
	if prior.Key.Matches(key) && (prior.Drifted || !r.RunOnce) {
		comparison.Drift = prior.Record.Edits
	}
	report := comparison.Report()
	edited := len(report.Lines()) > 0

	reasons := r.reasons(key, edited)
	var entries []string
	for _, reason := range reasons {
		entries = append(entries, reason.text)
		for _, group := range report.Groups {
			group.Effect = max(group.Effect, reason.effect)
		}
	}
	report.Job = append(entries, report.Job...)
	r.adjustForKind(&report, after.Job)
	return report.Lines()
}

// A reason is what an update does besides editing fields, with the least effect that this has on each group.
type reason struct {
	text   string
	effect reading.Effect
}

func (r Request) reasons(key job.Key, edited bool) (found []reason) {
	prior, record := r.Prior, r.Prior.Record
	add := func(holds bool, effect reading.Effect, format string, args ...any) {
		if holds {
			found = append(found, reason{fmt.Sprintf(format, args...), effect})
		}
	}
	moved := reading.Starts
	if r.StopOld && !record.Seen.Missing && !record.Seen.Stop {
		moved = reading.Replaces
	}
	add(!prior.Key.Matches(job.Key{ID: key.ID}), moved, "id: %s -> %s", prior.Key.ID, key.ID)
	add(!prior.Key.Matches(job.Key{Namespace: key.Namespace}), moved, "namespace: %s -> %s", prior.Key.Namespace, key.Namespace)
	add(!prior.Key.Matches(job.Key{Region: key.Region}), moved, "region: %s -> %s", prior.Key.Region, key.Region)
	for _, old := range record.Leftovers {
		add(!old.Matches(key), reading.NoEffect, "%s: was replaced, and is stopped now", old.Key)
	}
	if !prior.Key.Matches(key) {
		return found
	}

	// A job that has done its work stays as it is, unless it is edited.
	registers := edited || (!r.RunOnce || r.Restart) && !record.Stopped || record.Failed
	restarted := reading.Replaces
	if record.Seen.Missing || record.Seen.Stop {
		restarted = reading.NoEffect
	}
	add(r.Restart, restarted, "restart_triggers: changed")
	add(record.RestartUndone, restarted, "job: was reverted to before its last restart, so it is restarted again")
	add(registers && record.Seen.Missing, reading.Starts, "job: not found in Nomad, so it is registered again")
	add(registers && record.Seen.Stop && !record.Stopped, reading.Starts, "job: stopped outside Terraform, so it is started again")
	add(record.Stopped && !record.Seen.Stop && !record.Seen.Missing, reading.Stops, "job: started outside Terraform, so it is stopped again")
	add(registers && record.RevertedTo != nil, reading.NoEffect, "job: was reverted in Nomad, and this undoes that rollback")
	add(r.RerunIfDead && prior.Finished, reading.Starts, "job: has ended, and rerun_if_dead runs it again")
	add(record.Unfinished && !record.Seen.Missing, reading.MayReplace, "rollout: the last one did not succeed, so it is followed up or tried again")
	add(r.promotes() && !prior.promotes(), reading.MayReplace, "rollout: healthy canaries are promoted")
	add(prior.Preserve.Resources && !r.Preserve.Resources, reading.MayReplace, "resources: no longer preserved, so those of the jobspec apply")
	return found
}

// adjustForKind is for the jobs whose allocations do not simply go on.
func (r Request) adjustForKind(report *reading.Report, after *job.Job) {
	affected := false
	for _, group := range report.Groups {
		affected = affected || group.Effect != reading.NoEffect
	}
	if !affected {
		return
	}
	for _, group := range report.Groups {
		switch {
		case after.Launches(), after.Stop && r.Prior.Record.Seen.Stop, after.Finite() && r.Prior.Finished:
			group.Effect = reading.NoEffect
		case after.Stop:
			group.Effect = reading.Stops
		case after.Finite():
			// Nomad runs again, under a new version, each allocation that has completed.
			group.Effect = max(group.Effect, reading.MayReplace)
		}
	}
	switch {
	case after.Stop:
	case after.Launches():
		report.Job = append(report.Job, "job: takes effect from the next launch")
	case after.Finite() && r.Prior.Finished && !r.RerunIfDead:
		report.Job = append(report.Job, "job: has ended, and runs again")
	}
}
