package deploy

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/diff"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
)

const alreadyRuns = "job: Nomad already runs this"

// changes says what an update does to the job as it was last seen.
// It goes by the record and the jobspecs alone, so both plans of an apply agree.
func (in Inputs) changes(key stored.Key, readings Readings) []string {
	comparison := in.comparison(key, readings)
	report := comparison.Report()
	meetsDrift := len(comparison.Drift) > 0 || slices.ContainsFunc(comparison.Owned, comparison.Preserve.IsEdited)
	edited := len(report.Lines()) > 0 || meetsDrift

	var entries []string
	for _, reason := range in.reasons(key, edited, report) {
		entries = append(entries, reason.text)
		for _, group := range report.Groups {
			group.Effect = max(group.Effect, reason.effect)
		}
	}
	report.Job = slices.Concat(entries, report.Job, in.countsOfNewGroups(readings.After))
	if !in.StopOld && !in.updates(key) {
		adjustForSecondJob(&report, readings.After.Job)
	}
	in.adjustForKind(&report, readings.After.Job)
	lines := report.Lines()
	if len(lines) == 0 && meetsDrift && in.allKnown() && !in.Prior.Record.Seen.Stop {
		return []string{alreadyRuns}
	}
	return lines
}

func (in Inputs) comparison(key stored.Key, readings Readings) diff.Comparison {
	prior := in.Prior
	comparison := diff.Comparison{
		Before: readings.Before, After: readings.After, Values: in.visibility(),
		LiveCounts: prior.Record.Seen.Counts, Counts: in.expectedCounts(readings.After),
		Renamed: !prior.Key.Matches(stored.Key{ID: key.ID}),
		Owned:   prior.Record.Owned, Live: diff.LiveNote(prior.Record.Live),
		SinceNomad111: prior.Record.Applied != nil && prior.Record.Applied.SinceNomad111(),
	}
	if !prior.Record.Seen.Missing {
		comparison.Preserve = in.Preserve
		comparison.Preserve.Edited, _ = in.editedKeys(readings)
	}
	// The record also has what a blind apply found and left, which the state does not show yet.
	if prior.Key.Matches(key) && (prior.Drifted || !in.RunOnce) {
		comparison.Drift = prior.Record.Edits
	}
	return comparison
}

// asksForWhatRuns reports whether the jobspec gives the job that a revert or someone else has put in place of the applied one.
func (in Inputs) asksForWhatRuns() bool {
	if in.Prior == nil || in.Prior.Record.IsOwnVersion() && len(in.Prior.Record.Owned) == 0 {
		return false
	}
	readings := in.ReadJobspecs()
	return readings.areComplete() && len(in.comparison(in.Prior.Key, readings).Report().Lines()) == 0
}

func (in Inputs) knowsSomeChanges(readings Readings) bool {
	return readings.areComplete() && !in.Unknown.Switches
}

// knownChangesNotice is for an update whose changes has to stay unknown. It is nil if no change is known yet.
func (in Inputs) knownChangesNotice(key stored.Key, readings Readings) *notice.Notice {
	if !in.knowsSomeChanges(readings) {
		return nil
	}
	editsFields := len(in.comparison(key, readings).Report().Lines()) > 0
	if !editsFields && key.IsNamed() && in.Prior.Key.Matches(key) {
		return nil
	}
	return notice.New("Not all changes are known yet",
		"An argument is not known until apply, so the attribute changes is unknown too. These changes are known already:\n\n  %s",
		strings.Join(in.changes(key, readings), "\n  "))
}

// An updateReason is what an update does besides editing fields, with the least effect that this has on each group.
type updateReason struct {
	text   string
	effect diff.Effect
}

