package job_test

import (
	"context"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tfcli"
)

const unfinished = "rollout: the last one did not succeed"

func mend(p *acctest.Project) { p.Remove("broken") }

func deployment(p *acctest.Project) *api.Deployment {
	p.T.Helper()
	deployment, _, err := p.Nomad.API.Jobs().LatestDeployment(p.ID, p.QueryOptions())
	acctest.Check(p.T, err)
	if deployment == nil {
		return &api.Deployment{}
	}
	return deployment
}

// startStuckApply returns once the apply waits for a rollout that cannot end.
func startStuckApply(ctx context.Context, p *acctest.Project) func() (acctest.Output, error) {
	p.T.Helper()
	p.Edit(`min_healthy_time = "1s"`, `min_healthy_time = "4m"`)
	p.Proxy.Requests()
	wait := p.Background(ctx, tfcli.Apply...)
	p.Until("apply waits for the deployment", func() bool { return len(p.Requests(`/deployments\?index=`)) > 0 })
	return wait
}

func TestAccRollout_ApplyReturnsOnceHealthy(t *testing.T) {
	p := acctest.NewProject(t, acctest.Worker, acctest.WatchedJob)
	p.Env = append(p.Env, "TF_LOG_PROVIDER=info")
	for version, rev := range []string{"1", "2"} {
		p.Edit(`rev = "1"`, `rev = "`+rev+`"`)
		p.Apply().Has("rollout: deployment", `0 of 1 healthy`, `placed) (job "`+p.ID+`" in namespace`)
		deployment := deployment(p)
		acctest.Equal(t, "the deployment", fmt.Sprint(deployment.JobVersion, deployment.Status), fmt.Sprint(version, "successful"))
		p.WantAttributes(acctest.ThisJob, "deployment_id", deployment.ID, "deployment_status", "successful", "status", "running", "stable",
			"true")
	}
	if len(p.Requests(`index=\d+.*wait=`)) == 0 {
		t.Error("the wait made no blocking query")
	}
	p.PlanNothing()
}

func TestAccRollout_EveryKindOfJobHasAResult(t *testing.T) {
	t.Parallel()
	update := regexp.MustCompile(`update \{[^}]*\}`).FindString(acctest.FragileJob)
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
			p := acctest.NewProject(t, acctest.Worker, acctest.FragileJob)
			p.Edit(`group "web"`, c.head+"\n"+`group "web"`)
			if c.edits != nil {
				p.Edit(c.edits[0], c.edits[1])
			}
			p.Apply()
			acctest.Equal(t, "running allocations", len(p.Running()), c.running)
			p.PlanNothing()

			p.Write("broken", "")
			p.Edit(`rev = "1"`, `rev = "2"`)
			if c.running == 0 {
				p.Apply()
				return
			}
			if strings.Contains(c.head, "batch") {
				// Without it, a batch job has succeeded once it has started.
				p.WithArguments("wait_for_completion = true")
			}
			if c.head == `type = "batch"` {
				p.Edit("count = 1", "reschedule { attempts = 0 }")
			}
			p.ApplyFails().Has(`Task "server"`, "Exit Code: 3")
			p.Plan().Repairs(unfinished)
			mend(p)
			if !strings.Contains(c.head, "batch") {
				p.Apply()
				acctest.Equal(t, "running allocations", len(p.Running()), 1)
			}
		})
	}
}

func TestAccRollout_SystemJobThatFitsNoNodeWarns(t *testing.T) {
	p := acctest.NewProject(t, acctest.Worker, acctest.WatchedJob)
	p.Edit(`meta { rev = "1" }`, "type = \"system\"\nconstraint {\nattribute = \"$${attr.kernel.name}\"\nvalue = \"plan9\"\n}")
	p.Apply().Has("Warning: The rollout needs attention", "fits no node")
}

func TestAccRollout_FailedCreateIsExplainedAndTainted(t *testing.T) {
	p := acctest.NewProject(t, acctest.Worker, acctest.FragileJob)
	p.Write("broken", "")
	out := p.ApplyFails().Has(`The rollout of job "`+p.ID+`" failed`,
		`Group "web"`, `Task "server"`, "Exit Code: 3", "tainted", "untaint").Lacks("OUTPUT")
	acctest.Equal(t, "the status in state", p.State()[acctest.ThisJob].Status, "tainted")

	_, command, _ := strings.Cut(out.Flat, "Its output: nomad ")
	acctest.NewOutput(t, p.NomadCLI(strings.Fields(command)[:6]...)).Has("OUTPUT")

	mend(p)
	p.Run("untaint", acctest.ThisJob)
	p.Proxy.Requests()
	p.Plan().Repairs(unfinished).Apply()
	p.WantNoRequests("^DELETE")
	acctest.Equal(t, "the deployment", deployment(p).Status, "successful")
}

