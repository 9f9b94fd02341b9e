package operator_test

import (
	"strings"
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
)

func TestAccServers_AreCountedAndListedAlsoWhileOneIsUnhealthy(t *testing.T) {
	p := acctest.NewProject(t, acctest.Own{}, `
		resource "nomad_endpoint" "ready" {
		  min_voters = 3
		  timeouts { create = "1s" }
		}
		data "nomad_servers" "all" { depends_on = [nomad_endpoint.ready] }`)
	p.NomadCLI("operator", "autopilot", "set-config", "-cleanup-dead-servers=false", "-server-stabilization-time=1s")
	p.ApplyFails().Has("of the 3 servers that min_voters asks for")

	const all = "data.nomad_servers.all"
	acctest.Own{Join: p.Nomad, Servers: 3}.Get(t)
	third := acctest.Own{Join: p.Nomad, Servers: 3}.Get(t)
	p.Edit(`"1s"`, `"80s"`)
	p.Apply()
	count := func(text string) int { return strings.Count(p.Attribute(all, "servers"), text) }
	acctest.Equal(t, "voters, leaders and missing versions",
		[3]int{count(`"voter":true`), count(`"leader":true`), count(`"version":""`)}, [3]int{3, 1, 0})

	third.Kill()
	p.Until("the server is unhealthy", func() bool {
		health, _, err := p.Nomad.API.Operator().AutopilotServerHealth(nil)
		return err != nil || !health.Healthy
	})
	p.Apply()
	p.WantAttributes(all, "healthy", "false", "failure_tolerance", "0")
	acctest.Equal(t, "unhealthy servers", count(`"healthy":false`), 1)
	p.Edit(`"80s"`, `"1s"`)
	p.Fail("apply", "-auto-approve", "-replace=nomad_endpoint.ready").Has("2 of the 3 servers", "is not healthy")
}
