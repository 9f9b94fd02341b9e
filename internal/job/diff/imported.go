package diff

import (
	"fmt"
	"slices"
	"strings"
)

// An import without a source gives the job as Nomad stores it. That differs from any jobspec that it can have come from:
// Nomad fills in values, drops some blocks once the groups and tasks have inherited them, and adds others.
//
// This file and imported_additions.go undo that, for the one plan in which the user's own jobspec first meets such a state.
// Without them, that plan would list Nomad's additions as removals, and say that a running job's allocations are replaced.
// Nomad's own diff cannot serve, because no planned value may come from Nomad. live.go uses them for the fields that have drifted.

// isImported goes by two things that the server always sets, and that a user hardly sets both of in JSON.
func isImported(root *node) bool {
	tasks := root.below("task", blockNode)
	return root.child("node_pool") != nil && len(tasks) > 0 &&
		!slices.ContainsFunc(tasks, func(task *node) bool { return task.child("identity") == nil })
}

// besideImported gives copies of the two in which only what really differs does.
func (c Comparison) besideImported() (before, after *Reading) {
	// With the inherited blocks gone, what follows from them has to be named itself.
	written := func(n *node) { n.Derived = false }
	imported, own := c.Before.root.copied(written), c.After.root.copied(written)
	for _, group := range imported.all("group") {
		c.dropGroupDefaults(group, own.labelled("group", group.Label))
	}
	for _, root := range []*node{imported, own} {
		dropUnstored(root, c.SinceNomad111)
		fillInAsStored(root)
	}
	for _, group := range imported.all("group") {
		dropAdditions(group, own.labelled("group", group.Label))
	}
	for _, root := range []*node{imported, own} {
		for _, group := range root.all("group") {
			dropImplied(group)
		}
		root.seal()
	}
	return &Reading{root: imported}, &Reading{root: own}
}

// dropGroupDefaults is for the blocks that depend on the job's type and on Nomad's release. The jobspec's group may be nil.
func (c Comparison) dropGroupDefaults(imported, own *node) {
	always := func(*node) bool { return true }
	// Where Nomad stores no update block in a group, the reading has made one up.
	if c.Before.group(imported.Label).child("update").isDerived() {
		imported.drop("update", always)
		own.drop("update", func(*node) bool {
			return c.After.group(imported.Label).child("update").isDerived() && c.After.root.child("update").isDerived()
		})
	}
	if isSystem(c.Before.root) && own.child("reschedule") == nil {
		imported.drop("reschedule", always)
	}
	if !c.SinceNomad111 && own.child("consul") == nil {
		imported.drop("consul", isDefaultConsul)
	}
}

func isSystem(root *node) bool { return strings.HasPrefix(root.text("type"), "sys") }

func isDefaultConsul(consul *node) bool {
	return len(consul.Children) == 1 && consul.text("cluster") == "default"
}

// below gives the nodes of that name and kind at any depth.
func (n *node) below(name string, k nodeKind) (found []*node) {
	for _, child := range n.children() {
		if child.Name == name && child.Kind == k {
			found = append(found, child)
		}
		if child.Kind == blockNode {
			found = append(found, child.below(name, k)...)
		}
	}
	return found
}

// text is that of a field, or empty if it is unset or unknown.
func (n *node) text(name string) string {
	if child := n.child(name); child != nil && child.Kind == leaf {
		return child.Text
	}
	return ""
}

func (n *node) drop(name string, unwanted func(*node) bool) {
	if n != nil {
		n.Children = slices.DeleteFunc(n.Children, func(child *node) bool { return child.Name == name && unwanted(child) })
	}
}

// unstored names, for each block, what Nomad does not keep there. From 1.11 on, it is known not to keep those in retired either.
var (
	unstored = map[string][]string{
		"job": {"update", "migrate", "reschedule", "vault", "secret"}, "group": {"vault", "secret"},
		"service": {"check_restart", "Namespace"}, "resources": {"disk"},
	}
	retired = map[string][]string{
		"vault": {"policies"}, "group": {"max_client_disconnect", "stop_after_client_disconnect", "prevent_reschedule_on_lost"},
	}
)

func dropUnstored(n *node, sinceNomad111 bool) {
	n.Children = slices.DeleteFunc(n.Children, func(child *node) bool {
		return slices.Contains(unstored[n.Name], child.Name) || sinceNomad111 && slices.Contains(retired[n.Name], child.Name)
	})
	for _, child := range n.Children {
		if child.Kind == blockNode {
			dropUnstored(child, sinceNomad111)
		}
	}
}

func fillInAsStored(root *node) {
	root.putDefault(newText("node_pool", "default"))
	for _, parameterized := range root.below("parameterized", blockNode) {
		parameterized.putDefault(newText("payload", "optional"))
	}
	for _, name := range []string{"identity", "template", "vault"} {
		for _, block := range root.below(name, blockNode) {
			if signal := block.text("change_signal"); signal != "" {
				block.put(newText("change_signal", strings.ToUpper(signal)))
			}
		}
	}
	for _, group := range root.all("group") {
		for _, service := range group.all("service") {
			fillInService(service, root, group, "group")
		}
		for _, task := range group.all("task") {
			for _, service := range task.all("service") {
				fillInService(service, root, group, task.Label)
			}
			for _, policy := range task.all("scaling") {
				policy.drop("min", func(n *node) bool { return n.Text == "0" })
				policy.drop("max", func(n *node) bool { return n.Text == "-1" })
				policy.drop("enabled", func(n *node) bool { return n.Text == "true" })
			}
		}
	}
}

// fillInService takes the task "group" for a service of the group, as Nomad does.
func fillInService(service, root, group *node, task string) {
	if service.Kind != blockNode {
		return
	}
	jobName := root.text("name")
	pairs := []string{"${JOB}", jobName, "${TASKGROUP}", group.Label, "${TASK}", task, "${BASE}", jobName + "-" + group.Label + "-" + task}
	if addsTask(service.child("connect")) {
		pairs = append(pairs, "${NOMAD_JOB_NAME}", jobName, "${NOMAD_JOB_ID}", root.text("id"), "${NOMAD_GROUP_NAME}", group.Label)
		for _, entry := range mergedMeta(root, group, nil).Children {
			if entry.Kind == leaf {
				pairs = append(pairs, "${NOMAD_META_"+entry.Name+"}", entry.Text)
			}
		}
	}
	if name := service.text("name"); name != "" {
		service.put(newText("name", strings.NewReplacer(pairs...).Replace(name)))
	}
	if task != "group" {
		service.putDefault(newText("task", task))
	}
	for _, check := range service.below("check", blockNode) {
		if name := service.child("name"); name.isUnknown() {
			check.putDefault(name)
		}
		check.putDefault(newText("name", fmt.Sprintf("service: %q check", service.text("name"))))
		if owner := service.child("task"); owner != nil {
			check.putDefault(owner)
		}
	}
}
