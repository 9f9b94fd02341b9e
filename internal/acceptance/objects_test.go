package acceptance

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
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
func wantObjects(p *acctest.Project, word string) {
	p.T.Helper()
	namespace, _, err := p.Nomad.API.Namespaces().Info("team", nil)
	acctest.Check(p.T, err)
	pool, _, err := p.Nomad.API.NodePools().Info("pool", nil)
	acctest.Check(p.T, err)
	variable, _, err := p.Nomad.API.Variables().Read("app/config", &api.QueryOptions{Namespace: "team"})
	acctest.Check(p.T, err)
	scheduler, _, err := p.Nomad.API.Operator().SchedulerGetConfiguration(nil)
	acctest.Check(p.T, err)
	acctest.Equal(p.T, "the objects",
		fmt.Sprintln(namespace.Description, namespace.Meta, namespace.Capabilities.EnabledTaskDrivers, pool.Description, variable.Items,
			scheduler.SchedulerConfig.SchedulerAlgorithm, scheduler.SchedulerConfig.PreemptionConfig.BatchSchedulerEnabled),
		fmt.Sprintf("%[1]s map[owner:%[1]s] [raw_exec] %[1]s map[word:%[1]s] spread true\n", word))
}

func editEveryObjectOutside(p *acctest.Project) {
	p.T.Helper()
	p.NomadCLI("namespace", "apply", "-description=outside", "team")
	_, err := p.Nomad.API.NodePools().Register(&api.NodePool{Name: "pool", Meta: map[string]string{"by": "outside"}}, nil)
	acctest.Check(p.T, err)
	p.NomadCLI("var", "put", "-force", "-namespace=team", "app/config", "word=outside")
	p.NomadCLI("operator", "scheduler", "set-config", "-scheduler-algorithm=binpack", "-reject-job-registration=true")
}

func TestAccObjects_LifeDriftAndImport(t *testing.T) {
	p := acctest.NewProject(t, acctest.Own{}, everyObject)
	p.Apply()
	wantObjects(p, "one")
	p.PlanNothing()
	p.Edit(`"one"`, `"two"`)
	p.Apply()
	wantObjects(p, "two")

	editEveryObjectOutside(p)
	p.Apply().Has("0 to add, 4 to change")
	wantObjects(p, "two")
	scheduler, _, err := p.Nomad.API.Operator().SchedulerGetConfiguration(nil)
	acctest.Check(t, err)
	acctest.Equal(t, "a setting that Terraform does not cover", scheduler.SchedulerConfig.RejectJobRegistration, true)

	p.NomadCLI("node", "pool", "delete", "pool")
	p.Apply().Has("1 to add, 0 to change")

	for address, id := range objectIDs {
		p.WantAttributes(address, "id", id)
		p.Run("state", "rm", address)
	}
	p.Fail("import", "nomad_namespace.this", "no-such-namespace").Has("There is nothing to import")
	for address, id := range objectIDs {
		p.Run("import", address, id)
	}
	p.PlanNothing()

	p.Edit(`description = "two"`, "")
	p.Edit(`capabilities { enabled_task_drivers = ["raw_exec"] }`, "")
	p.Apply().Has("2 to change")
	p.PlanNothing()

	p.Destroy()
	acctest.Equal(t, "what is left",
		p.NomadCLI("namespace", "list", "-t", "{{len .}}")+p.NomadCLI("node", "pool", "list", "-t", "{{len .}}"), "1\n2\n")
}

func TestAccObjects_OneApplyFillsAReplacedCluster(t *testing.T) {
	p := acctest.NewProject(t, acctest.Own{}, everyObject+acctest.PlainJob)
	p.WithArguments("namespace = nomad_namespace.this.name")
	p.Edit(`meta { rev = "1" }`, `node_pool = "${nomad_node_pool.this.name}"`)
	p.ProviderFromResource()
	p.Apply()

	p.Proxy.Requests()
	p.Apply("-replace=terraform_data.cluster")
	p.WantNoRequests("^(PUT|DELETE)")

	p.ReplaceCluster()
	saved := p.PlanDuringOutage()
	saved.WarnsOnceOfOutage().Has("0 to add, 5 to change, 0 to destroy")
	saved.Apply()
	wantObjects(p, "one")
	acctest.Equal(t, "the job", p.Status("team", p.ID), "running")
	p.PlanNothing()

	p.ReplaceCluster()
	p.Apply("-replace=terraform_data.cluster")
	wantObjects(p, "one")

	editEveryObjectOutside(p)
	p.Proxy.Requests()
	p.Apply("-replace=terraform_data.cluster").Has("Changed outside Terraform")
	p.WantNoRequests("^(PUT|DELETE)")
	p.Plan().Has("4 to change")
}

