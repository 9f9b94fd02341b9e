package acl

import (
	"cmp"
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/generic"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfschema"
)

// These descriptions serve the data source and the ephemeral resource.
const (
	aboutAccessor = "The token's public ID, or `self` for the provider's own token."
	aboutName     = "The token's name."
	aboutType     = "The token's type: `client` or `management`."
	aboutPolicies = "The names of the token's policies."
	aboutRoles    = "The token's roles."
	aboutGlobal   = "Whether the token is valid in every region."
	aboutTTL      = "How long the token was made to be valid, or `0s`."
)

var aboutToken = generic.Results{
	"name": aboutName, "type": aboutType, "global": aboutGlobal,
	"roles": aboutRoles, "roles.id": "The role's ID.", "roles.name": "The role's name.",
	"create_time": aboutCreateTime, "expiration_time": aboutExpiry + " Empty if it never does.",
}

var isAccessor = []validator.String{tfschema.StringRule("Invalid accessor ID", func(text string) error {
	if text == store.OwnToken {
		return nil
	}
	return store.CheckUUID(text)
})}

// TokenDataSource is nomad_acl_token.
var TokenDataSource = generic.NewLookup(generic.Lookup[tokenLookup]{
	Name: "acl_token", Subject: "accessor_id", Read: readToken, NullIfMissing: true,
	Description: "Reads an ACL token, and puts its secret into the state, which the ephemeral `nomad_acl_token` avoids.",
	Attributes: map[string]schema.Attribute{
		"accessor_id": generic.Needed(aboutAccessor, isAccessor...),
		"secret_id":   schema.StringAttribute{Computed: true, Sensitive: true, MarkdownDescription: aboutSecret},
		"policies":    schema.SetAttribute{Computed: true, ElementType: types.StringType, MarkdownDescription: aboutPolicies},
	},
	Results: aboutToken.With(generic.Results{"id": "The token's accessor ID.", "expiration_ttl": aboutTTL}),
})

// A foundToken serves the data source and the ephemeral resource.
type foundToken struct {
	tokenFields
	Roles generic.Set[roleLink] `tfsdk:"roles"`
}

type tokenLookup struct {
	ID string `tfsdk:"id"`
	foundToken
}

// find leaves the accessor ID as it was written.
func (m *foundToken) find(ctx context.Context, client cluster.Client) (accessor string, err error) {
	given := m.AccessorID
	live, err := store.LookUpToken(ctx, client, given.ValueString())
	if live == nil {
		return "", cmp.Or[error](err, session.NotFoundError(store.Tokens.Describe(store.ObjectKey{Name: given.ValueString()})))
	}
	m.set(live.Value)
	m.AccessorID, m.Roles = given, roleLinks(live.Value)
	return live.Value.AccessorID, nil
}

func readToken(ctx context.Context, client cluster.Client, m *tokenLookup) (_ *notice.Notice, err error) {
	m.ID, err = m.find(ctx, client)
	return nil, err
}

// TokensDataSource is nomad_acl_tokens.
var TokensDataSource = generic.NewLookup(generic.Lookup[tokenList]{
	Name: "acl_tokens", Description: "Lists ACL tokens, without their secrets.", Read: readTokens,
	Attributes: map[string]schema.Attribute{
		"prefix": generic.Optional("What the tokens' accessor IDs, not their names, begin with. Default: anything."),
	},
	Results: generic.Results{"id": generic.AboutFixedID}.
		WithNested("acl_tokens", "The tokens. An expired one is listed until Nomad collects it.",
			aboutToken.With(generic.Results{"accessor_id": "The token's public ID.", "policies": aboutPolicies})),
})

type tokenList struct {
	ID     string        `tfsdk:"id"`
	Prefix string        `tfsdk:"prefix"`
	Tokens []listedToken `tfsdk:"acl_tokens"`
}

type listedToken struct {
	AccessorID     string                `tfsdk:"accessor_id"`
	Name           string                `tfsdk:"name"`
	Type           string                `tfsdk:"type"`
	Policies       []string              `tfsdk:"policies"`
	Roles          generic.Set[roleLink] `tfsdk:"roles"`
	Global         bool                  `tfsdk:"global"`
	CreateTime     string                `tfsdk:"create_time"`
	ExpirationTime string                `tfsdk:"expiration_time"`
}

func readTokens(ctx context.Context, client cluster.Client, m *tokenList) (*notice.Notice, error) {
	tokens, err := store.ListTokens(ctx, client, m.Prefix)
	m.ID = "nomad-tokens"
	for _, t := range tokens {
		m.Tokens = append(m.Tokens, listedToken{
			t.AccessorID, t.Name, t.Type, t.Policies, roleLinks(t), t.Global, createTime(t), expirationTime(t),
		})
	}
	return nil, err
}
