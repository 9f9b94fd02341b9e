package diff

import (
	"slices"
	"strings"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
)

// A Report is what an update does.
type Report struct {
	// Job holds the entries that belong to no group.
	Job    []string
	Groups []*GroupReport
	// UndoesDrift means that some field goes back to what was last applied.
	UndoesDrift bool
	// ShowsUndoneValues means that the entry of such a field has its values, and so does not say that it is drift.
	ShowsUndoneValues bool
}

// A GroupReport has no effect if the update leaves the group as it is.
type GroupReport struct {
	Name    string
	Entries []string
	Effect  Effect
}

func (r *Report) group(name string) *GroupReport {
	at := slices.IndexFunc(r.Groups, func(group *GroupReport) bool { return group.Name == name })
	if at < 0 {
		at, r.Groups = len(r.Groups), append(r.Groups, &GroupReport{Name: name})
	}
	return r.Groups[at]
}

// isNew is true of a group whose one entry says all.
func (g *GroupReport) isNew() bool {
	return len(g.Entries) == 1 && g.Entries[0] == stored.Path{{Name: "group", Key: g.Name}}.String()+": "+string(added)
}

// Lines gives each group's effect after its entries. So that one edit of the job stays short,
// more than two groups that have no entries share a line for each effect.
func (r Report) Lines() []string {
	lines := append([]string{}, r.Job...)
	var bystanders []*GroupReport
	for _, group := range r.Groups {
		lines = append(lines, group.Entries...)
		switch {
		case group.Effect == NoEffect, group.isNew():
		case len(group.Entries) == 0:
			bystanders = append(bystanders, group)
		default:
			lines = append(lines, effectLine(group))
		}
	}
	if len(bystanders) <= 2 {
		for _, group := range bystanders {
			lines = append(lines, effectLine(group))
		}
		return lines
	}
	for effect := Stops; effect > NoEffect; effect-- {
		if alike := slices.DeleteFunc(slices.Clone(bystanders),
			func(group *GroupReport) bool { return group.Effect != effect }); len(alike) > 0 {
			lines = append(lines, effectLine(alike...))
		}
	}
	return lines
}

func effectLine(groups ...*GroupReport) string {
	names := make([]string, len(groups))
	for i, group := range groups {
		names[i] = stored.Path{{Name: "group", Key: group.Name}}.String()
	}
	return strings.Join(names, ", ") + ": " + groups[0].Effect.String()
}
