package acceptance

import (
	"net/http"
	"strings"
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
)

const (
	lookup = "data.nomad_job_count.this"

	outsideTask = `
		update { max_parallel = 0 }
		task "t" {
		  driver = "raw_exec"
		  config { command = "/bin/true" }
		}`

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
	p := newProject(t, server, `
		data "nomad_job_count" "this" {
		  job_id    = var.id
		  min_count = 2
		}`)
	p.apply()
	p.wantAttributes(lookup, "value", "2", "source", "min_count", "exists", "false", "stopped", "false", "counts", "{}")

	p.runOutside(`group "a" {` + "\ncount = 5" + outsideTask + "\n}")
	p.apply()
	p.wantAttributes(lookup, "value", "5", "source", "live", "exists", "true", "counts", `{"a":{"desired":5,"healthy":0,"running":0}}`)

	p.scale("a", 1)
	p.apply()
	p.wantAttributes(lookup, "value", "2", "source", "min_count", "exists", "true")

	p.runOutside(`group "a" {` + "\ncount = 5" + outsideTask + "\n}\n" + `group "b" {` + "\ncount = 7" + outsideTask + "\n}")
	p.fail("plan").has(`has the groups ["a" "b"]; set group`)

	p.stop()
	p.edit("min_count = 2", "min_count = 2\ngroup = \"b\"")
	p.apply()
	p.wantAttributes(lookup, "value", "7", "stopped", "true")

	p.edit(`group = "b"`, `group = "not-yet"`)
	p.apply()
	p.wantAttributes(lookup, "value", "2", "source", "min_count", "exists", "true")
}

func TestAccCountLookup_OnlyNomadsOwnNotFoundGivesMinCount(t *testing.T) {
	p := newProject(t, server, `
		data "nomad_job_count" "this" {
		  job_id    = var.id
		  min_count = 2
		  timeouts { read = "200ms" }
		}`)
	for _, status := range []int{http.StatusNotFound, http.StatusOK, http.StatusForbidden, http.StatusInternalServerError, http.StatusBadGateway} {
		p.proxy.Inject(devnomad.Page(status))
		p.fail("plan").has("Nomad cannot be read yet", `resource "nomad_endpoint" "ready" {}`, "depends_on = [nomad_endpoint.ready]")
	}
	p.proxy.Inject(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		http.Error(w, "job not found", http.StatusNotFound)
	})
	p.fail("plan").has("404")

	p.proxy.Inject(nil)
	p.edit("min_count = 2", "min_count = 2\nfallback_count = 9\nregion = \"nowhere\"")
	p.fail("plan").has("No path to region")

	p.edit(`region = "nowhere"`, "")
	p.proxy.PointAt(guarded.get(t))
	p.fail("plan").has("Permission denied by Nomad", "read-job-scaling")
}

func TestAccCountLookup_ReadMovesToApply(t *testing.T) {
	t.Parallel()
	for name, argument := range map[string]string{
		"unknown address":     `address = terraform_data.cluster.output`,
		"depends on endpoint": `depends_on = [nomad_endpoint.ready]`,
		"depends on a change": `depends_on = [terraform_data.cluster]`,
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, server, `
				resource "nomad_endpoint" "ready" {}
				data "nomad_job_count" "this" {
				  job_id = var.id
				  `+argument+`
				}
				output "value" { value = data.nomad_job_count.this.value }`)
			p.providerFromResource()
			p.runOutside(`group "g" {` + "\ncount = 4" + outsideTask + "\n}")

			saved := p.plan().does("read", lookup)
			p.wantNoRequests(anyRequest)
			p.scale("g", 6)
			saved.apply().has("value = 6")
			p.planNothing()
		})
	}
}

func TestAccCountLookup_UnknownEndpointFailsWithTheLinesToPaste(t *testing.T) {
	p := newProject(t, server, `data "nomad_job_count" "this" { job_id = var.id }`)
	p.providerFromResource()
	p.fail("plan").has("not known yet", `resource "nomad_endpoint" "ready" {}`, "depends_on = [nomad_endpoint.ready]")
	p.wantNoRequests(anyRequest)

	p.edit("{ job_id = var.id }", "{\njob_id = var.id\nfallback_count = 3\n}\noutput \"n\" { value = data.nomad_job_count.this.value }")
	p.plan().has("Using fallback_count", "n = 3")
}

func TestAccCountLookup_OwnAddressAndToken(t *testing.T) {
	p := newProject(t, guarded, `
		data "nomad_job_count" "this" {
		  job_id    = var.id
		  namespace = var.id
		  address   = var.address
		  secret_id = "`+devnomad.RootToken+`"
		}`)
	p.provider(`address = "http://elsewhere.invalid"`, `secret_id = "wrong"`)
	p.namespace = p.id
	p.createNamespace(p.namespace)
	p.runOutside(`group "g" {`+"\ncount = 0"+outsideTask+"\n}", "-namespace="+p.namespace)
	p.apply()
	p.wantAttributes(lookup, "value", "0", "source", "live")
}

func TestAccCountLookup_DeployKeepsTheCountAlsoThroughAnOutage(t *testing.T) {
	p := newProject(t, server, lookedUpJob)
	p.apply()
	p.wantCounts("g=2")

	p.scale("g", 7)
	p.edit(`rev = "1"`, `rev = "2"`)
	p.apply().lacks("lowers a scaled count")
	p.wantCounts("g=7")

	p.edit(`rev = "2"`, `rev = "3"`)
	p.proxy.Down()
	saved := p.plan().does("read", lookup)
	check(t, p.proxy.Up())
	p.scale("g", 9)
	saved.apply()
	p.wantCounts("g=9")
	p.wantMeta("rev", "3")
	p.planNothing()
	p.destroy()
	p.wantStatus("stopped")
}

func TestAccCountLookup_StaleCountInASavedPlanIsRefused(t *testing.T) {
	p := newProject(t, server, lookedUpJob)
	p.apply()
	p.edit(`rev = "1"`, `rev = "2"`)
	saved := p.plan()
	p.scale("g", 8)

	saved.applyFails().has("Refusing to lower a live count", "runs at 8", "set it to 2", "preserve_counts")
	p.wantCounts("g=8")
	p.wantMeta("rev", "1")
	p.apply()
	p.wantCounts("g=8")
	p.wantMeta("rev", "2")
}

func TestAccCountLookup_FallbackDuringAShortOutageLowersNothing(t *testing.T) {
	t.Parallel()
	// An outage may hide the whole refresh, or the look-up alone.
	for name, failing := range map[string]string{"all": anyRequest, "look-up": "/scale"} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, server, strings.Replace(lookedUpJob, "depends_on = [nomad_endpoint.ready]", "fallback_count = 3", 1))
			p.apply()
			p.scale("g", 8)
			p.apply()

			p.proxy.Inject(devnomad.Page(http.StatusServiceUnavailable).On(failing))
			saved := p.plan()
			saved.has("Using fallback_count")
			p.proxy.Inject(nil)
			saved.applyFails().has("Refusing to lower a live count", "runs at 8", "set it to 3", "preserve_counts")
			p.wantCounts("g=8")
			p.apply()
			p.wantCounts("g=8")
		})
	}
}
