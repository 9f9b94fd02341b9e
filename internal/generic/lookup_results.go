package generic

import (
	"fmt"
	"maps"
	"reflect"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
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

// A Set is a slice that Terraform sees as a set.
type Set[T any] []T

func (Set[T]) isSet() {}

func isSet(t reflect.Type) bool { return t.Implements(reflect.TypeFor[interface{ isSet() }]()) }

// attributes has those of the model that are described.
func (r Results) attributes(model reflect.Type) map[string]schema.Attribute {
	attributes := map[string]schema.Attribute{}
	for _, field := range reflect.VisibleFields(model) {
		if name := field.Tag.Get("tfsdk"); r[name] != "" {
			attributes[name] = r.attribute(name, field.Type)
		}
	}
	return attributes
}

func (r Results) attribute(path string, t reflect.Type) schema.Attribute {
	about := r[path]
	holdsObjects := t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Struct
	switch {
	case holdsObjects && isSet(t):
		return schema.SetNestedAttribute{Computed: true, MarkdownDescription: about, NestedObject: r.object(path, t.Elem())}
	case holdsObjects:
		return schema.ListNestedAttribute{Computed: true, MarkdownDescription: about, NestedObject: r.object(path, t.Elem())}
	case isSet(t):
		return schema.SetAttribute{Computed: true, MarkdownDescription: about, ElementType: elementType(t.Elem())}
	case t.Kind() == reflect.Slice:
		return schema.ListAttribute{Computed: true, MarkdownDescription: about, ElementType: elementType(t.Elem())}
	case t.Kind() == reflect.Map:
		return schema.MapAttribute{Computed: true, MarkdownDescription: about, ElementType: elementType(t.Elem())}
	}
	return map[attr.Type]schema.Attribute{
		types.StringType: schema.StringAttribute{Computed: true, MarkdownDescription: about},
		types.BoolType:   schema.BoolAttribute{Computed: true, MarkdownDescription: about},
		types.Int64Type:  schema.Int64Attribute{Computed: true, MarkdownDescription: about},
	}[elementType(t)]
}

func (r Results) object(path string, model reflect.Type) schema.NestedAttributeObject {
	attributes := map[string]schema.Attribute{}
	for _, field := range reflect.VisibleFields(model) {
		if name := field.Tag.Get("tfsdk"); name != "" {
			attributes[name] = r.attribute(path+"."+name, field.Type)
		}
	}
	return schema.NestedAttributeObject{Attributes: attributes}
}

func elementType(t reflect.Type) attr.Type {
	switch zero := reflect.Zero(t); {
	case t.Kind() == reflect.String, t == reflect.TypeFor[types.String]():
		return types.StringType
	case t.Kind() == reflect.Bool, t == reflect.TypeFor[types.Bool]():
		return types.BoolType
	case zero.CanInt(), zero.CanUint():
		return types.Int64Type
	case t.Kind() == reflect.Map:
		return types.MapType{ElemType: elementType(t.Elem())}
	}
	panic(fmt.Sprintf("a lookup's result cannot be a %s", t))
}
