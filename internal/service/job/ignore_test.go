package job_test

import (
	"fmt"
	"testing"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
)

const undoesIgnored = "This update undoes an outside edit"

// ignoring adds the lifecycle block, and gives the function that takes it away.
func ignoring(p *acctest.Project, what string) (remove func()) {
	p.T.Helper()
	block := "lifecycle { ignore_changes = " + what + " }"
	p.WithArguments(block)
	return func() { p.Edit(block, "") }
}

func deployRevision(p *acctest.Project, rev string) {
	p.T.Helper()
	p.Tamper(func(j *api.Job) { j.Meta["rev"] = rev })
}

func TestAccSharing_IgnoredOutsideEditPlansNothing(t *testing.T) {
	t.Parallel()
	for _, what := range []string{"all", "[jobspec]"} {
		t.Run(what, func(t *testing.T) {
			p := acctest.NewProject(t, acctest.Server, acctest.PlainJob)
			p.Edit(`rev = "1"`, `rev = "${sensitive("1")}"`)
			p.WithArguments("preserve_resources = true\nderegister_on_id_change = false")
			stopIgnoring := ignoring(p, what)
			p.Apply()
			written := p.Attribute(acctest.ThisJob, "jobspec")

			deployRevision(p, "2")
			p.PlanNothing()
			p.Apply().Has(", 0 changed")
			p.WantAttributes(acctest.ThisJob, "drift", `["Meta.rev: changed"]`)
			p.Run("plan", "-detailed-exitcode", "-refresh=false")
			p.PlanDuringOutage().Apply().Lacks("The job differs")
			p.Stop()
			p.PlanNothing()
			p.WantMeta("rev", "2")

			p.Purge()
			p.Apply()
			p.WantMeta("rev", "1")

			deployRevision(p, "3")
			p.Apply().Has(", 0 changed")
			stopIgnoring()
			p.Plan().Repairs("Meta.rev: changed").Lacks(undoesIgnored)
			p.Apply()
			p.WantMeta("rev", "1")
			p.WantAttributes(acctest.ThisJob, "jobspec", written)
			p.PlanNothing()
		})
	}
}

func TestAccSharing_EditBesideAnIgnoredJobspecSaysWhatItUndoes(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, jobWithVariable+"\n"+`resource "terraform_data" "rev" { input = "1" }`)
	ignoring(p, "[jobspec]")
	p.Edit(`rev = "1" }`, `rev = substr(terraform_data.rev.output, 0, 1) }`)
	p.Apply()
	p.Tamper(func(j *api.Job) { j.Priority = new(60) })

	p.WithArguments("purge_on_destroy = true")
	p.Apply().Lacks(undoesIgnored)
	p.Edit(`input = "1"`, `input = "1, again"`)
	p.Apply().Has(undoesIgnored, "If it has changed")
	p.WantVersion(1)

	p.Edit(`substr(terraform_data.rev.output, 0, 1)`, `"2"`)
	p.Apply().Has(undoesIgnored, "priority: 60 -> 50")
	p.WantMeta("rev", "2")
	acctest.Equal(t, "the priority", *p.Job().Priority, 50)
	source := acctest.Answer(p.Nomad.API.Jobs().Submission(p.ID, 2, nil))(t).Source
	acctest.NewOutput(t, source).Has("variable").Lacks("Terraform's state")
	p.PlanNothing()
}

func TestAccSharing_RepairChangesNothingThatRefersToTheJobspec(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.PlainJob+`
		resource "terraform_data" "migration" { triggers_replace = nomad_job.this.jobspec }`)
	p.Apply()
	deployRevision(p, "2")
	p.Apply().Has("0 added, 1 changed, 0 destroyed")
	p.PlanNothing()
}

func TestAccSharing_IgnoredJobspecInJSON(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, jsonJob)
	stopIgnoring := ignoring(p, "[jobspec]")
	p.Apply()
	p.Tamper(func(j *api.Job) { j.Priority = new(60) })
	p.PlanNothing()
	stopIgnoring()
	p.Apply()
	acctest.Equal(t, "the priority", *p.Job().Priority, 50)
}

func TestAccSharing_IgnoredJobspecIgnoresItsFiles(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.PlainJob)
	p.WithArguments("hcl2 { allow_fs = true }")
	p.Edit(`rev = "1"`, `rev = file("rev")`)
	p.Write("rev", "1")
	stopIgnoring := ignoring(p, "all")
	p.Apply()
	p.Write("rev", "2")
	p.Apply().Has(", 0 changed")
	p.PlanDuringOutage().Apply()
	p.WantMeta("rev", "1")
	stopIgnoring()
	p.Apply().Has("A file that the job reads has changed")
	p.WantMeta("rev", "2")
}

func TestAccSharing_IgnoredWriteOnlyVariables(t *testing.T) {
	t.Parallel()
	for _, what := range []string{"all", "[jobspec, hcl2]"} {
		t.Run(what, func(t *testing.T) {
			p := acctest.NewProject(t, acctest.Server, jobWithVariable).WithWriteOnly()
			p.Edit(`vars = { rev = "1" }`, `vars_wo = { rev = "hunter2" }`)
			ignoring(p, what)
			p.Apply()
			p.PlanNothing()
			deployRevision(p, "2")
			p.PlanNothing()
			p.PlanDuringOutage().Apply()
			p.WantMeta("rev", "2")

			p.Purge()
			p.Apply().Lacks("hunter2")
			p.WantMeta("rev", "hunter2")
			p.PlanNothing()
		})
	}
}

func TestAccSharing_ManyIgnoredJobsShareOneList(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.ManyJobs)
	p.Edit("count   = 40", "count = 40\nlifecycle { ignore_changes = [jobspec] }")
	p.Apply()
	id := p.ID
	for i := range 40 {
		p.ID = fmt.Sprint(id, "-", i)
		p.Tamper(func(j *api.Job) { j.Priority = new(60) })
	}
	p.Apply().Has(", 0 changed")
	p.Proxy.Requests()
	p.PlanNothing()
	if requests := p.Requests(acctest.AnyRequest); len(requests) > 20 {
		t.Errorf("the plan made %d requests: %q", len(requests), requests)
	}
}

func TestAccSharing_RemovedWriteOnlyVariableStaysHiddenUntilItIsDeployed(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, jobWithVariable).WithWriteOnly()
	p.Edit(`vars = { rev = "1" }`, `vars_wo = { rev = "hunter2" }`)
	p.Edit("{ type = string }", `{ default = "plain" }`)
	p.Apply()
	p.Edit("vars_wo =", "# vars_wo =")
	p.PlanDuringOutage().Apply()
	p.Scale("g", 1)
	p.Apply().Has(", 0 changed")
	acctest.NewOutput(t, p.Read("terraform.tfstate")).Lacks("hunter2")

	p.Edit("# vars_wo =", "vars_wo_version = 1 #")
	p.Apply()
	p.WantMeta("rev", "plain")
	p.PlanNothing()
}
