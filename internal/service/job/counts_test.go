package job_test

import (
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
)

func addGroup(p *acctest.Project, name, count string) {
	p.T.Helper()
	p.Edit("# more groups", `group "`+name+`" {`+"\ncount = "+count+"\n${local.no_deployment}\n${local.task}\n}\n# more groups")
}

func TestAccCount_ScalingPlansNothingAndAnEditShowsLittleElse(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.ScaledJob)
	p.Apply()
	p.Scale("g", 7)
	p.PlanNothing()

	p.Edit(`rev = "1"`, `rev = "2"`)
	saved := p.Plan()
	acctest.Equal(t, "the attributes in the plan", saved.Changed(acctest.ThisJob),
		"changes jobspec modify_index stable status submit_time version")
	saved.Lacks("~ count", "task_groups")
	saved.Apply()
	p.WantCounts("g=7")
	p.WantMeta("rev", "2")
	p.PlanNothing()
}

func TestAccCount_SavedPlanSurvivesScaling(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.ScaledJob)
	p.Apply()
	for _, step := range []struct {
		from, to, counts string
		scale            int
	}{{"1", "2", "g=9", 9}, {"2", "3", "g=0", 0}} {
		p.Edit(`rev = "`+step.from, `rev = "`+step.to)
		saved := p.Plan()
		p.Scale("g", step.scale)
		saved.Apply()
		p.WantCounts(step.counts)
		p.WantMeta("rev", step.to)
		p.PlanNothing()
	}
}

func TestAccCount_ScaleBetweenTheReadAndTheRegisterIsKept(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.ScaledJob)
	p.Apply()
	p.Edit(`rev = "1"`, `rev = "2"`)
	p.JustBefore(acctest.Registers, func() { p.Scale("g", 8) })
	p.Apply()
	p.WantCounts("g=8")
	p.WantMeta("rev", "2")
}

// scaleLate acts as a slow cluster before Nomad 2.0.1. A scale reads the job, and writes that back well after the provider's write.
func scaleLate(p *acctest.Project, count int) (await func()) {
	const timeForAWrite = 2 * time.Second
	scaled := p.Job()
	scaled.TaskGroups[0].Count = &count
	written := make(chan error, 1)
	p.JustAfter(acctest.JobWrites, func() {
		time.Sleep(timeForAWrite)
		time.AfterFunc(timeForAWrite/4, func() {
			_, _, err := p.Nomad.API.Jobs().Register(scaled, p.WriteOptions())
			written <- err
		})
	})
	return func() { acctest.Check(p.T, <-written) }
}

func TestAccCount_LateScaleUndoesNeitherADeployNorADestroy(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.ScaledJob)
	p.Apply()
	p.Edit(`rev = "1"`, `rev = "2"`)
	awaitScale := scaleLate(p, 8)
	p.Apply()
	awaitScale()
	p.WantMeta("rev", "2")
	p.WantCounts("g=8")

	awaitScale = scaleLate(p, 9)
	p.Destroy()
	awaitScale()
	p.WantStatus("stopped")
}

func TestAccCount_RestoredScaleHoldsAlthoughItsVersionHasLeftTheHistory(t *testing.T) {
	const keptVersions = 6
	p := acctest.NewProject(t, acctest.Server, acctest.ScaledJob)
	// A deploy that moves a count cannot leave the others to Nomad's PreserveCounts.
	p.WithArguments(`preserve_counts_except = ["fixed"]`)
	addGroup(p, "fixed", "1")
	p.Apply()
	p.Edit("count = 1", "count = 3")
	p.Edit(`rev = "1"`, `rev = "2"`)

	scaleOften := devnomad.Hold(func() {
		for count := range keptVersions + 1 {
			p.Scale("g", 3+count%2)
		}
	})
	var registers atomic.Int64
	p.Proxy.Inject(devnomad.Fault(func(w http.ResponseWriter, r *http.Request, nomad http.Handler) {
		if registers.Add(1) > 1 {
			scaleOften(w, r, nomad)
			return
		}
		// Before 2.0.1, Nomad misses a scale that comes between its check of the index and its write.
		p.Scale("g", 8)
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(strings.NewReader(strings.Replace(string(body), `"EnforceIndex":true`, `"EnforceIndex":null`, 1)))
		nomad.ServeHTTP(w, r)
	}).On(acctest.Registers))

	p.Apply()
	acctest.Equal(t, "registers, of which the second restores the scale", registers.Load(), 2)
	p.WantMeta("rev", "2")
	p.WantCounts("g=3 fixed=3")
}

