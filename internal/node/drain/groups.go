package drain

import (
	"slices"
	"sync"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/ledger"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/node/roster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
)

// A Group is one nomad_node_group.
type Group struct {
	Holder ledger.Holder
	Filter string
	Drains bool
	Record record.OfNodeGroup
	// Nodes are those that matched at the refresh, unless that was Blind.
	Nodes roster.Nodes
	Blind bool
}

// AsSuccessor is the group as a predecessor remembers it.
func (g Group) AsSuccessor() record.GroupSuccessor {
	return record.GroupSuccessor{Filter: g.Filter, Drains: g.Drains}
}

func (g Group) maySucceed(older Group) bool {
	return g.Holder.MaySucceed(older.Holder) && older.Drains
}

func (g Group) overlaps(other Group) bool {
	return g.Blind || other.Blind || slices.ContainsFunc(g.Nodes, func(n roster.Node) bool { return other.Nodes.ByID(n.ID) != nil })
}

// Groups lets the destroy of a group find its successor, whose nodes it has to spare. Its zero value is ready.
//
// In one apply the successor is created first. If that apply ends early, the next has a deposed copy and a successor that gets
// no call. So the later of their two refreshes acts: the copy notes the successor, or the successor forces an update of itself.
type Groups struct {
	mu sync.Mutex
	// Each of these has the groups that have had such a call in this process, by their holders' IDs.
	refreshed, kept, removed, created, guarding map[string]Group
}

func note(groups *map[string]Group, g Group) {
	if *groups == nil {
		*groups = map[string]Group{}
	}
	(*groups)[g.Holder.ID] = g
}

// Refreshed gives the group's record, brought up to date.
func (all *Groups) Refreshed(g Group) record.OfNodeGroup {
	all.mu.Lock()
	defer all.mu.Unlock()
	next := g.Record
	next.Guarding = false
	for id, earlier := range all.refreshed {
		if earlier.Record.New && earlier.maySucceed(g) {
			next.Refreshed = withSuccessors(next.Refreshed, earlier.AsSuccessor())
		}
		_, stays := all.kept[id]
		if g.Record.New && g.maySucceed(earlier) && g.overlaps(earlier) && !stays && !earlier.knowsOf(g) {
			next.Guarding = true
		}
	}
	next.New = next.Guarding
	note(&all.refreshed, g)
	return next
}

func (g Group) knowsOf(successor Group) bool {
	return slices.Contains(slices.Concat(g.Record.Met, g.Record.Refreshed), successor.AsSuccessor())
}

// PlanKeep is for the plan of a group that has no update, and so no call at apply.
// It fails where only a refresh could have warned a deposed copy.
func (all *Groups) PlanKeep(g Group, refreshes bool) error {
	all.mu.Lock()
	defer all.mu.Unlock()
	note(&all.kept, g)
	return all.checkWarned(refreshes)
}

// PlanRemoval is PlanKeep for a destroy.
func (all *Groups) PlanRemoval(g Group, refreshes bool) error {
	all.mu.Lock()
	defer all.mu.Unlock()
	note(&all.removed, g)
	return all.checkWarned(refreshes)
}

func (all *Groups) checkWarned(refreshes bool) error {
	for _, kept := range all.kept {
		for _, removed := range all.removed {
			if !refreshes && kept.Record.New && kept.maySucceed(removed) && !removed.knowsOf(kept) {
				return notice.New("This plan needs a refresh",
					"This plan drains the group with %s, which a new group may have replaced. "+
						"Only a refresh shows which nodes the new one needs. Plan without -refresh=false.",
					roster.Selector{Filter: removed.Filter})
			}
		}
	}
	return nil
}

// Created is for a create that has succeeded.
func (all *Groups) Created(g Group) {
	all.mu.Lock()
	defer all.mu.Unlock()
	note(&all.created, g)
}

// Updated is for any update of a group that is new.
func (all *Groups) Updated(g Group) {
	all.mu.Lock()
	defer all.mu.Unlock()
	note(&all.guarding, g)
}

// Destroyed forgets the group, for a process that serves many applies.
func (all *Groups) Destroyed(g Group) {
	all.mu.Lock()
	defer all.mu.Unlock()
	for _, groups := range []map[string]Group{all.refreshed, all.kept, all.removed, all.created, all.guarding} {
		delete(groups, g.Holder.ID)
	}
}

// SuccessorsOf is for a delete. OneApply means that the process serves nothing else.
func (all *Groups) SuccessorsOf(g Group, oneApply bool) []record.GroupSuccessor {
	all.mu.Lock()
	defer all.mu.Unlock()
	if g.Record.Planned != nil {
		return []record.GroupSuccessor{*g.Record.Planned}
	}
	newer := func(groups map[string]Group) (successors []record.GroupSuccessor) {
		for _, other := range groups {
			if other.maySucceed(g) {
				successors = append(successors, other.AsSuccessor())
			}
		}
		return successors
	}
	found := newer(all.created)
	if all.isDeposed(g, oneApply) {
		found = withSuccessors(g.Record.Met, found...)
		if len(found) == 0 {
			found = withSuccessors(g.Record.Refreshed, newer(all.guarding)...)
		}
	}
	// A group that only waits for nodes is no successor beside one that drains too.
	draining := slices.DeleteFunc(slices.Clone(found), func(s record.GroupSuccessor) bool { return !s.Drains })
	if len(draining) > 0 {
		return draining
	}
	return found
}

// isDeposed goes by the plan call that only such a copy's delete gets from the apply itself.
func (all *Groups) isDeposed(g Group, oneApply bool) bool {
	_, planned := all.removed[g.Holder.ID]
	return planned && oneApply
}

// Unfinished gives the record of a group whose delete has failed. In the next apply its successor gets no call.
func (all *Groups) Unfinished(g Group, oneApply bool) record.OfNodeGroup {
	g.Record.Planned = nil
	successors := all.SuccessorsOf(g, oneApply)
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.isDeposed(g, oneApply) {
		g.Record.Met = successors
	}
	return g.Record
}

func withSuccessors(known []record.GroupSuccessor, more ...record.GroupSuccessor) []record.GroupSuccessor {
	all := slices.Clone(known)
	for _, successor := range more {
		if !slices.Contains(all, successor) {
			all = append(all, successor)
		}
	}
	return all
}
