package job_test

import (
	"net/http"
	"testing"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
)

const batchJob = `
	resource "nomad_job" "this" {
	  jobspec = <<-EOT
	    job "${var.id}" {
	      type = "batch"
	      meta { rev = "1" }
	      group "g" {
	        restart { attempts = 0 }
	        reschedule { attempts = 0 }
	        task "t" {
	          driver = "raw_exec"
	          config {
	            command = "/bin/sh"
	            args    = ["-c", "echo ran >> ${abspath(path.root)}/runs; exit 0"]
	          }
	          resources {
	            cpu    = 1
	            memory = 10
	          }
	        }
	      }
	    }
	  EOT
	}`

func awaitEnd(p *acctest.Project) {
	p.T.Helper()
	p.Until("the job has ended", func() bool { return *p.Job().Status == "dead" })
}

func TestAccDrift_OutsideChangesAreNamedAndRepaired(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		change func(*acctest.Project)
		drift  []string
	}{
		"stop":  {(*acctest.Project).Stop, []string{"job: stopped"}},
		"purge": {(*acctest.Project).Purge, []string{"job: not found in Nomad"}},
		"edits": {editInManyPlaces, []string{
			"Meta.empty: added", "Spreads: added", "group[extra]: added",
			"group[g].task[t].Config.args: changed", "group[g].task[t].Env.PASSWORD: added", "group[g].Count: changed",
		}},
	} {
		t.Run(name, func(t *testing.T) {
			p := acctest.NewProject(t, acctest.Server, acctest.PlainJob)
			p.Apply()
			applied := p.Job()
			c.change(p)
			saved := p.Plan().Repairs(c.drift...)
			saved.Has(c.drift...).Lacks("hunter2")
			saved.Apply()
			p.WantStatus("running")
			p.WantSameJob(applied)
			p.PlanNothing()
		})
	}
}

func editInManyPlaces(p *acctest.Project) {
	p.Scale("g", 3)
	p.Tamper(func(j *api.Job) {
		j.Meta["empty"] = ""
		j.Spreads = []*api.Spread{{Attribute: "${node.datacenter}", Weight: new(int8(50))}}
		group := j.TaskGroups[0]
		group.Tasks[0].Env = map[string]string{"PASSWORD": "hunter2"}
		group.Tasks[0].Config["args"] = []int{3600}
		extra := *group
		extra.Name = new("extra")
		j.TaskGroups = append(j.TaskGroups, &extra)
	})
}

func TestAccDrift_EditByTheCLIAndRevert(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.PlainJob)
	p.Apply()
	p.Write("edited.nomad", p.Attribute(acctest.ThisJob, "jobspec"))
	p.NomadCLI("job", "run", "-detach", "edited.nomad")
	p.PlanNothing()

	p.RunOutside(`group "g" {` + acctest.OutsideTask + "\n}")
	p.Plan().Does("update", acctest.ThisJob).Has("Meta.rev: removed")
	p.Edit(`rev = "1"`, `rev = "2"`)
	p.Apply()

	p.NomadCLI("job", "revert", "-detach", p.ID, "0")
	p.Plan().Repairs("job: reverted to version 0", "Meta.rev: changed").Apply()
	p.WantMeta("rev", "2")
}

func TestAccDrift_StaysUntilRepaired(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.PlainJob)
	p.Apply()
	p.Tamper(func(j *api.Job) { j.Meta["rev"] = "hotfix" })
	p.Apply("-refresh-only")
	p.Plan().Repairs("Meta.rev: changed")

	p.Tamper(func(j *api.Job) { j.Meta["rev"] = "1" })
	p.PlanNothing()
}

func TestAccDrift_FinishedBatchJobIsNoneUnlessRerunIfDead(t *testing.T) {
	p := acctest.NewProject(t, acctest.Worker, batchJob)
	p.Apply()
	awaitEnd(p)
	p.PlanNothing()

	p.WithArguments("rerun_if_dead = true\nwait_for_completion = true")
	p.Apply()
	p.Plan().Repairs("job: finished, and rerun_if_dead is set").Apply()
	acctest.Equal(t, "the runs", p.Read("runs"), "ran\nran\nran\n")
}

func TestAccDrift_RerunIfDeadRevivesAServiceButNotOneAtZero(t *testing.T) {
	p := acctest.NewProject(t, acctest.Worker, acctest.FragileJob)
	p.Edit("detach = false", "rerun_if_dead = true\npreserve_counts = true")
	p.Edit("count = 1", "reschedule {\nattempts = 0\nunlimited = false\n}")
	p.Write("broken", "")
	p.Apply()
	p.Until("the deployment fails", func() bool { return deployment(p).Status == "failed" })
	awaitEnd(p)

	mend(p)
	p.Plan().Repairs("job: finished, and rerun_if_dead is set").Apply()
	p.Until("the deployment succeeds", func() bool { return deployment(p).Status == "successful" })
	p.Scale("web", 0)
	awaitEnd(p)
	p.PlanNothing()
}

func TestAccDrift_ImplicitConstraintsAndSidecarsAreNone(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, `
		resource "nomad_job" "this" {
		  jobspec = <<-EOT
		    job "${var.id}" {
		      meta { rev = "1" }
		      group "g" {
		        scaling { max = 9 }
		        network { mode = "bridge" }
		        service {
		          name = "api"
		          port = "8080"
		          connect {
		            sidecar_service {}
		          }
		        }
		        ${local.no_deployment}
		        ${local.task}
		      }
		    }
		  EOT
		}`)
	p.Apply()
	acctest.Equal(t, "tasks with the sidecar", len(p.Job().TaskGroups[0].Tasks), 2)
	p.Scale("g", 1)
	p.PlanNothing()

	p.Edit(`rev = "1"`, `rev = "2"`)
	saved := p.Plan()
	acctest.Equal(t, "the attributes in the plan", saved.Changed(acctest.ThisJob),
		"changes jobspec modify_index stable status submit_time version")
	saved.Apply()
	p.PlanNothing()
}

