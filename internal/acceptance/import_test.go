package acceptance

import (
	"fmt"
	"testing"

	"github.com/hashicorp/nomad/api"
)

const importedJobspec = `
	variable "dcs" { type = list(string) }
	variable "note" {}
	job %q {
	  datacenters = var.dcs
	  meta { note = var.note }
	  group "g" {
	    count = 2
	    scaling { max = 9 }
	    restart { attempts = 0 }
	    ` + outsideTask + `
	  }
	}`

func (p *project) runForImport() {
	p.t.Helper()
	p.write("job.nomad", fmt.Sprintf(importedJobspec, p.id))
	p.nomadCLI("job", "run", "-detach", "-namespace="+p.namespace, `-var=dcs=["a","b"]`, "-var=note=hello", "job.nomad")
}

func TestAccImport_ByCommandPlansNothing(t *testing.T) {
	p := newProject(t, server, jobFromFile)
	p.withArguments(`hcl2 {` + "\n" + `vars = { dcs = jsonencode(["a", "b"]), note = "hello" }` + "\n}")
	p.runForImport()
	p.fail("import", this, "no-such-job").has("No such job")
	p.fail("import", this, p.id+"@").has("Invalid import ID")
	p.run("import", this, p.id)
	p.wantAttributes(this, "detach", "true", "deregister_on_destroy", "true", "preserve_counts", "false", "namespace", "default")
	p.planNothing()

	p.tamper(func(j *api.Job) { j.Meta["note"] = "edited" })
	p.plan().repairs("Meta: changed")
}

func TestAccImport_GeneratedConfigurationRestartsNothing(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		afterwards func(*project)
		generated  string
	}{
		"stored source": {func(*project) {}, "var.note"},
		"scaled": {func(p *project) {
			_, _, err := p.nomad.API.Jobs().Scale(p.id, "g", new(5), "", false, nil, p.writeOptions())
			check(p.t, err)
		}, "var.note"},
		"no source": {func(p *project) {
			live := p.job()
			p.purge()
			_, _, err := p.nomad.API.Jobs().Register(live, p.writeOptions())
			check(p.t, err)
		}, "TaskGroups"},
		"source of another version": {func(p *project) {
			p.tamper(func(j *api.Job) { j.Spreads = []*api.Spread{{Attribute: "${node.datacenter}", Weight: new(int8(50))}} })
		}, "Spreads"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, server, "")
			p.namespace = p.id
			p.createNamespace(p.namespace)
			p.runForImport()
			c.afterwards(p)
			before := p.job()

			p.write("import.tf", fmt.Sprintf("import {\nto = nomad_job.this\nid = \"%[1]s@%[1]s\"\n}", p.id))
			p.run("plan", "-generate-config-out=generated.tf")
			newOutput(t, p.read("generated.tf")).has(c.generated)
			p.apply().has("1 imported, 0 added, 0 changed").lacks("eprecated")
			p.wantVersion(*before.Version)
			p.planNothing()

			// The configuration must give the same job when it is next registered.
			p.stop()
			p.apply()
			before.TaskGroups[0].Count = p.job().TaskGroups[0].Count
			p.wantSameJob(before)
		})
	}
}

func TestAccImport_OwnJobspecForAJobWithoutASourceRestartsNothing(t *testing.T) {
	p := newProject(t, worker, scaledJob)
	p.apply()
	live := p.job()
	p.run("state", "rm", this)
	p.purge()
	_, _, err := p.nomad.API.Jobs().Register(live, nil)
	check(t, err)
	p.until("the job runs", func() bool { return len(p.running()) == 2 })
	before := p.running()

	p.write("import.tf", fmt.Sprintf("import {\nto = nomad_job.this\nid = %q\n}", p.id))
	p.apply().has("1 imported")
	p.awaitScheduler()
	equal(t, "the allocations", fmt.Sprint(p.running()), fmt.Sprint(before))
	p.planNothing()
}
