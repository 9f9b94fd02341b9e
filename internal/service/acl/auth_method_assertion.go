package acl

import (
	"cmp"
	"context"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfschema"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

func assertionBlock() schema.Block {
	audience := tfschema.OptionalList("The assertion's audiences. Default: `oidc_discovery_url`.")
	audience.PlanModifiers = []planmodifier.List{
		follows{argument: "oidc_discovery_url", up: 2, fallback: func(url string) string { return url }},
	}
	algorithm := tfschema.NullableString("The algorithm that signs the assertion. " +
		"Default: `HS256` with the client's secret, and otherwise `RS256`.")
	algorithm.PlanModifiers = []planmodifier.String{follows{argument: "key_source", up: 1, fallback: defaultAlgorithm}}
	header := tfschema.NullableString("The JWT header that names the key: `kid`, `x5t` or `x5t#S256`. " +
		"Default: `kid` with `key_id`, and otherwise `x5t#S256`.")
	header.PlanModifiers = []planmodifier.String{follows{argument: "key_id", up: 1, fallback: defaultHeader}}
	return schema.SingleNestedBlock{
		MarkdownDescription: "Has Nomad prove itself to the OIDC provider with a signed JWT, from Nomad 1.10 on.",
		Attributes: map[string]schema.Attribute{
			"key_source": tfschema.NullableString("What signs the assertion: `nomad`, for Nomad's own key, " +
				"`private_key` or `client_secret`."),
			"key_algorithm": algorithm,
			"audience":      audience,
			"extra_headers": tfschema.OptionalMap("More headers for the assertion's JWT."),
		},
		Blocks: map[string]schema.Block{"private_key": schema.SingleNestedBlock{
			MarkdownDescription: "The key for the source `private_key`. It takes one way to give the key, and one of `key_id`, " +
				"`pem_cert` and `pem_cert_file`.",
			Attributes: withSecret(store.PrivateKey, "The RSA private key in PEM form", map[string]schema.Attribute{
				"pem_key_file":  tfschema.NullableString("The absolute path of the private key on the servers."),
				"pem_cert":      tfschema.NullableString("The key's certificate in PEM form, whose thumbprint names the key."),
				"pem_cert_file": tfschema.NullableString("The absolute path of the key's certificate on the servers."),
				"key_id":        tfschema.NullableString("The ID under which the OIDC provider knows the key."),
				"key_id_header": header,
			}),
		}},
	}
}

type assertion struct {
	KeySource    types.String  `tfsdk:"key_source"`
	KeyAlgorithm types.String  `tfsdk:"key_algorithm"`
	Audience     types.List    `tfsdk:"audience"`
	ExtraHeaders types.Map     `tfsdk:"extra_headers"`
	Key          *assertionKey `tfsdk:"private_key"`
}

type assertionKey struct {
	PEM        types.String `tfsdk:"pem_key"`
	PEMWO      types.String `tfsdk:"pem_key_wo"`
	PEMVersion types.Int64  `tfsdk:"pem_key_wo_version"`
	File       types.String `tfsdk:"pem_key_file"`
	Cert       types.String `tfsdk:"pem_cert"`
	CertFile   types.String `tfsdk:"pem_cert_file"`
	ID         types.String `tfsdk:"key_id"`
	IDHeader   types.String `tfsdk:"key_id_header"`
}

func (m *assertion) toAPI(discoveryURL string) *api.OIDCClientAssertion {
	if m == nil {
		return nil
	}
	a := &api.OIDCClientAssertion{
		KeySource: api.OIDCClientAssertionKeySource(m.KeySource.ValueString()), Audience: tfvalue.Strings(m.Audience),
		ExtraHeaders: tfvalue.StringMap(m.ExtraHeaders),
		KeyAlgorithm: cmp.Or(m.KeyAlgorithm.ValueString(), defaultAlgorithm(m.KeySource.ValueString())),
	}
	if len(a.Audience) == 0 {
		a.Audience = []string{discoveryURL}
	}
	if k := m.Key; k != nil {
		a.PrivateKey = &api.OIDCClientAssertionKey{
			PemKey: cmp.Or(k.PEMWO.ValueString(), k.PEM.ValueString()), PemKeyFile: k.File.ValueString(), PemCert: k.Cert.ValueString(),
			PemCertFile: k.CertFile.ValueString(),
			KeyID:       k.ID.ValueString(),
			KeyIDHeader: api.OIDCClientAssertionKeyIDHeader(cmp.Or(k.IDHeader.ValueString(), defaultHeader(k.ID.ValueString()))),
		}
	}
	return a
}

// with is Nomad's assertion, and what only this one knows of the key.
func (m *assertion) with(a *api.OIDCClientAssertion) *assertion {
	if a == nil {
		return nil
	}
	shown := &assertion{
		KeySource: tfvalue.TextOrNull(string(a.KeySource)), KeyAlgorithm: types.StringValue(a.KeyAlgorithm),
		Audience: tfvalue.ListValue(a.Audience), ExtraHeaders: tfvalue.MapOrNull(a.ExtraHeaders),
	}
	if k := a.PrivateKey; k != nil {
		ours := cmp.Or(cmp.Or(m, shown).Key, &assertionKey{})
		shown.Key = &assertionKey{
			PEM: keptSecret(ours.PEM, k.PemKey), PEMVersion: ours.PEMVersion, File: tfvalue.TextOrNull(k.PemKeyFile),
			Cert: tfvalue.TextOrNull(k.PemCert), CertFile: tfvalue.TextOrNull(k.PemCertFile),
			ID: tfvalue.TextOrNull(k.KeyID), IDHeader: types.StringValue(string(k.KeyIDHeader)),
		}
	}
	return shown
}

func defaultAlgorithm(keySource string) string {
	if api.OIDCClientAssertionKeySource(keySource) == api.OIDCKeySourceClientSecret {
		return "HS256"
	}
	return "RS256"
}

func defaultHeader(keyID string) string {
	if keyID != "" {
		return string(api.OIDCClientAssertionHeaderKid)
	}
	return string(api.OIDCClientAssertionHeaderX5tS256)
}

// follows plans a default that depends on another argument. To keep the state's value would send a stale one once that changes.
type follows struct {
	argument string
	// up is how many steps lead from this attribute to the block that has the argument.
	up       int
	fallback func(string) string
}

func (f follows) Description(context.Context) string             { return "follows " + f.argument }
func (f follows) MarkdownDescription(ctx context.Context) string { return f.Description(ctx) }

func (f follows) value(ctx context.Context, config tfsdk.Config, at path.Path, diagnostics *diag.Diagnostics) (other types.String) {
	for range f.up {
		at = at.ParentPath()
	}
	diagnostics.Append(config.GetAttribute(ctx, at.AtName(f.argument), &other)...)
	if other.IsUnknown() {
		return other
	}
	return types.StringValue(f.fallback(other.ValueString()))
}

func (f follows) PlanModifyString(ctx context.Context, req planmodifier.StringRequest, resp *planmodifier.StringResponse) {
	if req.ConfigValue.IsNull() {
		resp.PlanValue = f.value(ctx, req.Config, req.Path, &resp.Diagnostics)
	}
}

func (f follows) PlanModifyList(ctx context.Context, req planmodifier.ListRequest, resp *planmodifier.ListResponse) {
	if req.ConfigValue.IsNull() {
		resp.PlanValue = types.ListValueMust(types.StringType, []attr.Value{f.value(ctx, req.Config, req.Path, &resp.Diagnostics)})
	}
}
