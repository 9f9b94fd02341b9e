package volume_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
)

func TestMain(m *testing.M) { acctest.Main(m) }

const (
	thisCSI  = "nomad_csi_volume.this"
	thisHost = "nomad_dynamic_host_volume.this"
	writes   = "^(PUT|POST|DELETE)"

	cannotChange = "The volume cannot be changed in this way"
	dataLost     = "The volume's data will be lost"

	writer = `
		capability {
		  access_mode     = "single-node-writer"
		  attachment_mode = "file-system"
		}`
	plainCSI = `
		resource "nomad_csi_volume" "this" {
		  volume_id    = "data"
		  name         = "disk"
		  plugin_id    = "memory"
		  capacity_min = "1GiB"
		  capacity_max = "10GB"
		  # more` + writer + `
		}`
	plainHost = `
		resource "nomad_dynamic_host_volume" "this" {
		  name         = "data"
		  plugin_id    = "mkdir"
		  capacity_min = "1GiB"
		  capacity_max = "10GB"
		  # more` + writer + `
		}`
)

func with(config, lines string) string { return strings.Replace(config, "# more", lines+"\n# more", 1) }

func csiProject(t *testing.T, config string) *acctest.Project {
	t.Helper()
	agent := acctest.StorageAgent(t)
	agent.Since = ""
	p := acctest.NewProject(t, agent, config)
	p.StartPlugin()
	return p
}

func hostProject(t *testing.T, config string) *acctest.Project {
	t.Helper()
	return acctest.NewProject(t, acctest.StorageAgent(t), config)
}

// user is the jobspec of a job that claims the volume "data", and takes a while to stop.
func user(id, kind string) string {
	return fmt.Sprintf(`
		job %q {
		  group "g" {
		    update { max_parallel = 0 }
		    volume "v" {
		      type            = %q
		      source          = "data"
		      access_mode     = "single-node-writer"
		      attachment_mode = "file-system"
		    }
		    task "t" {
		      driver         = "exec"
		      shutdown_delay = "2s"
		      config {
		        command = "/bin/sleep"
		        args    = ["3600"]
		      }
		      resources {
		        cpu    = 1
		        memory = 32
		      }
		    }
		  }
		}`, id, kind)
}

func awaitUser(p *acctest.Project) (allocation string) {
	p.T.Helper()
	p.Until("the job runs", func() bool { return len(p.Running()) == 1 })
	return p.Running()[0]
}

// useOutside runs such a job outside Terraform.
func useOutside(p *acctest.Project, kind string) (allocation string) {
	p.T.Helper()
	p.Write("user.nomad", user(p.ID, kind))
	p.NomadCLI("job", "run", "-detach", "user.nomad")
	return awaitUser(p)
}

// useInside adds it to the configuration, with detach = true.
func useInside(p *acctest.Project, kind, volume string) {
	p.Write("user.nomad", user(p.ID, kind))
	p.Write("user.tf", `resource "nomad_job" "this" {`+"\n"+`jobspec = file("user.nomad")`+"\ndepends_on = ["+volume+"]\n}")
}

// wantRefusals checks that each edit, as old and new text and a phrase of the error, fails the plan.
func wantRefusals(p *acctest.Project, edits ...[3]string) {
	p.T.Helper()
	config := p.Read("main.tf")
	p.Proxy.Requests()
	for _, edit := range edits {
		p.Edit(edit[0], edit[1])
		p.Fail("plan").Has(cannotChange, edit[2], "terraform taint")
		p.Write("main.tf", config)
	}
	p.WantNoRequests(writes)
}
