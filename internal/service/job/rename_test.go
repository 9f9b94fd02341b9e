package job_test

import (
	"strconv"
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
)

func TestAccIdentity_NamespaceArgument(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.PlainJob)
	p.CreateNamespace(p.ID)
	p.WithArguments("namespace = var.id")
	p.Apply()
	acctest.Equal(t, "the job in its namespace", p.Status(p.ID, p.ID), "running")
	p.WantStatus("missing")
	p.PlanNothing()

	p.Edit(`meta { rev = "1" }`, `namespace = "other"`)
	p.Fail("plan").Has("Conflicting namespaces")

	p.Edit(`namespace = "other"`, `meta { rev = "1" }`)
	p.Edit("namespace = var.id", "")
	p.Apply().Has("The old job will be stopped")
	acctest.Equal(t, "the old job", p.Status(p.ID, p.ID), "stopped")
	p.WantStatus("running")
}

func TestAccIdentity_EnvironmentNeverRedirectsAJob(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.PlainJob)
	p.CreateNamespace(p.ID)
	p.Env = append(p.Env, "NOMAD_NAMESPACE="+p.ID)
	p.Apply()
	p.WantStatus("running")

	p.Env = append(p.Env, "NOMAD_REGION=elsewhere")
	p.PlanNothing()
	p.Edit(`rev = "1"`, `rev = "2"`)
	p.Apply()
	p.WantMeta("rev", "2")
	p.Destroy()
	p.WantStatus("stopped")
}

func TestAccIdentity_IDsThatNeedEscaping(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.PlainJob+"\n"+`
		data "nomad_job_count" "this" {
		  job_id     = var.id
		  depends_on = [nomad_job.this]
		}`)
	p.ID += "/a?b#c%2Fd+é@e"
	p.Set("id", p.ID)
	p.Apply()
	p.WantAttributes(lookup, "source", "live")
	p.Edit(`rev = "1"`, `rev = "2"`)
	p.Apply()
	p.WantMeta("rev", "2")
	p.Run("state", "rm", acctest.ThisJob)
	p.Run("import", acctest.ThisJob, p.ID+"@default")
	p.PlanNothing()
	p.Destroy()
	p.WantStatus("stopped")

	for _, id := range []string{"api/scale", "api/dispatch/payload", "a//b", ".."} {
		p.Set("id", id)
		p.Fail("plan").Has("Unusable job ID")
	}
	p.Set("id", p.ID+"-api")
	p.Plan()
}

func TestAccIdentity_ChangeCarriesCounts(t *testing.T) {
	t.Parallel()
	for _, unknown := range []bool{false, true} {
		for name, c := range map[string]struct {
			edit                    string
			newID, inOwn, stillHere bool
		}{
			"ID":        {edit: `id = "${var.id}-new"`, newID: true},
			"namespace": {edit: `namespace = "${var.id}"`, inOwn: true},
			"type":      {edit: `type = "batch"`, stillHere: true},
		} {
			t.Run(name+" unknown="+strconv.FormatBool(unknown), func(t *testing.T) {
				p := acctest.NewProject(t, acctest.Server, acctest.ScaledJob)
				p.CreateNamespace(p.ID)
				p.Apply()
				p.Scale("g", 6)

				p.Edit(`meta { rev = "1" }`, c.edit+"\n# when")
				if c.stillHere {
					p.Edit("${local.no_deployment}", "")
				}
				if unknown {
					p.Write("later.tf", `resource "terraform_data" "later" {}`)
					p.Edit("# when", "# ${terraform_data.later.id}")
				}
				saved := p.Plan()
				if c.stillHere && !unknown {
					saved.Does("delete create", acctest.ThisJob)
				} else {
					saved.Does("update", acctest.ThisJob)
				}
				if !unknown {
					saved.Has("will be stopped", `job "`+p.ID+`" in namespace "default"`)
				}
				if c.stillHere && unknown {
					saved.ApplyFails().Has("The job would have to be replaced")
					saved = p.Plan().Does("delete create", acctest.ThisJob)
				}
				saved.Apply()

				if c.stillHere {
					acctest.Equal(t, "the type", *p.Job().Type, "batch")
				} else {
					p.WantStatus("stopped")
				}
				if c.inOwn {
					p.Namespace = p.ID
				}
				if c.newID {
					p.ID += "-new"
				}
				p.WantStatus("running")
				p.WantCounts("g=6")
				p.WantAttributes(acctest.ThisJob, "id", p.ID)
				p.PlanNothing()
			})
		}
	}
}

