package namespace

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/generic"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfschema"
)

// Resource is nomad_namespace.
var Resource = generic.NewResource(generic.Definition[namespaceModel, store.Namespace]{
	Name: "namespace", Schema: resourceSchema, Store: store.Namespaces, Identity: generic.Named("name"),
	Rules: generic.Rules[namespaceModel, store.Namespace]{
		Check:     store.CheckNamespace,
		Novelties: []store.Novelty{{Argument: requiredClaims, Since: claimsSince}, {Argument: optionalClaims, Since: claimsSince}},
		Derive:    generic.ClearedOnRemoval(requiredClaims, optionalClaims),
	},
	Catalog: store.NamespaceCatalog,
	Listing: &generic.Listing{
		Find: store.NamespaceCatalog.Find, PrefixOf: "name",
		Description: "Finds the namespaces in which the token has some capability, except `default`.",
	},
})

const (
	requiredClaims = "required_extra_claims"
	optionalClaims = "optional_extra_claims"
	claimsSince    = "2.0.3"

	aboutRequiredClaims = "Claims that Nomad adds to each workload identity in the namespace, under `extra_claims`."
	aboutOptionalClaims = "Claims that Nomad adds to a workload identity whose `extra_claims` names them."
	aboutManagedClaims  = " Needs Nomad 2.0.3. Until you set this, Terraform leaves such claims alone. Removing it clears them."
)

func resourceSchema(ctx context.Context) schema.Schema {
	return schema.Schema{
		MarkdownDescription: "A namespace. Deleting it waits for its jobs to finish stopping, and for its variables and volumes to go. " +
			"The namespace `default` is only dropped from state.",
		Attributes: map[string]schema.Attribute{
			"name": tfschema.RequiredString("The namespace's name: letters, digits and hyphens.",
				tfschema.StringRule("Invalid namespace name", store.CheckName)),
			"description": tfschema.OptionalString("A description of the namespace, shown in Nomad's UI and CLI. At most 256 bytes.",
				tfschema.StringRule("Invalid description", store.CheckDescription)),
			"quota":        tfschema.OptionalString("The name of the quota that limits the namespace (Nomad Enterprise)."),
			"meta":         tfschema.OptionalMap("Keys and values of your own, which Nomad stores with the namespace."),
			requiredClaims: tfschema.OptionalMap(aboutRequiredClaims + aboutManagedClaims),
			optionalClaims: tfschema.OptionalMap(aboutOptionalClaims + aboutManagedClaims),
		},
		Blocks: map[string]schema.Block{
			"capabilities": tfschema.AtMostOneBlock("Which drivers and network modes the namespace's jobs may use.",
				map[string]schema.Attribute{
					"enabled_task_drivers":   tfschema.OptionalList("The only drivers that tasks may use. Default: all."),
					"disabled_task_drivers":  tfschema.OptionalList("Drivers that tasks may not use."),
					"enabled_network_modes":  tfschema.OptionalList("The only network modes that groups may use. Default: all."),
					"disabled_network_modes": tfschema.OptionalList("Network modes that groups may not use."),
				}),
			"node_pool_config": choiceBlock("node pool"),
			"vault_config":     choiceBlock("Vault cluster"),
			"consul_config":    choiceBlock("Consul cluster"),
			"timeouts": tfschema.Timeouts(ctx, "", "",
				"How long to wait for the namespace's jobs to finish stopping, and for its variables and volumes to go. Default: `5m`."),
		},
	}
}

func choiceBlock(thing string) schema.Block {
	return tfschema.AtMostOneBlock("Which "+thing+"s the namespace's jobs may use (Nomad Enterprise).", map[string]schema.Attribute{
		"default": tfschema.OptionalString("The " + thing + " of a job that names none."),
		"allowed": tfschema.OptionalSet("The only " + thing + "s that jobs may use, beside the default one. `*` is a wildcard."),
		"denied":  tfschema.OptionalSet("The " + thing + "s that jobs may not use. `*` is a wildcard."),
	})
}
