package acceptance

import (
	"testing"
)

const scaledJob = `
	resource "nomad_job" "this" {
	  preserve_counts = true
	  jobspec = <<-EOT
	    job "${var.id}" {
	      meta { rev = "1" }
	      group "g" {
	        count = 2
	        scaling {
	          min = 0
	          max = 10
	        }
	        ${local.no_deployment}
	        ${local.task}
	      }
	      # more groups
	    }
	  EOT
	}`

func (p *project) addGroup(name, count string) {
	p.t.Helper()
	p.edit("# more groups", `group "`+name+`" {`+"\ncount = "+count+"\n${local.no_deployment}\n${local.task}\n}\n# more groups")
}

func TestAccCount_ScalingPlansNothingAndAnEditShowsLittleElse(t *testing.T) {
	p := newProject(t, server, scaledJob)
	p.apply()
	p.scale("g", 7)
	p.planNothing()

	p.edit(`rev = "1"`, `rev = "2"`)
	saved := p.plan()
	equal(t, "the attributes in the plan", saved.changed(this), "jobspec modify_index stable status submit_time version")
	saved.lacks("~ count", "task_groups")
	saved.apply()
	p.wantCounts("g=7")
	p.wantMeta("rev", "2")
	p.planNothing()
}

func TestAccCount_SavedPlanSurvivesScaling(t *testing.T) {
	p := newProject(t, server, scaledJob)
	p.apply()
	for _, step := range []struct {
		from, to, counts string
		scale            int
	}{{"1", "2", "g=9", 9}, {"2", "3", "g=0", 0}} {
		p.edit(`rev = "`+step.from, `rev = "`+step.to)
		saved := p.plan()
		p.scale("g", step.scale)
		saved.apply()
		p.wantCounts(step.counts)
		p.wantMeta("rev", step.to)
		p.planNothing()
	}
}

func TestAccCount_ScaleBetweenTheReadAndTheRegisterIsKept(t *testing.T) {
	p := newProject(t, server, scaledJob)
	p.apply()
	p.edit(`rev = "1"`, `rev = "2"`)
	p.justBefore(registers, func() { p.scale("g", 8) })
	p.apply()
	p.wantCounts("g=8")
	p.wantMeta("rev", "2")
}

func TestAccCount_NoCountInTheFile(t *testing.T) {
	p := newProject(t, server, scaledJob)
	p.edit("count = 2", "")
	p.edit("min = 0", "min = 3")
	p.apply()
	p.wantCounts("g=3")
	p.scale("g", 6)
	p.edit("min = 3", "min = 4")
	p.apply().lacks("has no effect")
	p.wantCounts("g=6")
}

