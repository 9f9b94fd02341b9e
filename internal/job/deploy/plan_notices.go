package deploy

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
)

// KindNotice says why a job cannot be updated. It is nil if its kind stays, or is not known.
func (in Inputs) KindNotice(key stored.Key, kind string) *notice.Notice {
	if !in.Prior.Key.Matches(key) || !in.Replaces(key, kind) {
		return nil
	}
	return notice.New("The job will be stopped and purged first", "Nomad cannot turn %s from a %s job into a %s job. "+
		"Apply stops it, purges it with its history, and registers the new one. Under create_before_destroy, stop it yourself first.", in.Prior.Key, in.Prior.Record.Seen.Kind, kind)
}

// RunOnceNotice says what an apply makes of a run_once job whose inputs are as they were. It is nil if nothing is at stake.
func (p Prior) RunOnceNotice() *notice.Notice {
	switch remembered := p.Record; {
	case remembered.outcomeIsLost():
		return notice.New("The job's outcome is not known", "No apply saw %s end, and it has since been stopped or collected. "+
			"Apply will fail rather than run it twice.\n\n%s", p.Key, chooseOutcome)
	case remembered.Seen.Differs && !remembered.Seen.Stop:
		return notice.New("A run_once job will run again", "Someone has changed %s, and the repair runs it again.", p.Key)
	}
	return nil
}

// MoveNotice says what becomes of the old job when the new one has another ID, namespace or region.
func (in Inputs) MoveNotice(to stored.Key, replaces bool) *notice.Notice {
	from := in.Prior.Key
	old := from.String()
	if from.Region != to.Region {
		old += " of region " + from.Region
	}
	if !in.StopOld {
		return notice.New("The old job will be left running", "The job gets a new ID, namespace or region. Because deregister_on_id_change is false, "+
			"%s keeps running, and Terraform no longer manages it.", old)
	}
	if replaces {
		return notice.New("The old job will be stopped", `The job gets a new ID, namespace or region, and on_job_rename is "replace". Apply stops %s, and then registers %s. `+
			"Under create_before_destroy the new job comes first, and starts at the jobspec's counts, not with %s.", old, to, listCounts(in.Prior.Record.Seen.Counts))
	}
	return notice.New("The old job will be stopped", "The job gets a new ID, namespace or region. Apply registers %s, and then stops %s.", to, old)
}

var readsVariable = regexp.MustCompile(`\bnomadVar\b`)

// TemplateNotice is for a job with restart_triggers. It is nil unless a template would restart its task before they can.
func TemplateNotice(j *stored.Job) *notice.Notice {
	var tasks []string
	for _, group := range j.TaskGroups {
		for _, task := range group.Tasks {
			if slices.ContainsFunc(task.Templates, func(t stored.Template) bool {
				return cmp.Or(t.ChangeMode, "restart") == "restart" && !t.Once && readsVariable.MatchString(t.EmbeddedTmpl)
			}) {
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
