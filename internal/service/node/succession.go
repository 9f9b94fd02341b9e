package node

import (
	"slices"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/ledger"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/node/drain"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
)

// A delete goes by its successor: for the drain block, for the nodes to spare, and for whether a pool may be emptied.
// Terraform tells neither resource of the other, so each write leaves an event, and the delete picks from those.

// allNodes is where the events are left.
var allNodes = ledger.Thing{Name: "the nodes and their groups"}

type eventKind int

const (
	created eventKind = iota
	updated
	removed
)

// An event is what this process has done with a nomad_node or a nomad_node_group.
type event struct {
	record.NodeSuccessor
	kind    eventKind
	holder  ledger.Holder
	isGroup bool
	// isDeposed is for a removal.
	isDeposed bool
	// These two are for an update. A deposed copy that knows of no successor takes one with mayBeSuccessor.
	mayBeSuccessor, dropsDrain bool
}

func (e event) isOf(resource record.NodeSuccessor) bool {
	if e.isGroup {
		return e.Filter == resource.Filter
	}
	return e.NodeID == resource.NodeID
}

func (s *Shared) tell(e event) { s.events.Leave(allNodes, e) }

func createdOf(events []event, groups bool) (found []record.NodeSuccessor) {
	for _, e := range events {
		if e.kind == created && e.isGroup == groups {
			found = append(found, e.NodeSuccessor)
		}
	}
	return found
}

// A predecessor is a resource that is being deleted.
type predecessor struct {
	event
	// next is set in a replacement that destroys first, and met in a deposed copy whose delete has failed before.
	next *record.Successor
	met  []record.NodeSuccessor
}

// depart begins each delete.
func (s *Shared) depart(old predecessor) predecessor {
	old.kind, old.isDeposed = removed, s.Ledger.IsDeposed(old.holder)
	s.tell(old.event)
	return old
}

// relevant are the events of other resources of the same type.
func (p predecessor) relevant(events []event) []event {
	// Where one process serves many applies, what came before this resource's create is older.
	since := slices.IndexFunc(events, func(e event) bool { return e.kind == created && e.holder.ID == p.holder.ID })
	isIrrelevant := func(e event) bool { return e.holder.ID == p.holder.ID || e.isGroup != p.isGroup }
	return slices.DeleteFunc(slices.Clone(events[since+1:]), isIrrelevant)
}

// candidates are the resources that may have replaced this one, each as its latest event has it.
func (p predecessor) candidates(events []event) (found []event) {
	if p.next != nil {
		return []event{{NodeSuccessor: p.next.Node}}
	}
	for _, known := range p.met {
		found = append(found, event{NodeSuccessor: known})
	}
	var unknown []event
	for _, e := range p.relevant(events) {
		at := slices.IndexFunc(found, func(other event) bool { return e.isOf(other.NodeSuccessor) })
		switch {
		case e.kind == created:
			found = append(found, e)
		case e.kind == removed && at >= 0 && (found[at].holder.ID == "" || found[at].holder.ID == e.holder.ID):
			found = slices.Delete(found, at, at+1)
		case e.kind == updated && at >= 0:
			found[at] = e
		case e.kind == updated && e.mayBeSuccessor && p.isDeposed:
			unknown = append(unknown, e)
		}
	}
	if len(found) == 0 {
		found = unknown
	}
	if p.isGroup {
		// A group that only waits for nodes is no successor beside one that drains too.
		return preferring(found, func(e event) bool { return e.Drains || e.dropsDrain })
	}
	found = preferring(found, func(e event) bool { return e.Name == p.Name && e.Filter == p.Filter && p.Name+p.Filter != "" })
	return preferring(found, func(e event) bool { return e.Pool == p.Pool })
}

// preferring gives the events that are preferred, or all if none is.
func preferring(events []event, isPreferred func(event) bool) []event {
	if !slices.ContainsFunc(events, isPreferred) {
		return events
	}
	return slices.DeleteFunc(events, func(e event) bool { return !isPreferred(e) })
}

func (p predecessor) successors(events []event) (found []record.NodeSuccessor) {
	for _, e := range p.candidates(events) {
		found = append(found, e.NodeSuccessor)
	}
	return found
}

// settings is nil if nothing is to be drained. Only a replacement goes by its successor's block.
func (p predecessor) settings(own *drain.Settings, events []event) *drain.Settings {
	if p.next == nil && !p.isDeposed {
		return own
	}
	// An edit that the user has made since the drain failed is an answer to that failure.
	lenders := preferring(p.candidates(events), func(e event) bool { return e.kind == updated })
	if len(lenders) > 0 && !slices.ContainsFunc(lenders, func(e event) bool { return !e.dropsDrain }) {
		return nil
	}
	blocks := make([]record.NodeSuccessor, len(lenders))
	for i, e := range lenders {
		blocks[i] = e.NodeSuccessor
	}
	return inherited(own, blocks)
}

// inherited takes the more careful choice of each setting, where several resources may be the successor.
// A successor without a block leaves the old one in force.
func inherited(own *drain.Settings, successors []record.NodeSuccessor) *drain.Settings {
	var merged *drain.Settings
	for _, next := range successors {
		block := next.Drain
		switch {
		case !next.Drains:
			continue
		case block == nil && own != nil:
			block = own
		case block == nil:
			block = &drain.Settings{Deadline: defaultDeadline, MaxParallel: 1}
		}
		if merged == nil {
			merged = new(*block)
		}
		merged.Deadline, merged.MaxParallel = max(merged.Deadline, block.Deadline), min(merged.MaxParallel, block.MaxParallel)
		merged.Proceed, merged.IgnoreSystemJobs = merged.Proceed && block.Proceed, merged.IgnoreSystemJobs && block.IgnoreSystemJobs
		merged.Surge = slices.Compact(slices.Sorted(slices.Values(slices.Concat(merged.Surge, block.Surge))))
		if merged.Timeout > 0 && (block.Timeout == 0 || block.Timeout > merged.Timeout) {
			merged.Timeout = block.Timeout
		}
	}
	if merged == nil {
		return own
	}
	return merged
}

// emptying lets only a destroy without a successor empty a pool. Any create of the apply may be that, under another address.
// A deposed copy has none only in the destroy that takes its successor too.
func (p predecessor) emptying(events []event, oneApply bool) drain.Emptying {
	creates := oneApply && slices.ContainsFunc(events, func(e event) bool { return e.kind == created })
	takesAnother := slices.ContainsFunc(p.relevant(events), func(e event) bool { return e.kind == removed && !e.isDeposed })
	switch {
	case p.next != nil && !p.isGroup:
		return drain.EmptiesIfIdle
	case p.next != nil, creates:
		return drain.NeverEmpties
	case p.isDeposed && (!takesAnother || len(p.candidates(events)) > 0):
		return drain.NeverEmpties
	}
	return drain.Empties
}
