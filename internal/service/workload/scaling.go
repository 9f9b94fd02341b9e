package workload

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"github.com/hashicorp/nomad/api"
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
		"job_id": tfschema.PlainString("Only the policies of this job."),
		"type":   tfschema.PlainString("Only the policies of this type, such as `horizontal`."),
	},
	Results: generic.Results{"id": generic.AboutFixedID}.
		WithNested("policies", "The policies, in the order of their targets.", aboutScalingPolicy),
})

type scalingPolicyList struct {
	ID, JobID, Type string
	Policies        []api.ScalingPolicyListStub
}

var aboutScalingPolicy = generic.Results{
	"id":      "The policy's ID.",
	"enabled": "Whether an autoscaler acts on the policy.",
	"type":    "The policy's type, such as `horizontal`.",
	"target":  "What the policy scales: `Namespace`, `Job`, `Group` and, for a task, `Task`.",
}

func readPolicies(ctx context.Context, client cluster.Client, m *scalingPolicyList) (_ *notice.Notice, err error) {
	m.ID = "nomad-scaling-policies"
	m.Policies, err = store.ListScalingPolicies(ctx, client, m.JobID, m.Type)
	return nil, err
}

// ScalingPolicyDataSource is nomad_scaling_policy.
var ScalingPolicyDataSource = generic.NewLookup(generic.Lookup[scalingPolicyLookup]{
	Name: "scaling_policy", Subject: "id", Description: "Reads a scaling policy.", Read: readPolicy, NullIfMissing: true,
	Attributes: map[string]schema.Attribute{
		"id": tfschema.RequiredString("The policy's ID.", tfschema.StringRule("Invalid policy ID", store.CheckUUID)),
	},
	Results: aboutScalingPolicy.With(generic.Results{
		"min":    "The lowest count that the policy scales to.",
		"max":    "The highest count that the policy scales to.",
		"policy": "The autoscaler's own settings, as JSON.",
	}),
})

type scalingPolicyLookup struct {
	store.ScalingPolicy
	Policy string
}

func readPolicy(ctx context.Context, client cluster.Client, m *scalingPolicyLookup) (*notice.Notice, error) {
	p, err := store.FindScalingPolicy(ctx, client, m.ID)
	if p == nil {
		return nil, cmp.Or[error](err, session.NotFoundError(fmt.Sprintf("scaling policy %q", m.ID)))
	}
	settings, err := json.Marshal(p.Policy)
	*m = scalingPolicyLookup{*p, string(settings)}
	return nil, err
}
