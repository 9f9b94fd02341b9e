package ledger

import (
	"slices"
	"sync"
)

// Terraform tells no call that it is part of a replacement. What one call knows gets to the next in these ways, for every type:
//
//	from the plan to the delete that comes first    record.Successor, in the planned private state
//	from the plan to the create that comes first    Notes
//	from a delete to its create                     Handovers
//	from a create to the delete of a deposed copy   Claim, or Handovers, with IsDeposed

// Handovers carry values from one call of an apply to a later one. The zero value is ready.
type Handovers[T any] struct {
	mu     sync.Mutex
	byName map[string][]handover[T]
}

type handover[T any] struct {
	to    Thing
	value T
}

// Leave keeps the value for the resource of that thing. The value stays behind if no such resource comes.
func (h *Handovers[T]) Leave(to Thing, value T) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.byName == nil {
		h.byName = map[string][]handover[T]{}
	}
	h.byName[to.Name] = append(h.byName[to.Name], handover[T]{to, value})
}

// Peek gives what was left for the thing, oldest first.
func (h *Handovers[T]) Peek(thing Thing) []T {
	h.mu.Lock()
	defer h.mu.Unlock()
	values, _ := h.split(thing)
	return values
}

// Take is Peek, but gives each value only once.
func (h *Handovers[T]) Take(thing Thing) []T {
	h.mu.Lock()
	defer h.mu.Unlock()
	values, others := h.split(thing)
	if values != nil {
		h.byName[thing.Name] = others
	}
	return values
}

// Withdraw drops the values that no longer hold.
func (h *Handovers[T]) Withdraw(thing Thing, isVoid func(T) bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if left := h.byName[thing.Name]; left != nil {
		h.byName[thing.Name] = slices.DeleteFunc(left, func(left handover[T]) bool { return isVoid(left.value) })
	}
}

// split prefers what was left for exactly this thing to what was left for one that may be the same.
func (h *Handovers[T]) split(thing Thing) (values []T, others []handover[T]) {
	all := h.byName[thing.Name]
	hasExact := slices.ContainsFunc(all, func(left handover[T]) bool { return left.to == thing })
	for _, left := range all {
		if left.to == thing || !hasExact && left.to.is(thing) {
			values = append(values, left.value)
		} else {
			others = append(others, left)
		}
	}
	return values, others
}

// IsDeposed is for a delete. Only the delete of a deposed copy gets a plan call from the apply itself.
func (l *Ledger) IsDeposed(holder Holder) bool {
	defer l.lock()()
	return l.OnePlan && len(l.planned[holder.ID]) > 0
}

// PlanReplacement notes the second plan call of a replacement. The first call has told all its intents.
// If that call keeps a thing, the create has the same name, or a name that is not known yet.
func (l *Ledger) PlanReplacement(holder Holder) {
	defer l.lock()()
	for _, thing := range l.planned[holder.ID] {
		p := l.entriesOf(thing)
		for i, entry := range p.entries {
			if entry.holder.ID != holder.ID || entry.Intent != Keeps {
				continue
			}
			l.Notes.Set(replacedNote(entry.Thing), p.places != nil)
			if !l.OnePlan {
				// The apply comes in this process, and plans the create again under another holder.
				p.entries[i].Intent = Leaves
			}
		}
	}
}

// mayBeReplaced gives the copies that this create replaces under the same name, if they turn out to be tainted.
func (l *Ledger) mayBeReplaced(resourceType string, takes []Entry) (copies []*unplannedCopy) {
	if hasIntent(takes, Takes) {
		return l.entriesOf(takes[0].Thing).replacedBy(takes[0].Thing)
	}
	for _, p := range l.withUnplanned {
		copies = append(copies, p.unplanned...)
	}
	return slices.DeleteFunc(copies, func(held *unplannedCopy) bool { return held.ResourceType != resourceType })
}

// Holds reports whether the state has the thing, as far as this process or the plan before it has seen.
func (l *Ledger) Holds(thing Thing) bool {
	defer l.lock()()
	return slices.Contains(l.entriesOf(thing).places, thing.Place) || l.Notes.Has(replacedNote(thing))
}

// AdmitCreateOver is for the plan of a create that finds the thing in Nomad. It gives the refusal, unless the create may be
// the replacement of the resource that holds the thing. If that turns out to be wrong, the plan of that resource fails instead.
func (l *Ledger) AdmitCreateOver(thing Thing, refusal error) error {
	defer l.lock()()
	if copies := l.entriesOf(thing).replacedBy(thing); len(copies) > 0 {
		copies[0].unlessTainted = &Conflict{Refused, thing, refusal}
		return nil
	}
	// The apply of a replacement that creates first has not opened the old copy yet.
	if l.Notes.Has(replacedNote(thing)) {
		return nil
	}
	return refusal
}

func replacedNote(thing Thing) string { return "replaces " + thing.String() }
