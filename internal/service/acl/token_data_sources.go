package acl

import (
	"cmp"
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/lifecycle"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/nomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
)

// These descriptions serve the data source and the ephemeral resource.
const (
	aboutAccessor = "The token's public ID, or `self` for the provider's own token."
	aboutName     = "The token's name."
	aboutType     = "The token's type: `client` or `management`."
	aboutPolicies = "The names of the token's policies."
	aboutRoles    = "The `id` and `name` of each of the token's roles."
	aboutGlobal   = "Whether the token is valid in every region."
	aboutTTL      = "How long the token was made to be valid, or `0s`."
)

var (
	roleLinkType = objectOf(nil, "id", "name")
	isAccessor   = []validator.String{lifecycle.StringRule("Invalid accessor ID", func(text string) error {
		if text == nomad.OwnToken {
			return nil
		}
		return nomad.CheckUUID(text)
	})}
)

// TokenDataSource is nomad_acl_token.
var TokenDataSource = lookup("acl_token", "Reads an ACL token, and puts its secret into the state, which the ephemeral `nomad_acl_token` avoids."+nullIfMissing,
	map[string]schema.Attribute{
		"accessor_id":     schema.StringAttribute{Required: true, Validators: isAccessor, MarkdownDescription: aboutAccessor},
		"id":              text("The token's accessor ID."),
		"secret_id":       schema.StringAttribute{Computed: true, Sensitive: true, MarkdownDescription: aboutSecret},
		"name":            text(aboutName),
		"type":            text(aboutType),
		"policies":        schema.SetAttribute{Computed: true, ElementType: types.StringType, MarkdownDescription: aboutPolicies},
		"roles":           schema.SetAttribute{Computed: true, ElementType: roleLinkType, MarkdownDescription: aboutRoles},
		"global":          schema.BoolAttribute{Computed: true, MarkdownDescription: aboutGlobal},
		"create_time":     text(aboutCreateTime),
		"expiration_ttl":  text(aboutTTL),
		"expiration_time": text(aboutExpiry + " Empty if it never does."),
	}, readToken)

// A foundToken serves the data source and the ephemeral resource.
type foundToken struct {
	tokenFields
	Roles []roleLink `tfsdk:"roles"`
}

type tokenLookup struct {
	ID types.String `tfsdk:"id"`
	foundToken
}

// find leaves the accessor ID as it was written.
func (m *foundToken) find(ctx context.Context, client cluster.Client) (accessor string, err error) {
	given := m.AccessorID
	live, err := nomad.LookUpToken(ctx, client, given.ValueString())
	if live == nil {
		return "", cmp.Or[error](err, lifecycle.NotFoundError(nomad.Tokens.Describe(nomad.Key{Name: given.ValueString()})))
	}
	m.set(live.Value)
	m.AccessorID, m.Roles = given, roleLinks(live.Value)
	return live.Value.AccessorID, nil
}

func readToken(ctx context.Context, client cluster.Client, m *tokenLookup) (*notice.Notice, error) {
	accessor, err := m.find(ctx, client)
	if missing, ok := errors.AsType[lifecycle.NotFoundError](err); ok {
		m.AccessorID = types.StringNull()
		return lifecycle.Missing(string(missing)), nil
	}
	m.ID = types.StringValue(accessor)
	return nil, err
}

// TokensDataSource is nomad_acl_tokens.
var TokensDataSource = lookup("acl_tokens", "Lists ACL tokens, without their secrets. It needs a management token.", map[string]schema.Attribute{
	"prefix": prefix("What the tokens' accessor IDs, not their names, begin with. Default: anything."),
	"id":     fixedID(),
	"acl_tokens": schema.ListAttribute{
		Computed: true,
		ElementType: objectOf(map[string]attr.Type{
			"policies": types.ListType{ElemType: types.StringType}, "roles": types.SetType{ElemType: roleLinkType}, "global": types.BoolType,
		}, "accessor_id", "name", "type", "create_time", "expiration_time"),
		MarkdownDescription: "The tokens, with attributes as in `nomad_acl_token`. An expired one is listed until Nomad collects it.",
	},
}, readTokens)

type tokenList struct {
	ID     types.String  `tfsdk:"id"`
	Prefix types.String  `tfsdk:"prefix"`
	Tokens []listedToken `tfsdk:"acl_tokens"`
}

type listedToken struct {
	AccessorID     string     `tfsdk:"accessor_id"`
	Name           string     `tfsdk:"name"`
	Type           string     `tfsdk:"type"`
	Policies       types.List `tfsdk:"policies"`
	Roles          []roleLink `tfsdk:"roles"`
	Global         bool       `tfsdk:"global"`
	CreateTime     string     `tfsdk:"create_time"`
	ExpirationTime string     `tfsdk:"expiration_time"`
}

func readTokens(ctx context.Context, client cluster.Client, m *tokenList) (*notice.Notice, error) {
	tokens, err := nomad.ListTokens(ctx, client, m.Prefix.ValueString())
	m.ID, m.Tokens = types.StringValue("nomad-tokens"), []listedToken{}
	for _, t := range tokens {
		m.Tokens = append(m.Tokens, listedToken{t.AccessorID, t.Name, t.Type, lifecycle.ListValue(t.Policies), roleLinks(t), t.Global, createTime(t), expirationTime(t)})
	}
	return nil, err
}
