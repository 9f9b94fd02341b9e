package job_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
)

const (
	parameterized = "parameterized {\nmeta_required = [\"word\"]\n}"
	periodic      = `periodic { cron = "0 3 1 1 *" }`
	word          = `meta = { word = "hunter" }`
)

// recordedBatch adds a line to the project's file "runs".
// It fails while there is a file "broken", and does not end while there is one named "slow".
func recordedBatch(blocks, arguments string) string {
	return fmt.Sprintf(`
		resource "nomad_job" "this" {
		  %s
		  jobspec = <<-EOT
		    job "${var.id}" {
		      type = "batch"
		      %s
		      group "g" {
		        restart { attempts = 0 }
		        reschedule { attempts = 0 }
		        task "t" {
		          driver = "raw_exec"
		          config {
		            command = "/bin/sh"
		            args    = ["-c", "echo $NOMAD_META_word $(cat local/input) >> ${abspath(path.root)}/runs; cd ${abspath(path.root)}; while [ -e slow ]; do sleep 0.2; done; [ ! -e broken ] || exit 3"]
		          }
		          resources {
		            cpu    = 1
		            memory = 10
		          }
		        }
		      }
		    }
		  EOT
		}`, arguments, blocks)
}

func wantRuns(p *acctest.Project, runs int) {
	p.T.Helper()
	acctest.Equal(p.T, "runs", strings.Count(p.Read("runs"), "\n"), runs)
}

func wantChildren(p *acctest.Project, children int) {
	p.T.Helper()
	acctest.Equal(p.T, "children", len(acctest.Answer(p.Nomad.API.Jobs().PrefixList(p.ID+"/"))(p.T)), children)
}

func TestAccDispatch_WaitsExplainsAndPrintsNoValue(t *testing.T) {
	p := acctest.NewProject(t, acctest.Worker, recordedBatch(parameterized, "")).WithActions()
	p.Edit(`driver = "raw_exec"`, `driver = "raw_exec"`+"\n"+`dispatch_payload { file = "input" }`)
	p.Apply()
	p.Trace()
	p.Write("payload.tf", `variable "payload" { ephemeral = true }`)
	p.Set("payload", "opensesame")
	invoke := p.Action("dispatch", word, `payload = var.payload`)
	p.Run(invoke...).Has(`dispatched job "`+p.ID+"/dispatch-", "has completed").Lacks("hunter", "opensesame")
	acctest.Equal(t, "the run", p.Read("runs"), "hunter opensesame\n")

	p.Write("broken", "")
	p.Fail(invoke...).Has(`The run of job "`+p.ID+"/dispatch-", `Task "t"`, "Exit Code: 3", "nomad alloc logs").Lacks("hunter",
		"opensesame")
	p.Run(p.Action("dispatch", word, "wait = false")...).Lacks("has completed")
	wantChildren(p, 3)
	p.PlanNothing()

	p.Edit(`"/bin/sh"`, `"/no/$${NOMAD_META_word}"`)
	p.Apply()
	p.Fail(p.Action("dispatch", word)...).Has(`"/no/(hidden)"`).Lacks("hunter")
	acctest.NewOutput(t, p.Read(acctest.TraceLog)).Lacks("hunter", "opensesame")
}

func TestAccDispatch_EndsOnInterrupt(t *testing.T) {
	p := acctest.NewProject(t, acctest.Worker, recordedBatch(parameterized, "")).WithActions()
	p.Apply()
	p.Write("slow", "")
	defer p.Remove("slow")
	interrupt(p, `/allocations\?index=`, p.Action("dispatch", word)).Has("was interrupted", "Nomad carries on").Lacks("hunter")
	wantChildren(p, 1)
}

func TestAccRunPeriodic_NamesItsCapability(t *testing.T) {
	p := acctest.NewProject(t, acctest.Guarded, recordedBatch(periodic, "")).WithActions()
	p.UseToken(devnomad.RootToken)
	p.Apply()
	p.UseToken(p.Token(`namespace "default" { capabilities = ["read-job"] }`))
	p.Fail(p.Action("run_periodic")...).Has("Permission denied", "dispatch-job")
	wantChildren(p, 0)
}

