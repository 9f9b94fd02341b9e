package acl

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/generic"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfschema"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

// BindingRuleResource is nomad_acl_binding_rule.
var BindingRuleResource = generic.NewResource(generic.Definition[bindingRuleModel, store.BindingRule]{
	Name: "acl_binding_rule", Schema: bindingRuleSchema, Store: store.BindingRules, Identity: generic.ServerAssigned(),
	Catalog: store.BindingRuleCatalog,
	Rules:   generic.Rules[bindingRuleModel, store.BindingRule]{Check: store.CheckBindingRule, Replaces: becomesManagement},
	Listing: &generic.Listing{Find: store.BindingRuleCatalog.Find, Description: "Finds ACL binding rules."},
})

func bindingRuleSchema(context.Context) schema.Schema {
	bindType := tfschema.RequiredString("What a login gets: a `role`, a `policy` or a `management` token. "+
		"A change to `management` replaces the rule.",
		stringvalidator.OneOf("role", "policy", store.Management))
	return schema.Schema{
		MarkdownDescription: "An ACL binding rule: what a login through an auth method may do.",
		Attributes: map[string]schema.Attribute{
			"auth_method": tfschema.ForcesReplacement(tfschema.RequiredString("The name of the auth method, which has to exist. "+
				"A change replaces the rule.", isName)),
			"description": tfschema.NullableString("A description of the rule, shown in Nomad's CLI. At most 256 bytes.", isDescription),
			"selector": tfschema.NullableString("Which logins the rule applies to, such as `engineering in list.teams`. Default: all.",
				tfschema.StringRule("Invalid selector", store.CheckSelector)),
			"bind_type": bindType,
			"bind_name": tfschema.OptionalString("The name of the role or policy. It may hold a claim, " +
				"written as `team-$${value.team}`. `management` takes none."),
		},
	}
}

// becomesManagement needs a replacement, since Nomad takes an empty bind_name for the old one. Only such a rule has none.
func becomesManagement(before, after bindingRuleModel) []string {
	losesName := !after.BindName.IsUnknown() && after.BindName.ValueString() == ""
	if before.BindType.ValueString() != store.Management && (after.BindType.ValueString() == store.Management || losesName) {
		return []string{"bind_type"}
	}
	return nil
}

type bindingRuleModel struct {
	AuthMethod  types.String `tfsdk:"auth_method"`
	Description types.String `tfsdk:"description"`
	Selector    types.String `tfsdk:"selector"`
	BindType    types.String `tfsdk:"bind_type"`
	BindName    types.String `tfsdk:"bind_name"`
}

func (m *bindingRuleModel) ToAPI() (store.BindingRule, error) {
	return store.BindingRule{
		AuthMethod: m.AuthMethod.ValueString(), Description: m.Description.ValueString(), Selector: m.Selector.ValueString(),
		BindType: m.BindType.ValueString(), BindName: m.BindName.ValueString(),
	}, nil
}

func (m *bindingRuleModel) FromAPI(r store.BindingRule) {
	*m = bindingRuleModel{
		AuthMethod: types.StringValue(r.AuthMethod), Description: tfvalue.TextOrNull(r.Description),
		Selector: tfvalue.TextOrNull(r.Selector),
		BindType: types.StringValue(r.BindType), BindName: types.StringValue(r.BindName),
	}
}
