package acceptance

import (
	"context"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tfcli"
)

// watchedJob prints a secret and crashes while the project's folder has a file named "broken".
const watchedJob = `
	resource "nomad_job" "this" {
	  detach = false
	  timeouts {
	    create = "1m"
	    update = "1m"
	  }
	  jobspec = <<-EOT
	    job "${var.id}" {
	      meta { rev = "1" }
	      group "web" {
	        count = 1
	        update {
	          max_parallel     = 1
	          min_healthy_time = "1s"
	          # Without this, Nomad goes on replacing a failed allocation for ten minutes.
	          progress_deadline = "0s"
	        }
	        restart {
	          attempts = 0
	          mode     = "fail"
	        }
	        task "server" {
	          driver = "raw_exec"
	          config {
	            command = "/bin/sh"
	            args    = ["-c", "if [ -e ${abspath(path.root)}/broken ]; then echo out | tr a-z A-Z | sed s/$/PUT/ >&2; exit 3; fi; exec sleep 3600"]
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

const unfinished = "rollout: the last one did not succeed"

func (p *project) mend() { p.remove("broken") }

func (p *project) deployment() *api.Deployment {
	p.t.Helper()
	deployment, _, err := p.nomad.API.Jobs().LatestDeployment(p.id, p.queryOptions())
	check(p.t, err)
	if deployment == nil {
		return &api.Deployment{}
	}
	return deployment
}

// startStuckApply returns once the apply waits for a rollout that cannot end.
func (p *project) startStuckApply(ctx context.Context) func() (output, error) {
	p.t.Helper()
	p.edit(`min_healthy_time = "1s"`, `min_healthy_time = "4m"`)
	p.proxy.Requests()
	wait := p.background(ctx, tfcli.Apply...)
	p.until("apply waits for the deployment", func() bool { return len(p.requests(`/deployments\?index=`)) > 0 })
	return wait
}

func TestAccRollout_ApplyReturnsOnceHealthy(t *testing.T) {
	p := newProject(t, worker, watchedJob)
	p.Env = append(p.Env, "TF_LOG_PROVIDER=info")
	for version, rev := range []string{"1", "2"} {
		p.edit(`rev = "1"`, `rev = "`+rev+`"`)
		p.apply().has("rollout: deployment", `0 of 1 healthy`)
		deployment := p.deployment()
		equal(t, "the deployment", fmt.Sprint(deployment.JobVersion, deployment.Status), fmt.Sprint(version, "successful"))
		p.wantAttributes(this, "deployment_id", deployment.ID, "deployment_status", "successful", "status", "running", "stable", "true")
	}
	if len(p.requests(`index=\d+.*wait=`)) == 0 {
		t.Error("the wait made no blocking query")
	}
	p.planNothing()
}

func TestAccRollout_EveryKindOfJobHasAResult(t *testing.T) {
	t.Parallel()
	update := regexp.MustCompile(`update \{[^}]*\}`).FindString(watchedJob)
	for name, c := range map[string]struct {
		head    string
		edits   []string
		running int
	}{
		"count 0":                   {"", []string{"count = 1", "count = 0"}, 0},
		"max_parallel 0":            {"", []string{"max_parallel     = 1", "max_parallel = 0"}, 1},
		"system":                    {`type = "system"`, nil, 1},
		"system without deployment": {`type = "system"`, []string{"max_parallel     = 1", "max_parallel = 0"}, 1},
		"batch":                     {`type = "batch"`, []string{update, ""}, 1},
		"sysbatch":                  {`type = "sysbatch"`, []string{update, ""}, 1},
		"periodic":                  {"type = \"batch\"\nperiodic { cron = \"0 3 1 1 *\" }", []string{update, ""}, 0},
		"parameterized":             {"type = \"batch\"\nparameterized {}", []string{update, ""}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, worker, watchedJob)
			p.edit(`group "web"`, c.head+"\n"+`group "web"`)
			if c.edits != nil {
				p.edit(c.edits[0], c.edits[1])
			}
			p.apply()
			equal(t, "running allocations", len(p.running()), c.running)
			p.planNothing()

			p.write("broken", "")
			p.edit(`rev = "1"`, `rev = "2"`)
			if c.running == 0 {
				p.apply()
				return
			}
			if strings.Contains(c.head, "batch") {
				// Without it, a batch job has succeeded once it has started.
				p.withArguments("wait_for_completion = true")
			}
			if c.head == `type = "batch"` {
				p.edit("count = 1", "reschedule { attempts = 0 }")
			}
			p.applyFails().has(`Task "server"`, "Exit Code: 3")
			p.plan().repairs(unfinished)
			p.mend()
			if !strings.Contains(c.head, "batch") {
				p.apply()
				equal(t, "running allocations", len(p.running()), 1)
			}
		})
	}
}

func TestAccRollout_SystemJobThatFitsNoNodeWarns(t *testing.T) {
	p := newProject(t, worker, watchedJob)
	p.edit(`meta { rev = "1" }`, "type = \"system\"\nconstraint {\nattribute = \"$${attr.kernel.name}\"\nvalue = \"plan9\"\n}")
	p.apply().has("Warning: The rollout needs attention", "fits no node")
}

func TestAccRollout_FailedCreateIsExplainedAndTainted(t *testing.T) {
	p := newProject(t, worker, watchedJob)
	p.write("broken", "")
	out := p.applyFails().has(`The rollout of job "`+p.id+`" failed`, `Group "web"`, `Task "server"`, "Exit Code: 3", "tainted", "untaint").lacks("OUTPUT")
	equal(t, "the status in state", p.state()[this].Status, "tainted")

	_, command, _ := strings.Cut(out.flat, "Its output: nomad ")
	newOutput(t, p.nomadCLI(strings.Fields(command)[:6]...)).has("OUTPUT")

	p.mend()
	p.run("untaint", this)
	p.proxy.Requests()
	p.plan().repairs(unfinished).apply()
	p.wantNoRequests("^DELETE")
	equal(t, "the deployment", p.deployment().Status, "successful")
}

func TestAccRollout_FailuresNameTheirCause(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ old, replacement, timeout, cause string }{
		"driver":     {`"/bin/sh"`, `"/no/such/program"`, "1m", "/no/such/program"},
		"memory":     {"memory = 10", "memory = 999999", "6s", "memory is exhausted on 1 node"},
		"constraint": {"count = 1", "constraint {\nattribute = \"$${meta.rack}\"\noperator = \"is_set\"\n}", "6s", "${meta.rack} is_set"},
		"crash loop": {`progress_deadline = "0s"`, "", "15s", "Exit Code: 3"},
		"slow":       {`"1s"`, `"4m"`, "6s", `Last seen: deployment`},
		"check": {"count = 1", `
			network {
			  port "http" {}
			}
			service {
			  name     = "web"
			  provider = "nomad"
			  port     = "http"
			  check {
			    name     = "alive"
			    type     = "tcp"
			    interval = "1s"
			    timeout  = "1s"
			  }
			}`, "15s", `Check "alive" of service "web": failure`},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, worker, watchedJob)
			p.edit(c.old, c.replacement)
			p.edit(`"1m"`, `"`+c.timeout+`"`)
			if name == "crash loop" {
				p.write("broken", "")
			}
			_, failure, _ := strings.Cut(p.applyFails().text, "Error:")
			newOutput(t, failure).has(c.cause, `roup "web"`)
			t.Log(failure)
		})
	}
}

func TestAccRollout_FailedUpdateStaysInThePlanAndIsTriedAgain(t *testing.T) {
	p := newProject(t, worker, watchedJob)
	p.apply()
	p.write("broken", "")
	p.edit(`rev = "1"`, `rev = "2"`)
	p.applyFails().has("Exit Code: 3").lacks("tainted")
	p.plan().repairs(unfinished).applyFails().has("Exit Code: 3")

	p.mend()
	p.plan().repairs(unfinished).apply()
	p.wantNoRequests("^DELETE")
	p.wantMeta("terraform_rollout_attempt", "3")
	p.planNothing()

	// The key is no drift, and does not go: that would restart the tasks.
	before := p.running()
	p.edit(`meta { rev = "2" }`, "meta { rev = \"2\" }\npriority = 60")
	p.apply()
	equal(t, "the allocations", fmt.Sprint(p.running()), fmt.Sprint(before))
}

func TestAccRollout_TimedOutUpdateLeavesThePlanOnceHealthy(t *testing.T) {
	p := newProject(t, worker, watchedJob)
	p.apply()
	p.edit(`update = "1m"`, `update = "1s"`)
	p.edit(`min_healthy_time = "1s"`, `health_check = "manual"`)
	p.applyFails().has("did not finish within 1s")
	p.plan().repairs(unfinished)

	p.until("Nomad has taken the allocation's health", func() bool {
		_, _, err := p.nomad.API.Deployments().SetAllocHealth(p.deployment().ID, p.running(), nil, nil)
		return err == nil
	})
	p.until("the deployment succeeds", func() bool { return p.deployment().Status == "successful" })
	p.planNothing()
}

func TestAccRollout_FailedAllocationOfAnEarlierVersionIsReplacedByTheRetry(t *testing.T) {
	p := newProject(t, worker, watchedJob)
	p.edit("count = 1", "reschedule {\nattempts = 0\nunlimited = false\n}")
	p.edit("detach = false", "detach = true")
	p.write("broken", "")
	p.apply()
	p.until("the deployment fails", func() bool { return p.deployment().Status == "failed" })

	p.mend()
	p.edit("detach = true", "detach = false")
	p.edit(`meta { rev = "1" }`, "meta { rev = \"1\" }\npriority = 60")
	p.applyFails().has("An allocation of an earlier version failed", "Exit Code: 3")
	p.apply()
	equal(t, "running allocations", len(p.running()), 1)
}

func TestAccRollout_AutomaticRevertIsAFailure(t *testing.T) {
	p := newProject(t, worker, watchedJob)
	p.edit("max_parallel     = 1", "auto_revert = true")
	p.apply()
	p.edit("exec sleep 3600", "exit 4")
	p.applyFails().has("failed, and Nomad reverted the job", "Exit Code: 4")
	p.until("the revert is healthy", func() bool { return p.deployment().Status == "successful" })
	p.plan().repairs("group[web].task[server].Config: changed", unfinished).applyFails().has("reverted")
}

func TestAccRollout_SupersededIsReportedAsThat(t *testing.T) {
	p := newProject(t, worker, watchedJob)
	wait := p.startStuckApply(t.Context())
	p.tamper(func(j *api.Job) { j.Priority = new(60) })
	out, _ := wait()
	out.has("was superseded", "Someone else registered version 1")
}

func TestAccRollout_InterruptLeavesTheJobInState(t *testing.T) {
	p := newProject(t, worker, watchedJob)
	ctx, interrupt := context.WithCancel(t.Context())
	wait := p.startStuckApply(ctx)
	interrupt()
	out, _ := wait()
	out.has("was interrupted", "untaint")
	equal(t, "the status in state", p.state()[this].Status, "tainted")
	p.wantStatus("running")
}

func TestAccRollout_FailedRequestsDoNotEndTheWait(t *testing.T) {
	p := newProject(t, worker, watchedJob)
	plain500 := func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		http.Error(w, "trouble", http.StatusInternalServerError)
	}
	for _, fault := range []devnomad.Fault{devnomad.ResetAfter, devnomad.Page(http.StatusNotFound), plain500} {
		p.proxy.Inject(fault.First(4).On("/deployments"))
		p.edit(`rev = "`, `rev = "1`)
		p.apply()
		equal(t, "the deployment", p.deployment().Status, "successful")
	}
}

func TestAccRollout_FailedTakeoverSavesNoState(t *testing.T) {
	p := newProject(t, worker, watchedJob)
	p.apply()
	p.run("state", "rm", this)
	p.write("broken", "")
	p.edit(`rev = "1"`, `rev = "2"`)
	p.applyFails().lacks("tainted")
	equal(t, "in state", p.inState(this), false)

	p.mend()
	p.apply()
	p.wantNoRequests("^DELETE")
	equal(t, "the deployment", p.deployment().Status, "successful")
}

func TestAccRollout_HealthyCanaries(t *testing.T) {
	p := newProject(t, worker, watchedJob)
	p.edit("max_parallel     = 1", "canary = 1")
	p.withArguments(`on_healthy_canaries = "promote"`)
	p.apply()
	p.edit(`rev = "1"`, `rev = "2"`)
	p.apply()
	equal(t, "the deployment", fmt.Sprint(p.deployment().JobVersion, p.deployment().Status), "1successful")

	p.edit(`"promote"`, `"leave"`)
	p.edit(`rev = "2"`, `rev = "3"`)
	out := p.apply().has("have not been promoted")
	equal(t, "the deployment", p.deployment().Status, "running")
	p.planNothing()
	_, command, _ := strings.Cut(out.flat, "run: nomad ")
	p.nomadCLI(append([]string{"deployment", "promote", "-detach"}, strings.Fields(command)[2:4]...)...)
	p.until("the deployment succeeds", func() bool { return p.deployment().Status == "successful" })

	p.edit(`"leave"`, `"wait"`)
	p.edit(`rev = "3"`, `rev = "4"`)
	wait := p.background(t.Context(), tfcli.Apply...)
	p.until("the promotion is accepted", func() bool {
		deployment := p.deployment()
		_, _, err := p.nomad.API.Deployments().PromoteAll(deployment.ID, nil)
		return err == nil && deployment.JobVersion == 3
	})
	_, err := wait()
	check(t, err)

	p.edit(`update = "1m"`, `update = "20s"`)
	p.edit(`rev = "4"`, `rev = "5"`)
	p.applyFails().has("did not finish within 20s", "wait for promotion", "nomad deployment promote")
}

func TestAccRollout_OldJobStopsOnlyOnceTheNewOneIsHealthy(t *testing.T) {
	p := newProject(t, worker, watchedJob)
	p.apply()
	p.write("broken", "")
	p.edit(`job "${var.id}"`, `job "${var.id}-new"`)
	p.applyFails().has("Exit Code: 3")
	p.wantStatus("running")

	p.mend()
	p.apply()
	p.wantStatus("stopped")
	p.planNothing()
	p.destroy()
}

func TestAccRollout_OldJobMakesRoomForTheNewOne(t *testing.T) {
	p := newProject(t, worker, watchedJob)
	port, err := devnomad.FreePort()
	check(t, err)
	p.edit("count = 1", fmt.Sprintf("network {\nport \"http\" { static = %d }\n}", port))
	p.apply()
	p.edit(`job "${var.id}"`, `job "${var.id}-new"`)
	p.apply()
	p.wantStatus("stopped")
	p.id += "-new"
	equal(t, "running allocations", len(p.running()), 1)
}
