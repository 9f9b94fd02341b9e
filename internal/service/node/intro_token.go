package node

import (
	"context"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/generic"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfschema"
)

// EphemeralIntroToken is nomad_node_intro_token.
var EphemeralIntroToken = generic.NewEphemeral(generic.Lookup[introToken]{
	Name: "node_intro_token", Read: openIntroToken,
	Description: "A short-lived token with which a new client node may join, from Nomad 1.11 on. Each plan and each apply gets another.",
	Attributes: map[string]schema.Attribute{
		"node_name": tfschema.PlainString("The only name under which a node may join. Default: any."),
		"node_pool": tfschema.PlainString("The node pool that the node may join, which need not exist. Default: `default`."),
		"ttl": tfschema.PlainString("How long the token is valid. Unless the servers say otherwise, "+
			"the default is `5m` and the most is `30m`. More gives a warning.", tfschema.IsDurationOrEmpty),
		"jwt": schema.StringAttribute{
			Computed: true, Sensitive: true, MarkdownDescription: "The token, for the client's `-client-intro-token`.",
		},
	},
})

type introToken struct {
	NodeName, NodePool, JWT string
	TTL                     types.String
}

func openIntroToken(ctx context.Context, client cluster.Client, m *introToken) (*notice.Notice, error) {
	ttl, err := tfschema.Duration(m.TTL)
	if err != nil {
		return nil, err
	}
	node := store.Introduction{NodeName: m.NodeName, NodePool: m.NodePool, TTL: store.Duration(ttl)}
	token, lifetime, err := store.IntroToken(ctx, client, node)
	m.JWT = token
	// A JWT's times are in whole seconds.
	if err == nil && lifetime < ttl-time.Second {
		return notice.New("The token is valid for less than its ttl", "Nomad has cut it from %s to %s. "+
			"Lower ttl, or raise max_identity_ttl in the servers' client_introduction block.", ttl, lifetime), nil
	}
	return nil, err
}
