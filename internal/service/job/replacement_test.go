package job_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tfcli"
)

const replaceThis = "-replace=" + acctest.ThisJob

func turnIntoBatch(p *acctest.Project) {
	p.T.Helper()
	p.Edit(`meta { rev = "1" }`, `type = "batch"`)
	p.Edit("${local.no_deployment}", "")
}

func TestAccReplacement_BlindRemovalSparesAnotherClustersJob(t *testing.T) {
	t.Parallel()
	for name, prepare := range map[string]func(*acctest.Project) []string{
		"destroy":     func(*acctest.Project) []string { return []string{"-destroy"} },
		"removal":     func(p *acctest.Project) []string { p.Write("main.tf", ""); return nil },
		"replacement": func(*acctest.Project) []string { return []string{replaceThis} },
		"tainted":     func(p *acctest.Project) []string { p.Run("taint", acctest.ThisJob); return nil },
		"type":        func(p *acctest.Project) []string { turnIntoBatch(p); return nil },
		"rename":      func(p *acctest.Project) []string { p.Edit(`"${var.id}"`, `"${var.id}-new"`); return nil },
	} {
		t.Run(name, func(t *testing.T) {
			p := acctest.NewProject(t, acctest.Own{}, acctest.ScaledJob)
			p.WithArguments("purge_on_destroy = true")
			p.Apply()
			twin := p.Job()
			saved := p.PlanDuringOutage(prepare(p)...)

			// The same job, most likely under the same indexes.
			p.ReplaceCluster()
			_, _, err := p.Nomad.API.Jobs().Register(twin, nil)
			acctest.Check(t, err)
			if name == "replacement" {
				p.Scale("g", 5)
			}
			saved.ApplyFails().Has("The job is not the one that Terraform saw", "another cluster")
			p.WantStatus("running")
			p.WantNoRequests("^DELETE")
			acctest.Equal(t, "in state", p.InState(acctest.ThisJob), true)
		})
	}
}

func TestAccReplacement_RemovalAllowsForScalingButNotForMore(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.ScaledJob)
	p.Apply()
	saved := p.PlanDuringOutage("-destroy")
	p.Tamper(func(j *api.Job) { j.Priority = new(60) })
	saved.ApplyFails().Has("The job was changed outside Terraform", "nothing was stopped")

	saved = p.Plan("-destroy")
	remade := p.Job()
	p.Purge()
	_, _, err := p.Nomad.API.Jobs().Register(remade, nil)
	acctest.Check(t, err)
	saved.ApplyFails().Has("was made anew")
	p.WantStatus("running")

	p.Apply()
	saved = p.PlanDuringOutage("-destroy")
	// More scales than Nomad keeps versions.
	for count := range 8 {
		p.Scale("g", count+1)
	}
	saved.Apply()
	p.WantStatus("stopped")
}

func TestAccReplacement_PreventDestroyHoldsAChangeOfType(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.ScaledJob)
	p.WithArguments("deregister_on_destroy = false\nlifecycle { prevent_destroy = true }")
	p.Apply()
	turnIntoBatch(p)
	p.Fail("plan").Has("prevent_destroy")
	p.Fail("plan", "-refresh=false").Has("prevent_destroy")
	p.Proxy.Down()
	p.Fail("plan").Has("prevent_destroy")
	acctest.Check(t, p.Proxy.Up())
}

func TestAccReplacement_ChangeOfTypeIsOne(t *testing.T) {
	t.Parallel()
	for _, arguments := range []string{"", "purge_on_destroy = true", "deregister_on_destroy = false"} {
		t.Run(arguments, func(t *testing.T) {
			p := acctest.NewProject(t, acctest.Server, acctest.ScaledJob)
			p.WithArguments(arguments)
			p.Apply()
			p.Scale("g", 6)
			turnIntoBatch(p)
			saved := p.Plan().Does("delete create", acctest.ThisJob)
			saved.Has("1 to destroy", "stopped and purged first")
			p.Scale("g", 7)
			saved.Apply()
			acctest.Equal(t, "the type", *p.Job().Type, "batch")
			p.WantCounts("g=7")
			p.PlanNothing()
		})
	}
}

