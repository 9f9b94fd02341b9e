package node_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/manual"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tfcli"
)

const drainedNode = `
	resource "nomad_node" "this" {
	  name = "old"
	  drain {}
	}`

func TestAccDrain_EndsWhenTheNodeIsEmptyAndItsServicesRun(t *testing.T) {
	p := acctest.NewProject(t, acctest.Own{ACL: true}, drainedNode)
	old := p.StartMachine("old", `host_volume "data" { path = "/tmp" }`)
	runService(p, "single", 1, 10, "")
	runService(p, "pair", 2, 10, "")
	runOfType(p, "agent", "system", "3600")
	runOfType(p, "report", "batch", "3600")
	p.StartMachine("next", "")
	p.Edit("drain {}", `drain { deadline = "8s" }`)
	p.UseToken(p.Token(string(manual.Pages[manual.Resources]["nomad_node"].Apply)))
	p.Apply()
	saved := p.Plan("-destroy")
	saved.Has("This plan drains nodes", `Moving to other nodes: 3 allocations of job "pair", job "single"`,
		`An outage: group "g" of job "single"`, `within 8s: job "report"`, `host volume "data"`).
		Lacks(`An outage: group "g" of job "pair"`, `"agent"`, "empties")
	saved.Apply()
	wantNode(p, old, "ineligible", 0)
	for id, count := range map[string]int{"single": 1, "pair": 2} {
		p.ID = id
		acctest.Equal(t, "allocations of "+id, len(p.Running()), count)
	}
}

const twoNodes = `
	resource "nomad_node" "this" {
	  for_each = toset(["a", "b"])
	  name     = each.key
	  drain {}
	}`

func TestAccDrain_NodesThatGoTogetherPassNoWorkToEachOther(t *testing.T) {
	p := acctest.NewProject(t, acctest.Own{}, twoNodes)
	a := p.StartMachine("a", "")
	runService(p, "web", 1, 10, "affinity {\nattribute = \"${node.unique.name}\"\nvalue = \"b\"\nweight = 100\n}")
	b, next := p.StartMachine("b", ""), p.StartMachine("next", "")
	p.Apply()
	// The service would rather go to b, whose requests are slow.
	p.Proxy.Inject(devnomad.Delay(4 * time.Second).On("^POST /v1/node/" + b.NodeID))
	p.Destroy()
	wantNode(p, a, "ineligible", 0)
	wantNode(p, next, "eligible", 1)
	acctest.Equal(t, "allocations that b ever had", len(acctest.Answer(p.Nomad.API.Nodes().Allocations(b.NodeID, nil))(t)), 0)
}

func TestAccDrain_TeardownGoesAheadWithoutWaitingForTheDeadline(t *testing.T) {
	p := acctest.NewProject(t, acctest.Own{}, twoNodes)
	a, b := p.StartMachine("a", ""), p.StartMachine("b", "")
	p.StartMachine("of-another-pool", `node_pool = "gpu"`)
	runService(p, "web", 4, 10, `spread { attribute = "${node.unique.id}" }`)
	p.Edit("drain {}", "drain {}\n"+`timeouts { delete = "80s" }`)
	p.Apply()
	p.Destroy().Has(`This empties node pool "default"`, `Stopping, unless another pool can take them`, "The drain has left work without a place")
	wantNode(p, a, "ineligible", 0)
	wantNode(p, b, "ineligible", 0)
}