func TestAccRollout_FailuresNameTheirCause(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ old, replacement, timeout, cause string }{
		"driver":     {`"/bin/sh"`, `"/no/such/program"`, "1m", "/no/such/program"},
		"memory":     {"memory = 10", "memory = 999999", "6s", "memory is exhausted on 1 node"},
		"constraint": {"count = 1", "constraint {\nattribute = \"$${meta.rack}\"\noperator = \"is_set\"\n}", "6s", "${meta.rack} is_set"},
		"crash loop": {`progress_deadline = "0s"`, "", "15s", "Exit Code: 3"},
		"slow":       {`"4s"`, `"4m"`, "6s", `Last seen: deployment`},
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
			p := acctest.NewProject(t, acctest.Worker, acctest.FragileJob)
			p.Edit(c.old, c.replacement)
			p.Edit(`"1m"`, `"`+c.timeout+`"`)
			if name == "crash loop" {
				p.Write("broken", "")
			}
			_, failure, _ := strings.Cut(p.ApplyFails().Text, "Error:")
			acctest.NewOutput(t, failure).Has(c.cause, `roup "web"`)
			t.Log(failure)
		})
	}
}

func TestAccRollout_FailedUpdateStaysInThePlanAndIsTriedAgain(t *testing.T) {
	p := acctest.NewProject(t, acctest.Worker, acctest.FragileJob)
	p.Apply()
	p.Write("broken", "")
	p.Edit(`rev = "1"`, `rev = "2"`)
	p.ApplyFails().Has("Exit Code: 3").Lacks("tainted")
	p.Plan().Repairs(unfinished).ApplyFails().Has("Exit Code: 3")

	mend(p)
	p.Plan().Repairs(unfinished).Apply()
	p.WantNoRequests("^DELETE")
	p.WantMeta("terraform_rollout_attempt", "3")
	p.PlanNothing()

	// The key is no drift, and does not go: that would restart the tasks.
	before := p.Running()
	p.Edit(`meta { rev = "2" }`, "meta { rev = \"2\" }\npriority = 60")
	p.Apply()
	acctest.Equal(t, "the allocations", fmt.Sprint(p.Running()), fmt.Sprint(before))
}

func TestAccRollout_TimedOutUpdateLeavesThePlanOnceHealthy(t *testing.T) {
	p := acctest.NewProject(t, acctest.Worker, acctest.WatchedJob)
	p.Apply()
	p.Edit(`update = "1m"`, `update = "1s"`)
	p.Edit(`min_healthy_time = "1s"`, "health_check = \"manual\"\nauto_revert = true")
	p.ApplyFails().Has("did not finish within 1s", "Nomad carries on with it, and may revert the job")
	p.Plan().Repairs(unfinished)

	p.Until("Nomad has taken the allocation's health", func() bool {
		_, _, err := p.Nomad.API.Deployments().SetAllocHealth(deployment(p).ID, p.Running(), nil, nil)
		return err == nil
	})
	p.Until("the deployment succeeds", func() bool { return deployment(p).Status == "successful" })
	p.PlanNothing()
}

func TestAccRollout_FailedAllocationOfAnEarlierVersionIsReplacedByTheRetry(t *testing.T) {
	p := acctest.NewProject(t, acctest.Worker, acctest.FragileJob)
	p.Edit("count = 1", "reschedule {\nattempts = 0\nunlimited = false\n}")
	p.Edit("detach = false", "detach = true")
	p.Write("broken", "")
	p.Apply()
	p.Until("the deployment fails", func() bool { return deployment(p).Status == "failed" })

	mend(p)
	p.Edit("detach = true", "detach = false")
	p.Edit(`meta { rev = "1" }`, "meta { rev = \"1\" }\npriority = 60")
	p.ApplyFails().Has("An allocation of an earlier version failed", "Exit Code: 3")
	p.Apply()
	acctest.Equal(t, "running allocations", len(p.Running()), 1)
}

func TestAccRollout_AutomaticRevertIsAFailure(t *testing.T) {
	p := acctest.NewProject(t, acctest.Worker, acctest.FragileJob)
	p.Edit("max_parallel     = 1", "auto_revert = true")
	p.Apply()
	p.Edit("exec sleep 3600", "exit 4")
	p.ApplyFails().Has("failed, and Nomad reverted the job", "Exit Code: 4")
	p.Until("the revert is healthy", func() bool { return deployment(p).Status == "successful" })
	p.Plan().Repairs("job: reverted to version 0", "group[web].task[server].Config.args: changed", unfinished).ApplyFails().Has("reverted")
}

