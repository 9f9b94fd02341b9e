package acceptance

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
)

// Each instance has two services whose checks ask the test's own server, and one of a task, whose check always fails.
const checkedJob = `
	variable "port" {}
	variable "instances" { default = 3 }
	resource "nomad_job" "this" {
	  detach  = false
	  jobspec = <<-EOT
	    job "${var.id}" {
	      update {
	        max_parallel     = 99
	        min_healthy_time = "1ms"
	      }
	      group "g" {
	        count = ${var.instances}
	        %{ for name in ["web", "admin"] }
	        service {
	          name     = "${name}"
	          provider = "nomad"
	          address  = "127.0.0.1"
	          port     = "${var.port}"
	          check {
	            type     = "http"
	            path     = "/${name}"
	            interval = "1s"
	            timeout  = "30s"
	          }
	        }
	        %{ endfor }
	        network {
	          port "closed" {}
	        }
	        task "side" {
	          driver = "raw_exec"
	          config {
	            command = "/bin/sleep"
	            args    = ["3600"]
	          }
	          resources {
	            cpu    = 1
	            memory = 10
	          }
	          logs { disabled = true }
	          service {
	            name     = "$${NOMAD_TASK_NAME}-web"
	            provider = "nomad"
	            port     = "closed"
	            check {
	              type      = "tcp"
	              interval  = "1s"
	              timeout   = "1s"
	              on_update = "ignore"
	            }
	          }
	        }
	      }
	    }
	  EOT
	}`

const checksRoute = "^GET /v1/allocation/.*/checks"

// checkedProject has the example's check block. The switch makes the checks of web fail.
func checkedProject(t *testing.T, agent acctest.Own) (p *acctest.Project, fails *atomic.Bool) {
	t.Helper()
	p, fails = acctest.NewProject(t, agent, checkedJob), new(atomic.Bool)
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/web" && fails.Load() {
			http.Error(w, "hunter2", http.StatusServiceUnavailable)
		}
	}))
	t.Cleanup(service.Close)
	p.Set("port", strings.TrimPrefix(service.URL, "http://127.0.0.1:"))
	return p, fails
}

// statuses reads a service, and counts its instances by status.
func statuses(p *acctest.Project, service string) string {
	p.T.Helper()
	p.Write("lookup.tf", fmt.Sprintf(`
		data "nomad_service" "this" {
		  service_name = %q
		  read_checks  = true
		}
		locals { by_status = { for r in data.nomad_service.this.registrations : r.status => r... } }
		output "statuses" { value = { for status, all in local.by_status : status => length(all) } }`, service))
	p.Apply("-refresh-only")
	return strings.TrimSpace(p.Run("output", "-json", "statuses").Text)
}

func TestAccLiveHealth_CheckBlockWarnsOfFailingInstances(t *testing.T) {
	p, fails := checkedProject(t, acctest.Own{Client: true, ACL: true})
	p.UseToken(devnomad.RootToken)
	p.Apply()
	p.Write("check.tf", textOf(t, filepath.Join(examplesDir, "data-sources", "nomad_service", "data-source.tf")))
	p.Apply().Lacks("Check block assertion failed")
	p.PlanNothing()

	fails.Store(true)
	p.Until("the checks fail", func() bool { return statuses(p, "web") == `{"failure":3}` })
	acctest.NewOutput(t, p.Attribute("data.nomad_service.this", "registrations")).Has(`"status_code":503`, `"mode":"healthiness"`)
	acctest.NewOutput(t, p.Read("terraform.tfstate")).Lacks("hunter2")
	p.Until("the task's checks fail", func() bool { return statuses(p, "side-web") == `{"failure":3}` })
	p.Run("plan").Has("Check block assertion failed", "Not healthy: 127.0.0.1:", "(failure)")

	p.Remove("check.tf")
	p.UseToken(p.Token(`namespace "default" { capabilities = ["read-job"] }`))
	p.Proxy.Requests()
	acctest.Equal(t, "the other service of those allocations", statuses(p, "admin"), `{"success":3}`)
	acctest.Equal(t, "requests for checks", len(p.Requests(checksRoute)), 3)

	p.Write("lookup.tf", `data "nomad_service" "this" { service_name = "web" }`)
	p.Apply("-refresh-only")
	p.WantNoRequests(checksRoute)
	acctest.NewOutput(t, p.Attribute("data.nomad_service.this", "registrations")).Has(`"status":null`, `"checks":[]`)
}

func TestAccLiveHealth_NodeThatDoesNotAnswer(t *testing.T) {
	p, _ := checkedProject(t, acctest.Own{Config: devnomad.NoHeartbeats})
	node := p.AddNode()
	p.Set("instances", "18")
	p.Apply()

	p.Proxy.Inject(devnomad.Fault(devnomad.Stall).On(checksRoute))
	p.Proxy.Requests()
	acctest.Equal(t, "behind a node that hangs", statuses(p, "web"), `{"unknown":18}`)
	acctest.Equal(t, "requests, which all ran at once", len(p.Requests(checksRoute)), 16)

	p.Proxy.Inject(nil)
	node.Kill()
	acctest.Equal(t, "on a node that is gone", statuses(p, "web"), `{"unknown":18}`)
}
