package acceptance

import (
	"strconv"
	"strings"
	"testing"
)

func TestAccIdentity_NamespaceArgument(t *testing.T) {
	p := newProject(t, server, plainJob)
	p.createNamespace(p.id)
	p.withArguments("namespace = var.id")
	p.apply()
	equal(t, "the job in its namespace", p.status(p.id, p.id), "running")
	p.wantStatus("missing")
	p.planNothing()

	p.edit(`meta { rev = "1" }`, `namespace = "other"`)
	p.fail("plan").has("Conflicting namespaces")

	p.edit(`namespace = "other"`, `meta { rev = "1" }`)
	p.edit("namespace = var.id", "")
	p.apply().has("The old job will be stopped")
	equal(t, "the old job", p.status(p.id, p.id), "stopped")
	p.wantStatus("running")
}

func TestAccIdentity_EnvironmentNeverRedirectsAJob(t *testing.T) {
	p := newProject(t, server, plainJob)
	p.createNamespace(p.id)
	p.Env = append(p.Env, "NOMAD_NAMESPACE="+p.id)
	p.apply()
	p.wantStatus("running")

	p.Env = append(p.Env, "NOMAD_REGION=elsewhere")
	p.planNothing()
	p.edit(`rev = "1"`, `rev = "2"`)
	p.apply()
	p.wantMeta("rev", "2")
	p.destroy()
	p.wantStatus("stopped")
}

func TestAccIdentity_IDsThatNeedEscaping(t *testing.T) {
	p := newProject(t, server, plainJob+"\n"+`
		data "nomad_job_count" "this" {
		  job_id     = var.id
		  depends_on = [nomad_job.this]
		}`)
	p.id += "/a?b#c%2Fd+é@e"
	p.set("id", p.id)
	p.apply()
	p.wantAttributes(lookup, "source", "live")
	p.edit(`rev = "1"`, `rev = "2"`)
	p.apply()
	p.wantMeta("rev", "2")
	p.run("state", "rm", this)
	p.run("import", this, p.id+"@default")
	p.planNothing()
	p.destroy()
	p.wantStatus("stopped")

	for _, id := range []string{"api/scale", "a//b", ".."} {
		p.set("id", id)
		p.fail("plan").has("Unusable job ID")
	}
}

func TestAccIdentity_ChangeHappensInPlaceAndCarriesCounts(t *testing.T) {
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
				p := newProject(t, server, scaledJob)
				p.createNamespace(p.id)
				p.apply()
				p.scale("g", 6)

				p.edit(`meta { rev = "1" }`, c.edit+"\n# when")
				if c.stillHere {
					p.edit("${local.no_deployment}", "")
				}
				if unknown {
					p.write("later.tf", `resource "terraform_data" "later" {}`)
					p.edit("# when", "# ${terraform_data.later.id}")
				}
				saved := p.plan().does("update", this)
				if !unknown {
					saved.has("will be stopped", `job "`+p.id+`" in namespace "default"`)
				}
				saved.apply()

				if c.stillHere {
					equal(t, "the type", *p.job().Type, "batch")
				} else {
					p.wantStatus("stopped")
				}
				if c.inOwn {
					p.namespace = p.id
				}
				if c.newID {
					p.id += "-new"
				}
				p.wantStatus("running")
				p.wantCounts("g=6")
				p.wantAttributes(this, "id", p.id)
				p.planNothing()
			})
		}
	}
}

func TestAccIdentity_PeriodicAndParameterizedCanBeToggled(t *testing.T) {
	p := newProject(t, server, batchJob)
	p.apply()
	p.edit(`meta { rev = "1" }`, `periodic { cron = "0 3 1 1 *" }`)
	p.apply().has("stopped and purged first")
	equal(t, "periodic", p.job().IsPeriodic(), true)

	p.edit(`periodic { cron = "0 3 1 1 *" }`, `parameterized {}`)
	p.apply()
	equal(t, "parameterized", p.job().IsParameterized(), true)
	p.planNothing()
}

func TestAccIdentity_InvalidNewJobLeavesTheOldOneRunning(t *testing.T) {
	p := newProject(t, server, plainJob)
	p.apply()
	p.write("later.tf", `resource "terraform_data" "later" {}`)
	p.edit("count = 1", "count = -1 # ${terraform_data.later.id}")
	p.edit(`meta { rev = "1" }`, `type = "system"`)
	p.plan("-replace=terraform_data.later").applyFails().has("Nomad refuses the job")
	p.wantVersion(0)

	// A blind plan leaves the check to the apply itself.
	p.providerFromResource()
	p.plan().applyFails().has("Nomad refuses the job")
	p.wantVersion(0)
	p.edit(`type = "system"`, `id = "${var.id}-new"`)
	p.plan("-replace=terraform_data.cluster").applyFails().has("Nomad refuses the job")
	p.wantVersion(0)
}

func TestAccIdentity_OldJobCanBeLeftRunning(t *testing.T) {
	p := newProject(t, server, plainJob)
	p.withArguments("deregister_on_id_change = false")
	p.apply()
	p.edit(`job "${var.id}"`, `job "${var.id}-new"`)
	p.apply().has("The old job will be left running", "The old job was left running")
	p.destroy()
	p.wantStatus("running")
	equal(t, "the new job", p.status("", p.id+"-new"), "stopped")
}

func TestAccIdentity_Regions(t *testing.T) {
	p := newProject(t, own{Region: "east"}, scaledJob+"\n"+`
		data "nomad_job_count" "this" {
		  job_id     = var.id
		  region     = nomad_job.this.region
		  depends_on = [nomad_job.this]
		}`)
	east := p.nomad
	west := own{Region: "west", Join: east}.get(t)
	p.apply()
	p.wantAttributes(this, "region", "east")
	p.scale("g", 6)

	// The jobspec beats the provider block.
	p.provider(`address = var.address`, `region = "east"`)
	p.edit(`meta { rev = "1" }`, `region = "west"`)
	p.apply().has("The old job will be stopped")
	p.wantStatus("stopped")
	p.nomad = west
	p.wantCounts("g=6")
	p.wantAttributes(lookup, "value", "6", "stopped", "false")
	p.planNothing()

	p.scale("g", 8)
	p.edit(`region = "west"`, "")
	p.apply()
	p.wantStatus("stopped")
	p.nomad = east
	p.wantStatus("running")
	p.wantCounts("g=8")
	p.planNothing()
}

func TestAccIdentity_ShiftingIDsStopNoJobAndLowerNoCount(t *testing.T) {
	t.Parallel()
	for _, order := range [][2]string{{"first", "second"}, {"second", "first"}} {
		t.Run(order[0]+" goes first", func(t *testing.T) {
			first := strings.NewReplacer(`"this"`, `"first"`, `job "${var.id}"`, `job "${var.id}-a"`).Replace(scaledJob)
			p := newProject(t, server, first+strings.Replace(scaledJob, `"this"`, `"second"`, 1))
			p.edit(`"`+order[1]+`" {`, `"`+order[1]+`" {`+"\ndepends_on = [nomad_job."+order[0]+"]")
			p.apply()
			p.scale("g", 9)

			p.edit(`job "${var.id}" {`, `job "${var.id}-c" {`)
			p.edit(`job "${var.id}-a" {`, `job "${var.id}" {`)
			p.apply()
			p.wantStatus("running")
			p.wantCounts("g=9")
			equal(t, "the jobs at either end", p.status("", p.id+"-a")+" "+p.status("", p.id+"-c"), "stopped running")
			p.planNothing()
		})
	}
}
