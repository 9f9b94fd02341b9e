package cluster

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"time"

	"github.com/hashicorp/nomad/api"
)

var leaderRequest = Request{Path: "/v1/status/leader", Shape: regexp.MustCompile(`^"[^"]*"\s*$`)}

// Probe asks whether the cluster has a leader and accepts the token.
func (c Client) Probe(ctx context.Context) error {
	leader, err := Call[string](ctx, c, leaderRequest)
	if err != nil {
		return err
	}
	if leader == "" {
		return &UnreachableError{Cause: c.cluster.Address() + " has no cluster leader"}
	}
	if !c.cluster.HasCredentials() {
		return nil
	}
	_, err = c.Self(ctx)
	if errors.Is(err, ErrACLsDisabled) {
		return nil
	}
	return err
}

// A Minimum is how many ready client nodes and healthy voting servers a cluster has to have.
type Minimum struct{ Nodes, Voters int }

// AwaitReady waits for a leader, for the token to be accepted, and for the minimum.
func (c *Cluster) AwaitReady(ctx context.Context, minimum Minimum, timeout time.Duration) error {
	pace := NewPace(timeout)
	var notReady error
	err := PollAt(ctx, pace, func() (bool, error) {
		client := c.Within(time.Until(pace.Deadline))
		notReady = client.Probe(ctx)
		if notReady == nil {
			notReady = client.countVoters(ctx, minimum.Voters)
		}
		if notReady == nil {
			notReady = client.countNodes(ctx, minimum.Nodes)
		}
		// ACLs are bootstrapped after the election, so a 403 may pass too.
		if errors.Is(notReady, ErrUnknown) || errors.Is(notReady, ErrNoAddress) {
			return true, notReady
		}
		return notReady == nil, nil
	})
	if !errors.Is(err, ErrTimedOut) {
		return err
	}
	if unreachable, ok := errors.AsType[*UnreachableError](notReady); ok {
		unreachable.Waited = timeout
		return notReady
	}
	return fmt.Errorf("still not ready after %s: %w", timeout, notReady)
}

func (c Client) countNodes(ctx context.Context, wanted int) error {
	if wanted == 0 {
		return nil
	}
	nodes, err := Call[[]api.NodeListStub](ctx, c, Request{Path: "/v1/nodes", Needs: `node { policy = "read" }`})
	if err != nil {
		return err
	}
	ready := 0
	for _, node := range nodes {
		if node.Status == api.NodeStatusReady && node.SchedulingEligibility == api.NodeSchedulingEligible {
			ready++
		}
	}
	if ready < wanted {
		return fmt.Errorf("%d of the %d client nodes that min_nodes asks for are ready", ready, wanted)
	}
	return nil
}
