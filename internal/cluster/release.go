package cluster

import (
	"cmp"
	"context"

	"github.com/hashicorp/go-version"
	"github.com/hashicorp/nomad/api"
)

var membersShape = onFirstUse(`"Members":`)

// ServerBefore gives the release of a server in the client's region that is older than least. It is empty if there is none.
func (c Client) ServerBefore(ctx context.Context, least string) (release string, err error) {
	gossip, err := Call[api.ServerMembers](ctx, c, Request{
		Path: "/v1/agent/members", Needs: `node { policy = "read" }`, Shape: membersShape(), Optional: true,
	})
	return serverBefore(gossip.Members, cmp.Or(c.region, c.cluster.config.Region, gossip.ServerRegion), least), err
}

func serverBefore(servers []*api.AgentMember, region, least string) string {
	for _, server := range servers {
		release, err := version.NewVersion(server.Tags["build"])
		serves := server.Status == "alive" && server.Tags["region"] == region
		if err == nil && serves && release.Core().LessThan(version.Must(version.NewVersion(least))) {
			return release.Original()
		}
	}
	return ""
}
