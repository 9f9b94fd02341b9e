package node_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tfcli"
)

const (
	blueGroup = `
		resource "nomad_node_group" "this" {
		  filter    = "blue in Meta.generation"
		  min_ready = 2
		  drain {}
		  lifecycle { create_before_destroy = true }
		}`
)

func generation(name string) string { return fmt.Sprintf("meta { generation = %q }", name) }

func TestAccGroup_RotatesInOneApplyOneNodeAtATime(t *testing.T) {
	p := acctest.NewProject(t, acctest.Own{}, blueGroup)
	a := p.StartMachine("a", generation("blue"))
	p.Edit("drain {}", "drain {}\n"+shortWait)
	p.ApplyFails().Has("Too few nodes are ready", "1 of the 2", a.NodeID)
	p.Edit(shortWait, "")
	b := p.StartMachine("b", generation("blue"))
	runService(p, "web", 2, 10, `spread { attribute = "${node.unique.id}" }`)
	p.Apply()

	p.Edit("blue", "green")
	p.Edit("min_ready = 2", "min_ready = 1")
	p.Plan().Has("This plan drains nodes", a.NodeID, b.NodeID)
	seen := make(chan string, 1)
	p.Proxy.Inject(devnomad.Hold(func() {
		second := p.Node(b.NodeID)
		seen <- fmt.Sprint(second.SchedulingEligibility, " ", second.LastDrain != nil)
	}).Nth(1).On("/drain"))
	p.Proxy.Requests()
	wait := p.Background(t.Context(), "apply", acctest.SavedPlan)
	p.Until("apply waits", func() bool { return len(p.Requests("green")) > 0 })
	acctest.Equal(t, "the old node before the new one is there", p.Node(a.NodeID).SchedulingEligibility, "eligible")
	green := p.StartMachine("c", generation("green"))
	_, err := wait()
	acctest.Check(t, err)

	acctest.Equal(t, "the second node as the first is drained", <-seen, "ineligible false")
	firstEnded, secondBegan := p.Node(a.NodeID).LastDrain.UpdatedAt, p.Node(b.NodeID).LastDrain.StartedAt
	acctest.Equal(t, "the drains overlap", secondBegan.Before(firstEnded), false)
	wantNode(p, a, "ineligible", 0)
	wantNode(p, b, "ineligible", 0)
	wantNode(p, green, "eligible", 2)
	p.WantNoRequests("^GET /v1/node/")

	green.Kill()
	acctest.Answer(p.Nomad.API.Nodes().Purge(green.NodeID, nil))(t)
	p.PlanNothing()
}

func TestAccGroup_WithoutRoomAllItsNodesStayAndThePlanCanGoBack(t *testing.T) {
	p := acctest.NewProject(t, acctest.Own{}, blueGroup)
	a := p.StartMachine("a", generation("blue"))
	runService(p, "large", 1, 3000, "")
	running := p.Running()[0]
	b := p.StartMachine("b", generation("blue"))
	p.Apply()
	green := p.StartMachine("c", generation("green")+"\nreserved { memory = 7000 }")
	p.Edit("blue", "green")
	p.Edit("min_ready = 2", "min_ready = 1")
	p.ApplyFails().Has("has no room elsewhere")
	p.Edit("green", "blue")
	p.Apply()
	for _, old := range []string{a.NodeID, b.NodeID} {
		acctest.Equal(t, "an old node", p.Node(old).SchedulingEligibility, "eligible")
	}
	wantNode(p, green, "ineligible", 0)
	acctest.Equal(t, "the allocation", p.Running()[0], running)
	p.PlanNothing()
}

