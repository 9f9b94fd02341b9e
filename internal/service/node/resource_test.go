package node_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tfcli"
)

const workerNode = `
	resource "nomad_node" "this" {
	  name    = "worker"
	  machine = "m1"
	  meta    = { disk = "ssd" }
	  # more
	}`

const shortWait = `timeouts { create = "1s" }`

func TestAccNode_CreateWaitsForExactlyOneLivingNode(t *testing.T) {
	p := acctest.NewProject(t, acctest.Own{}, workerNode)
	other, dead := p.StartMachine("other", ""), p.StartMachine("worker", "")
	dead.Kill()
	p.Edit("# more", shortWait)
	p.ApplyFails().Has("The node is not ready", dead.NodeID)
	p.Edit(`"worker"`, `"wroker"`)
	p.ApplyFails().Has("Nodes that match: none", `"other" (`+other.NodeID+") is ready")
	acctest.Equal(t, "in state", p.InState(thisNode), false)

	p.Edit(`"wroker"`, `"worker"`)
	p.Edit(shortWait, "")
	p.Plan()
	p.Proxy.Requests()
	wait := p.Background(t.Context(), "apply", acctest.SavedPlan)
	p.Until("apply waits", func() bool { return len(p.Requests("/v1/nodes")) > 0 })
	first := p.StartMachine("worker", `node_class = "small"`)
	_, err := wait()
	acctest.Check(t, err)
	p.WantAttributes(thisNode, "id", first.NodeID, "address", "127.0.0.1",
		"datacenter", "dc1", "node_pool", "default", "node_class", "small")
	wantMeta(p, first, "disk", "ssd")
	p.PlanNothing()

	p.Destroy()
	p.WantDrainEvents(first.NodeID, "")
	second := p.StartMachine("worker", "")
	p.ApplyFails().Has("Several nodes match", first.NodeID, second.NodeID).Lacks(dead.NodeID)
	p.Edit(`name    = "worker"`, fmt.Sprintf("node_id = %q", second.NodeID))
	p.Apply()
	wantMeta(p, second, "disk", "ssd")
}

func TestAccNode_ReplacementNeverTakesItsPredecessor(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ machine, lifecycle string }{
		"create first":             {`machine = "m1"`, "lifecycle { create_before_destroy = true }"},
		"create first, no machine": {"", "lifecycle { create_before_destroy = true }"},
		"destroy first":            {`machine = "m1"`, ""},
	} {
		t.Run(name, func(t *testing.T) {
			p := acctest.NewProject(t, acctest.Own{}, strings.Replace(workerNode, `machine = "m1"`, c.machine, 1))
			old := p.StartMachine("worker", "")
			p.Edit("# more", "drain {}\n"+c.lifecycle+"\n# more")
			p.Apply()
			p.Write("main.tf", strings.NewReplacer(`"m1"`, `"m2"`, "# more", shortWait).Replace(p.Read("main.tf")))
			replace := append(slices.Clone(tfcli.Apply), "-replace="+thisNode)
			p.Fail(replace...).Has(old.NodeID+") is managed by another resource", "import {")

			next := p.StartMachine("worker", "")
			p.Edit(shortWait, "")
			p.Run(replace...)
			p.WantAttributes(thisNode, "id", next.NodeID)
			p.WantDrainEvents(old.NodeID, devnomad.OneDrain)
			wantNode(p, next, "eligible", 0)
			p.PlanNothing()
		})
	}
}

func TestAccNode_ReplacementOfANodeThatCameBackUnderANewID(t *testing.T) {
	p := acctest.NewProject(t, acctest.Own{}, workerNode)
	old := p.StartMachine("worker", "")
	p.Edit("# more", "drain {}")
	p.Apply()
	old.Kill()
	acctest.Answer(p.Nomad.API.Nodes().Purge(old.NodeID, nil))(t)
	again := p.StartMachine("worker", "")

	p.Write("machine.tf", `resource "terraform_data" "machine" {}`)
	p.Edit(`"m1"`, "terraform_data.machine.id")
	p.Fail("plan").Has("cannot be told from the new one", "nomad node meta apply -node-id "+again.NodeID)

	// A name that is known may still be that of a machine to come.
	p.Edit("terraform_data.machine.id", `"m2"`)
	p.Fail("plan").Has("cannot be told from the new one", "terraform state rm")
	p.Run("state", "rm", thisNode)
	p.Apply()
	p.WantAttributes(thisNode, "id", again.NodeID)
	p.WantDrainEvents(again.NodeID, "")
	p.PlanNothing()
}

func TestAccNode_DestroyDrainsTheNodeThatCameBackSinceThePlan(t *testing.T) {
	p := acctest.NewProject(t, acctest.Own{}, workerNode)
	old := p.StartMachine("worker", "")
	p.Edit("# more", "drain {}")
	p.Apply()
	saved := p.Plan("-destroy")
	old.Kill()
	acctest.Answer(p.Nomad.API.Nodes().Purge(old.NodeID, nil))(t)
	again, other := p.StartMachine("worker", ""), p.StartMachine("other", "")
	saved.Apply().Has("The node had come back under a new ID", again.NodeID)
	p.WantDrainEvents(again.NodeID, devnomad.OneDrain)
	p.WantDrainEvents(other.NodeID, "")
}

