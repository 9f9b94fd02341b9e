package acceptance

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
)

const operations = "operations"

func TestAccOperations_TheGuidesExampleAndThoseOfTheActions(t *testing.T) {
	p := acctest.NewProject(t, acctest.Own{Client: true}, "").WithActions()
	for _, file := range []string{"main.tf", "provider.tf", "versions.tf"} {
		p.Remove(file)
	}
	acctest.Check(t, os.CopyFS(p.Dir, os.DirFS(filepath.Join(examplesDir, operations))))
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

func TestOperations_TheGuideQuotesOnlyExamplesThatAreRun(t *testing.T) {
	var run string
	for _, example := range []string{
		operations + "/main.tf", "list-resources/nomad_job/list-resource.tfquery.hcl", "actions/nomad_job_restart/action.tf",
	} {
		text, err := os.ReadFile(filepath.Join(examplesDir, example))
		acctest.Check(t, err)
		run += string(text)
	}
	guide, err := os.ReadFile("../../docs/guides/operations.md")
	acctest.Check(t, err)
	blocks := regexp.MustCompile("(?s)```terraform\n(.*?)```").FindAllStringSubmatch(string(guide), -1)
	if len(blocks) == 0 {
		t.Fatal("the guide has no example")
	}
	for _, block := range blocks {
		if !strings.Contains(run, block[1]) {
			t.Errorf("no example has:\n%s", block[1])
		}
	}
}
