package workload

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/generic"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfschema"
)

// ScalingPoliciesDataSource is nomad_scaling_policies.
var ScalingPoliciesDataSource = generic.NewLookup(generic.Lookup[scalingPolicyList]{
	Name: "scaling_policies", Description: "Lists the scaling policies in one namespace: " + generic.AmbientNamespace + ".",
	Read: readPolicies,
	Attributes: map[string]schema.Attribute{
		"job_id": generic.Optional("Only the policies of this job."),
		"type":   generic.Optional("Only the policies of this type, such as `horizontal`."),
	},
	Results: generic.Results{"id": generic.AboutFixedID}.
		WithNested("policies", "The policies, in the order of their targets.", aboutScalingPolicy),
})

type scalingPolicyList struct {
	ID       string                `tfsdk:"id"`
	JobID    string                `tfsdk:"job_id"`
	Type     string                `tfsdk:"type"`
	Policies []listedScalingPolicy `tfsdk:"policies"`
}

var aboutScalingPolicy = generic.Results{
	"id":      "The policy's ID.",
	"enabled": "Whether an autoscaler acts on the policy.",
	"type":    "The policy's type, such as `horizontal`.",
	"target":  "What the policy scales: `Namespace`, `Job`, `Group` and, for a task, `Task`.",
}

type listedScalingPolicy struct {
	ID      string            `tfsdk:"id"`
	Enabled bool              `tfsdk:"enabled"`
	Type    string            `tfsdk:"type"`
	Target  map[string]string `tfsdk:"target"`
}

func readPolicies(ctx context.Context, client cluster.Client, m *scalingPolicyList) (*notice.Notice, error) {
	m.ID = "nomad-scaling-policies"
	listed, err := store.ListScalingPolicies(ctx, client, m.JobID, m.Type)
	for _, p := range listed {
		m.Policies = append(m.Policies, listedScalingPolicy{p.ID, p.Enabled, p.Type, p.Target})
	}
	return nil, err
}

// ScalingPolicyDataSource is nomad_scaling_policy.
var ScalingPolicyDataSource = generic.NewLookup(generic.Lookup[scalingPolicyLookup]{
	Name: "scaling_policy", Subject: "id", Description: "Reads a scaling policy.", Read: readPolicy, NullIfMissing: true,
	Attributes: map[string]schema.Attribute{
		"id": generic.Needed("The policy's ID.", tfschema.StringRule("Invalid policy ID", store.CheckUUID)),
	},
	Results: aboutScalingPolicy.With(generic.Results{
		"min":    "The lowest count that the policy scales to.",
		"max":    "The highest count that the policy scales to.",
		"policy": "The autoscaler's own settings, as JSON.",
	}),
})

type scalingPolicyLookup struct {
	listedScalingPolicy
	Min    int64  `tfsdk:"min"`
	Max    int64  `tfsdk:"max"`
	Policy string `tfsdk:"policy"`
}

func readPolicy(ctx context.Context, client cluster.Client, m *scalingPolicyLookup) (*notice.Notice, error) {
	p, err := store.FindScalingPolicy(ctx, client, m.ID)
	if p == nil {
		return nil, cmp.Or[error](err, session.NotFoundError(fmt.Sprintf("scaling policy %q", m.ID)))
	}
	settings, err := json.Marshal(p.Policy)
	*m = scalingPolicyLookup{listedScalingPolicy{p.ID, p.Enabled, p.Type, p.Target}, p.Min, p.Max, string(settings)}
	return nil, err
}