func TestAccNode_DeposedCopyDrainsOnlyItsOwnNode(t *testing.T) {
	t.Parallel()
	for name, dies := range map[string]bool{"alive": false, "gone": true} {
		t.Run(name, func(t *testing.T) {
			p := acctest.NewProject(t, acctest.Own{}, strings.Replace(workerNode, `machine = "m1"`, "", 1))
			old := p.StartMachine("worker", "")
			p.Edit("# more", "drain {}\nlifecycle { create_before_destroy = true }")
			p.Apply()
			next := p.StartMachine("worker", "")
			p.Proxy.Inject(devnomad.Refuse("no").On("/drain"))
			p.Fail("apply", "-auto-approve", "-replace="+thisNode)
			p.Proxy.Inject(nil)
			if dies {
				old.Kill()
				acctest.Answer(p.Nomad.API.Nodes().Purge(old.NodeID, nil))(t)
			}
			p.Apply().Has("deposed", "0 added, 0 changed, 1 destroyed")
			if !dies {
				p.WantDrainEvents(old.NodeID, devnomad.OneDrain)
			}
			wantNode(p, next, "eligible", 0)
			wantMeta(p, next, "disk", "ssd")
			p.PlanNothing()
		})
	}
}

func TestAccNode_MetaOwnsOnlyItsKeysAndComesBeforeEligibility(t *testing.T) {
	p := acctest.NewProject(t, acctest.Own{}, workerNode)
	machine := p.StartMachine("worker", "meta {\ndisk = \"hdd\"\nzone = \"a\"\nrack = \"r1\"\n}")
	p.SetNodeMeta(machine.NodeID, "theirs", "kept")
	_, err := p.Nomad.API.Nodes().ToggleEligibility(machine.NodeID, false, nil)
	acctest.Check(t, err)
	p.Edit(`{ disk = "ssd" }`, `{ disk = "ssd", zone = "b", "a.b" = "$${x} \"é\"", empty = "" }`)
	p.Edit("# more", "eligible = true")
	shownFirst := make(chan string, 1)
	p.JustBefore("/eligibility", func() { shownFirst <- p.Node(machine.NodeID).Meta["disk"] })
	p.Apply()
	acctest.Equal(t, "what the servers showed before the node was admitted", <-shownFirst, "ssd")
	wantNode(p, machine, "eligible", 0)
	wantMeta(p, machine, "zone", "b", "a.b", `${x} "é"`, "empty", "", "rack", "r1", "theirs", "kept")

	p.Edit(`zone = "b"`, `zone = "c"`)
	saved := p.Plan()
	p.NomadCLI("node", "eligibility", "-disable", machine.NodeID)
	saved.Apply()
	wantNode(p, machine, "ineligible", 0)
	p.Edit(`zone = "c"`, `zone = "b"`)
	p.Apply().Has("eligible = false -> true")
	wantNode(p, machine, "eligible", 0)

	p.SetNodeMeta(machine.NodeID, "zone", "outside")
	p.Edit(`disk = "ssd", `, "")
	p.Edit(`, empty = ""`, "")
	p.Edit("eligible = true", "eligible = false")
	p.Apply().Has(`"outside" -> "b"`)
	wantNode(p, machine, "ineligible", 0)
	wantMeta(p, machine, "disk", "hdd", "zone", "b", "empty", "absent")
	p.PlanNothing()

	p.Destroy()
	wantMeta(p, machine, "zone", "a", "a.b", "absent", "rack", "r1", "theirs", "kept", "unique.terraform.owner", "absent")
}

func TestAccNode_DownFailsNoPlanAndComesBackUnderANewID(t *testing.T) {
	p := acctest.NewProject(t, acctest.Own{}, workerNode)
	old := p.StartMachine("worker", "")
	p.Edit("# more", "drain {}")
	p.Apply()
	old.Kill()
	p.Until("the node is down", func() bool { return p.Node(old.NodeID).Status == "down" })
	p.PlanNothing().Has("The node is down")
	p.PlanDuringOutage().Apply()
	withOldNode := p.Read("terraform.tfstate")

	again := p.StartMachine("worker", "")
	p.Apply().Has("0 added, 1 changed, 0 destroyed")
	p.WantAttributes(thisNode, "id", again.NodeID)
	wantMeta(p, again, "disk", "ssd")
	p.PlanNothing()

	again.Kill()
	acctest.Answer(p.Nomad.API.Nodes().Purge(again.NodeID, nil))(t)
	p.Plan().Changes(thisNode, "node: not found in Nomad, and waited for")
	p.Destroy()
	p.Write("terraform.tfstate", withOldNode)
	p.Destroy()
	acctest.Equal(t, "the node that is down", p.Node(old.NodeID).Status, "down")
}

