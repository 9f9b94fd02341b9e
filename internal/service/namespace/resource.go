package namespace

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/lifecycle"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/nomad"
)

// Resource is nomad_namespace.
var Resource = lifecycle.NewResource(lifecycle.Spec[namespace, nomad.Namespace]{
	Name: "namespace", Schema: resourceSchema, Store: nomad.Namespaces, Identity: lifecycle.Named("name"), Check: nomad.CheckNamespace,
	Catalog: nomad.NamespaceCatalog,
	Listing: &lifecycle.Listing{Find: nomad.FindNamespaces, PrefixOf: "name", Description: "Finds the namespaces in which the token has some capability, except `default`."},
})

func resourceSchema(ctx context.Context) schema.Schema {
	return schema.Schema{
		MarkdownDescription: "A namespace. Deleting it waits for its jobs to finish stopping, and for its variables and volumes to go. " +
			"The namespace `default` is only dropped from state.",
		Attributes: map[string]schema.Attribute{
			"name": lifecycle.RequiredString("The namespace's name: letters, digits and hyphens.",
				lifecycle.StringRule("Invalid namespace name", nomad.CheckName)),
			"description": lifecycle.OptionalString("A description of the namespace, shown in Nomad's UI and CLI. At most 256 bytes.",
				lifecycle.StringRule("Invalid description", nomad.CheckDescription)),
			"quota": lifecycle.OptionalString("The name of the quota that limits the namespace (Nomad Enterprise)."),
			"meta":  lifecycle.OptionalMap("Keys and values of your own, which Nomad stores with the namespace."),
		},
		Blocks: map[string]schema.Block{
			"capabilities": lifecycle.AtMostOneBlock("Which drivers and network modes the namespace's jobs may use.", map[string]schema.Attribute{
				"enabled_task_drivers":   lifecycle.OptionalList("The only drivers that tasks may use."),
				"disabled_task_drivers":  lifecycle.OptionalList("Drivers that tasks may not use."),
				"enabled_network_modes":  lifecycle.OptionalList("The only network modes that groups may use."),
				"disabled_network_modes": lifecycle.OptionalList("Network modes that groups may not use."),
			}),
			"node_pool_config": choiceBlock("node pool"),
			"vault_config":     choiceBlock("Vault cluster"),
			"consul_config":    choiceBlock("Consul cluster"),
			"timeouts":         lifecycle.DeleteTimeout(ctx, "How long to wait for the namespace's jobs to finish stopping, and for its variables and volumes to go."),
		},
	}
}

func choiceBlock(thing string) schema.Block {
	return lifecycle.AtMostOneBlock("Which "+thing+"s the namespace's jobs may use (Nomad Enterprise).", map[string]schema.Attribute{
		"default": lifecycle.OptionalString("The " + thing + " of a job that names none."),
		"allowed": lifecycle.OptionalSet("The only " + thing + "s that jobs may use, beside the default one. `*` is a wildcard."),
		"denied":  lifecycle.OptionalSet("The " + thing + "s that jobs may not use. `*` is a wildcard."),
	})
}
