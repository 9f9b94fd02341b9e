package node_test

import (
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
	p.UseToken(p.Token(`node { policy = "write" }` + "\n" + `namespace "default" { policy = "read" }`))
	p.Apply()
	p.Fail(tfcli.Destroy...).Has("The token cannot see all jobs")
	wantNode(p, old, "eligible", 5)

	p.UseToken(p.Token(string(manual.Pages[manual.Resources]["nomad_node"].Apply)))
	saved := p.Plan("-destroy")
	saved.Has("This plan drains nodes", `starts: group "g" of job "single"`, `within 8s: job "report"`, `host volume "data"`).
		Lacks(`"pair"`, `"agent"`)
	saved.Apply()
	wantNode(p, old, "ineligible", 0)
	for id, count := range map[string]int{"single": 1, "pair": 2} {
		p.ID = id
		acctest.Equal(t, "allocations of "+id, len(p.Running()), count)
	}
}

func TestAccDrain_WithoutRoomTheWorkComesBack(t *testing.T) {
	t.Parallel()
	// Nomad completes the drain of a group of one, and waits for the deadline with a larger one.
	for name, count := range map[string]int{"one": 1, "two": 2} {
		t.Run(name, func(t *testing.T) {
			p := acctest.NewProject(t, acctest.Own{}, drainedNode)
			old := p.StartMachine("old", "")
			runService(p, "large", count, 3000, "")
			p.StartMachine("small", "reserved { memory = 7000 }")
			p.Apply()
			p.Fail(tfcli.Destroy...).Has("has no room elsewhere", `job "large"`, "memory is exhausted on 1 node")
			acctest.Equal(t, "in state", p.InState(thisNode), true)
			p.Until("the work is back", func() bool { return len(p.Running()) == count })
			wantNode(p, old, "eligible", count)

			if count == 1 {
				roomy := p.StartMachine("roomy", "")
				p.Destroy()
				wantNode(p, roomy, "eligible", 1)
			} else {
				p.Edit("drain {}", `drain { on_no_room = "proceed" }`)
				p.Apply()
				p.Destroy().Has("The drain has left work without a place")
			}
			wantNode(p, old, "ineligible", 0)
		})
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
	p.Destroy().Has("The drain has left work without a place")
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
	deadline := p.Node(old.NodeID).DrainStrategy.ForceDeadline

	p.Edit(`"1s"`, `"80s"`)
	p.Apply()
	p.Plan("-destroy")
	interruptAt(p, "/v1/evaluations", "apply", acctest.SavedPlan).Has("The drain was interrupted")
	acctest.Equal(t, "the deadline", p.Node(old.NodeID).DrainStrategy.ForceDeadline, deadline)
	p.WantDrainEvents(old.NodeID, "Node drain strategy set")

	saved := p.Plan("-destroy")
	p.JustAfter("/v1/evaluations", func() { p.NomadCLI("node", "drain", "-disable", "-yes", old.NodeID) })
	saved.ApplyFails().Has("The drain was cancelled")
	wantNode(p, old, "eligible", 1)

	// The machine dies while its batch job is waited for.
	p.JustAfter("/drain", old.Kill)
	p.Destroy()
	acctest.Equal(t, "the node", p.Node(old.NodeID).Status, "down")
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
	p.StartMachine("next", "")
	p.UseToken(p.Token(string(manual.Pages[manual.Actions]["nomad_node_drain"].Use)))
	p.Apply(invoke).Has("still runs web.g[0]", "is drained")
	wantNode(p, old, "ineligible", 1)
	p.ID = "web"
	replacement := acctest.Answer(p.Nomad.API.Allocations().Info(p.Running()[0], nil))(t)
	acctest.Equal(t, "the replacement's main task", replacement.TaskStates["t"].State, "running")
	p.Apply(invoke)
	p.WantDrainEvents(old.NodeID, devnomad.OneDrain)

	p.Write("main.tf", strings.Replace(string(example), "worker-1", "wroker-1", 1))
	p.Fail("apply", "-auto-approve", invoke).Has("No node matches")
	p.Edit("wroker-1", "worker-1")
	p.Apply(invoke)
}
