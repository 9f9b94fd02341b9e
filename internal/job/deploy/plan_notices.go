package deploy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/diff"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
)

// editWarnings are those of a create or an update. The list has a nil for each that does not apply.
func (in Inputs) editWarnings(key stored.Key, facts Facts, changes []string) (warnings []*notice.Notice) {
	knowsChanges := changes != nil
	warnings = in.strayPatternNotices(facts.After)
	if in.Prior != nil {
		warnings = append(warnings, in.undoesIgnoredNotice(changes), in.liveValuesNotice(key, facts, changes))
		if knowsChanges {
			warnings = append(warnings, in.secretsNotice(facts.AppliedSecrets))
		} else {
			warnings = append(warnings, in.knownChangesNotice(key, facts.Readings))
		}
		warnings = append(warnings, in.filesNotice())
	}
	hasTriggers := in.Unknown.Triggers || len(in.Triggers) > 0
	if hasTriggers && facts.After != nil {
		warnings = append(warnings, templateNotice(facts.After.Job))
	}
	if facts.Preview != nil {
		return append(warnings, facts.Preview.Notices...)
	}
	warnings = append(warnings, problemsNotice(facts.After))
	if in.Prior != nil && !in.blind() && !knowsChanges {
		warnings = append(warnings, in.unshownCountsNotice(facts.Readings))
	}
	return warnings
}

// liveValuesNotice has the values that changes cannot, since the refresh did not know that they may be shown.
func (in Inputs) liveValuesNotice(key stored.Key, facts Facts, changes []string) *notice.Notice {
	if changes == nil || facts.Preview == nil || facts.Preview.liveNote == nil {
		return nil
	}
	prior := *in.Prior
	prior.Record.Live, in.Prior = facts.Preview.liveNote, &prior
	withValues := in.changes(key, facts.Readings)
	if slices.Equal(withValues, changes) {
		return nil
	}
	return notice.New("The live values of the outside edit",
		"The attribute changes has live values only once show_values or shown_fields has been applied. With them it would say:\n\n  %s",
		strings.Join(withValues, "\n  "))
}

// secretsNotice is nil unless vars_wo is known to have new values under an old version.
func (in Inputs) secretsNotice(applied record.Digest) *notice.Notice {
	canTell := in.Spec.Secret && applied.Exists() && in.SecretsToHash != ""
	if in.Edited.SecretVersion || !canTell || applied.Matches(in.SecretsToHash) {
		return nil
	}
	return notice.New("This update also deploys new values of vars_wo",
		"The values in vars_wo differ from those that %s was last applied with, but vars_wo_version is the same. "+
			"So the attribute changes leaves out their effect, and more allocations may be replaced than it says. "+
			"Change vars_wo_version to see which.", in.Prior.Key)
}

// problemsNotice is for a plan in which Nomad has not seen the jobspec. It is nil if the local reading has found no problem.
func problemsNotice(local *diff.Reading) *notice.Notice {
	if local == nil || len(local.Problems) == 0 {
		return nil
	}
	lines := make([]string, len(local.Problems))
	for i, problem := range local.Problems {
		lines[i] = problem.String()
	}
	return notice.New("The jobspec may be invalid", "%s\n\nNomad could not be asked, and decides at apply. "+
		"If it is newer than this provider, it may know more.", strings.Join(lines, "\n"))
}

// kindNotice says why a job cannot be updated.
func (in Inputs) kindNotice(kind string) *notice.Notice {
	return notice.New("The job will be stopped and purged first", "Nomad cannot turn %s from a %s job into a %s job. "+
		"Apply stops it, purges it with its history, and registers the new one. Under create_before_destroy, stop it yourself first.",
		in.Prior.Key, in.Prior.Record.Seen.Kind, kind)
}

// runOnceNotice says what an apply makes of a run_once job whose inputs are as they were. It is nil if nothing is at stake.
func (p Prior) runOnceNotice() *notice.Notice {
	switch remembered := p.Record; {
	case remembered.OutcomeIsLost():
		return notice.New("The job's outcome is not known", "No apply saw %s end, and it has since been stopped or collected. "+
			"Apply will fail rather than run it twice.\n\n%s", p.Key, chooseOutcome)
	case remembered.Seen.Differs && !remembered.Seen.Stop:
		return notice.New("A run_once job will run again", "Someone has changed %s, and the repair runs it again.", p.Key)
	}
	return nil
}

// moveNotice says what becomes of the old job when the new one has another ID, namespace or region.
func (in Inputs) moveNotice(to stored.Key, replaces bool) *notice.Notice {
	from := in.Prior.Key
	old := from.String()
	if from.Region != to.Region {
		old += " of region " + from.Region
	}
	if !in.StopOld {
		return notice.New("The old job will be left running",
			"The job gets a new ID, namespace or region, so a second job starts. Because deregister_on_id_change is false, "+
				"%s keeps running beside it, and Terraform no longer manages that one.", old).About(from.Brief())
	}
	if replaces {
		return notice.New("The old job will be stopped",
			`The job gets a new ID, namespace or region, and on_job_rename is "replace". Apply stops %s, and then registers %s. `+
				"Under create_before_destroy the new job comes first, and preserves nothing: it starts at the jobspec's counts, not with %s.",
			old, to, listCounts(in.Prior.Record.Seen.Counts)).About(from.Brief())
	}
	return notice.New("The old job will be stopped", "The job gets a new ID, namespace or region. Apply registers %s, and then stops %s. "+
		"If the old job runs, apply first waits until the new one does, unless only that stop makes room.", to, old).About(from.Brief())
}

// mayMoveNotice is for a job whose ID or namespace is not known yet.
func (in Inputs) mayMoveNotice() *notice.Notice {
	return notice.New("The old job may be left running", "The job's ID or namespace is not known until apply. If either turns out to be "+
		"new, a second job starts. Because deregister_on_id_change is false, %s then keeps running beside it, and Terraform no longer "+
		"manages that one.", in.Prior.Key).About(in.Prior.Key.Brief())
}

// templateNotice is for a job with restart_triggers. It is nil unless a template would restart its task before they can.
func templateNotice(j *stored.Job) *notice.Notice {
	var tasks []string
	for _, group := range j.TaskGroups {
		for _, task := range group.Tasks {
			if len(task.RestartingUses(j.Key())) > 0 {
				tasks = append(tasks, fmt.Sprintf("task %q of group %q", task.Name, group.Name))
			}
		}
	}
	if len(tasks) == 0 || j.Launches() {
		return nil
	}
	return notice.New("A template restarts every allocation at once", "A template of %s reads a Nomad variable, and its change_mode is "+
		`"restart", the default. A write of that variable then restarts all allocations together, outside the update rules, and before `+
		`restart_triggers can replace them in turn. Set change_mode = "noop" in it, and deploy that before you change the variable.`,
		strings.Join(tasks, " and of "))
}
