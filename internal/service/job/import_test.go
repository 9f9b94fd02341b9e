package job_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tools"
)

const importedJobspec = `
	variable "dcs" { type = list(string) }
	variable "note" {}
	job %q {
	  datacenters = var.dcs
	  meta { note = var.note }
	  group "g" {
	    count = 2
	    scaling { max = 9 }
	    restart { attempts = 0 }
	    ` + acctest.OutsideTask + `
	  }
	}`

func runForImport(p *acctest.Project) {
	p.T.Helper()
	p.Write("job.nomad", fmt.Sprintf(importedJobspec, p.ID))
	p.NomadCLI("job", "run", "-detach", "-namespace="+p.Namespace, `-var=dcs=["a","b"]`, "-var=note=hello", "job.nomad")
}

func TestAccImport_ByCommandPlansNothing(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, jobFromFile)
	p.WithArguments(`hcl2 {` + "\n" + `vars = { dcs = jsonencode(["a", "b"]), note = "hello" }` + "\n}")
	runForImport(p)
	p.Fail("import", acctest.ThisJob, "no-such-job").Has("No such job")
	p.Fail("import", acctest.ThisJob, p.ID+"@").Has("Invalid import ID")
	p.Run("import", acctest.ThisJob, p.ID)
	p.WantAttributes(acctest.ThisJob, "detach", "true", "deregister_on_destroy", "true", "preserve_counts", "null", "namespace", "default")
	p.PlanNothing()
	// The CLI of another release stores a collection with other white space.
	p.Edit(`jsonencode(["a", "b"])`, `"[ \"a\", \"b\" ]"`)
	p.PlanNothing()

	p.Tamper(func(j *api.Job) { j.Meta["note"] = "edited" })
	p.Plan().Repairs("Meta.note: changed")
}

func TestAccImport_GeneratedConfigurationRestartsNothing(t *testing.T) {
	t.Parallel()
	cli, err := tools.CLI()
	acctest.Check(t, err)
	for name, c := range map[string]struct {
		afterwards func(*acctest.Project)
		generated  string
	}{
		"stored source": {func(*acctest.Project) {}, "var.note"},
		"scaled": {func(p *acctest.Project) {
			_, _, err := p.Nomad.API.Jobs().Scale(p.ID, "g", new(5), "", false, nil, p.WriteOptions())
			acctest.Check(p.T, err)
		}, "var.note"},
		"no source": {func(p *acctest.Project) {
			live := p.Job()
			p.Purge()
			_, _, err := p.Nomad.API.Jobs().Register(live, p.WriteOptions())
			acctest.Check(p.T, err)
		}, "TaskGroups"},
		"source of another version": {func(p *acctest.Project) {
			p.Tamper(func(j *api.Job) { j.Spreads = []*api.Spread{{Attribute: "${node.datacenter}", Weight: new(int8(50))}} })
		}, "Spreads"},
	} {
		t.Run(name, func(t *testing.T) {
			p := acctest.NewProject(t, acctest.Server, "").WithCLI(cli)
			p.Namespace = p.ID
			p.CreateNamespace(p.Namespace)
			runForImport(p)
			c.afterwards(p)
			before := p.Job()

			p.Write("import.tf", fmt.Sprintf("import {\nto = nomad_job.this\nid = \"%[1]s@%[1]s\"\n}", p.ID))
			p.Run("plan", "-generate-config-out=generated.tf")
			acctest.NewOutput(t, p.Read("generated.tf")).Has(c.generated)
			p.Apply().Has("1 imported, 0 added, 0 changed").Lacks("eprecated")
			p.WantVersion(*before.Version)
			p.PlanNothing()

			// The configuration must give the same job when it is next registered.
			p.Stop()
			p.Apply()
			before.TaskGroups[0].Count = p.Job().TaskGroups[0].Count
			// Before 1.8.5, "nomad job run -namespace" points the scaling policy at the namespace "default". The provider does not.
			before.TaskGroups[0].Scaling.Target["Namespace"] = p.Namespace
			p.WantSameJob(before)
		})
	}
}

func TestAccImport_OwnJobspecForAJobWithoutASourceRestartsNothing(t *testing.T) {
	p := acctest.NewProject(t, acctest.Worker, acctest.ScaledJob)
	p.Apply()
	live := p.Job()
	p.Run("state", "rm", acctest.ThisJob)
	p.Purge()
	_, _, err := p.Nomad.API.Jobs().Register(live, nil)
	acctest.Check(t, err)
	p.Until("the job runs", func() bool { return len(p.Running()) == 2 })
	before := p.Running()

	p.Write("import.tf", fmt.Sprintf("import {\nto = nomad_job.this\nid = %q\n}", p.ID))
	p.Plan().Changes(acctest.ThisJob).Apply().Has("1 imported")
	p.AwaitScheduler()
	acctest.Equal(t, "the allocations", fmt.Sprint(p.Running()), fmt.Sprint(before))
	p.PlanNothing()
}

func TestAccImport_OwnJobspecShowsOnlyWhatReallyDiffers(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, jobFromFile)
	text := fmt.Sprintf(`job %q {
		  update { canary = 1 }
		  group "g" {
		    network { mode = "bridge" }
		    service {
		      name = "${JOB}-api"
		      port = "8080"
		      connect {
		        sidecar_service {}
		      }
		      check {
		        type     = "http"
		        path     = "/health"
		        expose   = true
		        interval = "10s"
		        timeout  = "2s"
		      }
		    }
		    task "t" {
		      driver      = "docker"
		      kill_signal = "SIGTERM"
		      config { image = "api:1" }
		    }
		  }
		}`, p.ID)
	parsed, err := p.Nomad.API.Jobs().ParseHCL(text, true)
	acctest.Check(t, err)
	acctest.Answer(p.Nomad.API.Jobs().Register(parsed, nil))(t)
	p.Write("job.nomad", text)
	p.Run("import", acctest.ThisJob, p.ID)
	p.WantAttributes(acctest.ThisJob, "json", "true")
	p.Plan().Changes(acctest.ThisJob)

	p.Write("job.nomad", strings.NewReplacer("api:1", "api:2", "canary = 1", "canary = 2").Replace(text))
	p.Plan().Changes(acctest.ThisJob, "group[g].task[t].config.image: api:1 -> api:2", "group[g].update.canary: 1 -> 2",
		"group[g]: replaces allocations").Apply()
	p.PlanNothing()
}
