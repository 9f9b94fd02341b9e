package job_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
)

const (
	lookup = "data.nomad_job_count.this"

	// lookedUpJob is the founding report's module, without its shell script.
	lookedUpJob = `
		resource "nomad_endpoint" "ready" {}

		data "nomad_job_count" "this" {
		  job_id     = var.id
		  min_count  = 2
		  depends_on = [nomad_endpoint.ready]
		}

		resource "nomad_job" "this" {
		  jobspec = <<-EOT
		    job "${var.id}" {
		      meta { rev = "1" }
		      group "g" {
		        count = ${data.nomad_job_count.this.value}
		        scaling {
		          min = 1
		          max = 20
		        }
		        ${local.no_deployment}
		        ${local.task}
		      }
		    }
		  EOT
		}`
)

func TestAccCountLookup_Values(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, `
		data "nomad_job_count" "this" {
		  job_id    = var.id
		  min_count = 2
		}`)
	p.Apply()
	p.WantAttributes(lookup, "value", "2", "source", "min_count", "exists", "false", "stopped", "false", "counts", "{}")

	p.RunOutside(`group "a" {` + "\ncount = 5" + acctest.OutsideTask + "\n}")
	p.Apply()
	p.WantAttributes(lookup, "value", "5", "source", "live", "exists", "true", "counts", `{"a":{"desired":5,"healthy":0,"running":0}}`)

	p.Scale("a", 1)
	p.Apply()
	p.WantAttributes(lookup, "value", "2", "source", "min_count", "exists", "true")

	p.RunOutside(`group "a" {` + "\ncount = 5" + acctest.OutsideTask + "\n}\n" + `group "b" {` + "\ncount = 7" + acctest.OutsideTask +
		"\n}")
	p.Fail("plan").Has(`has the groups ["a" "b"]; set group`)

	p.Stop()
	p.Edit("min_count = 2", "min_count = 2\ngroup = \"b\"")
	p.Apply()
	p.WantAttributes(lookup, "value", "7", "stopped", "true")

	p.Edit(`group = "b"`, `group = "not-yet"`)
	p.Apply()
	p.WantAttributes(lookup, "value", "2", "source", "min_count", "exists", "true")
}

func TestAccCountLookup_OnlyNomadsOwnNotFoundGivesMinCount(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, `
		data "nomad_job_count" "this" {
		  job_id    = var.id
		  min_count = 2
		  timeouts { read = "200ms" }
		}`)
	for _, status := range []int{
		http.StatusNotFound, http.StatusOK, http.StatusForbidden, http.StatusInternalServerError, http.StatusBadGateway,
	} {
		p.Proxy.Inject(devnomad.Page(status))
		p.Fail("plan").Has("Nomad cannot be read yet", `resource "nomad_endpoint" "ready" {}`, "depends_on = [nomad_endpoint.ready]")
	}
	p.Proxy.Inject(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		http.Error(w, "job not found", http.StatusNotFound)
	})
	p.Fail("plan").Has("404")

	p.Proxy.Inject(nil)
	p.Edit("min_count = 2", "min_count = 2\nfallback_count = 9\nregion = \"nowhere\"")
	p.Fail("plan").Has("No path to region")

	p.Edit(`region = "nowhere"`, "")
	p.Proxy.PointAt(acctest.Guarded.Get(t))
	p.Fail("plan").Has("Permission denied by Nomad", "read-job-scaling")
}

func TestAccCountLookup_ReadMovesToApply(t *testing.T) {
	t.Parallel()
	for name, argument := range map[string]string{
		"unknown address":     `address = terraform_data.cluster.output`,
		"depends on endpoint": `depends_on = [nomad_endpoint.ready]`,
		"depends on a change": `depends_on = [terraform_data.cluster]`,
	} {
		t.Run(name, func(t *testing.T) {
			p := acctest.NewProject(t, acctest.Server, `
				resource "nomad_endpoint" "ready" {}
				data "nomad_job_count" "this" {
				  job_id = var.id
				  `+argument+`
				}
				output "value" { value = data.nomad_job_count.this.value }`)
			p.ProviderFromResource()
			p.RunOutside(`group "g" {` + "\ncount = 4" + acctest.OutsideTask + "\n}")

			saved := p.Plan().Does("read", lookup)
			p.WantNoRequests(acctest.AnyRequest)
			p.Scale("g", 6)
			saved.Apply().Has("value = 6")
			p.PlanNothing()
		})
	}
}

func TestAccCountLookup_UnknownEndpointFailsWithTheLinesToPaste(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, `data "nomad_job_count" "this" { job_id = var.id }`)
	p.ProviderFromResource()
	p.Fail("plan").Has("not known yet", `resource "nomad_endpoint" "ready" {}`, "depends_on = [nomad_endpoint.ready]")
	p.WantNoRequests(acctest.AnyRequest)

	p.Edit("{ job_id = var.id }", "{\njob_id = var.id\nfallback_count = 3\n}\noutput \"n\" { value = data.nomad_job_count.this.value }")
	p.Plan().Has("Using fallback_count", "n = 3")
}