func TestAccReplacement_ChangeOfTypeUnderCreateBeforeDestroyNamesTheWay(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.ScaledJob)
	p.WithArguments("lifecycle { create_before_destroy = true }")
	p.Apply()
	p.Scale("g", 6)
	turnIntoBatch(p)
	p.ApplyFails().Has("differs in: Type", "stop that job", "If this is a replacement under create_before_destroy")
	p.WantStatus("running")
	p.Stop()
	p.Apply()
	p.WantStatus("running")
	p.WantCounts("g=6")
}

func TestAccReplacement_OnJobRename(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.ScaledJob)
	p.CreateNamespace(p.ID)
	p.Provider(`address = var.address`, `on_job_rename = "replace"`)
	p.WithArguments("lifecycle { prevent_destroy = true }")
	p.Apply()
	p.Scale("g", 6)
	for _, edit := range []string{`namespace = "${var.id}"`, `id = "${var.id}-new"`} {
		p.Edit(`meta { rev = "1" }`, edit)
		p.Fail("plan").Has("prevent_destroy")
		p.Edit(edit, `meta { rev = "1" }`)
	}

	p.Edit("prevent_destroy = true", "")
	p.Edit(`job "${var.id}"`, `job "${var.id}-new"`)
	p.Plan().Does("delete create", acctest.ThisJob).Apply()
	p.WantStatus("stopped")
	acctest.Equal(t, "the new job's count", liveCount(p, p.ID+"-new"), "6")

	p.Write("later.tf", `resource "terraform_data" "later" { input = "late" }`)
	p.Edit(`-new"`, `-${terraform_data.later.output}"`)
	p.Plan().Does("update", acctest.ThisJob).ApplyFails().Has("The job would have to be replaced")
	p.Plan().Does("delete create", acctest.ThisJob).Apply()
	acctest.Equal(t, "the counts", liveCount(p, p.ID+"-new")+", "+liveCount(p, p.ID+"-late"), "not running, 6")
}

// unpreserved has a group of 1 that may be scaled to 20.
func unpreserved(t *testing.T) *acctest.Project {
	t.Helper()
	p := acctest.NewProject(t, acctest.Server, strings.NewReplacer(
		"preserve_counts = true", "preserve_counts = false", "count = 2", "count = 1", "max = 10", "max = 20").Replace(acctest.ScaledJob))
	p.Apply()
	return p
}

func TestAccReplacement_UnseenFallIsRefusedBeforeAnythingStops(t *testing.T) {
	t.Parallel()
	for name, plan := range map[string]func(*acctest.Project) *acctest.Plan{
		"-replace": func(p *acctest.Project) *acctest.Plan { defer p.Scale("g", 15); return p.Plan(replaceThis) },
		"type":     func(p *acctest.Project) *acctest.Plan { defer p.Scale("g", 15); turnIntoBatch(p); return p.Plan() },
		"tainted": func(p *acctest.Project) *acctest.Plan {
			defer p.Scale("g", 15)
			p.Run("taint", acctest.ThisJob)
			return p.Plan()
		},
		"tainted and blind": func(p *acctest.Project) *acctest.Plan {
			p.Scale("g", 15)
			p.Apply("-refresh-only")
			p.Run("taint", acctest.ThisJob)
			return p.PlanDuringOutage()
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := unpreserved(t)
			p.Write("trace.log", "")
			plan(p).ApplyFails().Has("Refusing to lower a live count", "runs at 15", "set it to 1")
			p.WantNoRequests("^DELETE")
			p.WantCounts("g=15")
			if strings.Contains(p.EverythingKept().Text, "replacement:") {
				t.Error("the state holds what was meant for the delete alone")
			}

			// A new plan has seen the count, though it cannot show a new job's.
			p.Apply(replaceThis).Has("A count was lowered", "ran at 15", "set it to 1")
			p.WantCounts("g=1")
		})
	}
}

func TestAccReplacement_WithAnUnknownJobspecMeetsOnlyItsPredecessor(t *testing.T) {
	p := unpreserved(t)
	p.Scale("g", 15)
	p.Write("later.tf", `resource "terraform_data" "later" {}`)
	p.Edit("# more groups", "# ${terraform_data.later.id}")
	p.Apply(replaceThis).Has("A count was lowered", "ran at 15")
	p.WantCounts("g=1")
}

