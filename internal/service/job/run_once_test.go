package job_test

import (
	"context"
	"testing"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tfcli"
)

// migration notes its start and its end, and does not end while the folder has a file named "hold".
func migration(t *testing.T, agent acctest.AgentSource) *acctest.Project {
	t.Helper()
	p := acctest.NewProject(t, agent, batchJob)
	p.WithArguments("wait_for_completion = true\nrun_once = true\n# timeouts")
	p.Edit("exit 0", "cd ${abspath(path.root)}; while [ -e hold ]; do sleep 0.1; done; echo ended >> runs; test ! -e broken")
	return p
}

const oneRun = "ran\nended\n"

func collect(p *acctest.Project) {
	p.T.Helper()
	p.Until("the job is collected", func() bool { return p.Nomad.API.System().GarbageCollect() == nil && p.Status("", p.ID) == "missing" })
}

// giveUp starts a run, as a create or an update, and leaves it running after a time-out or Ctrl-C.
func giveUp(p *acctest.Project, update, interrupted bool) {
	p.T.Helper()
	if update {
		p.Apply()
		p.Remove("runs")
		p.Edit(`rev = "1"`, `rev = "2"`)
	}
	p.Write("hold", "")
	if !interrupted {
		const short = "timeouts {\ncreate = \"1s\"\nupdate = \"1s\"\n}"
		p.Edit("# timeouts", short)
		p.ApplyFails().Has("did not finish")
		p.Edit(short, "")
		p.Until("the job runs", func() bool { return p.Exists("runs") })
		return
	}
	ctx, interrupt := context.WithCancel(p.T.Context())
	wait := p.Background(ctx, tfcli.Apply...)
	p.Until("the job runs", func() bool { return p.Exists("runs") })
	interrupt()
	out, _ := wait()
	out.Has("was interrupted")
}

var firstOrLater = map[string]bool{"create": false, "update": true}

func TestAccRunOnce_StopAfterItsEndIsNoDrift(t *testing.T) {
	p := migration(t, acctest.Worker)
	p.Apply()
	p.Stop()
	p.PlanNothing()
	p.PlanDuringOutage().Apply()
	p.Edit(`rev = "1"`, `rev = lower("1")`)
	p.Apply()
	p.PlanNothing()
	acctest.Equal(t, "the runs", p.Read("runs"), oneRun)

	p.Apply(replaceThis)
	acctest.Equal(t, "the runs", p.Read("runs"), oneRun+oneRun)
}

func TestAccRunOnce_NextApplyWaitsForWhatStillRuns(t *testing.T) {
	t.Parallel()
	for name, update := range firstOrLater {
		t.Run(name, func(t *testing.T) {
			p := migration(t, acctest.Worker)
			giveUp(p, update, true)
			version := *p.Job().Version
			// A second interruption changes nothing, and neither does a plan without Nomad.
			for _, last := range []bool{false, true} {
				if last && !update {
					p.Proxy.Down()
					p.Fail("plan").Has("might run it twice", "untaint")
					acctest.Check(t, p.Proxy.Up())
					p.Run("untaint", acctest.ThisJob)
				}
				if last {
					p.PlanDuringOutage()
				} else {
					p.Plan()
				}
				p.Proxy.Requests()
				ctx, interrupt := context.WithCancel(t.Context())
				wait := p.Background(ctx, "apply", acctest.SavedPlan)
				p.Until("apply waits", func() bool { return len(p.Requests(`/allocations\?index=`)) > 0 })
				if last {
					p.Remove("hold")
				} else {
					interrupt()
				}
				_, err := wait()
				interrupt()
				acctest.Equal(t, "the apply succeeded", err == nil, last)
			}
			acctest.Equal(t, "the runs", p.Read("runs"), oneRun)
			p.WantVersion(version)
			p.PlanNothing()
		})
	}
}

func TestAccRunOnce_SuccessAfterATimeOutCounts(t *testing.T) {
	t.Parallel()
	for name, update := range firstOrLater {
		t.Run(name, func(t *testing.T) {
			p := migration(t, acctest.Worker)
			giveUp(p, update, false)
			p.Remove("hold")
			awaitEnd(p)
			p.Apply()
			p.PlanNothing()
			acctest.Equal(t, "the runs", p.Read("runs"), oneRun)
		})
	}
}

