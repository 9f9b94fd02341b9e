package acceptance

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
	t.Setenv("TF_ACC_TERRAFORM_PATH", cli.Binary)
	t.Setenv("CHECKPOINT_DISABLE", "1")
	if cli.Name == "tofu" {
		t.Setenv("TF_ACC_PROVIDER_HOST", "registry.opentofu.org")
		t.Setenv("TF_ACC_PROVIDER_NAMESPACE", "hashicorp")
	}
	for name, config := range map[string]string{"HCL": plainJob, "JSON": jsonJob} {
		t.Run(name, func(t *testing.T) {
			p := projectOn(t, server.get(t), config)
			first := p.read("givens.tf") + p.read("provider.tf") + config
			inNomad := func(rev string, version uint64) resource.TestCheckFunc {
				return func(*terraform.State) error { p.wantMeta("rev", rev); p.wantVersion(version); return nil }
			}
			resource.UnitTest(t, resource.TestCase{
				ProtoV6ProviderFactories: map[string]func() (tfprotov6.ProviderServer, error){
					"nomad": func() (tfprotov6.ProviderServer, error) { return provider.NewServer("test"), nil },
				},
				CheckDestroy: func(*terraform.State) error { p.wantStatus("stopped"); return nil },
				Steps: []resource.TestStep{
					{
						Config: first, Check: inNomad("1", 0),
						ConfigPlanChecks: resource.ConfigPlanChecks{PreApply: []plancheck.PlanCheck{
							plancheck.ExpectKnownValue(this, tfjsonpath.New("id"), knownvalue.StringExact(p.id)),
						}},
					},
					{
						Config: strings.Replace(first, `rev = "1"`, `rev = "2"`, 1), Check: inNomad("2", 1),
						ConfigPlanChecks: resource.ConfigPlanChecks{PreApply: []plancheck.PlanCheck{
							plancheck.ExpectResourceAction(this, plancheck.ResourceActionUpdate),
							plancheck.ExpectKnownValue(this, tfjsonpath.New("task_groups").AtSliceIndex(0).AtMapKey("count"), knownvalue.Int64Exact(1)),
						}},
						ConfigStateChecks: []statecheck.StateCheck{
							statecheck.ExpectKnownValue(this, tfjsonpath.New("version"), knownvalue.Int64Exact(1)),
							statecheck.ExpectKnownValue(this, tfjsonpath.New("modify_index"), knownvalue.StringRegexp(regexp.MustCompile(`^\d+$`))),
						},
					},
					{ResourceName: this, ImportState: true, ImportStateVerify: true},
				},
			})
		})
	}
}

