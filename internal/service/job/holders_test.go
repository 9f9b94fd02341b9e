package job_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tfcli"
)

// listed turns a job into one for each element of local.ids.
func listed(config string, ids ...string) string {
	return strings.NewReplacer(`"this" {`, `"this" {`+"\ncount = length(local.ids)",
		`job "${var.id}"`, `job "${var.id}-${local.ids[count.index]}"`).Replace(config) +
		"\nlocals { ids = [\"" + strings.Join(ids, `", "`) + "\"] }"
}

func liveCount(p *acctest.Project, id string) string {
	p.T.Helper()
	live, err := p.Nomad.Job("", id)
	acctest.Check(p.T, err)
	if live == nil || *live.Stop {
		return "not running"
	}
	return fmt.Sprint(*live.TaskGroups[0].Count)
}

func TestAccHolders_ShiftedListFailsThePlan(t *testing.T) {
	t.Parallel()
	for _, rename := range []string{"move", "replace"} {
		t.Run(rename, func(t *testing.T) {
			p := acctest.NewProject(t, acctest.Server, listed(acctest.ScaledJob, "a", "b", "c"))
			p.Provider(`address = var.address`, `on_job_rename = "`+rename+`"`)
			p.Apply()
			p.Edit(`["a", `, `["z", "a", `)
			p.Fail("plan").Has("passes from one resource to another", "for_each")
			p.Edit(`["z", "a", `, `[`)
			p.Fail("plan", "-refresh=false", "-parallelism=1").Has("for_each")
			p.Edit(`["b", `, `["a", "b", `)
			p.Edit(`"c"]`, `"d", "e"]`)
			p.Apply("-replace=nomad_job.this[0]")
			acctest.Equal(t, "the renamed job", liveCount(p, p.ID+"-c"), "not running")
		})
	}
}

func TestAccHolders_CreateSeesWhatNomadsDiffDoesNot(t *testing.T) {
	owner := acctest.NewProject(t, acctest.Server, acctest.ScaledJob)
	owner.Apply()
	owner.Scale("g", 6)
	p := acctest.ProjectOn(t, owner.Nomad, acctest.ScaledJob)
	p.Set("id", owner.ID)
	const spread = "spread { attribute = \"$${node.datacenter}\" }\n"
	for want, edit := range map[string][2]string{
		"Spreads":                    {`group "g" {`, spread + `group "g" {`},
		"Meta":                       {`meta { rev = "1" }`, "meta {\nrev = \"1\"\nempty = \"\"\n}"},
		"group[g].Spreads":           {`count = 2`, spread + `count = 2`},
		"group[g].Migrate":           {`count = 2`, "migrate { max_parallel = 2 }\ncount = 2"},
		"group[g].Count":             {`preserve_counts = true`, `preserve_counts = false`},
		"group[g].task[t].Lifecycle": {`${local.task}`, `${replace(local.task, "logs {", "lifecycle { hook = \"poststart\" }\nlogs {")}`},
	} {
		p.Edit(edit[0], edit[1])
		p.Fail("plan").Has("The job exists already", want)
		p.Write("main.tf", acctest.ScaledJob)
	}
	p.ApplyAdopting()
	p.PlanNothing()
	owner.WantRegisters(1)
	owner.WantCounts("g=6")
}

func TestAccHolders_NewIDOverwritesNoJob(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.ScaledJob)
	other := acctest.ProjectOn(t, p.Nomad, strings.Replace(acctest.ScaledJob, `rev = "1"`, `rev = "theirs"`, 1))
	p.Apply()
	other.Apply()
	p.Edit("${var.id}", other.ID)
	p.Fail("plan").Has("The job exists already", "Meta[rev]").Lacks("theirs")
	p.PlanDuringOutage().ApplyFails().Has("The job exists already", "import {")
	other.WantMeta("rev", "theirs")
	p.WantStatus("running")
}

func TestAccOwnership_DeleteSparesAJobWhoseNameThePlanDidNotKnow(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.ScaledJob)
	p.WithArguments("lifecycle { create_before_destroy = true }")
	p.Write("name.tf", `resource "terraform_data" "name" { input = var.id }`)
	p.Edit("${var.id}", "${terraform_data.name.output}")
	p.Apply()
	p.Apply("-replace=terraform_data.name", "-replace="+acctest.ThisJob).Has("The job was left running")
	p.Run("taint", acctest.ThisJob)
	p.Apply("-replace=terraform_data.name").Has("The job was left running")
	p.WantStatus("running")
	p.WantVersion(0)
}

const dependent = `
	resource "terraform_data" "dependent" {
	  triggers_replace = nomad_job.this.modify_index
	  provisioner "local-exec" { command = "test ! -e fail" }
	}`

func TestAccOwnership_DeposedCopyNeverStopsTheJob(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.ScaledJob+dependent)
	p.WithArguments("purge_on_destroy = true\nlifecycle { create_before_destroy = true }")
	p.Apply()
	p.Scale("g", 6)
	p.Plan(replaceThis).Apply().Has("The job was left running")

	p.Write("fail", "")
	p.Fail(append(tfcli.Apply, replaceThis)...)
	p.Remove("fail")
	p.Fail("plan").Has("Two resources manage the same thing", "If one copy is deposed")
	p.Plan("-destroy", "-refresh=false")
	p.Run("state", "rm", acctest.ThisJob)
	p.AddAdvisedImport(p.Fail("plan"), "this")
	p.Apply()
	p.WantStatus("running")
	p.WantCounts("g=6")
	p.WantNoRequests("^DELETE")
	p.Plan().Does("no-op", acctest.ThisJob)
}

func TestAccHolders_JobCanBeLeftToAnotherResource(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.ScaledJob)
	p.WithArguments("deregister_on_destroy = false")
	p.Apply()
	p.Edit(`"this"`, `"heir"`)
	p.Fail("plan").Has("The job exists already", "add a moved block")
	p.ApplyAdopting()
	p.WantRegisters(1)
	p.WantStatus("running")

	p.Edit(`rev = "1"`, `rev = "2"`)
	p.Apply("-replace=nomad_job.heir")
	p.WantMeta("rev", "2")
}

// failRename leaves the old job running beside a new one that cannot be placed, on a cluster without clients.
func failRename(p *acctest.Project) {
	p.T.Helper()
	p.WithArguments("detach = false\ntimeouts { update = \"1s\" }")
	p.Edit(`job "${var.id}"`, `job "${var.id}-new"`)
	p.ApplyFails().Has("did not finish")
	p.WantStatus("running")
}

func TestAccHolders_OldJobOfAnUnfinishedRenameIsNotTaken(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.ScaledJob)
	p.Apply()
	failRename(p)
	p.Write("adopter.tf", strings.Replace(acctest.ScaledJob, `"this"`, `"adopter"`, 1))
	p.Fail("plan").Has(p.ID, "One resource would")
	p.WantStatus("running")
}
