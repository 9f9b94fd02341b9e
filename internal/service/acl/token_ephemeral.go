package acl

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/ephemeral/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/generic"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

// EphemeralToken is the ephemeral nomad_acl_token.
var EphemeralToken = generic.NewEphemeral(generic.EphemeralDefinition[foundToken]{
	Name: "acl_token", Open: openToken,
	Schema: schema.Schema{
		MarkdownDescription: "Reads an ACL token, whose secret reaches neither state nor plan. " +
			"It makes none, and fails if the token does not exist." +
			generic.EphemeralAdvice,
		Attributes: map[string]schema.Attribute{
			"accessor_id": schema.StringAttribute{Required: true, Validators: isAccessor, MarkdownDescription: aboutAccessor},
			"secret_id":   schema.StringAttribute{Computed: true, Sensitive: true, MarkdownDescription: aboutSecret},
			"name":        schema.StringAttribute{Computed: true, MarkdownDescription: aboutName},
			"type":        schema.StringAttribute{Computed: true, MarkdownDescription: aboutType},
			"policies":    schema.SetAttribute{Computed: true, ElementType: types.StringType, MarkdownDescription: aboutPolicies},
			"roles": schema.SetNestedAttribute{Computed: true, MarkdownDescription: aboutRoles, NestedObject: schema.NestedAttributeObject{
				Attributes: map[string]schema.Attribute{
					"id":   schema.StringAttribute{Computed: true, MarkdownDescription: "The role's ID."},
					"name": schema.StringAttribute{Computed: true, MarkdownDescription: "The role's name."},
				},
			}},
			"global":          schema.BoolAttribute{Computed: true, MarkdownDescription: aboutGlobal},
			"create_time":     schema.StringAttribute{Computed: true, MarkdownDescription: aboutCreateTime},
			"expiration_ttl":  schema.StringAttribute{Computed: true, MarkdownDescription: aboutTTL},
			"expiration_time": schema.StringAttribute{Computed: true, MarkdownDescription: aboutExpiry + " Null if it never does."},
		},
	},
})

func openToken(ctx context.Context, client cluster.Client, m *foundToken) (*notice.Notice, error) {
	_, err := m.find(ctx, client)
	m.ExpirationTime = tfvalue.TextOrNull(m.ExpirationTime.ValueString())
	return nil, err
}
