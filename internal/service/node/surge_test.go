package node_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tfcli"
)

const surgedJob = `
	resource "nomad_job" "web" {
	  jobspec = file("web.nomad")
	  detach  = false
	}`

// surgeProject has a service of one on the old machine.
func surgeProject(t *testing.T, config, lines string) (p *acctest.Project, old *devnomad.Agent) {
	t.Helper()
	p = acctest.NewProject(t, acctest.Own{}, strings.Replace(config, "# settings", `surge = ["web"]`, 1)+surgedJob)
	p.ID, old = "web", p.StartMachine("old", generation("blue"))
	p.Write("web.nomad", "job \"web\" {\n"+webGroup(p, 1, `shutdown_delay = "1s"`+"\n"+lines, "")+"\n}")
	p.Apply()
	return p, old
}

const autoscaled = "scaling {\nmin = 1\nmax = 5\n}"

func TestAccSurge_GroupOfOneHasNoOutage(t *testing.T) {
	p, _ := surgeProject(t, rotation, "")
	next := p.StartMachine("next", "")
	p.Edit(`"old"`, `"next"`)
	wantNoOutage := watchWeb(p)
	p.Apply().Has(`A surge, and so no outage: group "g" of job "web" gets 1 allocation more`).Lacks("An outage")
	wantNoOutage()
	p.WantCounts("g=1")
	wantHealthy(p, "web", 1, next)
	p.PlanNothing()
}

// Nomad takes no scale of a job until the deployment of the last has ended.
func TestAccSurge_TakesEachGroupOfAJobInTurn(t *testing.T) {
	p := acctest.NewProject(t, acctest.Own{}, strings.Replace(twoNodes, "drain {}", `drain { surge = ["*"] }`, 1))
	p.StartMachine("a", "")
	p.StartMachine("b", "")
	pair := strings.Replace(webGroup(p, 2, `spread { attribute = "${node.unique.id}" }`, ""), `group "g"`, `group "pair"`, 1)
	runWeb(p, webGroup(p, 1, `shutdown_delay = "1s"`, "")+pair)
	p.Apply()
	next := p.StartMachine("next", "")
	wantNoOutage := watchWeb(p)
	p.Destroy()
	wantNoOutage()
	p.WantCounts("g=1 pair=2")
	wantHealthy(p, "web", 3, next)
}

func TestAccSurge_KeepsWhatAnAutoscalerSetsMeanwhile(t *testing.T) {
	p, _ := surgeProject(t, rotation, autoscaled)
	next := p.StartMachine("next", "")
	p.Edit(`"old"`, `"next"`)
	p.JustBefore("/drain", func() { p.Until("the scale is taken", func() bool { return p.Nomad.Scale("web", "g", 3) == nil }) })
	p.Apply()
	p.WantCounts("g=3")
	awaitHealthy(p, "web", 3)
	wantHealthy(p, "web", 3, next)
	p.PlanNothing()
}

func TestAccSurge_CtrlCTakesItBack(t *testing.T) {
	p, old := surgeProject(t, rotation, autoscaled)
	p.StartMachine("next", "")
	p.Edit(`"old"`, `"next"`)
	wantNoOutage := watchWeb(p)
	interruptAt(p, "^POST /v1/job/web/scale", tfcli.Apply...).Has("The drain was interrupted")
	wantNoOutage()
	p.WantCounts("g=1")
	wantNode(p, old, "eligible", 1)
}

