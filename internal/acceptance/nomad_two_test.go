package acceptance

import (
	"fmt"
	"testing"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
)

// Each of these shows the setting on a Nomad that has it, and the refusal on any other.

func TestAccNomadTwo_NamespaceClaims(t *testing.T) {
	const this, required = "nomad_namespace.this", `required_extra_claims = { team = "shop" }`
	p := inAnotherRegion(t, `
		resource "nomad_namespace" "this" {
		  name = "shop"
		  # claims
		}
		data "nomad_namespace" "this" { name = nomad_namespace.this.name }`)
	p.Apply()
	p.Edit("# claims", "# claims\n"+required)
	if !p.NomadHas("2.0.3") {
		p.Fail("plan").Has("required_extra_claims needs Nomad 2.0.3 or later")
		p.Edit(required, "optional_extra_claims = {}")
		p.Apply().Lacks("has not stored")
		p.PlanNothing()
		return
	}
	// This region has only a copy, which Nomad would not renew for claims alone.
	wantClaims := func(want string) {
		t.Helper()
		live := acctest.Answer(p.Nomad.API.Namespaces().Info("shop", nil))(t)
		acctest.Equal(t, "the claims", fmt.Sprint(live.RequiredExtraClaims, live.OptionalExtraClaims), want)
		p.PlanNothing()
	}
	p.Apply()
	wantClaims("map[team:shop] map[]")
	p.WantAttributes("data."+this, "required_extra_claims", `{"team":"shop"}`)

	_, err := p.Nomad.API.Namespaces().Register(&api.Namespace{
		Name: "shop", Description: "outside", OptionalExtraClaims: map[string]string{"tier": "1"},
	}, nil)
	acctest.Check(t, err)
	p.Until("the copy has it", func() bool { return acctest.Answer(p.Nomad.API.Namespaces().Info("shop", nil))(t).Description != "" })
	p.Plan().Does("update", this).Apply()
	wantClaims("map[team:shop] map[tier:1]")

	p.Provider(`address = var.address`, `region = "home"`)
	p.Edit(required, "")
	p.Plan().Does("update", this).Apply()
	p.Until("the copy has it", func() bool {
		live := acctest.Answer(p.Nomad.API.Namespaces().Info("shop", nil))(t)
		return len(live.RequiredExtraClaims) == 0 && live.Description == ""
	})
	wantClaims("map[] map[tier:1]")

	p.Run("state", "rm", this)
	p.Run("import", this, "shop")
	p.WantAttributes(this, "required_extra_claims", "null", "optional_extra_claims", `{"tier":"1"}`)
}

func TestAccNomadTwo_SchedulerNodeLimit(t *testing.T) {
	const this, limit = "nomad_scheduler_config.this", "node_limit_for_feasibility_checks"
	p := acctest.NewProject(t, acctest.Own{}, `
		resource "nomad_scheduler_config" "this" {
		  scheduler_algorithm = "spread"
		  `+limit+` = 20
		}
		data "nomad_scheduler_config" "this" { depends_on = [nomad_scheduler_config.this] }`)
	if !p.NomadHas("2.0.1") {
		p.Fail("plan").Has(limit + " needs Nomad 2.0.1 or later")
		p.Edit("= 20", "= 0")
		p.Apply().Lacks("has not stored")
		p.PlanNothing()
		p.WantAttributes("data."+this, limit, "0")
		return
	}
	live := func() *api.SchedulerConfiguration {
		return acctest.Answer(p.Nomad.API.Operator().SchedulerGetConfiguration(nil))(t).SchedulerConfig
	}
	setOutside := func() {
		changed := live()
		changed.NodeLimitForFeasibilityChecks = 7
		acctest.Answer(p.Nomad.API.Operator().SchedulerSetConfiguration(changed, nil))(t)
	}
	p.Apply()
	p.WantAttributes("data."+this, limit, "20")
	setOutside()
	p.Plan().Does("update", this).Apply()
	acctest.Equal(t, "the repaired limit", live().NodeLimitForFeasibilityChecks, 20)
	p.Edit(limit+" = 20", "")
	p.Apply()
	acctest.Equal(t, "the limit after its removal", live().NodeLimitForFeasibilityChecks, 0)
	p.PlanNothing()

	// A resource that has never had the argument leaves the limit alone.
	p.Destroy()
	setOutside()
	p.Edit("spread", "binpack")
	p.Apply()
	p.PlanNothing()
	acctest.Equal(t, "someone else's limit", live().NodeLimitForFeasibilityChecks, 7)
}
