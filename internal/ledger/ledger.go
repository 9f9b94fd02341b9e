package ledger

import (
	"cmp"
	"slices"
	"sync"
)

// A Ledger serves one provider configuration. Its zero value is ready for any number of plans and applies.
type Ledger struct {
	// OnePlan means that the process ends with its plan or its apply.
	OnePlan bool

	mu           sync.Mutex
	byName       map[string]*nameEntries
	typesCreated map[string]bool
	locks        sync.Map
}

func (l *Ledger) entriesOf(thing Thing) *nameEntries {
	if l.byName == nil {
		l.byName = map[string]*nameEntries{}
	}
	if l.byName[thing.Name] == nil {
		l.byName[thing.Name] = &nameEntries{}
	}
	return l.byName[thing.Name]
}

// Opened notes a copy in the state. Terraform shows each to the provider, even without a refresh.
func (l *Ledger) Opened(held Copy) {
	l.mu.Lock()
	defer l.mu.Unlock()
	p := l.entriesOf(held.Thing)
	p.unplanned = append(p.unplanned, held)
}

// MayBeTainted reports whether a create of the thing may be the replacement of a copy in the state.
func (l *Ledger) MayBeTainted(thing Thing) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.entriesOf(thing).unplannedCopies(thing) > 0
}

// Refreshed gives the holder with its marks brought up to date. Of two holders of a thing, only the later one is marked.
func (l *Ledger) Refreshed(holder Holder, thing Thing) Holder {
	l.mu.Lock()
	defer l.mu.Unlock()
	p := l.entriesOf(thing)
	if !l.OnePlan && slices.ContainsFunc(p.entries, func(e Entry) bool { return e.holder.ID == holder.ID }) {
		p.beginAnew(holder)
		p.unplanned = []Copy{{Thing: thing}}
	}
	holder = holder.Unmarked()
	for _, earlier := range p.entries {
		if earlier.Intent == refreshed && earlier.Thing.is(thing) {
			holder.Guarding = holder.Guarding || holder.MaySucceed(earlier.holder)
			holder.Superseded = holder.Superseded || earlier.holder.MaySucceed(holder)
		}
	}
	p.entries = append(p.entries, Entry{Thing: thing, Intent: refreshed, holder: holder})
	return holder
}

// beginAnew drops what earlier plans have noted. A holder that comes again is the only sign of a new one.
func (p *nameEntries) beginAnew(holder Holder) {
	p.entries = slices.DeleteFunc(p.entries, func(e Entry) bool { return e.Intent != wrote || e.holder.ID == holder.ID })
}

// Plan notes all intents of one resource, and gives the first conflict that they complete.
func (l *Ledger) Plan(holder Holder, intents ...Entry) (conflict *Conflict) {
	l.mu.Lock()
	defer l.mu.Unlock()
	has := func(intent Intent) bool {
		return slices.ContainsFunc(intents, func(e Entry) bool { return e.Intent == intent })
	}
	moves := has(Takes) && (has(GivesUp) || has(Leaves))
	for _, entry := range intents {
		l.makeWayFor(holder, entry)
	}
	intents = slices.Clone(intents)
	for i := range intents {
		intents[i].holder, intents[i].moves = holder, moves
		if intents[i].Intent == GivesUp && holder.Superseded && !moves {
			intents[i].Intent = Leaves
		}
		if conflict == nil {
			conflict = l.firstClash(intents[i])
		}
	}
	for _, entry := range intents {
		p := l.entriesOf(entry.Thing)
		p.entries = append(p.entries, entry)
		if taker, kind := p.handover(); kind != 0 {
			// Once is enough.
			p.entries = slices.Delete(p.entries, taker, taker+1)
			conflict = &Conflict{kind, entry.Thing}
		}
		if conflict == nil && l.OnePlan {
			conflict = p.taintedCopy(l.typesCreated)
		}
	}
	return conflict
}

// PlanCreate is Plan for a resource that is new or tainted. It takes nothing if its name is not known.
func (l *Ledger) PlanCreate(holder Holder, resourceType string, takes ...Entry) *Conflict {
	if conflict := l.Plan(holder, takes...); conflict != nil || !l.OnePlan {
		return conflict
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.typesCreated == nil {
		l.typesCreated = map[string]bool{}
	}
	l.typesCreated[resourceType] = true
	for _, p := range l.byName {
		if conflict := p.taintedCopy(l.typesCreated); conflict != nil {
			return conflict
		}
	}
	return nil
}

func (l *Ledger) makeWayFor(holder Holder, entry Entry) {
	p := l.entriesOf(entry.Thing)
	comesAgain := slices.ContainsFunc(p.entries, func(e Entry) bool { return e.Intent != refreshed && e.holder.ID == holder.ID })
	if comesAgain && !l.OnePlan {
		p.beginAnew(holder)
	}
	isHeld := func(held Copy) bool { return held.Place == entry.Thing.Place }
	at := slices.IndexFunc(p.unplanned, func(held Copy) bool { return isHeld(held) && held.Outlives == entry.Outlives })
	if at < 0 {
		// The argument behind that has been edited.
		at = slices.IndexFunc(p.unplanned, isHeld)
	}
	if at >= 0 && entry.Intent != Takes {
		p.unplanned = slices.Delete(p.unplanned, at, at+1)
	}
}

func (l *Ledger) firstClash(entry Entry) *Conflict {
	p := l.entriesOf(entry.Thing)
	for _, other := range p.entries {
		if kind := p.clash(entry, other, l.OnePlan); kind != 0 {
			return &Conflict{kind, entry.Thing}
		}
	}
	return nil
}

// IsTaken reports whether a resource has planned to create the thing.
func (l *Ledger) IsTaken(thing Thing) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.ContainsFunc(l.entriesOf(thing).entries, func(e Entry) bool { return e.Intent == Takes })
}

