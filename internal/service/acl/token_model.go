package acl

import (
	"time"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfschema"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

type tokenModel struct {
	AccessorID     types.String `tfsdk:"accessor_id"`
	SecretID       types.String `tfsdk:"secret_id"`
	StoreSecret    types.Bool   `tfsdk:"store_secret"`
	SecretWO       types.String `tfsdk:"secret_id_wo"`
	SecretVersion  types.Int64  `tfsdk:"secret_id_wo_version"`
	Name           types.String `tfsdk:"name"`
	Type           types.String `tfsdk:"type"`
	Policies       types.Set    `tfsdk:"policies"`
	Global         types.Bool   `tfsdk:"global"`
	CreateTime     types.String `tfsdk:"create_time"`
	ExpirationTTL  types.String `tfsdk:"expiration_ttl"`
	ExpirationTime types.String `tfsdk:"expiration_time"`
	Roles          []roleLink   `tfsdk:"role"`
}

type roleLink struct {
	ID   types.String `tfsdk:"id"`
	Name types.String `tfsdk:"name"`
}

func (m *tokenModel) ToAPI() (store.Token, error) {
	ttl, err := tfschema.Duration(m.ExpirationTTL)
	t := store.Token{
		Name: m.Name.ValueString(), Type: m.Type.ValueString(), Policies: tfvalue.Strings(m.Policies), Global: m.Global.ValueBool(),
		ExpirationTTL: store.Duration(ttl), SecretID: m.chosenSecret(),
	}
	for _, link := range m.Roles {
		t.Roles = append(t.Roles, api.ACLTokenRoleLink{ID: link.ID.ValueString()})
	}
	return t, err
}

func (m *tokenModel) FromAPI(t store.Token) {
	m.Name, m.Type, m.Global = types.StringValue(t.Name), types.StringValue(t.Type), types.BoolValue(t.Global)
	m.Policies, m.ExpirationTTL = tfvalue.SetValue(t.Policies), types.StringValue(t.ExpirationTTL.String())
	m.Roles, m.StoreSecret = []roleLink{}, types.BoolValue(!m.StoreSecret.Equal(types.BoolValue(false)))
	for _, link := range t.Roles {
		m.Roles = append(m.Roles, roleLink{types.StringValue(link.ID), types.StringValue(link.Name)})
	}
	// What was only sent has none of these.
	if t.AccessorID != "" {
		m.AccessorID, m.SecretID = types.StringValue(t.AccessorID), types.StringNull()
		if m.storesSecret() {
			m.SecretID = types.StringValue(t.SecretID)
		}
		m.CreateTime, m.ExpirationTime = types.StringValue(createTime(t)), types.StringValue(expirationTime(t))
	}
}

// The two formats are those of the official provider.

func createTime(t store.Token) string { return t.CreateTime.UTC().String() }

func expirationTime(t store.Token) string {
	if t.ExpirationTime.IsZero() {
		return ""
	}
	return t.ExpirationTime.UTC().Format(time.RFC3339)
}

// These descriptions serve the resource and the lookups.
const (
	aboutSecret     = "The token's secret ID, which a client sends to Nomad."
	aboutCreateTime = "When the token was made, such as `2026-01-31 12:00:00.5 +0000 UTC`."
	aboutExpiry     = "When the token expires, in RFC 3339."
)
