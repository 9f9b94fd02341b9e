package node

import (
	"context"
	"slices"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/ledger"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/node/roster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
)

// A group's destroy must not drain the nodes that its successor matches too, and Terraform tells neither group of the other.

// allGroups is where a group leaves its arrival, since it cannot know which group it replaces.
var allGroups = ledger.Thing{Name: "the groups of nodes"}

// An arrival is a group that this process has created. If updated is set, the group is new, and this process has only updated it.
type arrival struct {
	record.GroupSuccessor
	holder  ledger.Holder
	updated bool
}

func (m groupModel) asSuccessor() record.GroupSuccessor {
	return record.GroupSuccessor{Filter: m.Filter.ValueString(), Drains: !m.Drain.IsNull()}
}

// successorsOf is the rule for a delete. Arrivals are in the order in which they came.
func successorsOf(group heldGroup, arrivals []arrival, deposed bool) []record.GroupSuccessor {
	if group.next != nil {
		return []record.GroupSuccessor{group.next.Group}
	}
	var created, updated []record.GroupSuccessor
	for _, other := range arrivals {
		switch {
		case other.holder.ID == group.holder.ID:
			// Where one process serves many applies, the groups before this one are older.
			created, updated = nil, nil
		case other.updated:
			updated = append(updated, other.GroupSuccessor)
		default:
			created = append(created, other.GroupSuccessor)
		}
	}
	found := created
	if deposed {
		found = slices.Concat(group.record.Met, created)
	}
	if deposed && len(found) == 0 {
		found = updated
	}
	// A group that only waits for nodes is no successor beside one that drains too.
	draining := slices.DeleteFunc(slices.Clone(found), func(s record.GroupSuccessor) bool { return !s.Drains })
	if len(draining) > 0 {
		return draining
	}
	return found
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
	nodes, _, err := splitGroup(ctx, r.Cluster.ForPlan(), group.Filter.ValueString(), group.record.Met)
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

// splitGroup parts the group's nodes into those that leave and those that a successor matches too.
func splitGroup(
	ctx context.Context, client cluster.Client, filter string, successors []record.GroupSuccessor,
) (leaving, spared roster.Nodes, err error) {
	leaving, err = roster.Filtered(ctx, client, filter)
	for _, successor := range successors {
		if err != nil || successor.Filter == "" {
			continue
		}
		var staying roster.Nodes
		staying, err = roster.Filtered(ctx, client, successor.Filter)
		spared = append(spared, leaving.Where(func(n roster.Node) bool { return staying.ByID(n.ID) != nil })...)
		leaving = leaving.Where(func(n roster.Node) bool { return staying.ByID(n.ID) == nil })
	}
	return leaving, spared, err
}
