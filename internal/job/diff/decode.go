package diff

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/spec"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
)

var null = cty.NullVal(cty.DynamicPseudoType)

// Decode gives the job as an object with the jobspec's names, and its problems. It reads no file. What is unknown is null.
func Decode(text string, vars map[string]*string) (cty.Value, error) {
	input := spec.Input{Text: text, JSON: spec.IsAPIForm(text), Vars: vars}
	unset, err := spec.Check(input)
	if err != nil {
		return null, err
	}
	reading, err := Read(input, spec.Basis{WithoutFiles: true})
	if err != nil {
		return null, err
	}
	o := &objects{}
	for _, name := range unset {
		o.problems = append(o.problems, fmt.Sprintf("var.%s has no default, and was given no value.", name))
	}
	found := slices.Concat(reading.Problems, gapsIn(reading.written, nil))
	slices.SortStableFunc(found, func(a, b Problem) int { return a.Line - b.Line })
	for _, problem := range slices.Compact(found) {
		o.problems = append(o.problems, problem.String())
	}
	fields := o.fields(jobSchema(), lineage{reading.root})
	fields["problems"] = tupleOf(o.problems, cty.StringVal)
	return cty.ObjectVal(fields), nil
}

// objects turns nodes into values, and notes the problems that only this form has.
type objects struct{ problems []string }

// fields has each name that the block can hold, so that a rule needs no try().
func (o *objects) fields(f *schemaField, in lineage) map[string]cty.Value {
	fields := map[string]cty.Value{}
	for _, child := range f.fields {
		if _, done := fields[child.nodeName()]; !done && child.isDecoded() {
			// Where two of the API's fields stand for one of the jobspec's, that one counts.
			fields[child.nodeName()] = o.field(cmp.Or(f.named(child.nodeName()), child), in)
		}
	}
	return fields
}

// isDecoded is false of Nomad's own notes, and of the shorthands that a reading spells out.
func (f *schemaField) isDecoded() bool {
	isShorthand := f.apiName == "" && (f.form == attribute || f.name == "task")
	return f.form != serverField && f.form != opaque && !isShorthand
}

func (o *objects) field(f *schemaField, in lineage) cty.Value {
	nodes := slices.DeleteFunc(in.block().all(f.nodeName()), func(n *node) bool { return n.Foreign })
	object := func(n *node) cty.Value { return cty.ObjectVal(o.fields(f, append(slices.Clone(in), n))) }
	switch {
	case slices.ContainsFunc(nodes, (*node).isUnknown):
		return null
	case f.form == block && f.labelled:
		return o.byLabel(nodes, in, object)
	case f.form == block && f.repeats:
		return tupleOf(nodes, object)
	case len(nodes) == 0 || in.isGuess(nodes[0]):
		return null
	case f.form == block:
		return object(nodes[0])
	case f.goType == durationType:
		return cty.StringVal(nodes[0].Text)
	}
	return ownValue(nodes)
}

func (o *objects) byLabel(nodes []*node, in lineage, object func(*node) cty.Value) cty.Value {
	entries := map[string]cty.Value{}
	for _, n := range nodes {
		if _, twice := entries[n.Label]; twice {
			o.problems = append(o.problems, append(in.path(), stored.Step{Name: n.Name, Key: n.Label}).String()+" is there more than once.")
			entries[n.Label] = null
		} else {
			entries[n.Label] = object(n)
		}
	}
	return cty.ObjectVal(entries)
}

// ownValue is for the nodes of one name that no schema describes, as in env and config.
func ownValue(nodes []*node) cty.Value {
	object := func(n *node) cty.Value {
		byName := map[string][]*node{}
		for _, child := range n.Children {
			byName[child.Name] = append(byName[child.Name], child)
		}
		entries := map[string]cty.Value{}
		for name, children := range byName {
			entries[name] = ownValue(children)
		}
		return cty.ObjectVal(entries)
	}
	switch {
	case slices.ContainsFunc(nodes, (*node).isUnknown):
		return null
	case nodes[0].Kind == listed:
		return tupleOf(nodes, object)
	case nodes[0].Kind == keyed:
		return object(nodes[0])
	}
	return nodes[0].value
}

func tupleOf[T any](items []T, value func(T) cty.Value) cty.Value {
	values := make([]cty.Value, len(items))
	for i, item := range items {
		values[i] = value(item)
	}
	return cty.TupleVal(values)
}