func TestAccCount_NoCountInTheFile(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.ScaledJob)
	p.Edit("count = 2", "")
	p.Edit("min = 0", "min = 3")
	p.Apply()
	p.WantCounts("g=3")
	p.Scale("g", 6)
	p.Edit("min = 3", "min = 4")
	p.Apply().Lacks("has no effect")
	p.WantCounts("g=6")
}

func TestAccCount_OmittedMinimumDoesNotFollowTheLiveCount(t *testing.T) {
	t.Parallel()
	for name, config := range map[string]string{"HCL": acctest.ScaledJob, "JSON": `
		resource "nomad_job" "this" {
		  preserve_counts = true
		  json            = true
		  jobspec = jsonencode({ ID = var.id, Meta = { rev = "1" }, TaskGroups = [{
		    Name = "g", Count = 2, Update = { MaxParallel = 0 }, Tasks = [{ Name = "t", Driver = "raw_exec" }]
		    Scaling = {
		      min = 0
		      max = 10
		    }
		  }] })
		}`} {
		t.Run(name, func(t *testing.T) {
			p := acctest.NewProject(t, acctest.Server, config)
			p.Edit("min = 0", "")
			p.Apply()
			p.Scale("g", 6)
			p.Edit(`rev = "1"`, `rev = "2"`)
			p.Apply()
			p.WantCounts("g=6")
			acctest.Equal(t, "the minimum", *p.Job().TaskGroups[0].Scaling.Min, 2)
			p.PlanNothing()
		})
	}
}

func TestAccCount_SeveralNewGroupsTakeTheirOwn(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.ScaledJob)
	addGroup(p, "old", "1")
	p.Apply()
	p.Scale("g", 5)
	p.Scale("old", 6)
	p.Edit(`group "old"`, `group "renamed"`)
	addGroup(p, "added", "3")
	p.Apply()
	p.WantCounts("g=5 renamed=1 added=3")
	p.PlanNothing()
}

func TestAccCount_StoppedJobRestartsAtItsLastCount(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.ScaledJob)
	p.Apply()
	p.Scale("g", 5)
	p.Stop()
	p.Plan().Repairs("job: stopped").Apply()
	p.WantStatus("running")
	p.WantCounts("g=5")
	acctest.Equal(t, "the scaling policy is enabled", *p.Job().TaskGroups[0].Scaling.Enabled, true)
	p.PlanNothing()
}

func TestAccCount_NewBoundsHoldTheCountAndThePlanShowsIt(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.ScaledJob)
	p.Apply()
	p.Scale("g", 9)
	p.Edit("max = 10", "max = 4")
	saved := p.Plan()
	saved.Has("count = 9 -> 4", "outside the new scaling bounds")
	saved.Apply()
	p.WantCounts("g=4")

	p.Scale("g", 0)
	p.Edit("min = 0", "min = 1")
	p.Apply().Has("count = 0 -> 1")
	p.WantCounts("g=1")
	p.PlanNothing()
}

func TestAccCount_Exceptions(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.ScaledJob)
	p.WithArguments(`preserve_counts_except = ["fixed", "misspelt"]`)
	addGroup(p, "fixed", "1")
	p.Apply().Has(`has no group "misspelt"`)
	p.Scale("g", 5)

	p.Edit("count = 1", "count = 3")
	p.JustBefore(acctest.Registers, func() { p.Scale("g", 6) })
	p.Apply()
	p.WantCounts("g=6 fixed=3")

	p.Scale("fixed", 4)
	p.Plan().Repairs("group[fixed].Count: changed").Apply()
	p.WantCounts("g=6 fixed=3")
}

func TestAccCount_IgnoredEditWarnsAndMakesNoVersion(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.ScaledJob)
	p.Apply()
	p.Scale("g", 5)
	p.Edit("count = 2", "count = 3")
	p.Apply().Has("The edit of count has no effect", "live count of 5", "preserve_counts_except")
	p.WantCounts("g=5")
	p.WantVersion(1)
	p.PlanNothing()
}

