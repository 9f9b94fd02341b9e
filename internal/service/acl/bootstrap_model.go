package acl

import (
	"cmp"
	"context"
	"strings"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/phase"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfschema"
)

var isSecret = tfschema.StringRule("Invalid secret", func(text string) error { return store.CheckUUID(strings.TrimSpace(text)) })

func bootstrapSchema(ctx context.Context) schema.Schema {
	const wait = "How long to wait for a leader. Default: the provider's `ready_timeout`."
	return schema.Schema{
		MarkdownDescription: "Bootstraps a cluster's ACLs with a secret that you choose. Give the provider the same one as `secret_id`, " +
			"and let all other resources depend on this. If the secret is a management token already, nothing is written. If the " +
			"cluster is replaced, the next apply bootstraps the new one. A destroy changes nothing in Nomad.",
		Attributes: map[string]schema.Attribute{
			"secret_id": schema.StringAttribute{
				Optional: true, Sensitive: true,
				Validators:          []validator.String{isSecret, stringvalidator.ExactlyOneOf(path.MatchRoot("secret_id_wo"))},
				MarkdownDescription: "The secret of the first management token: a random UUID. It is kept in state.",
			},
			"secret_id_wo": schema.StringAttribute{
				Optional: true, Sensitive: true, WriteOnly: true, Validators: []validator.String{isSecret},
				MarkdownDescription: "The secret of the first management token, in place of `secret_id`. " +
					"It reaches neither state nor plan.",
			},
			"secret_id_wo_version": schema.Int64Attribute{
				Optional: true, MarkdownDescription: "Change this with `secret_id_wo`, whose own changes Terraform cannot see.",
			},
			"id":          tfschema.ComputedString("The same as `accessor_id`."),
			"accessor_id": tfschema.ComputedString("The token's public ID. It stays once the token is revoked."),
			"modify_index": tfschema.ComputedNumber("The Raft index of the token's last write. " +
				"A plan made without Nomad leaves it unknown, so that the apply checks the token."),
		},
		Blocks: map[string]schema.Block{
			"timeouts": tfschema.Timeouts(ctx, wait, wait, ""),
		},
	}
}

type bootstrap struct {
	ID            types.String   `tfsdk:"id"`
	AccessorID    types.String   `tfsdk:"accessor_id"`
	ModifyIndex   types.Int64    `tfsdk:"modify_index"`
	Secret        types.String   `tfsdk:"secret_id"`
	SecretWO      types.String   `tfsdk:"secret_id_wo"`
	SecretVersion types.Int64    `tfsdk:"secret_id_wo_version"`
	Timeouts      timeouts.Value `tfsdk:"timeouts"`
}

// secret is empty if it is unknown, or write-only and not in a configuration. It is trimmed as the provider's is.
func (m bootstrap) secret() string {
	return strings.TrimSpace(cmp.Or(m.SecretWO.ValueString(), m.Secret.ValueString()))
}

func (m bootstrap) sameSecret(state bootstrap) bool {
	return m.Secret.Equal(state.Secret) && m.SecretVersion.Equal(state.SecretVersion)
}

// after plans an update. An outage leaves the accessor known, so that nothing which depends on it changes.
func (m bootstrap) after(state bootstrap, sight phase.Sight) bootstrap {
	m.ID, m.AccessorID, m.ModifyIndex = state.ID, state.AccessorID, state.ModifyIndex
	if sight == phase.Unknown || !m.sameSecret(state) {
		m.ID, m.AccessorID = types.StringUnknown(), types.StringUnknown()
	}
	if sight.Blind() || m.ID.IsUnknown() {
		m.ModifyIndex = types.Int64Unknown()
	}
	return m
}

// bringAbout fills in a plan. It has no state in a create.
func (m *bootstrap) bringAbout(ctx context.Context, client cluster.Client, secret string, state *bootstrap) (*notice.Notice, error) {
	if state != nil && m.sameSecret(*state) {
		token, err := store.FindBootstrap(ctx, client, secret)
		promised := !m.AccessorID.IsUnknown()
		isAnother := token != nil && token.AccessorID != state.AccessorID.ValueString()
		switch {
		case err != nil && !cluster.IsDenied(err):
			return nil, err
		case promised && (err != nil || isAnother):
			return nil, notice.New("The bootstrap token is gone",
				"This plan was made without Nomad, which turns out not to have that token. "+
					"It may be a new cluster. Nothing was changed. Plan again now that Nomad answers.")
		case err == nil:
			m.ID, m.AccessorID, m.ModifyIndex = state.ID, state.AccessorID, state.ModifyIndex
			m.set(token)
			return nil, nil
		}
	}
	token, warning, err := store.Bootstrap(ctx, client, secret)
	m.set(&token)
	return warning, err
}

func (m *bootstrap) set(token *api.ACLToken) {
	if token != nil {
		m.ID = types.StringValue(token.AccessorID)
		m.AccessorID = types.StringValue(token.AccessorID)
		m.ModifyIndex = types.Int64Value(int64(token.ModifyIndex))
	}
}
