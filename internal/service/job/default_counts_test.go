package job_test

import (
	"net/http"
	"testing"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
)

// scaledByDefault runs at 12, under a scaling block and without any option.
func scaledByDefault(t *testing.T) *acctest.Project {
	t.Helper()
	p := acctest.NewProject(t, acctest.Server, acctest.ScaledJob)
	p.Edit("preserve_counts = true", "")
	p.Edit("min = 0", "min = 1")
	p.Edit("max = 10", "max = 20")
	p.Apply()
	p.Scale("g", 12)
	return p
}

func TestAccCount_ByDefaultAScaledGroupKeepsItsCount(t *testing.T) {
	p := scaledByDefault(t)
	p.PlanNothing()
	addGroup(p, "fixed", "2")
	p.Apply().Lacks("Warning: This plan lowers", "was lowered")
	p.WantCounts("g=12 fixed=2")

	p.Scale("fixed", 4)
	p.Edit(`rev = "1"`, `rev = "2"`)
	saved := p.Plan()
	p.Scale("g", 15)
	saved.Apply()
	p.WantCounts("g=15 fixed=2")

	p.Edit(`rev = "2"`, `rev = "3"`)
	saved = p.PlanDuringOutage()
	p.Scale("g", 17)
	saved.Apply()
	p.WantCounts("g=17 fixed=2")
	p.WantMeta("rev", "3")

	p.WithArguments("purge_on_destroy = true")
	p.Apply()
	p.Apply(replaceThis)
	p.WantCounts("g=17 fixed=2")
	p.PlanNothing()

	p.WithArguments("preserve_counts = false")
	p.Apply().Has("This plan lowers a scaled count")
	p.WantCounts("g=2 fixed=2")
}

func TestAccCount_ByDefaultOnlyAnEditOfCountIsApplied(t *testing.T) {
	p := scaledByDefault(t)
	for _, step := range []struct{ old, replacement, change, counts string }{
		{"count = 2", "count = 1", "group[g].count: 12 -> 1", "g=1"},
		{"count = 1", "# count", "", "g=12"},
		{"min = 1", "min = 3", "group[g].scaling.min: 1 -> 3", "g=12"},
		{"# count", "count = 5", "group[g].count: 12 -> 5", "g=5"},
		{"max = 20", "max = 9", "group[g].count: 12 -> 9", "g=9"},
	} {
		p.Scale("g", 12)
		p.Edit(step.old, step.replacement)
		p.Apply().Has(step.change)
		p.WantCounts(step.counts)
	}
	p.Edit("count = 5", "count = 4")
	p.Apply(replaceThis)
	p.WantCounts("g=4")
}

func TestAccCount_ByDefaultAnImportKeepsTheCount(t *testing.T) {
	t.Parallel()
	for name, adopt := range map[string]func(*acctest.Project){
		"by command": func(p *acctest.Project) { p.Run("import", acctest.ThisJob, p.ID) },
		"without a source": func(p *acctest.Project) {
			p.Tamper(func(j *api.Job) { j.Priority = new(60) })
			p.Run("import", acctest.ThisJob, p.ID)
		},
		"by a block, with another count": func(p *acctest.Project) {
			p.Edit("count = 2", "count = 1")
			p.Write("import.tf", "import {\nto = nomad_job.this\nid = \""+p.ID+"\"\n}")
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := scaledByDefault(t)
			p.Run("state", "rm", acctest.ThisJob)
			adopt(p)
			p.Edit(`rev = "1"`, `rev = "2"`)
			p.Apply()
			p.WantCounts("g=12")
			p.WantMeta("rev", "2")
			p.Edit("count = ", "count = 3 + 0 * ")
			p.Apply()
			p.WantCounts("g=3")
		})
	}
}

func TestAccReplacement_FailedCreateKeepsTheCountsInTheState(t *testing.T) {
	t.Parallel()
	for name, untaint := range map[string]bool{"tainted": false, "untainted": true} {
		t.Run(name, func(t *testing.T) {
			p := scaledByDefault(t)
			p.Provider(`address = var.address`, `ready_timeout = "1s"`, `on_job_rename = "replace"`)
			p.Edit(`"${var.id}"`, `"${var.id}-new"`)
			p.Proxy.Inject(devnomad.Page(http.StatusBadGateway).On(acctest.Registers))
			for range 2 {
				p.ApplyFails().Has(`group "g" at 12`, "The state keeps these counts")
			}
			p.Proxy.Inject(nil)
			if untaint {
				p.Run("untaint", acctest.ThisJob)
			}
			p.Apply()
			p.ID += "-new"
			p.WantCounts("g=12")
			p.PlanNothing()
		})
	}
}

func TestAccReplacement_OldJobOutlivesASmallerSuccessor(t *testing.T) {
	p := scaledByDefault(t)
	p.Provider(`address = var.address`, `on_job_rename = "replace"`)
	p.WithArguments("lifecycle { create_before_destroy = true }")
	p.Edit(`"${var.id}"`, `"${var.id}-new"`)
	p.ApplyFails().Has("The old job was not stopped", `group "g" at 12`, "nomad job scale")
	p.WantStatus("running")
	p.Apply()
	p.WantStatus("stopped")
	p.PlanNothing()
}

func TestAccReplacement_ClusterThatTakesNoJobsKeepsTheOldOne(t *testing.T) {
	p := acctest.NewProject(t, acctest.Own{ACL: true}, acctest.PlainJob)
	p.UseToken(p.Token(`namespace "default" { policy = "write" }`))
	p.Apply()
	p.Apply(replaceThis)
	version := *p.Job().Version
	p.NomadCLI("operator", "scheduler", "set-config", "-reject-job-registration=true")
	p.Fail("apply", "-auto-approve", replaceThis).Has("Nomad takes no new jobs")
	turnIntoBatch(p)
	p.ApplyFails().Has("Nomad takes no new jobs")
	p.WantStatus("running")
	p.WantVersion(version)
	p.NomadCLI("operator", "scheduler", "set-config", "-reject-job-registration=false")
	p.Apply()
	acctest.Equal(t, "the type", *p.Job().Type, "batch")
}
