package acl

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/generic"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfschema"
)

// PolicyDataSource is nomad_acl_policy.
var PolicyDataSource = generic.NewLookup(generic.Lookup[policyLookup]{
	Name: "acl_policy", Subject: "name", Description: "Reads an ACL policy.", Read: readPolicy, NullIfMissing: true,
	Attributes: map[string]schema.Attribute{
		"name": tfschema.RequiredString("The policy's name.", tfschema.StringRule("Invalid name", store.CheckPolicyName)),
	},
	Results: aboutListedPolicy.With(generic.Results{"id": "The same as `name`.", "rules": "The policy's rules, as they were written."}),
})

type policyLookup struct {
	store.Policy
	ID string
}

func readPolicy(ctx context.Context, client cluster.Client, m *policyLookup) (*notice.Notice, error) {
	p, err := generic.Find(ctx, client, store.Policies, store.ObjectKey{Name: m.Name})
	*m = policyLookup{p, m.Name}
	return nil, err
}

// PoliciesDataSource is nomad_acl_policies.
var PoliciesDataSource = generic.NewLookup(generic.Lookup[policyList]{
	Name: "acl_policies", Subject: "prefix", Description: "Lists ACL policies." + ownOnly, Read: readPolicies,
	Attributes: map[string]schema.Attribute{"prefix": tfschema.PlainString("What the policies' names begin with. Default: anything.")},
	Results: generic.Results{"id": generic.AboutFixedID}.
		WithNested("policies", "The policies, in the order of their names.", aboutListedPolicy),
})

type policyList struct {
	ID, Prefix string
	Policies   []store.Policy
}

var aboutListedPolicy = generic.Results{"name": "The policy's name.", "description": "The policy's description."}

func readPolicies(ctx context.Context, client cluster.Client, m *policyList) (*notice.Notice, error) {
	policies, err := store.ListPolicies(ctx, client, m.Prefix)
	if err != nil {
		return nil, err
	}
	m.ID, m.Policies = "nomad-policies", policies
	return warnIfShortened(ctx, client, "policies")
}
