package acl

import (
	"cmp"
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/generic"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfschema"
)

const aboutTTL = "How long the token was made to be valid, or `0s`."

var aboutToken = generic.Results{
	"name": "The token's name.", "type": "The token's type: `client` or `management`.",
	"policies": "The names of the token's policies.", "global": "Whether the token is valid in every region.",
	"roles": "The token's roles.", "roles.id": "The role's ID.", "roles.name": "The role's name.",
	"create_time": aboutCreateTime, "expiration_time": aboutExpiry + " Empty if it never does.",
}

var tokenAttributes = map[string]schema.Attribute{
	"accessor_id": tfschema.RequiredString("The token's public ID, or `self` for the provider's own token.",
		tfschema.StringRule("Invalid accessor ID", checkAccessor)),
	"secret_id": schema.StringAttribute{Computed: true, Sensitive: true, MarkdownDescription: aboutSecret},
}

func checkAccessor(text string) error {
	if text == store.OwnToken {
		return nil
	}
	return store.CheckUUID(text)
}

// TokenDataSource is nomad_acl_token.
var TokenDataSource = generic.NewLookup(generic.Lookup[foundToken]{
	Name: "acl_token", Subject: "accessor_id", Read: readToken, NullIfMissing: true,
	Description: "Reads an ACL token, and puts its secret into the state, which the ephemeral `nomad_acl_token` avoids.",
	Attributes:  tokenAttributes, Sets: []string{"policies", "roles"},
	Results: aboutToken.With(generic.Results{"id": "The token's accessor ID.", "expiration_ttl": aboutTTL}),
})

// EphemeralToken is the ephemeral nomad_acl_token.
var EphemeralToken = generic.NewEphemeral(generic.Lookup[foundToken]{
	Name: "acl_token", Read: openToken,
	Description: "Reads an ACL token, whose secret reaches neither state nor plan. It makes none, and fails if the token does not exist.",
	Attributes:  tokenAttributes, Sets: []string{"policies", "roles"},
	Results: aboutToken.With(generic.Results{"expiration_ttl": aboutTTL, "expiration_time": aboutExpiry + " Null if it never does."}),
})

type foundToken struct {
	store.Token
	ID, CreateTime, ExpirationTTL string
	ExpirationTime                *string
}

func foundTokenOf(t store.Token) foundToken {
	return foundToken{t, t.AccessorID, createTime(t), t.ExpirationTTL.String(), new(expirationTime(t))}
}

func readToken(ctx context.Context, client cluster.Client, m *foundToken) (*notice.Notice, error) {
	live, err := store.LookUpToken(ctx, client, m.AccessorID)
	if live == nil {
		return nil, cmp.Or[error](err, session.NotFoundError(store.Tokens.Describe(store.ObjectKey{Name: m.AccessorID})))
	}
	*m = foundTokenOf(live.Value)
	return nil, nil
}

func openToken(ctx context.Context, client cluster.Client, m *foundToken) (*notice.Notice, error) {
	_, err := readToken(ctx, client, m)
	if m.Token.ExpirationTime.IsZero() {
		m.ExpirationTime = nil
	}
	return nil, err
}

// TokensDataSource is nomad_acl_tokens.
var TokensDataSource = generic.NewLookup(generic.Lookup[tokenList]{
	Name: "acl_tokens", Description: "Lists ACL tokens, without their secrets.", Read: readTokens,
	Attributes: map[string]schema.Attribute{
		"prefix": tfschema.PlainString("What the tokens' accessor IDs, not their names, begin with. Default: anything."),
	},
	Results: generic.Results{"id": generic.AboutFixedID}.
		WithNested("acl_tokens", "The tokens. An expired one is listed until Nomad collects it.",
			aboutToken.With(generic.Results{"accessor_id": "The token's public ID."})),
	Sets: []string{"acl_tokens.roles"},
})

type tokenList struct {
	ID, Prefix string
	ACLTokens  []foundToken
}

func readTokens(ctx context.Context, client cluster.Client, m *tokenList) (*notice.Notice, error) {
	tokens, err := store.ListTokens(ctx, client, m.Prefix)
	m.ID = "nomad-tokens"
	for _, t := range tokens {
		m.ACLTokens = append(m.ACLTokens, foundTokenOf(t))
	}
	return nil, err
}
