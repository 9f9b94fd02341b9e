package workload

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/lifecycle"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/nomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
)

// ScalingPoliciesDataSource is nomad_scaling_policies.
var ScalingPoliciesDataSource = lifecycle.NewLookup(lifecycle.Lookup[policyList]{
	Name: "scaling_policies", Description: "Lists the scaling policies in one namespace: " + lifecycle.AmbientNamespace + ".", Read: readPolicies,
	Attributes: map[string]schema.Attribute{
		"job_id": lifecycle.Optional("Only the policies of this job."),
		"type":   lifecycle.Optional("Only the policies of this type, such as `horizontal`."),
	},
	Results: map[string]string{"id": lifecycle.AboutFixedID, "policies": "The `id`, `enabled`, `type` and `target` of each policy, in the order of their targets."},
})

type policyList struct {
	ID       string         `tfsdk:"id"`
	JobID    string         `tfsdk:"job_id"`
	Type     string         `tfsdk:"type"`
	Policies []listedPolicy `tfsdk:"policies"`
}

type listedPolicy struct {
	ID      string            `tfsdk:"id"`
	Enabled bool              `tfsdk:"enabled"`
	Type    string            `tfsdk:"type"`
	Target  map[string]string `tfsdk:"target"`
}

func readPolicies(ctx context.Context, client cluster.Client, m *policyList) (*notice.Notice, error) {
	m.ID = "nomad-scaling-policies"
	listed, err := nomad.ListScalingPolicies(ctx, client, m.JobID, m.Type)
	for _, p := range listed {
		m.Policies = append(m.Policies, listedPolicy{p.ID, p.Enabled, p.Type, p.Target})
	}
	return nil, err
}

// ScalingPolicyDataSource is nomad_scaling_policy.
var ScalingPolicyDataSource = lifecycle.NewLookup(lifecycle.Lookup[policyLookup]{
	Name: "scaling_policy", Description: "Reads a scaling policy.", Read: readPolicy, NullIfMissing: true,
	Attributes: map[string]schema.Attribute{"id": lifecycle.Needed("The policy's ID.", lifecycle.StringRule("Invalid policy ID", nomad.CheckUUID))},
	Results: map[string]string{
		"enabled": "Whether an autoscaler acts on the policy.",
		"type":    "The policy's type, such as `horizontal`.",
		"target":  "What the policy scales: `Namespace`, `Job`, `Group` and, for a task, `Task`.",
		"min":     "The lowest count that the policy scales to.",
		"max":     "The highest count that the policy scales to.",
		"policy":  "The autoscaler's own settings, as JSON.",
	},
})

type policyLookup struct {
	listedPolicy
	Min    int64  `tfsdk:"min"`
	Max    int64  `tfsdk:"max"`
	Policy string `tfsdk:"policy"`
}

func readPolicy(ctx context.Context, client cluster.Client, m *policyLookup) (*notice.Notice, error) {
	p, err := nomad.FindScalingPolicy(ctx, client, m.ID)
	if p == nil {
		return nil, cmp.Or[error](err, lifecycle.NotFoundError(fmt.Sprintf("scaling policy %q", m.ID)))
	}
	settings, err := json.Marshal(p.Policy)
	*m = policyLookup{listedPolicy{p.ID, p.Enabled, p.Type, p.Target}, p.Min, p.Max, string(settings)}
	return nil, err
}
