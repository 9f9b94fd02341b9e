package deploy

import (
	"fmt"
	"maps"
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
	// successor is set if the group goes, and is the new one that takes its count or, of several, starts the lowest.
	successor string
	// scaled means that the group has a scaling block, before or after.
	scaled bool
	// meant means that the jobspec asks for the fall whatever the count, by new bounds.
	meant bool
}

// fallsTo lists the groups of the running job that these sizes would lower. It finds none in a job that does not run.
func fallsTo(s stored.Sizes, running *stored.Job) []fall {
	if !running.Runs() {
		return nil
	}
	return fallsBetween(running.Key(), running.Sizes(), s)
}

// fallsBetween also takes a scaled group that goes for one that falls, if another comes: that may be its new name.
func fallsBetween(key stored.Key, before, after stored.Sizes) (falls []fall) {
	for _, group := range slices.Sorted(maps.Keys(before.Counts)) {
		f, name := fall{key: key, group: group, from: before.Counts[group], scaled: slices.Contains(before.Scalable, group)}, group
		if _, stays := after.Counts[group]; !stays {
			f.scaled = f.scaled || after.Preserve.MayCount(group, false)
			f.successor = successorOf(group, before, after)
			name = f.successor
			if !f.scaled || name == "" {
				continue
			}
		}
		takesItsCount := name == group || after.Preserve.Renamed.From == group
		f.to, f.meant = after.Counts[name], takesItsCount && after.Preserve.Count(name)
		f.scaled = f.scaled || slices.Contains(after.Scalable, name)
		if f.to < f.from {
			falls = append(falls, f)
		}
	}
	return falls
}

// successorOf is empty if no group comes.
func successorOf(group string, before, after stored.Sizes) (successor string) {
	if renamed := after.Preserve.Renamed; renamed.From == group {
		return renamed.To
	}
	for _, name := range slices.Sorted(maps.Keys(after.Counts)) {
		if _, existed := before.Counts[name]; !existed && (successor == "" || after.Counts[name] < after.Counts[successor]) {
			successor = name
		}
	}
	return successor
}

// advice says how to keep the count.
func (f fall) advice() string {
	if f.successor != "" {
		return "Keep the count by renaming one group at a time, with no edit of its count"
	}
	return keepCounts
}

// refusal is nil if the plan could have shown the fall. With unseen, the plan had no live counts,
// and seen holds those of an earlier run.
func (f fall) refusal(seen stored.Counts, unseen bool) *notice.Notice {
	const summary = "Refusing to lower a live count"
	fall := fmt.Sprintf("Group %q of %s runs at %d, and this apply would set it to %d.", f.group, f.key, f.from, f.to)
	if f.successor != "" {
		fall = fmt.Sprintf("Group %q of %s runs at %d, and this apply would remove it and start group %q at %d.",
			f.group, f.key, f.from, f.successor, f.to)
	}
	switch before, known := seen[f.group]; {
	case f.meant:
	case known && f.from > before:
		return notice.New(summary, "%s It was at %d when Terraform last saw it, so the plan did not show this. Nothing was changed.\n\n"+
			"%s, or plan again to see the change.", fall, before, f.advice())
	case unseen && f.scaled:
		return notice.New(summary, "%s It has a scaling block, and the plan could not show the live count. Nothing was changed.\n\n"+
			"%s, or plan again now that Nomad answers.", fall, f.advice())
	}
	return nil
}

func (f fall) warning(successor stored.Key) *notice.Notice {
	outcome := "this apply has set it"
	if !f.key.Matches(successor) {
		outcome = "in its place this apply has set that of " + successor.String()
	}
	if f.successor != "" {
		outcome = fmt.Sprintf("in its place this apply has set that of group %q", f.successor)
	}
	return notice.New("A count was lowered", "Group %q of %s ran at %d, and %s to %d.", f.group, f.key, f.from, outcome, f.to).
		About(fmt.Sprintf("group %q of %s", f.group, f.key.Brief()))
}
