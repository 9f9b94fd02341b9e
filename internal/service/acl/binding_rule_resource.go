package acl

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/lifecycle"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/nomad"
)

// BindingRuleResource is nomad_acl_binding_rule.
var BindingRuleResource = lifecycle.NewResource(lifecycle.Spec[bindingRule, nomad.BindingRule]{
	Name: "acl_binding_rule", Schema: bindingRuleSchema, Store: nomad.BindingRules, Identity: lifecycle.ServerAssigned(), Check: nomad.CheckBindingRule,
	Catalog: nomad.BindingRuleCatalog, Replaces: becomesManagement,
	Listing: &lifecycle.Listing{Find: nomad.FindBindingRules, Description: "Finds ACL binding rules."},
})

func bindingRuleSchema(context.Context) schema.Schema {
	bindType := lifecycle.RequiredString("What a login gets: a `role`, a `policy` or a `management` token. "+
		"A change to `management` replaces the rule.",
		stringvalidator.OneOf("role", "policy", nomad.Management))
	return schema.Schema{
		MarkdownDescription: "An ACL binding rule: what a login through an auth method may do.",
		Attributes: map[string]schema.Attribute{
			"auth_method": lifecycle.ForcesReplacement(lifecycle.RequiredString("The name of the auth method, which has to exist. A change replaces the rule.", isName)),
			"description": lifecycle.NullableString("A description of the rule, shown in Nomad's CLI. At most 256 bytes.", isDescription),
			"selector": lifecycle.NullableString("Which logins the rule applies to, such as `engineering in list.teams`. Default: all.",
				lifecycle.StringRule("Invalid selector", nomad.CheckSelector)),
			"bind_type": bindType,
			"bind_name": lifecycle.OptionalString("The name of the role or policy. It may hold a claim, " +
				"written as `team-$${value.team}`. `management` takes none."),
		},
	}
}

// becomesManagement needs a replacement, since Nomad takes an empty bind_name for the old one. Only such a rule has none.
func becomesManagement(before, after bindingRule) []string {
	losesName := !after.BindName.IsUnknown() && after.BindName.ValueString() == ""
	if before.BindType.ValueString() != nomad.Management && (after.BindType.ValueString() == nomad.Management || losesName) {
		return []string{"bind_type"}
	}
	return nil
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
