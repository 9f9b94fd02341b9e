package node_test

import (
	"strings"
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tfcli"
)

func TestAccRoom_WithoutItNothingIsTouched(t *testing.T) {
	p := acctest.NewProject(t, acctest.Own{}, rotation)
	old := p.StartMachine("old", "")
	// Each of the two fits on the small machine, but not both.
	runService(p, "first", 1, 1500, "ephemeral_disk {\nsticky = true\nmigrate = true\n}")
	runService(p, "second", 1, 1500, "ephemeral_disk { sticky = true }")
	p.Apply()
	p.StartMachine("small", "reserved { memory = 6000 }")
	p.Edit(`"old"`, `"small"`)
	p.ApplyFails().Has(`A disk is copied: group "g" of job "first"`, `A disk is lost: group "g" of job "second"`,
		"has no room elsewhere", "memory is exhausted on 1 node", `set on_no_room = "proceed"`)
	p.WantDrainEvents(old.NodeID, "")
	wantNode(p, old, "eligible", 2)

	// The old copy is deposed by now.
	p.Edit("# settings", `on_no_room = "proceed"`)
	p.Apply().Has("The drain has left work without a place", "0 added, 1 changed, 1 destroyed")
	wantNode(p, old, "ineligible", 0)
}

func TestAccRoom_GoesByPoolsDatacentersNamespacesAndDistinctHosts(t *testing.T) {
	p := acctest.NewProject(t, acctest.Own{}, drainedNode)
	old, sibling := p.StartMachine("old", ""), p.StartMachine("sibling", "")
	p.CreateNamespace("prod")
	p.ID = "apart"
	p.RunOutside("namespace = \"prod\"\ndatacenters = [\"dc*\"]\nconstraint { distinct_hosts = true }\n" + sleepingGroup(2, 10, ""))
	p.ID = "anywhere"
	p.RunOutside("node_pool = \"all\"\n" + sleepingGroup(2, 10, "constraint { distinct_hosts = true }"))
	awaitHealthy(p, "apart", 2)
	awaitHealthy(p, "anywhere", 2)
	p.StartMachine("gpu", `node_pool = "gpu"`)
	acctest.Own{Client: true, ClientOf: p.Nomad, Name: "far", Config: `datacenter = "far"`}.Get(t)
	p.Apply()
	p.Fail(tfcli.Destroy...).Has("has no room elsewhere", `In job "apart" in namespace "prod"`).Lacks(`In job "anywhere"`)
	p.WantDrainEvents(old.NodeID, "")

	p.StartMachine("roomy", "")
	p.Destroy()
	wantNode(p, old, "ineligible", 0)
	wantNode(p, sibling, "eligible", 2)
}

// A dry run does not see what takes the room afterwards.
func TestAccRoom_ThatIsTakenMeanwhileBringsTheWorkBack(t *testing.T) {
	p := acctest.NewProject(t, acctest.Own{}, drainedNode)
	old := p.StartMachine("old", "")
	runService(p, "large", 1, 5000, "")
	p.StartMachine("next", "")
	p.Apply()
	p.JustBefore("/drain", func() { runService(p, "rival", 1, 5000, "") })
	p.Fail(tfcli.Destroy...).Has("has no room elsewhere", `job "large"`)
	wantHealthy(p, "large", 1, old)
}

func TestAccRoom_NodeThatFailsAfterThePlanMakesNoTeardown(t *testing.T) {
	p := acctest.NewProject(t, acctest.Own{Config: devnomad.QuickHeartbeats}, drainedNode)
	old := p.StartMachine("old", "")
	runService(p, "web", 1, 10, "")
	other := p.StartMachine("other", "")
	p.Apply()
	saved := p.Plan("-destroy")
	other.Kill()
	p.Until("the other node is down", func() bool { return p.Node(other.NodeID).Status == "down" })
	saved.ApplyFails().Has("has no room elsewhere")
	wantHealthy(p, "web", 1, old)
	p.Destroy().Has(`This empties node pool "default"`)
}

func TestAccRoom_ReplacementThatDestroysFirstEmptiesNoPool(t *testing.T) {
	p := acctest.NewProject(t, acctest.Own{}, strings.Replace(rotation, "create_before_destroy = true", "", 1))
	old := p.StartMachine("old", "")
	runService(p, "web", 1, 10, "")
	p.Apply()
	p.Edit(`"old"`, `"next"`)
	p.ApplyFails().Has("The drain would empty a node pool", "Add lifecycle { create_before_destroy = true }")
	wantHealthy(p, "web", 1, old)

	p.Edit("lifecycle {", "lifecycle { create_before_destroy = true")
	next := p.StartMachine("next", "")
	p.Apply()
	wantHealthy(p, "web", 1, next)
}
