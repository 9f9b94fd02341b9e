package job_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
)

const jobsWithDependents = `
	resource "nomad_job" "this" {
	  for_each        = toset(["a", "b", "c"])
	  preserve_counts = true
	  hcl2 {}
	  jobspec = sensitive(<<-EOT
	    job "${var.id}-${each.key}" {
	      group "g" {
	        ${local.no_deployment}
	        meta { note = "marker" }
	        scaling { max = ${each.key == "b" ? 5 : 9} }
	        ${local.task}
	      }
	    }
	  EOT
	  )
	}
	resource "terraform_data" "downstream" {
	  triggers_replace = sha256(jsonencode([for job in nomad_job.this : [job.task_groups, job.datacenters, job.drift, job.modify_index, job.version]]))
	}`

// unknownIn names the attributes of which a part is unknown.
func unknownIn(plan *acctest.Plan, address string) string {
	unknown, _ := plan.Change(address).AfterUnknown.(map[string]any)
	maps.DeleteFunc(unknown, func(_ string, value any) bool { return !strings.Contains(fmt.Sprint(value), "true") })
	return strings.Join(slices.Sorted(maps.Keys(unknown)), " ")
}

func TestAccOffline_OutageCostsAnUnchangedJobTwelveLines(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, jobsWithDependents)
	p.Apply()
	const a, b = `nomad_job.this["a"]`, `nomad_job.this["b"]`
	plan := p.PlanDuringOutage().Does("no-op", "terraform_data.downstream").Changes(a,
		"no edit: checked at apply, because Nomad is not reachable")
	acctest.Equal(t, "what changes", plan.Changed(a), "changes")
	_, entry, _ := strings.Cut(plan.Text, "  # "+a)
	entry, _, _ = strings.Cut(entry, "  # "+b)
	if strings.Count(entry, "\n") > 12 {
		t.Errorf("an unchanged job takes more than 12 lines:%s", entry)
	}
	plan.Apply()
	p.PlanNothing()

	p.Edit("? 5", "? 6")
	plan = p.PlanDuringOutage().Changes(b, "group[g].scaling.max: 5 -> 6", "group[g]: updates in place")
	acctest.Equal(t, "what changes", plan.Changed(b), "changes jobspec modify_index stable status submit_time version")
	plan.Lacks("marker")
	plan.Apply()
	p.PlanNothing()
}

func TestAccOffline_EditNamesTheDriftThatABlindApplyLeft(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.PlainJob)
	p.Apply()
	p.Tamper(func(j *api.Job) { j.Meta["hotfix"] = "1" })
	p.PlanDuringOutage().Apply().Has("The job differs from what was last applied")
	p.Edit("count = 1", "count = 2")
	p.PlanDuringOutage().Changes(acctest.ThisJob, "meta.hotfix: added"+undone,
		"group[g].count: 1 -> 2", "group[g]: replaces allocations").Apply()
	p.PlanNothing()
}

func TestAccOffline_UnknownEndpointLeavesWhatTheJobspecDecides(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.ScaledJob)
	p.ProviderFromResource()
	p.Apply()
	const assigned = "create_index modify_index stable status status_description submit_time"
	plan := p.Plan("-replace=terraform_data.cluster").Changes(acctest.ThisJob,
		"no edit: checked at apply, because the cluster may be a new one")
	acctest.Equal(t, "what is unknown", unknownIn(plan, acctest.ThisJob), assigned+" version")
	plan.Apply()

	// A new cluster would not have this count.
	p.Scale("g", 7)
	p.Apply("-refresh-only")
	plan = p.Plan("-replace=terraform_data.cluster")
	acctest.Equal(t, "what is unknown", unknownIn(plan, acctest.ThisJob), assigned+" task_groups version")
	plan.Has("count = 7 -> (known after apply)")
	plan.Apply()
	p.WantCounts("g=7")
}

func TestAccOffline_UnknownRegionMayMoveTheJob(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.PlainJob+`
		resource "terraform_data" "region" { input = "global" }`)
	p.Provider(fmt.Sprintf("address = %q", p.Proxy.Address), "region = terraform_data.region.output")
	p.Apply()
	plan := p.Plan("-replace=terraform_data.region")
	plan.Has("changes = [] -> (known after apply)", `region = "global" -> (known after apply)`)
	plan.Apply()
	p.WantVersion(0)
}

func TestAccOffline_MisspeltNameWarnsUntilNomadCanBeAsked(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.PlainJob)
	p.Edit("count = 1", "count = \"marker\"\n        restrat {}")
	const summary = "The jobspec may be invalid"
	p.PlanDuringOutage().Has(fmt.Sprintf("%s (job %q)", summary, p.ID),
		`Line 4: "count" must be a whole number.`, `Line 5: "group" has no block "restrat". Did you mean "restart"?`)
	p.Fail("plan").Has("Nomad refuses the job").Lacks(summary)

	p.Edit("count = \"marker\"\n        restrat {}", "count = 1")
	p.PlanDuringOutage().Lacks(summary)
}

func TestAccOffline_NewJobIsKnownAtPlan(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.PlainJob+`
		resource "terraform_data" "each" { for_each = nomad_job.this.datacenters }`)
	p.Edit(`meta { rev = "1" }`, `datacenters = ["a", "b"]`)
	p.ProviderFromResource()
	p.Write("job.tftest.hcl", `
		run "offline" {
		  command = plan
		  assert {
		    condition     = nomad_job.this.task_groups[0].task[0].driver == "raw_exec" && nomad_job.this.type == "service"
		    error_message = "wrong"
		  }
		}`)
	p.Run("test").Has("1 passed")
	p.WantNoRequests(acctest.AnyRequest)

	plan := p.Plan().Does("create", `terraform_data.each["b"]`)
	acctest.Equal(t, "what is unknown", unknownIn(plan, acctest.ThisJob),
		"create_index modify_index region replacement_warning stable status status_description submit_time version")
	plan.Apply()
	p.PlanNothing()
}
