// Package roster finds client nodes, waits for them, and writes their meta and their eligibility.
package roster

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
)

// The rules that a token needs.
const (
	needsRead  = `node { policy = "read" }`
	NeedsWrite = `node { policy = "write" }`
)

// A Node is an entry of Nomad's list.
type Node struct {
	ID, Name, Address               string
	Datacenter, NodePool, NodeClass string
	Status, SchedulingEligibility   string
	Drain                           bool
	LastDrain                       *api.DrainMetadata
	HostVolumes                     map[string]struct{}
	ModifyIndex                     uint64
}

func (n Node) String() string { return fmt.Sprintf("%q (%s)", n.Name, n.ID) }

// IsAway is true of a node that is down or disconnected.
func (n Node) IsAway() bool { return IsAway(n.Status) }

// IsAway reports whether a node of this status has stopped answering.
func IsAway(status string) bool {
	return status == api.NodeStatusDown || status == api.NodeStatusDisconnected
}

// IsDown is false of a node that is only disconnected, and so expected back.
func (n Node) IsDown() bool { return n.Status == api.NodeStatusDown }

// TakesWork is true of a node that is ready and eligible.
func (n Node) TakesWork() bool { return n.Status == api.NodeStatusReady && n.IsEligible() }

// IsEligible reports whether the scheduler may place work on the node.
func (n Node) IsEligible() bool { return n.SchedulingEligibility == api.NodeSchedulingEligible }

// Nodes are in the order of their names.
type Nodes []Node

// ByID is nil if there is no such node.
func (nodes Nodes) ByID(id string) *Node {
	at := slices.IndexFunc(nodes, func(n Node) bool { return strings.EqualFold(n.ID, id) })
	if at < 0 {
		return nil
	}
	return &nodes[at]
}

// Where gives a copy with the nodes that are wanted.
func (nodes Nodes) Where(wanted func(Node) bool) Nodes {
	return slices.DeleteFunc(slices.Clone(nodes), func(n Node) bool { return !wanted(n) })
}

// Present leaves out the nodes that are away.
func (nodes Nodes) Present() Nodes { return nodes.Where(func(n Node) bool { return !n.IsAway() }) }

// IDs are in the nodes' order.
func (nodes Nodes) IDs() (ids []string) {
	for _, n := range nodes {
		ids = append(ids, n.ID)
	}
	return ids
}

func (nodes Nodes) String() string {
	names := make([]string, len(nodes))
	for i, n := range nodes {
		names[i] = n.String()
	}
	return strings.Join(names, ", ")
}

type listing struct {
	nodes Nodes
	index uint64
}

// list asks for all at once: pages could miss a node that joins between them.
func list(ctx context.Context, client cluster.Client, filter string) (listing, error) {
	request := cluster.Request{Path: "/v1/nodes", Needs: needsRead}
	if filter != "" {
		request.Query = url.Values{"filter": {filter}}
	}
	nodes, meta, err := cluster.Query[Nodes](ctx, client, request)
	slices.SortStableFunc(nodes, func(a, b Node) int { return strings.Compare(a.Name, b.Name) })
	return listing{nodes, meta.Index}, err
}

// Filtered lists the nodes that match, once. The filter has to have passed CheckFilter.
func Filtered(ctx context.Context, client cluster.Client, filter string) (Nodes, error) {
	matching, err := list(ctx, client, filter)
	if err != nil {
		return nil, fmt.Errorf("the list of nodes with %s failed: %w", Selector{Filter: filter}, err)
	}
	return matching.nodes, nil
}

// Marked lists the nodes that a nomad_node holds.
func Marked(ctx context.Context, client cluster.Client) (Nodes, error) {
	return Filtered(ctx, client, fmt.Sprintf("%q in Meta", MarkKey))
}

// A Roster is the list of nodes that the resources of one provider configuration share. Its zero value is ready.
type Roster struct{ feed Feed[listing] }

// A Watch is one waiter's way through the shared list. Each look is newer than the last.
type Watch struct {
	roster   *Roster
	client   cluster.Client
	earliest time.Time
	all      listing
	// filtered is the last answer for a filter. It holds for as long as the index of the whole list does.
	filtered listing
}

// Watch sees nothing from before now.
func (r *Roster) Watch(client cluster.Client) *Watch { return r.WatchAfter(client, time.Now()) }

// WatchAfter may begin with a list that another has read since the given time.
func (r *Roster) WatchAfter(client cluster.Client, earliest time.Time) *Watch {
	return &Watch{roster: r, client: client, earliest: earliest}
}

// Wrote makes the next look show a write that has just been answered.
func (w *Watch) Wrote() { w.earliest = time.Now() }

// Began is when the read behind the last look did.
func (w *Watch) Began() time.Time { return w.earliest }

// Look gives all nodes.
func (w *Watch) Look(ctx context.Context) (Nodes, error) {
	all, began, err := w.roster.feed.After(ctx, w.earliest, func() (listing, error) { return list(ctx, w.client, "") })
	if err != nil {
		return nil, err
	}
	w.all, w.earliest = all, began
	return all.nodes, nil
}

// Find is a look that gives the selected nodes. A watch serves one selector.
func (w *Watch) Find(ctx context.Context, s Selector) (Nodes, error) {
	all, err := w.Look(ctx)
	if err != nil || s.Filter == "" {
		return all.Where(func(n Node) bool { return strings.EqualFold(n.ID, s.ID) || s.Name != "" && n.Name == s.Name }), err
	}
	if w.filtered.nodes == nil || w.filtered.index != w.all.index {
		matching, err := Filtered(ctx, w.client, s.Filter)
		if err != nil {
			return nil, err
		}
		w.filtered = listing{matching, w.all.index}
	}
	return w.filtered.nodes, nil
}

// SetEligible makes the node take new work, or not.
func SetEligible(ctx context.Context, client cluster.Client, id string, eligible bool) error {
	body := api.NodeUpdateEligibilityRequest{NodeID: id, Eligibility: api.NodeSchedulingIneligible}
	if eligible {
		body.Eligibility = api.NodeSchedulingEligible
	}
	_, err := cluster.Call[cluster.Nothing](ctx, client, cluster.Request{
		Method: http.MethodPost, Path: "/v1/node/" + url.PathEscape(id) + "/eligibility", Body: body, Needs: NeedsWrite,
		Repeat: cluster.Freely,
	})
	return err
}
