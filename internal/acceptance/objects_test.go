package acceptance

import (
	"fmt"
	"testing"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tfcli"
)

const everyObject = `
	resource "nomad_namespace" "this" {
	  name        = "team"
	  description = "one"
	  meta        = { owner = "one" }
	  capabilities { enabled_task_drivers = ["raw_exec"] }
	}

	resource "nomad_node_pool" "this" {
	  name        = "pool"
	  description = "one"
	}

	resource "nomad_variable" "this" {
	  path      = "app/config"
	  namespace = nomad_namespace.this.name
	  items     = { word = "one" }
	}

	resource "nomad_scheduler_config" "this" {
	  scheduler_algorithm = "spread"
	  preemption_config   = { batch_scheduler_enabled = true }
	}`

var objectIDs = map[string]string{
	"nomad_namespace.this": "team", "nomad_node_pool.this": "pool", "nomad_variable.this": "app/config@team",
	"nomad_scheduler_config.this": "nomad-scheduler-configuration-global",
}

// wantObjects checks what everyObject describes, with word in place of "one".
func (p *project) wantObjects(word string) {
	p.t.Helper()
	namespace, _, err := p.nomad.API.Namespaces().Info("team", nil)
	check(p.t, err)
	pool, _, err := p.nomad.API.NodePools().Info("pool", nil)
	check(p.t, err)
	variable, _, err := p.nomad.API.Variables().Read("app/config", &api.QueryOptions{Namespace: "team"})
	check(p.t, err)
	scheduler, _, err := p.nomad.API.Operator().SchedulerGetConfiguration(nil)
	check(p.t, err)
	equal(p.t, "the objects",
		fmt.Sprintln(namespace.Description, namespace.Meta, namespace.Capabilities.EnabledTaskDrivers, pool.Description, variable.Items,
			scheduler.SchedulerConfig.SchedulerAlgorithm, scheduler.SchedulerConfig.PreemptionConfig.BatchSchedulerEnabled),
		fmt.Sprintf("%[1]s map[owner:%[1]s] [raw_exec] %[1]s map[word:%[1]s] spread true\n", word))
}

func (p *project) editEveryObjectOutside() {
	p.t.Helper()
	p.nomadCLI("namespace", "apply", "-description=outside", "team")
	_, err := p.nomad.API.NodePools().Register(&api.NodePool{Name: "pool", Meta: map[string]string{"by": "outside"}}, nil)
	check(p.t, err)
	p.nomadCLI("var", "put", "-force", "-namespace=team", "app/config", "word=outside")
	p.nomadCLI("operator", "scheduler", "set-config", "-scheduler-algorithm=binpack", "-reject-job-registration=true")
}

func TestAccObjects_LifeDriftAndImport(t *testing.T) {
	p := newProject(t, own{}, everyObject)
	p.apply()
	p.wantObjects("one")
	p.planNothing()
	p.edit(`"one"`, `"two"`)
	p.apply()
	p.wantObjects("two")

	p.editEveryObjectOutside()
	p.apply().has("0 to add, 4 to change")
	p.wantObjects("two")
	scheduler, _, err := p.nomad.API.Operator().SchedulerGetConfiguration(nil)
	check(t, err)
	equal(t, "a setting that Terraform does not cover", scheduler.SchedulerConfig.RejectJobRegistration, true)

	p.nomadCLI("node", "pool", "delete", "pool")
	p.apply().has("1 to add, 0 to change")

	for address, id := range objectIDs {
		p.wantAttributes(address, "id", id)
		p.run("state", "rm", address)
	}
	p.fail("import", "nomad_namespace.this", "no-such-namespace").has("non-existent")
	for address, id := range objectIDs {
		p.run("import", address, id)
	}
	p.planNothing()

	p.edit(`description = "two"`, "")
	p.edit(`capabilities { enabled_task_drivers = ["raw_exec"] }`, "")
	p.apply().has("2 to change")
	p.planNothing()

	p.destroy()
	equal(t, "what is left", p.nomadCLI("namespace", "list", "-t", "{{len .}}")+p.nomadCLI("node", "pool", "list", "-t", "{{len .}}"), "1\n2\n")
}