func TestAccRollout_SupersededIsReportedAsThat(t *testing.T) {
	p := acctest.NewProject(t, acctest.Worker, acctest.WatchedJob)
	wait := startStuckApply(t.Context(), p)
	p.Tamper(func(j *api.Job) { j.Priority = new(60) })
	out, _ := wait()
	out.Has("was superseded", "Someone else registered version 1")
	p.Edit(`"4m"`, `"1s"`)
	p.Apply()
}

func TestAccRollout_StopMeanwhileIsReportedAsThat(t *testing.T) {
	p := acctest.NewProject(t, acctest.Worker, acctest.WatchedJob)
	wait := startStuckApply(t.Context(), p)
	p.Stop()
	out, _ := wait()
	out.Has("was cut short", "Someone else stopped the job")
	p.Edit(`"4m"`, `"1s"`)
	p.Apply()
	p.WantStatus("running")
}

func TestAccRollout_InterruptLeavesTheJobInState(t *testing.T) {
	p := acctest.NewProject(t, acctest.Worker, acctest.WatchedJob)
	ctx, interrupt := context.WithCancel(t.Context())
	wait := startStuckApply(ctx, p)
	interrupt()
	out, _ := wait()
	out.Has("was interrupted", "untaint")
	acctest.Equal(t, "the status in state", p.State()[acctest.ThisJob].Status, "tainted")
	p.WantStatus("running")
	p.Run("untaint", acctest.ThisJob)
	p.Edit(`"4m"`, `"1s"`)
	p.Apply()
	p.WantNoRequests("^DELETE")
}

func TestAccRollout_FailedRequestsDoNotEndTheWait(t *testing.T) {
	p := acctest.NewProject(t, acctest.Worker, acctest.WatchedJob)
	plain500 := func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		http.Error(w, "trouble", http.StatusInternalServerError)
	}
	for _, fault := range []devnomad.Fault{devnomad.ResetAfter, devnomad.Page(http.StatusNotFound), plain500} {
		p.Proxy.Inject(fault.First(4).On("/deployments"))
		p.Edit(`rev = "`, `rev = "1`)
		p.Apply()
		acctest.Equal(t, "the deployment", deployment(p).Status, "successful")
	}
}

func TestAccRollout_FailedAdoptionSavesNoState(t *testing.T) {
	p := acctest.NewProject(t, acctest.Worker, acctest.FragileJob)
	p.Write("broken", "")
	p.ApplyFails()
	p.Run("state", "rm", acctest.ThisJob)
	p.Provider("address = var.address", "adopt_existing = true")
	p.ApplyFails().Lacks("tainted", "exists already")
	acctest.Equal(t, "in state", p.InState(acctest.ThisJob), false)

	mend(p)
	p.Apply()
	p.WantNoRequests("^DELETE")
	acctest.Equal(t, "the deployment", deployment(p).Status, "successful")
}

func TestAccRollout_HealthyCanaries(t *testing.T) {
	p := acctest.NewProject(t, acctest.Worker, acctest.WatchedJob)
	p.Edit("max_parallel     = 1", "canary = 1")
	p.WithArguments(`on_healthy_canaries = "promote"`)
	p.Apply()
	p.Edit(`rev = "1"`, `rev = "2"`)
	p.Proxy.Inject(devnomad.Fault(devnomad.ResetAfter).Nth(1).On("/promote/"))
	p.Apply()
	acctest.Equal(t, "promotions sent, though the answer was lost", len(p.Requests("/promote/")), 1)
	acctest.Equal(t, "the deployment", fmt.Sprint(deployment(p).JobVersion, deployment(p).Status), "1successful")

	p.Edit(`"promote"`, `"leave"`)
	p.Edit(`rev = "2"`, `rev = "3"`)
	out := p.Apply().Has("have not been promoted")
	acctest.Equal(t, "the deployment", deployment(p).Status, "running")
	p.PlanNothing()
	_, command, _ := strings.Cut(out.Flat, "run: nomad ")
	p.NomadCLI(append([]string{"deployment", "promote", "-detach"}, strings.Fields(command)[2:4]...)...)
	p.Until("the deployment succeeds", func() bool { return deployment(p).Status == "successful" })

	p.Edit(`"leave"`, `"wait"`)
	p.Edit(`rev = "3"`, `rev = "4"`)
	wait := p.Background(t.Context(), tfcli.Apply...)
	p.Until("the promotion is accepted", func() bool {
		deployment := deployment(p)
		_, _, err := p.Nomad.API.Deployments().PromoteAll(deployment.ID, nil)
		return err == nil && deployment.JobVersion == 3
	})
	_, err := wait()
	acctest.Check(t, err)

	p.Edit(`update = "1m"`, `update = "20s"`)
	p.Edit(`rev = "4"`, `rev = "5"`)
	p.ApplyFails().Has("did not finish within 20s", "wait for promotion", "nomad deployment promote")
}

