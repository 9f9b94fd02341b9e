package cluster

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

var healthShape = onFirstUse(`"FailureTolerance":`)

// Health is what the leader's autopilot says of a region's servers.
type Health struct {
	Healthy          bool
	FailureTolerance int64
	Servers          []Server
}

// A Server is one member of the Raft configuration.
type Server struct {
	ID, Name, Address, Version string
	Healthy, Voter, Leader     bool
}

// Health gives the servers in the order of their names.
func (c Client) Health(ctx context.Context) (Health, error) {
	health, err := Call[Health](ctx, c, Request{
		Path: "/v1/operator/autopilot/health", Needs: `operator { policy = "read" }`, Shape: healthShape(), AnswersWith429: true,
	})
	slices.SortFunc(health.Servers, func(a, b Server) int { return strings.Compare(a.Name, b.Name) })
	return health, err
}

func (c Client) countVoters(ctx context.Context, wanted int) error {
	if wanted == 0 {
		return nil
	}
	health, err := c.Health(ctx)
	if err != nil {
		return err
	}
	voters, others := 0, ""
	for _, server := range health.Servers {
		switch {
		case !server.Healthy:
			others += "; " + server.Name + " is not healthy"
		case !server.Voter:
			others += "; " + server.Name + " does not vote yet"
		default:
			voters++
		}
	}
	if voters < wanted {
		return fmt.Errorf("%d of the %d servers that min_voters asks for are healthy and vote%s", voters, wanted, others)
	}
	return nil
}
