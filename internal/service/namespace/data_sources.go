package namespace

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/lifecycle"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/nomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
)

const aboutChoice = "At most one entry, with the `default`, `allowed` and `denied` %ss (Nomad Enterprise)."

// DataSource is nomad_namespace.
var DataSource = lifecycle.NewLookup(lifecycle.Lookup[lookup]{
	Name: "namespace", Description: "Reads a namespace. It fails if there is none.", Read: read,
	Attributes: map[string]schema.Attribute{"name": lifecycle.Needed("The namespace's name.", lifecycle.StringRule("Invalid namespace name", nomad.CheckName))},
	Results: map[string]string{
		"id":               lifecycle.AboutFixedID,
		"description":      "The namespace's description.",
		"quota":            "The name of the namespace's quota (Nomad Enterprise).",
		"meta":             "The namespace's metadata.",
		"capabilities":     "At most one entry, with the drivers and network modes that the namespace's jobs may and may not use.",
		"node_pool_config": fmt.Sprintf(aboutChoice, "node pool"),
		"vault_config":     fmt.Sprintf(aboutChoice, "Vault cluster"),
		"consul_config":    fmt.Sprintf(aboutChoice, "Consul cluster"),
	},
})

type lookup struct {
	ID           string                           `tfsdk:"id"`
	Name         string                           `tfsdk:"name"`
	Description  string                           `tfsdk:"description"`
	Quota        string                           `tfsdk:"quota"`
	Meta         map[string]string                `tfsdk:"meta"`
	NodePools    []foundChoice                    `tfsdk:"node_pool_config"`
	Vault        []foundChoice                    `tfsdk:"vault_config"`
	Consul       []foundChoice                    `tfsdk:"consul_config"`
	Capabilities lifecycle.Set[foundCapabilities] `tfsdk:"capabilities"`
}

type foundCapabilities struct {
	EnabledTaskDrivers   []string `tfsdk:"enabled_task_drivers"`
	DisabledTaskDrivers  []string `tfsdk:"disabled_task_drivers"`
	EnabledNetworkModes  []string `tfsdk:"enabled_network_modes"`
	DisabledNetworkModes []string `tfsdk:"disabled_network_modes"`
}

type foundChoice struct {
	Default string                `tfsdk:"default"`
	Allowed lifecycle.Set[string] `tfsdk:"allowed"`
	Denied  lifecycle.Set[string] `tfsdk:"denied"`
}

func read(ctx context.Context, client cluster.Client, m *lookup) (*notice.Notice, error) {
	n, err := lifecycle.Find(ctx, client, nomad.Namespaces, nomad.Key{Name: m.Name})
	*m = lookup{
		ID: client.Cluster().Address() + "/namespace/" + n.Name, Name: n.Name, Description: n.Description, Quota: n.Quota, Meta: n.Meta,
		NodePools: found(n.NodePoolConfiguration), Vault: found(n.VaultConfiguration), Consul: found(n.ConsulConfiguration),
	}
	if c := n.Capabilities; c != nil {
		m.Capabilities = append(m.Capabilities, foundCapabilities{c.EnabledTaskDrivers, c.DisabledTaskDrivers, c.EnabledNetworkModes, c.DisabledNetworkModes})
	}
	return nil, err
}

func found(c *nomad.Choice) []foundChoice {
	if c == nil {
		return nil
	}
	return []foundChoice{{c.Default, lifecycle.Distinct(c.Allowed), lifecycle.Distinct(c.Denied)}}
}

// ListDataSource is nomad_namespaces.
var ListDataSource = lifecycle.NewLookup(lifecycle.Lookup[list]{
	Name: "namespaces", Description: "Lists the namespaces that the token has some capability in.", Read: readList,
	Results: map[string]string{"id": lifecycle.AboutFixedID, "namespaces": "The namespaces' names, newest first."},
})

type list struct {
	ID    string   `tfsdk:"id"`
	Names []string `tfsdk:"namespaces"`
}

func readList(ctx context.Context, client cluster.Client, m *list) (*notice.Notice, error) {
	m.ID = client.Cluster().Address() + "/namespaces"
	listed, err := nomad.ListNamespaces(ctx, client)
	for _, n := range listed {
		m.Names = append(m.Names, n.Name)
	}
	return nil, err
}
