// Package overlay merges HCL in the jobspec's own syntax into a jobspec.
//
// It edits the text and evaluates nothing. Where the right result would depend on a value, it fails.
package overlay

import (
	"fmt"
	"slices"
	"strings"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/diff"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/spec"
)

// Apply merges the overlays in turn, so the last one wins.
func Apply(jobspec string, overlays ...string) (string, error) {
	var files []*body
	for i, text := range overlays {
		document, err := spec.ParseDocument(text, fmt.Sprintf("overlay %d", i+1))
		if err != nil {
			return "", err
		}
		files = append(files, fileOf(document))
	}
	if !slices.ContainsFunc(files, func(file *body) bool { return len(file.items) > 0 }) {
		return jobspec, nil
	}
	document, err := spec.ParseNativeJobspec(jobspec)
	if err != nil {
		return "", err
	}
	target, m := fileOf(document), &merger{}
	for _, file := range files {
		for _, it := range file.items {
			if err := m.topLevel(target, it); err != nil {
				return "", err
			}
		}
	}
	job := target.blocks("job")[0]
	for _, name := range replacedWhole {
		if err := m.keepInherited(job, job.body, name, bequest{}); err != nil {
			return "", err
		}
	}
	return target.text(), nil
}

func fileOf(document *spec.Document) *body {
	file := bodyOf(document.Text, document.Body, 0, len(document.Text))
	file.isFile = true
	return file
}

func (m *merger) topLevel(file *body, it *item) error {
	switch {
	case it.body != nil && it.name == "job" && len(it.labels) == 1:
		return m.job(file.blocks("job")[0], it)
	case it.body != nil && it.name == "variable" && len(it.labels) == 1:
		variable := spec.BlockNames{Labels: 1, Blocks: map[string]spec.BlockNames{"validation": {Repeats: true}}}
		return m.block(file, it, place{known: spec.BlockNames{Blocks: map[string]spec.BlockNames{"variable": variable}}})
	case it.body != nil && (it.name == "locals" || it.name == "variables"):
		return m.declarations(file, it)
	}
	return spec.ErrorAt(it.where,
		`an overlay holds only job, variable, variables and locals blocks; put %q inside job "*" { … }`, it.name)
}

// declarations merges by name, whichever of the jobspec's blocks has it.
func (m *merger) declarations(file *body, overlay *item) error {
	var added *item
	for _, it := range overlay.body.items {
		holders := slices.DeleteFunc(file.blocks(overlay.name), func(block *item) bool { return block.body.attribute(it.name) == nil })
		if len(holders) == 0 && added == nil {
			added = file.addBlock(overlay)
		}
		if err := m.item(append(holders, added)[0].body, it, place{}); err != nil {
			return err
		}
	}
	return nil
}

func (m *merger) job(job, overlay *item) error {
	if !matches(overlay, job) {
		return spec.ErrorAt(overlay.where, `the overlay is for job %q, and the jobspec has job %q; for any job, write job "*"`,
			overlay.labels[0], job.labels[0])
	}
	at := place{known: diff.JobBlocks()}
	for _, it := range overlay.body.items {
		if it.body != nil && it.name == "task" {
			it = groupAround(it, "")
		}
		if it.body != nil && it.name == "group" {
			if err := spellOutGroups(job.body); err != nil {
				return err
			}
		}
		if err := m.item(job.body, it, at); err != nil {
			return err
		}
	}
	return nil
}

// groupAround is the group that Nomad gives a task which stands directly in a job.
func groupAround(task *item, indent string) *item {
	inner := *task
	inner.lead = "\n" + indent + indentStep
	return &item{
		lead: task.lead, name: "group", labels: task.labels, head: "group" + strings.TrimPrefix(task.head, "task"), where: task.where,
		body: &body{items: []*item{&inner}, tail: "\n" + indent, indent: indent},
	}
}

// spellOutGroups gives each such task its group, so that an overlay finds it. Nomad puts those before all other groups.
func spellOutGroups(job *body) error {
	if dynamics := job.dynamics("task"); len(dynamics) > 0 {
		return spec.ErrorAt(dynamics[0].where, "this dynamic block makes tasks that have no group block for an overlay to go into; "+
			"let it make groups")
	}
	tasks := job.blocks("task")
	first := slices.IndexFunc(job.items, func(it *item) bool {
		return slices.Contains(tasks, it) || it.body != nil && it.name == "group" || it.isDynamic() && it.labels[0] == "group"
	})
	for i, task := range tasks {
		group := groupAround(task, job.itemIndent())
		group.lead = "\n" + job.itemIndent()
		job.items = slices.Insert(job.items, first+i, group)
	}
	for _, task := range tasks {
		job.remove(task)
	}
	return nil
}