func (in Inputs) reasons(key stored.Key, edited bool, report diff.Report) (found []updateReason) {
	prior, remembered := in.Prior, in.Prior.Record
	add := func(holds bool, effect diff.Effect, format string, args ...any) {
		if holds {
			found = append(found, updateReason{fmt.Sprintf(format, args...), effect})
		}
	}
	moved := diff.Starts
	if in.StopOld && !remembered.Seen.Missing && !remembered.Seen.Stop {
		moved = diff.Replaces
	}
	add(!prior.Key.Matches(stored.Key{ID: key.ID}), moved, "id: %s -> %s", prior.Key.ID, key.ID)
	add(!prior.Key.Matches(stored.Key{Namespace: key.Namespace}), moved, "namespace: %s -> %s", prior.Key.Namespace, key.Namespace)
	add(!prior.Key.Matches(stored.Key{Region: key.Region}), moved, "region: %s -> %s", prior.Key.Region, key.Region)
	add(!in.allKnown() && key.ID == "", diff.MayReplace, "id: may have changed")
	add(!in.allKnown() && key.Namespace == "", diff.MayReplace, "namespace: may have changed")
	for _, old := range remembered.Leftovers {
		add(!old.Matches(key), diff.NoEffect, "%s: was replaced, and is stopped now", old.Key)
	}
	if !prior.Key.Matches(key) {
		add(!in.StopOld && !remembered.Seen.Missing && !remembered.Seen.Stop, diff.NoEffect,
			"job: a second job starts, and the old one keeps running outside Terraform")
		return found
	}

	// A job that has done its work stays as it is, unless it is edited.
	isToRun := !remembered.Stopped && (!in.RunOnce || in.Edited.Triggers)
	registers := edited || isToRun || remembered.Run.Outcome == record.Failed
	runs := !remembered.Seen.Missing && !remembered.Seen.Stop
	restarted := diff.Replaces
	if !runs {
		restarted = diff.NoEffect
	}
	mayRestart := in.Unknown.Triggers || slices.Contains(slices.Collect(maps.Values(in.Triggers)), nil)
	add(in.Edited.Triggers && mayRestart, min(restarted, diff.MayReplace), "restart_triggers: may have changed")
	add(in.Edited.Triggers && !mayRestart, restarted, "restart_triggers: changed")
	add(remembered.RestartUndone, restarted, "job: was reverted to before its last restart, so it is restarted again")
	add(!registers && in.clusterIsInDoubt(), diff.NoEffect,
		"job: not found in Nomad, which may be a new cluster, so apply asks you to choose")
	add(registers && remembered.Seen.Missing, diff.Starts, "job: not found in Nomad, so it is registered again")
	add(registers && remembered.Seen.Stop && !remembered.Stopped, diff.Starts, "job: stopped outside Terraform, so it is started again")
	add(remembered.Stopped && runs, diff.Stops, "job: started outside Terraform, so it is stopped again")
	reverted := remembered.RevertedTo != nil
	add(report.UndoesDrift && reverted, diff.NoEffect, "job: was reverted in Nomad, and this undoes that rollback")
	add(report.ShowsUndoneValues && !reverted, diff.NoEffect, "job: was changed outside Terraform, and this undoes that")
	add(in.RerunIfDead && prior.Finished, diff.Starts, "job: has ended, and rerun_if_dead runs it again")
	add(remembered.Run.Unfinished() && remembered.IsOwnVersion() && !remembered.Seen.Missing, diff.MayReplace,
		"rollout: did not succeed last time, so apply waits for it or deploys again")
	add(in.promotes() && !prior.promotes(), diff.MayReplace, "rollout: healthy canaries are promoted")
	add(prior.Preserve.Resources && !in.Preserve.Resources, diff.MayReplace,
		"resources: no longer preserved, so those of the jobspec apply")
	for _, pattern := range in.droppedPatterns() {
		add(true, diff.NoEffect, "%s: no longer preserved, so the jobspec's value applies", pattern)
	}
	return found
}

// adjustForSecondJob is for a new job beside the old one, whose allocations all stay.
func adjustForSecondJob(report *diff.Report, after *stored.Job) {
	for _, group := range report.Groups {
		group.Effect = diff.NoEffect
		if after.Group(group.Name) != nil {
			group.Effect = diff.Starts
		}
	}
}

// adjustForKind is for the jobs whose allocations do not simply go on.
func (in Inputs) adjustForKind(report *diff.Report, after *stored.Job) {
	affected := false
	for _, group := range report.Groups {
		affected = affected || group.Effect != diff.NoEffect
	}
	if !affected {
		return
	}
	for _, group := range report.Groups {
		switch {
		case after.Launches(), after.Stop && in.Prior.Record.Seen.Stop, after.Finite() && in.Prior.Finished:
			group.Effect = diff.NoEffect
		case after.Stop:
			group.Effect = diff.Stops
		case after.Finite():
			group.Effect = max(group.Effect, diff.RerunsCompleted)
		}
	}
	switch {
	case after.Stop:
	case after.Dispatchable() && after.Periodic != nil:
		report.Job = append(report.Job, "job: takes effect from the next dispatch; a schedule that was dispatched before keeps the old version")
	case after.Launches():
		report.Job = append(report.Job, "job: takes effect from the next launch")
	case after.Finite() && in.Prior.Finished && !in.RerunIfDead:
		report.Job = append(report.Job, "job: has ended, and runs again")
	}
}
