package roster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
)

// mostNamed bounds the nodes that a time-out names beside the selected ones.
const mostNamed = 20

// Await waits until exactly one node counts, and reports whether that has a mark already.
func (w *Watch) Await(ctx context.Context, search Search, deadline time.Time) (_ Node, marked bool, err error) {
	var chosen *Node
	var candidates []candidate
	err = cluster.Poll(ctx, time.Until(deadline), func() (bool, error) {
		matching, err := w.Find(ctx, search.Selector)
		if err == nil {
			candidates, err = w.sound(ctx, matching, candidates)
		}
		if err == nil {
			chosen, err = search.choose(candidates)
		}
		return chosen != nil, err
	})
	switch {
	case errors.Is(err, cluster.ErrTimedOut):
		return Node{}, false, notReady(search, candidates, w.all.nodes)
	case err != nil:
		return Node{}, false, err
	}
	return *chosen, slices.ContainsFunc(candidates, func(c candidate) bool { return c.ID == chosen.ID && c.mark != "" }), nil
}

// sound asks each ready node's client for its mark, unless it has given one and the node has not changed since.
func (w *Watch) sound(ctx context.Context, matching Nodes, earlier []candidate) ([]candidate, error) {
	marked := map[string]candidate{}
	for _, c := range earlier {
		if c.mark != "" {
			marked[c.ID] = c
		}
	}
	candidates := make([]candidate, len(matching))
	for i, n := range matching {
		candidates[i].Node = n
		if known, ok := marked[n.ID]; ok && known.ModifyIndex == n.ModifyIndex {
			candidates[i] = known
		} else if n.Status == api.NodeStatusReady {
			meta, err := askClient(ctx, w.client, n.ID, nil)
			candidates[i].mark, candidates[i].silent = meta.Meta[MarkKey], errors.Is(err, errSilent)
			if err != nil && !candidates[i].silent {
				return nil, err
			}
		}
	}
	return candidates, nil
}

func notReady(search Search, candidates []candidate, all Nodes) *notice.Notice {
	seen, advice := "", ""
	for _, c := range candidates {
		objection := search.objection(c)
		seen += fmt.Sprintf("\n  %s is %s", c.Node, objection)
		if objection == heldByAnother {
			advice = fmt.Sprintf("\n\nIf no other resource manages that node any more, and it is the one that you mean, import it:\n\n"+
				"  import {\n    to = nomad_node.NAME\n    id = %q\n  }", c.ID)
		}
	}
	if seen == "" {
		seen = " none." + othersSeen(all)
	}
	return notice.New("The node is not ready", "No node with %s was ready in time. Check the machine's Nomad agent, "+
		"or raise the limit in the timeouts block.\n\nNodes that match:%s%s", search.Selector, seen, advice)
}

func othersSeen(all Nodes) string {
	if len(all) == 0 {
		return " The cluster has no nodes."
	}
	text := " The cluster has:" + described(all[:min(len(all), mostNamed)])
	if len(all) > mostNamed {
		text += fmt.Sprintf("\n  and %d more", len(all)-mostNamed)
	}
	return text
}

func described(nodes Nodes) string {
	var text strings.Builder
	for _, n := range nodes {
		fmt.Fprintf(&text, "\n  %s is %s and %s", n, n.Status, n.SchedulingEligibility)
	}
	return text.String()
}

// AwaitCount waits until so many of the selected nodes are ready and take work.
func (w *Watch) AwaitCount(ctx context.Context, s Selector, wanted int, deadline time.Time) error {
	var matching, ready Nodes
	err := cluster.Poll(ctx, time.Until(deadline), func() (_ bool, err error) {
		matching, err = w.Find(ctx, s)
		ready = matching.Where(Node.TakesWork)
		return len(ready) >= wanted, err
	})
	if !errors.Is(err, cluster.ErrTimedOut) {
		return err
	}
	seen := described(matching)
	if seen == "" {
		seen = " none." + othersSeen(w.all.nodes)
	}
	return notice.New("Too few nodes are ready", "%d of the %d nodes that min_ready asks for were ready and eligible in time. "+
		"Check the machines' Nomad agents, or raise the limit in the timeouts block.\n\nNodes with %s:%s", len(ready), wanted, s, seen)
}

// FindAgain looks for the node that one which is away has come back as. It is nil unless exactly one counts.
func (w *Watch) FindAgain(ctx context.Context, search Search) (*api.Node, error) {
	matching, err := w.Find(ctx, search.Selector)
	if err != nil {
		return nil, err
	}
	var found *api.Node
	for _, n := range matching.Where(func(n Node) bool { return n.Status == api.NodeStatusReady }) {
		whole, err := store.FindNode(ctx, w.client, n.ID)
		switch {
		case err != nil:
			return nil, err
		case whole == nil || !search.Accepts(whole.Meta[MarkKey]):
		case found != nil:
			return nil, nil
		default:
			found = whole
		}
	}
	return found, nil
}
