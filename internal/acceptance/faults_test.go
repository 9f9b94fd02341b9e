package acceptance

import (
	"context"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tfcli"
)

func TestAccFaults_OneBadAnswerDoesNotShow(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.PlainJob)
	p.Apply()
	for _, fault := range []devnomad.Fault{devnomad.Page(http.StatusBadGateway), devnomad.Page(http.StatusNotFound), devnomad.CutOff} {
		p.Proxy.Inject(fault.First(1))
		p.PlanNothing().Lacks(acctest.UnreachableWarning)
	}
}

func TestAccFaults_ErrorThatMentions404ForgetsNothing(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.PlainJob)
	p.Apply()
	p.Proxy.Inject(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		http.Error(w, "node 404: job not found", http.StatusInternalServerError)
	})
	p.Fail("apply", "-refresh-only", "-auto-approve")
	p.Proxy.Inject(nil)
	p.PlanNothing()
}

func TestAccFaults_LostAnswerMakesNoSecondVersion(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.ScaledJob)
	for version, rev := range []string{"1", "2"} {
		p.Edit(`rev = "1"`, `rev = "`+rev+`"`)
		p.Proxy.Inject(devnomad.Fault(devnomad.ResetAfter).First(1).On(acctest.Registers))
		p.Apply()
		p.WantVersion(uint64(version))
		acctest.Equal(t, "registers", len(p.Requests(acctest.Registers)), 1)
	}
	p.PlanNothing()
}

func TestAccFaults_NotFoundRightAfterACreateLosesNothing(t *testing.T) {
	t.Parallel()
	for name, staleReads := range map[string]int64{"briefly": 3, "for long": 1000} {
		t.Run(name, func(t *testing.T) {
			p := acctest.NewProject(t, acctest.Server, acctest.PlainJob)
			var left atomic.Int64
			p.Proxy.Inject(func(w http.ResponseWriter, r *http.Request, nomad http.Handler) {
				if r.URL.Path == "/v1/jobs" {
					left.Store(staleReads)
				} else if r.Method == http.MethodGet && left.Add(-1) >= 0 {
					r.URL.Path += "-missing"
				}
				nomad.ServeHTTP(w, r)
			})
			p.Apply()
			p.Proxy.Inject(nil)
			p.PlanNothing()
			p.WantVersion(0)
		})
	}
}

func TestAccFaults_StaysUnderNomadsConnectionLimit(t *testing.T) {
	p := acctest.NewProject(t, acctest.Own{}, acctest.ManyJobs)
	p.Edit("count   = 40", "count = 200\ndetach = false\ntimeouts { create = \"3s\" }")
	p.Edit("count = 0", "count = 1")
	p.Proxy.Inject(devnomad.Delay(100 * time.Millisecond))
	// Without clients, all 200 wait until their time is up.
	p.Fail("apply", "-auto-approve", "-parallelism=200").Has("did not finish within")
	acctest.Equal(t, "jobs in state", len(p.State()), 200)
	if peak := p.Proxy.PeakConnections(); peak >= 100 || peak < 20 {
		t.Errorf("the peak was %d connections", peak)
	}
}

func TestAccFaults_InterruptEndsAStalledRequest(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.PlainJob)
	p.Plan()
	p.Proxy.Inject(devnomad.Fault(devnomad.Stall).On(acctest.Registers))
	ctx, interrupt := context.WithCancel(t.Context())
	wait := p.Background(ctx, tfcli.Apply...)
	p.Until("the register is sent", func() bool { return len(p.Requests(acctest.Registers)) > 0 })
	interrupt()
	out, _ := wait()
	out.Has("Error: Interrupted", "may exist")
}

func TestAccFaults_RequestThatAloneFailsIsNoOutage(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.PlainJob)
	p.Provider(`address = var.address`, `ready_timeout = "1s"`)
	p.Proxy.Inject(devnomad.Page(http.StatusRequestEntityTooLarge).On("^PUT"))
	p.ApplyFails().Has("answered 413", "though Nomad answers other requests")
}

func TestAccFaults_VariableWaitsForANewClustersKeyring(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, `
		resource "nomad_variable" "this" {
		  path  = var.id
		  items = { a = "b" }
		}`)
	p.Proxy.Inject(devnomad.Fault(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		http.Error(w, "variable error: encrypt: keyring has not been initialized yet", http.StatusInternalServerError)
	}).First(3).On("^PUT"))
	p.Apply()
	acctest.Equal(t, "the item", p.NomadCLI("var", "get", "-item=a", p.ID), "b")
}

func TestAccFaults_FailureToStopTheOldJobIsReportedBesideAnother(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.PlainJob)
	p.Apply()
	p.WithArguments("detach = false")
	p.Edit(`job "${var.id}"`, `job "${var.id}-new"`)
	p.Proxy.Inject(func(w http.ResponseWriter, r *http.Request, nomad http.Handler) {
		if r.Method == http.MethodGet && r.URL.Path == "/v1/job/"+p.ID+"-new" {
			r.URL.Path += "-missing"
		}
		nomad.ServeHTTP(w, r)
	})
	p.ApplyFails().Has("The new job could not be read back", "could not be stopped", "has not been seen to run")
	p.WantStatus("running")

	p.Edit("detach = false", "")
	p.Proxy.Inject(devnomad.Fault(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		http.Error(w, "Permission denied", http.StatusForbidden)
	}).On("^DELETE"))
	p.ApplyFails().Has("Permission denied by Nomad", "could not be stopped")
	p.Proxy.Inject(nil)
	p.Apply()
	p.WantStatus("stopped")
}
