package acl

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/generic"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfschema"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

const defaultTokenNameFormat = "${auth_method_type}-${auth_method_name}"

type authMethodModel struct {
	Name            types.String  `tfsdk:"name"`
	Type            types.String  `tfsdk:"type"`
	TokenLocality   types.String  `tfsdk:"token_locality"`
	TokenNameFormat types.String  `tfsdk:"token_name_format"`
	MaxTokenTTL     types.String  `tfsdk:"max_token_ttl"`
	Default         types.Bool    `tfsdk:"default"`
	Config          *methodConfig `tfsdk:"config"`
}

type methodConfig struct {
	PublicKeys        types.List   `tfsdk:"jwt_validation_pub_keys"`
	JWKSURL           types.String `tfsdk:"jwks_url"`
	JWKSCACert        types.String `tfsdk:"jwks_ca_cert"`
	DiscoveryURL      types.String `tfsdk:"oidc_discovery_url"`
	DiscoveryCAs      types.List   `tfsdk:"discovery_ca_pem"`
	ClientID          types.String `tfsdk:"oidc_client_id"`
	Secret            types.String `tfsdk:"oidc_client_secret"`
	SecretWO          types.String `tfsdk:"oidc_client_secret_wo"`
	SecretVersion     types.Int64  `tfsdk:"oidc_client_secret_wo_version"`
	EnablePKCE        types.Bool   `tfsdk:"oidc_enable_pkce"`
	DisableUserInfo   types.Bool   `tfsdk:"oidc_disable_userinfo"`
	Scopes            types.List   `tfsdk:"oidc_scopes"`
	Audiences         types.List   `tfsdk:"bound_audiences"`
	Issuers           types.List   `tfsdk:"bound_issuer"`
	RedirectURIs      types.List   `tfsdk:"allowed_redirect_uris"`
	SigningAlgorithms types.List   `tfsdk:"signing_algs"`
	ExpirationLeeway  types.String `tfsdk:"expiration_leeway"`
	NotBeforeLeeway   types.String `tfsdk:"not_before_leeway"`
	ClockSkewLeeway   types.String `tfsdk:"clock_skew_leeway"`
	Claims            types.Map    `tfsdk:"claim_mappings"`
	ListClaims        types.Map    `tfsdk:"list_claim_mappings"`
	VerboseLogging    types.Bool   `tfsdk:"verbose_logging"`
	Assertion         *assertion   `tfsdk:"oidc_client_assertion"`
}

func (m *authMethodModel) ToAPI() (store.AuthMethod, error) {
	ttl, err := tfschema.Duration(m.MaxTokenTTL)
	a := store.AuthMethod{
		Name: m.Name.ValueString(), Type: m.Type.ValueString(), TokenLocality: m.TokenLocality.ValueString(),
		MaxTokenTTL:     store.Duration(ttl),
		TokenNameFormat: cmp.Or(m.TokenNameFormat.ValueString(), defaultTokenNameFormat), Default: m.Default.ValueBool(),
	}
	if m.Config != nil && err == nil {
		a.Config, err = m.Config.toAPI()
	}
	return a, err
}

func (m *authMethodModel) FromAPI(a store.AuthMethod) {
	m.Name, m.Type, m.TokenLocality = types.StringValue(a.Name), types.StringValue(a.Type), types.StringValue(a.TokenLocality)
	m.TokenNameFormat = types.StringValue(a.TokenNameFormat)
	m.MaxTokenTTL = types.StringValue(a.MaxTokenTTL.String())
	m.Default = types.BoolValue(a.Default)
	m.Config = cmp.Or(m.Config, &methodConfig{})
	m.Config.fromAPI(a.Config)
}

