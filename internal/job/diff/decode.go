package diff

import (
	"cmp"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/spec"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
)

var null = cty.NullVal(cty.DynamicPseudoType)

// Decode gives the job as an object with the jobspec's names, its problems and its unknowns. It reads no file. What is unknown is null.
func Decode(text string, vars map[string]*string) (cty.Value, error) {
	input := spec.Input{Text: text, JSON: spec.IsAPIForm(text), Vars: vars}
	if err := spec.CheckText(input); err != nil {
		return null, err
	}
	reading, _, err := readNodes(input, spec.Basis{WithoutFiles: true, Strict: true})
	if err != nil {
		return null, err
	}
	var missing gaps
	missing.find(reading.written, nil)
	o := &objects{problems: inOrder(slices.Concat(reading.Problems, missing.failures)), unknowns: inOrder(missing.unknowns)}
	fields := o.fields(jobSchema(), lineage{reading.root})
	fields["problems"], fields["unknowns"] = tupleOf(o.problems, cty.StringVal), tupleOf(o.unknowns, cty.StringVal)
	return cty.ObjectVal(fields), nil
}

func inOrder(found []Problem) (texts []string) {
	slices.SortStableFunc(found, func(a, b Problem) int { return a.Line - b.Line })
	for _, problem := range slices.Compact(found) {
		texts = append(texts, problem.String())
	}
	return texts
}

// objects turns nodes into values, and notes the problems and unknowns that only this form has.
type objects struct{ problems, unknowns []string }

// fields has each name that the block can hold, so that a rule needs no try().
func (o *objects) fields(f *schemaField, in lineage) map[string]cty.Value {
	fields := make(map[string]cty.Value, len(f.decodedFields))
	for _, child := range f.decodedFields {
		fields[child.nodeName()] = o.field(child, in)
	}
	return fields
}

func (f *schemaField) findDecodedFields() (decoded []*schemaField) {
	for _, child := range f.fields {
		// Where two of the API's fields stand for one of the jobspec's, that one counts.
		counting := cmp.Or(f.named(child.nodeName()), child)
		if child.isDecoded() && !slices.Contains(decoded, counting) {
			decoded = append(decoded, counting)
		}
	}
	return decoded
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
		if _, twice := entries[n.Label]; !twice {
			entries[n.Label] = object(n)
			continue
		}
		entries[n.Label] = null
		path := append(in.path(), stored.Step{Name: n.Name, Key: n.Label}).String()
		if n.Name == "device" {
			// Nomad takes that, and a map cannot show it.
			o.unknowns = append(o.unknowns, path+" cannot be worked out, since it is there more than once.")
		} else {
			o.problems = append(o.problems, path+" is there more than once.")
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
