package acceptance

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tools"
)

func TestAccConsul_FailedRolloutNamesTheChecks(t *testing.T) {
	consul, err := devnomad.StartConsul(t.Context())
	acctest.Check(t, err)
	// Nomad places a service only beside Consul 1.8 or later, which conda-forge lacks.
	target, err := url.Parse(consul.Address)
	acctest.Check(t, err)
	newer := devnomad.Rewrite(`"Version": "1.7.3"`, `"Version": "1.8.0"`).On("/v1/agent/self")
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		newer(w, r, httputil.NewSingleHostReverseProxy(target))
	}))
	t.Cleanup(front.Close)

	p := acctest.NewProject(t, acctest.Own{Client: true, Consul: front.Listener.Addr().String()}, `
		resource "nomad_job" "this" {
		  detach  = false
		  jobspec = <<-EOT
		    job "${var.id}" {
		      update {
		        min_healthy_time  = "1s"
		        healthy_deadline  = "20s"
		        progress_deadline = "0s"
		      }
		      group "g" {
		        network {
		          port "http" {}
		        }
		        service {
		          name = "shop"
		          port = "http"
		          check {
		            name     = "listens"
		            type     = "tcp"
		            interval = "1s"
		            timeout  = "1s"
		          }
		        }
		        ${local.task}
		      }
		    }
		  EOT
		}`)
	failure := p.ApplyFails().Has(`Service "shop" has checks in Consul, which may be failing: "listens"`)

	advice := regexp.MustCompile(`consul (watch .*)`).FindStringSubmatch(failure.Text)
	acctest.Equal(t, "the error has a command", advice != nil, true)
	command := exec.CommandContext(t.Context(), consul.Binary, strings.Fields(advice[1])...)
	command.Env = tools.Environment("CONSUL_HTTP_ADDR=" + consul.Address)
	results, err := tools.Run(command)
	acctest.Check(t, err)
	acctest.NewOutput(t, results).Has(`"Name": "listens"`, `"Status": "critical"`)
}