func TestAccObjects_DeleteWaitsForJobsToStop(t *testing.T) {
	p := acctest.NewProject(t, acctest.Worker, acctest.WatchedJob+`
		resource "nomad_namespace" "this" { name = var.id }`)
	p.Namespace = p.ID
	p.Edit("detach = false", "namespace = nomad_namespace.this.name")
	p.Edit(`driver = "raw_exec"`, "driver = \"raw_exec\"\nshutdown_delay = \"3s\"")
	p.Write("pool.tf", `
		resource "nomad_node_pool" "this" {
		  name = var.id
		  timeouts { delete = "1s" }
		}`)
	p.Apply()
	p.Until("the job runs", func() bool { return len(p.Running()) == 1 })

	p.Write("outside.nomad", fmt.Sprintf("job \"%[1]s-outside\" {\nnode_pool = %[1]q\ngroup \"g\" {%s\n}\n}", p.ID, acctest.OutsideTask))
	p.NomadCLI("job", "run", "-detach", "outside.nomad")
	p.Fail(tfcli.Destroy...).Has("is still in use after 1s")
	acctest.Equal(t, "the namespace is in state", p.InState("nomad_namespace.this"), false)

	p.JustBefore("^DELETE /v1/node/pool", func() { _, _, _ = p.Nomad.API.Jobs().Deregister(p.ID+"-outside", false, nil) })
	p.Destroy()
}

func TestAccObjects_WriteOnlyVariable(t *testing.T) {
	const marker = "m4rk3r"
	p := acctest.NewProject(t, acctest.Server, `
		variable "secret" { ephemeral = true }
		resource "nomad_variable" "this" {
		  path             = var.id
		  items_wo         = jsonencode({ password = var.secret })
		  items_wo_version = 1
		}`)
	p.Trace()
	password := func() string { return p.NomadCLI("var", "get", "-item=password", p.ID) }
	p.Set("secret", marker+"-1")
	p.Plan().Apply()
	p.Set("secret", marker+"-2")
	p.PlanNothing()
	acctest.Equal(t, "the item", password(), marker+"-1")

	p.Edit("version = 1", "version = 2")
	p.Apply()
	acctest.Equal(t, "the item", password(), marker+"-2")

	p.NomadCLI("var", "put", "-force", p.ID, "password="+marker+"-outside")
	p.Plan().Does("update", "nomad_variable.this").Apply()
	acctest.Equal(t, "the item", password(), marker+"-2")
	p.PlanNothing()
	p.EverythingKept().Lacks(marker)
}

func TestAccObjects_InARegionThatIsNotTheAuthoritativeOne(t *testing.T) {
	t.Parallel()
	home := acctest.Own{ACL: true, Region: "home", Authoritative: "home"}.Get(t)
	away := acctest.Own{ACL: true, Region: "away", Authoritative: "home", Join: home}.Get(t)
	p := acctest.ProjectOn(t, away, `
		resource "nomad_namespace" "this" {
		  count       = 5
		  name        = "team-${count.index}"
		  description = "one"
		}
		resource "nomad_node_pool" "this" {
		  count       = 4
		  name        = "pool-${count.index}"
		  description = "one"
		}`+acctest.PlainJob)
	p.WithArguments("namespace = nomad_namespace.this[4].name")
	p.Edit(`meta { rev = "1" }`, `node_pool = "${nomad_node_pool.this[3].name}"`)
	p.UseToken(devnomad.RootToken)
	settles := func(words string, out acctest.Output) {
		t.Helper()
		out.Lacks("could not be read back")
		listed := ""
		for _, region := range []string{"home", "away"} {
			listed += p.NomadCLI("namespace", "list", "-region="+region, "-t", "{{range .}}{{.Description}} {{end}}")
			listed += p.NomadCLI("node", "pool", "list", "-region="+region, "-t", "{{range .}}{{.Description}} {{end}}")
		}
		acctest.Equal(t, "the objects of both regions", fmt.Sprint(strings.Count(listed, "one "), strings.Count(listed, "two ")), words)
	}
	settles("18 0", p.Apply())
	p.PlanNothing()
	p.Edit(`"one"`, `"two"`)
	settles("0 18", p.Apply())
	p.PlanNothing()
	settles("0 18", p.Apply("-replace=nomad_namespace.this[0]", "-replace=nomad_node_pool.this[0]"))
	p.PlanNothing()
	settles("0 0", p.Destroy())
}
