package acceptance

import (
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tfcli"
)

func TestAccTeardown_DestroyWaitsForTheTasksToEnd(t *testing.T) {
	p := newProject(t, worker, watchedJob+`
		resource "terraform_data" "volume" {
		  provisioner "local-exec" {
		    when    = destroy
		    command = "test -e ended"
		  }
		}`)
	p.withArguments("depends_on = [terraform_data.volume]")
	p.edit("exec sleep 3600", "trap 'sleep 2; touch ${abspath(path.root)}/ended; exit' INT TERM; while :; do sleep 0.2; done")
	p.apply()
	p.destroy()
	p.wantStatus("stopped")
}

func TestAccTeardown_TimeOutKeepsTheState(t *testing.T) {
	p := newProject(t, worker, watchedJob)
	p.edit(`update = "1m"`, `delete = "6s"`)
	p.edit(`driver = "raw_exec"`, "driver = \"raw_exec\"\nshutdown_delay = \"20s\"")
	p.apply()
	p.fail(tfcli.Destroy...).has("have not ended", "timeouts.delete")
	equal(t, "in state", p.inState(this), true)
}

func TestAccTeardown_JobThatIsAlreadyGone(t *testing.T) {
	p := newProject(t, server, plainJob)
	p.withArguments("purge_on_destroy = true")
	p.apply()
	saved := p.plan("-destroy")
	p.purge()
	saved.apply()
	equal(t, "in state", p.inState(this), false)
}

func TestAccTeardown_PurgeWaitsForTheSchedulerBeforeAndAfterTheStop(t *testing.T) {
	p := newProject(t, worker, plainJob)
	p.withArguments("purge_on_destroy = true")
	p.apply()
	p.proxy.Requests()
	p.destroy()
	order := strings.Join(p.requests(`evaluations|^DELETE`), "\n")
	if !regexp.MustCompile(`^(GET .*\n)+DELETE [^p]*pace=default&region=global\n(GET .*\n)+DELETE .*purge=true.*$`).MatchString(order) {
		t.Errorf("the order is not evaluations, stop, evaluations, purge:\n%s", order)
	}
	p.wantStatus("missing")
}

func TestAccTeardown_Children(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ name, kind, arguments, status string }{
		{"left", "parameterized {}", "", "running"},
		{"dispatched", "parameterized {}", "stop_children_on_destroy = true\ndetach = false", "stopped"},
		{"periodic", `periodic { cron = "0 3 1 1 *" }`, "stop_children_on_destroy = true\npurge_on_destroy = true", "missing"},
	} {
		t.Run(c.name, func(t *testing.T) {
			p := newProject(t, worker, batchJob)
			p.edit(`meta { rev = "1" }`, c.kind)
			p.edit("exit 0", "exec sleep 600")
			p.withArguments(c.arguments)
			p.apply()
			if c.name == "periodic" {
				p.nomadCLI("job", "periodic", "force", "-detach", p.id)
			} else {
				p.nomadCLI("job", "dispatch", "-detach", p.id)
			}
			children, _, err := p.nomad.API.Jobs().List(&api.QueryOptions{Prefix: p.id + "/"})
			check(t, err)
			p.id = children[0].ID
			p.until("the child runs", func() bool { return len(p.running()) == 1 })
			p.destroy()
			p.wantStatus(c.status)
		})
	}
}

func TestAccTeardown_UnreachableKeepsTheStateUnlessToldToForget(t *testing.T) {
	p := newProject(t, server, plainJob+"\n"+`resource "nomad_namespace" "this" { name = var.id }`)
	p.apply()
	p.proxy.Inject(devnomad.Page(http.StatusNotFound))
	p.provider(`address = var.address`, `ready_timeout = "1s"`)
	p.fail(tfcli.Destroy...).has("forget_unreachable_on_destroy = true")
	equal(t, "resources in state", len(p.state()), 2)

	p.provider(`address = var.address`, `ready_timeout = "1s"`, `forget_unreachable_on_destroy = true`)
	p.destroy().has("Removed from state without reaching Nomad")
	equal(t, "resources in state", len(p.state()), 0)
	p.wantStatus("running")
}
