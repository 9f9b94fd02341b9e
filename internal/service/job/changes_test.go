package job_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
)

const sensitiveJob = `
	resource "nomad_job" "this" {
	  preserve_counts = false
	  jobspec = sensitive(<<-EOT
	    variable "tag" { default = "1.4" }
	    job "${var.id}" {
	      group "api" {
	        count = 2
	        ${local.no_deployment}
	        scaling {
	          min = 0
	          max = 9
	        }
	        service {
	          provider = "nomad"
	          meta { note = "marker-service-1" }
	        }
	        task "server" {
	          driver = "docker"
	          config {
	            image = "api:$${var.tag}"
	            auth { password = "marker-config-1" }
	          }
	          env { DB_URL = "marker-env-1" }
	          template {
	            destination = "local/marker-destination"
	            data        = "marker-template-1"
	          }
	          artifact {
	            source = "http://files.invalid/a"
	            headers { Authorization = "marker-header-1" }
	          }
	        }
	      }
	      meta { note = "marker-meta-1" }
	    }
	  EOT
	  )
	}`

const (
	serverTask = "group[api].task[server]."
	replaces   = "group[api]: replaces allocations"
	inPlace    = "group[api]: updates in place"
	undone     = " outside Terraform, which is undone"
)

func TestAccChanges_NameEachFieldAndNoSecret(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, sensitiveJob)
	p.Plan().Changes(acctest.ThisJob).Apply()

	for _, field := range []string{"service", "config", "env", "template", "header", "meta"} {
		p.Edit("marker-"+field+"-1", "marker-"+field+"-2")
	}
	p.WithArguments(`hcl2 { vars = { tag = "1.5" } }`)
	p.Trace()
	plan := p.Plan().Changes(acctest.ThisJob,
		"meta.note: changed", "group[api].service.meta.note: changed", serverTask+"artifact.headers.Authorization: changed",
		serverTask+"config.auth.password: changed", serverTask+"config.image: api:1.4 -> api:1.5", serverTask+"env.DB_URL: changed",
		serverTask+"template.data: changed", replaces)
	plan.Has("jobspec = (sensitive value)").Lacks("marker")
	plan.Apply().Lacks("marker")
	for name, value := range p.State()[acctest.ThisJob].Attributes {
		if name != "jobspec" {
			acctest.NewOutput(t, string(value)).Lacks("marker")
		}
	}
	acctest.NewOutput(t, p.Read(acctest.TraceLog)).Lacks("marker")
	p.Private(acctest.ThisJob).Has("DB_URL").Lacks("marker")
	p.PlanNothing()
	p.Apply("-refresh-only")
	p.WantAttributes(acctest.ThisJob, "changes", "[]")

	p.WithArguments("show_values = true")
	p.Edit("marker-env-2", "shown")
	p.Plan().Changes(acctest.ThisJob, serverTask+"env.DB_URL: marker-env-2 -> shown", replaces)
}

func TestAccChanges_CountsRenamesAndRepairs(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, sensitiveJob)
	p.Apply()
	p.Scale("api", 7)
	p.Edit("max = 9", "max = 12")
	p.Plan().Changes(acctest.ThisJob, "group[api].scaling.max: 9 -> 12", "group[api].count: 7 -> 2", inPlace)
	p.Edit("preserve_counts = false", "preserve_counts = true")
	p.Plan().Changes(acctest.ThisJob, "group[api].scaling.max: 9 -> 12", inPlace).Apply()

	p.Tamper(func(j *api.Job) { j.TaskGroups[0].Tasks[0].Env["DEBUG"] = "marker" })
	p.Plan().Repairs(serverTask+"Env.DEBUG: added").Changes(acctest.ThisJob, serverTask+"env.DEBUG: added"+undone, replaces).Apply()
	p.Stop()
	p.Plan().Changes(acctest.ThisJob, "job: stopped outside Terraform, so it is started again", "group[api]: starts allocations").Apply()

	p.Edit(`job "${var.id}"`, `job "${var.id}-2"`)
	p.Plan().Changes(acctest.ThisJob, fmt.Sprintf("id: %[1]s -> %[1]s-2", p.ID), replaces).Apply()
	p.PlanNothing()
}

func TestAccChanges_SayThatARollbackIsUndone(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.ScaledJob)
	p.Apply()
	p.Edit(`rev = "1"`, `rev = "2"`)
	p.Apply()
	acctest.Answer(p.Nomad.API.Jobs().Revert(p.ID, 0, nil, nil, "", ""))(t)
	p.Apply("-refresh-only")
	// Nomad keeps six versions.
	for count := range 6 {
		p.Scale("g", 3+count)
	}
	p.Plan().Repairs("job: reverted to version 0", "Meta.rev: changed").
		Changes(acctest.ThisJob, "job: was reverted in Nomad, and this undoes that rollback", "meta.rev: changed"+undone,
			"group[g]: replaces allocations").Apply()
	p.PlanNothing()
}

