package acceptance

import (
	"net/http"
	"testing"

	"github.com/hashicorp/nomad/api"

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

func (p *project) awaitEnd() {
	p.t.Helper()
	p.until("the job has ended", func() bool { return *p.job().Status == "dead" })
}

func TestAccDrift_OutsideChangesAreNamedAndRepaired(t *testing.T) {
	t.Parallel()
	tamper := func(edit func(*api.Job)) func(*project) { return func(p *project) { p.tamper(edit) } }
	for drift, change := range map[string]func(*project){
		"job: stopped":            (*project).stop,
		"job: not found in Nomad": (*project).purge,
		"group[g].Count: changed": func(p *project) { p.scale("g", 3) },
		"Meta: changed":           tamper(func(j *api.Job) { j.Meta["empty"] = "" }),
		"Spreads: added": tamper(func(j *api.Job) {
			j.Spreads = []*api.Spread{{Attribute: "${node.datacenter}", Weight: new(int8(50))}}
		}),
		"group[g].task[t].Env: added":      tamper(func(j *api.Job) { j.TaskGroups[0].Tasks[0].Env = map[string]string{"PASSWORD": "hunter2"} }),
		"group[g].task[t].Config: changed": tamper(func(j *api.Job) { j.TaskGroups[0].Tasks[0].Config["args"] = []int{3600} }),
		"group[extra]: added": tamper(func(j *api.Job) {
			extra := *j.TaskGroups[0]
			extra.Name = new("extra")
			j.TaskGroups = append(j.TaskGroups, &extra)
		}),
	} {
		t.Run(drift, func(t *testing.T) {
			p := newProject(t, server, plainJob)
			p.apply()
			applied := p.job()
			change(p)
			saved := p.plan().repairs(drift)
			saved.has(drift).lacks("hunter2")
			saved.apply()
			p.wantStatus("running")
			p.wantSameJob(applied)
			p.planNothing()
		})
	}
}

func TestAccDrift_EditByTheCLIAndRevert(t *testing.T) {
	p := newProject(t, server, plainJob)
	p.apply()
	p.write("edited.nomad", p.attribute(this, "jobspec"))
	p.nomadCLI("job", "run", "-detach", "edited.nomad")
	p.planNothing()

	p.runOutside(`group "g" {` + outsideTask + "\n}")
	p.plan().does("update", this).has("Meta: removed")
	p.edit(`rev = "1"`, `rev = "2"`)
	p.apply()

	p.nomadCLI("job", "revert", "-detach", p.id, "0")
	p.plan().repairs("Meta: changed").apply()
	p.wantMeta("rev", "2")
}

func TestAccDrift_StaysUntilRepaired(t *testing.T) {
	p := newProject(t, server, plainJob)
	p.apply()
	p.tamper(func(j *api.Job) { j.Meta["rev"] = "hotfix" })
	p.apply("-refresh-only")
	p.plan().repairs("Meta: changed")

	p.tamper(func(j *api.Job) { j.Meta["rev"] = "1" })
	p.planNothing()
}

func TestAccDrift_FinishedBatchJobIsNoneUnlessRerunIfDead(t *testing.T) {
	p := newProject(t, worker, batchJob)
	p.apply()
	p.awaitEnd()
	p.planNothing()

	p.withArguments("rerun_if_dead = true\nwait_for_completion = true")
	p.apply()
	p.plan().repairs("job: finished, and rerun_if_dead is set").apply()
	equal(t, "the runs", p.read("runs"), "ran\nran\nran\n")
}

func TestAccDrift_RerunIfDeadRevivesAServiceButNotOneAtZero(t *testing.T) {
	p := newProject(t, worker, watchedJob)
	p.edit("detach = false", "rerun_if_dead = true\npreserve_counts = true")
	p.edit("count = 1", "reschedule {\nattempts = 0\nunlimited = false\n}")
	p.write("broken", "")
	p.apply()
	p.until("the deployment fails", func() bool { return p.deployment().Status == "failed" })
	p.awaitEnd()

	p.mend()
	p.plan().repairs("job: finished, and rerun_if_dead is set").apply()
	p.until("the deployment succeeds", func() bool { return p.deployment().Status == "successful" })
	p.scale("web", 0)
	p.awaitEnd()
	p.planNothing()
}

func TestAccDrift_ImplicitConstraintsAndSidecarsAreNone(t *testing.T) {
	p := newProject(t, server, `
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
	p.apply()
	equal(t, "tasks with the sidecar", len(p.job().TaskGroups[0].Tasks), 2)
	p.scale("g", 1)
	p.planNothing()

	p.edit(`rev = "1"`, `rev = "2"`)
	saved := p.plan()
	equal(t, "the attributes in the plan", saved.changed(this), "jobspec modify_index stable status submit_time version")
	saved.apply()
	p.planNothing()
}

func TestAccDrift_PreservedResourcesAreNone(t *testing.T) {
	p := newProject(t, server, plainJob)
	p.withArguments("preserve_resources = true")
	p.apply()
	p.tamper(func(j *api.Job) { j.TaskGroups[0].Tasks[0].Resources.MemoryMB = new(77) })
	p.planNothing()

	p.edit(`rev = "1"`, `rev = "2"`)
	p.apply()
	equal(t, "memory", *p.job().TaskGroups[0].Tasks[0].Resources.MemoryMB, 77)

	p.edit("preserve_resources = true", "")
	p.apply()
	equal(t, "memory", *p.job().TaskGroups[0].Tasks[0].Resources.MemoryMB, 10)
	p.planNothing()
}

func TestAccDrift_FieldOfANewerNomadIsNoneUntilItChanges(t *testing.T) {
	p := newProject(t, server, scaledJob)
	p.apply()
	p.rewriteAnswers(`^GET /v1/job/`, `"KillTimeout":`, `"Novelty":"default","KillTimeout":`)
	p.scale("g", 3)
	p.planNothing()
	p.apply()

	p.rewriteAnswers(`^GET /v1/job/`, `"KillTimeout":`, `"Novelty":"edited","KillTimeout":`)
	p.scale("g", 4)
	p.plan().repairs("group[g].task[t].Novelty: changed")
}

func TestAccDrift_DefaultThatAnUpgradeFillsInIsNone(t *testing.T) {
	p := newProject(t, server, scaledJob)
	p.apply()
	p.rewriteAnswers(`^GET /v1/job/`, `"KillSignal":""`, `"KillSignal":"SIGTERM"`)
	p.apply().has("No changes")
	p.scale("g", 3)
	p.planNothing()
}

func TestAccDrift_ChangeAfterASavedPlanIsRefused(t *testing.T) {
	t.Parallel()
	for name, change := range map[string]func(*project){
		"edit":  func(p *project) { p.tamper(func(j *api.Job) { j.Priority = new(70) }) },
		"stop":  (*project).stop,
		"purge": (*project).purge,
		"edit at the last moment": func(p *project) {
			p.justBefore(registers, func() { p.tamper(func(j *api.Job) { j.Priority = new(70) }) })
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, server, plainJob)
			p.apply()
			p.edit(`rev = "1"`, `rev = "2"`)
			saved := p.plan()
			change(p)
			saved.applyFails().has("The job was changed outside Terraform", "Nothing was changed")
			if name != "purge" {
				p.wantMeta("rev", "1")
			}
			p.apply()
			p.wantMeta("rev", "2")
			equal(t, "priority", *p.job().Priority, 50)
		})
	}
}

func TestAccDrift_RefusedUpdateStaysInThePlan(t *testing.T) {
	p := newProject(t, server, plainJob)
	p.provider(`address = var.address`, `ready_timeout = "0s"`)
	p.apply()
	p.edit(`rev = "1"`, `rev = "2"`)
	p.proxy.Inject(devnomad.Page(http.StatusBadGateway).On(registers))
	p.applyFails()
	p.proxy.Inject(nil)
	p.plan().does("update", this).apply()
	p.wantMeta("rev", "2")
}

func TestAccDrift_CreateTakesOverWithAWarning(t *testing.T) {
	p := newProject(t, server, plainJob)
	p.runOutside(`group "g" {` + outsideTask + "\n}")
	saved := p.plan()
	saved.has("The job exists already")
	saved.apply().has("An existing job was taken over")
	p.wantMeta("rev", "1")
	p.planNothing()
}

func TestAccDrift_CreateNeverPurgesAJobOfAnotherType(t *testing.T) {
	p := newProject(t, server, plainJob)
	p.runOutside(`type = "system"` + "\n" + `group "g" {` + outsideTask + "\n}")
	p.applyFails().has("Error: Refusing to replace another job")
	p.wantVersion(0)
}

func TestAccDrift_CreateBeforeDestroyLeavesTheJobRunning(t *testing.T) {
	p := newProject(t, server, plainJob)
	p.withArguments("lifecycle { create_before_destroy = true }")
	p.apply()
	p.apply("-replace=" + this).has("The job was left running")
	p.wantStatus("running")
	p.planNothing()
}

func TestAccDrift_RenameWithoutMovedLeavesTheJobRunning(t *testing.T) {
	t.Parallel()
	// One of the two is held back, so that each order is met.
	for order, slow := range map[string]string{"create first": "nomad_job.this", "delete first": "nomad_job.renamed"} {
		t.Run(order, func(t *testing.T) {
			p := newProject(t, server, scaledJob)
			if slow == this {
				p.withArguments("lifecycle { create_before_destroy = true }")
				p.write("user.tf", `resource "terraform_data" "user" { input = nomad_job.this.id }`)
			}
			p.apply()
			p.scale("g", 5)
			if slow == this {
				p.write("user.tf", `resource "terraform_data" "user" { input = nomad_job.renamed.version }`)
			} else {
				p.write("gate.tf", `
					resource "terraform_data" "gate" {
					  provisioner "local-exec" { command = "until [ -e stopped ]; do sleep 0.05; done" }
					}`)
				p.withArguments("depends_on = [terraform_data.gate]")
				p.justBefore(`^DELETE`, func() { p.write("stopped", "") })
			}
			p.edit(`"nomad_job" "this"`, `"nomad_job" "renamed"`)
			p.proxy.Requests()
			p.apply()
			equal(t, "the job was stopped meanwhile", len(p.requests(`^DELETE`)) > 0, slow != this)
			p.wantStatus("running")
			p.wantCounts("g=5")
			p.planNothing()
		})
	}
}

func TestAccDrift_FieldThatNomadOmitsWhileEmpty(t *testing.T) {
	p := newProject(t, server, plainJob)
	p.edit("count = 1", "network {\nport \"http\" {}\n}")
	p.apply()
	for _, edit := range []func(*api.NetworkResource){
		func(n *api.NetworkResource) { n.DynamicPorts[0].To = 8080 },
		func(n *api.NetworkResource) { n.ReservedPorts = []api.Port{{Label: "admin", Value: 9090}} },
	} {
		p.tamper(func(j *api.Job) { edit(j.TaskGroups[0].Networks[0]) })
		p.plan().repairs("group[g].Networks: changed").apply()
	}
	p.planNothing()
}
