package diff

import (
	"errors"
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2"
	hcljson "github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/spec"
)

// A member is one of a JSON object. HCL's parser serves here because it keeps lines and order.
type member struct {
	name string
	line int
	hcl.Expression
}

func membersOf(object hcl.Expression) (members []member, isObject bool) {
	pairs, diagnostics := hcl.ExprMap(object)
	for _, pair := range pairs {
		name, _ := pair.Key.Value(nil)
		members = append(members, member{name.AsString(), pair.Key.Range().Start.Line, pair.Value})
	}
	return members, !diagnostics.HasErrors()
}

func (m member) asAttribute() spec.Attribute {
	// Without a context, a string is no template.
	value, _ := m.Value(nil)
	return spec.Attribute{Name: m.name, Line: m.line, Value: value}
}

func (d *decoder) jobInJSON(text string) (*node, error) {
	document, diagnostics := hcljson.ParseExpression([]byte(strings.TrimPrefix(text, "\uFEFF")), "")
	members, isObject := membersOf(document)
	if diagnostics.HasErrors() || !isObject {
		return nil, errors.New("the jobspec is not a JSON object")
	}
	for _, wrapper := range members {
		if strings.EqualFold(wrapper.name, "Job") {
			members, _ = membersOf(wrapper.Expression)
		}
	}
	return d.object(jobSchema(), members), nil
}

func (d *decoder) object(f *schemaField, members []member) *node {
	n := &node{Name: f.nodeName(), Kind: blockNode}
	for _, m := range members {
		if !strings.EqualFold(m.name, f.label) {
			n.Children = append(n.Children, d.member(f, m)...)
		} else if label := m.asAttribute().Value; label.Type() == cty.String {
			n.Label = label.AsString()
		}
	}
	if policy := n.child("type"); f.labelled && f.label == "" && policy != nil {
		n.Label = strings.TrimPrefix(policy.Text, "vertical_")
	}
	return n
}

func (d *decoder) member(parent *schemaField, m member) []*node {
	f := parent.inAPI(m.name)
	if f != nil && f.form == block {
		return d.objects(f, m)
	}
	a := m.asAttribute()
	switch {
	case f != nil && f.form == serverField, a.Value.IsNull():
		return nil
	case f != nil && f.form == attribute:
		return d.jsonSetting(f, a)
	case f != nil && f.form != opaque:
		return d.mapping(f, a)
	case isBlank(a.Value):
		// Nomad prints every field that it has, and an older one has some that are gone.
		return nil
	case f == nil:
		d.noteUnknown(m.line, "field", m.name, fmt.Sprintf("%q", parent.apiName),
			parent.names(func(f *schemaField) string { return f.apiName }))
	}
	return foreign(freeValue(m.name, a.Value, ""))
}

// jsonSetting converts nothing: in JSON a duration is a number, and a number is no string.
func (d *decoder) jsonSetting(f *schemaField, a spec.Attribute) []*node {
	if want := f.valueType(); want.IsPrimitiveType() && a.Value.Type() != want {
		wanted := f.wanted()
		if f.goType == durationType {
			wanted = "a number of nanoseconds"
		}
		d.note(a.Line, "%q must be %s.", a.Name, wanted)
		return []*node{newUnknown(f.nodeName(), originOfMisfit(a))}
	}
	return d.setting(f, a)
}

func isBlank(value cty.Value) bool {
	if value.CanIterateElements() {
		return value.LengthInt() == 0
	}
	return value.RawEquals(cty.StringVal("")) || value.RawEquals(cty.False) || value.RawEquals(cty.Zero)
}

func (d *decoder) objects(f *schemaField, m member) (nodes []*node) {
	elements, fits := []member{m}, true
	switch {
	case f.isMapOfBlocks():
		elements, fits = membersOf(m.Expression)
	case f.repeats:
		list, diagnostics := hcl.ExprList(m.Expression)
		elements, fits = nil, !diagnostics.HasErrors()
		for _, element := range list {
			elements = append(elements, member{Expression: element})
		}
	}
	for _, element := range elements {
		members, isObject := membersOf(element.Expression)
		n := d.object(f, members)
		if f.isMapOfBlocks() {
			n.Label = element.name
		}
		nodes, fits = append(nodes, n), fits && isObject
	}
	if fits {
		return nodes
	}
	a := m.asAttribute()
	if a.Value.IsNull() {
		return nil
	}
	wanted := "an object"
	if f.repeats && !f.isMapOfBlocks() {
		wanted = "a list of objects"
	}
	d.note(m.line, "%q must be %s.", m.name, wanted)
	return []*node{newUnknown(f.nodeName(), originOfMisfit(a))}
}
