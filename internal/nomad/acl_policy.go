package nomad

import (
	"cmp"
	"context"
	"errors"
	"net/url"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
)

const (
	// Management is the type of token that may do anything, and alone may write ACL objects.
	Management = "management"

	needsManagement = "the type " + Management
)

// Policies is their store.
var Policies Store[Policy] = Named[Policy]{
	Noun: "ACL policy", Route: "/v1/acl/policy", ReadNeeds: needsManagement + ", or this policy", WriteNeeds: needsManagement, Unsent: []string{"RulesJSON"},
}

// A Policy with a JobACL applies to the identities of those workloads.
type Policy struct {
	Name, Description, Rules string
	JobACL                   *api.JobACL
}

// ListPolicies gives names and descriptions. A client token is shown only its own policies.
func ListPolicies(ctx context.Context, client cluster.Client, prefix string) ([]Policy, error) {
	return cluster.Call[[]Policy](ctx, client, cluster.Request{Path: "/v1/acl/policies", Query: url.Values{"prefix": {prefix}}, Needs: needsManagement})
}

// CheckPolicy refuses what Nomad would, but for the rules: only the cluster knows its capabilities.
func CheckPolicy(p Policy) error {
	switch workload := cmp.Or(p.JobACL, &api.JobACL{}); {
	case workload.JobID != "" && workload.Namespace == "":
		return errors.New("job_acl has a job_id, so it needs a namespace")
	case workload.Group != "" && workload.JobID == "":
		return errors.New("job_acl has a group, so it needs a job_id")
	case workload.Task != "" && workload.Group == "":
		return errors.New("job_acl has a task, so it needs a group")
	}
	return nil
}

// CheckPolicyName also refuses the name that is a route of its own.
func CheckPolicyName(name string) error {
	if name == "self" {
		return errors.New(`cannot be "self", which Nomad reserves; choose another`)
	}
	return CheckName(name)
}
