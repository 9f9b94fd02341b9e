package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/hashicorp/hcl"
	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
)

const (
	// Management is the type of token that may do anything, and alone may write ACL objects.
	Management = "management"

	// vettedName is one that no policy can have.
	vettedName = "terraform_dry_run"

	needsManagement = "the type " + Management
)

// Policies is their store.
var Policies Store[Policy] = Named[Policy]{
	Noun: "ACL policy", Route: "/v1/acl/policy", ReadNeeds: needsManagement + ", or this policy", WriteNeeds: needsManagement,
	Unsent: []string{"RulesJSON"},
	Text:   func(p *Policy) *string { return &p.Description },
}

// A Policy with a JobACL applies to the identities of those workloads.
type Policy struct {
	Name, Description, Rules string
	JobACL                   *api.JobACL
}

// ListPolicies gives names and descriptions. A client token is shown only its own policies.
func ListPolicies(ctx context.Context, client cluster.Client, prefix string) ([]Policy, error) {
	return cluster.Call[[]Policy](ctx, client, cluster.Request{
		Path: "/v1/acl/policies", Query: url.Values{"prefix": {prefix}}, Needs: needsManagement,
	})
}

// CheckPolicy refuses what Nomad would, but for the rules.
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

// WithoutByteOrderMark gives the text of a file as Nomad can read it.
func WithoutByteOrderMark(text string) string { return strings.TrimPrefix(text, "\uFEFF") }

// CheckPolicyRules looks at the syntax alone: only the cluster knows its capabilities.
func CheckPolicyRules(rules string) (err error) {
	defer func() {
		// The parser panics at some broken JSON.
		if recover() != nil {
			err = errors.New("is neither HCL nor JSON; correct it")
		}
	}()
	if _, err := hcl.Parse(WithoutByteOrderMark(rules)); err != nil {
		return fmt.Errorf("does not parse (%w); correct it", err)
	}
	return nil
}

// VetPolicy has Nomad judge the rules. It has no dry run, but lists all that is wrong with a policy, and refuses this one's name.
// Whatever keeps Nomad from answering is left to the apply.
func VetPolicy(ctx context.Context, client cluster.Client, p Policy) error {
	_, err := cluster.Call[cluster.Nothing](ctx, client, cluster.Request{
		Method: http.MethodPut, Path: "/v1/acl/policy/" + vettedName, DryRun: true, Optional: true,
		Body: Policy{Name: vettedName, Rules: p.Rules},
	})
	if rejected, ok := errors.AsType[*cluster.RejectedError](err); ok && rejected.RulesFailure() != "" {
		return notice.New("Invalid nomad_acl_policy", "Nomad would refuse the rules of the new policy, after the old one was deleted: %s",
			rejected.RulesFailure())
	}
	return nil
}