func TestAccRollout_OldJobStopsOnlyOnceTheNewOneIsHealthy(t *testing.T) {
	p := acctest.NewProject(t, acctest.Worker, acctest.FragileJob)
	p.Apply()
	p.Write("broken", "")
	p.Edit(`job "${var.id}"`, `job "${var.id}-new"`)
	p.ApplyFails().Has("Exit Code: 3")
	p.WantStatus("running")

	mend(p)
	p.Apply()
	p.WantStatus("stopped")
	p.PlanNothing()
	p.Destroy()
}

func TestAccRollout_OldJobMakesRoomForTheNewOne(t *testing.T) {
	p := acctest.NewProject(t, acctest.Worker, acctest.WatchedJob)
	port, err := devnomad.FreePort()
	acctest.Check(t, err)
	p.Edit("count = 1", fmt.Sprintf("network {\nport \"http\" { static = %d }\n}", port))
	p.Apply()
	p.Edit(`job "${var.id}"`, `job "${var.id}-new"`)
	p.Apply()
	p.WantStatus("stopped")
	p.ID += "-new"
	acctest.Equal(t, "running allocations", len(p.Running()), 1)

	p.Edit("detach = false", "")
	p.Edit(`-new"`, `-new-detached"`)
	p.Apply()
	p.WantStatus("stopped")
	p.ID += "-detached"
	acctest.Equal(t, "running allocations", len(p.Running()), 1)
}

func TestAccRollout_OldJobStaysUnlessThatMakesRoom(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ kind, old, replacement string }{
		"too large":            {"service", "memory = 10", "memory = 999999"},
		"system, too large":    {"system", "memory = 10", "memory = 999999"},
		"system, fits no node": {"system", "count = 1", "constraint {\nattribute = \"$${meta.rack}\"\noperator = \"is_set\"\n}"},
	} {
		t.Run(name, func(t *testing.T) {
			p := acctest.NewProject(t, acctest.Worker, acctest.WatchedJob)
			p.Edit(`group "web"`, "type = \""+c.kind+"\"\ngroup \"web\"")
			p.Apply()
			p.Edit(`job "${var.id}"`, `job "${var.id}-new"`)
			p.Edit(c.old, c.replacement)
			p.Edit(`update = "1m"`, `update = "4s"`)
			p.ApplyFails().Has("cannot be placed")
			p.WantStatus("running")
			acctest.Equal(t, "the old job's allocations", len(p.Running()), 1)
			p.Destroy()
			p.WantStatus("stopped")
		})
	}
}

func TestAccRollout_OldJobMakesRoomForWhatIsLeftOfTheNewOne(t *testing.T) {
	// The node has room for 5: one of the new job fits beside the old, and the other four only in its place.
	p := acctest.NewProject(t, acctest.Own{Client: true}, acctest.WatchedJob)
	p.Edit("memory = 10", "memory = 1500")
	p.Edit("count = 1", "count = 4")
	p.Apply()
	p.Edit(`job "${var.id}"`, `job "${var.id}-new"`)
	p.Edit("count = 4", "count = 5")
	p.Apply()
	p.WantStatus("stopped")
	p.ID += "-new"
	acctest.Equal(t, "running allocations", len(p.Running()), 5)
}

func TestAccRollout_CanariesThatWereLeftCanBePromoted(t *testing.T) {
	p := acctest.NewProject(t, acctest.Worker, acctest.WatchedJob)
	p.Edit("max_parallel     = 1", "canary = 1")
	p.WithArguments(`on_healthy_canaries = "leave"`)
	p.Apply()
	p.Edit(`rev = "1"`, `rev = "2"`)
	p.Apply().Has("have not been promoted")
	p.Edit(`"leave"`, `"promote"`)
	p.Apply()
	acctest.Equal(t, "the deployment", fmt.Sprint(deployment(p).JobVersion, deployment(p).Status), "1successful")
	p.WantAttributes(acctest.ThisJob, "deployment_status", "successful")
	p.PlanNothing()
}

func TestAccRollout_OldJobOfADetachedRenameRunsUntilTheNewOneDoes(t *testing.T) {
	p := acctest.NewProject(t, acctest.Worker, acctest.WatchedJob)
	p.Apply()
	p.Edit("detach = false", "")
	p.Edit(`job "${var.id}" {`, `job "${var.id}-new" {`+"\n"+`datacenters = ["nowhere"]`)
	p.Edit(`update = "1m"`, `update = "3s"`)
	for range 2 {
		p.ApplyFails().Has("did not finish", "cannot be placed", "was not stopped")
		p.WantStatus("running")
	}

	p.Edit(`datacenters = ["nowhere"]`, "")
	p.Edit(`update = "3s"`, `update = "1m"`)
	p.Apply()
	p.WantStatus("stopped")
	p.ID += "-new"
	acctest.Equal(t, "running allocations", len(p.Running()), 1)
	p.PlanNothing()
}
