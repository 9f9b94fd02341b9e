package job_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hashicorp/nomad/api"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tools"
)

const createdFirst = `
	resource "terraform_data" "user" {
	  input = nomad_job.this.id
	  lifecycle { create_before_destroy = true }
	}`

// crashingJob runs only once its command is corrected.
var crashingJob = strings.NewReplacer(`min_healthy_time = "1s"`, `min_healthy_time = "4s"`, "exec sleep 3600", "exit 3").
	Replace(acctest.WatchedJob)

func TestAccOwnership_FailedFirstRolloutCanBeCorrectedUnderCreateBeforeDestroy(t *testing.T) {
	p := acctest.NewProject(t, acctest.Worker, crashingJob+createdFirst)
	p.ApplyFails().Has("The rollout of job")
	p.ApplyFails().Has("The rollout of job").Lacks("exists already")
	p.Edit("exit 3", "exit 4")
	p.ApplyFails().Has("The rollout of job").Lacks("exists already")

	stranger := acctest.ProjectOn(t, p.Nomad, p.Read("main.tf"))
	stranger.Set("id", p.ID)
	stranger.Fail("plan").Has("The job exists already")

	p.Edit("exit 4", "exec sleep 3600")
	p.Plan().Apply()
	acctest.Equal(t, "running allocations", len(p.Running()), 1)
	p.PlanNothing()
	p.Destroy()
	p.WantStatus("stopped")
}

func TestAccOwnership_FirstRolloutThatWasNeverPlacedCanBeCorrectedOrDestroyed(t *testing.T) {
	p := acctest.NewProject(t, acctest.Worker, acctest.WatchedJob+createdFirst)
	p.Edit("memory = 10", "memory = 900000")
	p.Edit(`create = "1m"`, `create = "1s"`)
	p.ApplyFails().Has("did not finish")
	p.Edit("900000", "800000")
	p.ApplyFails().Has("did not finish")
	p.Destroy()
	p.WantStatus("stopped")

	p.ApplyFails().Has("did not finish")
	p.Edit("800000", "10")
	p.Edit(`create = "1s"`, `create = "1m"`)
	p.Apply()
	acctest.Equal(t, "running allocations", len(p.Running()), 1)
	p.PlanNothing()
}

func TestAccOwnership_JobThatHasBeenHealthyIsNotOverwrittenByACreate(t *testing.T) {
	p := acctest.NewProject(t, acctest.Worker, acctest.WatchedJob+createdFirst)
	p.Apply()
	p.Run("taint", acctest.ThisJob)
	p.Edit(`rev = "1"`, `rev = "2"`)
	p.ApplyFails().Has("The job exists already", "If this is a replacement under create_before_destroy", "terraform untaint")
	p.WantMeta("rev", "1")
	p.Run("untaint", acctest.ThisJob)
	p.Apply()
	p.WantMeta("rev", "2")
}

func TestAccOwnership_PlanFindsAnotherStatesJobWithoutADryRun(t *testing.T) {
	owner := acctest.NewProject(t, acctest.Guarded, acctest.PlainJob)
	owner.UseToken(devnomad.RootToken)
	owner.Apply()
	p := acctest.ProjectOn(t, owner.Nomad, acctest.PlainJob)
	p.Set("id", owner.ID)
	p.UseToken(p.Token(`namespace "default" { policy = "read" }`))
	p.Fail("plan").Has("The job exists already")

	p.UseToken(devnomad.RootToken)
	p.Write("later.tf", `resource "terraform_data" "later" { input = "1" }`)
	p.WithArguments("restart_triggers = { at = terraform_data.later.output }")
	p.Fail("plan").Has("The job exists already")
}

func TestAccOwnership_ResourcesThatTakeTurnsBecomeOne(t *testing.T) {
	variant := func(name, count string) string {
		return strings.NewReplacer(`"this" {`, fmt.Sprintf("%q {\ncount = %s", name, count), `rev = "1"`, fmt.Sprintf("rev = %q", name)).
			Replace(acctest.PlainJob)
	}
	p := acctest.NewProject(t, acctest.Server, variant("a", "var.on ? 1 : 0")+variant("b", "var.on ? 0 : 1"))
	p.Write("on.tf", `variable "on" { default = true }`)
	p.Apply()
	refusal := p.Fail("plan", "-var=on=false").Has("take turns", "keep one resource", "such as its jobspec")

	p.Write("main.tf", strings.Replace(acctest.PlainJob, `rev = "1"`, `rev = "${var.on ? "a" : "b"}"`, 1))
	p.AddAdvisedMove(refusal, "nomad_job.a[0]", acctest.ThisJob)
	p.Apply("-var=on=false")
	p.WantMeta("rev", "b")
	p.Apply()
	p.WantMeta("rev", "a")
	p.WantNoRequests("^DELETE")
}

func TestAccOwnership_AdvisedRemovedBlockDropsASecondCopy(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.PlainJob)
	p.Apply()
	p.Write("copy.tf", strings.Replace(acctest.PlainJob, `"this"`, `"copy"`, 1))
	p.Run("import", "nomad_job.copy", p.ID)
	p.Fail("plan").Has("A removed block with destroy = false does the same, in an apply that creates no resource of that type")
	p.Write("copy.tf", "removed {\nfrom = nomad_job.copy\nlifecycle { destroy = false }\n}")
	p.Apply()
	p.Write("other.tf", strings.NewReplacer(`"this"`, `"other"`, "${var.id}", "${var.id}-other").Replace(acctest.PlainJob))
	p.Apply()
	p.WantStatus("running")
	acctest.Equal(t, "the copy in state", p.InState("nomad_job.copy"), false)
}

func TestAccOwnership_JobWaitsForItsNamespaceAndItsPool(t *testing.T) {
	t.Parallel()
	for name, create := range map[string]func(*acctest.Project){
		"namespace": func(p *acctest.Project) { p.CreateNamespace(p.ID) },
		"node_pool": func(p *acctest.Project) {
			_, err := p.Nomad.API.NodePools().Register(&api.NodePool{Name: p.ID}, nil)
			acctest.Check(p.T, err)
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := acctest.NewProject(t, acctest.Server, acctest.PlainJob)
			p.Edit(`meta { rev = "1" }`, name+` = "${var.id}"`)
			p.WithArguments(`timeouts { create = "1s" }`)
			p.ApplyFails().Has("Nomad refuses the job", "nonexistent", "That was still so after 1s")

			p.Edit(`timeouts { create = "1s" }`, "")
			p.Proxy.Inject(devnomad.Hold(func() { create(p) }).Nth(5).On(acctest.Registers))
			p.Apply()
			p.PlanNothing()
		})
	}
}

func TestAccOwnership_ReplacementThatHasLostItsNoteLeavesAWayOut(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.PlainJob).WithCLI(tools.Tofu)
	p.WithArguments("lifecycle { create_before_destroy = true }")
	p.Apply()
	saved := p.Plan(replaceThis)
	acctest.Check(t, os.RemoveAll(filepath.Join(p.Dir, ".terraform")))
	p.AddAdvisedImport(saved.ApplyFails().Has("The job exists already"), "this")
	p.Fail("plan").Has("a deposed copy without a successor", "terraform state rm")
	p.Run("state", "rm", acctest.ThisJob)
	p.Apply()
	p.PlanNothing()
	p.WantNoRequests("^DELETE")
}
