package ledger

import (
	"cmp"
	"maps"
	"slices"
	"sync"
)

// A Ledger serves one provider configuration. Its zero value is ready for any number of plans and applies.
type Ledger struct {
	// OnePlan means that the process ends with its plan or its apply.
	OnePlan bool
	Notes   Notes

	mu     sync.Mutex
	calls  int
	byName map[string]*nameEntries
	// withUnplanned has at least each name that has unplanned copies. Most copies are planned right after they are opened.
	withUnplanned map[string]*nameEntries
	// These three go by the IDs of holders. Planned has the things in the plan of each.
	planned                         map[string][]Thing
	refreshed, plannedBeforeRefresh map[string]bool
	typesCreated                    map[string]bool
	locks                           sync.Map
}

// lock begins each call.
func (l *Ledger) lock() (unlock func()) {
	l.mu.Lock()
	if l.calls == 0 {
		l.byName, l.withUnplanned, l.planned = map[string]*nameEntries{}, map[string]*nameEntries{}, map[string][]Thing{}
		l.refreshed, l.plannedBeforeRefresh, l.typesCreated = map[string]bool{}, map[string]bool{}, map[string]bool{}
	}
	l.calls++
	return l.mu.Unlock
}

func (l *Ledger) entriesOf(thing Thing) *nameEntries {
	if l.byName[thing.Name] == nil {
		l.byName[thing.Name] = &nameEntries{}
	}
	return l.byName[thing.Name]
}

// Opened notes a copy in the state. Terraform shows each copy to the provider, even without a refresh.
func (l *Ledger) Opened(held Copy) {
	defer l.lock()()
	p := l.entriesOf(held.Thing)
	l.withUnplanned[held.Name] = p
	p.places, p.unplanned = append(p.places, held.Place), append(p.unplanned, &unplannedCopy{Copy: held})
}

// Refreshed notes the refresh of a resource that stays in the state.
func (l *Ledger) Refreshed(holder Holder, thing Thing) {
	defer l.lock()()
	p := l.entriesOf(thing)
	earlier := holder
	for _, e := range p.entries {
		if holder.madeUp && e.holder.madeUp && e.Intent != Takes && e.Intent != wrote && e.Thing.is(thing) {
			earlier = e.holder
		}
	}
	wasPlanned := len(l.planned[earlier.ID]) > 0
	hasWritten := slices.ContainsFunc(p.entries, func(e Entry) bool { return e.holder.ID == holder.ID })
	switch {
	case !l.OnePlan && (wasPlanned || hasWritten || l.refreshed[holder.ID]):
		p.beginAnew(holder)
		p.unplanned = []*unplannedCopy{{Copy: Copy{Thing: thing}}}
	case wasPlanned:
		// Under -minimal-refresh, a resource with an edit is planned, refreshed, and planned again.
		l.withdrawPlan(earlier)
		l.plannedBeforeRefresh[holder.ID] = true
	case p.places == nil:
		// Only jobs and objects are opened.
		p.unplanned, l.withUnplanned[thing.Name] = append(p.unplanned, &unplannedCopy{Copy: Copy{Thing: thing}, refreshedAt: l.calls}), p
	default:
		awaitsRefresh := func(held *unplannedCopy) bool { return held.Place == thing.Place && held.refreshedAt == 0 }
		if at := slices.IndexFunc(p.unplanned, awaitsRefresh); at >= 0 {
			p.unplanned[at].refreshedAt = l.calls
		}
	}
	l.refreshed[holder.ID] = true
}

// PlansTwice reports whether the CLI plans resources before their refresh, and so drops the warnings of those calls.
func (l *Ledger) PlansTwice() bool {
	defer l.lock()()
	return len(l.plannedBeforeRefresh) > 0
}

// beginAnew drops what earlier plans have noted. In a process that serves many, a holder that comes again begins a new plan.
func (p *nameEntries) beginAnew(holder Holder) {
	p.entries = slices.DeleteFunc(p.entries, func(e Entry) bool { return e.Intent != wrote || e.holder.ID == holder.ID })
}

func (l *Ledger) withdrawPlan(holder Holder) {
	for _, thing := range l.planned[holder.ID] {
		l.entriesOf(thing).dropEntriesOf(holder)
	}
	delete(l.planned, holder.ID)
}