func (m *methodConfig) toAPI() (api.ACLAuthMethodConfig, error) {
	expiration, expirationErr := parseLeeway(m.ExpirationLeeway)
	notBefore, notBeforeErr := parseLeeway(m.NotBeforeLeeway)
	skew, skewErr := parseLeeway(m.ClockSkewLeeway)
	return api.ACLAuthMethodConfig{
		JWTValidationPubKeys: tfvalue.Strings(m.PublicKeys), JWKSURL: m.JWKSURL.ValueString(), JWKSCACert: m.JWKSCACert.ValueString(),
		OIDCDiscoveryURL: m.DiscoveryURL.ValueString(), DiscoveryCaPem: tfvalue.Strings(m.DiscoveryCAs),
		OIDCClientID: m.ClientID.ValueString(), OIDCClientSecret: cmp.Or(m.SecretWO.ValueString(), m.Secret.ValueString()),
		OIDCEnablePKCE: m.EnablePKCE.ValueBool(), OIDCDisableUserInfo: m.DisableUserInfo.ValueBool(), OIDCScopes: tfvalue.Strings(m.Scopes),
		BoundAudiences: tfvalue.Strings(m.Audiences), BoundIssuer: tfvalue.Strings(m.Issuers),
		AllowedRedirectURIs: tfvalue.Strings(m.RedirectURIs), SigningAlgs: tfvalue.Strings(m.SigningAlgorithms),
		ExpirationLeeway: expiration, NotBeforeLeeway: notBefore, ClockSkewLeeway: skew,
		ClaimMappings: tfvalue.StringMap(m.Claims), ListClaimMappings: tfvalue.StringMap(m.ListClaims),
		VerboseLogging: m.VerboseLogging.ValueBool(), OIDCClientAssertion: m.Assertion.toAPI(m.DiscoveryURL.ValueString()),
	}, cmp.Or(expirationErr, notBeforeErr, skewErr)
}

func (m *methodConfig) fromAPI(c api.ACLAuthMethodConfig) {
	*m = methodConfig{
		PublicKeys: listOrNull(c.JWTValidationPubKeys), JWKSURL: tfvalue.TextOrNull(c.JWKSURL),
		JWKSCACert:   tfvalue.TextOrNull(c.JWKSCACert),
		DiscoveryURL: tfvalue.TextOrNull(c.OIDCDiscoveryURL), DiscoveryCAs: listOrNull(c.DiscoveryCaPem),
		ClientID: tfvalue.TextOrNull(c.OIDCClientID), Secret: keptSecret(m.Secret, c.OIDCClientSecret), SecretVersion: m.SecretVersion,
		EnablePKCE: types.BoolValue(c.OIDCEnablePKCE), DisableUserInfo: types.BoolValue(c.OIDCDisableUserInfo),
		Scopes:    listOrNull(c.OIDCScopes),
		Audiences: listOrNull(c.BoundAudiences), Issuers: listOrNull(c.BoundIssuer),
		RedirectURIs: listOrNull(c.AllowedRedirectURIs), SigningAlgorithms: listOrNull(c.SigningAlgs),
		ExpirationLeeway: types.StringValue(c.ExpirationLeeway.String()), NotBeforeLeeway: types.StringValue(c.NotBeforeLeeway.String()),
		ClockSkewLeeway: types.StringValue(c.ClockSkewLeeway.String()),
		Claims:          tfvalue.MapOrNull(c.ClaimMappings), ListClaims: tfvalue.MapOrNull(c.ListClaimMappings),
		VerboseLogging: types.BoolValue(c.VerboseLogging), Assertion: m.Assertion.with(c.OIDCClientAssertion),
	}
}

func parseLeeway(text types.String) (time.Duration, error) {
	leeway, err := time.ParseDuration(cmp.Or(text.ValueString(), "0"))
	if err != nil {
		return 0, errors.New(`must be a duration, such as "90s" or "-1s"`)
	}
	return leeway, nil
}

// keptSecret is the state's, since Nomad shows only whether it has one.
func keptSecret(state types.String, shown string) types.String {
	if shown == "" {
		return types.StringNull()
	}
	return tfvalue.TextOrNull(state.ValueString())
}

// secrets names those that the resource writes. A write-only one shows in its version.
func (m authMethodModel) secrets() (names []string) {
	config := cmp.Or(m.Config, &methodConfig{})
	if config.Secret.ValueString() != "" || !config.SecretVersion.IsNull() {
		names = append(names, store.ClientSecret)
	}
	if key := cmp.Or(config.Assertion, &assertion{}).Key; key != nil && (key.PEM.ValueString() != "" || !key.PEMVersion.IsNull()) {
		names = append(names, store.PrivateKey)
	}
	return names
}

func (m authMethodModel) hasSecrets() bool { return len(m.secrets()) > 0 }

func lostSecrets(live, planned store.AuthMethod) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(live.Secrets())), func(name string) bool { return planned.Secrets()[name] != "" })
}

func incomparableSecrets(live, planned store.AuthMethod) (names []string) {
	for _, name := range []string{store.ClientSecret, store.PrivateKey} {
		// Older releases show the secret, and newer ones a mask.
		if live.Secrets()[name] != planned.Secrets()[name] {
			names = append(names, generic.Incomparable(name))
		}
	}
	return names
}

func listOrNull(texts []string) types.List {
	if len(texts) == 0 {
		return types.ListNull(types.StringType)
	}
	return tfvalue.ListValue(texts)
}
