package lifecycle

import (
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

type members = map[string]tftypes.Value

// AsPlanned is the plan with its unknown values taken from actual, or null where that has none.
// Terraform wants each known value stored as it was planned. The next refresh brings the live one.
func AsPlanned(plan, actual tftypes.Value) tftypes.Value {
	switch {
	case plan.IsFullyKnown():
		return plan
	case !plan.IsKnown() && actual.Type() != nil && actual.IsKnown():
		return withoutUnknowns(actual)
	case !plan.IsKnown():
		return null(plan)
	case hasMembers(plan):
		merged, given := membersOf(plan), membersOf(actual)
		for name, planned := range merged {
			merged[name] = AsPlanned(planned, given[name])
		}
		return tftypes.NewValue(plan.Type(), merged)
	}
	merged, given := elementsOf(plan), elementsOf(actual)
	for i, planned := range merged {
		at := i
		if isSetType(plan) {
			at = slices.IndexFunc(given, func(element tftypes.Value) bool { return couldBecome(planned, element) })
		}
		merged[i] = AsPlanned(planned, elementAt(given, at))
	}
	return tftypes.NewValue(plan.Type(), merged)
}

func withoutUnknowns(value tftypes.Value) tftypes.Value { return AsPlanned(value, tftypes.Value{}) }

// couldBecome finds a set's element again, which has no index to go by.
func couldBecome(planned, actual tftypes.Value) bool {
	if !planned.IsKnown() || IsEmpty(planned) && IsEmpty(actual) {
		return true
	}
	if !hasMembers(planned) {
		return AsPlanned(planned, actual).Equal(actual)
	}
	return maps.EqualFunc(membersOf(planned), membersOf(actual), couldBecome)
}

// IsEmpty is true of null, and of a string or a collection with nothing in it.
func IsEmpty(value tftypes.Value) bool {
	var text string
	switch value.Type().(type) {
	case tftypes.List, tftypes.Set, tftypes.Map:
		return value.IsKnown() && len(elementsOf(value))+len(membersOf(value)) == 0
	}
	return value.IsNull() || value.As(&text) == nil && text == ""
}

// isBlank is true of "", which the official provider takes for an omitted argument.
func isBlank(value tftypes.Value) bool { return value.Equal(tftypes.NewValue(tftypes.String, "")) }

// ValueAt reports false if the value has no such path.
func ValueAt(root tftypes.Value, path *tftypes.AttributePath) (tftypes.Value, bool) {
	found, _, err := tftypes.WalkAttributePath(root, path)
	value, ok := found.(tftypes.Value)
	return value, ok && err == nil
}

func null(like tftypes.Value) tftypes.Value { return tftypes.NewValue(like.Type(), nil) }

func unknown(like tftypes.Value) tftypes.Value {
	return tftypes.NewValue(like.Type(), tftypes.UnknownValue)
}

// stringOf is empty unless the value is a string that is set.
func stringOf(value tftypes.Value) (text string) {
	if !isPresent(value) || value.As(&text) != nil {
		return ""
	}
	return text
}

func withMembers(object tftypes.Value, replacements members) tftypes.Value {
	all := membersOf(object)
	maps.Copy(all, replacements)
	return tftypes.NewValue(object.Type(), all)
}

// narrowed drops the members that the type lacks.
func narrowed(object tftypes.Value, typ tftypes.Type) tftypes.Value {
	target, _ := typ.(tftypes.Object)
	all := membersOf(object)
	maps.DeleteFunc(all, func(name string, _ tftypes.Value) bool { return target.AttributeTypes[name] == nil })
	return tftypes.NewValue(typ, all)
}

// withOnly makes each other member null.
func withOnly(object tftypes.Value, kept string) tftypes.Value {
	all := membersOf(object)
	for name, member := range all {
		if name != kept {
			all[name] = null(member)
		}
	}
	return tftypes.NewValue(object.Type(), all)
}

func withValueAt(root tftypes.Value, at *tftypes.AttributePath, replacement tftypes.Value) tftypes.Value {
	// Only the callback could fail.
	replaced, _ := tftypes.Transform(root, func(path *tftypes.AttributePath, value tftypes.Value) (tftypes.Value, error) {
		if path.Equal(at) {
			return replacement, nil
		}
		return value, nil
	})
	return replaced
}

// mapObjects passes an object, or each object of a collection, through change.
func mapObjects(value tftypes.Value, change func(tftypes.Value) tftypes.Value) tftypes.Value {
	switch {
	case !isPresent(value):
		return value
	case isObject(value):
		return change(value)
	case hasMembers(value):
		entries := membersOf(value)
		for key, entry := range entries {
			entries[key] = mapObjects(entry, change)
		}
		return tftypes.NewValue(value.Type(), entries)
	}
	elements := elementsOf(value)
	for i, element := range elements {
		elements[i] = mapObjects(element, change)
	}
	return tftypes.NewValue(value.Type(), elements)
}

func isObject(value tftypes.Value) bool {
	_, ok := value.Type().(tftypes.Object)
	return ok
}

func isPresent(value tftypes.Value) bool {
	return value.Type() != nil && value.IsKnown() && !value.IsNull()
}

func isSetType(value tftypes.Value) bool {
	_, ok := value.Type().(tftypes.Set)
	return ok
}

func hasMembers(value tftypes.Value) bool {
	switch value.Type().(type) {
	case tftypes.Object, tftypes.Map:
		return true
	}
	return false
}

// membersOf copies those of an object or a map. Any other value has none.
func membersOf(value tftypes.Value) (all members) {
	if !isPresent(value) || value.As(&all) != nil {
		return nil
	}
	return maps.Clone(all)
}

// elementsOf copies those of a list or a set. Any other value has none.
func elementsOf(value tftypes.Value) (elements []tftypes.Value) {
	if !isPresent(value) || value.As(&elements) != nil {
		return nil
	}
	return slices.Clone(elements)
}

// elementAt gives the zero value, which has no type, where there is none.
func elementAt(elements []tftypes.Value, at int) tftypes.Value {
	if at < 0 || at >= len(elements) {
		return tftypes.Value{}
	}
	return elements[at]
}
