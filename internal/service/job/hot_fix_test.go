package job_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
)

const undoesOutsideEdit = "job: was changed outside Terraform, and this undoes that"

// fixByHand runs the state's jobspec through Nomad's CLI, with old and new texts in turn.
func fixByHand(p *acctest.Project, edits ...string) {
	p.T.Helper()
	p.Write("fix.nomad", strings.NewReplacer(edits...).Replace(p.Attribute(acctest.ThisJob, "jobspec")))
	p.NomadCLI("job", "run", "-detach", "fix.nomad")
}

func TestAccSharing_PlanShowsTheValuesOfAHotFix(t *testing.T) {
	const (
		task     = "group[g].task[server]."
		memory   = task + "resources.memory: 96 -> 10"
		replaces = "group[g]: replaces allocations"
	)
	p := acctest.NewProject(t, acctest.Server, imageJob)
	p.Edit(`preserve_fields = ["task[server].config.image"]`, "show_values = false")
	p.Apply()
	fixByHand(p, "memory = 10", "memory = 96", "info", "hunter2")
	hidden := []string{undoesOutsideEdit, task + "env.LOG: changed outside Terraform, which is undone", memory, replaces}
	p.Plan().Changes(acctest.ThisJob, hidden...).Lacks("hunter2")
	p.Apply("-refresh-only")
	p.Private(acctest.ThisJob).Lacks("hunter2")

	p.Edit("show_values = false", "show_values = true")
	p.Plan().Changes(acctest.ThisJob, hidden...).Has("The live values of the outside edit", "env.LOG: hunter2 -> info")
	p.Apply()
	fixByHand(p, "memory = 10", "memory = 96", "info", "debug")
	p.Plan().Changes(acctest.ThisJob, undoesOutsideEdit, task+"env.LOG: debug -> info", memory, replaces).Lacks("The live values")
}

func TestAccSharing_LookupGivesTheStoredSource(t *testing.T) {
	const lookup = "data.nomad_job.live"
	p := acctest.NewProject(t, acctest.Server, `data "nomad_job" "live" { job_id = var.id }`)
	p.Write("fix.nomad", fmt.Sprintf("variable \"rev\" {}\njob %q {\nmeta { rev = var.rev } # by hand\ngroup \"g\" {%s\n}\n}", p.ID,
		acctest.OutsideTask))
	p.NomadCLI("job", "run", "-detach", "-var", "rev=hunter2", "fix.nomad")
	p.Apply()
	p.WantAttributes(lookup, "source", "null")
	p.WantNoRequests("submission")

	p.Edit("{ job_id = var.id }", "{\njob_id = var.id\nsource {}\n}")
	p.Apply()
	want, _ := json.Marshal(p.Read("fix.nomad"))
	p.WantAttributes(lookup, "source", fmt.Sprintf(`{"jobspec":%s,"vars":{"rev":"hunter2"}}`, want))
	p.Run("show").Has("(sensitive value)").Lacks("hunter2", "by hand")

	// Nomad shows the first source for a version that has none.
	deployRevision(p, "2")
	p.Apply()
	acctest.NewOutput(t, p.Attribute(lookup, "source")).Has(`\"rev\": \"2\"`).Lacks("by hand")
}

func TestAccSharing_CopiedHotFixAfterARestartChangesNothing(t *testing.T) {
	p := acctest.NewProject(t, acctest.Worker, acctest.WatchedJob)
	p.WithArguments("restart_triggers = { n = 1 }")
	p.Apply()
	p.Edit("n = 1", "n = 2")
	p.Apply()
	fixByHand(p, "memory = 10", "memory = 96")
	p.Until("the fix has rolled out", func() bool { return deployment(p).JobVersion == 2 && deployment(p).Status == "successful" })
	p.Plan().Repairs("group[web].task[server].Resources: changed").Lacks("last restart")

	p.Edit("memory = 10", "memory = 96")
	p.Plan().Changes(acctest.ThisJob, alreadyRuns).Apply()
	p.WantVersion(2)
	p.PlanNothing()
}

func TestAccSharing_DigestIsShortUnlessItCameFromOutside(t *testing.T) {
	image := func(digit string) string { return "api@sha256:" + strings.Repeat(digit, 64) }
	p := acctest.NewProject(t, acctest.Server, acctest.PlainJob)
	p.Edit("${local.task}", "task \"t\" {\ndriver = \"docker\"\nconfig { image = \""+image("a")+"\" }\n}")
	p.Apply()
	p.Edit(image("a"), image("b"))
	saved := p.Plan()
	saved.Has("config.image: api@sha256:aaaaaaaaaaaa… -> api@sha256:bbbbbbbbbbbb…")
	saved.Apply()
	p.Tamper(func(j *api.Job) { j.TaskGroups[0].Tasks[0].Config["image"] = image("c") })
	p.Plan().Has("config.image: " + image("c") + " -> api@sha256:bbbbbbbbbbbb…")
}
