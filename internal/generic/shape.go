package generic

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/defaults"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

// A shape is what the schema says of an attribute or a block, and of all that is nested in it.
type shape struct {
	// An argument can be configured. A block is one.
	argument, computed, writeOnly, sensitive bool
	// hasDefault is also true of a default that is null, for which fallback is nil.
	hasDefault bool
	fallback   attr.Value
	// versioned is true of a write-only value whose version, if it is omitted, follows the value.
	versioned bool
	// hasOwnRule is true if a plan modifier of ours may give it a value.
	hasOwnRule bool
	// nested is nil unless the value is an object, or a collection of objects.
	nested map[string]shape
}

// shapeOf counts what only the provider reads as write-only: it is never sent, so its change needs no write.
func shapeOf(s schema.Schema, localArguments []string) shape {
	root := objectShape(s.Attributes, s.Blocks)
	if _, ok := root.nested[timeoutsBlock]; ok {
		root.nested[timeoutsBlock] = shape{argument: true, writeOnly: true, nested: map[string]shape{}}
	}
	for _, name := range localArguments {
		if local, ok := root.nested[name]; ok {
			local.writeOnly = true
			root.nested[name] = local
		}
	}
	return root
}

// The framework does not export the types of nested attributes and blocks, hence the type parameters.
func objectShape[A schema.Attribute, B schema.Block](attributes map[string]A, blocks map[string]B) shape {
	object := shape{argument: true, nested: map[string]shape{}}
	for name, attribute := range attributes {
		object.nested[name] = attributeShape(attribute)
	}
	for name, value := range object.nested {
		if version := object.nested[name+versionSuffix]; value.writeOnly && version.computed {
			// It is not Nomad's to choose.
			value.versioned, version.hasDefault = true, true
			object.nested[name], object.nested[name+versionSuffix] = value, version
		}
	}
	for name, block := range blocks {
		object.nested[name] = blockShape(block)
	}
	return object
}

func blockShape(block schema.Block) shape {
	return objectShape(block.GetNestedObject().GetAttributes(), block.GetNestedObject().GetBlocks())
}

func attributeShape(attribute schema.Attribute) shape {
	s := shape{
		argument: attribute.IsRequired() || attribute.IsOptional(), computed: attribute.IsComputed(), writeOnly: attribute.IsWriteOnly(),
	}
	s.sensitive, s.hasOwnRule = attribute.IsSensitive(), hasOwnRule(attribute)
	if field := reflect.ValueOf(attribute).FieldByName("Default"); field.IsValid() && !field.IsNil() {
		s.hasDefault, s.fallback = true, primitiveDefault(attribute)
	}
	if nested, ok := attribute.(schema.NestedAttribute); ok {
		s.nested = objectShape(nested.GetNestedObject().GetAttributes(), map[string]schema.Block{}).nested
	}
	return s
}

func primitiveDefault(attribute schema.Attribute) attr.Value {
	ctx := context.Background()
	switch attribute := attribute.(type) {
	case schema.StringAttribute:
		var resp defaults.StringResponse
		attribute.Default.DefaultString(ctx, defaults.StringRequest{}, &resp)
		return resp.PlanValue
	case schema.BoolAttribute:
		var resp defaults.BoolResponse
		attribute.Default.DefaultBool(ctx, defaults.BoolRequest{}, &resp)
		return resp.PlanValue
	case schema.Int64Attribute:
		var resp defaults.Int64Response
		attribute.Default.DefaultInt64(ctx, defaults.Int64Request{}, &resp)
		return resp.PlanValue
	}
	return nil
}

// chosenByNomad is true of an argument that, when it is omitted, has no value but the one that Nomad gives it.
func (s shape) chosenByNomad() bool { return s.argument && s.computed && !s.hasDefault }

// rewrite passes each attribute and block through change, the outer ones first.
func (s shape) rewrite(value tftypes.Value, change func(shape, tftypes.Value) tftypes.Value) tftypes.Value {
	value = change(s, value)
	if s.nested == nil {
		return value
	}
	return tfvalue.MapObjects(value, func(object tftypes.Value) tftypes.Value {
		all := tfvalue.MembersOf(object)
		for name, nested := range s.nested {
			all[name] = nested.rewrite(all[name], change)
		}
		return tftypes.NewValue(object.Type(), all)
	})
}

// arguments leaves only what can be configured, and is both sent and kept.
func (s shape) arguments(value tftypes.Value) tftypes.Value {
	return s.rewrite(value, func(s shape, value tftypes.Value) tftypes.Value {
		if !s.argument || s.writeOnly {
			return tfvalue.Null(value)
		}
		return value
	})
}

// withoutSecrets empties a sensitive map that is set, so that generated configuration keeps a line for it,
// and drops any other sensitive value.
func (s shape) withoutSecrets(value tftypes.Value) tftypes.Value {
	return s.rewrite(value, func(s shape, value tftypes.Value) tftypes.Value {
		if _, isMap := value.Type().(tftypes.Map); s.sensitive && isMap && tfvalue.IsPresent(value) {
			return tftypes.NewValue(value.Type(), tfvalue.Members{})
		} else if s.sensitive {
			return tfvalue.Null(value)
		}
		return value
	})
}

