package deploy

import (
	"fmt"
	"slices"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
)

const keepCounts = "Set preserve_counts = true to keep live counts"

func sizesOf(change stored.Change, live *stored.Job) stored.Sizes {
	return stored.Sizes{Counts: change.Counts(live), Scalable: change.Job.Scalable(), Preserve: change.Preserve}
}

// A fall is a group that is to run at less than it does.
type fall struct {
	key      stored.Key
	group    string
	from, to int
	// scaled means that the group has a scaling block, before or after.
	scaled bool
	// meant means that the jobspec asks for the fall whatever the count, by new bounds.
	meant bool
}

// fallsTo lists the groups of the running job that these sizes would lower. It finds none in a job that does not run.
func fallsTo(s stored.Sizes, running *stored.Job) (falls []fall) {
	if !running.Runs() {
		return nil
	}
	for _, group := range running.TaskGroups {
		if count, stays := s.Counts[group.Name]; count < group.Count && stays {
			falls = append(falls, fall{
				key: running.Key(), group: group.Name, from: group.Count, to: count,
				scaled: group.Scaling != nil || slices.Contains(s.Scalable, group.Name), meant: s.Preserve.Count(group.Name),
			})
		}
	}
	return falls
}

// refusal is nil if the plan could have shown the fall. With unseen, the plan had no live counts,
// and seen holds those of an earlier run.
func (f fall) refusal(seen stored.Counts, unseen bool) *notice.Notice {
	const summary = "Refusing to lower a live count"
	fall := fmt.Sprintf("Group %q of %s runs at %d, and this apply would set it to %d.", f.group, f.key, f.from, f.to)
	switch before, known := seen[f.group]; {
	case f.meant:
	case known && f.from > before:
		return notice.New(summary, "%s It was at %d when Terraform last saw it, so the plan did not show this. Nothing was changed.\n\n"+
			"%s, or plan again to see the change.", fall, before, keepCounts)
	case unseen && f.scaled:
		return notice.New(summary, "%s It has a scaling block, and the plan could not show the live count. Nothing was changed.\n\n"+
			"%s, or plan again now that Nomad answers.", fall, keepCounts)
	}
	return nil
}

func (f fall) warning(successor stored.Key) *notice.Notice {
	outcome := "this apply has set it"
	if !f.key.Matches(successor) {
		outcome = "in its place this apply has set that of " + successor.String()
	}
	return notice.New("A count was lowered", "Group %q of %s ran at %d, and %s to %d.", f.group, f.key, f.from, outcome, f.to).
		About(fmt.Sprintf("group %q of %s", f.group, f.key.Brief()))
}
