// Package acl is the family of the bootstrap, policies, roles, tokens, auth methods, binding rules and Nomad's public keys.
package acl

import (
	"context"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/lifecycle"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/nomad"
)

var (
	isName        = lifecycle.StringRule("Invalid name", nomad.CheckName)
	isDescription = lifecycle.StringRule("Invalid description", nomad.CheckDescription)
)

// PolicyResource is nomad_acl_policy.
var PolicyResource = lifecycle.NewResource(lifecycle.Spec[policy, nomad.Policy]{
	Name: "acl_policy", Schema: policySchema, Store: nomad.Policies, Identity: lifecycle.Named("name"), Check: nomad.CheckPolicy,
	Catalog: nomad.PolicyCatalog, Vet: nomad.VetPolicy,
	Listing: &lifecycle.Listing{Find: nomad.FindPolicies, PrefixOf: "name", Description: "Finds ACL policies."},
})

func policySchema(context.Context) schema.Schema {
	return schema.Schema{
		MarkdownDescription: "An ACL policy: what the tokens, roles and workloads that have it may do.",
		Attributes: map[string]schema.Attribute{
			"name": lifecycle.RequiredString("The policy's name: letters, digits and hyphens. The one named `anonymous` applies to requests without a token.",
				lifecycle.StringRule("Invalid name", nomad.CheckPolicyName)),
			"description": lifecycle.OptionalString("A description of the policy, shown in Nomad's UI and CLI. At most 256 bytes.", isDescription),
			"rules_hcl": lifecycle.RequiredString("The policy's rules, in HCL or JSON. A plan checks their syntax, and Nomad the rest.",
				lifecycle.StringRule("Invalid policy rules", nomad.CheckPolicyRules)),
		},
		Blocks: map[string]schema.Block{
			"job_acl": lifecycle.AtMostOneBlock("Gives the policy to the identities of these workloads.", map[string]schema.Attribute{
				"namespace": lifecycle.StringWithDefault(api.DefaultNamespace, "The namespace of the workloads. Default: `default`."),
				"job_id":    lifecycle.OptionalString("The job of the workloads. Default: every job in the namespace."),
				"group":     lifecycle.OptionalString("The group of the workloads, which needs `job_id`. Default: every group."),
				"task":      lifecycle.OptionalString("The task of the workloads, which needs `group`. Default: every task."),
			}),
		},
	}
}

type policy struct {
	Name        types.String `tfsdk:"name"`
	Description types.String `tfsdk:"description"`
	Rules       types.String `tfsdk:"rules_hcl"`
	Workloads   []workload   `tfsdk:"job_acl"`
}

type workload struct {
	Namespace types.String `tfsdk:"namespace"`
	JobID     types.String `tfsdk:"job_id"`
	Group     types.String `tfsdk:"group"`
	Task      types.String `tfsdk:"task"`
}

func (m *policy) ToAPI() (nomad.Policy, error) {
	p := nomad.Policy{Name: m.Name.ValueString(), Description: m.Description.ValueString()}
	p.Rules = nomad.WithoutByteOrderMark(m.Rules.ValueString())
	for _, w := range m.Workloads {
		p.JobACL = &api.JobACL{Namespace: w.Namespace.ValueString(), JobID: w.JobID.ValueString(), Group: w.Group.ValueString(), Task: w.Task.ValueString()}
	}
	return p, nil
}

func (m *policy) FromAPI(p nomad.Policy) {
	*m = policy{Name: types.StringValue(p.Name), Description: types.StringValue(p.Description), Rules: types.StringValue(p.Rules), Workloads: []workload{}}
	if w := p.JobACL; w != nil && *w != (api.JobACL{}) {
		m.Workloads = []workload{{types.StringValue(w.Namespace), types.StringValue(w.JobID), types.StringValue(w.Group), types.StringValue(w.Task)}}
	}
}
