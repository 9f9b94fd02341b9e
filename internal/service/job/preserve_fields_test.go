package job_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"testing"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
)

// imageJob has an image that CI owns. No client runs it.
const imageJob = `
	resource "nomad_job" "this" {
	  preserve_fields = ["task[server].config.image"]
	  jobspec = <<-EOT
	    job "${var.id}" {
	      meta { rev = "1" }
	      group "g" {
	        ${local.no_deployment}
	        task "server" {
	          driver = "docker"
	          config { image = "api:1" }
	          env { LOG = "info" }
	          resources { memory = 10 }
	        }
	      }
	    }
	  EOT
	}`

const imagePath = "group[g].task[server].config.image"

func deployImage(p *acctest.Project, image string) {
	p.T.Helper()
	p.Tamper(func(j *api.Job) { serverOf(j).Config["image"] = image })
}

func wantImage(p *acctest.Project, image string) {
	p.T.Helper()
	acctest.Equal(p.T, "the image", fmt.Sprint(serverOf(p.Job()).Config["image"]), image)
}

func TestAccSharing_DeployKeepsThePreservedField(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, imageJob)
	p.Apply().Lacks("Warning: preserve_fields")
	deployImage(p, "api:2")
	p.PlanNothing()

	p.Edit(`rev = "1"`, `rev = "2"`)
	saved := p.Plan().Changes(acctest.ThisJob, "meta.rev: changed", "group[g]: replaces allocations")
	deployImage(p, "api:3")
	saved.Apply()
	wantImage(p, "api:3")
	p.WantMeta("rev", "2")
	// The UI would start a stopped job from this.
	source := acctest.Answer(p.Nomad.API.Jobs().Submission(p.ID, int(*p.Job().Version), nil))(t).Source
	acctest.NewOutput(t, source).Has("api:3").Lacks("api:1")

	p.Edit(`rev = "2"`, `rev = "3"`)
	deployImage(p, "api:4")
	p.PlanDuringOutage().Apply()
	wantImage(p, "api:4")
	p.WantMeta("rev", "3")

	p.Tamper(func(j *api.Job) { serverOf(j).Config["image"], serverOf(j).Env["LOG"] = "api:5", "debug" })
	p.Plan().Repairs("group[g].task[server].Env.LOG: changed").Apply()
	wantImage(p, "api:5")
	p.PlanNothing()
}

func TestAccSharing_EditOfAPreservedFieldIsDeployed(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, imageJob)
	p.Apply()
	deployImage(p, "api:2")
	p.Edit("api:1", "api:3")
	p.Plan().Changes(acctest.ThisJob, imagePath+": api:2 -> api:3", "group[g]: replaces allocations").Apply()
	wantImage(p, "api:3")

	deployImage(p, "api:4")
	p.Edit("api:3", "api:4")
	version := *p.Job().Version
	p.Plan().Changes(acctest.ThisJob, alreadyRuns).Apply()
	p.WantVersion(version)

	deployImage(p, "api:5")
	p.Edit(`["task[server].config.image"]`, "[]")
	p.Plan().Changes(acctest.ThisJob, "task[server].config.image: no longer preserved, so the jobspec's value applies",
		imagePath+": api:5 -> api:4", "group[g]: replaces allocations").Apply()
	wantImage(p, "api:4")

	deployImage(p, "api:6")
	p.Edit("preserve_fields = []", `preserve_fields = ["config.image"]`)
	p.Plan().Changes(acctest.ThisJob, alreadyRuns).Apply()
	wantImage(p, "api:6")
	p.PlanNothing()
}

