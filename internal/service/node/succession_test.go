package node_test

import (
	"strings"
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
)

func TestAccSuccession_NodeThatTheReplacementTakesIsSpared(t *testing.T) {
	p := acctest.NewProject(t, acctest.Own{}, strings.Replace(workerNode, "# more", "drain {}", 1))
	worker := p.StartMachine("worker", "")
	runService(p, "web", 1, 10, "")
	p.StartMachine("other", "")
	p.Apply()
	p.Apply("-replace=" + thisNode)
	p.WantDrainEvents(worker.NodeID, "")
	p.Run("taint", thisNode)
	p.Edit("disk =", "zone =")
	p.Apply()
	wantMeta(p, worker, "disk", "absent", "zone", "ssd")
	p.PlanNothing()

	group := `resource "nomad_node_group" "this" { filter = "Name == worker" }`
	withNode := p.Read("main.tf")
	p.Write("main.tf", group)
	p.Fail("plan").Has("The drain would take a node of a new group", "without its drain block")
	p.Write("main.tf", strings.Replace(withNode, "drain {}", "", 1)+"\n"+group)
	p.Apply()
	p.Write("main.tf", group)
	p.Apply().Has("The work on the node is left to die", `job "web"`)
	p.WantDrainEvents(worker.NodeID, "")
	wantNode(p, worker, "eligible", 1)
}

func TestAccSuccession_DrainBlockThatComesWithTheNewMachine(t *testing.T) {
	t.Parallel()
	for name, config := range map[string]string{
		"create first":  `resource "nomad_node" "this" {` + "\nname = \"blue\"\n# drain\nlifecycle { create_before_destroy = true }\n}",
		"destroy first": `resource "nomad_node" "this" {` + "\nname = \"blue\"\n# drain\n}",
		"a group":       strings.NewReplacer("drain {}", "# drain", "min_ready = 2", "").Replace(blueGroup),
	} {
		t.Run(name, func(t *testing.T) {
			p := acctest.NewProject(t, acctest.Own{}, config)
			old := p.StartMachine("blue", generation("blue"))
			runService(p, "web", 1, 10, "")
			p.Apply()
			next := p.StartMachine("green", generation("green"))
			p.Edit("blue", "green")
			p.Plan().Has("The work on the node is left to die", `job "web"`, "add a drain block")
			p.Edit("# drain", "drain {}")
			p.Apply().Has("This plan drains nodes").Lacks("left to die")
			wantNode(p, old, "ineligible", 0)
			wantHealthy(p, "web", 1, next)
		})
	}
}

func TestAccSuccession_DeposedCopyTakesALongerTimeOut(t *testing.T) {
	p := acctest.NewProject(t, acctest.Own{}, strings.Replace(rotation, "lifecycle", `timeouts { delete = "1s" }`+"\nlifecycle", 1))
	old := p.StartMachine("old", "")
	runOfType(p, "report", "batch", "3600")
	p.Edit("# settings", `deadline = "20s"`)
	p.Apply()
	p.StartMachine("next", "")
	p.Edit(`"old"`, `"next"`)
	p.ApplyFails().Has("The drain did not finish in time", "raise the time-out")
	p.Edit(`"1s"`, `"2m"`)
	p.Apply()
	wantNode(p, old, "ineligible", 0)
}

func TestAccSuccession_TimeOutGivesTheWorkBackAndDroppingTheBlockLetsTheNodeGo(t *testing.T) {
	p := acctest.NewProject(t, acctest.Own{}, strings.Replace(rotation, "lifecycle", `timeouts { delete = "5s" }`+"\nlifecycle", 1))
	old := p.StartMachine("old", "")
	runWeb(p, webGroup(p, 1, "", ""))
	p.Apply()
	p.StartMachine("bad", image("deaf"))
	p.Edit(`"old"`, `"bad"`)
	p.ApplyFails().Has("The drain did not finish in time", "has no healthy replacement for web.g[0]", "Eligible again")
	wantHealthy(p, "web", 1, old)

	p.Write("main.tf", "resource \"nomad_node\" \"this\" {\nname = \"bad\"\nlifecycle { create_before_destroy = true }\n}")
	p.Apply().Has("1 destroyed")
	wantNode(p, old, "eligible", 1)
}

func TestAccSuccession_DestroyTakesBothCopiesAndEmptiesThePool(t *testing.T) {
	p := acctest.NewProject(t, acctest.Own{}, rotation)
	old := p.StartMachine("old", "")
	runService(p, "large", 1, 3000, "")
	p.Apply()
	p.StartMachine("small", "reserved { memory = 7000 }")
	p.Edit(`"old"`, `"small"`)
	p.ApplyFails().Has("has no room elsewhere")
	p.Destroy().Has("deposed")
	wantNode(p, old, "ineligible", 0)
}

func TestAccSuccession_NodeThatCameBackIsNotTakenForTheNewOne(t *testing.T) {
	p := acctest.NewProject(t, acctest.Own{}, strings.NewReplacer(`machine = "m1"`, "", "# more", "drain {}\nlifecycle { create_before_destroy = true }").Replace(workerNode))
	old := p.StartMachine("worker", "")
	p.Apply()
	saved := p.Plan("-replace=" + thisNode)
	old.Kill()
	acctest.Answer(p.Nomad.API.Nodes().Purge(old.NodeID, nil))(t)
	again := p.StartMachine("worker", "")
	p.Fail("plan", "-replace="+thisNode).Has("cannot be told from the new one", again.NodeID)

	saved.ApplyFails().Has("The new node may be on the old machine", "nomad node drain -enable -yes "+again.NodeID, "terraform state rm")
	next := p.StartMachine("worker", "")
	p.ApplyFails().Has("The new node may be on the old machine")
	p.WantDrainEvents(next.NodeID, "")
	p.NomadCLI("node", "drain", "-enable", "-yes", again.NodeID)
	p.Run("state", "rm", thisNode)
	p.Apply()
	p.WantAttributes(thisNode, "id", next.NodeID)
}
