package node

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/generic"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfschema"
)

// PoolDataSource is nomad_node_pool.
var PoolDataSource = generic.NewLookup(generic.Lookup[poolLookup]{
	Name: "node_pool", Description: "Reads a node pool. It fails if there is none.", Read: readPool,
	Attributes: map[string]schema.Attribute{
		"name": generic.Needed("The pool's name.", tfschema.StringRule("Invalid node pool name", store.CheckNodePoolName)),
	},
	Results: aboutPool.With(generic.Results{"id": "The same as `name`."}),
})

type poolLookup struct {
	ID string `tfsdk:"id"`
	foundPool
}

var aboutPool = generic.Results{
	"name":        "The pool's name.",
	"description": "The pool's description.",
	"meta":        "The pool's metadata.",
	"node_identity_ttl": "How long the identity of a node in the pool is valid. " +
		"Nomad's default is `24h0m0s`. Empty before Nomad 1.11.",
}.WithNested("scheduler_config", "At most one entry, with how the pool's jobs are scheduled (Nomad Enterprise).", generic.Results{
	"scheduler_algorithm":     "How allocations are placed: `binpack` or `spread`. Empty if the cluster's setting applies.",
	"memory_oversubscription": "Whether tasks may set `memory_max`: `enabled` or `disabled`. Empty if the cluster's setting applies.",
})

type foundPool struct {
	Name        string                     `tfsdk:"name"`
	Description string                     `tfsdk:"description"`
	Meta        map[string]string          `tfsdk:"meta"`
	IdentityTTL string                     `tfsdk:"node_identity_ttl"`
	Scheduler   generic.Set[poolScheduler] `tfsdk:"scheduler_config"`
}

func foundPoolOf(p store.NodePool) foundPool {
	var m pool
	m.FromAPI(p)
	return foundPool{p.Name, p.Description, p.Meta, m.NodeIdentityTTL.ValueString(), m.SchedulerConfig}
}

func readPool(ctx context.Context, client cluster.Client, m *poolLookup) (*notice.Notice, error) {
	p, err := generic.Find(ctx, client, store.NodePools, store.ObjectKey{Name: m.Name})
	*m = poolLookup{p.Name, foundPoolOf(p)}
	return nil, err
}

// PoolsDataSource is nomad_node_pools.
var PoolsDataSource = generic.NewLookup(generic.Lookup[poolList]{
	Name: "node_pools", Description: "Lists the node pools that the token may read.", Read: readPools,
	Attributes: map[string]schema.Attribute{
		"prefix": generic.Optional("What the pools' names begin with. Default: anything."),
		"filter": generic.Optional(generic.AboutFilter),
	},
	Results: generic.Results{"id": generic.AboutChecksumID}.WithNested("node_pools", "The pools, in the order of their names.", aboutPool),
})

type poolList struct {
	ID     string      `tfsdk:"id"`
	Prefix string      `tfsdk:"prefix"`
	Filter string      `tfsdk:"filter"`
	Pools  []foundPool `tfsdk:"node_pools"`
}

func readPools(ctx context.Context, client cluster.Client, m *poolList) (*notice.Notice, error) {
	m.ID = generic.Checksum(m.Prefix, m.Filter)
	listed, err := store.ListNodePools(ctx, client, m.Prefix, m.Filter)
	for _, p := range listed {
		m.Pools = append(m.Pools, foundPoolOf(p))
	}
	return nil, err
}
