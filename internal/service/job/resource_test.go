package job_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/knownvalue"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"
	"github.com/hashicorp/terraform-plugin-testing/statecheck"
	"github.com/hashicorp/terraform-plugin-testing/terraform"
	"github.com/hashicorp/terraform-plugin-testing/tfjsonpath"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/provider"
)

const jsonJob = `
	resource "nomad_job" "this" {
	  json = true
	  jobspec = jsonencode({
	    ID   = var.id
	    Meta = { rev = "1" }
	    TaskGroups = [{
	      Name   = "g"
	      Update = { MaxParallel = 0 }
	      Tasks  = [{ Name = "t", Driver = "raw_exec", Config = { command = "/bin/true" } }]
	    }]
	  })
	}`

// The standard harness checks for an empty plan after each step, and that an import gives the same state.
func TestAccJob_Lifecycle(t *testing.T) {
	for name, config := range map[string]string{"HCL": acctest.PlainJob, "JSON": jsonJob} {
		t.Run(name, func(t *testing.T) {
			p := acctest.ProjectOn(t, acctest.Server.Get(t), config)
			first := p.Read("givens.tf") + p.Read("provider.tf") + config
			inNomad := func(rev string, version uint64) resource.TestCheckFunc {
				return func(*terraform.State) error { p.WantMeta("rev", rev); p.WantVersion(version); return nil }
			}
			acctest.RunSteps(t, func() tfprotov6.ProviderServer { return provider.NewServer("test") }, resource.TestCase{
				CheckDestroy: func(*terraform.State) error { p.WantStatus("stopped"); return nil },
				Steps: []resource.TestStep{
					{
						Config: first, Check: inNomad("1", 0),
						ConfigPlanChecks: resource.ConfigPlanChecks{PreApply: []plancheck.PlanCheck{
							plancheck.ExpectKnownValue(acctest.ThisJob, tfjsonpath.New("id"), knownvalue.StringExact(p.ID)),
						}},
					},
					{
						Config: strings.Replace(first, `rev = "1"`, `rev = "2"`, 1), Check: inNomad("2", 1),
						ConfigPlanChecks: resource.ConfigPlanChecks{PreApply: []plancheck.PlanCheck{
							plancheck.ExpectResourceAction(acctest.ThisJob, plancheck.ResourceActionUpdate),
							plancheck.ExpectKnownValue(acctest.ThisJob, tfjsonpath.New("task_groups").AtSliceIndex(0).AtMapKey("count"),
								knownvalue.Int64Exact(1)),
						}},
						ConfigStateChecks: []statecheck.StateCheck{
							statecheck.ExpectKnownValue(acctest.ThisJob, tfjsonpath.New("version"), knownvalue.Int64Exact(1)),
							statecheck.ExpectKnownValue(acctest.ThisJob, tfjsonpath.New("modify_index"),
								knownvalue.StringRegexp(regexp.MustCompile(`^\d+$`))),
						},
					},
					{
						ResourceName: acctest.ThisJob, ImportState: true, ImportStateVerify: true,
						ImportStateVerifyIgnore: []string{"changes"},
					},
				},
			})
		})
	}
}

