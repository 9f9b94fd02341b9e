package job_test

import (
	"strings"
	"testing"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
)

const jobWithMeta = `
	locals { secret = sensitive("hunter2") }

	resource "nomad_job" "this" {
	  shown_fields = ["env.X"]
	  jobspec = <<-EOT
	    job "${var.id}" {
	      group "g" {
	        meta {
	          rev = "1"
	          key = "${local.secret}"
	        }
	        ${local.no_deployment}
	        task "t" {
	          driver = "raw_exec"
	          meta { owner = "ops" }
	          config { command = "/bin/true" }
	        }
	      }
	    }
	  EOT
	}

	output "meta" { value = [nomad_job.this.task_groups[0].meta, nomad_job.this.task_groups[0].task[0].meta] }`

// wantShownMeta takes that of the group and that of its task. No refresh may change them.
func wantShownMeta(p *acctest.Project, want string) {
	p.T.Helper()
	acctest.Equal(p.T, "the output", strings.TrimSpace(p.Run("output", "-json", "meta").Text), want)
	p.PlanNothing()
}

func TestAccShownMeta_FollowsItsArgumentsWithoutADeploy(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, jobWithMeta)
	p.Apply().Lacks("hunter2", "ops")
	wantShownMeta(p, `[null,null]`)
	p.Edit(`"env.X"`, `"env.Y"`)
	saved := p.Plan()
	p.Proxy.Requests()
	saved.Apply()
	p.WantNoRequests(acctest.AnyRequest)

	p.Edit(`"env.Y"`, `"meta.rev"`)
	p.Apply().Lacks("hunter2", "ops")
	wantShownMeta(p, `[{"rev":"1"},null]`)
	p.Edit(`shown_fields = ["meta.rev"]`, `show_values = true`)
	p.PlanDuringOutage().Apply()
	wantShownMeta(p, `[{"key":"hunter2","rev":"1"},{"owner":"ops"}]`)
	p.Edit(`show_values = true`, `shown_fields = ["task[t].meta"]`)
	p.Apply("-refresh=false")
	wantShownMeta(p, `[null,{"owner":"ops"}]`)
	p.WantVersion(0)
}

func TestAccShownMeta_IsKnownAtPlanAndFollowsTheLiveJob(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, strings.Replace(jobWithMeta, `"env.X"`, `"meta.rev", "meta.ci"`, 1))
	p.Plan().Has(`"rev" = "1"`).Lacks("hunter2")
	p.Apply()
	p.Tamper(func(j *api.Job) { j.TaskGroups[0].Meta["ci"], j.TaskGroups[0].Meta["key"] = "abc", "hunter3" })
	p.Apply("-refresh-only").Has(`"abc"`).Lacks("hunter")

	// Both the argument and a key of the meta are unknown at plan.
	p.Edit(`"meta.ci"`, `terraform_data.later.output.field`)
	p.Edit(`meta { owner = "ops" }`, `meta { ${terraform_data.later.output.key} = "ops" }`)
	p.Write("later.tf", `resource "terraform_data" "later" { input = { field = "meta.team", key = "team" } }`)
	p.Apply().Lacks("hunter")
	wantShownMeta(p, `[{"rev":"1"},{"team":"ops"}]`)

	p.Edit(`${terraform_data.later.output.key}`, `team`)
	p.Write("later.tf", `resource "terraform_data" "later" { input = { field = "meta.owner" } }`)
	p.Apply().Lacks("hunter")
	wantShownMeta(p, `[{"rev":"1"},null]`)
}

func TestAccShownMeta_ThatCannotBeReadComesWithTheNextRefresh(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, jobWithMeta)
	p.Apply()
	p.Edit(`"env.X"`, `"meta.rev"`)
	saved := p.Plan()
	p.Proxy.Inject(devnomad.ResetBefore)
	saved.Apply().Has("The job's meta could not be read")
	p.Proxy.Inject(nil)
	p.Apply("-refresh-only")
	wantShownMeta(p, `[{"rev":"1"},null]`)
}
