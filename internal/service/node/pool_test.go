package node_test

import (
	"testing"
	"time"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
)

func TestMain(m *testing.M) { acctest.Main(m) }

const (
	this = "nomad_node_pool.this"
	pool = `
		resource "nomad_node_pool" "this" {
		  name        = "pool"
		  description = "one"
		}`
)

// Node identities came with this release.
var withIdentities = acctest.Own{Release: "1.11.3"}

func setTTL(p *acctest.Project, ttl time.Duration) {
	p.T.Helper()
	_, err := p.Nomad.API.NodePools().Register(&api.NodePool{Name: "pool", Description: "one", NodeIdentityTTL: ttl}, nil)
	acctest.Check(p.T, err)
}

func wantTTL(p *acctest.Project, ttl time.Duration) {
	p.T.Helper()
	live, _, err := p.Nomad.API.NodePools().Info("pool", nil)
	acctest.Check(p.T, err)
	acctest.Equal(p.T, "node_identity_ttl", live.NodeIdentityTTL, ttl)
	p.PlanNothing()
}

func TestAccPool_OmittedIdentityTTLStaysAsPlanned(t *testing.T) {
	p := acctest.NewProject(t, withIdentities, pool)
	setTTL(p, 36*time.Hour)
	p.Apply()
	wantTTL(p, 36*time.Hour)

	setTTL(p, 48*time.Hour)
	p.Edit(`"one"`, `"two"`)
	saved := p.Plan()
	acctest.Equal(t, "what the plan changes", saved.Changed(this), "description modify_index")
	saved.Apply()
	wantTTL(p, 48*time.Hour)

	p.ReplaceCluster()
	p.PlanDuringOutage().Apply().Has("The node pool was missing, and was created again")
	wantTTL(p, 48*time.Hour)
}

func TestAccPool_EverySpellingOfAnIdentityTTLConverges(t *testing.T) {
	p := acctest.NewProject(t, withIdentities, pool)
	p.Edit(`description = "one"`, `node_identity_ttl = "60m"`)
	p.Apply()
	wantTTL(p, time.Hour)
	p.WantAttributes(this, "description", "", "node_identity_ttl", "60m")
	p.Edit("60m", "1h")
	p.PlanNothing()
	p.Edit("1h", "0s")
	p.Apply()
	wantTTL(p, 24*time.Hour)
}

func TestAccPool_WhatNomadWouldRefuseIsAnErrorAtPlan(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, pool)
	p.Edit(`"pool"`, `"a.b"`)
	p.Fail("plan").Has("Invalid node pool name")
	p.Edit(`"a.b"`, `"default"`)
	p.Fail("plan").Has("The node pool is built in")

	// A built-in pool can still be held, as long as nothing is to be written.
	p.Edit(`"one"`, `"Default node pool."`)
	p.Run("import", this, "default")
	p.PlanDuringOutage().Apply()
	p.PlanNothing()
	p.Destroy()
	p.WantNoRequests("^(PUT|DELETE)")
}
