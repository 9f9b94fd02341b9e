package job_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tfcli"
)

// listed turns a job into one for each element of local.ids.
func listed(config string, ids ...string) string {
	return strings.NewReplacer(`"this" {`, `"this" {`+"\ncount = length(local.ids)", `job "${var.id}"`, `job "${var.id}-${local.ids[count.index]}"`).Replace(config) +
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

func TestAccHolders_ShiftingListKeepsEachJobAtItsOwnCount(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		rename            string
		jobs, parallelism int
	}{{"move", 15, 10}, {"move", 3, 10}, {"move", 3, 1}, {"replace", 3, 10}} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			ids, parallelism := strings.Split("abcdefghijklmno"[:c.jobs], ""), fmt.Sprint("-parallelism=", c.parallelism)
			p := acctest.NewProject(t, acctest.Server, listed(acctest.ScaledJob, ids...))
			p.Provider(`address = var.address`, `on_job_rename = "`+c.rename+`"`)
			p.Apply()
			own := func(i int) int { return 1 + i*7%10 }
			for i, id := range ids {
				acctest.Check(t, p.Nomad.Scale(p.ID+"-"+id, "g", own(i)))
			}
			wantOwnCounts := func(rev string) {
				t.Helper()
				for i, id := range ids {
					acctest.Equal(t, "the count of "+id, liveCount(p, p.ID+"-"+id), fmt.Sprint(own(i)))
					live, _ := p.Nomad.Job("", p.ID+"-"+id)
					acctest.Equal(t, "the revision of "+id, live.Meta["rev"], rev)
				}
				p.PlanNothing()
			}

			p.Edit(`["a"`, `["z", "a"`)
			p.Edit(`rev = "1"`, `rev = "2"`)
			p.Plan().Has("A job passes to another resource", "for_each")
			p.Run("apply", parallelism, acctest.SavedPlan)
			wantOwnCounts("2")
			// Unless all start together, the first resource may not learn in time that it is no rename.
			if got := liveCount(p, p.ID+"-z"); got != "2" && (c.jobs < c.parallelism || got != fmt.Sprint(own(0))) {
				t.Fatalf("the new job's count is %s", got)
			}

			acctest.Check(t, p.Nomad.Scale(p.ID+"-z", "g", 10))
			p.Edit(`["z", "a"`, `["a"`)
			p.Apply(parallelism)
			wantOwnCounts("2")
			acctest.Equal(t, "the job that was taken out", p.Status("", p.ID+"-z"), "stopped")
		})
	}
}

func TestAccHolders_RunOnceJobNeverPassesToAnotherResource(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, listed(batchJob, "a", "b"))
	p.WithArguments("run_once = true")
	p.Apply()
	for _, c := range [][3]string{{`["a"`, `["z", "a"`, "for_each"}, {`["a", "b"]`, `["b"]`, "for_each"}, {`"this"`, `"renamed"`, "moved block"}} {
		p.Edit(c[0], c[1])
		p.Fail("plan").Has("A run_once job would run again", c[2])
		p.Edit(c[1], c[0])
	}
	p.Edit(`"b"]`, `"b", "c"]`)
	p.Apply("-replace=nomad_job.this[0]")
}

const dependent = `
	resource "terraform_data" "dependent" {
	  triggers_replace = nomad_job.this.modify_index
	  provisioner "local-exec" { command = "touch started; while [ -e hang ]; do sleep 0.1; done; test ! -e fail" }
	}`

