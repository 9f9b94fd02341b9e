package node_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tfcli"
)

const neverReschedules = "reschedule {\nattempts = 0\nunlimited = false\n}"

func TestAccHealth_BadImageTakesNoServiceDown(t *testing.T) {
	t.Parallel()
	const mayNotStop = `node { policy = "write" }` + "\n" + `namespace "*" { capabilities = ["read-job", "submit-job"] }`
	for name, c := range map[string]struct {
		image, lines, update, settings, rules, since string
		count                                        int
		explained                                    []string
	}{
		"crashes":                         {image: "crashes", count: 1, explained: []string{"Exit Code: 3", "42 libraries lack"}},
		"crashes, and never reschedules":  {image: "crashes", count: 1, lines: neverReschedules, since: "1.11"},
		"deaf, past the deadline":         {image: "deaf", count: 2, settings: `deadline = "1s"`, explained: []string{`of service "web-g": failure`}},
		"deaf, without alloc-lifecycle":   {image: "deaf", count: 2, rules: mayNotStop},
		"crashes, under a surge":          {image: "crashes", count: 1, settings: `surge = ["web"]`},
		"crashes, under a surge, reverts": {image: "crashes", count: 1, settings: `surge = ["w*@*"]`, update: "auto_revert = true"},
	} {
		t.Run(name, func(t *testing.T) {
			p := acctest.NewProject(t, acctest.Own{ACL: c.rules != "", Since: c.since}, strings.Replace(rotation, "# settings", c.settings, 1))
			p.Provider(fmt.Sprintf("address = %q", p.Proxy.Address), "failure_log_lines = 5")
			old := p.StartMachine("old", "")
			runWeb(p, webGroup(p, c.count, c.lines, c.update))
			if c.rules != "" {
				p.UseToken(p.Token(c.rules))
			}
			p.Apply()
			bad := p.StartMachine("bad", image(c.image))
			wantNoOutage := watchWeb(p)
			p.Edit(`"old"`, `"bad"`)
			p.ApplyFails().Has("The work is not healthy on the new node", bad.NodeID, "Eligible again").Has(c.explained...).Lacks("Not healthy again")
			if c.count > 1 || c.settings != "" {
				wantNoOutage()
			}
			wantHealthy(p, "web", c.count, old)
			wantNode(p, old, "eligible", c.count)
			wantNode(p, bad, "eligible", 0)
			p.WantCounts(fmt.Sprint("g=", c.count))

			acctest.Equal(t, "the old copy is in the state", strings.Contains(p.Read("terraform.tfstate"), old.NodeID), true)
		})
	}
}

func TestAccHealth_NewMachineDiesOrIsInTheWrongPool(t *testing.T) {
	p := acctest.NewProject(t, acctest.Own{Config: devnomad.QuickHeartbeats}, rotation)
	old := p.StartMachine("old", "")
	runService(p, "web", 2, 10, "")
	p.Apply()
	p.StartMachine("astray", `node_pool = "gpu"`)
	p.Edit(`"old"`, `"astray"`)
	for range 2 {
		p.ApplyFails().Has("The drain would empty a node pool")
	}
	p.WantDrainEvents(old.NodeID, "")
	wantNode(p, old, "eligible", 2)

	dying := p.StartMachine("dying", "")
	p.Edit(`"astray"`, `"dying"`)
	p.JustAfter(old.NodeID+"/drain", dying.Kill)
	p.ApplyFails().Has("which is down", "Eligible again")
	wantHealthy(p, "web", 2, old)
}

func TestAccHealth_CanaryIsNoReplacement(t *testing.T) {
	p := acctest.NewProject(t, acctest.Own{}, drainedNode)
	old := p.StartMachine("old", "")
	runWeb(p, webGroup(p, 1, "", ""))
	p.Apply()
	next := p.StartMachine("next", image("deaf"))
	// Only the canary runs on the new image.
	canary := webGroup(p, 1, "constraint {\nattribute = \"${node.unique.name}\"\nvalue = \"next\"\n}", "canary = 1")
	p.RunOutside(strings.Replace(canary, "${meta.image}", "fine", 1))
	p.Until("the canary runs", func() bool { return p.RunningOn(next.NodeID) == 1 })
	p.Fail(tfcli.Destroy...).Has("The drain would stop the last healthy allocation", "its canaries await promotion", "Promote")
	p.WantDrainEvents(old.NodeID, "")

	p.Edit("drain {}", `drain { on_no_room = "proceed" }`)
	p.Apply()
	p.Fail(tfcli.Destroy...).Has("web.g[0] of job \"web\" is not healthy")
	wantHealthy(p, "web", 1, old)

	p.Edit(`on_no_room = "proceed"`, "")
	p.Apply()
	p.NomadCLI("job", "promote", "-detach", "web")
	p.Destroy()
	wantHealthy(p, "web", 1, next)
}

func TestAccHealth_LastHealthyAllocationStays(t *testing.T) {
	p := acctest.NewProject(t, acctest.Own{}, drainedNode)
	old := p.StartMachine("old", "")
	p.ID = "web"
	secondCrashes := strings.NewReplacer("${meta.image}", "${NOMAD_ALLOC_INDEX}", "crashes)", "1)")
	p.RunOutside(secondCrashes.Replace(webGroup(p, 2, neverReschedules, "max_parallel = 0")))
	awaitHealthy(p, "web", 1)
	next := p.StartMachine("next", "")
	p.Apply()
	p.Fail(tfcli.Destroy...).Has("The drain would stop the last healthy allocation", "Only 1 of the 2")
	p.WantDrainEvents(old.NodeID, "")

	runWeb(p, webGroup(p, 2, "", ""))
	p.Destroy()
	wantHealthy(p, "web", 2, next)
}

func TestAccHealth_OneFailureEndsTheDrainsOfAllOldNodes(t *testing.T) {
	p := acctest.NewProject(t, acctest.Own{}, twoNodes)
	a, b := p.StartMachine("a", ""), p.StartMachine("b", "")
	// Nomad would stop both allocations together.
	runWeb(p, strings.Replace(webGroup(p, 2, "constraint { distinct_hosts = true }", ""), "migrate {", "migrate {\nmax_parallel = 2", 1))
	p.Apply()
	p.StartMachine("c", image("crashes"))
	p.StartMachine("d", image("crashes"))
	wantNoOutage := watchWeb(p)
	p.Fail(tfcli.Destroy...).Has("The work is not healthy on the new node", "Another drain has failed")
	wantNoOutage()
	wantNode(p, a, "eligible", 1)
	wantNode(p, b, "eligible", 1)
}

func TestAccHealth_SystemJobThatFailsOnTheNewMachineStopsTheDrain(t *testing.T) {
	p := acctest.NewProject(t, acctest.Own{}, rotation)
	old := p.StartMachine("old", "")
	p.ID = "ingress"
	p.RunOutside(`
		type = "system"
		group "g" {
		  restart {
		    attempts = 0
		    mode     = "fail"
		  }
		  task "t" {
		    driver = "raw_exec"
		    config {
		      command = "/bin/sh"
		      args    = ["-c", "test ${node.unique.name} = old && exec sleep 3600"]
		    }
		  }
		}`)
	p.Apply()
	p.StartMachine("bad", "")
	p.Edit(`"old"`, `"bad"`)
	p.ApplyFails().Has("The work is not healthy on the new node", `job "ingress"`, "Exit Code: 1")
	wantNode(p, old, "eligible", 1)

	p.Stop()
	p.Apply()
	wantNode(p, old, "ineligible", 0)
}