// Creates reports whether the process's one plan has a new resource of the type.
func (l *Ledger) Creates(resourceType string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.typesCreated[resourceType]
}

// Replaces notes the second plan call of a replacement. The first has told all its intents.
func (l *Ledger) Replaces(holder Holder, thing Thing) {
	l.mu.Lock()
	defer l.mu.Unlock()
	entries := l.entriesOf(thing).entries
	for i := range entries {
		if entries[i].holder.ID == holder.ID {
			entries[i].holder.Replaced = true
		}
	}
}

// Locate fills in the place of each take that has left it to Nomad, once an apply has found the thing there.
func (l *Ledger) Locate(found Thing) {
	l.mu.Lock()
	defer l.mu.Unlock()
	entries := l.entriesOf(found).entries
	for i := range entries {
		if entries[i].Intent == Takes && !entries[i].Thing.Anywhere {
			entries[i].Thing.Place = cmp.Or(entries[i].Thing.Place, found.Place)
		}
	}
}

// Lock waits until nobody else writes or deletes a thing of this name.
func (l *Ledger) Lock(thing Thing) (unlock func()) {
	stored, _ := l.locks.LoadOrStore(thing.Name, &sync.Mutex{})
	turn, _ := stored.(*sync.Mutex)
	turn.Lock()
	return turn.Unlock
}

// Claim notes that the holder writes or adopts the thing, so that no other resource's delete undoes that.
func (l *Ledger) Claim(holder Holder, thing Thing) {
	l.mu.Lock()
	defer l.mu.Unlock()
	p := l.entriesOf(thing)
	p.forget(thing)
	p.entries = append(p.entries, Entry{Thing: thing, Intent: wrote, holder: holder})
}

// Spares reports whether the holder's delete has to leave the thing, because another resource wants it.
func (l *Ledger) Spares(holder Holder, thing Thing) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.ContainsFunc(l.entriesOf(thing).entries, func(e Entry) bool {
		// A take that still stands in an apply is under way, or was refused.
		wants := e.Intent == wrote || e.Intent == Takes && l.OnePlan
		return wants && e.holder.ID != holder.ID && e.Thing.is(thing)
	})
}

// WasClaimedByAnother reports whether another resource has written or adopted the thing.
func (l *Ledger) WasClaimedByAnother(holder Holder, thing Thing) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.ContainsFunc(l.entriesOf(thing).entries, func(e Entry) bool {
		return e.Intent == wrote && e.holder.ID != holder.ID && e.Thing.is(thing)
	})
}

// IsWantedElsewhere reports whether a thing of the same name was written in another place.
func (l *Ledger) IsWantedElsewhere(thing Thing) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.ContainsFunc(l.entriesOf(thing).entries, func(e Entry) bool { return e.Intent == wrote && !e.Thing.is(thing) })
}

// Gone notes that the thing was deleted, or found to be missing.
func (l *Ledger) Gone(thing Thing) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.entriesOf(thing).forget(thing)
}

func (p *nameEntries) forget(thing Thing) {
	p.entries = slices.DeleteFunc(p.entries, func(e Entry) bool { return e.Thing.is(thing) })
	p.unplanned = slices.DeleteFunc(p.unplanned, func(held Copy) bool { return held.Place == thing.Place })
}

// Left notes a delete after which Nomad still has the thing. In a replacement, the create that follows may write it.
func (l *Ledger) Left(holder Holder, thing Thing) {
	l.mu.Lock()
	defer l.mu.Unlock()
	p := l.entriesOf(thing)
	p.entries = slices.DeleteFunc(p.entries, func(e Entry) bool { return e.holder.ID == holder.ID })
	if holder.Replaced {
		p.leftToSuccessor = append(p.leftToSuccessor, thing)
	}
}

// Inherits reports, once, whether the thing is what the delete of a replacement has left.
func (l *Ledger) Inherits(thing Thing) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	p := l.entriesOf(thing)
	before := len(p.leftToSuccessor)
	p.leftToSuccessor = slices.DeleteFunc(p.leftToSuccessor, thing.is)
	return len(p.leftToSuccessor) < before
}
