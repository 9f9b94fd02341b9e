// Package namespace is nomad_namespace.
package namespace

import (
	"cmp"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

// Nomad fills this in where a choice names no default.
const implicitDefault = "default"

type namespaceModel struct {
	Name           types.String   `tfsdk:"name"`
	Description    types.String   `tfsdk:"description"`
	Quota          types.String   `tfsdk:"quota"`
	Meta           types.Map      `tfsdk:"meta"`
	RequiredClaims types.Map      `tfsdk:"required_extra_claims"`
	OptionalClaims types.Map      `tfsdk:"optional_extra_claims"`
	Capabilities   []capabilities `tfsdk:"capabilities"`
	NodePoolConfig []choiceModel  `tfsdk:"node_pool_config"`
	VaultConfig    []choiceModel  `tfsdk:"vault_config"`
	ConsulConfig   []choiceModel  `tfsdk:"consul_config"`
}

type capabilities struct {
	EnabledTaskDrivers   types.List `tfsdk:"enabled_task_drivers"`
	DisabledTaskDrivers  types.List `tfsdk:"disabled_task_drivers"`
	EnabledNetworkModes  types.List `tfsdk:"enabled_network_modes"`
	DisabledNetworkModes types.List `tfsdk:"disabled_network_modes"`
}

type choiceModel struct {
	Default types.String `tfsdk:"default"`
	Allowed types.Set    `tfsdk:"allowed"`
	Denied  types.Set    `tfsdk:"denied"`
}

func (m *namespaceModel) ToAPI() (store.Namespace, error) {
	n := store.Namespace{
		Name: m.Name.ValueString(), Description: m.Description.ValueString(), Quota: m.Quota.ValueString(), Meta: tfvalue.StringMap(m.Meta),
		NodePoolConfiguration: choiceToAPI(m.NodePoolConfig), VaultConfiguration: choiceToAPI(m.VaultConfig),
		ConsulConfiguration: choiceToAPI(m.ConsulConfig),
		RequiredExtraClaims: claimsToAPI(m.RequiredClaims), OptionalExtraClaims: claimsToAPI(m.OptionalClaims),
	}
	for _, c := range m.Capabilities {
		n.Capabilities = &api.NamespaceCapabilities{
			EnabledTaskDrivers: tfvalue.Strings(c.EnabledTaskDrivers), DisabledTaskDrivers: tfvalue.Strings(c.DisabledTaskDrivers),
			EnabledNetworkModes: tfvalue.Strings(c.EnabledNetworkModes), DisabledNetworkModes: tfvalue.Strings(c.DisabledNetworkModes),
		}
	}
	return n, nil
}

func (m *namespaceModel) FromAPI(n store.Namespace) {
	*m = namespaceModel{
		Name: types.StringValue(n.Name), Description: types.StringValue(n.Description), Quota: types.StringValue(n.Quota),
		Meta:           tfvalue.MapValue(n.Meta),
		NodePoolConfig: choiceFromAPI(n.NodePoolConfiguration), VaultConfig: choiceFromAPI(n.VaultConfiguration),
		ConsulConfig:   choiceFromAPI(n.ConsulConfiguration),
		RequiredClaims: claimsFromAPI(m.RequiredClaims, n.RequiredExtraClaims),
		OptionalClaims: claimsFromAPI(m.OptionalClaims, n.OptionalExtraClaims),
	}
	if c := n.Capabilities; c != nil &&
		len(c.EnabledTaskDrivers)+len(c.DisabledTaskDrivers)+len(c.EnabledNetworkModes)+len(c.DisabledNetworkModes) > 0 {
		m.Capabilities = []capabilities{{
			EnabledTaskDrivers: tfvalue.ListValue(c.EnabledTaskDrivers), DisabledTaskDrivers: tfvalue.ListValue(c.DisabledTaskDrivers),
			EnabledNetworkModes: tfvalue.ListValue(c.EnabledNetworkModes), DisabledNetworkModes: tfvalue.ListValue(c.DisabledNetworkModes),
		}}
	}
}

func claimsToAPI(claims types.Map) map[string]string {
	if claims.IsNull() {
		return nil
	}
	return tfvalue.StringMap(claims)
}

// claimsFromAPI keeps null, which stands for claims that Terraform does not manage. An import manages those that there are.
func claimsFromAPI(held types.Map, live map[string]string) types.Map {
	if held.IsNull() || held.IsUnknown() && len(live) == 0 {
		return types.MapNull(types.StringType)
	}
	return tfvalue.MapValue(live)
}

func choiceToAPI(blocks []choiceModel) *store.Choice {
	for _, c := range blocks {
		return &store.Choice{Default: c.Default.ValueString(), Allowed: tfvalue.Strings(c.Allowed), Denied: tfvalue.Strings(c.Denied)}
	}
	return nil
}

func choiceFromAPI(c *store.Choice) []choiceModel {
	if c == nil {
		return nil
	}
	block := choiceModel{
		Default: types.StringValue(cmp.Or(c.Default, implicitDefault)), Allowed: tfvalue.SetValue(c.Allowed),
		Denied: tfvalue.SetValue(c.Denied),
	}
	// An empty list allows nothing, where none allows everything.
	if c.Allowed == nil {
		block.Allowed = types.SetNull(types.StringType)
	}
	if block.Default.ValueString() == implicitDefault && c.Allowed == nil && len(c.Denied) == 0 {
		return nil
	}
	return []choiceModel{block}
}