func TestAccIdentity_PeriodicAndParameterizedCanBeToggled(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, batchJob)
	p.Apply()
	p.Edit(`meta { rev = "1" }`, `periodic { cron = "0 3 1 1 *" }`)
	p.Apply().Has("stopped and purged first")
	acctest.Equal(t, "periodic", p.Job().IsPeriodic(), true)

	p.Edit(`periodic { cron = "0 3 1 1 *" }`, `parameterized {}`)
	p.Apply()
	acctest.Equal(t, "parameterized", p.Job().IsParameterized(), true)
	p.PlanNothing()
}

func TestAccIdentity_InvalidNewJobLeavesTheOldOneRunning(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.PlainJob)
	p.Apply()
	p.Edit("count = 1", "count = -1")
	p.Edit(`meta { rev = "1" }`, `type = "system"`)

	// A blind plan leaves the check to the apply itself.
	p.ProviderFromResource()
	p.Plan().ApplyFails().Has("Nomad refuses the job")
	p.WantVersion(0)
	p.Edit(`type = "system"`, `id = "${var.id}-new"`)
	p.Plan("-replace=terraform_data.cluster").ApplyFails().Has("Nomad refuses the job")
	p.WantVersion(0)
}

func TestAccIdentity_OldJobCanBeLeftRunning(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.PlainJob)
	p.WithArguments("deregister_on_id_change = false")
	p.Apply()
	p.Edit(`job "${var.id}"`, `job "${var.id}-new"`)
	p.Edit(`group "g"`, `group "h"`)
	saved := p.Plan().Changes(acctest.ThisJob, "id: "+p.ID+" -> "+p.ID+"-new",
		"job: a second job starts, and the old one keeps running outside Terraform",
		"group[h]: added", "group[g]: removed")
	saved.Has("The old job will be left running").Lacks("-> null")
	saved.Apply().Has("The old job was left running")
	p.Destroy()
	p.WantStatus("running")
	acctest.Equal(t, "the new job", p.Status("", p.ID+"-new"), "stopped")
}

func TestAccIdentity_UnknownIDSaysThatTheOldJobMayStay(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.PlainJob)
	p.WithArguments("deregister_on_id_change = false")
	p.Apply()
	p.Write("name.tf", `resource "terraform_data" "name" { input = "${var.id}-new" }`)
	p.Edit(`job "${var.id}"`, `job "${terraform_data.name.output}"`)
	saved := p.Plan()
	saved.Has("The old job may be left running", "a second job starts").Lacks("-> null")
	saved.Apply().Has("The old job was left running")
	p.WantStatus("running")
}

func TestAccIdentity_Regions(t *testing.T) {
	p := acctest.NewProject(t, acctest.Own{Region: "east"}, acctest.ScaledJob+"\n"+`
		data "nomad_job_count" "this" {
		  job_id     = var.id
		  region     = nomad_job.this.region
		  depends_on = [nomad_job.this]
		}`)
	east := p.Nomad
	west := acctest.Own{Region: "west", Join: east}.Get(t)
	p.Apply()
	p.WantAttributes(acctest.ThisJob, "region", "east")
	p.Scale("g", 6)

	// The jobspec beats the provider block.
	p.Provider(`address = var.address`, `region = "east"`)
	p.Edit(`meta { rev = "1" }`, `region = "west"`)
	p.Apply().Has("The old job will be stopped")
	p.WantStatus("stopped")
	p.Nomad = west
	p.WantCounts("g=6")
	p.WantAttributes(lookup, "value", "6", "stopped", "false")
	p.PlanNothing()
	if p.ImportsByIdentity() {
		// The identity has followed the job, and finds it although the provider is set to another region.
		identity := string(p.State()[acctest.ThisJob].Identity)
		acctest.NewOutput(t, identity).Has(`"region": "west"`)
		p.Run("state", "rm", acctest.ThisJob)
		p.Write("import.tf", "import {\nto = nomad_job.this\nidentity = "+identity+"\n}")
		p.Apply().Has("1 imported, 0 added")
		p.Remove("import.tf")
		p.WantAttributes(acctest.ThisJob, "region", "west")
	}

	p.Scale("g", 8)
	p.Edit(`region = "west"`, "")
	p.Apply()
	p.WantStatus("stopped")
	p.Nomad = east
	p.WantStatus("running")
	p.WantCounts("g=8")
	p.PlanNothing()
}