func (p *nameEntries) dropEntriesOf(holder Holder) {
	p.entries = slices.DeleteFunc(p.entries, func(e Entry) bool { return e.holder.ID == holder.ID })
}

// Plan notes all intents of a resource that is in the state, and gives the first conflict that they complete.
func (l *Ledger) Plan(holder Holder, intents ...Entry) *Conflict {
	defer l.lock()()
	var excused *Conflict
	for _, entry := range intents {
		p := l.entriesOf(entry.Thing)
		if !l.OnePlan && slices.ContainsFunc(p.entries, func(e Entry) bool { return e.holder.ID == holder.ID }) {
			p.beginAnew(holder)
		}
		if entry.Intent == Takes || len(p.unplanned) == 0 || l.plannedBeforeRefresh[holder.ID] {
			continue
		}
		excused = cmp.Or(excused, p.notePlanned(entry, l.refreshed[holder.ID]))
		if len(p.replacedBy(entry.Thing)) == 0 {
			l.Notes.Set(replacedNote(entry.Thing), false)
		}
	}
	return cmp.Or(l.add(holder, intents), excused)
}

// PlanCreate is Plan for a resource that is new or tainted. The resource takes nothing while its name is unknown.
func (l *Ledger) PlanCreate(holder Holder, resourceType string, takes ...Entry) *Conflict {
	defer l.lock()()
	l.typesCreated[resourceType] = l.OnePlan
	conflict := l.add(holder, takes)
	maps.DeleteFunc(l.withUnplanned, func(_ string, p *nameEntries) bool { return len(p.unplanned) == 0 })
	for _, p := range l.withUnplanned {
		conflict = cmp.Or(conflict, l.keptBesideTainted(p))
	}
	for _, held := range l.mayBeReplaced(resourceType, takes) {
		l.Notes.Set(replacedNote(held.Thing), conflict == nil)
	}
	return conflict
}

func (l *Ledger) add(holder Holder, intents []Entry) (conflict *Conflict) {
	moves := hasIntent(intents, Takes) && (hasIntent(intents, GivesUp) || hasIntent(intents, Leaves))
	intents = slices.Clone(intents)
	for i := range intents {
		intents[i].holder, intents[i].moves, intents[i].call = holder, moves, l.calls
		conflict = cmp.Or(conflict, l.firstClash(intents[i]))
	}
	for _, entry := range intents {
		p := l.entriesOf(entry.Thing)
		p.entries, l.planned[holder.ID] = append(p.entries, entry), append(l.planned[holder.ID], entry.Thing)
		if taker, kind := p.renamed(); kind != 0 {
			// Without its taker, the conflict is not reported again.
			p.entries = slices.Delete(p.entries, taker, taker+1)
			conflict = &Conflict{Kind: kind, Thing: entry.Thing}
		}
		conflict = cmp.Or(conflict, l.keptBesideTainted(p))
	}
	return conflict
}

func (l *Ledger) firstClash(entry Entry) *Conflict {
	for _, other := range l.entriesOf(entry.Thing).entries {
		kind := clash(entry, other, l.OnePlan)
		if kind == 0 {
			continue
		}
		conflict := &Conflict{kind, entry.Thing, cmp.Or(entry.Refusal, other.Refusal)}
		bothCreate := entry.Intent == Takes && other.Intent == Takes && !entry.moves && !other.moves
		if !bothCreate {
			return conflict
		}
		tainted := l.refreshedSince(other.call)
		if tainted == nil {
			return conflict
		}
		tainted.unlessTainted = cmp.Or(tainted.unlessTainted, conflict)
		l.withdrawPlan(other.holder)
		return nil
	}
	return nil
}

func (l *Ledger) has(thing Thing, matches func(Entry) bool) bool {
	defer l.lock()()
	return slices.ContainsFunc(l.entriesOf(thing).entries, matches)
}

// IsTaken reports whether a resource has planned to create the thing.
func (l *Ledger) IsTaken(thing Thing) bool {
	return l.has(thing, func(e Entry) bool { return e.Intent == Takes })
}

// WasRefreshed reports whether this process has refreshed the resource.
func (l *Ledger) WasRefreshed(holder Holder) bool {
	defer l.lock()()
	return l.refreshed[holder.ID]
}

// Creates reports whether the process's one plan has a new resource of the type.
func (l *Ledger) Creates(resourceType string) bool {
	defer l.lock()()
	return l.typesCreated[resourceType]
}
