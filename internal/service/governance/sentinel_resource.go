// Package governance is the family of Nomad Enterprise's quotas and Sentinel policies.
package governance

import (
	"context"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/generic"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfschema"
)

const aboutEnterprise = " It needs Nomad Enterprise, and was tested only against a stand-in for its documented API."

var isDescription = tfschema.StringRule("Invalid description", store.CheckDescription)

// SentinelResource is nomad_sentinel_policy.
var SentinelResource = generic.NewResource(generic.Definition[sentinelModel, store.SentinelPolicy]{
	Name: "sentinel_policy", Schema: sentinelSchema, Store: store.SentinelPolicies, Identity: generic.Named("name"),
})

func nameOf(thing string) schema.Attribute {
	return tfschema.RequiredString("The "+thing+"'s name. A change replaces the "+thing+".",
		tfschema.StringRule("Invalid name", store.CheckPathSegment))
}

func sentinelSchema(context.Context) schema.Schema {
	return schema.Schema{
		MarkdownDescription: "A Sentinel policy, which each submitted job or volume has to pass." + aboutEnterprise,
		Attributes: map[string]schema.Attribute{
			"name":        nameOf("policy"),
			"description": tfschema.OptionalString("A description of the policy. At most 256 bytes.", isDescription),
			"scope": tfschema.RequiredString("What the policy applies to: `submit-job`, `submit-host-volume` or `submit-csi-volume`.",
				stringvalidator.OneOf("submit-job", "submit-host-volume", "submit-csi-volume")),
			"enforcement_level": tfschema.RequiredString("What a failure does: `advisory` warns, "+
				"`soft-mandatory` refuses unless the job has `policy_override`, and `hard-mandatory` refuses.",
				stringvalidator.OneOf("advisory", "soft-mandatory", "hard-mandatory")),
			"policy": tfschema.RequiredString("The policy's source. White space at its ends is no change."),
		},
	}
}

type sentinelModel struct {
	Name        types.String `tfsdk:"name"`
	Description types.String `tfsdk:"description"`
	Scope       types.String `tfsdk:"scope"`
	Level       types.String `tfsdk:"enforcement_level"`
	Policy      types.String `tfsdk:"policy"`
}

func (m *sentinelModel) ToAPI() (store.SentinelPolicy, error) {
	return store.SentinelPolicy{
		Name: m.Name.ValueString(), Description: m.Description.ValueString(), Scope: m.Scope.ValueString(),
		EnforcementLevel: m.Level.ValueString(), Policy: store.WithoutByteOrderMark(m.Policy.ValueString()),
	}, nil
}

func (m *sentinelModel) FromAPI(p store.SentinelPolicy) {
	*m = sentinelModel{
		types.StringValue(p.Name), types.StringValue(p.Description), types.StringValue(p.Scope), types.StringValue(p.EnforcementLevel),
		types.StringValue(strings.TrimSpace(p.Policy)),
	}
}
