package generic

import (
	"cmp"
	"context"
	"time"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfschema"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

// These two cut-down ACL types have between them every shape that the planner knows.

// A token has an assigned ID and secret, a set, and a set of blocks with a computed attribute.
type token struct {
	SecretID types.String `tfsdk:"secret_id"`
	Name     types.String `tfsdk:"name"`
	Policies types.Set    `tfsdk:"policies"`
	Roles    []roleLink   `tfsdk:"role"`
}

type roleLink struct {
	ID   types.String `tfsdk:"id"`
	Name types.String `tfsdk:"name"`
}

func (m *token) ToAPI() (api.ACLToken, error) {
	t := api.ACLToken{Type: "client", Name: m.Name.ValueString(), Policies: tfvalue.Strings(m.Policies)}
	for _, role := range m.Roles {
		t.Roles = append(t.Roles, &api.ACLTokenRoleLink{ID: role.ID.ValueString()})
	}
	return t, nil
}

func (m *token) FromAPI(t api.ACLToken) {
	*m = token{SecretID: types.StringValue(t.SecretID), Name: types.StringValue(t.Name), Policies: tfvalue.SetValue(t.Policies)}
	for _, role := range t.Roles {
		m.Roles = append(m.Roles, roleLink{types.StringValue(role.ID), types.StringValue(role.Name)})
	}
}

var tokenSpec = Definition[token, api.ACLToken]{
	Name: "token", Store: store.Named[api.ACLToken]{Noun: "token"}, Identity: ServerAssigned(),
	Schema: func(context.Context) schema.Schema {
		return schema.Schema{
			Attributes: map[string]schema.Attribute{
				"secret_id": tfschema.AssignedString(""),
				"name":      tfschema.OptionalString(""),
				"policies":  tfschema.OptionalSet(""),
			},
			Blocks: map[string]schema.Block{"role": schema.SetNestedBlock{NestedObject: schema.NestedBlockObject{
				Attributes: map[string]schema.Attribute{"id": tfschema.RequiredString(""), "name": schema.StringAttribute{Computed: true}},
			}}},
		}
	},
}

// A method has single blocks, a duration, a value that Nomad chooses, a write-only one, and an older schema version.
type method struct {
	Name        types.String  `tfsdk:"name"`
	MaxTokenTTL types.String  `tfsdk:"max_token_ttl"`
	NameFormat  types.String  `tfsdk:"token_name_format"`
	Config      *methodConfig `tfsdk:"config"`
}

type methodConfig struct {
	ClientID      types.String `tfsdk:"client_id"`
	Scopes        types.List   `tfsdk:"scopes"`
	Secret        types.String `tfsdk:"secret_wo"`
	SecretVersion types.Int64  `tfsdk:"secret_wo_version"`
}

func (m *method) ToAPI() (api.ACLAuthMethod, error) {
	ttl, err := time.ParseDuration(m.MaxTokenTTL.ValueString())
	a := api.ACLAuthMethod{
		Name: m.Name.ValueString(), Type: "OIDC", TokenLocality: "local", MaxTokenTTL: ttl, TokenNameFormat: m.NameFormat.ValueString(),
	}
	if c := m.Config; c != nil {
		a.Config = &api.ACLAuthMethodConfig{
			OIDCDiscoveryURL: "https://idp.invalid", OIDCClientID: c.ClientID.ValueString(), OIDCClientSecret: c.Secret.ValueString(),
			OIDCScopes: tfvalue.Strings(c.Scopes),
		}
	}
	return a, err
}

func (m *method) FromAPI(a api.ACLAuthMethod) {
	m.Name = types.StringValue(a.Name)
	m.MaxTokenTTL = types.StringValue(a.MaxTokenTTL.String())
	m.NameFormat = types.StringValue(a.TokenNameFormat)
	if a.Config != nil {
		m.Config = cmp.Or(m.Config, &methodConfig{})
		m.Config.ClientID, m.Config.Scopes = types.StringValue(a.Config.OIDCClientID), tfvalue.ListValue(a.Config.OIDCScopes)
	}
}

var methodSpec = Definition[method, api.ACLAuthMethod]{
	Name: "method",
	Store: store.Named[api.ACLAuthMethod]{
		Noun: "method", Route: "/v1/acl/auth-method", Origins: map[string]store.Provenance{"fixed": store.ReadOnly},
	},
	Identity: Named("name"),
	Schema: func(ctx context.Context) schema.Schema {
		return schema.Schema{
			Version: 1,
			Attributes: map[string]schema.Attribute{
				"name": tfschema.RequiredString(""), "max_token_ttl": tfschema.RequiredString(""),
				"token_name_format": schema.StringAttribute{Optional: true, Computed: true},
			},
			Blocks: map[string]schema.Block{
				"timeouts": tfschema.Timeouts(ctx, "", "", "How long to wait."),
				"config": schema.SingleNestedBlock{Attributes: map[string]schema.Attribute{
					"client_id": tfschema.OptionalString(""), "scopes": tfschema.OptionalList(""),
					"secret_wo":         schema.StringAttribute{Optional: true, WriteOnly: true},
					"secret_wo_version": schema.Int64Attribute{Optional: true, Computed: true},
				}},
			},
		}
	},
}
