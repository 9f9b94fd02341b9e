package diff

import (
	"slices"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
)

// mergedMeta is what a task gets from the job, its group and itself.
func mergedMeta(root, group, task *node) *node {
	merged := &node{Name: "meta", Kind: keyed}
	seen := map[string]bool{}
	for _, owner := range []*node{task, group, root} {
		meta := owner.child("meta")
		if meta.isUnknown() {
			merged.Children = append(merged.Children, meta.derived())
		}
		for _, entry := range meta.children() {
			if !seen[entry.Name] {
				seen[entry.Name], merged.Children = true, append(merged.Children, entry.derived())
			}
		}
	}
	merged.seal()
	return merged
}

func metaPath(group, task *node) stored.Path {
	return stored.Path{{Name: "group", Key: group.Label}, {Name: "task", Key: task.Label}, {Name: "meta"}}
}

// metaChanges are those that reach the tasks of a group, from edits and from drift.
func (c Comparison) metaChanges(before, after *node, drift []fieldChange) (changes []fieldChange) {
	for _, task := range after.all("task") {
		if task.isUnknown() {
			changes = append(changes, diff(fieldChange{
				path: metaPath(after, task), before: mergedMeta(c.Before.root, before, nil), after: mergedMeta(c.After.root, after, nil),
			})...)
		} else if former := before.labelled("task", task.Label); former != nil {
			changes = append(changes, diff(fieldChange{
				path: metaPath(after, task), before: mergedMeta(c.Before.root, before, former),
				after: mergedMeta(c.After.root, after, task),
			})...)
		}
		for _, d := range drift {
			if reached, reaches := driftInMeta(d, after, task); reaches {
				changes = append(changes, reached)
			}
		}
	}
	for i := range changes {
		if after.child("task").isUnknown() {
			changes[i].verb = uncertain
		}
	}
	return changes
}

// driftInMeta reports false if the task sets the key itself, or its group does.
func driftInMeta(d fieldChange, group, task *node) (fieldChange, bool) {
	owner := ownerOf(d.path)
	own := d.path[len(owner):]
	if len(own) == 0 || own[0].Name != "meta" || len(owner) == 2 && owner[1].Key != task.Label {
		return d, false
	}
	d.path = append(metaPath(group, task), own[1:]...)
	if len(own) == 1 {
		d.verb = uncertain
		return d, true
	}
	below := []*node{group, task}[len(owner):]
	return d, !slices.ContainsFunc(below, func(n *node) bool { return n.child("meta").child(own[1].Name) != nil })
}