func TestAccCountLookup_OwnAddressAndToken(t *testing.T) {
	p := acctest.NewProject(t, acctest.Guarded, `
		data "nomad_job_count" "this" {
		  job_id    = var.id
		  namespace = var.id
		  address   = var.address
		  secret_id = "`+devnomad.RootToken+`"
		}`)
	p.Provider(`address = "http://elsewhere.invalid"`, `secret_id = "wrong"`)
	p.Namespace = p.ID
	p.CreateNamespace(p.Namespace)
	p.RunOutside(`group "g" {`+"\ncount = 0"+acctest.OutsideTask+"\n}", "-namespace="+p.Namespace)
	p.Apply()
	p.WantAttributes(lookup, "value", "0", "source", "live")
}

func TestAccCountLookup_DeployKeepsTheCountAlsoThroughAnOutage(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, lookedUpJob)
	p.Apply()
	p.WantCounts("g=2")

	p.Scale("g", 7)
	p.Edit(`rev = "1"`, `rev = "2"`)
	p.Apply().Lacks("lowers a scaled count")
	p.WantCounts("g=7")

	p.Edit(`rev = "2"`, `rev = "3"`)
	saved := p.PlanDuringOutage().Does("read", lookup)
	p.Scale("g", 9)
	saved.Apply()
	p.WantCounts("g=9")
	p.WantMeta("rev", "3")
	p.PlanNothing()
	p.Destroy()
	p.WantStatus("stopped")
}

func TestAccCountLookup_StaleCountInASavedPlanIsRefused(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, lookedUpJob)
	p.Apply()
	// The lookup makes this an edit of count.
	p.Scale("g", 4)
	p.Edit(`rev = "1"`, `rev = "2"`)
	saved := p.Plan()
	p.Scale("g", 8)

	saved.ApplyFails().Has("Refusing to lower a live count", "runs at 8", "set it to 4", "preserve_counts")
	p.WantCounts("g=8")
	p.WantMeta("rev", "1")
	p.Apply()
	p.WantCounts("g=8")
	p.WantMeta("rev", "2")
}

func TestAccCountLookup_FallbackDuringAShortOutageLowersNothing(t *testing.T) {
	t.Parallel()
	// An outage may hide the whole refresh, or the look-up alone.
	for name, failing := range map[string]string{"all": acctest.AnyRequest, "look-up": "/scale"} {
		t.Run(name, func(t *testing.T) {
			p := acctest.NewProject(t, acctest.Server,
				strings.Replace(lookedUpJob, "depends_on = [nomad_endpoint.ready]", "fallback_count = 3", 1))
			p.Apply()
			p.Scale("g", 8)
			p.Apply()

			p.Proxy.Inject(devnomad.Page(http.StatusServiceUnavailable).On(failing))
			saved := p.Plan()
			saved.Has("Using fallback_count")
			p.Proxy.Inject(nil)
			saved.ApplyFails().Has("Refusing to lower a live count", "runs at 8", "set it to 3", "preserve_counts")
			p.WantCounts("g=8")
			p.Apply()
			p.WantCounts("g=8")
		})
	}
}

func TestAccCountLookup_PlanAsksOnceForEachJobAndApplyEachTime(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.ScaledJob+`
		data "nomad_job_count" "many" {
		  count      = 20
		  job_id     = count.index < 10 ? var.id : "${var.id}-missing"
		  min_count  = count.index
		  depends_on = [nomad_job.this]
		}`)
	const scaleReads = `^GET /v1/job/[^/]+/scale`
	p.Apply()
	p.Scale("g", 7)
	p.Proxy.Requests()
	p.Apply("-refresh-only")
	acctest.Equal(t, "reads in a plan", len(p.Requests(scaleReads)), 2)
	p.WantAttributes("data.nomad_job_count.many[1]", "value", "7")
	p.WantAttributes("data.nomad_job_count.many[9]", "value", "9")
	p.WantAttributes("data.nomad_job_count.many[11]", "value", "11", "exists", "false")

	// The first lookup comes before the deploy, and the others after it.
	p.Write("first.tf", `
		resource "terraform_data" "first" {}
		data "nomad_job_count" "first" {
		  job_id     = var.id
		  depends_on = [terraform_data.first]
		}`)
	p.Edit("preserve_counts = true", "preserve_counts = false\ndepends_on = [data.nomad_job_count.first]")
	p.Apply()
	p.WantAttributes("data.nomad_job_count.first", "value", "7")
	p.WantAttributes("data.nomad_job_count.many[1]", "value", "2")
}
