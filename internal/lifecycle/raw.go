package lifecycle

import (
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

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

// ValueAt reports false if the value has no such path.
func ValueAt(root tftypes.Value, path *tftypes.AttributePath) (tftypes.Value, bool) {
	found, _, err := tftypes.WalkAttributePath(root, path)
	value, ok := found.(tftypes.Value)
	return value, ok && err == nil
}

func null(like tftypes.Value) tftypes.Value { return tftypes.NewValue(like.Type(), nil) }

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
func membersOf(value tftypes.Value) (members map[string]tftypes.Value) {
	if !isPresent(value) || value.As(&members) != nil {
		return nil
	}
	return maps.Clone(members)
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
