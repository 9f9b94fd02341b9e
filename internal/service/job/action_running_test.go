package job_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
)

// servers are the states of the task, in the order of its last start.
func servers(p *acctest.Project) (states []*api.TaskState) {
	p.T.Helper()
	for _, a := range acctest.Answer(p.Nomad.API.Jobs().Allocations(p.ID, false, nil))(p.T) {
		if state := a.TaskStates["server"]; state != nil {
			states = append(states, state)
		}
	}
	slices.SortFunc(states, func(a, b *api.TaskState) int { return a.StartedAt.Compare(b.StartedAt) })
	return states
}

func restartCounts(p *acctest.Project) (counts string) {
	p.T.Helper()
	for _, state := range servers(p) {
		counts += fmt.Sprint(state.Restarts)
	}
	return counts
}

// withSecondGroup copies the group "web" as "jobs".
func withSecondGroup(p *acctest.Project) {
	p.T.Helper()
	_, group, _ := strings.Cut(p.Read("main.tf"), `group "web"`)
	group, _, _ = strings.Cut(group, "EOT")
	p.Edit(`group "web"`, `group "jobs"`+strings.TrimSuffix(strings.TrimSpace(group), "}")+"\n"+`group "web"`)
}

func TestAccRestart_GoesBatchByBatchAndStopsAtAFailure(t *testing.T) {
	p := acctest.NewProject(t, acctest.Worker, acctest.FragileJob).WithActions()
	withSecondGroup(p)
	p.Edit("\"web\" {\n\t        count = 1", "\"web\" {\ncount = 3")
	p.Apply()
	before := p.Running()

	p.Proxy.Inject(devnomad.Fault(devnomad.ResetAfter).First(1).On(`/restart\?`))
	p.Run(p.Action("restart", `groups = ["web"]`, "batch_size = 2")...).Has("2 of 3 allocations run again", "3 of 3 allocations run again")
	acctest.Equal(t, "restarts", restartCounts(p), "0111")
	states := servers(p)
	if gap := states[3].LastRestart.Sub(states[2].StartedAt); gap < 2*time.Second {
		t.Errorf("the second batch began %s after the first ran again", gap)
	}
	acctest.Equal(t, "the allocations", fmt.Sprint(p.Running()), fmt.Sprint(before))
	p.WantVersion(0)
	p.PlanNothing()

	p.Write("broken", "")
	p.Fail(p.Action("restart")...).Has(`The restart of job "`+p.ID+`" failed`,
		`Task "server"`, "Exit Code: 3", "0 are done, and 3 after this batch were left")
	acctest.Equal(t, "restart requests", len(p.Requests(`/restart\?`)), 4)
}

func TestAccRestart_NamesItsCapabilityAndEndsOnInterrupt(t *testing.T) {
	p := acctest.NewProject(t, acctest.Guarded, acctest.WatchedJob).WithActions()
	p.UseToken(devnomad.RootToken)
	p.Edit("count = 1", "count = 2")
	p.Apply()
	p.Edit(`min_healthy_time = "1s"`, `min_healthy_time = "4m"`)
	p.Edit("detach = false", "")
	p.Apply()

	p.UseToken(p.Token(`namespace "default" { capabilities = ["read-job"] }`))
	p.Fail(p.Action("restart")...).Has("Permission denied", "alloc-lifecycle")
	interrupt(p, `/deployments\?index=`, p.Action("wait")).Has("was interrupted", "0 of 2 healthy")
	p.UseToken(p.Token(`namespace "default" { capabilities = ["read-job", "alloc-lifecycle"] }`))
	interrupt(p, `/allocations\?index=`, p.Action("restart")).Has("was interrupted", "1 after this batch were left")
}

func TestAccRestart_OfASystemJobWaitsForItsChecks(t *testing.T) {
	p := acctest.NewProject(t, acctest.Worker, acctest.WatchedJob).WithActions()
	p.Edit(`group "web"`, "type = \"system\"\n"+`group "web"`)
	p.Apply()
	p.Run(p.Action("restart")...).Has("1 of 1 allocations run again")

	p.Edit("detach = false", "")
	p.Edit("count = 1", `network {
		  port "closed" {}
		}
		service {
		  provider = "nomad"
		  port     = "closed"
		  check {
		    type     = "tcp"
		    interval = "1s"
		    timeout  = "1s"
		  }
		}`)
	before := p.Running()
	p.Apply()
	p.Until("the new version runs", func() bool { return len(p.Running()) == 1 && p.Running()[0] != before[0] })
	p.Fail(p.Action("restart", `timeout = "8s"`)...).Has("did not finish within 8s", "its checks do not pass yet", "failure")
}

func TestAccPromote_WaitsForHealthyCanariesOfItsGroups(t *testing.T) {
	p := acctest.NewProject(t, acctest.Guarded, acctest.FragileJob).WithActions()
	p.UseToken(devnomad.RootToken)
	p.Edit("max_parallel     = 1", "max_parallel = 1\ncanary = 1")
	withSecondGroup(p)
	p.Apply()
	p.Edit("detach = false", "")
	p.Edit(`rev = "1"`, `rev = "2"`)
	p.Apply()
	p.Proxy.Inject(devnomad.Fault(devnomad.ResetAfter).First(1).On(`/promote/`))
	p.Run(p.Action("promote", `groups = ["web"]`)...).Has(`["web"] are healthy and were promoted`, "have not been promoted")
	groups := deployment(p).TaskGroups
	acctest.Equal(t, "promoted", fmt.Sprint(groups["web"].Promoted, groups["jobs"].Promoted), "true false")
	p.Fail(p.Action("wait", `timeout = "1s"`)...).Has("did not finish within 1s", "wait for promotion", "will not revert")

	p.UseToken(p.Token(`namespace "default" { capabilities = ["read-job"] }`))
	p.Fail(p.Action("promote")...).Has("Permission denied", "submit-job")
	p.UseToken(devnomad.RootToken)
	p.Run(p.Action("promote")...).Has("the rollout has succeeded")
	acctest.Equal(t, "the deployment", deployment(p).Status, "successful")
	p.PlanNothing()

	p.Write("broken", "")
	p.Edit(`rev = "2"`, `rev = "3"`)
	p.Apply()
	p.Fail(p.Action("promote", "wait = false")...).Has(`The rollout of job "`+p.ID+`" failed`, "Exit Code: 3").Lacks("were promoted")
	p.Fail(p.Action("wait")...).Has("Exit Code: 3")

	p.Remove("broken")
	p.Edit(`min_healthy_time = "4s"`, `min_healthy_time = "4m"`)
	p.Edit(`rev = "3"`, `rev = "4"`)
	p.Apply()
	interrupt(p, `/deployments\?index=`, p.Action("promote")).Has("was interrupted").Lacks("were promoted")
	acctest.Equal(t, "promoted", deployment(p).TaskGroups["web"].Promoted, false)
}