func TestAccLaunch_LostAnswerRunsOnce(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		blocks    string
		arguments []string
	}{"dispatch": {parameterized, []string{word}}, "run_periodic": {periodic, nil}} {
		t.Run(name, func(t *testing.T) {
			p := acctest.NewProject(t, acctest.Worker, recordedBatch(c.blocks, "")).WithActions()
			p.Apply()
			const launch = `^PUT .*/(dispatch|force)\?`
			invoke := p.Action(name, c.arguments...)
			p.Proxy.Inject(devnomad.Fault(devnomad.ResetAfter).First(2).On(launch))
			p.Run(invoke...).Has("has completed")
			wantChildren(p, 1)
			wantRuns(p, 1)

			p.Proxy.Inject(devnomad.Fault(devnomad.ResetBefore).First(1).On(launch))
			if name == "dispatch" {
				p.Run(invoke...)
				wantChildren(p, 2)
			} else {
				p.Fail(invoke...).Has("may have been launched", "not launched twice")
				wantChildren(p, 1)
			}
			p.PlanNothing()
		})
	}
}

func TestAccRunPeriodic_FailsTimesOutAndEndsOnInterrupt(t *testing.T) {
	p := acctest.NewProject(t, acctest.Worker, recordedBatch(periodic, "")).WithActions()
	p.Apply()
	p.Write("broken", "")
	p.Fail(p.Action("run_periodic")...).Has(`launched job "`+p.ID+"/periodic-", "Exit Code: 3")

	p.Write("slow", "")
	defer p.Remove("slow")
	p.Fail(p.Action("run_periodic", `timeout = "2s"`)...).Has("did not finish within 2s", "Nomad carries on")
	interrupt(p, `/allocations\?index=`, p.Action("run_periodic")).Has("was interrupted", "Nomad carries on")
}

// interrupt sends Ctrl-C while the action waits for the answer to such a request.
// Terraform before 1.16 crashes if a line of progress reaches it after the signal, so the last one gets time to arrive.
func interrupt(p *acctest.Project, request string, command []string) acctest.Output {
	p.T.Helper()
	ctx, cancel := context.WithCancel(p.T.Context())
	defer cancel()
	p.Proxy.Requests()
	p.Proxy.Inject(devnomad.Fault(devnomad.Stall).On(request))
	defer p.Proxy.Inject(nil)
	wait := p.Background(ctx, command...)
	p.Until("the action waits", func() bool { return len(p.Requests(request)) > 0 })
	time.Sleep(time.Second)
	cancel()
	out, _ := wait()
	return out.Lacks("Apply complete")
}

