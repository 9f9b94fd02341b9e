package acceptance

import "testing"

func TestAccCompletion_DependentsStartOnlyAfterSuccess(t *testing.T) {
	p := newProject(t, worker, batchJob+`
		resource "terraform_data" "after" {
		  depends_on = [nomad_job.this]
		  provisioner "local-exec" { command = "echo dependent >> runs" }
		}`)
	p.withArguments("wait_for_completion = true")
	p.edit(`"echo ran`, `"sleep 3; echo ran`)
	p.edit("exit 0", "exit 5")
	p.applyFails().has("Exit Code: 5")
	equal(t, "the runs", p.read("runs"), "ran\n")

	p.edit("exit 5", "exit 0")
	p.apply()
	equal(t, "the runs", p.read("runs"), "ran\nran\ndependent\n")
	p.planNothing()
}

func TestAccCompletion_ReschedulingGetsItsChance(t *testing.T) {
	p := newProject(t, worker, batchJob)
	p.withArguments("wait_for_completion = true")
	p.edit("reschedule { attempts = 0 }", "reschedule {\nattempts = 1\ndelay = \"5s\"\n}")
	p.edit("exit 0", "[ $(wc -l < ${abspath(path.root)}/runs) = 2 ]")
	p.apply()
	equal(t, "the runs", p.read("runs"), "ran\nran\n")
}

func TestAccCompletion_IsOnlyForJobsThatEnd(t *testing.T) {
	p := newProject(t, server, plainJob)
	p.withArguments("wait_for_completion = true")
	p.fail("plan").has("This job never completes")
}

func TestAccCompletion_RunOnceSurvivesGarbageCollection(t *testing.T) {
	p := newProject(t, own{Client: true}, batchJob)
	p.withArguments("wait_for_completion = true\nrun_once = true")
	p.providerFromResource()
	collect := func() {
		p.until("the job is collected", func() bool { return p.nomad.API.System().GarbageCollect() == nil && p.status("", p.id) == "missing" })
	}
	p.apply()
	collect()
	p.planNothing()
	p.apply("-replace=terraform_data.cluster")
	p.edit(`rev = "1"`, `rev = lower("1")`)
	p.apply()
	p.planNothing()
	equal(t, "the runs", p.read("runs"), "ran\n")

	p.edit(`lower("1")`, `"2"`)
	p.apply()
	equal(t, "the runs", p.read("runs"), "ran\nran\n")

	collect()
	p.apply("-replace=" + this)
	equal(t, "the runs", p.read("runs"), "ran\nran\nran\n")

	collect()
	p.edit("run_once = true", "")
	p.apply()
	p.apply()
	equal(t, "the runs", p.read("runs"), "ran\nran\nran\nran\n")
}
