package generic

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

// The attribute job_id of a lookup is the field JobID of its model, at any depth. Fields without an attribute are left out.
// An omitted argument comes as its zero value. A result is null only if its field is a nil pointer, or a null of the framework.
// As in the official provider, a struct is a list of one entry, which is empty for a nil pointer.

// fieldIndexes has the fields of each struct type, by their names in lower case.
var fieldIndexes sync.Map

func findField(model reflect.Type, attribute string) (field reflect.StructField, found bool) {
	kept, _ := fieldIndexes.Load(model)
	fields, isKept := kept.(map[string]reflect.StructField)
	if !isKept {
		fields = map[string]reflect.StructField{}
		for _, field := range reflect.VisibleFields(model) {
			if field.IsExported() && !field.Anonymous {
				fields[strings.ToLower(field.Name)] = field
			}
		}
		fieldIndexes.Store(model, fields)
	}
	field, found = fields[strings.ReplaceAll(attribute, "_", "")]
	return field, found
}

// fieldOf gives the zero Value if the model has no such field.
func fieldOf(model reflect.Value, attribute string) reflect.Value {
	if field, found := findField(model.Type(), attribute); found {
		return model.FieldByIndex(field.Index)
	}
	return reflect.Value{}
}

func decodeFields(ctx context.Context, config tfsdk.Config, model reflect.Value) error {
	for name, value := range tfvalue.MembersOf(config.Raw) {
		field := fieldOf(model, name)
		if !field.IsValid() {
			continue
		}
		if field.Type().Implements(reflect.TypeFor[attr.Value]()) {
			typ, _ := config.Schema.TypeAtPath(ctx, path.Root(name)) // The name comes from that schema.
			decoded, err := typ.ValueFromTerraform(ctx, value)
			if err != nil {
				return err
			}
			field.Set(reflect.ValueOf(decoded))
		} else if !value.IsNull() {
			if err := value.As(field.Addr().Interface()); err != nil {
				return err
			}
		}
	}
	return nil
}

func encodeField(ctx context.Context, typ tftypes.Type, field reflect.Value) tftypes.Value {
	if value, ok := reflect.TypeAssert[attr.Value](field); ok {
		raw, _ := value.ToTerraformValue(ctx) // The framework has checked the value.
		return raw
	}

	field = reflect.Indirect(field)
	switch typ := typ.(type) {
	case tftypes.List:
		return tftypes.NewValue(typ, encodeElements(ctx, typ.ElementType, field))
	case tftypes.Set:
		distinct := map[string]tftypes.Value{}
		for _, element := range encodeElements(ctx, typ.ElementType, field) {
			distinct[element.String()] = element
		}
		return tftypes.NewValue(typ, slices.AppendSeq([]tftypes.Value{}, maps.Values(distinct)))
	}

	switch {
	case !field.IsValid():
		return tftypes.NewValue(typ, nil)
	case field.Kind() == reflect.String:
		return tftypes.NewValue(typ, field.String())
	case field.Kind() == reflect.Bool:
		return tftypes.NewValue(typ, field.Bool())
	case field.CanInt():
		return tftypes.NewValue(typ, field.Int())
	case field.CanUint():
		return tftypes.NewValue(typ, field.Uint())
	}
	return tftypes.NewValue(typ, encodeMembers(ctx, typ, field))
}

func encodeElements(ctx context.Context, typ tftypes.Type, field reflect.Value) []tftypes.Value {
	elements := []tftypes.Value{}
	if field.Kind() == reflect.Struct {
		return append(elements, encodeField(ctx, typ, field))
	}
	for i := 0; field.IsValid() && i < field.Len(); i++ {
		elements = append(elements, encodeField(ctx, typ, field.Index(i)))
	}
	return elements
}

func encodeMembers(ctx context.Context, typ tftypes.Type, field reflect.Value) tfvalue.Members {
	members := tfvalue.Members{}
	switch typ := typ.(type) {
	case tftypes.Map:
		for key, entry := range field.Seq2() {
			members[key.String()] = encodeField(ctx, typ.ElementType, entry)
		}
	case tftypes.Object:
		for name, member := range typ.AttributeTypes {
			members[name] = encodeField(ctx, member, fieldOf(field, name))
		}
	}
	return members
}