func TestAccNode_QueryImportAndAnotherWayToNameIt(t *testing.T) {
	p := acctest.NewProject(t, acctest.Own{}, "").WithActions()
	machine := p.StartMachine("worker", `meta { rack = "r1" }`)
	twin := p.StartMachine("twin", "")
	p.StartMachine("twin", "")
	p.Write("all.tfquery.hcl", `list "nomad_node" "all" { provider = nomad }`)
	p.Run("query", "-generate-config-out=found.tf")
	acctest.NewOutput(t, p.Read("found.tf")).Has(`name = "worker"`, `node_id = "`+twin.NodeID)
	p.Apply().Has("3 imported, 0 added, 0 changed")
	p.PlanNothing()
	p.Remove("found.tf")
	p.Remove("terraform.tfstate")

	p.Write("main.tf", workerNode)
	p.Edit("# more", "drain {}")
	p.Fail("import", thisNode, "twin").Has("Several nodes match", twin.NodeID)
	p.Run("import", thisNode, machine.NodeID)
	p.Apply().Has("0 added, 1 changed, 0 destroyed")
	p.Edit(`name    = "worker"`, `filter = "Meta.rack == r2"`)
	p.ApplyFails().Has("The new filter means another node")
	p.Edit("r2", "r1")
	p.Apply().Has("0 added, 1 changed, 0 destroyed")
	p.WantDrainEvents(machine.NodeID, "")
}

func TestAccNode_SecondStateCannotTakeIt(t *testing.T) {
	p := acctest.NewProject(t, acctest.Own{}, workerNode)
	machine := p.StartMachine("worker", "")
	p.Apply()
	second := acctest.ProjectOn(t, p.Nomad, strings.NewReplacer("m1", "other", "ssd", "theirs", "# more", shortWait).Replace(workerNode))
	second.ApplyFails().Has("is managed by another resource")
	wantMeta(p, machine, "disk", "ssd")

	second.Run("import", thisNode, "worker")
	second.Apply()
	p.ApplyFails().Has("Another resource manages the node")
	p.Destroy()
	wantMeta(p, machine, "disk", "theirs")
}

func TestAccNode_BadArgumentsFailBeforeAnyRequest(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, `
		resource "nomad_node" "none" {}
		resource "nomad_node" "short_id" { node_id = "8d2b6f04" }
		resource "nomad_node" "key" {
		  name = "a"
		  meta = { "two words" = "" }
		  drain { deadline = "0s" }
		}
		resource "nomad_node_group" "blank" { filter = " " }`)
	p.Fail("plan").Has("exactly one of", "not the whole ID", `"two words"`, "above zero", "would match every node")

	p.Write("main.tf", `
		resource "terraform_data" "later" { input = "" }
		resource "nomad_node_group" "late" { filter = terraform_data.later.output }`)
	p.ApplyFails().Has("would match every node")
	p.WantNoRequests(acctest.AnyRequest)
	p.Edit(`input = ""`, `input = "Name == worker"`)
	p.Edit(".output }", ".output\nmin_ready = 0\n}")
	p.Edit("{ filter", "{\nfilter")
	p.Apply()
}

func TestAccAdvice_NodeIsSetUpOnceWhatWasInTheWayHasGone(t *testing.T) {
	p := acctest.NewProject(t, acctest.Own{}, workerNode)
	machine := p.StartMachine("worker", "")
	p.Fail("import", thisNode, "wroker").Has("No node matches")
	p.Run("import", thisNode, "worker")
	p.Run("state", "rm", thisNode)

	p.Edit("# more", `timeouts { create = "3s" }`+"\n# more")
	p.Proxy.Inject(devnomad.Refuse("No path to node").On("^(PUT|POST) /v1/client/metadata"))
	p.ApplyFails().Has("The node's meta is not as configured", "Check its Nomad agent")
	p.Proxy.Inject(nil)
	p.Edit(`timeouts { create = "3s" }`, "")
	p.Apply()

	runService(p, "web", 1, 10, "")
	p.NomadCLI("node", "drain", "-enable", "-detach", "-no-deadline", "-yes", machine.NodeID)
	p.RewriteAnswers("^GET /v1/node/", `"DrainStrategy":null`, `"DrainStrategy":{}`)
	p.Edit("# more", "eligible = true")
	p.ApplyFails().Has("The node is being drained", "nomad node drain -disable")
	p.Proxy.Inject(nil)
	p.NomadCLI("node", "drain", "-disable", "-yes", machine.NodeID)
	p.Apply()
	acctest.Equal(t, "the node", p.Node(machine.NodeID).SchedulingEligibility, "eligible")

	p.Edit(`"ssd"`, `"hdd"`)
	saved := p.Plan()
	machine.Kill()
	acctest.Answer(p.Nomad.API.Nodes().Purge(machine.NodeID, nil))(t)
	saved.ApplyFails().Has("The node is gone", "Plan again")
	next := p.StartMachine("worker", "")
	p.Apply()
	wantMeta(p, next, "disk", "hdd")
}