func TestAccActions_ErrorsNameTheCause(t *testing.T) {
	p := acctest.NewProject(t, acctest.Guarded, recordedBatch(parameterized, "")).WithActions()
	p.UseToken(devnomad.RootToken)
	p.Apply()
	service := p.ID + "-service"
	(&acctest.Project{Workspace: p.Workspace, T: t, Nomad: p.Nomad, ID: service}).RunOutside(`group "g" {` + "\ncount = 0" +
		acctest.OutsideTask + "\n}")
	service = fmt.Sprintf("job_id = %q", service)

	for _, name := range []string{"dispatch", "run_periodic", "restart", "promote", "wait"} {
		p.Fail(p.Action(name, `job_id = "absent"`)...).Has("No such job", `job "absent" in namespace "default"`)
		if name != "dispatch" {
			p.Fail(p.Action(name)...).Has("of the wrong kind", "parameterized batch job")
		}
	}
	p.Fail(p.Action("dispatch", service)...).Has("of the wrong kind", "service job")
	p.Fail(p.Action("restart", service, `groups = ["h"]`)...).Has("No such group", `["g"]`)
	p.Run(p.Action("restart", service)...).Has("nothing to restart")
	p.Fail(p.Action("dispatch")...).Has("lacks meta", "[word]")
	p.Fail(p.Action("dispatch", `meta = { word = "hunter", other = "hunter" }`)...).Has("does not take", "[other]").Lacks("hunter")
	p.Fail(p.Action("dispatch", word, `payload = format("hunter%016379d", 0)`)...).Has("payload is too large",
		"16385 > 16384").Lacks("hunter")

	p.UseToken(p.Token(`namespace "default" { capabilities = ["read-job"] }`))
	p.Fail(p.Action("dispatch", word)...).Has("Permission denied", "dispatch-job")
	p.UseToken(p.Token(`namespace "default" { capabilities = ["dispatch-job"] }`))
	p.Fail(p.Action("dispatch", word)...).Has("Permission denied", "read-job")
	p.Fail(p.Action("wait", service)...).Has("Permission denied", "read-job")
	wantChildren(p, 0)
	p.Fail(p.Action("dispatch", `job_id = "absent"`, "wait = false")...).Has("No such job")
	p.Run(p.Action("dispatch", word, "wait = false")...)
	wantChildren(p, 1)

	p.UseToken(devnomad.RootToken)
	p.Fail(p.Action("restart", service, "groups = []")...).Has("at least 1 elements")
	p.Run(p.Action("restart", service, `groups = ["g"]`)...)
	p.Stop()
	p.Fail(p.Action("dispatch", word, "wait = false")...).Has("The job is stopped", "an apply of its nomad_job")
	p.Apply()
	p.Run(p.Action("dispatch", word, "wait = false")...)
	wantChildren(p, 2)
}

func TestAccActions_AreTriggeredAfterAPlanWithoutACluster(t *testing.T) {
	p := acctest.NewProject(t, acctest.Worker, acctest.WatchedJob).WithActions()
	p.ProviderFromResource()
	p.Write("launchers.tf",
		strings.NewReplacer(`"this"`, `"dispatch"`, "${var.id}", "${var.id}-dispatch").Replace(recordedBatch(parameterized, ""))+"\n"+
			strings.NewReplacer(`"this"`, `"run_periodic"`, "${var.id}", "${var.id}-periodic").Replace(recordedBatch(periodic, "")))
	var blocks, actions []string
	for name, arguments := range map[string]string{
		"dispatch": "dispatch.id\n" + word, "run_periodic": "run_periodic.id", "restart": "this.id", "promote": "this.id",
		"wait": "this.id",
	} {
		blocks = append(blocks, fmt.Sprintf("action \"nomad_job_%s\" \"a\" {\nconfig {\njob_id = nomad_job.%s\n}\n}", name, arguments))
		actions = append(actions, "action.nomad_job_"+name+".a")
	}
	p.Write("actions.tf", fmt.Sprintf(`%s
		resource "terraform_data" "trigger" {
		  lifecycle {
		    action_trigger {
		      events  = [after_create]
		      actions = [%s]
		    }
		  }
		}`, strings.Join(blocks, "\n"), strings.Join(actions, ", ")))

	saved := p.Plan()
	saved.Has("5 to invoke").Lacks("hunter")
	p.WantNoRequests(acctest.AnyRequest)
	saved.Apply().Has("5 invoked", "1 of 1 allocations run again", "the rollout has succeeded", "There was nothing to promote")
	wantRuns(p, 2)
	p.PlanNothing()
	p.PlanDuringOutage("-invoke=action.nomad_job_dispatch.a").Apply()
	wantRuns(p, 3)
}

func TestAccRunPeriodic_NeedsAnEnabledSchedule(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, recordedBatch("periodic {\ncron = \"0 3 1 1 *\"\nenabled = false\n}", "")).WithActions()
	p.Apply()
	invoke := p.Action("run_periodic", "wait = false")
	p.Fail(invoke...).Has("The job's schedule is disabled")
	p.Edit("enabled = false", "enabled = true")
	p.Apply()
	p.Run(invoke...)
	wantChildren(p, 1)
}
