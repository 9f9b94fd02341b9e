package node

import (
	"context"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/ledger"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/node/roster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
)

// allGroups stands for the nodes of groups in a plan.
var allGroups = ledger.Thing{Name: "the groups of nodes"}

func (m groupModel) asSuccessor(ctx context.Context) record.NodeSuccessor {
	return withDrain(ctx, record.NodeSuccessor{Filter: m.Filter.ValueString()}, m.Drain, m.Timeouts)
}

// An apply that ends between a group's create and the delete of its deposed copy leaves that copy without word of its successor.
// In the next plan the copy looks like a removed group. So that plan fails if a removed group drains what a new one matches.

// needing is for a group without an update, which gets no call at apply.
func (r *groupResource) needing(ctx context.Context, group heldGroup) []ledger.Entry {
	isNew := group.record.New || group.record.WasNew && r.Ledger.WasRefreshed(group.holder)
	if !isNew {
		return nil
	}
	nodes, err := roster.Filtered(ctx, r.Cluster.ForPlan(), group.Filter.ValueString())
	return memberIntents(nodes, err, ledger.Entry{Intent: ledger.Needs})
}

// draining is for a group that a plan removes.
func (r *groupResource) draining(ctx context.Context, group heldGroup) []ledger.Entry {
	// A deposed copy has had a refresh before this one, in the plan of its replacement.
	isNotDeposed := group.record.WasNew && r.Ledger.WasRefreshed(group.holder)
	if group.Drain.IsNull() || isNotDeposed {
		return nil
	}
	nodes, _, err := r.splitGroup(ctx, r.Cluster.ForPlan(), group.Filter.ValueString(), group.record.Met)
	return memberIntents(nodes, err, ledger.Entry{Intent: ledger.GivesUp, Refusal: notice.New("The drain would take nodes of a new group",
		"This plan drains the group with %s, and a group that the last apply created may match some of the same nodes.\n\n"+
			`If "terraform show" lists the old group as deposed, run "terraform taint" with its resource's address, and apply. `+
			"That spares the new group's nodes.\n\n"+
			`To drain those nodes too, run "terraform apply -refresh-only", and plan again.`, group.selector())})
}

// memberIntents takes a group that could not be listed to have any node.
func memberIntents(nodes roster.Nodes, listErr error, intent ledger.Entry) (intents []ledger.Entry) {
	intent.Thing = ledger.Thing{Name: allGroups.Name, Anywhere: listErr != nil}
	if listErr != nil {
		return []ledger.Entry{intent}
	}
	for _, id := range nodes.Present().IDs() {
		intent.Thing.Place = id
		intents = append(intents, intent)
	}
	return intents
}

// joining is for a new group. It fails the plan if that takes a node which a nomad_node is about to drain.
func (r *groupResource) joining(ctx context.Context, plan groupModel) (intents []ledger.Entry) {
	if plan.Filter.IsUnknown() || !r.IsLonePlan() {
		return nil
	}
	nodes, _ := roster.Filtered(ctx, r.Cluster.ForPlan(), plan.Filter.ValueString()) // The apply checks again.
	for _, id := range nodes.Present().IDs() {
		intents = append(intents, ledger.Entry{Thing: newMember(id), Intent: ledger.Needs})
	}
	return intents
}

func newMember(nodeID string) ledger.Thing {
	return ledger.Thing{Name: "node " + nodeID + " in a new group"}
}

func joinsNewGroup(nodeID string) *notice.Notice {
	return notice.New("The drain would take a node of a new group", "This apply destroys the nomad_node of node %s, which drains it, "+
		"and creates a nomad_node_group that matches the same node.\n\n"+
		"If the machine stays, keep the nomad_node for one more apply, without its drain block, and remove it after that. "+
		"If the machine goes, narrow the group's filter.", nodeID)
}

// splitGroup parts the group's nodes into those that leave, and those that a successor matches too or a nomad_node holds.
func (s *Shared) splitGroup(
	ctx context.Context, client cluster.Client, filter string, successors []record.NodeSuccessor,
) (leaving, spared roster.Nodes, err error) {
	members, err := roster.Filtered(ctx, client, filter)
	if err != nil {
		return nil, nil, err
	}
	staying, err := roster.Marked(ctx, client)
	if err != nil {
		return nil, nil, err
	}
	// A nomad_node that goes in this apply without a drain leaves its node to the group. The servers show its mark for some seconds more.
	for _, e := range s.events.Peek(allNodes) {
		if e.kind == removed && !e.Drains && s.Ledger.OnePlan {
			staying = staying.Where(func(n roster.Node) bool { return n.ID != e.NodeID })
		}
	}
	matched, err := matchedBy(ctx, client, successors)
	isSpared := func(n roster.Node) bool { return staying.ByID(n.ID) != nil || matched.ByID(n.ID) != nil }
	return members.Where(func(n roster.Node) bool { return !isSpared(n) }), members.Where(isSpared), err
}

// matchedBy lists the nodes of those groups whose filters are known.
func matchedBy(ctx context.Context, client cluster.Client, groups []record.NodeSuccessor) (matched roster.Nodes, err error) {
	for _, group := range groups {
		if group.Filter == "" {
			continue
		}
		members, err := roster.Filtered(ctx, client, group.Filter)
		if err != nil {
			return nil, err
		}
		matched = append(matched, members...)
	}
	return matched, nil
}
