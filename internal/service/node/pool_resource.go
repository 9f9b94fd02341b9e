package node

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/generic"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfschema"
)

// PoolResource is nomad_node_pool.
var PoolResource = generic.NewResource(generic.Definition[pool, store.NodePool]{
	Name: "node_pool", Schema: poolSchema, Store: store.NodePools, Identity: generic.Named("name"),
	Catalog: store.NodePoolCatalog,
	Listing: &generic.Listing{
		Find: store.NodePoolCatalog.Find, PrefixOf: "name",
		Description: "Finds the node pools that the token may read, except `all` and `default`.",
	},
})

func poolSchema(ctx context.Context) schema.Schema {
	return schema.Schema{
		MarkdownDescription: "A node pool. Deleting it waits for its jobs to finish stopping.",
		Attributes: map[string]schema.Attribute{
			"name": tfschema.RequiredString("The node pool's name: letters, digits, hyphens and underscores.",
				tfschema.StringRule("Invalid node pool name", store.CheckNodePoolName)),
			"description": tfschema.OptionalString("A description of the node pool, shown in Nomad's UI and CLI. At most 256 bytes.",
				tfschema.StringRule("Invalid description", store.CheckDescription)),
			"meta": tfschema.OptionalMap("Keys and values of your own, which Nomad stores with the node pool."),
			"node_identity_ttl": schema.StringAttribute{
				Optional: true, Computed: true, Validators: []validator.String{tfschema.IsDuration},
				MarkdownDescription: "How long the identity of a node in the pool is valid, from Nomad 1.11 on. " +
					"If it is omitted, a new pool gets Nomad's default, and any other keeps what it has.",
			},
		},
		Blocks: map[string]schema.Block{
			"scheduler_config": tfschema.AtMostOneBlock("How the pool's jobs are scheduled (Nomad Enterprise).",
				map[string]schema.Attribute{
					"scheduler_algorithm": tfschema.OptionalString("How the pool's allocations are placed: `binpack` or `spread`. "+
						"Default: as in the cluster.",
						tfschema.StringRule("Invalid scheduler algorithm", store.CheckSchedulerAlgorithm)),
					"memory_oversubscription": tfschema.OptionalString("Whether the pool's tasks may set `memory_max`: "+
						"`enabled` or `disabled`. Default: as in the cluster.",
						stringvalidator.OneOf(enabled, disabled, "")),
				}),
			"timeouts": tfschema.Timeouts(ctx, "", "", "How long to wait for the pool's jobs to finish stopping. Default: `5m`."),
		},
	}
}