// withUnknownResults makes unknown all that cannot be configured.
func (s shape) withUnknownResults(value tftypes.Value) tftypes.Value {
	return s.rewrite(value, func(s shape, value tftypes.Value) tftypes.Value {
		if !s.argument {
			return tfvalue.Unknown(value)
		}
		return value
	})
}

// withDefaults fills in what an import, or a state from before an argument existed, has left null.
func (s shape) withDefaults(value tftypes.Value) tftypes.Value {
	return s.rewrite(value, func(s shape, value tftypes.Value) tftypes.Value {
		if s.fallback != nil && value.IsNull() {
			value, _ = s.fallback.ToTerraformValue(context.Background()) // A primitive always converts.
		}
		return value
	})
}

// withoutBlocks can be decoded whatever is unknown: a model holds nested objects in plain slices and pointers.
func (s shape) withoutBlocks(root tftypes.Value) tftypes.Value {
	all := tfvalue.MembersOf(root)
	for name, nested := range s.nested {
		if nested.nested != nil {
			all[name] = tfvalue.Null(all[name])
		}
	}
	return tftypes.NewValue(root.Type(), all)
}

// blank is a root in which each attribute is unknown, and there are no blocks.
func (s shape) blank(typ tftypes.Type) tftypes.Value {
	object, _ := typ.(tftypes.Object)
	all := tfvalue.Members{}
	for name, attribute := range object.AttributeTypes {
		all[name] = tftypes.NewValue(attribute, tftypes.UnknownValue)
	}
	return s.withoutBlocks(tftypes.NewValue(typ, all))
}

// withWriteOnly takes the write-only values, which a plan never holds, from the configuration. A set cannot have any.
func (s shape) withWriteOnly(plan, config tftypes.Value) tftypes.Value {
	if s.writeOnly {
		return config
	}
	return s.zip(tftypes.NewAttributePath(), plan, []tftypes.Value{config},
		func(s shape, _ *tftypes.AttributePath, plan tftypes.Value, others []tftypes.Value) tftypes.Value {
			return s.withWriteOnly(plan, others[0])
		})
}

// zip passes each attribute and block directly inside value through change, with its counterparts in others.
// It leaves alone an object that lacks one, as each in a set does.
func (s shape) zip(
	at *tftypes.AttributePath, value tftypes.Value, others []tftypes.Value,
	change func(s shape, at *tftypes.AttributePath, value tftypes.Value, others []tftypes.Value) tftypes.Value,
) tftypes.Value {
	lacksCounterpart := slices.ContainsFunc(others, func(other tftypes.Value) bool { return !tfvalue.IsPresent(other) })
	if s.nested == nil || !tfvalue.IsPresent(value) || tfvalue.IsSetType(value) || lacksCounterpart {
		return value
	}
	counterparts := func(pick func(tftypes.Value) tftypes.Value) (picked []tftypes.Value) {
		for _, other := range others {
			picked = append(picked, pick(other))
		}
		return picked
	}
	if !tfvalue.HasMembers(value) {
		elements := tfvalue.ElementsOf(value)
		for i, element := range elements {
			elements[i] = s.zip(at.WithElementKeyInt(i), element,
				counterparts(func(other tftypes.Value) tftypes.Value { return tfvalue.ElementAt(tfvalue.ElementsOf(other), i) }), change)
		}
		return tftypes.NewValue(value.Type(), elements)
	}
	all := tfvalue.MembersOf(value)
	for name, member := range all {
		theirs := counterparts(func(other tftypes.Value) tftypes.Value { return tfvalue.MembersOf(other)[name] })
		if !tfvalue.IsObject(value) {
			all[name] = s.zip(at.WithElementKeyString(name), member, theirs, change)
		} else if nested, ok := s.nested[name]; ok {
			all[name] = change(nested, at.WithAttributeName(name), member, theirs)
		}
	}
	return tftypes.NewValue(value.Type(), all)
}

// differences names where a and b differ, as deep as a block that there is at most one of.
func (s shape) differences(name string, a, b tftypes.Value) (names []string) {
	if a.Equal(b) {
		return nil
	}
	if first, second := soleObject(a), soleObject(b); s.nested != nil && first != nil && second != nil {
		for _, inner := range slices.Sorted(maps.Keys(s.nested)) {
			ours, theirs := first[inner], second[inner]
			if ours.Type() == nil && !tfvalue.IsEmpty(theirs) || theirs.Type() == nil && !tfvalue.IsEmpty(ours) {
				names = append(names, strings.TrimPrefix(name+"."+inner, "."))
			} else if ours.Type() != nil && theirs.Type() != nil {
				names = append(names, s.nested[inner].differences(strings.TrimPrefix(name+"."+inner, "."), ours, theirs)...)
			}
		}
	}
	if len(names) == 0 {
		return []string{name}
	}
	return names
}

// soleObject gives the members of an object, or of a list's only one. It is empty for none, and nil for several.
func soleObject(value tftypes.Value) tfvalue.Members {
	elements := tfvalue.ElementsOf(value)
	switch {
	case tfvalue.IsObject(value) && tfvalue.IsPresent(value):
		return tfvalue.MembersOf(value)
	case len(elements) == 1:
		return tfvalue.MembersOf(elements[0])
	case value.IsKnown() && tfvalue.IsEmpty(value):
		return tfvalue.Members{}
	}
	return nil
}