func TestAccSharing_DeployAtTheSameInstantIsNotLost(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, imageJob)
	p.Apply()

	// Nomad's diff does not show a spread, so it cannot tell whether ours has landed.
	p.Edit(`meta { rev = "1" }`, `meta { rev = "1" }`+"\n"+`spread { attribute = "$${node.datacenter}" }`)
	p.JustBefore(acctest.Registers, func() { deployImage(p, "api:2") })
	p.Apply()
	wantImage(p, "api:2")
	acctest.Equal(t, "spreads", len(p.Job().Spreads), 1)

	// Before 2.0.1, Nomad checks the index a moment before it writes.
	p.Edit(`rev = "1"`, `rev = "2"`)
	p.Proxy.Inject(devnomad.Fault(func(w http.ResponseWriter, r *http.Request, nomad http.Handler) {
		deployImage(p, "api:3")
		body, _ := io.ReadAll(r.Body)
		body = bytes.Replace(body, []byte(`"EnforceIndex":true`), []byte(`"EnforceIndex":false`), 1)
		r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
		nomad.ServeHTTP(w, r)
	}).First(1).On(acctest.Registers))
	p.Apply()
	wantImage(p, "api:3")
	p.WantMeta("rev", "2")
	p.PlanNothing()

	// CI has read the job before our write, and writes its copy back after it.
	stale := p.Job()
	serverOf(stale).Config["image"] = "api:4"
	p.Edit(`rev = "2"`, `rev = "3"`)
	p.JustAfter(acctest.Registers, func() { p.Tamper(func(j *api.Job) { *j = *stale }) })
	p.Apply()
	wantImage(p, "api:4")
	p.WantMeta("rev", "3")
	p.PlanNothing()
}

func TestAccSharing_RenameAndReplacementCarryPreservedValues(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, imageJob)
	p.WithArguments("preserve_resources = true\npurge_on_destroy = true")
	p.Apply()
	p.Tamper(func(j *api.Job) { serverOf(j).Config["image"], serverOf(j).Resources.MemoryMB = "api:2", new(96) })
	wantCarried := func(image string) {
		t.Helper()
		wantImage(p, image)
		acctest.Equal(t, "the memory", *serverOf(p.Job()).Resources.MemoryMB, 96)
	}

	p.Edit(`job "${var.id}"`, `job "${var.id}-new"`)
	p.Apply()
	p.ID += "-new"
	wantCarried("api:2")
	p.Apply(replaceThis)
	wantCarried("api:2")
	p.Edit(`meta { rev = "1" }`, `type = "batch"`)
	p.Edit("${local.no_deployment}", "")
	p.Apply()
	wantCarried("api:2")

	p.Run("taint", acctest.ThisJob)
	p.Edit("api:1", "api:3")
	p.Apply()
	wantCarried("api:3")

	deployImage(p, "api:4")
	p.Edit(`group "g"`, `group "renamed"`)
	p.Apply()
	wantImage(p, "api:4")
	p.PlanNothing()

	p.Proxy.Inject(devnomad.Refuse("no space left on device").On(acctest.Registers))
	p.Fail("apply", "-auto-approve", replaceThis).Has("The preserved fields are not carried over", "group[renamed].task[server].config.image")
	p.Proxy.Inject(nil)
	p.Edit("api:3", "api:4")
	p.Apply()
	wantImage(p, "api:4")
}

func TestAccSharing_PatternsCoverKeysThatComeAndGo(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, imageJob+"\n"+`output "meta" { value = nomad_job.this.task_groups[0].meta }`)
	p.WithArguments(`shown_fields = ["meta.ci.sha"]`)
	p.Edit(`["task[server].config.image"]`, `["env.*", "meta.ci.sha", "task[web].config.image"]`)
	p.Apply().Has("preserve_fields names no field", `"task[web].config.image"`, `"meta.ci.sha"`).Lacks(`at "env.*"`)
	p.Tamper(func(j *api.Job) {
		serverOf(j).Env, j.TaskGroups[0].Meta = map[string]string{"TOKEN": "hunter2"}, map[string]string{"ci.sha": "abc"}
	})
	p.Edit(`rev = "1"`, `rev = "2"`)
	p.Apply().Has(`"ci.sha" = "abc"`).Lacks(`at "meta.ci.sha"`, "hunter2")
	acctest.Equal(t, "the environment", fmt.Sprint(serverOf(p.Job()).Env), "map[TOKEN:hunter2]")
	p.Private(acctest.ThisJob).Lacks("hunter2")
	p.PlanNothing()

	p.Edit(`"env.*"`, `"resources.memory"`)
	p.Fail("plan").Has("Invalid field path", "preserve_resources")
}

