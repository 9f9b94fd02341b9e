package acl

import (
	"context"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-framework-validators/objectvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/generic"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfschema"
)

// AuthMethodResource is nomad_acl_auth_method.
var AuthMethodResource = generic.NewResource(generic.Definition[authMethodModel, store.AuthMethod]{
	Name: "acl_auth_method", Schema: authMethodSchema, Store: store.AuthMethods, Identity: generic.Named("name"),
	Rules: generic.Rules[authMethodModel, store.AuthMethod]{
		Check:   store.CheckAuthMethod,
		Default: &generic.Default[store.AuthMethod]{Argument: "default", Awaiting: store.AuthMethodsAwaitingDefault},
	},
	Hidden: generic.Hidden[authMethodModel, store.AuthMethod]{
		NotInState: authMethodModel.hasSecrets, Secrets: authMethodModel.secrets, Loses: lostSecrets, Differences: incomparableSecrets,
	},
	Catalog: store.AuthMethodCatalog,
	Listing: &generic.Listing{
		Find: store.AuthMethodCatalog.Find, PrefixOf: "name", Description: "Finds ACL auth methods, without their secrets.",
	},
})

func authMethodSchema(context.Context) schema.Schema {
	return schema.Schema{
		Version: 1,
		MarkdownDescription: "An ACL auth method: a way to log in with a JWT, or through an OIDC provider. " +
			"Its binding rules say what a login may do.",
		Attributes: map[string]schema.Attribute{
			"name": tfschema.RequiredString("The auth method's name: letters, digits and hyphens. A change replaces the method.", isName),
			"type": tfschema.RequiredString("The kind of login: `JWT` or `OIDC`.",
				stringvalidator.OneOf(api.ACLAuthMethodTypeJWT, api.ACLAuthMethodTypeOIDC)),
			"token_locality": tfschema.RequiredString("Where a login's token is valid: `local`, for its own region, or `global`.",
				stringvalidator.OneOf(api.ACLAuthMethodTokenLocalityLocal, api.ACLAuthMethodTokenLocalityGlobal)),
			"max_token_ttl": tfschema.RequiredString("How long a login's token is valid: "+
				"from `1m` to `24h`, unless the servers have other limits.", tfschema.IsDuration),
			"token_name_format": tfschema.StringWithDefault(defaultTokenNameFormat,
				"The name of a login's token. It may hold a claim, written as `$${value.user}`. Default: `"+defaultTokenNameFormat+"`."),
			"default": tfschema.OptionalBool("Whether `nomad login` uses this method when it is given none. " +
				"Only one method can be the default. Default: `false`."),
		},
		Blocks: map[string]schema.Block{"config": configBlock()},
	}
}

var isLeeway = tfschema.StringRule("Invalid duration", func(text string) error {
	_, err := parseLeeway(types.StringValue(text))
	return err
})

func configBlock() schema.Block {
	leeway := func(claim string) schema.Attribute {
		return tfschema.StringWithDefault("0s",
			"How much time to allow for in "+claim+". Default: `0s`, which leaves it to Nomad. A negative one allows none.", isLeeway)
	}
	return schema.SingleNestedBlock{
		MarkdownDescription: "How a login is verified. This block is required.",
		Validators:          []validator.Object{objectvalidator.IsRequired()},
		Attributes: withSecret(store.ClientSecret, "The OIDC client's secret", map[string]schema.Attribute{
			"jwt_validation_pub_keys": tfschema.OptionalList("Public keys in PEM form, one of which has to have signed a JWT."),
			"jwks_url": tfschema.NullableString("The URL of a JSON Web Key Set, " +
				"one of whose keys has to have signed a JWT."),
			"jwks_ca_cert": tfschema.NullableString("The CA certificate for `jwks_url`, in PEM form. " +
				"Default: those of the servers' system."),
			"oidc_discovery_url": tfschema.NullableString("The OIDC provider's URL, without `/.well-known/…`."),
			"discovery_ca_pem": tfschema.OptionalList("The CA certificates for `oidc_discovery_url`, in PEM form. " +
				"Default: those of the servers' system."),
			"oidc_client_id":   tfschema.NullableString("The ID under which the OIDC provider knows Nomad."),
			"oidc_enable_pkce": tfschema.OptionalBool("Whether an OIDC login uses PKCE, from Nomad 1.10 on. Default: `false`."),
			"oidc_disable_userinfo": tfschema.OptionalBool("Whether Nomad skips the OIDC provider's UserInfo " +
				"endpoint. Default: `false`."),
			"oidc_scopes":           tfschema.OptionalList("The scopes that an OIDC login asks for."),
			"allowed_redirect_uris": tfschema.OptionalList("The URIs to which an OIDC login may return."),
			"bound_audiences":       tfschema.OptionalList("The audiences, one of which a token's `aud` has to name."),
			"bound_issuer":          tfschema.OptionalList("The issuers, one of which a token's `iss` has to be."),
			"signing_algs": tfschema.OptionalList("The algorithms that a token may be signed with, such as `ES256`. " +
				"Default: `RS256`."),
			"expiration_leeway": leeway("a token's `exp`"),
			"not_before_leeway": leeway("a token's `nbf`"),
			"clock_skew_leeway": leeway("all of a token's times"),
			"claim_mappings":    tfschema.OptionalMap("Claims, each with the name under which binding rules see it as `value.NAME`."),
			"list_claim_mappings": tfschema.OptionalMap("Claims that hold lists, each with the name under which binding rules see " +
				"it as `list.NAME`."),
			"verbose_logging": tfschema.OptionalBool("Whether the servers log each login's claims, at the level debug. " +
				"Default: `false`."),
		}),
		Blocks: map[string]schema.Block{"oidc_client_assertion": assertionBlock()},
	}
}

// withSecret adds the three arguments of a value that Nomad never shows again.
func withSecret(name, what string, attributes map[string]schema.Attribute) map[string]schema.Attribute {
	kept := tfschema.NullableString(what+". It is kept in state, which `"+name+"_wo` avoids.",
		stringvalidator.ConflictsWith(path.MatchRelative().AtParent().AtName(name+"_wo")))
	kept.Sensitive = true
	attributes[name] = kept
	attributes[name+"_wo"] = schema.StringAttribute{
		Optional: true, WriteOnly: true, MarkdownDescription: what + ", which reaches neither state nor plan. It is sent at each write.",
	}
	attributes[name+"_wo_version"] = tfschema.WriteOnlyVersion(name + "_wo")
	return attributes
}