func TestAccJob_ComputedAttributes(t *testing.T) {
	p := newProject(t, server, `
		resource "nomad_job" "this" {
		  read_allocation_ids = true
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
	p.apply()
	// After an update the state holds what the plan foresaw, and a refresh must agree.
	for _, rev := range []string{"2", "3"} {
		p.edit(fmt.Sprintf(`rev = %q`, p.job().TaskGroups[0].Meta["rev"]), fmt.Sprintf(`rev = %q`, rev))
		p.apply()
		p.run("plan", "-refresh-only").has("No changes")
	}
	live := p.job()
	for _, address := range []string{this, "data.nomad_job.this"} {
		p.wantAttributes(address,
			"id", p.id, "namespace", "default", "region", "global", "type", "batch", "priority", "60", "all_at_once", "true",
			"status", "running", "stop", "false", "version", "2", "parent_id", "", "create_index", fmt.Sprint(*live.CreateIndex),
			"submit_time", fmt.Sprint(*live.SubmitTime),
			"constraints", `[{"ltarget":"${attr.kernel.name}","operand":"=","rtarget":"linux"}]`,
			"periodic_config", `[{"enabled":true,"prohibit_overlap":true,"spec":"0 3 1 1 *","spec_type":"cron","timezone":"UTC"}]`,
			"task_groups", `[{"count":2,"meta":{"rev":"3"},"name":"g","task":[{"driver":"exec","meta":{},"name":"t",`+
				`"volume_mounts":[{"destination":"/data","read_only":true,"volume":"data"}]}],"update_strategy":[],`+
				`"volumes":[{"name":"data","read_only":false,"source":"disk","type":"host"}]}]`)
	}
	p.wantAttributes(this, "name", p.id, "datacenters", `["a","b"]`, "modify_index", fmt.Sprint(*live.JobModifyIndex), "allocation_ids", "[]", "drift", "[]")
	p.wantAttributes("data.nomad_job.this", "name", "a name", "datacenters", `["b","a"]`, "job_modify_index", fmt.Sprint(*live.JobModifyIndex))

	p.edit("job_id = nomad_job.this.id", `job_id = "no-such-job"`)
	p.fail("plan").has(`Nomad has no job "no-such-job"`)
}

func TestAccJob_SyntaxErrorShowsItsLineWithoutACluster(t *testing.T) {
	p := newProject(t, server, plainJob)
	p.edit("count = 1", "count = = 1")
	p.providerFromResource()
	p.fail("plan").has("Invalid jobspec", "Line 4, column")
	p.wantNoRequests(anyRequest)
}

func TestAccJob_WhatNomadWouldRefuseIsAnErrorAtPlan(t *testing.T) {
	p := newProject(t, server, plainJob)
	refusals := func() {
		p.edit("count = 1", "cuont = 1")
		p.fail("plan").has("Nomad refuses the job", "line 4, column", `"cuont" is not expected here`)
		p.edit("cuont = 1", "count = -1")
		p.fail("plan").has("Nomad refuses the job", "negative")
		p.edit("count = -1", "count = 1")
	}
	refusals()
	p.apply()
	refusals()
}

func TestAccJob_NamespaceAndPoolMayComeInTheSameApply(t *testing.T) {
	p := newProject(t, server, plainJob+`
		resource "nomad_namespace" "this" { name = var.id }
		resource "nomad_node_pool" "this" { name = var.id }`)
	p.edit(`meta { rev = "1" }`, `namespace = "${nomad_namespace.this.name}"`+"\n"+`node_pool = "${nomad_node_pool.this.name}"`)
	p.edit("count = 1", "count = -1")
	p.fail("plan").has("negative")
	p.edit("count = -1", "count = 1")
	p.apply().has("The job needs something that does not exist yet")
	equal(t, "the job", p.status(p.id, p.id), "running")
	p.planNothing()
	p.destroy()
}

func TestAccJob_DestroyArguments(t *testing.T) {
	t.Parallel()
	for arguments, status := range map[string]string{"": "stopped", "purge_on_destroy = true": "missing", "deregister_on_destroy = false": "running"} {
		t.Run(status, func(t *testing.T) {
			p := newProject(t, server, plainJob)
			p.apply()
			p.withArguments(arguments)
			p.apply()
			p.wantVersion(0)
			p.destroy()
			p.wantStatus(status)
		})
	}
}

func TestAccJob_CommentsAndWhiteSpacePlanNothing(t *testing.T) {
	p := newProject(t, server, plainJob)
	p.apply()
	p.edit("count = 1", "# why\n\n  count     =   1 /* and */")
	p.planNothing()

	p.edit(`rev = "1"`, `rev = "1 "`)
	p.plan().does("update", this)
}

func TestAccJob_UpdateThatLeavesTheJobTheSameMakesNoVersion(t *testing.T) {
	p := newProject(t, server, scaledJob)
	p.apply()
	p.edit(`rev = "1"`, `rev = lower("1")`)
	p.plan().does("update", this).apply()
	p.edit("count = 2", "count = 2\nmeta {}")
	p.plan().does("update", this).apply()
	p.wantVersion(0)
	p.planNothing()
}

func TestAccJob_WarningsAndPlacementShowWithoutValues(t *testing.T) {
	p := newProject(t, worker, `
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
	p.plan().has("Nomad warns about the job", "max parallel count is greater", `Group "g" cannot be placed`, "${meta.tenant}").lacks("acme")
}

func TestAccJob_UnknownJSONFieldReachesTheServer(t *testing.T) {
	p := newProject(t, server, jsonJob)
	p.edit(`Name   = "g"`, `Name = "g", FromTheFuture = { Big = 9007199254740993 }`)
	bodies := p.recordBodies(registers)
	p.apply()
	if body := <-bodies; !strings.Contains(body, `"FromTheFuture":{"Big":9007199254740993}`) {
		t.Fatalf("the register lacks the field: %s", body)
	}
}

func TestAccJob_CreateMakesFewRequests(t *testing.T) {
	p := newProject(t, server, jsonJob)
	p.apply()
	if requests := p.requests(anyRequest); len(requests) > 5 {
		t.Fatalf("a plan and a create may make 5 requests: %q", requests)
	}
}

func TestAccJob_AnyArgumentMayBeUnknownAtPlan(t *testing.T) {
	p := newProject(t, server, "")
	p.write("later.tf", `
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
		p.write("main.tf", plainJob)
		p.withArguments(arguments)
		p.edit(`rev = "1"`, fmt.Sprintf(`rev = "%d"`, i))
		// Once with an edit, and once with nothing but the unknown value.
		p.apply("-replace=terraform_data.later")
		p.apply("-replace=terraform_data.later")
		p.wantVersion(uint64(i))
		p.planNothing()
	}
}
