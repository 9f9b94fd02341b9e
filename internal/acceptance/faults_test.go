package acceptance

import (
	"context"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tfcli"
)

func TestAccFaults_OneBadAnswerDoesNotShow(t *testing.T) {
	p := newProject(t, server, plainJob)
	p.apply()
	for _, fault := range []devnomad.Fault{devnomad.Page(http.StatusBadGateway), devnomad.Page(http.StatusNotFound), devnomad.CutOff} {
		p.proxy.Inject(fault.First(1))
		p.planNothing().lacks(unreachableWarning)
	}
}

func TestAccFaults_ErrorThatMentions404ForgetsNothing(t *testing.T) {
	p := newProject(t, server, plainJob)
	p.apply()
	p.proxy.Inject(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		http.Error(w, "node 404: job not found", http.StatusInternalServerError)
	})
	p.fail("apply", "-refresh-only", "-auto-approve")
	p.proxy.Inject(nil)
	p.planNothing()
}

func TestAccFaults_LostAnswerMakesNoSecondVersion(t *testing.T) {
	p := newProject(t, server, scaledJob)
	for version, rev := range []string{"1", "2"} {
		p.edit(`rev = "1"`, `rev = "`+rev+`"`)
		p.proxy.Inject(devnomad.Fault(devnomad.ResetAfter).First(1).On(registers))
		p.apply().lacks("taken over")
		p.wantVersion(uint64(version))
		equal(t, "registers", len(p.requests(registers)), 1)
	}
	p.planNothing()
}

func TestAccFaults_NotFoundRightAfterACreateLosesNothing(t *testing.T) {
	t.Parallel()
	for name, staleReads := range map[string]int64{"briefly": 3, "for long": 1000} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, server, plainJob)
			var left atomic.Int64
			p.proxy.Inject(func(w http.ResponseWriter, r *http.Request, nomad http.Handler) {
				if r.URL.Path == "/v1/jobs" {
					left.Store(staleReads)
				} else if r.Method == http.MethodGet && left.Add(-1) >= 0 {
					r.URL.Path += "-missing"
				}
				nomad.ServeHTTP(w, r)
			})
			p.apply()
			p.proxy.Inject(nil)
			p.planNothing()
			p.wantVersion(0)
		})
	}
}

func TestAccFaults_StaysUnderNomadsConnectionLimit(t *testing.T) {
	p := newProject(t, own{}, manyJobs)
	p.edit("count   = 40", "count = 200\ndetach = false\ntimeouts { create = \"3s\" }")
	p.edit("count = 0", "count = 1")
	p.proxy.Inject(devnomad.Delay(100 * time.Millisecond))
	// Without clients, all 200 wait until their time is up.
	p.fail("apply", "-auto-approve", "-parallelism=200").has("did not finish within")
	equal(t, "jobs in state", len(p.state()), 200)
	if peak := p.proxy.PeakConnections(); peak >= 100 || peak < 20 {
		t.Errorf("the peak was %d connections", peak)
	}
}

func TestAccFaults_InterruptEndsAStalledRequest(t *testing.T) {
	p := newProject(t, server, plainJob)
	p.plan()
	p.proxy.Inject(devnomad.Fault(devnomad.Stall).On(registers))
	ctx, interrupt := context.WithCancel(t.Context())
	wait := p.background(ctx, tfcli.Apply...)
	p.until("the register is sent", func() bool { return len(p.requests(registers)) > 0 })
	interrupt()
	out, _ := wait()
	out.has("Error: Interrupted")
}

func TestAccFaults_RequestThatAloneFailsIsNoOutage(t *testing.T) {
	p := newProject(t, server, plainJob)
	p.provider(`address = var.address`, `ready_timeout = "1s"`)
	p.proxy.Inject(devnomad.Page(http.StatusRequestEntityTooLarge).On("^PUT"))
	p.applyFails().has("answered 413", "though Nomad answers other requests")
}

func TestAccFaults_VariableWaitsForANewClustersKeyring(t *testing.T) {
	p := newProject(t, server, `
		resource "nomad_variable" "this" {
		  path  = var.id
		  items = { a = "b" }
		}`)
	p.proxy.Inject(devnomad.Fault(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		http.Error(w, "variable error: encrypt: keyring has not been initialized yet", http.StatusInternalServerError)
	}).First(3).On("^PUT"))
	p.apply()
	equal(t, "the item", p.nomadCLI("var", "get", "-item=a", p.id), "b")
}
