package diff

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/spec"
)

var topLevelNames = []string{"job", "variable", "variables", "locals"}

func (d *decoder) jobInHCL(input spec.Input, basis spec.Basis) (root *node, err error) {
	file, err := spec.Evaluate(input, basis, JobBlocks())
	if err != nil {
		return nil, err
	}
	for _, mistake := range file.Mistakes {
		d.note(mistake.Line, "%s", mistake.Text)
	}
	for _, a := range file.Attributes {
		d.noteUnknown(a.Line, "attribute", a.Name, "a jobspec", topLevelNames)
	}
	for _, b := range file.Blocks {
		if b.Type != "job" || len(b.Labels) != 1 {
			d.noteUnknown(b.Line, "block", b.Type, "a jobspec", topLevelNames)
			continue
		}
		d.noteUndeclared(b.Body)
		d.written = b.Body
		root = d.block(jobSchema(), b.Body)
		root.putDefault(newText("id", b.Labels[0]))
		root.putDefault(newText("name", b.Labels[0]))
		spellOut(root)
	}
	if root == nil {
		return nil, errors.New("the jobspec has no job")
	}
	return root, nil
}

func (d *decoder) block(f *schemaField, body spec.Body) *node {
	n := &node{Name: f.nodeName(), Kind: blockNode}
	for _, a := range body.Attributes {
		n.Children = append(n.Children, d.attribute(f, a)...)
	}
	seen := map[string]bool{}
	for _, b := range body.Blocks {
		child := f.named(b.Type)
		if child != nil && !child.repeats && !b.Unknown && seen[b.Type] {
			d.note(b.Line, "%q takes one %q block, and this is another.", f.name, b.Type)
			continue
		}
		seen[b.Type] = seen[b.Type] || !b.Unknown
		if child != nil && child.isMapOfBlocks() && len(b.Labels) == 1 {
			// Of two with one label, Nomad keeps the last.
			earlier := n.labelled(child.nodeName(), b.Labels[0])
			n.Children = slices.DeleteFunc(n.Children, func(other *node) bool { return other == earlier && !other.isUnknown() })
		}
		n.Children = append(n.Children, d.nested(f, b)...)
	}
	return n
}

func jobspecName(f *schemaField) string { return f.name }

func (d *decoder) attribute(parent *schemaField, a spec.Attribute) []*node {
	switch f := parent.named(a.Name); {
	case f == nil:
		d.noteUnknown(a.Line, "attribute", a.Name, fmt.Sprintf("%q", parent.name), parent.names(jobspecName))
	case f.form == serverField:
		return nil
	case f.form == attribute:
		return d.setting(f, a)
	case f.alsoAttribute:
		return d.mapping(f, a)
	default:
		d.note(a.Line, "%q is a block: write it without the equals sign.", a.Name)
	}
	return foreign(freeValue(a.Name, a.Value, a.Origin))
}

func (d *decoder) nested(parent *schemaField, b spec.Block) []*node {
	switch f := parent.named(b.Type); {
	case f == nil:
		d.noteUnknown(b.Line, "block", b.Type, fmt.Sprintf("%q", parent.name), parent.names(jobspecName))
	case f.form == attribute || f.form == serverField:
		d.note(b.Line, "%q is an attribute: write it with an equals sign.", b.Type)
	case b.Unknown:
		d.known(f, b)
		return []*node{newUnknown(f.nodeName(), b.Origin)}
	case len(b.Labels) != f.labels():
		d.note(b.Line, "a %q block takes %s.", b.Type, []string{"no label", "one label"}[f.labels()])
	default:
		return []*node{d.known(f, b)}
	}
	return foreign(freeBody(spec.Body{Blocks: []spec.Block{b}}))
}

func (d *decoder) known(f *schemaField, b spec.Block) *node {
	if f.form != block {
		return d.keys(f, b.Body)
	}
	for _, child := range f.fields {
		if child.required && !slices.ContainsFunc(b.Attributes, func(a spec.Attribute) bool { return a.Name == child.name }) {
			d.note(b.Line, "%q needs the attribute %q.", f.name, child.name)
		}
	}
	n := d.block(f, b.Body)
	n.Label = strings.Join(b.Labels, "")
	if f.name == "scaling" {
		n.Label = strings.ToLower(n.Label)
	}
	if f.name == "constraint" || f.name == "affinity" {
		spellOutOperator(n)
	}
	return n
}

// shorthands are the attributes that name an operator. Of several, the last counts.
var shorthands = map[string][]string{
	"constraint": {"version", "semver", "regexp", "set_contains", "distinct_hosts", "distinct_property"},
	"affinity":   {"version", "semver", "regexp", "set_contains_any", "set_contains_all", "set_contains"},
}

func spellOutOperator(n *node) {
	for _, operator := range shorthands[n.Name] {
		for _, short := range n.take(operator) {
			if short.is("") {
				continue
			}
			target := "value"
			if operator == "distinct_property" {
				target = "attribute"
			}
			n.put(newText("operator", operator))
			if short.isUnknown() {
				n.put(newUnknown("operator", spec.Origin(short.Sum)))
				n.put(newUnknown(target, spec.Origin(short.Sum)))
			} else {
				n.put(newText(target, short.Text))
			}
		}
	}
	// The parser takes the remaining shorthands, and ignores them.
	n.Children = slices.DeleteFunc(n.Children, func(child *node) bool {
		return !child.Foreign &&
			(strings.HasPrefix(child.Name, "set_contains") || strings.HasPrefix(child.Name, "is_") ||
				child.Name == "operator" && child.is(""))
	})
	n.putDefault(newText("operator", "="))
}

// spellOut turns what only HCL can say into what the API gets.
func spellOut(root *node) {
	var alone []*node
	for _, task := range root.take("task") {
		group := &node{Name: "group", Label: task.Label, Kind: blockNode, Children: []*node{task}}
		if task.isUnknown() {
			group = newUnknown("group", spec.Origin(task.Sum))
		}
		alone = append(alone, group)
	}
	root.Children = append(alone, root.Children...)

	for _, group := range root.all("group") {
		for _, task := range group.all("task") {
			for _, owner := range []*node{group, root} {
				for _, vault := range owner.all("vault") {
					task.putDefault(vault)
				}
				for _, secret := range owner.all("secret") {
					task.Children = append(task.Children, secret.derived())
				}
			}
			for _, policy := range task.all("scaling") {
				if policy.Kind == blockNode {
					policy.putDefault(newText("type", "vertical_"+policy.Label))
				}
			}
		}
	}
}
