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
	if _, err = c.Self(ctx); errors.Is(err, ErrACLsDisabled) {
		return nil
	}
	return err
}

// AwaitReady waits for a leader, for the token to be accepted, and for ready client nodes.
func (c *Cluster) AwaitReady(ctx context.Context, minNodes int, timeout time.Duration) error {
	deadline, pace := time.Now().Add(timeout), NewBackOff()
	for {
		client := c.Within(time.Until(deadline))
		err := client.Probe(ctx)
		if err == nil {
			err = client.countNodes(ctx, minNodes)
		}
		// ACLs are bootstrapped after the election, so a 403 may pass too.
		if err == nil || errors.Is(err, ErrUnknown) || errors.Is(err, ErrNoAddress) || ctx.Err() != nil {
			return err
		}
		if time.Now().After(deadline) {
			if unreachable, ok := errors.AsType[*UnreachableError](err); ok {
				unreachable.Waited = timeout
				return err
			}
			return fmt.Errorf("still not ready after %s: %w", timeout, err)
		}
		if err := Pause(ctx, min(pace.NextBackOff(), time.Until(deadline))); err != nil {
			return err
		}
	}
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
