package job_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
)

const (
	triggersChanged = "restart_triggers: changed"
	stopsFirst      = "A replacement stops every allocation first. To restart without an outage, use restart_triggers."
)

func wantAllReplaced(p *acctest.Project, before []string) {
	p.T.Helper()
	after := p.Running()
	acctest.Equal(p.T, "running allocations", len(after), len(before))
	acctest.Equal(p.T, "whether an old allocation still runs",
		slices.ContainsFunc(after, func(id string) bool { return slices.Contains(before, id) }), false)
}

func TestAccRestartTriggers_RollAndKeepTheCount(t *testing.T) {
	p := acctest.NewProject(t, acctest.Worker, acctest.WatchedJob)
	p.WithArguments("preserve_counts = true\n# triggers")
	p.Apply()
	p.Scale("web", 3)
	p.Until("the job has scaled", func() bool { return deployment(p).JobVersion == 1 && deployment(p).Status == "successful" })
	before := p.Running()

	p.Write("secret.tf", "variable \"secret\" { sensitive = true }")
	p.Set("secret", "first-rotation")
	p.Edit("# triggers", "restart_triggers = { secret = var.secret }")
	p.Proxy.Requests()
	p.Plan().Changes(acctest.ThisJob).Apply()
	p.WantNoRequests(acctest.JobWrites)

	p.Set("secret", "second-rotation")
	bodies := p.RecordBodies(`^PUT `)
	saved := p.Plan().Changes(acctest.ThisJob, triggersChanged, "group[web]: replaces allocations")
	saved.Lacks("-rotation", stopsFirst)
	wait, fewest := p.Background(t.Context(), "apply", acctest.SavedPlan), 3
	p.Until("the restart has rolled out", func() bool {
		fewest = min(fewest, len(p.Running()))
		return deployment(p).JobVersion == 2 && deployment(p).Status == "successful"
	})
	applied, err := wait()
	acctest.Check(t, err)
	applied.Lacks("-rotation")
	acctest.Equal(t, "the fewest allocations that ran", fewest, 2)
	wantAllReplaced(p, before)
	p.WantAttributes(acctest.ThisJob, "deployment_id", deployment(p).ID, "deployment_status", "successful")
	for range len(bodies) {
		acctest.NewOutput(t, <-bodies).Lacks("-rotation")
	}
	p.PlanNothing()

	p.Edit("restart_triggers = { secret = var.secret }", "")
	p.Apply()
	p.WantVersion(2)
}

func TestAccRestartTriggers_UnknownOrBlindRestartsOnlyForAChange(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.PlainJob)
	p.WithArguments("restart_triggers = { a = substr(terraform_data.source.output, 0, 1) }")
	source := func(value string) {
		p.Write("source.tf", fmt.Sprintf(`resource "terraform_data" "source" { input = %q }`, value))
	}
	source("a1")
	p.Apply()
	source("a2")
	p.Apply()
	p.WantVersion(0)
	source("b1")
	p.Apply()
	p.WantVersion(1)

	p.PlanDuringOutage().Apply()
	p.WantVersion(1)
	p.Edit("substr(terraform_data.source.output, 0, 1)", `"c"`)
	p.PlanDuringOutage().Changes(acctest.ThisJob, triggersChanged, "group[g]: replaces allocations").Apply()
	p.WantVersion(2)

	// A restart that Nomad never got is still owed.
	p.Edit(`a = "c"`, `a = "d"`)
	saved := p.Plan()
	p.Stop()
	saved.ApplyFails().Has("changed outside Terraform")
	p.Plan().Has(triggersChanged).Lacks(stopsFirst)
}

func TestAccRestartTriggers_RunABatchJobAgain(t *testing.T) {
	p := acctest.NewProject(t, acctest.Worker,
		recordedBatch("", "run_once = true\nwait_for_completion = true\nrestart_triggers = { n = 1 }"))
	p.Apply()
	p.Edit("n = 1", "n = 2")
	p.Plan().Changes(acctest.ThisJob, triggersChanged, "job: has ended, and runs again").Apply()
	wantRuns(p, 2)
	p.Purge()
	p.PlanNothing()
	p.Edit("n = 2", "n = 3")
	p.Apply()
	wantRuns(p, 3)
}

func TestAccRestartTriggers_RevertedRestartStaysInThePlan(t *testing.T) {
	p := acctest.NewProject(t, acctest.Worker, acctest.FragileJob)
	p.Edit("max_parallel     = 1", "max_parallel = 1\ncanary = 1\nauto_promote = true\nauto_revert = true")
	p.WithArguments("restart_triggers = { n = 1 }")
	p.Apply()
	before := p.Running()
	p.Write("broken", "")
	p.Edit("n = 1", "n = 2")
	p.ApplyFails().Has("Nomad reverted the job", "Exit Code: 3")
	mend(p)
	p.Until("the revert has rolled out", func() bool { return deployment(p).JobVersion == 2 && deployment(p).Status == "successful" })

	saved := p.Plan().Repairs("job: reverted to before its last restart")
	saved.Has("group[web]: replaces allocations")
	saved.Apply()
	wantAllReplaced(p, before)
	p.PlanNothing()
}

func TestAccReplacement_PlanSaysThatAllStopsFirst(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.PlainJob+"\n"+`resource "terraform_data" "secret" { input = "one" }`)
	p.WithArguments("lifecycle {\nreplace_triggered_by = [terraform_data.secret]\n}")
	p.Apply().Lacks(stopsFirst)
	p.Plan("-replace=" + acctest.ThisJob).Has(stopsFirst)
	p.Edit(`"one"`, `"two"`)
	p.Apply().Has(stopsFirst)

	p.Edit("lifecycle {", "lifecycle {\ncreate_before_destroy = true")
	p.Apply("-replace=" + acctest.ThisJob)
	p.Run("taint", acctest.ThisJob)
	acctest.Equal(t, "warnings", strings.Count(p.Plan().Flat, stopsFirst), 1)
}
