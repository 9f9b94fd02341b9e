package generic

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfschema"
)

// Results are the descriptions of a lookup's computed attributes, whose types are those of the model's fields.
// The key of a nested one is its path, such as "policies.name".
type Results map[string]string

// With has the descriptions of both.
func (r Results) With(more Results) Results {
	all := maps.Clone(r)
	maps.Copy(all, more)
	return all
}

// WithNested adds a list or a set of objects, and the descriptions of their attributes.
func (r Results) WithNested(name, description string, members Results) Results {
	all := r.With(Results{name: description})
	for member, about := range members {
		all[name+"."+member] = about
	}
	return all
}

// attributes are those whose paths continue the prefix by one name.
func (r Results) attributes(prefix string, model reflect.Type, sets []string) map[string]schema.Attribute {
	attributes := map[string]schema.Attribute{}
	for path := range r {
		if name, isWithin := strings.CutPrefix(path, prefix); isWithin && !strings.Contains(name, ".") {
			field, found := findField(model, name)
			if !found {
				panic(fmt.Sprintf("%s has no field for the result %s", model, path))
			}
			attributes[name] = r.attribute(path, indirect(field.Type), sets)
		}
	}
	return attributes
}

func (r Results) attribute(path string, t reflect.Type, sets []string) schema.Attribute {
	about, isSet, element := r[path], slices.Contains(sets, path), t
	if t.Kind() == reflect.Slice || t.Kind() == reflect.Map {
		element = indirect(t.Elem())
	}

	if element.Kind() == reflect.Struct {
		object := schema.NestedAttributeObject{Attributes: r.attributes(path+".", element, sets)}
		switch {
		case isSet:
			return schema.SetNestedAttribute{Computed: true, MarkdownDescription: about, NestedObject: object}
		case t.Kind() == reflect.Map:
			return schema.MapNestedAttribute{Computed: true, MarkdownDescription: about, NestedObject: object}
		}
		return schema.ListNestedAttribute{Computed: true, MarkdownDescription: about, NestedObject: object}
	}
	switch {
	case isSet:
		return schema.SetAttribute{Computed: true, MarkdownDescription: about, ElementType: elementType(element)}
	case t.Kind() == reflect.Slice:
		return schema.ListAttribute{Computed: true, MarkdownDescription: about, ElementType: elementType(element)}
	case t.Kind() == reflect.Map:
		return schema.MapAttribute{Computed: true, MarkdownDescription: about, ElementType: elementType(element)}
	}
	return map[attr.Type]schema.Attribute{
		types.StringType: tfschema.ComputedString(about), types.BoolType: tfschema.ComputedBool(about),
		types.Int64Type: tfschema.ComputedNumber(about),
	}[elementType(t)]
}

func indirect(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return t
}

func elementType(t reflect.Type) attr.Type {
	switch zero := reflect.Zero(t); {
	case t.Kind() == reflect.String:
		return types.StringType
	case t.Kind() == reflect.Bool:
		return types.BoolType
	case zero.CanInt(), zero.CanUint():
		return types.Int64Type
	case t.Kind() == reflect.Map:
		return types.MapType{ElemType: elementType(t.Elem())}
	}
	panic(fmt.Sprintf("a lookup's result cannot be a %s", t))
}
