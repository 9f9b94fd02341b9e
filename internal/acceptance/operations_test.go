package acceptance

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
)

const operations = "operations"

func TestAccOperations_TheGuidesExampleAndThoseOfTheActions(t *testing.T) {
	p := exampleProject(t, acctest.Own{Client: true}, operations).WithActions()
	p.Env = append(p.Env, "NOMAD_ADDR="+p.Proxy.Address)
	p.Set("database_password", "first")
	p.Apply().Has("the rollout has succeeded")

	p.ID = "api"
	before := p.Running()
	p.Set("database_password", "second")
	p.Set("release", "2")
	p.Apply().Has("restart_triggers: changed", "were promoted")
	acctest.Equal(t, "whether an old allocation runs",
		slices.ContainsFunc(p.Running(), func(id string) bool { return slices.Contains(before, id) }), false)

	p.Apply("-invoke=action.nomad_job_run_periodic.backup").Has("has completed")
	p.Apply("-invoke=action.nomad_job_dispatch.restore", "-var=snapshot=2026-01-31").Has("has completed")
	examples, _ := filepath.Glob(filepath.Join(examplesDir, "actions", "nomad_job_*", "action.tf"))
	acctest.Equal(t, "examples", len(examples), 5)
	for _, example := range examples {
		text, err := os.ReadFile(example)
		acctest.Check(t, err)
		p.Write("action.tf", string(text))
		p.Apply(regexp.MustCompile(`-invoke=\S+`).FindString(string(text))).Has("1 invoked")
	}
	p.PlanNothing()
	p.Destroy()
}