func TestAccJob_ComputedAttributes(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, `
		resource "nomad_job" "this" {
		  read_allocation_ids = true
		  show_values         = true
		  jobspec = <<-EOT
		    job "${var.id}" {
		      name        = "a name"
		      type        = "batch"
		      priority    = 60
		      all_at_once = true
		      datacenters = ["b", "a"]
		      constraint {
		        attribute = "$${attr.kernel.name}"
		        value     = "linux"
		      }
		      periodic {
		        cron             = "0 3 1 1 *"
		        prohibit_overlap = true
		      }
		      group "g" {
		        count = 2
		        meta { rev = "1" }
		        volume "data" {
		          type   = "host"
		          source = "disk"
		        }
		        task "t" {
		          driver = "exec"
		          config { command = "/bin/true" }
		          volume_mount {
		            volume      = "data"
		            destination = "/data"
		            read_only   = true
		          }
		        }
		      }
		    }
		  EOT
		}
		data "nomad_job" "this" { job_id = nomad_job.this.id }`)
	p.Apply()
	// After an update the state holds what the plan foresaw, and a refresh must agree.
	for _, rev := range []string{"2", "3"} {
		p.Edit(fmt.Sprintf(`rev = %q`, p.Job().TaskGroups[0].Meta["rev"]), fmt.Sprintf(`rev = %q`, rev))
		p.Apply()
		foreseen := p.State()[acctest.ThisJob].Attributes
		p.Apply("-refresh-only")
		foreseen["changes"] = []byte("[]")
		acctest.Equal(t, "the refreshed state", fmt.Sprintf("%s", p.State()[acctest.ThisJob].Attributes), fmt.Sprintf("%s", foreseen))
	}
	live := p.Job()
	for _, address := range []string{acctest.ThisJob, "data.nomad_job.this"} {
		p.WantAttributes(address,
			"id", p.ID, "namespace", "default", "region", "global", "type", "batch", "priority", "60", "all_at_once", "true",
			"status", "running", "stop", "false", "version", "2", "parent_id", "", "create_index", fmt.Sprint(*live.CreateIndex),
			"submit_time", fmt.Sprint(*live.SubmitTime),
			"constraints", `[{"ltarget":"${attr.kernel.name}","operand":"=","rtarget":"linux"}]`,
			"periodic_config", `[{"enabled":true,"prohibit_overlap":true,"spec":"0 3 1 1 *","spec_type":"cron","timezone":"UTC"}]`,
			"task_groups", `[{"count":2,"meta":{"rev":"3"},"name":"g","task":[{"driver":"exec","meta":{},"name":"t",`+
				`"volume_mounts":[{"destination":"/data","read_only":true,"volume":"data"}]}],"update_strategy":[],`+
				`"volumes":[{"name":"data","read_only":false,"source":"disk","type":"host"}]}]`)
	}
	p.WantAttributes(acctest.ThisJob, "name", p.ID, "datacenters", `["a","b"]`, "modify_index", fmt.Sprint(*live.JobModifyIndex),
		"allocation_ids", "[]", "drift", "[]")
	p.WantAttributes("data.nomad_job.this", "name", "a name", "datacenters", `["b","a"]`, "job_modify_index",
		fmt.Sprint(*live.JobModifyIndex))

	p.Edit("job_id = nomad_job.this.id", `job_id = "no-such-job"`)
	p.Fail("plan").Has(`Nomad has no job "no-such-job"`)
}

func TestAccJob_SyntaxErrorShowsItsLineWithoutACluster(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.PlainJob)
	p.Edit("count = 1", "count = = 1")
	p.ProviderFromResource()
	p.Fail("plan").Has("Invalid jobspec", "Line 4, column")
	p.WantNoRequests(acctest.AnyRequest)
}

func TestAccJob_WhatNomadWouldRefuseIsAnErrorAtPlan(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.PlainJob)
	refusals := func() {
		p.Edit("count = 1", "cuont = 1")
		p.Fail("plan").Has("Nomad refuses the job", "line 4, column", `"cuont" is not expected here`)
		p.Edit("cuont = 1", "count = -1")
		p.Fail("plan").Has("Nomad refuses the job", "negative")
		p.Edit("count = -1", "count = 1")
	}
	refusals()
	p.Apply()
	refusals()
}

func TestAccJob_NamespaceAndPoolMayComeInTheSameApply(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.PlainJob+`
		resource "nomad_namespace" "this" { name = var.id }
		resource "nomad_node_pool" "this" { name = var.id }`)
	p.Edit(`meta { rev = "1" }`, `namespace = "${nomad_namespace.this.name}"`+"\n"+`node_pool = "${nomad_node_pool.this.name}"`)
	p.Edit("count = 1", "count = -1")
	p.Fail("plan").Has("negative")
	p.Edit("count = -1", "count = 1")
	saved := p.Plan()
	wantWarnings(t, saved.Output)
	wantOnlyAtApply(p, saved)
	acctest.Equal(t, "the job", p.Status(p.ID, p.ID), "running")
	p.PlanNothing()
	p.Destroy()
}

