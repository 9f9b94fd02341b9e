package deploy

import (
	"fmt"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
)

// These are the refusals that keep an apply within what its plan could have shown.

func (a *application) admit(live *job.Job, counts job.Counts) error {
	if a.Prior == nil || a.moves {
		a.live = live
		return admitTakeover(a.change, live, counts)
	}
	return a.admitUpdate(live, counts)
}

func (a *application) admitUpdate(live *job.Job, counts job.Counts) error {
	const summary = "The job was changed outside Terraform"
	seen := a.record.Seen
	switch {
	case live == nil && (a.Prior.Blind || seen.Missing || seen.Finite || seen.Stop || a.record.Applied == nil):
		return nil
	case live == nil:
		return notice.New(summary, "Someone purged %s after this plan was made. Nothing was changed. Plan again to register it anew.", a.Prior.Key)
	case a.record.edited(live, a.Prior.Preserve):
		return notice.New(summary, "Someone edited or stopped %s since Terraform last saw it, and this plan did not show that (%q). "+
			"Nothing was changed. Plan again to see what an apply would overwrite.", live.Key(), a.record.edits(live, a.Prior.Preserve))
	case seen.Counts == nil:
		// The state is another provider's, and has not been refreshed.
		return admitCounts(a.change, live, counts, job.Counts{}, true)
	}
	return admitCounts(a.change, live, counts, seen.Counts, a.Prior.Blind)
}

// admitCounts refuses to lower a count where the plan could not have shown it.
// With unseen, the plan had no live counts; seen may still hold those of an earlier run.
func admitCounts(change job.Change, live *job.Job, counts, seen job.Counts, unseen bool) error {
	if live == nil || live.Stop {
		return nil
	}
	for _, group := range change.Job.TaskGroups {
		running := live.Group(group.Name)
		if running == nil || change.Preserve.Count(group.Name) || counts[group.Name] >= running.Count {
			continue
		}
		const summary = "Refusing to lower a live count"
		fall := fmt.Sprintf("Group %q of %s runs at %d, and this apply would set it to %d.", group.Name, live.Key(), running.Count, counts[group.Name])
		if before, known := seen[group.Name]; known && running.Count > before {
			return notice.New(summary, "%s It was at %d when Terraform last saw it, so the plan did not show this. Nothing was changed.\n\n"+
				"%s, or plan again to see the change.", fall, before, keepCounts)
		}
		if unseen && (group.Scaling != nil || running.Scaling != nil) {
			remedy := "plan again now that Nomad answers"
			if seen == nil {
				remedy = "import the job and plan again to see the change"
			}
			return notice.New(summary, "%s It has a scaling block, and the plan could not show the live count. Nothing was changed.\n\n%s, or %s.",
				fall, keepCounts, remedy)
		}
	}
	return nil
}

// admitTakeover guards a job that the state does not hold.
func admitTakeover(change job.Change, live *job.Job, counts job.Counts) error {
	if live != nil && !live.Stop && live.Kind() != change.Job.Kind() {
		return notice.New("Refusing to replace another job", "Nomad already has %s as a %s job, and cannot turn it into a %s job. Nothing was changed.\n\n"+
			"Choose another ID, or import the job so that a plan shows its replacement.", change.Key, live.Kind(), change.Job.Kind())
	}
	return admitCounts(change, live, counts, nil, true)
}
