package job

import (
	"context"
	"reflect"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
)

// A modelField is where the model holds an attribute.
type modelField struct {
	name  string
	index []int
	typ   attr.Type
}

// modelFields are looked up once. The framework's Get and Set compile a regular expression for each field at each call.
var modelFields = sync.OnceValue(func() (fields []modelField) {
	object, _ := resourceSchema().Type().(attr.TypeWithAttributeTypes)
	for _, field := range reflect.VisibleFields(reflect.TypeFor[jobModel]()) {
		if name := field.Tag.Get("tfsdk"); name != "" {
			fields = append(fields, modelField{name, field.Index, object.AttributeTypes()[name]})
		}
	}
	return fields
})

// decode takes a configuration, a plan or a state that is not null.
func decode(ctx context.Context, from tftypes.Value, diagnostics *diag.Diagnostics) (m jobModel) {
	var members map[string]tftypes.Value
	err := from.As(&members)
	for _, field := range modelFields() {
		var value attr.Value
		if err == nil {
			value, err = field.typ.ValueFromTerraform(ctx, members[field.name])
		}
		if err != nil {
			diagnostics.Append(session.Explain(err)...)
			return m
		}
		reflect.ValueOf(&m).Elem().FieldByIndex(field.index).Set(reflect.ValueOf(value))
	}
	m.hcl2Unknown = m.HCL2.IsUnknown()
	for _, element := range m.HCL2.Elements() {
		if m.hcl2Unknown = element.IsUnknown(); !m.hcl2Unknown {
			diagnostics.Append(tfsdk.ValueAs(ctx, element, &m.hcl2)...)
		}
	}
	return m
}

// encode is for a model that decode has made. After an error, the target stays as it was.
func (m jobModel) encode(ctx context.Context, target *tftypes.Value) diag.Diagnostics {
	members, fields := map[string]tftypes.Value{}, reflect.ValueOf(m)
	for _, field := range modelFields() {
		value, _ := reflect.TypeAssert[attr.Value](fields.FieldByIndex(field.index))
		var err error
		if members[field.name], err = value.ToTerraformValue(ctx); err != nil {
			return session.Explain(err)
		}
	}
	if err := tftypes.ValidateValue(resourceType(), members); err != nil {
		return session.Explain(err)
	}
	*target = tftypes.NewValue(resourceType(), members)
	return nil
}
