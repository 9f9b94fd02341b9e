package deploy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/diff"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
)

func (in Inputs) countNotices(change stored.Change, stated stored.StatedCounts) (notices []*notice.Notice) {
	for _, group := range change.Job.TaskGroups {
		if warning := in.countNotice(change, group, stated); warning != nil {
			notices = append(notices, warning)
		}
	}
	for _, f := range in.fallsOfRemovedGroups(stored.Sizes{Counts: change.Counts(nil), Preserve: change.Preserve}) {
		notices = append(notices, notice.New("This plan lowers a scaled count",
			"Group %q of %s runs at %d. Apply removes it, and starts group %q at %d. %s.",
			f.group, change.Key, f.from, f.successor, f.to, f.advice()))
	}
	return notices
}

// fallsOfRemovedGroups are those to a new group. The plan names any other fall as a change of the group's count.
func (in Inputs) fallsOfRemovedGroups(after stored.Sizes) []fall {
	seen := in.Prior.Record.Seen
	if seen.Stop {
		return nil
	}
	return slices.DeleteFunc(fallsBetween(in.Prior.Key, seen.Sizes(), after), func(f fall) bool { return f.successor == "" })
}

// countsOfNewGroups are the entries of changes for the groups that take the place of scaled ones.
func (in Inputs) countsOfNewGroups(after *diff.Reading) (entries []string) {
	counts, preserve := in.expectedCounts(after), in.plannedPreserve(after.Job, statedIn(after.Job, after))
	if len(counts) < len(after.Job.TaskGroups) {
		return nil
	}
	falls := in.fallsOfRemovedGroups(stored.Sizes{Counts: counts, Preserve: preserve})
	for _, f := range falls {
		entries = append(entries, fmt.Sprintf("count: %d in group[%s] -> %d in group[%s]", f.from, f.group, f.to, f.successor))
	}
	renamed := preserve.Renamed
	isNamed := slices.ContainsFunc(falls, func(f fall) bool { return f.group == renamed.From })
	if renamed.To != "" && preserve.Count(renamed.To) && !isNamed {
		entries = append(entries,
			fmt.Sprintf("count: group[%s] takes over from group[%s], and starts at %d", renamed.To, renamed.From, counts[renamed.To]))
	}
	return entries
}

// countNotice is nil if the group gets the count that its user would expect.
func (in Inputs) countNotice(change stored.Change, group stored.Group, stated stored.StatedCounts) *notice.Notice {
	remembered := in.Prior.Record
	live, exists := remembered.Seen.Counts[group.Name]
	written, wasWritten := remembered.LastWritten()[group.Name]
	planned := change.Counts(nil)[group.Name]

	preserved := change.Preserve.Count(group.Name)
	statesCount := stated[group.Name] != nil || group.Scaling == nil
	countIsIgnored := preserved && statesCount && group.Count != live
	scalable := group.Scaling != nil || slices.Contains(remembered.Seen.Scalable, group.Name)
	switch {
	case !exists:
	case preserved && planned != live:
		return notice.New("A preserved count is outside the new scaling bounds",
			"Group %q of %s goes from %d to %d, the nearest count that its scaling block allows.", group.Name, change.Key, live, planned)
	case countIsIgnored && wasWritten && written != group.Count:
		return notice.New("The edit of count has no effect",
			"Group %q of %s keeps its live count of %d and does not go to %d, because preserve_counts is set. "+
				`Scale it with "nomad job scale", or add it to preserve_counts_except.`, group.Name, change.Key, live, group.Count)
	case countIsIgnored && !wasWritten && in.Preserve.Scaled:
		return notice.New("The jobspec's count has no effect",
			"Group %q of %s keeps its live count of %d and does not go to %d: it has a scaling block, so only an edit of count would "+
				"change that, and Terraform has deployed no earlier count to compare with. To change it, use \"nomad job scale\".",
			group.Name, change.Key, live, group.Count)
	case in.Preserve.MayCount(group.Name, group.Scaling != nil):
		// Its count was edited, which changes shows.
	case group.Count < live && scalable:
		return notice.New("This plan lowers a scaled count", "Group %q of %s has a scaling block and runs at %d. Apply sets it to %d. %s.",
			group.Name, change.Key, live, group.Count, keepCounts)
	}
	return nil
}

// unshownCountsNotice warns of a plan that cannot tell which counts it sets. It is nil if none is at stake.
func (in Inputs) unshownCountsNotice(readings Readings) *notice.Notice {
	var groups []string
	var shown stored.Counts
	if in.knowsSomeChanges(readings) {
		shown = in.expectedCounts(readings.After)
	}
	seen := in.Prior.Record.Seen
	for _, name := range seen.Scalable {
		if _, isShown := shown[name]; !isShown && !in.Preserve.MayCount(name, true) {
			groups = append(groups, fmt.Sprintf("group %q runs at %d", name, seen.Counts[name]))
		}
	}
	if len(groups) == 0 {
		return nil
	}
	return notice.New("This plan may lower a scaled count", "In %s, %s under a scaling block. "+
		"The jobspec's count is not known until apply, and replaces that. %s.", in.Prior.Key, strings.Join(groups, " and "), keepCounts)
}

func (in Inputs) strayExceptions(parsed *stored.Job) []*notice.Notice {
	var notices []*notice.Notice
	for _, name := range in.Preserve.Except {
		if parsed.Group(name) == nil {
			notices = append(notices, notice.New("preserve_counts_except names no group of the job",
				"Job %q has no group %q. Correct the name, or remove it.", parsed.ID, name))
		}
	}
	return notices
}