func TestAccDrain_NothingMovesTheDeadlineAndOnlyACancelFails(t *testing.T) {
	p := acctest.NewProject(t, acctest.Own{}, drainedNode)
	old := p.StartMachine("old", "")
	runOfType(p, "report", "batch", "3600")
	p.Edit("drain {}", "drain {}\n"+`timeouts { delete = "1s" }`)
	p.Apply()
	p.Proxy.Inject(devnomad.Fault(devnomad.ResetAfter).Nth(1).On("/drain"))
	p.Fail(tfcli.Destroy...).Has("The drain did not finish in time", "still runs report.g[0]")
	p.WantDrainEvents(old.NodeID, "Node drain strategy set")
	deadline := p.Node(old.NodeID).DrainStrategy.ForceDeadline

	p.Edit(`"1s"`, `"80s"`)
	p.Apply()
	p.Plan("-destroy")
	interruptAt(p, "/v1/evaluations", "apply", acctest.SavedPlan).Has("The drain was interrupted")
	p.WantDrainEvents(old.NodeID, "Node drain strategy set")
	acctest.Equal(t, "the deadline", p.Node(old.NodeID).DrainStrategy.ForceDeadline, deadline)

	saved := p.Plan("-destroy")
	p.JustAfter("/v1/evaluations", func() { p.NomadCLI("node", "drain", "-disable", "-yes", old.NodeID) })
	saved.ApplyFails().Has("The drain was cancelled")
	wantNode(p, old, "eligible", 1)

	// The machine dies while its batch job is waited for.
	p.JustAfter("/drain", old.Kill)
	p.Destroy()
	acctest.Equal(t, "the node", p.Node(old.NodeID).Status, "down")
}

// Nomad does not notice by itself that such a node has become empty.
func TestAccDrain_EndsWithTheLastJobThatWasStopping(t *testing.T) {
	p := acctest.NewProject(t, acctest.Own{}, drainedNode)
	old := p.StartMachine("old", "")
	p.Edit("drain {}", "drain {}\n"+`timeouts { delete = "60s" }`)
	p.Apply()
	runService(p, "slow", 1, 10, `shutdown_delay = "8s"`)
	saved := p.Plan("-destroy")
	runOfType(p, "sweep", "sysbatch", "6")
	p.ID = "slow"
	p.Stop()
	saved.Apply()
	wantNode(p, old, "ineligible", 0)
}

func TestAccDrain_SystemJobsAndPluginsGoLastAtTheDeadline(t *testing.T) {
	t.Parallel()
	const plugin = `csi_plugin {
		id             = "none"
		type           = "monolith"
		health_timeout = "10m"
	}`
	for name, last := range map[string]string{
		"a system job":               "type = \"system\"\ngroup \"g\" {\n" + sleeper(10, "3600") + "\n}",
		"a plugin that is a service": strings.Replace(sleepingGroup(1, 10, ""), "logs", plugin+"\nlogs", 1),
	} {
		t.Run(name, func(t *testing.T) {
			p := acctest.NewProject(t, acctest.Own{}, strings.Replace(drainedNode, "drain {}", `drain { deadline = "1s" }`, 1))
			old := p.StartMachine("old", "")
			p.Apply()
			runService(p, "web", 2, 10, `shutdown_delay = "3s"`)
			runOfType(p, "report", "batch", "3600")
			p.ID = "last"
			p.RunOutside(last)
			p.Until("it is placed", func() bool { return len(allocationsOf(p, "last")) == 1 })
			p.Destroy()
			wantNode(p, old, "ineligible", 0)
			lastStop := acctest.Answer(p.Nomad.API.Allocations().Info(allocationsOf(p, "last")[0].ID, nil))(t).AllocModifyIndex
			for _, a := range append(allocationsOf(p, "web"), allocationsOf(p, "report")...) {
				acctest.Equal(t, a.Name+" had ended before that was told to stop", a.ModifyIndex < lastStop, true)
			}
		})
	}
}

func TestAccDrain_DisconnectedNodeWithWorkThatIsNotReplaced(t *testing.T) {
	p := acctest.NewProject(t, acctest.Own{Config: devnomad.QuickHeartbeats, Since: "1.8"}, drainedNode)
	old := p.StartMachine("old", "")
	runService(p, "web", 1, 10, "disconnect {\nlost_after = \"1h\"\nreplace = false\n}")
	next := p.StartMachine("next", "")
	p.Apply()
	old.Kill()
	p.Until("it is disconnected", func() bool { return allocationsOf(p, "web")[0].ClientStatus == "unknown" })
	purge := "/v1/node/" + old.NodeID + "/purge"
	p.Fail(tfcli.Destroy...).Has("The node cannot be drained while it is away", "web.g[0]", "nomad operator api -X PUT "+purge)
	p.NomadCLI("operator", "api", "-X", "PUT", purge)
	p.Destroy()
	p.Until("the work runs", func() bool { return p.RunningOn(next.NodeID) == 1 })
}