func TestAccDrift_PreservedResourcesAreNone(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.PlainJob)
	p.WithArguments("preserve_resources = true")
	p.Apply()
	p.Tamper(func(j *api.Job) { j.TaskGroups[0].Tasks[0].Resources.MemoryMB = new(77) })
	p.PlanNothing()

	p.Edit(`rev = "1"`, `rev = "2"`)
	p.Apply()
	acctest.Equal(t, "memory", *p.Job().TaskGroups[0].Tasks[0].Resources.MemoryMB, 77)

	p.Edit("preserve_resources = true", "")
	p.Apply()
	acctest.Equal(t, "memory", *p.Job().TaskGroups[0].Tasks[0].Resources.MemoryMB, 10)
	p.PlanNothing()
}

func TestAccDrift_FieldOfANewerNomadIsNoneUntilItChanges(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.ScaledJob)
	p.Apply()
	p.RewriteAnswers(`^GET /v1/job/`, `"KillTimeout":`, `"Novelty":"default","KillTimeout":`)
	p.Scale("g", 3)
	p.PlanNothing()
	p.Apply()

	p.RewriteAnswers(`^GET /v1/job/`, `"KillTimeout":`, `"Novelty":"edited","KillTimeout":`)
	p.Scale("g", 4)
	p.Plan().Repairs("group[g].task[t].Novelty: changed")
}

func TestAccDrift_DefaultThatAnUpgradeFillsInIsNone(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.ScaledJob)
	p.Apply()
	p.RewriteAnswers(`^GET /v1/job/`, `"KillSignal":""`, `"KillSignal":"SIGTERM"`)
	p.Apply().Has("No changes")
	p.Scale("g", 3)
	p.PlanNothing()
}

func TestAccDrift_ChangeAfterASavedPlanIsRefused(t *testing.T) {
	t.Parallel()
	for name, change := range map[string]func(*acctest.Project){
		"edit": func(p *acctest.Project) { p.Tamper(func(j *api.Job) { j.Priority = new(70) }) },
		"edit at the last moment": func(p *acctest.Project) {
			p.JustBefore(acctest.Registers, func() { p.Tamper(func(j *api.Job) { j.Priority = new(70) }) })
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := acctest.NewProject(t, acctest.Server, acctest.PlainJob)
			p.Apply()
			p.Edit(`rev = "1"`, `rev = "2"`)
			saved := p.Plan()
			change(p)
			saved.ApplyFails().Has("The job was changed outside Terraform", "Nothing was changed")
			p.WantMeta("rev", "1")
			p.Apply()
			p.WantMeta("rev", "2")
			acctest.Equal(t, "priority", *p.Job().Priority, 50)
		})
	}
}

func TestAccDrift_RefusedUpdateStaysInThePlan(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.PlainJob)
	p.Provider(`address = var.address`, `ready_timeout = "0s"`)
	p.Apply()
	p.Edit(`rev = "1"`, `rev = "2"`)
	p.Proxy.Inject(devnomad.Page(http.StatusBadGateway).On(acctest.Registers))
	p.ApplyFails()
	p.Proxy.Inject(nil)
	p.Plan().Does("update", acctest.ThisJob).Apply()
	p.WantMeta("rev", "2")
}

func TestAccDrift_CreateNeverPurgesAJobOfAnotherType(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.PlainJob)
	p.RunOutside(`type = "system"` + "\n" + `group "g" {` + acctest.OutsideTask + "\n}")
	p.PlanDuringOutage().ApplyFails().Has("Error: The job exists already", "differs in: Type")
	p.WantVersion(0)
}

func TestAccDrift_CreateBeforeDestroyLeavesTheJobRunning(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.PlainJob)
	p.WithArguments("lifecycle { create_before_destroy = true }")
	p.Apply()
	p.Apply("-replace=" + acctest.ThisJob).Has("The job was left running")
	p.WantStatus("running")
	p.PlanNothing()
}

func TestAccDrift_FieldThatNomadOmitsWhileEmpty(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.PlainJob)
	p.Edit("count = 1", "network {\nport \"http\" {}\n}")
	p.Apply()
	for _, edit := range []func(*api.NetworkResource){
		func(n *api.NetworkResource) { n.DynamicPorts[0].To = 8080 },
		func(n *api.NetworkResource) { n.ReservedPorts = []api.Port{{Label: "admin", Value: 9090}} },
	} {
		p.Tamper(func(j *api.Job) { edit(j.TaskGroups[0].Networks[0]) })
		p.Plan().Repairs("group[g].Networks: changed").Apply()
	}
	p.PlanNothing()
}

func TestAccDrift_IgnoredEditIsNotDeployedByAnotherUpdate(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.PlainJob)
	p.WithArguments("hcl2 { vars = { word = \"one\" } }\nlifecycle { ignore_changes = [jobspec, hcl2] }")
	p.Edit(`job "${var.id}" {`, "variable \"word\" {}\n"+`job "${var.id}" {`)
	p.Edit(`rev = "1"`, `rev = "1 $${var.word}"`)
	p.Apply()
	p.Edit(`"1 `, `"2 `)
	p.Edit(`"one"`, `"two"`)
	p.PlanNothing()
	p.PlanDuringOutage().Apply()
	p.WantMeta("rev", "1 one")
	p.Purge()
	p.Apply()
	p.WantStatus("running")
	p.WantMeta("rev", "1 one")
}
