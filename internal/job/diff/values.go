package diff

import (
	"errors"
	"fmt"
	"reflect"
	"time"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/gocty"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/spec"
)

// A decoder turns a jobspec into nodes, and notes what does not fit.
type decoder struct {
	inJSON   bool
	problems []Problem
	written  spec.Body
}

// conform converts a value as Nomad's parser does. Its error says what is wanted, and never what was given.
func (f *schemaField) conform(value cty.Value) (cty.Value, error) {
	if f.goType == durationType && value.Type() == cty.String && value.IsKnown() && !value.IsNull() {
		duration, err := time.ParseDuration(value.AsString())
		if err != nil {
			return value, errors.New(f.wanted())
		}
		return cty.NumberIntVal(int64(duration)), nil
	}
	converted, err := convert.Convert(value, f.valueType())
	if err == nil && converted.IsWhollyKnown() && !converted.IsNull() {
		err = gocty.FromCtyValue(converted, reflect.New(f.goType).Interface())
	}
	if err != nil {
		return value, errors.New(f.wanted())
	}
	return converted, nil
}

func (f *schemaField) wanted() string {
	switch typ := f.valueType(); {
	case f.goType == durationType:
		return `a duration such as "30s"`
	case typ == cty.Bool:
		return "true or false"
	case typ == cty.Number && f.goType.Bits() < 32:
		return fmt.Sprintf("a whole number that fits %d bits", f.goType.Bits())
	case typ == cty.Number:
		return "a whole number"
	default:
		return "a " + typ.FriendlyName()
	}
}

// setting gives no node for null. The name is as the jobspec has it.
func (d *decoder) setting(f *schemaField, a spec.Attribute) []*node {
	value, err := f.conform(a.Value)
	switch {
	case err != nil:
		d.note(a.Line, "%q must be %v.", a.Name, err)
		return []*node{newUnknown(f.nodeName(), originOfMisfit(a))}
	case !value.IsWhollyKnown():
		return []*node{newUnknown(f.nodeName(), a.Origin)}
	case value.IsNull() && !f.takesNull && !d.inJSON:
		d.note(a.Line, "%q must be %s, and not null.", a.Name, f.wanted())
		return nil
	case value.IsNull():
		return nil
	}
	return []*node{newSetting(f, value)}
}

func originOfMisfit(a spec.Attribute) spec.Origin {
	if !a.Value.IsWhollyKnown() {
		return a.Origin
	}
	return spec.Origin(newLeaf("", a.Value).Sum)
}

// entry is one key of a typedMap.
func (d *decoder) entry(f *schemaField, a spec.Attribute) *node {
	value, err := f.conform(a.Value)
	switch {
	case err != nil, value.IsNull() && !d.inJSON:
		d.note(a.Line, "each value in %q must be %s.", f.name, f.wanted())
		return newUnknown(a.Name, originOfMisfit(a))
	case !value.IsWhollyKnown():
		return newUnknown(a.Name, a.Origin)
	case value.IsNull():
		value, _ = gocty.ToCtyValue(reflect.Zero(f.goType).Interface(), f.valueType())
	}
	return newLeaf(a.Name, value)
}

// mapping is a typedMap or a freeMap that is given as one value.
func (d *decoder) mapping(f *schemaField, a spec.Attribute) []*node {
	switch {
	case !a.Value.IsKnown():
		return []*node{newUnknown(f.name, a.Origin)}
	case a.Value.IsNull():
		return nil
	case !spec.IsMapping(a.Value):
		d.note(a.Line, "%q must be a map.", a.Name)
		return []*node{newUnknown(f.name, originOfMisfit(a))}
	}
	var body spec.Body
	for key, value := range a.Value.Elements() {
		body.Attributes = append(body.Attributes, spec.Attribute{Name: key.AsString(), Line: a.Line, Value: value, Origin: a.Origin})
	}
	return []*node{d.keys(f, body)}
}

// keys reads the body of a typedMap or a freeMap.
func (d *decoder) keys(f *schemaField, body spec.Body) *node {
	n := &node{Name: f.name, Kind: keyed}
	if f.form == freeMap {
		n.Children = freeBody(body)
		return n
	}
	for _, a := range body.Attributes {
		n.Children = append(n.Children, d.entry(f, a))
	}
	for _, b := range body.Blocks {
		d.note(b.Line, "%q holds attributes, and no block such as %q.", f.name, b.Type)
	}
	return n
}

// freeBody gives a block the form that it has in JSON: a list of maps, with a level for each label.
func freeBody(body spec.Body) (nodes []*node) {
	for _, a := range body.Attributes {
		if a.InBraces {
			a.Value = cty.TupleVal([]cty.Value{a.Value})
		}
		if !a.Value.IsNull() {
			nodes = append(nodes, freeValue(a.Name, a.Value, a.Origin)...)
		}
	}
	for _, b := range body.Blocks {
		if b.Unknown {
			nodes = append(nodes, newUnknown(b.Type, b.Origin))
			continue
		}
		inner := freeBody(b.Body)
		for i := len(b.Labels) - 1; i >= 0; i-- {
			inner = []*node{{Name: b.Labels[i], Kind: listed, Children: inner}}
		}
		nodes = append(nodes, &node{Name: b.Type, Kind: listed, Children: inner})
	}
	return nodes
}

func freeValue(name string, value cty.Value, origin spec.Origin) (nodes []*node) {
	switch {
	case spec.IsMapping(value):
		n := &node{Name: name, Kind: keyed}
		for key, element := range value.Elements() {
			n.Children = append(n.Children, freeValue(key.AsString(), element, origin)...)
		}
		return []*node{n}
	case isListOfMappings(value):
		for _, element := range value.Elements() {
			n := freeValue(name, element, origin)[0]
			n.Kind, nodes = listed, append(nodes, n)
		}
		return nodes
	case !value.IsWhollyKnown():
		return []*node{newUnknown(name, origin)}
	}
	return []*node{newLeaf(name, value)}
}

func isListOfMappings(value cty.Value) bool {
	if !value.IsKnown() || value.IsNull() || !value.CanIterateElements() || value.LengthInt() == 0 {
		return false
	}
	for _, element := range value.Elements() {
		if !spec.IsMapping(element) {
			return false
		}
	}
	return true
}

func foreign(nodes []*node) []*node {
	for _, n := range nodes {
		n.Foreign = true
	}
	return nodes
}
