package variable_test

import (
	"fmt"
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
)

const restartWarning = "This write restarts the jobs that read the variable"

// runReader registers a job whose template has this text and these further lines.
func runReader(p *acctest.Project, id, text, lines string) {
	p.T.Helper()
	p.Write("reader.nomad", fmt.Sprintf(`job %q {
		group "g" {
		  task "t" {
		    driver = "raw_exec"
		    template {
		      destination = "local/out"
		      data        = %q
		      %s
		    }
		  }
		  task "plain" { driver = "raw_exec" }
		}
	}`, id, text, lines))
	p.NomadCLI("job", "run", "-detach", "reader.nomad")
}

func TestAccSharing_PlanOfAVariableNamesTheJobsThatItRestarts(t *testing.T) {
	p := acctest.NewSecuredProject(t, writeOnlyBeside).WithWriteOnly()
	reads := func(path string) string { return fmt.Sprintf(`{{ with nomadVar %q }}{{ .log }}{{ end }}`, path) }
	runReader(p, "reads", reads("/"+p.ID), "")
	runReader(p, "lists", `{{ range nomadVarList "job-" }}{{ .Path }}{{ end }}`, "")
	runReader(p, "rolls", reads(p.ID), `change_mode = "noop"`)
	runReader(p, "stopped", reads(p.ID), "")
	p.NomadCLI("job", "stop", "-detach", "stopped")
	runReader(p, "secret", reads("secret"), "")
	p.Apply().Has(restartWarning, `job "lists"`).Lacks(`job "reads"`)

	p.Proxy.Requests()
	p.PlanNothing()
	p.WantNoRequests("/v1/job")

	p.Edit(`items = { log = "one" }`, `items = { log = "two" }`)
	names := func() {
		t.Helper()
		p.Plan().Has(restartWarning, `job "reads"`, `job "lists"`, `change_mode = "noop"`, "restart_triggers").
			Lacks(`job "rolls"`, `job "stopped"`, `job "secret"`, `job "other`)
	}
	names()
	for i := range 10 {
		runReader(p, fmt.Sprint("other", i), reads("elsewhere"), "")
	}
	p.Proxy.Requests()
	names()
	p.WantNoRequests("/v1/job/other")

	p.NomadCLI("var", "put", "-force", "secret", "log=rotated")
	p.Plan().Has(`job "secret"`)
	p.UseToken(p.Token(`namespace "default" { variables { path "*" { capabilities = ["read", "write", "list"] } } }`))
	p.Apply().Lacks(restartWarning)
}

const writeOnlyBeside = plain + `
	resource "nomad_variable" "secret" {
	  path     = "secret"
	  items_wo = jsonencode({ log = "seed" })
	}`
