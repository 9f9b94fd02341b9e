// Package namespace is nomad_namespace.
package namespace

import (
	"cmp"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/lifecycle"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/nomad"
)

// Nomad fills this in where a choice names no default.
const implicitDefault = "default"

type namespace struct {
	Name           types.String   `tfsdk:"name"`
	Description    types.String   `tfsdk:"description"`
	Quota          types.String   `tfsdk:"quota"`
	Meta           types.Map      `tfsdk:"meta"`
	Capabilities   []capabilities `tfsdk:"capabilities"`
	NodePoolConfig []choice       `tfsdk:"node_pool_config"`
	VaultConfig    []choice       `tfsdk:"vault_config"`
	ConsulConfig   []choice       `tfsdk:"consul_config"`
}

type capabilities struct {
	EnabledTaskDrivers   types.List `tfsdk:"enabled_task_drivers"`
	DisabledTaskDrivers  types.List `tfsdk:"disabled_task_drivers"`
	EnabledNetworkModes  types.List `tfsdk:"enabled_network_modes"`
	DisabledNetworkModes types.List `tfsdk:"disabled_network_modes"`
}

type choice struct {
	Default types.String `tfsdk:"default"`
	Allowed types.Set    `tfsdk:"allowed"`
	Denied  types.Set    `tfsdk:"denied"`
}

func (m *namespace) ToAPI() (nomad.Namespace, error) {
	n := nomad.Namespace{
		Name: m.Name.ValueString(), Description: m.Description.ValueString(), Quota: m.Quota.ValueString(), Meta: lifecycle.StringMap(m.Meta),
		NodePoolConfiguration: choiceToAPI(m.NodePoolConfig), VaultConfiguration: choiceToAPI(m.VaultConfig), ConsulConfiguration: choiceToAPI(m.ConsulConfig),
	}
	for _, c := range m.Capabilities {
		n.Capabilities = &api.NamespaceCapabilities{
			EnabledTaskDrivers: lifecycle.Strings(c.EnabledTaskDrivers), DisabledTaskDrivers: lifecycle.Strings(c.DisabledTaskDrivers),
			EnabledNetworkModes: lifecycle.Strings(c.EnabledNetworkModes), DisabledNetworkModes: lifecycle.Strings(c.DisabledNetworkModes),
		}
	}
	return n, nil
}

func (m *namespace) FromAPI(n nomad.Namespace) {
	*m = namespace{
		Name: types.StringValue(n.Name), Description: types.StringValue(n.Description), Quota: types.StringValue(n.Quota), Meta: lifecycle.MapValue(n.Meta),
		NodePoolConfig: choiceFromAPI(n.NodePoolConfiguration), VaultConfig: choiceFromAPI(n.VaultConfiguration), ConsulConfig: choiceFromAPI(n.ConsulConfiguration),
	}
	if c := n.Capabilities; c != nil && len(c.EnabledTaskDrivers)+len(c.DisabledTaskDrivers)+len(c.EnabledNetworkModes)+len(c.DisabledNetworkModes) > 0 {
		m.Capabilities = []capabilities{{
			EnabledTaskDrivers: lifecycle.ListValue(c.EnabledTaskDrivers), DisabledTaskDrivers: lifecycle.ListValue(c.DisabledTaskDrivers),
			EnabledNetworkModes: lifecycle.ListValue(c.EnabledNetworkModes), DisabledNetworkModes: lifecycle.ListValue(c.DisabledNetworkModes),
		}}
	}
}

func choiceToAPI(blocks []choice) *nomad.Choice {
	for _, c := range blocks {
		return &nomad.Choice{Default: c.Default.ValueString(), Allowed: lifecycle.Strings(c.Allowed), Denied: lifecycle.Strings(c.Denied)}
	}
	return nil
}

func choiceFromAPI(c *nomad.Choice) []choice {
	if c == nil {
		return nil
	}
	block := choice{Default: types.StringValue(cmp.Or(c.Default, implicitDefault)), Allowed: lifecycle.SetValue(c.Allowed), Denied: lifecycle.SetValue(c.Denied)}
	// An empty list allows nothing, where none allows everything.
	if c.Allowed == nil {
		block.Allowed = types.SetNull(types.StringType)
	}
	if block.Default.ValueString() == implicitDefault && c.Allowed == nil && len(c.Denied) == 0 {
		return nil
	}
	return []choice{block}
}
