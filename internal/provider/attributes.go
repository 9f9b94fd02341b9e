package provider

import (
	"maps"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// attributes are those of one object, by name. Plans treat whole families of attributes
// by one rule, where a struct would have each of them listed once for every rule.
type attributes map[string]tftypes.Value

// attributesOf gives a copy of an object's attributes. A null object has none.
func attributesOf(object tftypes.Value) attributes {
	var members map[string]tftypes.Value
	_ = object.As(&members) // Callers pass known objects.
	return maps.Clone(members)
}

func (a attributes) object(like tftypes.Value) tftypes.Value {
	return tftypes.NewValue(like.Type(), map[string]tftypes.Value(a))
}

// text, flag and the other getters give the zero value for null and unknown.
func (a attributes) text(name string) (text string) {
	if a.has(name) {
		_ = a[name].As(&text)
	}
	return text
}

func (a attributes) flag(name string) (flag bool) {
	if !a.has(name) {
		return false
	}
	_ = a[name].As(&flag)
	return flag
}

func (a attributes) has(name string) bool {
	value, ok := a[name]
	return ok && value.IsKnown() && !value.IsNull()
}

func (a attributes) unknown(name string) bool {
	value, ok := a[name]
	return ok && !value.IsKnown()
}

func (a attributes) elements(name string) (elements []tftypes.Value) {
	if a.has(name) {
		_ = a[name].As(&elements)
	}
	return elements
}

func (a attributes) texts(name string) []string {
	var texts []string
	if a.has(name) {
		// Nomad tells an empty list from none.
		texts = []string{}
	}
	for _, element := range a.elements(name) {
		if text := (attributes{"": element}); text.has("") {
			texts = append(texts, text.text(""))
		}
	}
	return texts
}

// textMap leaves out null values, and gives nil for unknown ones.
func (a attributes) textMap(name string) map[string]*string {
	entries, texts := a.child(name), map[string]*string{}
	for key := range entries {
		if entries.has(key) {
			texts[key] = new(entries.text(key))
		} else if entries.unknown(key) {
			texts[key] = nil
		}
	}
	return texts
}

// child gives the members of an object or a map.
func (a attributes) child(name string) attributes {
	if !a.has(name) {
		return nil
	}
	return attributesOf(a[name])
}

// blocks gives the members of each object in a list.
func (a attributes) blocks(name string) []attributes {
	var blocks []attributes
	for _, element := range a.elements(name) {
		blocks = append(blocks, attributes{"": element}.child(""))
	}
	return blocks
}

func (a attributes) block(name string) attributes {
	for _, block := range a.blocks(name) {
		return block
	}
	return nil
}

// set takes what tftypes.NewValue does for the attribute's type. Nil is null.
func (a attributes) set(name string, value any) { a[name] = tftypes.NewValue(a[name].Type(), value) }

func (a attributes) setUnknown(names ...string) {
	for _, name := range names {
		a.set(name, tftypes.UnknownValue)
	}
}

func (a attributes) take(from attributes, names ...string) {
	for _, name := range names {
		a[name] = from[name]
	}
}
