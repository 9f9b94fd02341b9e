package acl

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/booldefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/boolplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/generic"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfschema"
)

// TokenResource is nomad_acl_token.
var TokenResource = generic.NewResource(generic.Definition[tokenModel, store.Token]{
	Name: "acl_token", Schema: tokenSchema, Store: store.Tokens, Identity: generic.ServerAssigned(),
	Rules: generic.Rules[tokenModel, store.Token]{
		Check: store.CheckToken, ExpiresAt: "expiration_time",
		Novelties: []store.Novelty{store.ChosenSecret}, Derive: planSecret, Replaces: getsAnotherSecret,
	},
	Reports: generic.Reports[tokenModel, store.Token]{Warn: lostItsExpiry},
	Catalog: store.TokenCatalog,
	Listing: &generic.Listing{
		Find: store.FindTokens, PrefixOf: "name",
		Description: "Finds ACL tokens, except the bootstrap token, those from a login, and expired ones. Their secrets are never listed.",
	},
})

// lostItsExpiry does not replace the token: its users may have come to rely on its lasting.
func lostItsExpiry(t store.Token) *notice.Notice {
	if t.ExpirationTTL == 0 || !t.ExpirationTime.IsZero() {
		return nil
	}
	return notice.New("The token never expires",
		"Token %q has an expiration_ttl, but an update that left out its expiry has made it permanent, "+
			"as those of the official provider do. To have one that expires, apply with -replace.", t.AccessorID)
}

func tokenSchema(context.Context) schema.Schema {
	secret := tfschema.AssignedString(aboutSecret + " It is kept in state. Null with `secret_id_wo`, or if `store_secret` is false.")
	secret.Sensitive = true
	stores := tfschema.OptionalBool("Whether the state keeps the secret that Nomad makes. If not, the ephemeral `nomad_acl_token` " +
		"gives it. A change keeps the token. An import reads the secret, and the next apply drops it. Default: `true`.")
	stores.Default = booldefault.StaticBool(true)
	global := tfschema.OptionalBool("Whether the token is valid in every region. A change replaces the token. Default: `false`.")
	global.PlanModifiers = append(global.PlanModifiers, boolplanmodifier.RequiresReplace())
	return schema.Schema{
		MarkdownDescription: "An ACL token. An update keeps its secret and its expiry. Once it has expired, a plan replaces it.",
		Attributes: map[string]schema.Attribute{
			"name": tfschema.OptionalString("A name for the token, which need not be unique. At most 256 bytes.",
				tfschema.StringRule("Invalid name", store.CheckDescription)),
			"type": tfschema.RequiredString("`client`, for a token with `policies` or a `role`, or `management`, "+
				"for one that may do anything.",
				stringvalidator.OneOf("client", store.Management)),
			"policies": tfschema.OptionalSet("The names of the token's policies, which need not exist."),
			"global":   global,
			"expiration_ttl": tfschema.ForcesReplacement(tfschema.StringWithDefault("0s",
				"How long the token is valid: from `1m` to `24h`, unless the servers "+
					"have other limits. A change replaces the token. Default: `0s`, for one that never expires.",
				tfschema.IsDurationOrEmpty)),

			storeArgument: stores,
			// No plan has the value to hide. As a sensitive one it would add a mark to each older state, and so plan an update.
			"secret_id_wo": schema.StringAttribute{
				Optional: true, WriteOnly: true, Validators: []validator.String{isSecret},
				MarkdownDescription: "A secret that you choose for a client token: a random UUID, which reaches neither state nor plan. " +
					"A new one replaces the token. If you remove the argument, the token stays as it is. Needs Nomad 2.0.3.",
			},
			versionArgument: tfschema.WriteOnlyVersion("secret_id_wo", int64validator.AlsoRequires(path.MatchRoot("secret_id_wo"))),

			"accessor_id":     tfschema.AssignedString("The token's public ID, which is also its `id`."),
			secretAttribute:   secret,
			"create_time":     tfschema.AssignedString(aboutCreateTime),
			"expiration_time": tfschema.AssignedString(aboutExpiry + " Empty if it never does."),
		},
		Blocks: map[string]schema.Block{"role": schema.SetNestedBlock{
			MarkdownDescription: "A role of the token. Any number of blocks, in any order.",
			NestedObject: schema.NestedBlockObject{Attributes: map[string]schema.Attribute{
				"id":   tfschema.RequiredString("The ID of the role, which has to exist."),
				"name": tfschema.ComputedString("The name of the role."),
			}},
		}},
	}
}