func TestAccHolders_DeposedCopyNeverStopsTheJob(t *testing.T) {
	t.Parallel()
	for _, trouble := range []string{"fail", "hang"} {
		t.Run(trouble, func(t *testing.T) {
			p := acctest.NewProject(t, acctest.Server, acctest.ScaledJob+dependent)
			p.WithArguments("purge_on_destroy = true\nlifecycle { create_before_destroy = true }")
			p.Apply()
			p.Scale("g", 6)
			// The two are refreshed in either order, and the last round cannot see Nomad.
			for round := range 3 {
				p.Remove("started")
				p.Write(trouble, "")
				ctx, interrupt := context.WithCancel(t.Context())
				wait := p.Background(ctx, append(tfcli.Apply, "-replace="+acctest.ThisJob)...)
				if p.Until("the dependent runs", func() bool { return p.Exists("started") }); trouble == "hang" {
					interrupt()
				}
				_, _ = wait()
				interrupt()
				p.Remove(trouble)

				var saved *acctest.Plan
				if round < 2 {
					saved = p.Plan()
				} else {
					saved = p.PlanDuringOutage()
				}
				saved.Has("deposed", "Two resources hold one job")
				saved.Apply().Has("The job was left running")
				p.WantStatus("running")
				p.WantCounts("g=6")
				p.WantNoRequests("^DELETE")
			}
			p.PlanNothing()
			p.Destroy()
			p.WantStatus("missing")
		})
	}
}

func TestAccHolders_CopiedBlockCanBeRemoved(t *testing.T) {
	t.Parallel()
	for _, removed := range []string{"main.tf", "copy.tf"} {
		t.Run(removed, func(t *testing.T) {
			p := acctest.NewProject(t, acctest.Server, acctest.ScaledJob)
			p.WithArguments("purge_on_destroy = true")
			p.Write("copy.tf", strings.Replace(p.Read("main.tf"), `"this"`, `"copy"`, 1))
			p.Apply()
			p.Scale("g", 6)
			p.Apply().Has("Two resources hold one job")
			p.Remove(removed)
			p.Apply()
			p.WantStatus("running")
			p.WantCounts("g=6")
			p.PlanNothing()
		})
	}
}

// failRename leaves the old job running beside a new one that cannot be placed, on a cluster without clients.
func failRename(p *acctest.Project) {
	p.T.Helper()
	p.WithArguments("detach = false\ntimeouts { update = \"1s\" }")
	p.Edit(`job "${var.id}"`, `job "${var.id}-new"`)
	p.ApplyFails().Has("did not finish")
	p.WantStatus("running")
}

func TestAccHolders_AdoptedLeftoverIsNotStopped(t *testing.T) {
	t.Parallel()
	for _, first := range []string{"this", "adopter"} {
		t.Run(first+" is refreshed first", func(t *testing.T) {
			p := acctest.NewProject(t, acctest.Server, acctest.ScaledJob)
			p.Apply()
			p.Scale("g", 6)
			failRename(p)
			adopter := strings.Replace(acctest.ScaledJob, `"this"`, `"adopter"`, 1)
			p.Write("adopter.tf", adopter)
			p.Apply("-target=nomad_job.adopter")

			p.Edit("detach = false", "")
			if first == "this" {
				p.Write("adopter.tf", strings.Replace(adopter, "{", "{\ndepends_on = [nomad_job.this]", 1))
			} else {
				p.WithArguments("depends_on = [nomad_job.adopter]")
			}
			p.Apply()
			p.WantStatus("running")
			p.WantCounts("g=6")
			p.PlanNothing()
		})
	}
}

// createAfterTheStop holds nomad_job.this back until a job has been stopped.
func createAfterTheStop(p *acctest.Project) {
	p.T.Helper()
	p.Write("gate.tf", `
		resource "terraform_data" "gate" {
		  provisioner "local-exec" { command = "until [ -e stopped ]; do sleep 0.05; done" }
		}`)
	p.WithArguments("depends_on = [terraform_data.gate]")
	p.JustBefore(`^DELETE`, func() { p.Write("stopped", "") })
}

func TestAccHolders_RenamedResourceIsToldOfMoved(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.ScaledJob)
	p.Apply()
	p.Edit(`"this"`, `"renamed"`)
	p.Plan().Has("the job is stopped and then started again", "Add a moved block")
	p.PlanDuringOutage().Has("Add a moved block")

	p.Write("moved.tf", "moved {\nfrom = nomad_job.this\nto = nomad_job.renamed\n}")
	p.Apply().Lacks("moved block")
	p.WantVersion(0)
}