func TestAccObjects_OneApplyFillsAReplacedCluster(t *testing.T) {
	p := newProject(t, own{}, everyObject+plainJob)
	p.withArguments("namespace = nomad_namespace.this.name")
	p.edit(`meta { rev = "1" }`, `node_pool = "${nomad_node_pool.this.name}"`)
	p.providerFromResource()
	p.apply()

	p.proxy.Requests()
	p.apply("-replace=terraform_data.cluster")
	p.wantNoRequests("^(PUT|DELETE)")

	p.replaceCluster()
	p.proxy.Down()
	saved := p.plan()
	saved.warnsOnceOfOutage().has("0 to add, 5 to change, 0 to destroy")
	check(t, p.proxy.Up())
	saved.apply()
	p.wantObjects("one")
	equal(t, "the job", p.status("team", p.id), "running")
	p.planNothing()

	p.replaceCluster()
	p.apply("-replace=terraform_data.cluster")
	p.wantObjects("one")

	p.editEveryObjectOutside()
	p.proxy.Requests()
	p.apply("-replace=terraform_data.cluster").has("Changed outside Terraform")
	p.wantNoRequests("^(PUT|DELETE)")
	p.plan().has("4 to change")
}

func TestAccObjects_DeleteWaitsForJobsToStop(t *testing.T) {
	p := newProject(t, worker, watchedJob+`
		resource "nomad_namespace" "this" { name = var.id }`)
	p.namespace = p.id
	p.edit("detach = false", "namespace = nomad_namespace.this.name")
	p.edit(`driver = "raw_exec"`, "driver = \"raw_exec\"\nshutdown_delay = \"3s\"")
	p.write("pool.tf", `
		resource "nomad_node_pool" "this" {
		  name = var.id
		  timeouts { delete = "1s" }
		}`)
	p.apply()
	p.until("the job runs", func() bool { return len(p.running()) == 1 })

	p.write("outside.nomad", fmt.Sprintf("job \"%[1]s-outside\" {\nnode_pool = %[1]q\ngroup \"g\" {%s\n}\n}", p.id, outsideTask))
	p.nomadCLI("job", "run", "-detach", "outside.nomad")
	p.fail(tfcli.Destroy...).has("is still in use after 1s")
	equal(t, "the namespace is in state", p.inState("nomad_namespace.this"), false)

	p.justBefore("^DELETE /v1/node/pool", func() { _, _, _ = p.nomad.API.Jobs().Deregister(p.id+"-outside", false, nil) })
	p.destroy()
}

func TestAccObjects_RenameWithoutMovedKeepsTheObject(t *testing.T) {
	p := newProject(t, server, `
		resource "nomad_variable" "old" {
		  path  = var.id
		  items = { a = "b" }
		}`)
	p.apply()
	p.edit(`"old"`, `"new"`)
	p.apply()
	p.planNothing()
}

func TestAccObjects_WriteOnlyVariable(t *testing.T) {
	const marker = "m4rk3r"
	p := newProject(t, server, `
		variable "secret" { ephemeral = true }
		resource "nomad_variable" "this" {
		  path             = var.id
		  items_wo         = jsonencode({ password = var.secret })
		  items_wo_version = 1
		}`)
	p.Env = append(p.Env, "TF_LOG=trace", "TF_LOG_PATH=trace.log")
	password := func() string { return p.nomadCLI("var", "get", "-item=password", p.id) }
	p.set("secret", marker+"-1")
	p.plan().apply()
	p.set("secret", marker+"-2")
	p.planNothing()
	equal(t, "the item", password(), marker+"-1")

	p.edit("version = 1", "version = 2")
	p.apply()
	equal(t, "the item", password(), marker+"-2")

	p.nomadCLI("var", "put", "-force", p.id, "password="+marker+"-outside")
	p.plan().does("update", "nomad_variable.this").apply()
	equal(t, "the item", password(), marker+"-2")
	p.planNothing()
	p.everythingKept().lacks(marker)
}
