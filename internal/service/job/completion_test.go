package job_test

import (
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
)

func TestAccCompletion_DependentsStartOnlyAfterSuccess(t *testing.T) {
	p := acctest.NewProject(t, acctest.Worker, batchJob+`
		resource "terraform_data" "after" {
		  depends_on = [nomad_job.this]
		  provisioner "local-exec" { command = "echo dependent >> runs" }
		}`)
	p.WithArguments("wait_for_completion = true")
	p.Edit(`"echo ran`, `"sleep 3; echo ran`)
	p.Edit("exit 0", "exit 5")
	p.ApplyFails().Has("Exit Code: 5")
	acctest.Equal(t, "the runs", p.Read("runs"), "ran\n")

	p.Edit("exit 5", "exit 0")
	p.Apply()
	acctest.Equal(t, "the runs", p.Read("runs"), "ran\nran\ndependent\n")
	p.PlanNothing()
}

func TestAccCompletion_ReschedulingGetsItsChance(t *testing.T) {
	p := acctest.NewProject(t, acctest.Worker, batchJob)
	p.WithArguments("wait_for_completion = true")
	p.Edit("reschedule { attempts = 0 }", "reschedule {\nattempts = 1\ndelay = \"5s\"\n}")
	p.Edit("exit 0", "[ $(wc -l < ${abspath(path.root)}/runs) = 2 ]")
	p.Apply()
	acctest.Equal(t, "the runs", p.Read("runs"), "ran\nran\n")
}

func TestAccCompletion_IsOnlyForJobsThatEnd(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.PlainJob)
	p.WithArguments("wait_for_completion = true")
	p.Fail("plan").Has("This job never completes")
	p.Edit("wait_for_completion = true", "")
	p.Apply()
}

func TestAccCompletion_RunOnceSurvivesGarbageCollection(t *testing.T) {
	p := acctest.NewProject(t, acctest.Own{Client: true}, batchJob)
	p.WithArguments("wait_for_completion = true\nrun_once = true")
	p.ProviderFromResource()
	p.Apply()
	collect(p)
	p.PlanNothing()
	p.Apply("-replace=terraform_data.cluster")
	p.Edit(`rev = "1"`, `rev = lower("1")`)
	p.Apply()
	p.PlanNothing()
	acctest.Equal(t, "the runs", p.Read("runs"), "ran\n")

	p.Edit(`lower("1")`, `"2"`)
	p.Apply()
	acctest.Equal(t, "the runs", p.Read("runs"), "ran\nran\n")

	collect(p)
	p.Apply("-replace=" + acctest.ThisJob)
	acctest.Equal(t, "the runs", p.Read("runs"), "ran\nran\nran\n")

	collect(p)
	p.Edit("run_once = true", "run_once = false")
	p.Apply()
	p.Apply()
	acctest.Equal(t, "the runs", p.Read("runs"), "ran\nran\nran\nran\n")
}
