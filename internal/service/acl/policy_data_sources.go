package acl

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/lifecycle"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/nomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
)

// PolicyDataSource is nomad_acl_policy.
var PolicyDataSource = lookup("acl_policy", "Reads an ACL policy."+nullIfMissing, map[string]schema.Attribute{
	"name": schema.StringAttribute{
		Required: true, Validators: []validator.String{lifecycle.StringRule("Invalid name", nomad.CheckPolicyName)}, MarkdownDescription: "The policy's name.",
	},
	"id":          text("The same as `name`."),
	"description": text("The policy's description."),
	"rules":       text("The policy's rules, as they were written."),
}, readPolicy)

type policyLookup struct {
	ID          types.String `tfsdk:"id"`
	Name        types.String `tfsdk:"name"`
	Description types.String `tfsdk:"description"`
	Rules       types.String `tfsdk:"rules"`
}

func readPolicy(ctx context.Context, client cluster.Client, m *policyLookup) (*notice.Notice, error) {
	key := nomad.Key{Name: m.Name.ValueString()}
	live, err := nomad.Policies.Get(ctx, client, key)
	if err != nil {
		return nil, err
	}
	if live == nil {
		*m = policyLookup{}
		return lifecycle.Missing(nomad.Policies.Describe(key)), nil
	}
	m.ID, m.Description, m.Rules = m.Name, types.StringValue(live.Value.Description), types.StringValue(live.Value.Rules)
	return nil, nil
}

// PoliciesDataSource is nomad_acl_policies.
var PoliciesDataSource = lookup("acl_policies", "Lists ACL policies."+ownOnly, map[string]schema.Attribute{
	"prefix": prefix("What the policies' names begin with. Default: anything."),
	"id":     fixedID(),
	"policies": schema.ListAttribute{
		Computed: true, ElementType: objectOf(nil, "name", "description"), MarkdownDescription: "The `name` and `description` of each policy, in the order of their names.",
	},
}, readPolicies)

type policyList struct {
	ID       types.String   `tfsdk:"id"`
	Prefix   types.String   `tfsdk:"prefix"`
	Policies []listedPolicy `tfsdk:"policies"`
}

type listedPolicy struct {
	Name        string `tfsdk:"name"`
	Description string `tfsdk:"description"`
}

func readPolicies(ctx context.Context, client cluster.Client, m *policyList) (*notice.Notice, error) {
	policies, err := nomad.ListPolicies(ctx, client, m.Prefix.ValueString())
	if err != nil {
		return nil, err
	}
	m.ID, m.Policies = types.StringValue("nomad-policies"), []listedPolicy{}
	for _, p := range policies {
		m.Policies = append(m.Policies, listedPolicy{p.Name, p.Description})
	}
	return warnIfShortened(ctx, client, "policies")
}
