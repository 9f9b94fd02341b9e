// Package acl is the family of the bootstrap, policies, roles, tokens, auth methods, binding rules and Nomad's public keys.
package acl

import (
	"context"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/generic"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfschema"
)

var (
	isName        = tfschema.StringRule("Invalid name", store.CheckName)
	isDescription = tfschema.StringRule("Invalid description", store.CheckDescription)
)

// PolicyResource is nomad_acl_policy.
var PolicyResource = generic.NewResource(generic.Definition[policyModel, store.Policy]{
	Name: "acl_policy", Schema: policySchema, Store: store.Policies, Identity: generic.Named("name"),
	Catalog: store.PolicyCatalog,
	Rules:   generic.Rules[policyModel, store.Policy]{Check: store.CheckPolicy, Vet: store.VetPolicy},
	Listing: &generic.Listing{Find: store.PolicyCatalog.Find, PrefixOf: "name", Description: "Finds ACL policies."},
})

func policySchema(context.Context) schema.Schema {
	return schema.Schema{
		MarkdownDescription: "An ACL policy: what the tokens, roles and workloads that have it may do.",
		Attributes: map[string]schema.Attribute{
			"name": tfschema.RequiredString("The policy's name: letters, digits and hyphens. "+
				"The one named `anonymous` applies to requests without a token.",
				tfschema.StringRule("Invalid name", store.CheckPolicyName)),
			"description": tfschema.OptionalString("A description of the policy, shown in Nomad's UI and CLI. At most 256 bytes.",
				isDescription),
			"rules_hcl": tfschema.RequiredString("The policy's rules, in HCL or JSON. A plan checks their syntax, and Nomad the rest.",
				tfschema.StringRule("Invalid policy rules", store.CheckPolicyRules)),
		},
		Blocks: map[string]schema.Block{
			"job_acl": tfschema.AtMostOneBlock("Gives the policy to the identities of these workloads.", map[string]schema.Attribute{
				"namespace": tfschema.StringWithDefault(api.DefaultNamespace, "The namespace of the workloads. Default: `default`."),
				"job_id":    tfschema.OptionalString("The job of the workloads. Default: every job in the namespace."),
				"group":     tfschema.OptionalString("The group of the workloads, which needs `job_id`. Default: every group."),
				"task":      tfschema.OptionalString("The task of the workloads, which needs `group`. Default: every task."),
			}),
		},
	}
}

type policyModel struct {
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

func (m *policyModel) ToAPI() (store.Policy, error) {
	p := store.Policy{Name: m.Name.ValueString(), Description: m.Description.ValueString()}
	p.Rules = store.WithoutByteOrderMark(m.Rules.ValueString())
	for _, w := range m.Workloads {
		p.JobACL = &api.JobACL{
			Namespace: w.Namespace.ValueString(), JobID: w.JobID.ValueString(), Group: w.Group.ValueString(), Task: w.Task.ValueString(),
		}
	}
	return p, nil
}

func (m *policyModel) FromAPI(p store.Policy) {
	*m = policyModel{
		Name: types.StringValue(p.Name), Description: types.StringValue(p.Description), Rules: types.StringValue(p.Rules),
		Workloads: []workload{},
	}
	if w := p.JobACL; w != nil && *w != (api.JobACL{}) {
		m.Workloads = []workload{
			{types.StringValue(w.Namespace), types.StringValue(w.JobID), types.StringValue(w.Group), types.StringValue(w.Task)},
		}
	}
}
