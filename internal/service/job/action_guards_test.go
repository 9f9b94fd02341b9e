package job_test

import (
	"net"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
)

func TestAccActions_OutageTriggersNone(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, recordedBatch(parameterized, `lifecycle {
		  action_trigger {
		    events  = [after_create, after_update]
		    actions = [action.nomad_job_dispatch.this]
		  }
		}`)).WithActions()
	invoke := p.Action("dispatch", word, "wait = false")
	p.PlanDuringOutage().Apply()
	wantChildren(p, 1)

	p.Proxy.Down()
	p.Fail("plan").Has("An outage may have triggered an action", "nomad_job_dispatch")
	acctest.Check(t, p.Proxy.Up())
	p.PlanNothing()
	p.PlanDuringOutage(invoke[len(invoke)-1]).Apply()
	wantChildren(p, 2)

	p.Edit(`type = "batch"`, "type = \"batch\"\npriority = 60")
	p.PlanDuringOutage().Apply()
	wantChildren(p, 3)
}

// checkedService has three allocations, whose check asks a server of the test. The returned switch fails it.
func checkedService(t *testing.T) (*acctest.Project, *atomic.Bool) {
	t.Helper()
	p := acctest.NewProject(t, acctest.Worker, acctest.WatchedJob).WithActions()
	failing := &atomic.Bool{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if failing.Load() {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	}))
	t.Cleanup(server.Close)
	_, port, _ := net.SplitHostPort(server.Listener.Addr().String())
	p.Edit("max_parallel     = 1", "max_parallel = 3")
	p.Edit("count = 1", `count = 3
		service {
		  name     = "web"
		  provider = "nomad"
		  address  = "127.0.0.1"
		  port     = "`+port+`"
		  check {
		    type     = "http"
		    path     = "/"
		    interval = "15s"
		    timeout  = "5s"
		  }
		}`)
	return p, failing
}

func TestAccRestart_OnlyACheckFromAfterItCounts(t *testing.T) {
	p, failing := checkedService(t)
	p.Apply()
	p.Proxy.Requests()
	p.JustBefore(`/restart\?`, func() { failing.Store(true) })
	p.Fail(p.Action("restart", `timeout = "8s"`)...).Has("its checks do not pass yet", "2 after this batch were left")
	acctest.Equal(t, "restart requests", len(p.Requests(`/restart\?`)), 1)

	failing.Store(false)
	p.Proxy.Inject(devnomad.Page(http.StatusBadGateway).On("/checks"))
	p.Fail(p.Action("restart", `timeout = "8s"`)...).Has("its checks cannot be read", "2 after this batch were left")
	acctest.Equal(t, "restart requests", len(p.Requests(`/restart\?`)), 1)

	p.Proxy.Inject(nil)
	p.Run(p.Action("restart", "batch_size = 3")...).Has("3 of 3 allocations run again")
}

func TestAccRestart_RefusesAGroupWhoseChecksAreConsuls(t *testing.T) {
	p, _ := checkedService(t)
	p.Apply()
	// Without a Consul, Nomad places no such job.
	p.RewriteAnswers("^GET /v1/job/", `"Provider":"nomad"`, `"Provider":"consul"`)
	p.Fail(p.Action("restart")...).Has("Consul's checks", "restart_triggers", "ignore_checks")
	p.WantNoRequests(`/restart\?`)
	p.Run(p.Action("restart", "ignore_checks = true", "batch_size = 3")...).Has("3 of 3 allocations run again")
}

func TestAccRestartTriggers_WarnOfATemplateThatRestartsFirst(t *testing.T) {
	const warning = "A template restarts every allocation at once"
	p := acctest.NewProject(t, acctest.Server, acctest.WatchedJob)
	p.Edit(`driver = "raw_exec"`, `driver = "raw_exec"
		template {
		  destination = "secrets/env"
		  data        = "{{ with nomadVar \"nomad/jobs\" }}{{ .password }}{{ end }}"
		}`)
	p.Plan().Lacks(warning)
	p.WithArguments(`restart_triggers = { password = "1" }`)
	p.Plan().Has(warning, `task "server" of group "web"`, `change_mode = "noop"`)
	p.PlanDuringOutage().Has(warning)
	p.Edit("destination", "change_mode = \"noop\"\ndestination")
	p.Plan().Lacks(warning)
}
