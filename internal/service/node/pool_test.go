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
	p.ApplyAdopting()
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

func TestAccOwnership_PoolThatAClientHasMadeIsSetUpAndLeftWithItsNodes(t *testing.T) {
	p := acctest.NewProject(t, acctest.Own{}, pool)
	description := func() string { return acctest.Answer(p.Nomad.API.NodePools().Info("pool", nil))(t).Description }
	machine := p.StartMachine("a", `node_pool = "pool"`)
	p.Apply().Lacks("adopted", "overwritten")
	acctest.Equal(t, "the description", description(), "one")
	p.Apply("-replace=" + this)
	p.PlanNothing()

	machine.Kill()
	p.Destroy().Has("Nomad keeps the node pool", "while it has nodes")
	acctest.Equal(t, "the description after the destroy", description(), "")
	p.Apply()
	p.Destroy().Has(`run "nomad node pool delete pool"`)
	acctest.Answer(p.Nomad.API.Nodes().Purge(machine.NodeID, nil))(t)
	p.NomadCLI("node", "pool", "delete", "pool")
}

func TestAccOwnership_NewNameMovesThePoolsJobs(t *testing.T) {
	p := acctest.NewProject(t, acctest.Own{}, pool+acctest.PlainJob)
	p.Edit(`meta { rev = "1" }`, `node_pool = "${nomad_node_pool.this.name}"`)
	p.Apply()
	p.Edit(`"pool"`, `"renamed"`)
	p.Apply()
	acctest.Equal(t, "the job's pool", *p.Job().NodePool, "renamed")
	p.Apply()
	acctest.NewOutput(t, p.NomadCLI("node", "pool", "list", "-json")).Lacks(`"pool"`)
	p.PlanNothing()
}
