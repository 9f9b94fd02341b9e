package node

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/lifecycle"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/nomad"
)

// PoolResource is nomad_node_pool.
var PoolResource = lifecycle.NewResource(lifecycle.Spec[pool, nomad.NodePool]{
	Name: "node_pool", Schema: poolSchema, Store: nomad.NodePools, Identity: lifecycle.Named("name"),
	Catalog: nomad.NodePoolCatalog,
	Listing: &lifecycle.Listing{Find: nomad.FindNodePools, PrefixOf: "name", Description: "Finds the node pools that the token may read, except `all` and `default`."},
})

func poolSchema(ctx context.Context) schema.Schema {
	return schema.Schema{
		MarkdownDescription: "A node pool. Deleting it waits for its jobs to finish stopping.",
		Attributes: map[string]schema.Attribute{
			"name": lifecycle.RequiredString("The node pool's name: letters, digits, hyphens and underscores.",
				lifecycle.StringRule("Invalid node pool name", nomad.CheckNodePoolName)),
			"description": lifecycle.OptionalString("A description of the node pool, shown in Nomad's UI and CLI. At most 256 bytes.",
				lifecycle.StringRule("Invalid description", nomad.CheckDescription)),
			"meta": lifecycle.OptionalMap("Keys and values of your own, which Nomad stores with the node pool."),
			"node_identity_ttl": schema.StringAttribute{
				Optional: true, Computed: true, Validators: []validator.String{lifecycle.IsDuration},
				MarkdownDescription: "How long the identity of a node in the pool is valid, from Nomad 1.11 on. " +
					"If it is omitted, a new pool gets Nomad's default, and any other keeps what it has.",
			},
		},
		Blocks: map[string]schema.Block{
			"scheduler_config": lifecycle.AtMostOneBlock("How the pool's jobs are scheduled (Nomad Enterprise).", map[string]schema.Attribute{
				"scheduler_algorithm": lifecycle.OptionalString("How the pool's allocations are placed: `binpack` or `spread`. Default: as in the cluster.",
					lifecycle.StringRule("Invalid scheduler algorithm", nomad.CheckSchedulerAlgorithm)),
				"memory_oversubscription": lifecycle.OptionalString("Whether the pool's tasks may set `memory_max`: `enabled` or `disabled`. Default: as in the cluster.",
					stringvalidator.OneOf(enabled, disabled, "")),
			}),
			"timeouts": lifecycle.DeleteTimeout(ctx, "How long to wait for the pool's jobs to finish stopping."),
		},
	}
}
