// Package tfvalue converts between the values of Terraform and of Go, and takes raw values apart.
package tfvalue

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// Members are the attributes of an object, or the entries of a map.
type Members = map[string]tftypes.Value

// AsPlanned is the plan with its unknown values taken from actual, or null where that has none.
// Terraform wants each known value stored as it was planned. The next refresh brings the live one.
func AsPlanned(plan, actual tftypes.Value) tftypes.Value {
	switch {
	case plan.IsFullyKnown():
		return plan
	case !plan.IsKnown() && actual.Type() != nil && actual.IsKnown():
		return WithoutUnknowns(actual)
	case !plan.IsKnown():
		return Null(plan)
	case HasMembers(plan):
		merged, given := MembersOf(plan), MembersOf(actual)
		for name, planned := range merged {
			merged[name] = AsPlanned(planned, given[name])
		}
		return tftypes.NewValue(plan.Type(), merged)
	}
	merged, given := ElementsOf(plan), ElementsOf(actual)
	for i, planned := range merged {
		at := i
		if IsSetType(plan) {
			at = slices.IndexFunc(given, func(element tftypes.Value) bool { return couldBecome(planned, element) })
		}
		merged[i] = AsPlanned(planned, ElementAt(given, at))
	}
	return tftypes.NewValue(plan.Type(), merged)
}

// WithoutUnknowns makes each unknown value null.
func WithoutUnknowns(value tftypes.Value) tftypes.Value { return AsPlanned(value, tftypes.Value{}) }

// couldBecome finds a set's element again, which has no index to go by.
func couldBecome(planned, actual tftypes.Value) bool {
	if !planned.IsKnown() || IsEmpty(planned) && IsEmpty(actual) {
		return true
	}
	if !HasMembers(planned) {
		return AsPlanned(planned, actual).Equal(actual)
	}
	return maps.EqualFunc(MembersOf(planned), MembersOf(actual), couldBecome)
}

// IsEmpty is true of null, and of a string or a collection with nothing in it.
func IsEmpty(value tftypes.Value) bool {
	var text string
	switch value.Type().(type) {
	case tftypes.List, tftypes.Set, tftypes.Map:
		return value.IsKnown() && len(ElementsOf(value))+len(MembersOf(value)) == 0
	}
	return value.IsNull() || value.As(&text) == nil && text == ""
}

// IsBlank is true of "", which the official provider takes for an omitted argument.
func IsBlank(value tftypes.Value) bool { return value.Equal(tftypes.NewValue(tftypes.String, "")) }

// ValueAt reports false if the value has no such path.
func ValueAt(root tftypes.Value, path *tftypes.AttributePath) (tftypes.Value, bool) {
	found, _, err := tftypes.WalkAttributePath(root, path)
	value, ok := found.(tftypes.Value)
	return value, ok && err == nil
}

// Null has the type of the given value.
func Null(like tftypes.Value) tftypes.Value { return tftypes.NewValue(like.Type(), nil) }

// Unknown has the type of the given value.
func Unknown(like tftypes.Value) tftypes.Value {
	return tftypes.NewValue(like.Type(), tftypes.UnknownValue)
}

// StringOf is empty unless the value is a string that is set.
func StringOf(value tftypes.Value) (text string) {
	if !IsPresent(value) || value.As(&text) != nil {
		return ""
	}
	return text
}

// WithMembers gives a copy of the object in which some members are replaced.
func WithMembers(object tftypes.Value, replacements Members) tftypes.Value {
	all := MembersOf(object)
	maps.Copy(all, replacements)
	return tftypes.NewValue(object.Type(), all)
}

// Narrowed drops the members that the type lacks.
func Narrowed(object tftypes.Value, typ tftypes.Type) tftypes.Value {
	target, _ := typ.(tftypes.Object)
	all := MembersOf(object)
	maps.DeleteFunc(all, func(name string, _ tftypes.Value) bool { return target.AttributeTypes[name] == nil })
	return tftypes.NewValue(typ, all)
}

// WithOnly makes each other member null.
func WithOnly(object tftypes.Value, kept string) tftypes.Value {
	all := MembersOf(object)
	for name, member := range all {
		if name != kept {
			all[name] = Null(member)
		}
	}
	return tftypes.NewValue(object.Type(), all)
}

// WithValueAt gives a copy of root with another value at the path.
func WithValueAt(root tftypes.Value, at *tftypes.AttributePath, replacement tftypes.Value) tftypes.Value {
	// Only the callback could fail.
	replaced, _ := tftypes.Transform(root, func(path *tftypes.AttributePath, value tftypes.Value) (tftypes.Value, error) {
		if path.Equal(at) {
			return replacement, nil
		}
		return value, nil
	})
	return replaced
}

// MapObjects passes an object, or each object of a collection, through change.
func MapObjects(value tftypes.Value, change func(tftypes.Value) tftypes.Value) tftypes.Value {
	switch {
	case !IsPresent(value):
		return value
	case IsObject(value):
		return change(value)
	case HasMembers(value):
		entries := MembersOf(value)
		for key, entry := range entries {
			entries[key] = MapObjects(entry, change)
		}
		return tftypes.NewValue(value.Type(), entries)
	}
	elements := ElementsOf(value)
	for i, element := range elements {
		elements[i] = MapObjects(element, change)
	}
	return tftypes.NewValue(value.Type(), elements)
}

// IsObject goes by the type, so it is true of a null object too.
func IsObject(value tftypes.Value) bool {
	_, ok := value.Type().(tftypes.Object)
	return ok
}

// IsPresent reports whether a value is neither null nor unknown.
func IsPresent(value tftypes.Value) bool {
	return value.Type() != nil && value.IsKnown() && !value.IsNull()
}

// IsSetType reports whether the value is of a set type.
func IsSetType(value tftypes.Value) bool {
	_, ok := value.Type().(tftypes.Set)
	return ok
}

// HasMembers reports whether the value is of an object type or a map type.
func HasMembers(value tftypes.Value) bool {
	switch value.Type().(type) {
	case tftypes.Object, tftypes.Map:
		return true
	}
	return false
}

// MembersOf copies those of an object or a map. Any other value has none.
func MembersOf(value tftypes.Value) (all Members) {
	if !IsPresent(value) || value.As(&all) != nil {
		return nil
	}
	return maps.Clone(all)
}

// ElementsOf copies those of a list or a set. Any other value has none.
func ElementsOf(value tftypes.Value) (elements []tftypes.Value) {
	if !IsPresent(value) || value.As(&elements) != nil {
		return nil
	}
	return slices.Clone(elements)
}

// ElementAt gives the zero value, which has no type, where there is none.
func ElementAt(elements []tftypes.Value, at int) tftypes.Value {
	if at < 0 || at >= len(elements) {
		return tftypes.Value{}
	}
	return elements[at]
}

// TextToHash is what the digest of a write-only value is taken of. As in the official provider, that is JSON for a list or a map.
func TextToHash(value tftypes.Value) string {
	var encoded []byte // Strings always encode.
	switch value.Type().(type) {
	case tftypes.List:
		texts := []string{}
		for _, element := range ElementsOf(value) {
			texts = append(texts, StringOf(element))
		}
		encoded, _ = json.Marshal(texts)
	case tftypes.Map:
		texts := map[string]string{}
		for key, entry := range MembersOf(value) {
			texts[key] = StringOf(entry)
		}
		encoded, _ = json.Marshal(texts)
	default:
		return StringOf(value)
	}
	return string(encoded)
}
