package job_test

import (
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tfcli"
)

func TestAccTeardown_DestroyWaitsForTheTasksToEnd(t *testing.T) {
	p := acctest.NewProject(t, acctest.Worker, acctest.WatchedJob+`
		resource "terraform_data" "volume" {
		  provisioner "local-exec" {
		    when    = destroy
		    command = "test -e ended"
		  }
		}`)
	p.WithArguments("depends_on = [terraform_data.volume]")
	p.Edit("exec sleep 3600", "trap 'sleep 2; touch ${abspath(path.root)}/ended; exit' INT TERM; while :; do sleep 0.2; done")
	p.Apply()
	p.Destroy()
	p.WantStatus("stopped")
}

func TestAccTeardown_TimeOutKeepsTheState(t *testing.T) {
	p := acctest.NewProject(t, acctest.Worker, acctest.WatchedJob)
	p.Edit(`update = "1m"`, `delete = "6s"`)
	p.Edit(`driver = "raw_exec"`, "driver = \"raw_exec\"\nshutdown_delay = \"20s\"")
	p.Apply()
	p.Fail(tfcli.Destroy...).Has("have not ended", "timeouts.delete")
	acctest.Equal(t, "in state", p.InState(acctest.ThisJob), true)
}

func TestAccTeardown_JobThatIsAlreadyGone(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.PlainJob)
	p.WithArguments("purge_on_destroy = true")
	p.Apply()
	saved := p.Plan("-destroy")
	p.Purge()
	saved.Apply()
	acctest.Equal(t, "in state", p.InState(acctest.ThisJob), false)
}

func TestAccTeardown_PurgeWaitsForTheSchedulerBeforeAndAfterTheStop(t *testing.T) {
	p := acctest.NewProject(t, acctest.Worker, acctest.PlainJob)
	p.WithArguments("purge_on_destroy = true")
	p.Apply()
	p.Proxy.Requests()
	p.Destroy()
	order := strings.Join(p.Requests(`evaluations|^DELETE`), "\n")
	if !regexp.MustCompile(`^(GET .*\n)+DELETE [^p]*pace=default&region=global\n(GET .*\n)+DELETE .*purge=true.*$`).MatchString(order) {
		t.Errorf("the order is not evaluations, stop, evaluations, purge:\n%s", order)
	}
	p.WantStatus("missing")
}

func TestAccTeardown_Children(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ name, kind, arguments, status, warning string }{
		{"left", "parameterized {}", "", "running", "keep running"},
		{"dispatched", "parameterized {}", "stop_children_on_destroy = true\ndetach = false", "stopped", "are stopped too"},
		{"periodic", `periodic { cron = "0 3 1 1 *" }`, "stop_children_on_destroy = true\npurge_on_destroy = true", "missing", "are stopped too"},
	} {
		t.Run(c.name, func(t *testing.T) {
			p := acctest.NewProject(t, acctest.Worker, batchJob)
			p.Edit(`meta { rev = "1" }`, c.kind)
			p.Edit("exit 0", "exec sleep 600")
			p.WithArguments(c.arguments)
			p.Apply()
			if c.name == "periodic" {
				p.NomadCLI("job", "periodic", "force", "-detach", p.ID)
			} else {
				p.NomadCLI("job", "dispatch", "-detach", p.ID)
			}
			children, _, err := p.Nomad.API.Jobs().List(&api.QueryOptions{Prefix: p.ID + "/"})
			acctest.Check(t, err)
			p.ID = children[0].ID
			p.Until("the child runs", func() bool { return len(p.Running()) == 1 })
			saved := p.Plan("-destroy")
			saved.Has("The jobs that it launched "+c.warning, p.ID)
			saved.Apply()
			p.WantStatus(c.status)
		})
	}
}

func TestAccTeardown_DispatchedScheduleIsNamedAndStoppedWithItsLaunches(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, batchJob)
	p.Edit(`meta { rev = "1" }`, `meta { rev = "1" }`+"\nparameterized {}\n"+`periodic { cron = "0 3 1 1 *" }`)
	p.Apply()
	schedule := acctest.Answer(p.Nomad.API.Jobs().Dispatch(p.ID, nil, nil, "", nil))(t).DispatchedJobID
	acctest.Answer(p.Nomad.API.Jobs().PeriodicForce(schedule, nil))(t)
	launch := acctest.Answer(p.Nomad.API.Jobs().List(&api.QueryOptions{Prefix: schedule + "/"}))(t)[0].ID

	p.Edit(`rev = "1"`, `rev = "2"`)
	p.Apply().Has("a schedule that was dispatched before keeps the old version").Lacks("next launch", "keep running")
	acctest.Equal(t, "the schedule's revision", acctest.Answer(p.Nomad.API.Jobs().Info(schedule, nil))(t).Meta["rev"], "1")
	p.Apply(replaceThis).Has("keep running", launch)
	p.Edit(`job "${var.id}"`, `job "${var.id}-new"`)
	p.Plan().Has("keep running", launch)
	p.WithArguments("stop_children_on_destroy = true")
	p.Plan().Has("are stopped too", launch)

	p.Edit(`job "${var.id}-new"`, `job "${var.id}"`)
	p.Apply()
	p.Destroy()
	acctest.Equal(t, "the schedule and its launch", p.Status("", schedule)+" "+p.Status("", launch), "stopped stopped")
}

func TestAccTeardown_UnreachableKeepsTheStateUnlessToldToForget(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.PlainJob+"\n"+`resource "nomad_namespace" "this" { name = var.id }`)
	p.Apply()
	p.Proxy.Inject(devnomad.Page(http.StatusNotFound))
	p.Provider(`address = var.address`, `ready_timeout = "1s"`)
	p.Fail(tfcli.Destroy...).Has("forget_unreachable_on_destroy = true")
	acctest.Equal(t, "resources in state", len(p.State()), 2)

	p.Provider(`address = var.address`, `ready_timeout = "1s"`, `forget_unreachable_on_destroy = true`)
	p.Destroy().Has("Removed from state without reaching Nomad")
	acctest.Equal(t, "resources in state", len(p.State()), 0)
	p.WantStatus("running")
}