func TestAccJob_DestroyArguments(t *testing.T) {
	t.Parallel()
	for arguments, status := range map[string]string{
		"": "stopped", "purge_on_destroy = true": "missing", "deregister_on_destroy = false": "running",
	} {
		t.Run(status, func(t *testing.T) {
			p := acctest.NewProject(t, acctest.Server, acctest.PlainJob)
			p.Apply()
			p.WithArguments(arguments)
			p.Apply()
			p.WantVersion(0)
			p.Destroy()
			p.WantStatus(status)
		})
	}
}

func TestAccJob_CommentsAndWhiteSpacePlanNothing(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.PlainJob)
	p.Apply()
	p.Edit("count = 1", "# why\n\n  count     =   1 /* and */")
	p.PlanNothing()

	p.Edit(`rev = "1"`, `rev = "1 "`)
	p.Plan().Does("update", acctest.ThisJob)
}

func TestAccJob_UpdateThatLeavesTheJobTheSameMakesNoVersion(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.ScaledJob)
	p.Apply()
	p.Edit(`rev = "1"`, `rev = lower("1")`)
	p.Plan().Does("update", acctest.ThisJob).Apply()
	p.Edit("count = 2", "count = 2\nmeta {}")
	p.Plan().Does("update", acctest.ThisJob).Apply()
	p.WantVersion(0)
	p.PlanNothing()
}

func TestAccJob_WarningsAndPlacementShowWithoutValues(t *testing.T) {
	p := acctest.NewProject(t, acctest.Worker, `
		resource "nomad_job" "this" {
		  jobspec = <<-EOT
		    job "${var.id}" {
		      group "g" {
		        update { max_parallel = 3 }
		        count = 2
		        constraint {
		          attribute = "$${meta.tenant}"
		          value     = "${sensitive("acme")}"
		        }
		        ${local.task}
		      }
		    }
		  EOT
		}`)
	p.Plan().Has("Nomad warns about the job", "max parallel count is greater", `Group "g" cannot be placed`, "${meta.tenant}").Lacks("acme")
}

func TestAccJob_UnknownJSONFieldReachesTheServer(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, jsonJob)
	p.Edit(`Name   = "g"`, `Name = "g", FromTheFuture = { Big = 9007199254740993 }`)
	bodies := p.RecordBodies(acctest.Registers)
	p.Apply()
	if body := <-bodies; !strings.Contains(body, `"FromTheFuture":{"Big":9007199254740993}`) {
		t.Fatalf("the register lacks the field: %s", body)
	}
}

func TestAccJob_CreateMakesFewRequests(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, jsonJob)
	p.Apply()
	if requests := p.Requests(acctest.AnyRequest); len(requests) > 5 {
		t.Fatalf("a plan and a create may make 5 requests: %q", requests)
	}
}

func TestAccJob_AnyArgumentMayBeUnknownAtPlan(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, "")
	p.Write("later.tf", `
		resource "terraform_data" "later" {}
		locals { yes = terraform_data.later.id != "" }`)
	for i, arguments := range []string{
		`dynamic "hcl2" {` + "\nfor_each = local.yes ? [1] : []\ncontent { allow_fs = true }\n}",
		`hcl2 { base_dir = local.yes ? "." : ".." }`,
		`namespace = local.yes ? "default" : "other"`,
		"json = !local.yes\ndetach = local.yes\nread_allocation_ids = local.yes",
		"preserve_counts = local.yes\npreserve_counts_except = [local.yes ? \"g\" : \"h\"]",
		`timeouts { update = local.yes ? "1m" : "2m" }`,
	} {
		p.Write("main.tf", acctest.PlainJob)
		p.WithArguments(arguments)
		p.Edit(`rev = "1"`, fmt.Sprintf(`rev = "%d"`, i))
		// Once with an edit, and once with nothing but the unknown value.
		p.Apply("-replace=terraform_data.later")
		p.Apply("-replace=terraform_data.later")
		p.WantVersion(uint64(i))
		p.PlanNothing()
	}
}