// planHiddenFall saves a blind replacement whose jobspec is unknown, so that only its create learns of a lower count.
func planHiddenFall(p *acctest.Project) *acctest.Plan {
	p.T.Helper()
	p.Write("count.tf", `resource "terraform_data" "count" { input = 15 }`)
	p.Edit("count = 1\n", "count = ${terraform_data.count.output}\n")
	p.Apply()
	p.Write("count.tf", `resource "terraform_data" "count" { input = 1 }`)
	return p.PlanDuringOutage(replaceThis)
}

func TestAccReplacement_RefusedCreateStartsTheOldJobAgain(t *testing.T) {
	t.Parallel()
	for _, purge := range []string{"false", "true"} {
		t.Run("purge "+purge, func(t *testing.T) {
			p := unpreserved(t)
			p.WithArguments("purge_on_destroy = " + purge)
			saved := planHiddenFall(p)
			before := p.Job()
			saved.ApplyFails().Has("Refusing to lower a live count", "started it again as it was")
			p.WantStatus("running")
			p.WantSameJob(before)
		})
	}
}

func TestAccReplacement_OutageAfterThePurgeLosesNoCount(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.ScaledJob)
	p.Provider(`address = var.address`, `ready_timeout = "1s"`)
	p.Apply()
	p.Scale("g", 9)
	turnIntoBatch(p)
	var purged atomic.Bool
	p.Proxy.Inject(func(w http.ResponseWriter, r *http.Request, nomad http.Handler) {
		if purged.Load() {
			devnomad.Page(http.StatusBadGateway)(w, r, nomad)
			return
		}
		nomad.ServeHTTP(w, r)
		purged.Store(r.URL.Query().Has("purge"))
	})
	p.Fail(tfcli.Apply...).Has(`group "g" at 9`)
	p.WantStatus("missing")
	p.Proxy.Inject(nil)
	p.Apply()
	p.WantCounts("g=9")
}

func TestAccReplacement_RestartOverwritesNobodysJob(t *testing.T) {
	p := unpreserved(t)
	saved := planHiddenFall(p)
	p.JustBefore(acctest.Registers, func() { p.Tamper(func(j *api.Job) { j.Stop, j.Meta["rev"] = new(false), "hotfix" }) })
	out := saved.ApplyFails()
	p.WantMeta("rev", "hotfix")
	p.WantStatus("running")
	out.Has("Refusing to lower a live count", "someone else has registered it")
}

func TestAccReplacement_ThatThePlanCouldNotShowIsRefused(t *testing.T) {
	t.Parallel()
	for name, change := range map[string]func(p *acctest.Project){
		"another type": turnIntoBatch,
		"another ID under on_job_rename": func(p *acctest.Project) {
			p.Provider("address = var.address", `on_job_rename = "replace"`)
			p.Edit(`job "${var.id}"`, `job "${var.id}-new"`)
		},
	} {
		t.Run(name, func(t *testing.T) {
			const guard = "lifecycle { prevent_destroy = true }"
			p := acctest.NewProject(t, acctest.Server, acctest.PlainJob+"\n"+`resource "terraform_data" "rev" { input = "one" }`)
			p.Edit("count = 1", `meta { rev = "${terraform_data.rev.output}" }`)
			p.WithArguments(guard)
			p.Apply()

			change(p)
			p.Edit(`"one"`, `"two"`)
			p.Plan().Does("update", acctest.ThisJob).ApplyFails().Has("The job would have to be replaced", "Plan again")
			p.WantVersion(0)
			p.Fail("plan").Has("prevent_destroy")

			p.Edit(guard, "")
			p.Edit(`"two"`, `"three"`)
			p.Apply(replaceThis)
			p.PlanNothing()
		})
	}
}

func TestAccReplacement_NewIDPurgesNoJobOfAnotherType(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.PlainJob)
	p.Apply()
	p.ID += "-new"
	p.RunOutside("type = \"batch\"\ngroup \"g\" {\ntask \"t\" { driver = \"raw_exec\" }\n}")
	p.Stop()
	p.Edit(`job "${var.id}"`, `job "${var.id}-new"`)
	advice := fmt.Sprintf("nomad job stop -purge -namespace=default -region=global %q", p.ID)
	p.ApplyFails().Has("A job of another type has the new ID", advice)
	p.WantStatus("stopped")

	p.AwaitScheduler()
	p.NomadCLI(strings.Fields(strings.ReplaceAll(advice, `"`, ""))[1:]...)
	p.Apply()
	p.WantStatus("running")
}