func TestAccChanges_SideFilesAndJSON(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, sensitiveJob+`
		resource "nomad_job" "json" {
		  json    = true
		  jobspec = jsonencode({ ID = "${var.id}-json", TaskGroups = [{ Name = "g", Tasks = [{ Name = "t", Driver = "docker", KillTimeout = 1e9 }] }] })
		}`)
	p.WithArguments("hcl2 { allow_fs = true }")
	p.Edit(`env { DB_URL = "marker-env-1" }`, `env = jsondecode(file("env.json"))`)
	p.Write("env.json", `{"A": "marker-1", "B": "marker-1", "C": "marker-1"}`)
	p.Apply()
	p.Private(acctest.ThisJob).Lacks("marker")

	p.Write("env.json", `{"A": "marker-1", "B": "marker-2", "C": "marker-1"}`)
	p.Edit("1e9", "2e9")
	p.PlanDuringOutage().Changes(acctest.ThisJob, serverTask+"env.B: changed", replaces).
		Changes("nomad_job.json", "group[g].task[t].kill_timeout: 1s -> 2s", "group[g]: updates in place").Apply()
	p.PlanNothing()
}

func TestAccChanges_WriteOnlyVariablesShowNoValue(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, sensitiveJob)
	p.WithArguments("hcl2 {\nvars_wo = { tag = \"marker-1\" }\nvars_wo_version = 1\n}")
	p.Apply()
	const warning = "This update also deploys new values of vars_wo"
	p.Edit("max = 9", "max = 12")
	p.Plan().Changes(acctest.ThisJob, "group[api].scaling.max: changed", inPlace).Lacks(warning)
	p.Edit(`"marker-1"`, `"marker-2"`)
	p.Plan().Has(warning)
	p.Edit("vars_wo_version = 1", "vars_wo_version = 2")
	p.Plan().Changes(acctest.ThisJob, "group[api].scaling.max: changed", serverTask+"config.image: may have changed",
		"group[api]: may replace allocations").Apply()

	p.WithArguments("show_values = true")
	p.Fail("plan").Has("show_values says that the jobspec holds no secret")
}

// The second plan finds no edit, and so has to agree with the first about the scaled count.
func TestAccChanges_AreUnknownWithTheJobspec(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, sensitiveJob+`
		resource "terraform_data" "tag" {
		  input            = "1.4"
		  triggers_replace = 1
		}`)
	p.WithArguments("hcl2 { vars = { tag = terraform_data.tag.output } }")
	p.Apply()
	p.Scale("api", 7)
	p.Edit("triggers_replace = 1", "triggers_replace = 2")
	plan := p.Plan()
	plan.Has("changes = [] -> (known after apply)")
	plan.Apply()
	p.WantCounts("api=7")

	p.Edit(`input            = "1.4"`, `input = "1.5"`)
	p.Apply()
	p.WantAttributes(acctest.ThisJob, "changes",
		`["`+serverTask+`config.image: api:1.4 -\u003e api:1.5","group[api].count: 7 -\u003e 2","`+replaces+`"]`)
	p.PlanNothing()
}

func TestAccChanges_FinishedAndPeriodicJobs(t *testing.T) {
	p := acctest.NewProject(t, acctest.Worker, `
		resource "nomad_job" "this" {
		  wait_for_completion = true
		  jobspec = <<-EOT
		    job "${var.id}" {
		      type     = "batch"
		      priority = 60
		      task "t" {
		        driver = "raw_exec"
		        config { command = "/bin/true" }
		      }
		    }
		  EOT
		}
		resource "nomad_job" "periodic" {
		  jobspec = <<-EOT
		    job "${var.id}-periodic" {
		      type = "batch"
		      periodic { crons = ["@yearly"] }
		      task "t" { driver = "raw_exec" }
		    }
		  EOT
		}`)
	p.Apply()
	p.Until("the job has ended", func() bool { return *p.Job().Status == "dead" })
	p.Edit("priority = 60", "priority = 70")
	p.Edit("@yearly", "0 0 29 2 *")
	p.Plan().Changes(acctest.ThisJob, "priority: 60 -> 70", "job: has ended, and runs again").
		Changes("nomad_job.periodic", "periodic.crons: changed", "job: takes effect from the next launch").Apply()
	acctest.Equal(t, "runs", len(acctest.Answer(p.Nomad.API.Jobs().Allocations(p.ID, true, nil))(t)), 2)
}