func TestAccRunOnce_UnknownOutcomeIsTheUsersChoice(t *testing.T) {
	t.Parallel()
	for name, update := range firstOrLater {
		for choice, runs := range map[string]string{"again": oneRun + oneRun, "done": oneRun} {
			t.Run(name+" "+choice, func(t *testing.T) {
				p := migration(t, acctest.Own{Client: true})
				giveUp(p, update, false)
				p.Remove("hold")
				awaitEnd(p)
				collect(p)
				refused := []string{"Error: The job's outcome is not known", "-replace", "untaint", "wait_for_completion = false"}
				p.ApplyFails().Has(refused...)
				if !update {
					// Its create comes first then, and knows nothing of the run.
					p.WithArguments("lifecycle { create_before_destroy = true }")
					p.Fail("plan").Has(refused...)
					p.Run("untaint", acctest.ThisJob)
				}
				p.PlanDuringOutage().ApplyFails().Has(refused...)
				p.Plan().Has("Apply will fail rather than run it twice")

				if choice == "done" {
					p.Edit("wait_for_completion = true", "wait_for_completion = false")
					p.Apply()
					p.Edit("wait_for_completion = false", "wait_for_completion = true")
					p.Apply()
				} else {
					p.Apply(replaceThis)
				}
				p.PlanNothing()
				acctest.Equal(t, "the runs", p.Read("runs"), runs)
			})
		}
	}
}

func TestAccRunOnce_CollectedJobRunsAgainAfterAFailureOrAnEditOfItsCount(t *testing.T) {
	p := migration(t, acctest.Own{Client: true})
	p.Write("broken", "")
	p.ApplyFails().Has("Exit Code: 1")
	collect(p)
	mend(p)
	p.Apply()
	acctest.Equal(t, "the runs", p.Read("runs"), oneRun+oneRun)

	collect(p)
	p.Edit(`group "g" {`, "group \"g\" {\ncount = 2")
	p.Apply()
	p.WantCounts("g=2")
}

func TestAccRunOnce_BlindApplyOnANewClusterSaysThatItDidNotRun(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, batchJob+"\n"+`
		resource "nomad_job" "other" {
		  json    = true
		  jobspec = jsonencode({ ID = "${var.id}-other", TaskGroups = [{ Name = "g", Tasks = [{ Name = "t", Driver = "raw_exec" }] }] })
		}`)
	p.WithArguments("run_once = true")
	p.Apply()
	saved := p.PlanDuringOutage()
	p.ReplaceCluster()
	saved.Apply().Has("The job was not run again", "A missing job was registered")
	p.WantStatus("missing")
	acctest.Equal(t, "the other job", p.Status("", p.ID+"-other"), "running")
}

func TestAccRunOnce_SameJobInTwoRegionsRunsOnceInEach(t *testing.T) {
	t.Parallel()
	east := acctest.Own{Region: "east"}.Get(t)
	acctest.Own{Region: "west", Join: east}.Get(t)
	// Without clients each run stays pending, and a second one would be a new version.
	p := acctest.ProjectOn(t, east, batchJob)
	p.WithArguments("count = 2\nrun_once = true\nwait_for_completion = true\ntimeouts { create = \"1s\" }")
	p.Edit(`meta {`, `${["", "region = \"west\""][count.index]}`+"\nmeta {")
	inRegion := func(region string) (*api.Job, error) {
		live, _, err := east.API.Jobs().Info(p.ID, &api.QueryOptions{Region: region})
		return live, err
	}
	p.Until("the regions have met", func() bool {
		_, _, err := east.API.Jobs().List(&api.QueryOptions{Region: "west"})
		return err == nil
	})
	p.ApplyFails().Has("did not finish")
	p.Proxy.Requests()
	p.Fail("apply", "-auto-approve", "-parallelism=1").Has("did not finish")
	p.WantNoRequests(acctest.JobWrites)
	for _, region := range []string{"east", "west"} {
		live, err := inRegion(region)
		acctest.Check(t, err)
		acctest.Equal(t, "the version in "+region, *live.Version, 0)
	}
}
