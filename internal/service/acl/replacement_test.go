package acl_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
)

func TestAccPolicy_RulesThatNomadRefusesDeleteNothing(t *testing.T) {
	p := acctest.NewSecuredProject(t, `
		resource "nomad_acl_policy" "this" {
		  name      = "old"
		  rules_hcl = file("policy.hcl")
		}`)
	p.Write("policy.hcl", "\uFEFFnode {\r\n  policy = \"read\"\r\n}\r\n")
	p.Apply()
	p.PlanNothing()

	p.Edit(`"old"`, `"new"`)
	for rules, cause := range map[string]string{"node {": "does not parse", `namespace "a" { capabilities = ["reed-job"] }`: "reed-job"} {
		p.Write("policy.hcl", rules)
		p.ApplyFails().Has(cause)
	}
	p.WantNoRequests("^DELETE")
	p.Write("policy.hcl", `node { policy = "write" }`)
	p.Apply()
	acctest.Equal(t, "policies", len(acctest.Answer(p.Nomad.API.ACLPolicies().List(nil))(t)), 1)
}

func TestAccBindingRule_IsDeletedOnlyForAChangeThatNomadTakes(t *testing.T) {
	p := acctest.NewSecuredProject(t, jwtMethod+plainRule+`
		resource "terraform_data" "later" { input = ["role", "ops"] }`)
	p.Edit(`= "role"`, "= terraform_data.later.output[0]")
	p.Edit(`= "ops"`, "= terraform_data.later.output[1]")
	p.Apply()
	p.Plan("-replace=terraform_data.later").Does("update", thisRule).Apply()

	p.Edit(`["role", "ops"]`, `["management", ""]`)
	p.ApplyFails().Has("would have to be replaced", "Plan again")
	p.Edit(`description = "one"`, `selector = "value.team =="`)
	p.ApplyFails().Has("Invalid selector")
	p.WantNoRequests("^DELETE")
	p.Edit("==", "== ops")
	p.Plan().Does("delete create", thisRule).Apply()
}

func TestAccAuthMethod_DefaultIsHandedOverEvenIfItsTakerWasRefused(t *testing.T) {
	methods := strings.Replace(jwtMethod, `name           = "ci"`, "count = 2\nname = \"ci-${count.index}\"\ndefault = count.index == 0", 1)
	p := acctest.NewSecuredProject(t, methods)
	p.Provider(`address = var.address`, `ready_timeout = "1s"`)
	p.Apply()
	p.Edit("== 0", "== 1")
	// Terraform's order at -parallelism=1 is not fixed. This holds the giver back until the taker has given up.
	p.Proxy.Inject(devnomad.Delay(4 * time.Second).On("^PUT .*ci-0"))
	// No plan can leave its notes there.
	p.Env = append(p.Env, "TF_DATA_DIR=/proc/none")
	p.ApplyFails().Has("Only one method can be the default")
	acctest.Equal(t, "the defaults", fmt.Sprint(liveMethod(p, "ci-0").Default, liveMethod(p, "ci-1").Default), "false true")
	p.PlanNothing()
}
