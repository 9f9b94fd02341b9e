package function

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/zclconf/go-cty/cty"
)

// Both directions give objects and tuples for all collections, as jsondecode does.

// fromTerraform takes a value that is wholly known.
func fromTerraform(value attr.Value) cty.Value {
	if value.IsNull() {
		return cty.NullVal(cty.DynamicPseudoType)
	}
	switch value := value.(type) {
	case types.Dynamic:
		return fromTerraform(value.UnderlyingValue())
	case types.String:
		return cty.StringVal(value.ValueString())
	case types.Bool:
		return cty.BoolVal(value.ValueBool())
	case types.Number:
		return cty.NumberVal(value.ValueBigFloat())
	case types.Object:
		return objectOf(value.Attributes())
	case types.Map:
		return objectOf(value.Elements())
	}
	var elements []cty.Value
	if sequence, ok := value.(interface{ Elements() []attr.Value }); ok {
		for _, element := range sequence.Elements() {
			elements = append(elements, fromTerraform(element))
		}
	}
	return cty.TupleVal(elements)
}

func objectOf(members map[string]attr.Value) cty.Value {
	converted := map[string]cty.Value{}
	for name, member := range members {
		converted[name] = fromTerraform(member)
	}
	return cty.ObjectVal(converted)
}

func toTerraform(ctx context.Context, value cty.Value) attr.Value {
	switch typ := value.Type(); {
	case value.IsNull():
		return types.DynamicNull()
	case typ == cty.String:
		return types.StringValue(value.AsString())
	case typ == cty.Bool:
		return types.BoolValue(value.True())
	case typ == cty.Number:
		return types.NumberValue(value.AsBigFloat())
	case typ.IsObjectType() || typ.IsMapType():
		memberTypes, members := map[string]attr.Type{}, map[string]attr.Value{}
		for name, member := range value.AsValueMap() {
			members[name] = toTerraform(ctx, member)
			memberTypes[name] = members[name].Type(ctx)
		}
		return types.ObjectValueMust(memberTypes, members)
	}
	elementTypes, elements := []attr.Type{}, []attr.Value{}
	for _, element := range value.Elements() {
		converted := toTerraform(ctx, element)
		elementTypes, elements = append(elementTypes, converted.Type(ctx)), append(elements, converted)
	}
	return types.TupleValueMust(elementTypes, elements)
}
