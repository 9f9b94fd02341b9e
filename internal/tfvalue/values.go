package tfvalue

import (
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

// IsSet reports whether a value is neither null nor unknown.
func IsSet(value attr.Value) bool { return !value.IsNull() && !value.IsUnknown() }

// IsWhollyKnown also looks at the elements.
func IsWhollyKnown(collection Collection) bool {
	return !collection.IsUnknown() && !slices.ContainsFunc(collection.Elements(), attr.Value.IsUnknown)
}

// A Collection is a list or a set.
type Collection interface {
	attr.Value
	Elements() []attr.Value
}

// Strings gives the elements that are set. It is nil unless the collection is set: Nomad tells an empty list from none.
func Strings(collection Collection) []string {
	if !IsSet(collection) {
		return nil
	}
	texts := []string{}
	for _, element := range collection.Elements() {
		if text, ok := element.(types.String); ok && IsSet(text) {
			texts = append(texts, text.ValueString())
		}
	}
	return texts
}

// StringMap gives the entries that are set.
func StringMap(entries types.Map) map[string]string {
	texts := map[string]string{}
	for key, element := range entries.Elements() {
		if text, ok := element.(types.String); ok && IsSet(text) {
			texts[key] = text.ValueString()
		}
	}
	return texts
}

// BoolMap gives the entries that are set.
func BoolMap(entries types.Map) map[string]bool {
	switches := map[string]bool{}
	for key, element := range entries.Elements() {
		if on, ok := element.(types.Bool); ok && IsSet(on) {
			switches[key] = on.ValueBool()
		}
	}
	return switches
}

// TextOrNull is null for an empty text.
func TextOrNull(text string) types.String {
	if text == "" {
		return types.StringNull()
	}
	return types.StringValue(text)
}

// ListValue is never null.
func ListValue(texts []string) types.List {
	return types.ListValueMust(types.StringType, stringValues(texts))
}

// SetValue is never null.
func SetValue(texts []string) types.Set {
	return types.SetValueMust(types.StringType, stringValues(slices.Compact(slices.Sorted(slices.Values(texts)))))
}

// MapValue is never null.
func MapValue(entries map[string]string) types.Map {
	values := make(map[string]attr.Value, len(entries))
	for key, text := range entries {
		values[key] = types.StringValue(text)
	}
	return types.MapValueMust(types.StringType, values)
}

// MapOrNull is null for a map without entries.
func MapOrNull(entries map[string]string) types.Map {
	if len(entries) == 0 {
		return types.MapNull(types.StringType)
	}
	return MapValue(entries)
}

func stringValues(texts []string) []attr.Value {
	values := make([]attr.Value, len(texts))
	for i, text := range texts {
		values[i] = types.StringValue(text)
	}
	return values
}
