package namespace

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/generic"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfschema"
)

// DataSource is nomad_namespace.
var DataSource = generic.NewLookup(generic.Lookup[namespaceLookup]{
	Name: "namespace", Description: "Reads a namespace. It fails if there is none.", Read: read,
	Attributes: map[string]schema.Attribute{
		"name": tfschema.RequiredString("The namespace's name.", tfschema.StringRule("Invalid namespace name", store.CheckName)),
	},
	Results: generic.Results{
		"id":                    generic.AboutFixedID,
		"description":           "The namespace's description.",
		"quota":                 "The name of the namespace's quota (Nomad Enterprise).",
		"meta":                  "The namespace's metadata.",
		"required_extra_claims": aboutRequiredClaims,
		"optional_extra_claims": aboutOptionalClaims,
	}.WithNested("capabilities", "At most one entry, with the drivers and network modes that jobs may use.", generic.Results{
		"enabled_task_drivers":   "The only drivers that tasks may use. Empty for all.",
		"disabled_task_drivers":  "Drivers that tasks may not use.",
		"enabled_network_modes":  "The only network modes that groups may use. Empty for all.",
		"disabled_network_modes": "Network modes that groups may not use.",
	}).
		With(aboutChoice("node_pool_config", "node pool")).
		With(aboutChoice("vault_config", "Vault cluster")).
		With(aboutChoice("consul_config", "Consul cluster")),
	Sets: []string{
		"capabilities", "node_pool_config.allowed", "node_pool_config.denied", "vault_config.allowed", "vault_config.denied",
		"consul_config.allowed", "consul_config.denied",
	},
})

type namespaceLookup struct {
	store.Namespace
	ID                                        string
	NodePoolConfig, VaultConfig, ConsulConfig *store.Choice
}

func aboutChoice(name, noun string) generic.Results {
	return generic.Results{
		name:              "At most one entry, with the " + noun + "s that the namespace's jobs may use (Nomad Enterprise).",
		name + ".default": "The " + noun + " of a job that names none.",
		name + ".allowed": "The only " + noun + "s that jobs may use, beside the default one. `*` is a wildcard.",
		name + ".denied":  "The " + noun + "s that jobs may not use. `*` is a wildcard.",
	}
}

func read(ctx context.Context, client cluster.Client, m *namespaceLookup) (*notice.Notice, error) {
	n, err := generic.Find(ctx, client, store.Namespaces, store.ObjectKey{Name: m.Name})
	id := client.Cluster().Address() + "/namespace/" + n.Name
	*m = namespaceLookup{n, id, n.NodePoolConfiguration, n.VaultConfiguration, n.ConsulConfiguration}
	return nil, err
}

// ListDataSource is nomad_namespaces.
var ListDataSource = generic.NewLookup(generic.Lookup[list]{
	Name: "namespaces", Description: "Lists the namespaces that the token has some capability in.", Read: readList,
	Results: generic.Results{"id": generic.AboutFixedID, "namespaces": "The namespaces' names, newest first."},
})

type list struct {
	ID         string
	Namespaces []string
}

func readList(ctx context.Context, client cluster.Client, m *list) (*notice.Notice, error) {
	m.ID = client.Cluster().Address() + "/namespaces"
	listed, err := store.ListNamespaces(ctx, client)
	for _, n := range listed {
		m.Namespaces = append(m.Namespaces, n.Name)
	}
	return nil, err
}
