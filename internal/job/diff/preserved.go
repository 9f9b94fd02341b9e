package diff

import (
	"slices"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
)

// keyedBlocks are those whose keys can be preserved, with their names in the API.
var keyedBlocks = map[string]string{"config": "Config", "env": "Env", "meta": "Meta"}

// keeps reports whether the path lies within a field that keeps its live value.
func (c Comparison) keeps(path stored.Path) bool {
	owner := ownerOf(path)
	own := path[len(owner):]
	var f stored.Field
	if len(owner) > 0 {
		f.Group = owner[0].Key
	}
	if len(owner) > 1 {
		f.Task = owner[1].Key
	}
	switch {
	case len(own) > 0 && own[0].Name == "resources":
		f.Name = "Resources"
	case len(own) > 1:
		f.Name, f.Key = keyedBlocks[own[0].Name], own[1].Name
	}
	return c.Preserve.Keeps(f)
}

// ownedKeys are like drift, but to set one undoes nothing: it is an edit, or the end of its preservation.
func (c Comparison) ownedKeys() []fieldChange {
	var edits []stored.Edit
	for _, f := range c.Owned {
		isDrift := slices.ContainsFunc(c.Drift, func(edit stored.Edit) bool { return edit.At() == f })
		if !isDrift && c.After.part(f) != nil {
			edits = append(edits, f.Changed())
		}
	}
	changes := driftOf(edits)
	for i := range changes {
		changes[i].alsoEdited = true
	}
	return changes
}

// part is the job, group or task that the field belongs to, or nil.
func (r *Reading) part(f stored.Field) *node {
	switch {
	case f.Task != "":
		return r.group(f.Group).labelled("task", f.Task)
	case f.Group != "":
		return r.group(f.Group)
	}
	return r.root
}

// EditedKeys are the keys of config, env and meta that differ between two jobspecs, or may. For a block that is unknown, that is all of it.
func EditedKeys(before, after *Reading) (edited []stored.Field) {
	visitParts(before.root, after.root, func(owner stored.Field, former, part *node) {
		for name, apiName := range keyedBlocks {
			owner.Name = apiName
			for _, change := range diff(fieldChange{path: stored.Path{{Name: name}}, before: former.child(name), after: part.child(name)}) {
				owner.Key = ""
				if len(change.path) > 1 {
					owner.Key = change.path[1].Name
				}
				edited = append(edited, owner)
			}
		}
	})
	return edited
}

// visitParts gives the job, each group and each task of after, with what that was in before. For a new one, that is nil.
func visitParts(before, after *node, visit func(owner stored.Field, former, part *node)) {
	formerOf := func(formerParent, parent, part *node) *node {
		name := stored.FormerName(labelsOf(formerParent.all(part.Name)), labelsOf(parent.all(part.Name)), part.Label)
		return formerParent.labelled(part.Name, name)
	}
	visit(stored.Field{}, before, after)
	for _, group := range after.all("group") {
		formerGroup := formerOf(before, after, group)
		visit(stored.Field{Group: group.Label}, formerGroup, group)
		for _, task := range group.all("task") {
			visit(stored.Field{Group: group.Label, Task: task.Label}, formerOf(formerGroup, group, task), task)
		}
	}
}

func labelsOf(blocks []*node) []string {
	labels := make([]string, len(blocks))
	for i, block := range blocks {
		labels[i] = block.Label
	}
	return labels
}

// Keys are those of config, env and meta. It reports false if an unknown part of the jobspec may hold more.
func (r *Reading) Keys() (keys []stored.Field, complete bool) {
	complete = true
	visitParts(r.root, r.root, func(owner stored.Field, _, part *node) {
		for name, apiName := range keyedBlocks {
			complete = complete && !part.isUnknown() && !part.child(name).isUnknown()
			for _, entry := range part.child(name).children() {
				keys = append(keys, stored.Field{Group: owner.Group, Task: owner.Task, Name: apiName, Key: entry.Name})
			}
		}
	})
	return keys, complete
}
