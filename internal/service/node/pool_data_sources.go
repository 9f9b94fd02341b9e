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
var PoolDataSource = generic.NewLookup(generic.Lookup[foundPool]{
	Name: "node_pool", Description: "Reads a node pool. It fails if there is none.", Read: readPool,
	Attributes: map[string]schema.Attribute{
		"name": tfschema.RequiredString("The pool's name.", tfschema.StringRule("Invalid node pool name", store.CheckNodePoolName)),
	},
	Results: aboutPool.With(generic.Results{"id": "The same as `name`."}), Sets: []string{"scheduler_config"},
})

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
	store.NodePool
	ID, NodeIdentityTTL string
	SchedulerConfig     []foundScheduler
}

type foundScheduler struct{ SchedulerAlgorithm, MemoryOversubscription string }

func foundPoolOf(p store.NodePool) foundPool {
	var m pool
	m.FromAPI(p)
	found := foundPool{NodePool: p, ID: p.Name, NodeIdentityTTL: m.NodeIdentityTTL.ValueString()}
	for _, s := range m.SchedulerConfig {
		found.SchedulerConfig = []foundScheduler{{s.Algorithm.ValueString(), s.MemoryOversubscription.ValueString()}}
	}
	return found
}

func readPool(ctx context.Context, client cluster.Client, m *foundPool) (*notice.Notice, error) {
	p, err := generic.Find(ctx, client, store.NodePools, store.ObjectKey{Name: m.Name})
	*m = foundPoolOf(p)
	return nil, err
}

// PoolsDataSource is nomad_node_pools.
var PoolsDataSource = generic.NewLookup(generic.Lookup[poolList]{
	Name: "node_pools", Description: "Lists the node pools that the token may read.", Read: readPools,
	Attributes: map[string]schema.Attribute{
		"prefix": tfschema.PlainString("What the pools' names begin with. Default: anything."),
		"filter": tfschema.PlainString(generic.AboutFilter),
	},
	Results: generic.Results{"id": generic.AboutChecksumID}.WithNested("node_pools", "The pools, in the order of their names.", aboutPool),
	Sets:    []string{"node_pools.scheduler_config"},
})

type poolList struct {
	ID, Prefix, Filter string
	NodePools          []foundPool
}

func readPools(ctx context.Context, client cluster.Client, m *poolList) (*notice.Notice, error) {
	m.ID = generic.Checksum(m.Prefix, m.Filter)
	listed, err := store.ListNodePools(ctx, client, m.Prefix, m.Filter)
	for _, p := range listed {
		m.NodePools = append(m.NodePools, foundPoolOf(p))
	}
	return nil, err
}
