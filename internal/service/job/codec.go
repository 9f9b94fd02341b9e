package job

import (
	"context"
	"reflect"
	"slices"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/migrate"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

var resourceType = sync.OnceValue(func() tftypes.Object {
	object, _ := resourceSchema().Type().TerraformType(context.Background()).(tftypes.Object)
	return object
})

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

// noMatterToPlan are the arguments that only a wait or a destroy looks at. A plan is the same whether they are known or not.
var noMatterToPlan = []string{"timeouts", "failure_log_lines", "purge_on_destroy", "stop_children_on_destroy"}

// decode takes a configuration, a plan or a state. Of one that is null, each attribute is.
func decode(ctx context.Context, from tftypes.Value, diagnostics *diag.Diagnostics) jobModel {
	members := tfvalue.MembersOf(from)
	if err := migrate.UnparkGroups(members, replacementWarning); err != nil {
		diagnostics.Append(session.Explain(err)...)
		return jobModel{}
	}
	m, err := decodeMembers(ctx, members)
	diagnostics.Append(session.Explain(err)...)
	return m
}

// decodeMembers leaves null each attribute that it is not given.
func decodeMembers(ctx context.Context, members tfvalue.Members) (m jobModel, err error) {
	fields := reflect.ValueOf(&m).Elem()
	for _, field := range modelFields() {
		member, given := members[field.name]
		if !given {
			continue
		}
		value, err := field.typ.ValueFromTerraform(ctx, member)
		if err != nil {
			return m, err
		}
		fields.FieldByIndex(field.index).Set(reflect.ValueOf(value))
		m.hasUnknown = m.hasUnknown || !member.IsFullyKnown() && !slices.Contains(noMatterToPlan, field.name)
	}
	m.hcl2Unknown = !tfvalue.IsWhollyKnown(m.HCL2)
	if block, ok := soleBlock(m.HCL2); ok {
		m.hcl2 = decodeHCL2(block.Attributes())
	}
	return m, nil
}

// soleBlock reports false if there is none, or if it is unknown.
func soleBlock(blocks types.List) (types.Object, bool) {
	elements := blocks.Elements()
	if len(elements) == 0 {
		return types.Object{}, false
	}
	block, _ := elements[0].(types.Object)
	return block, tfvalue.IsSet(block)
}

func decodeHCL2(attributes attributeValues) (m hcl2Model) {
	m.Vars, _ = attributes["vars"].(types.Map)
	m.VarsWO, _ = attributes["vars_wo"].(types.Map)
	m.VarsWOVersion, _ = attributes["vars_wo_version"].(types.Int64)
	m.AllowFS, _ = attributes["allow_fs"].(types.Bool)
	m.BaseDir, _ = attributes["base_dir"].(types.String)
	return m
}

func (m *jobModel) valueOf(field modelField) attr.Value {
	value, _ := reflect.TypeAssert[attr.Value](reflect.ValueOf(m).Elem().FieldByIndex(field.index))
	return value
}

// encode is for a model that decode has made. After an error, the target stays as it was.
func (m jobModel) encode(ctx context.Context, target *tftypes.Value) diag.Diagnostics {
	members := tfvalue.Members{}
	for _, field := range modelFields() {
		member, err := m.valueOf(field).ToTerraformValue(ctx)
		if err != nil {
			return session.Explain(err)
		}
		members[field.name] = member
	}
	if err := tftypes.ValidateValue(resourceType(), members); err != nil {
		return session.Explain(err)
	}
	*target = tftypes.NewValue(resourceType(), members)
	return nil
}

// filledWith is a job in which each attribute is nil, or tftypes.UnknownValue.
func filledWith(value any) tftypes.Value {
	members := map[string]tftypes.Value{}
	for name, typ := range resourceType().AttributeTypes {
		members[name] = tftypes.NewValue(typ, value)
	}
	return tftypes.NewValue(resourceType(), members)
}
