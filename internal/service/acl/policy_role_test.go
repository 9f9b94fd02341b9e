package acl_test

import (
	"fmt"
	"testing"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
)

const plainRole = `
	resource "nomad_acl_policy" "this" {
	  for_each  = toset(["a", "b", "ab"])
	  name      = each.key
	  rules_hcl = "node { policy = \"read\" }"
	}
	resource "nomad_acl_role" "this" {
	  name        = "ops"
	  description = "one"
	  policy { name = "a" }
	  policy { name = "b" }
	  depends_on = [nomad_acl_policy.this]
	}`

func TestAccPolicy_WorkloadsThatWereRemovedOutsideAreDrift(t *testing.T) {
	const this = "nomad_acl_policy.this"
	p := acctest.NewSecuredProject(t, `
		resource "nomad_acl_policy" "this" {
		  name      = "web-404"
		  rules_hcl = "node { policy = \"read\" }"
		  job_acl { job_id = "web" }
		}`)
	workloads := func() string {
		return fmt.Sprint(acctest.Answer(p.Nomad.API.ACLPolicies().Info("web-404", nil))(t).JobACL)
	}
	p.Apply()
	p.PutPolicy("web-404", readNodes)
	p.Plan().Does("update", this).Apply()
	acctest.Equal(t, "job_acl", workloads(), "&{default web  }")

	p.Edit(`job_id = "web"`, `group = "web"`)
	p.Fail("plan").Has("needs a job_id")
	p.Edit(`job_acl { group = "web" }`, "")
	p.Apply()
	acctest.Equal(t, "job_acl", workloads(), "<nil>")

	p.Edit("read", "peek")
	p.ApplyFails().Has(`ACL policy "web-404"`, "failed to parse rules")
	p.Edit("peek", "read")
	p.PlanNothing()
}

func TestAccRole_OrderOfPoliciesIsNoChangeButTheirSetIs(t *testing.T) {
	p := acctest.NewSecuredProject(t, plainRole)
	p.Apply()
	link := func(names ...string) {
		role := &api.ACLRole{ID: p.Roles()[0].ID, Name: "ops", Description: "one"}
		for _, name := range names {
			role.Policies = append(role.Policies, &api.ACLRolePolicyLink{Name: name})
		}
		acctest.Answer(p.Nomad.API.ACLRoles().Update(role, nil))(t)
	}
	link("b", "a")
	p.PlanNothing()
	link("b")
	p.Plan().Does("update", "nomad_acl_role.this").Apply()
	acctest.Equal(t, "policies", len(p.Roles()[0].Policies), 2)

	// Nomad's hash of the role is the same after this.
	p.Edit(`policy { name = "a" }`, "")
	p.Edit(`policy { name = "b" }`, `policy { name = "ab" }`)
	p.Apply()
	acctest.Equal(t, "the policy and the description", p.Roles()[0].Policies[0].Name+p.Roles()[0].Description, "abone")
	p.PlanNothing()

	p.Edit(`policy { name = "ab" }`, "")
	p.Fail("plan").Has("at least one policy")
}

func TestAccRole_OneMadeJustBeforeOursIsKept(t *testing.T) {
	p := acctest.NewSecuredProject(t, plainRole)
	p.JustBefore("^PUT /v1/acl/role$", func() {
		_, _, _ = p.Nomad.API.ACLRoles().Create(&api.ACLRole{
			Name: "ops", Description: "theirs", Policies: []*api.ACLRolePolicyLink{{Name: "a"}},
		}, nil)
	})
	p.ApplyFails().Has(`another ACL role named "ops"`)
	acctest.Equal(t, "the role", p.Roles()[0].Description, "theirs")
	acctest.Equal(t, "in state", p.InState("nomad_acl_role.this"), false)
}