func TestAccCount_TurningPreservationOnRegistersNothing(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.ScaledJob)
	p.Edit("preserve_counts = true", "preserve_counts = false")
	p.Apply()
	p.Scale("g", 5)
	p.Edit("preserve_counts = false", "preserve_counts = true")
	p.Apply()
	p.WantCounts("g=5")
	p.WantVersion(1)
}

func TestAccCount_WithoutPreservationAFallIsShownWithAWarning(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.ScaledJob)
	p.Edit("preserve_counts = true", "preserve_counts = false")
	p.Apply()
	p.Scale("g", 7)
	p.PlanNothing()

	p.Edit(`rev = "1"`, `rev = "2"`)
	saved := p.Plan()
	saved.Has("This plan lowers a scaled count", "runs at 7", "sets it to 2", "preserve_counts", "count = 7 -> 2")
	saved.Apply()
	p.WantCounts("g=2")
}

func TestAccCount_RiseSinceThePlanIsRefused(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.PlainJob)
	p.Apply()
	p.Edit(`rev = "1"`, `rev = "2"`)
	saved := p.Plan()
	p.Scale("g", 4)
	saved.ApplyFails().Has("Refusing to lower a live count", "runs at 4", "preserve_counts")
	p.WantCounts("g=4")

	// Also when it comes at the last moment.
	saved = p.Plan().Repairs("group[g].Count: changed")
	p.JustBefore(acctest.Registers, func() { p.Scale("g", 5) })
	saved.ApplyFails().Has("Refusing to lower a live count", "runs at 5")
	p.WantCounts("g=5")

	p.Apply()
	p.WantCounts("g=1")
}

func TestAccCount_BlindPlanNeverLowersAScaledCount(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.ScaledJob)
	p.Edit("preserve_counts = true", "preserve_counts = false")
	p.ProviderFromResource()
	p.Apply()
	p.Scale("g", 7)
	p.Apply("-refresh-only")

	p.Edit(`rev = "1"`, `rev = "2"`)
	p.Plan("-replace=terraform_data.cluster").ApplyFails().Has("Refusing to lower a live count", "scaling block", "preserve_counts")
	p.WantCounts("g=7")

	p.Edit("preserve_counts = false", "preserve_counts = true")
	p.Apply("-replace=terraform_data.cluster")
	p.WantCounts("g=7")
	p.WantMeta("rev", "2")
}

func TestAccCount_ReplacementKeepsPreservedCounts(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.ScaledJob)
	p.WithArguments("purge_on_destroy = true")
	p.Apply()
	p.Scale("g", 6)
	p.Apply("-replace=" + acctest.ThisJob)
	p.WantStatus("running")
	p.WantCounts("g=6")
}

func TestAccCount_FixOfAFailedRenameTakesTheOldJobsNewCount(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.ScaledJob)
	p.Apply()
	failRename(p)
	p.Edit("detach = false", "")
	saved := p.Plan()
	p.Scale("g", 4)
	saved.Apply()
	p.WantStatus("stopped")
	acctest.Equal(t, "the new job's count", liveCount(p, p.ID+"-new"), "4")
	p.PlanNothing()
}

func TestAccCount_ScaleDuringARenamesRolloutIsCarried(t *testing.T) {
	p := acctest.NewProject(t, acctest.Worker, acctest.ScaledJob)
	p.WithArguments("detach = false")
	p.Apply()
	p.Edit(`job "${var.id}"`, `job "${var.id}-new"`)
	p.JustBefore(`-new/allocations`, func() { p.Scale("g", 3) })
	p.Apply()
	p.WantStatus("stopped")
	p.ID += "-new"
	p.WantCounts("g=3")
	acctest.Equal(t, "running allocations", len(p.Running()), 3)
	p.PlanNothing()
}

func TestAccCount_FallThatNoPlanNamedWarns(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.ScaledJob)
	p.Apply()
	p.Scale("g", 9)
	p.Edit("max = 10", "max = 5")
	p.PlanDuringOutage().Apply().Has("A count was lowered", "ran at 9", "set it to 5")
	p.WantCounts("g=5")

	// This plan names it.
	p.Edit("max = 5", "max = 4")
	p.Apply().Has("from 5 to 4").Lacks("A count was lowered")
}
