package node

import (
	"context"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/ephemeral/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/generic"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfschema"
)

// EphemeralIntroToken is nomad_node_intro_token.
var EphemeralIntroToken = generic.NewEphemeral(generic.EphemeralDefinition[introToken]{
	Name: "node_intro_token", Open: openIntroToken,
	Schema: schema.Schema{
		MarkdownDescription: "A short-lived token with which a new client node may join, from Nomad 1.11 on. " +
			"Each plan and each apply gets another." +
			generic.EphemeralAdvice,
		Attributes: map[string]schema.Attribute{
			"node_name": schema.StringAttribute{
				Optional: true, MarkdownDescription: "The only name under which a node may join. Default: any.",
			},
			"node_pool": schema.StringAttribute{
				Optional: true, MarkdownDescription: "The node pool that the node may join, which need not exist. Default: `default`.",
			},
			"ttl": schema.StringAttribute{
				Optional: true, Validators: []validator.String{tfschema.IsDurationOrEmpty},
				MarkdownDescription: "How long the token is valid. Unless the servers say otherwise, " +
					"the default is `5m` and the most is `30m`. More gives a warning.",
			},
			"jwt": schema.StringAttribute{
				Computed: true, Sensitive: true, MarkdownDescription: "The token, for the client's `-client-intro-token`.",
			},
		},
	},
})

type introToken struct {
	NodeName types.String `tfsdk:"node_name"`
	NodePool types.String `tfsdk:"node_pool"`
	TTL      types.String `tfsdk:"ttl"`
	JWT      types.String `tfsdk:"jwt"`
}

func openIntroToken(ctx context.Context, client cluster.Client, m *introToken) (*notice.Notice, error) {
	ttl, err := tfschema.Duration(m.TTL)
	if err != nil {
		return nil, err
	}
	token, lifetime, err := store.IntroToken(ctx, client, store.Introduction{
		NodeName: m.NodeName.ValueString(), NodePool: m.NodePool.ValueString(), TTL: store.Duration(ttl),
	})
	m.JWT = types.StringValue(token)
	// A JWT's times are in whole seconds.
	if err == nil && lifetime < ttl-time.Second {
		return notice.New("The token is valid for less than its ttl", "Nomad has cut it from %s to %s. "+
			"Lower ttl, or raise max_identity_ttl in the servers' client_introduction block.", ttl, lifetime), nil
	}
	return nil, err
}
