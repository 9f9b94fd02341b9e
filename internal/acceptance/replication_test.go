package acceptance

import (
	"fmt"
	"slices"
	"testing"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
)

const limitedNamespace = `
	resource "nomad_namespace" "this" {
	  name = "shop"
	  capabilities {
	    enabled_task_drivers  = ["docker", "raw_exec"]
	    disabled_task_drivers = ["java"]
	  }
	}`

func TestAccRegions_DisabledDriverReachesEveryRegion(t *testing.T) {
	t.Parallel()
	home := acctest.Own{ACL: true, Region: "home", Authoritative: "home"}.Get(t)
	away := acctest.Own{ACL: true, Region: "away", Authoritative: "home", Join: home}.Get(t)
	p := acctest.ProjectOn(t, home, limitedNamespace)
	p.UseToken(devnomad.RootToken)
	awayHas := func(want string) {
		t.Helper()
		p.Until("the other region has "+want, func() bool {
			live, _, err := away.API.Namespaces().Info("shop", nil)
			return err == nil && fmt.Sprintf("%s%q", live.Capabilities.DisabledTaskDrivers, live.Description) == want
		})
	}
	p.Apply()
	awayHas(`[java]""`)
	p.Edit(`, "raw_exec"]`, "]")
	p.Edit(`["java"]`, `["raw_exec", "java"]`)
	p.Apply()
	awayHas(`[raw_exec java]""`)
	p.PlanNothing()
}

func TestAccRegions_WriteWaitsForTheAuthoritativeOne(t *testing.T) {
	t.Parallel()
	home := acctest.Own{ACL: true, Region: "home", Authoritative: "home"}.Get(t)
	p := acctest.ProjectOn(t, acctest.Own{ACL: true, Region: "away", Authoritative: "home", Join: home}.Get(t), limitedNamespace)
	p.UseToken(devnomad.RootToken)
	p.Proxy.Inject(devnomad.Refuse("No path to region").First(2).On("^PUT"))
	p.Apply()

	p.Provider(`address = var.address`, `ready_timeout = "2s"`, `region = "away"`)
	p.Edit("java", "qemu")
	p.Proxy.Inject(devnomad.Refuse("No path to region").On("^PUT"))
	p.ApplyFails().Has("no path to the authoritative region", "Gave up after").Lacks("jobspec")
}

func TestAccSharedLists_FetchNoPageTwice(t *testing.T) {
	p := acctest.NewProject(t, acctest.Own{}, `
		resource "nomad_variable" "many" {
		  count     = 40
		  namespace = "shop"
		  path      = "v${count.index}"
		  items     = { key = "value" }
		}`)
	p.CreateNamespace("shop")
	// The first page ends in prod-eu, whose token Nomad takes for one before prod.
	for namespace, variables := range map[string]int{"prod": 600, "prod-eu": 600} {
		p.CreateNamespace(namespace)
		for i := range variables {
			_, _, err := p.Nomad.API.Variables().Create(&api.Variable{Path: fmt.Sprint("v", i), Items: api.VariableItems{"k": "v"}},
				&api.WriteOptions{Namespace: namespace})
			acctest.Check(t, err)
		}
	}
	p.Apply()
	p.Proxy.Requests()
	p.PlanNothing()
	pages := p.Requests(`^GET /v1/vars\?`)
	acctest.Equal(t, "requests for the list", len(pages), 3)
	acctest.Equal(t, "different ones", len(slices.Compact(slices.Sorted(slices.Values(pages)))), 3)
}