func TestAccSharing_PreservedFieldOfAJobWithSecrets(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, imageJob).WithWriteOnly()
	p.WithArguments("hcl2 {\nvars_wo = { log = \"hunter2\" }\nvars_wo_version = 1\n}")
	p.Edit(`job "${var.id}" {`, `variable "log" {}`+"\n"+`job "${var.id}" {`)
	p.Edit(`"info"`, "var.log")
	p.Apply()
	deployImage(p, "api:2")
	p.PlanNothing()
	p.Edit("hunter2", "hunter3")
	p.Edit("vars_wo_version = 1", "vars_wo_version = 2")
	p.Apply()
	wantImage(p, "api:2")
	acctest.Equal(t, "the secret", serverOf(p.Job()).Env["LOG"], "hunter3")
	p.Edit("api:1", "api:3")
	p.Apply()
	wantImage(p, "api:3")
}

func TestAccSharing_ImportKeepsThePreservedFieldAndNamesTheWayOut(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, imageJob)
	p.Apply()
	deployImage(p, "api:2")
	p.Run("state", "rm", acctest.ThisJob)
	p.Write("import.tf", fmt.Sprintf("import {\nto = %s\nid = %q\n}", acctest.ThisJob, p.ID))
	p.Apply().Has("1 imported", "The jobspec's value was not deployed", imagePath, "apply once without that path")
	wantImage(p, "api:2")
	p.Edit(`["task[server].config.image"]`, "[]")
	p.Apply()
	wantImage(p, "api:1")
}

func TestAccSharing_RevertedEditOfAPreservedFieldStaysInThePlan(t *testing.T) {
	p := acctest.NewProject(t, acctest.Worker, acctest.FragileJob)
	p.WithArguments(`preserve_fields = ["meta.rev"]`)
	p.Edit("max_parallel     = 1", "max_parallel = 1\ncanary = 1\nauto_promote = true\nauto_revert = true")
	p.Apply()
	p.Write("broken", "")
	p.Edit(`rev = "1"`, `rev = "2"`)
	p.ApplyFails().Has("Nomad reverted the job")
	mend(p)
	p.Until("the revert has rolled out", func() bool { return deployment(p).JobVersion == 2 && deployment(p).Status == "successful" })
	p.Apply().Has("Meta.rev: changed")
	p.WantMeta("rev", "2")
	p.PlanNothing()
}

func TestAccSharing_DeployDuringTheRolloutIsFollowed(t *testing.T) {
	p := acctest.NewProject(t, acctest.Worker, acctest.WatchedJob)
	p.WithArguments(`preserve_fields = ["meta.rev"]`)
	p.Apply()
	p.Edit("memory = 10", "memory = 11")
	p.JustBefore("^GET /v1/job/.*/evaluations", func() { deployRevision(p, "2") })
	p.Apply()
	p.WantMeta("rev", "2")
	acctest.Equal(t, "the deployment", fmt.Sprint(deployment(p).JobVersion, " ", deployment(p).Status), "2 successful")
	p.PlanNothing()
}

func TestAccSharing_ImportCommandKeepsWhatCIHasDeployed(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, imageJob)
	p.Apply()
	deployImage(p, "api:2")
	p.Run("state", "rm", acctest.ThisJob)
	p.Run("import", acctest.ThisJob, p.ID)
	p.Apply()
	wantImage(p, "api:2")
	p.Edit("api:1", "api:3")
	p.Apply()
	wantImage(p, "api:3")
}
