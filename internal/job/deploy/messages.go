package deploy

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/spec"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
)

const changedOutside = "The job was changed outside Terraform"

func purgedSince(key stored.Key) *notice.Notice {
	return notice.New(changedOutside, "Someone purged %s after this plan was made. Nothing was changed. Plan again to register it anew.",
		key)
}

func editedSince(key stored.Key, edits []string) *notice.Notice {
	return notice.New(changedOutside, "Someone edited or stopped %s since Terraform last saw it, and this plan did not show that (%q). "+
		"Nothing was changed. Plan again to see what an apply would overwrite.", key, edits)
}

func editedUnseen(key stored.Key) *notice.Notice {
	return notice.New(changedOutside,
		"Someone has edited or stopped %s since Terraform last saw it, or the address now leads to another cluster. "+
			"This plan was made without Nomad and could not show that, so nothing was stopped. Plan again now that Nomad answers.", key)
}

func notTheSame(key stored.Key) *notice.Notice {
	return notice.New("The job is not the one that Terraform saw", "Either %s was made anew, or the address now leads to another cluster. "+
		"Nothing was stopped. Check the address, and plan again.", key)
}

func notRecognised(key stored.Key) *notice.Notice {
	return notice.New("The job cannot be recognised",
		"This plan was made without Nomad, and the state has too little detail to be sure that %s is still the same one. Nothing was "+
			"stopped. Plan again now that Nomad answers.", key)
}

// existsAlready has no differences for a job that is equal, or that could not be compared.
func existsAlready(key stored.Key, jobspec *spec.Spec, differences []string) *notice.Notice {
	block := notice.ImportByID("nomad_job", key.ID+"@"+key.Namespace)
	if key.Region != "" && jobspec != nil && sourceOf(jobspec).OwnRegion {
		// An import by ID would look in the provider's region.
		block = notice.ImportBlock("nomad_job", fmt.Sprintf("identity = { id = %s, namespace = %s, region = %s }",
			notice.Quoted(key.ID), notice.Quoted(key.Namespace), notice.Quoted(key.Region)))
	}
	refusal := notice.NameTaken("job", key.String(), differences, block)
	refusal.Detail += " If nothing needs the existing job, stop that job."
	return refusal
}

func tookOverFailed(key stored.Key) *notice.Notice {
	return notice.New("A job that had never been healthy was taken over",
		"Nomad already had %s, of which no rollout had succeeded. This resource manages it now.", key)
}

func clusterUnknown(key stored.Key) *notice.Notice {
	return notice.New("The cluster may be a new one", "Nomad does not have %s, which runs once in each cluster. Nothing shows whether "+
		"this is a new cluster, or the same one, which has collected the job and rotated its keys. The job was not run.\n\n"+
		"To run it, apply with -replace and this resource's address. If it has run here, apply once with run_once = true.", key)
}

const chooseOutcome = `If the resource is tainted, run "terraform untaint" with its address first. ` +
	`Then, to run the job again, apply with -replace. ` +
	"To take it as done, apply once with wait_for_completion = false and detach = true."

func outcomeUnknown(key stored.Key) *notice.Notice {
	return notice.New("The job's outcome is not known", "No apply saw %s end, and it has since been stopped or collected. "+
		"It may have succeeded, so it was not run again.\n\n%s", key, chooseOutcome)
}

func outcomeUnseen(key stored.Key) *notice.Notice {
	return notice.New("The job's outcome is not known", "No apply saw %s end, and this plan cannot ask Nomad, so the replacement of its "+
		`tainted resource might run it twice. Plan again when Nomad answers, or run "terraform untaint" with the resource's address: `+
		"the next apply then goes on with that run.", key)
}

func successorIsSmaller(key stored.Key, counts stored.Counts) *notice.Notice {
	return notice.New("The old job was not stopped",
		"Under create_before_destroy, the job that replaces %s could not take over its counts, "+
			`and has started at those of the jobspec. The old one runs with %s. `+
			`Scale the new one with "nomad job scale", and apply again: `+
			"that stops the old one.", key, listCounts(counts))
}

func notRunAgain(key stored.Key) *notice.Notice {
	return notice.New("The job was not run again", "This plan was made without Nomad, which turned out not to have %s. "+
		"It runs once, so it was not run again. If this is a new cluster that needs it, apply with -replace.", key)
}

func registeredAgain(key stored.Key) *notice.Notice {
	return notice.New("A missing job was registered",
		"This plan was made without Nomad, which turned out not to have %s. It was registered again.", key)
}

func leftForTheNextPlan(key stored.Key, drift []string) *notice.Notice {
	return notice.New("The job differs from what was last applied",
		"This plan was made without Nomad and could not show it, so %s was left as it is. The next plan repairs this, "+
			"unless ignore_changes lets it stand: %q.", key, drift)
}

func replacementUnplanned(change string) *notice.Notice {
	return notice.New("The job would have to be replaced", "The plan showed an update, because it could not know that %s. "+
		"Nothing was changed. Plan again, without -refresh=false, to see the replacement. "+
		"If the jobspec is unknown in every plan, apply with -replace and this resource's address.", change)
}

func otherKindInTheWay(old *stored.Job, kind string) *notice.Notice {
	key := old.Key()
	return notice.New("A job of another type has the new ID", "Nomad has %s as a %s job, and turns it into a %s job only after a purge, "+
		"which this plan did not show. Nothing was changed. Choose another ID, or purge that job and apply again:\n\n"+
		"  nomad job stop -purge -namespace=%s -region=%s %q", key, old.Kind(), kind, key.Namespace, key.Region, key.ID)
}

func leftRunning(key stored.Key) *notice.Notice {
	return notice.New("The job was left running",
		"Another resource, or this one's replacement, manages %s now, so it was not stopped.", key).
		About(key.Brief())
}

func listCounts(counts stored.Counts) string {
	var groups []string
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		groups = append(groups, fmt.Sprintf("group %q at %d", name, counts[name]))
	}
	return strings.Join(groups, " and ")
}

func countsAtRisk(key stored.Key, counts stored.Counts, kept bool) *notice.Notice {
	remedy := `The next apply starts it at the jobspec's counts; put these back with "nomad job scale".`
	if kept {
		remedy = "The state keeps these counts for the next apply."
	}
	return notice.New("The new job is not registered, and the old one may be gone", "The job that %s replaces ran with %s. %s",
		key, listCounts(counts), remedy)
}

func stillAbsent(absent stored.AbsentError, limit time.Duration) *notice.Notice {
	return notice.New(absent.Summary, "%s\n\nThat was still so after %s. Correct the name, or create what is missing. "+
		"To wait longer, set the job's timeouts.", absent.Detail, limit)
}