func TestAccGroup_NeverDrainsWhatItsSuccessorMatches(t *testing.T) {
	t.Parallel()
	failBetween := func(p *acctest.Project) {
		p.Write("dependent.tf", `
			resource "terraform_data" "dependent" {
			  triggers_replace = nomad_node_group.this.id
			  provisioner "local-exec" { command = "false" }
			  lifecycle { create_before_destroy = true }
			}`)
		p.ApplyFails()
		p.Write("dependent.tf", strings.Replace(p.Read("dependent.tf"), "false", "true", 1))
		for _, refresh := range []string{"-refresh=true", "-refresh=false"} {
			p.Fail("plan", refresh).Has("The drain would take nodes of a new group", "terraform taint")
		}
		p.Run("show").Has("deposed")
		p.Run("taint", "nomad_node_group.this")
	}
	for name, beforeLastApply := range map[string]func(*acctest.Project){
		"create first":   func(*acctest.Project) {},
		"destroy first":  func(p *acctest.Project) { p.Edit("create_before_destroy = true", "") },
		"interrupted":    func(p *acctest.Project) { interruptAt(p, "/eligibility", tfcli.Apply...).Has("interrupted") },
		"failed between": failBetween,
		"unknown, destroy first": func(p *acctest.Project) {
			p.Write("later.tf", `resource "terraform_data" "later" { input = "green" }`)
			p.Edit("green", "${terraform_data.later.output}")
			p.Edit("create_before_destroy = true", "")
			p.ApplyFails().Has("The new filter is not known yet")
			p.Edit("lifecycle {", "lifecycle { create_before_destroy = true")
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := acctest.NewProject(t, acctest.Own{Config: devnomad.NoHeartbeats}, blueGroup)
			nodes := map[string]string{}
			for _, name := range []string{"blue", "blue-green", "green"} {
				id, err := p.Nomad.SimulateNode(t.Context(), name, map[string]string{"generation": name})
				acctest.Check(t, err)
				nodes[name] = id
			}
			p.Apply()
			p.Edit("blue", "green")
			p.Plan().Has(nodes["blue"]).Lacks(nodes["blue-green"])
			beforeLastApply(p)
			late := make(chan string, 1)
			p.JustAfter("/drain", func() {
				id, _ := p.Nomad.SimulateNode(t.Context(), "late", map[string]string{"generation": "blue"})
				late <- id
			})
			p.Apply().Has("Some nodes were not drained")
			p.WantDrainEvents(<-late, devnomad.OneDrain)
			p.WantDrainEvents(nodes["blue"], devnomad.OneDrain)
			p.WantDrainEvents(nodes["blue-green"], "")
			acctest.Equal(t, "the shared node", p.Node(nodes["blue-green"]).SchedulingEligibility, "eligible")
			p.PlanNothing()

			p.Edit(`"this"`, `"renamed"`)
			p.Write("dependent.tf", "")
			p.Fail("plan").Has("Add a moved block")
		})
	}
}

func TestAccGroup_RemovalDrainsWhatANewGroupMatchesOnlyWhenTold(t *testing.T) {
	p := acctest.NewProject(t, acctest.Own{Config: devnomad.NoHeartbeats}, strings.Replace(blueGroup, "min_ready = 2", "", 1))
	id, err := p.Nomad.SimulateNode(t.Context(), "shared", map[string]string{"generation": "blue-green"})
	acctest.Check(t, err)
	p.Apply()
	p.Write("green.tf", `resource "nomad_node_group" "green" { filter = "green in Meta.generation" }`)
	p.Apply()
	p.Write("main.tf", "")
	p.Fail("plan").Has("The drain would take nodes of a new group", "terraform apply -refresh-only")
	p.Apply("-refresh-only")
	p.Apply()
	p.WantDrainEvents(id, devnomad.OneDrain)
}

func TestAccGroup_EmptiesNoPoolAndLeavesWhatANodeResourceHolds(t *testing.T) {
	p := acctest.NewProject(t, acctest.Own{}, blueGroup)
	theirs := p.StartMachine("theirs", generation("blue")+"\nnode_pool = \"theirs\"")
	p.ID = "shop"
	p.RunOutside("node_pool = \"theirs\"\ngroup \"g\" {\n" + sleeper(10, "3600") + "\n}")
	ours, held := p.StartMachine("ours", generation("blue")), p.StartMachine("held", generation("blue"))
	p.Write("held.tf", `resource "nomad_node" "held" { name = "held" }`)
	p.Apply()

	p.Edit("blue in Meta.generation", "blue in Meta.generation and NodePool == default")
	p.ApplyFails().Has(`Node pool "theirs" has no other node`, "The drain would empty a node pool", "terraform state rm")
	p.Run("state", "rm", "nomad_node_group.this")
	p.Apply()
	wantNode(p, theirs, "eligible", 1)
	p.WantDrainEvents(theirs.NodeID, "")

	p.Write("main.tf", "")
	p.Apply("-refresh-only")
	p.Apply().Has("a nomad_node manages them", held.NodeID)
	p.WantDrainEvents(ours.NodeID, devnomad.OneDrain)
	p.WantDrainEvents(held.NodeID, "")
}

func TestAccGroup_AllRoundsShareOneTimeOut(t *testing.T) {
	p := acctest.NewProject(t, acctest.Own{Config: devnomad.NoHeartbeats}, strings.Replace(blueGroup, "min_ready = 2", `timeouts { delete = "2s" }`, 1))
	join := func() { _, _ = p.Nomad.SimulateNode(t.Context(), "late", map[string]string{"generation": "blue"}) }
	join()
	p.Apply()
	// Each round is short, and brings about another.
	p.Proxy.Inject(devnomad.Hold(join).First(100).On("/drain"))
	p.Fail(tfcli.Destroy...).Has("The drain did not finish in time")
}
