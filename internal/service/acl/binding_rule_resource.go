package acl

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/lifecycle"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/nomad"
)

// BindingRuleResource is nomad_acl_binding_rule.
var BindingRuleResource = lifecycle.NewResource(lifecycle.Spec[bindingRule, nomad.BindingRule]{
	Name: "acl_binding_rule", Schema: bindingRuleSchema, Store: nomad.BindingRules, Identity: lifecycle.ServerAssigned(), Check: nomad.CheckBindingRule,
	Catalog: nomad.BindingRuleCatalog,
	Listing: &lifecycle.Listing{Find: nomad.FindBindingRules, Description: "Finds ACL binding rules."},
})

func bindingRuleSchema(context.Context) schema.Schema {
	const replaced = "A change to `management` replaces the rule."
	bindType := lifecycle.RequiredString("What a login gets: a `role`, a `policy` or a `management` token. "+replaced, stringvalidator.OneOf("role", "policy", nomad.Management))
	bindType.PlanModifiers = append(bindType.PlanModifiers, stringplanmodifier.RequiresReplaceIf(replaceIfManagement, replaced, replaced))
	return schema.Schema{
		MarkdownDescription: "An ACL binding rule: what a login through an auth method may do.",
		Attributes: map[string]schema.Attribute{
			"auth_method": lifecycle.ForcesReplacement(lifecycle.RequiredString("The name of the auth method, which has to exist. A change replaces the rule.", isName)),
			"description": lifecycle.NullableString("A description of the rule, shown in Nomad's CLI. At most 256 bytes.", isDescription),
			"selector":    lifecycle.NullableString("Which logins the rule applies to, such as `engineering in list.teams`. Default: all."),
			"bind_type":   bindType,
			"bind_name":   lifecycle.OptionalString("The name of the role or policy. It may hold a claim, written as `team-$${value.team}`. `management` takes none."),
		},
	}
}

func replaceIfManagement(ctx context.Context, req planmodifier.StringRequest, resp *stringplanmodifier.RequiresReplaceIfFuncResponse) {
	var name types.String
	resp.Diagnostics.Append(req.Plan.GetAttribute(ctx, path.Root("bind_name"), &name)...)
	resp.RequiresReplace = mayBecomeManagement(req.StateValue, req.PlanValue, name)
}

// mayBecomeManagement decides at plan, since an update may not become a replacement at apply.
func mayBecomeManagement(before, after, bindName types.String) bool {
	return before.ValueString() != nomad.Management && (after.ValueString() == nomad.Management || after.IsUnknown() && bindName.ValueString() == "")
}

type bindingRule struct {
	AuthMethod  types.String `tfsdk:"auth_method"`
	Description types.String `tfsdk:"description"`
	Selector    types.String `tfsdk:"selector"`
	BindType    types.String `tfsdk:"bind_type"`
	BindName    types.String `tfsdk:"bind_name"`
}

func (m *bindingRule) ToAPI() (nomad.BindingRule, error) {
	return nomad.BindingRule{
		AuthMethod: m.AuthMethod.ValueString(), Description: m.Description.ValueString(), Selector: m.Selector.ValueString(),
		BindType: m.BindType.ValueString(), BindName: m.BindName.ValueString(),
	}, nil
}

func (m *bindingRule) FromAPI(r nomad.BindingRule) {
	*m = bindingRule{
		AuthMethod: types.StringValue(r.AuthMethod), Description: lifecycle.TextOrNull(r.Description), Selector: lifecycle.TextOrNull(r.Selector),
		BindType: types.StringValue(r.BindType), BindName: types.StringValue(r.BindName),
	}
}