func TestAccSurge_ThatWasCutShortEndsWithAnyNextApply(t *testing.T) {
	t.Parallel()
	const group = `
		resource "nomad_node_group" "this" {
		  filter = "blue in Meta.generation"
		  drain {
		    # settings
		  }
		}`
	for name, c := range map[string]struct{ config, scaling string }{
		"node": {rotation, autoscaled}, "group": {group, autoscaled}, "the jobspec owns the count": {rotation, ""},
	} {
		t.Run(name, func(t *testing.T) {
			p, old := surgeProject(t, c.config, c.scaling)
			p.Provider(fmt.Sprintf("address = %q", p.Proxy.Address), `ready_timeout = "1s"`)
			p.StartMachine("bad", image("crashes"))
			wantNoOutage := watchWeb(p)
			// From the scale on, this apply cannot reach Nomad, and so leaves what a kill would.
			p.JustAfter("^POST /v1/job/web/scale", func() { p.Proxy.Inject(devnomad.ResetBefore) })
			p.Fail("destroy", "-auto-approve", "-target=nomad_node.this", "-target=nomad_node_group.this").Has("not reachable")
			p.Proxy.Inject(nil)
			p.WantCounts("g=2")
			p.Until("the extra allocation has failed", func() bool {
				return acctest.Answer(p.Nomad.API.Jobs().Summary("web", nil))(t).Summary["g"].Failed > 0
			})

			p.Apply().Has("drain: cut short during the surge of", "0 added, 1 changed")
			wantNoOutage()
			p.WantCounts("g=1")
			wantNode(p, old, "eligible", 1)
			p.PlanNothing()
		})
	}
}

func TestAccSurge_ThatCannotWorkIsRefusedBeforeAnythingStops(t *testing.T) {
	p, old := surgeProject(t, rotation, "scaling {\nmin = 1\nmax = 1\n}")
	next := p.StartMachine("next", "")
	p.Edit(`"old"`, `"next"`)
	p.ApplyFails().Has("The apply will refuse the surge", "A surge cannot work", "its scaling.max is 1", "take the job out of surge")
	p.WantDrainEvents(old.NodeID, "")
	p.WantVersion(0)

	p.Edit(`surge = ["web"]`, "")
	p.Apply()
	wantHealthy(p, "web", 1, next)
}

func TestAccSurge_ThatFailsBesideAFullOldNodeLeavesNothingBehind(t *testing.T) {
	p, old := surgeProject(t, rotation, "")
	runService(p, "filler", 1, 7960, "")
	p.ID = "web"
	p.StartMachine("bad", image("crashes")+"\nmemory_total_mb = 16000")
	p.Edit(`"old"`, `"bad"`)
	wantNoOutage := watchWeb(p)
	p.ApplyFails().Has("The work is not healthy on the new node").Lacks("Still at the count")
	p.WantCounts("g=1")
	p.Until("the last deployment has succeeded", func() bool {
		return acctest.Answer(p.Nomad.API.Jobs().LatestDeployment("web", nil))(t).Status == "successful"
	})
	for _, a := range allocationsOf(p, "web") {
		acctest.Equal(t, "Nomad still wants "+a.Name+" on "+a.NodeName, a.DesiredStatus == "run", a.NodeID == old.NodeID)
	}
	wantNoOutage()
	wantHealthy(p, "web", 1, old)
}

func TestAccSurge_WithoutRoomForItGoesAheadOnlyWhenTold(t *testing.T) {
	p, _ := surgeProject(t, rotation, "")
	next := p.StartMachine("next", "reserved { memory = 7960 }")
	p.Edit(`"old"`, `"next"`)
	p.ApplyFails().Has("has no room elsewhere", "A surge needs room")
	p.WantVersion(0)
	p.Edit("surge =", `on_no_room = "proceed"`+"\nsurge =")
	p.Apply()
	p.WantCounts("g=1")
	wantHealthy(p, "web", 1, next)
	p.PlanNothing()
}

// The surge's deployment cannot succeed, and Nomad places nothing once it has failed.
func TestAccSurge_WithoutAnyRoomIsTakenBack(t *testing.T) {
	p, _ := surgeProject(t, rotation, "")
	p.StartMachine("next", "reserved { memory = 7990 }")
	p.Edit(`"old"`, `"next"`)
	p.Edit("surge =", `on_no_room = "proceed"`+"\nsurge =")
	p.Apply().Has("The drain has left work without a place")
	p.WantCounts("g=1")
	p.StartMachine("roomy", "")
	awaitHealthy(p, "web", 1)
}