func TestAccMessages_NameTheirJobAndShowValues(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, `
		resource "nomad_job" "this" {
		  for_each               = toset(["a", "b"])
		  preserve_counts_except = ["x", "y"]
		  jobspec = <<-EOT
		    job "${var.id}-${each.key}" {
		      group "g" {
		        network {
		          port "a" { static = 8080 }
		          # port
		        }
		        task "t" {
		          driver = "raw_exec"
		          env { PORT = "8080" }
		        }
		      }
		    }
		  EOT
		}`)
	const summary = "preserve_counts_except names no group of the job"
	plan := p.Plan()
	plan.Has(fmt.Sprintf(`%s (job "%s-a")`, summary, p.ID), fmt.Sprintf(`%s (job "%s-b")`, summary, p.ID)).Lacks("similar warning")
	acctest.Equal(t, "mentions of the second group", strings.Count(plan.Flat, `has no group "y"`), 2)

	p.Edit("# port", `port "b" { static = 8080 }`)
	p.Fail("plan").Has("Static port (hidden) already reserved", "set show_values = true")
	p.WithArguments("show_values = true")
	p.Fail("plan").Has("Static port 8080 already reserved").Lacks("(hidden)")
}

func TestAccChanges_InsertionAndUnknownText(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, sensitiveJob)
	p.Apply()
	p.Edit("template {", "template {\ndestination = \"local/first\"\ndata = \"new\"\n}\ntemplate {")
	p.Plan().Changes(acctest.ThisJob, serverTask+"template[0]: added", replaces).Apply()

	p.Write("later.tf", `resource "terraform_data" "later" {}`)
	p.Edit("marker-env-1", "${terraform_data.later.id}")
	p.Apply().Has("changes = [] -> (known after apply)")
	p.WantAttributes(acctest.ThisJob, "changes", `["`+serverTask+`env.DB_URL: changed","`+replaces+`"]`)
	p.PlanNothing()
}

func TestAccMessages_FailedRolloutShowsValuesAndItsRetryIsNamed(t *testing.T) {
	p := acctest.NewProject(t, acctest.Worker, acctest.WatchedJob)
	p.Apply()
	p.Edit(`"/bin/sh"`, `"/opt/app/v1.2.3/server"`)
	p.Edit(`driver = "raw_exec"`, "driver = \"raw_exec\"\nenv { VERSION = \"v1.2.3\" }")
	p.ApplyFails().Has("/opt/app/(hidden)/server", "set show_values = true")

	p.WithArguments("show_values = true")
	p.Plan().Changes(acctest.ThisJob, "rollout: did not succeed last time, so apply waits for it or deploys again",
		"group[web]: may replace allocations").
		ApplyFails().Has("/opt/app/v1.2.3/server").Lacks("(hidden)")
}

func TestAccChanges_ShowChosenFields(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, sensitiveJob)
	p.WithArguments("hcl2 { allow_fs = true }")
	p.Edit(`DB_URL = "marker-env-1" }`, "\nDB_URL = \"marker-env-1\"\nLOG_LEVEL = file(\"level\")\n}")
	p.Write("level", "info")
	p.Apply()
	p.WithArguments(`shown_fields = ["artifact.source", "env.LOG_*"]`)
	p.Apply()
	p.WantVersion(0)
	p.Edit("files.invalid/a", "files.invalid/b")
	p.Edit("-1\"", "-2\"")
	p.Plan().Has(serverTask+"artifact.source: http://files.invalid/a -> http://files.invalid/b", "env.DB_URL: changed").Lacks("marker")
	p.Apply()
	p.Write("level", "debug")
	p.Plan().Changes(acctest.ThisJob, serverTask+"env.LOG_LEVEL: info -> debug", replaces)
	p.Private(acctest.ThisJob).Lacks("marker")

	p.Edit(`"env.LOG_*"`, `"env."`)
	p.Fail("validate").Has("Invalid field path", "such as artifact.source")
	p.Edit(`"env."`, `"artifact.source"`)
	p.Plan()
}

func TestAccChanges_OfOneGroupOfARunningBatchJob(t *testing.T) {
	p := acctest.NewProject(t, acctest.Worker, acctest.PlainJob)
	p.Edit("${local.no_deployment}", "")
	p.Edit(`meta { rev = "1" }`, `type = "batch"
		group "edited" {
		  meta { rev = "1" }
		  ${local.task}
		}
		group "short" {
		  ${replace(local.task, "3600", "0")}
		}`)
	allocationsOf := func(group, status string) (count int) {
		for _, a := range acctest.Answer(p.Nomad.API.Jobs().Allocations(p.ID, false, nil))(t) {
			if a.TaskGroup == group && (status == "" || a.ClientStatus == status) {
				count++
			}
		}
		return count
	}
	p.Apply()
	p.Until("one group has completed", func() bool { return allocationsOf("short", "complete") == 1 && len(p.Running()) == 2 })
	p.Edit(`rev = "1"`, `rev = "2"`)
	const reruns = "]: keeps running allocations, and runs completed ones again"
	p.Plan().Changes(acctest.ThisJob,
		"group[edited].meta.rev: changed", "group[edited]: replaces allocations", "group[short"+reruns, "group[g"+reruns).Apply()
	p.AwaitScheduler()
	acctest.Equal(t, "allocations", fmt.Sprint(allocationsOf("edited", ""), allocationsOf("short", ""), allocationsOf("g", "")), "2 2 1")
}