func TestAccCount_OmittedMinimumDoesNotFollowTheLiveCount(t *testing.T) {
	t.Parallel()
	for name, config := range map[string]string{"HCL": scaledJob, "JSON": `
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
			p := newProject(t, server, config)
			p.edit("min = 0", "")
			p.apply()
			p.scale("g", 6)
			p.edit(`rev = "1"`, `rev = "2"`)
			p.apply()
			p.wantCounts("g=6")
			equal(t, "the minimum", *p.job().TaskGroups[0].Scaling.Min, 2)
			p.planNothing()
		})
	}
}

func TestAccCount_NewAndRenamedGroupsTakeTheirOwn(t *testing.T) {
	p := newProject(t, server, scaledJob)
	p.addGroup("old", "1")
	p.apply()
	p.scale("g", 5)
	p.scale("old", 6)
	p.edit(`group "old"`, `group "renamed"`)
	p.addGroup("added", "3")
	p.apply()
	p.wantCounts("g=5 renamed=1 added=3")
	p.planNothing()
}

func TestAccCount_StoppedJobRestartsAtItsLastCount(t *testing.T) {
	p := newProject(t, server, scaledJob)
	p.apply()
	p.scale("g", 5)
	p.stop()
	p.plan().repairs("job: stopped").apply()
	p.wantStatus("running")
	p.wantCounts("g=5")
	equal(t, "the scaling policy is enabled", *p.job().TaskGroups[0].Scaling.Enabled, true)
	p.planNothing()
}

func TestAccCount_NewBoundsHoldTheCountAndThePlanShowsIt(t *testing.T) {
	p := newProject(t, server, scaledJob)
	p.apply()
	p.scale("g", 9)
	p.edit("max = 10", "max = 4")
	saved := p.plan()
	saved.has("count = 9 -> 4", "outside the new scaling bounds")
	saved.apply()
	p.wantCounts("g=4")

	p.scale("g", 0)
	p.edit("min = 0", "min = 1")
	p.apply().has("count = 0 -> 1")
	p.wantCounts("g=1")
	p.planNothing()
}

func TestAccCount_Exceptions(t *testing.T) {
	p := newProject(t, server, scaledJob)
	p.withArguments(`preserve_counts_except = ["fixed", "misspelt"]`)
	p.addGroup("fixed", "1")
	p.apply().has(`has no group "misspelt"`)
	p.scale("g", 5)

	p.edit("count = 1", "count = 3")
	p.justBefore(registers, func() { p.scale("g", 6) })
	p.apply()
	p.wantCounts("g=6 fixed=3")

	p.scale("fixed", 4)
	p.plan().repairs("group[fixed].Count: changed").apply()
	p.wantCounts("g=6 fixed=3")
}

func TestAccCount_IgnoredEditWarnsAndMakesNoVersion(t *testing.T) {
	p := newProject(t, server, scaledJob)
	p.apply()
	p.scale("g", 5)
	p.edit("count = 2", "count = 3")
	p.apply().has("The edit of count has no effect", "live count of 5", "preserve_counts_except")
	p.wantCounts("g=5")
	p.wantVersion(1)
	p.planNothing()
}

func TestAccCount_TurningPreservationOnRegistersNothing(t *testing.T) {
	p := newProject(t, server, scaledJob)
	p.edit("preserve_counts = true", "preserve_counts = false")
	p.apply()
	p.scale("g", 5)
	p.edit("preserve_counts = false", "preserve_counts = true")
	p.apply()
	p.wantCounts("g=5")
	p.wantVersion(1)
}

func TestAccCount_WithoutPreservationAFallIsShownWithAWarning(t *testing.T) {
	p := newProject(t, server, scaledJob)
	p.edit("preserve_counts = true", "")
	p.apply()
	p.scale("g", 7)
	p.planNothing()

	p.edit(`rev = "1"`, `rev = "2"`)
	saved := p.plan()
	saved.has("This plan lowers a scaled count", "runs at 7", "sets it to 2", "preserve_counts", "count = 7 -> 2")
	saved.apply()
	p.wantCounts("g=2")
}

func TestAccCount_RiseSinceThePlanIsRefused(t *testing.T) {
	p := newProject(t, server, plainJob)
	p.apply()
	p.edit(`rev = "1"`, `rev = "2"`)
	saved := p.plan()
	p.scale("g", 4)
	saved.applyFails().has("Refusing to lower a live count", "runs at 4", "preserve_counts")
	p.wantCounts("g=4")

	// Also when it comes at the last moment.
	saved = p.plan().repairs("group[g].Count: changed")
	p.justBefore(registers, func() { p.scale("g", 5) })
	saved.applyFails().has("Refusing to lower a live count", "runs at 5")
	p.wantCounts("g=5")

	p.apply()
	p.wantCounts("g=1")
}

func TestAccCount_BlindPlanNeverLowersAScaledCount(t *testing.T) {
	p := newProject(t, server, scaledJob)
	p.edit("preserve_counts = true", "preserve_counts = false")
	p.providerFromResource()
	p.apply()
	p.scale("g", 7)
	p.apply("-refresh-only")

	p.edit(`rev = "1"`, `rev = "2"`)
	p.plan("-replace=terraform_data.cluster").applyFails().has("Refusing to lower a live count", "scaling block", "preserve_counts")
	p.wantCounts("g=7")

	p.edit("preserve_counts = false", "preserve_counts = true")
	p.apply("-replace=terraform_data.cluster")
	p.wantCounts("g=7")
	p.wantMeta("rev", "2")
}

func TestAccCount_TakeoverNeverLowersAScaledCount(t *testing.T) {
	p := newProject(t, server, scaledJob)
	p.edit("preserve_counts = true", "preserve_counts = false")
	p.runOutside(`group "g" {` + "\ncount = 7\nscaling { max = 10 }" + outsideTask + "\n}")
	p.applyFails().has("Error: Refusing to lower a live count", "preserve_counts")
	equal(t, "in state", p.inState(this), false)
	p.wantCounts("g=7")

	p.edit("preserve_counts = false", "preserve_counts = true")
	p.apply().has("An existing job was taken over")
	p.wantCounts("g=7")
}

func TestAccCount_ReplacementKeepsPreservedCounts(t *testing.T) {
	p := newProject(t, server, scaledJob)
	p.withArguments("purge_on_destroy = true")
	p.apply()
	p.scale("g", 6)
	p.apply("-replace=" + this)
	p.wantStatus("running")
	p.wantCounts("g=6")
}