func TestAccDrain_TokenHasToSeeAllJobsAndToPlan(t *testing.T) {
	p := acctest.NewProject(t, acctest.Own{ACL: true}, drainedNode)
	old := p.StartMachine("old", "")
	p.CreateNamespace("prod")
	p.ID, p.Namespace = "web", "prod"
	p.RunOutside(`namespace = "prod"` + sleepingGroup(1, 10, ""))
	awaitHealthy(p, "web", 1)
	next := p.StartMachine("next", "")
	useRules := func(rules string) { p.UseToken(p.Token(`node { policy = "write" }` + "\n" + rules)) }
	const ownRule = `
		namespace "*" { policy = "read" }
		namespace "prod" {
		  capabilities = [%s]
		  variables {
		    path "*" { capabilities = ["read"] }
		  }
		}`
	useRules(`namespace "default" { policy = "read" }`)
	p.Apply()
	p.Fail(tfcli.Destroy...).Has("The token cannot see all jobs", `read-job in namespace "*"`)
	useRules(fmt.Sprintf(ownRule, ""))
	p.Fail(tfcli.Destroy...).Has("Error: The token cannot see all jobs", `The rule namespace "prod" of policy`)
	useRules(fmt.Sprintf(ownRule, `"read-job"`))
	p.Fail(tfcli.Destroy...).Has("Room for the node's work cannot be proved", `plan-job or submit-job in namespace "prod"`)
	wantNode(p, old, "eligible", 1)
	p.WantDrainEvents(old.NodeID, "")

	useRules(fmt.Sprintf(ownRule, `"read-job", "submit-job"`))
	p.Destroy()
	wantNode(p, next, "eligible", 1)
}

func TestAccDrain_Action(t *testing.T) {
	example, err := os.ReadFile("../../../examples/actions/nomad_node_drain/action.tf")
	acctest.Check(t, err)
	p := acctest.NewProject(t, acctest.Own{ACL: true}, string(example)).WithActions()
	const invoke = "-invoke=action.nomad_node_drain.example"
	old := p.StartMachine("worker-1", "")
	runService(p, "web", 1, 10, `
		task "first" {
		  driver = "raw_exec"
		  lifecycle { hook = "prestart" }
		  config {
		    command = "/bin/sleep"
		    args    = ["7"]
		  }
		}`)
	runOfType(p, "agent", "system", "3600")
	next := p.StartMachine("next", "")
	p.UseToken(p.Token(string(manual.Pages[manual.Actions]["nomad_node_drain"].Use)))
	p.Apply(invoke).Has("still runs web.g[0]", "is drained")
	wantNode(p, old, "ineligible", 1)
	p.ID = "web"
	replacement := acctest.Answer(p.Nomad.API.Allocations().Info(p.Running()[0], nil))(t)
	acctest.Equal(t, "the replacement's main task", replacement.TaskStates["t"].State, "running")
	p.Apply(invoke)
	p.WantDrainEvents(old.NodeID, devnomad.OneDrain)
	p.Edit("worker-1", "next")
	p.Fail("apply", "-auto-approve", invoke).Has("The drain would empty a node pool")
	wantNode(p, next, "eligible", 2)

	p.Write("main.tf", strings.Replace(string(example), "worker-1", "wroker-1", 1))
	p.Fail("apply", "-auto-approve", invoke).Has("No node matches")
	p.Edit("wroker-1", "worker-1")
	p.Apply(invoke)
}
