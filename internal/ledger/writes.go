package ledger

import (
	"cmp"
	"slices"
	"sync"
)

// These methods serve an apply, in which one resource may write a thing while another deletes it.

// Lock waits until no other resource writes or deletes a thing of this name.
func (l *Ledger) Lock(thing Thing) (unlock func()) {
	stored, _ := l.locks.LoadOrStore(thing.Name, &sync.Mutex{})
	turn, _ := stored.(*sync.Mutex)
	turn.Lock()
	return turn.Unlock
}

// Locate fills in the place for each create that has left it to Nomad, once an apply has found the thing there.
func (l *Ledger) Locate(found Thing) {
	defer l.lock()()
	entries := l.entriesOf(found).entries
	for i := range entries {
		if entries[i].Intent == Takes && !entries[i].Thing.Anywhere {
			entries[i].Thing.Place = cmp.Or(entries[i].Thing.Place, found.Place)
		}
	}
}

// Claim notes that the holder writes or adopts the thing, so that no other resource's delete undoes that.
func (l *Ledger) Claim(holder Holder, thing Thing) {
	defer l.lock()()
	p := l.forget(thing)
	p.entries = append(p.entries, Entry{Thing: thing, Intent: wrote, holder: holder})
}

// Spares reports whether the holder's delete has to leave the thing, because another resource wants it.
func (l *Ledger) Spares(holder Holder, thing Thing) bool {
	return l.has(thing, func(e Entry) bool {
		// A create that has not written yet is under way, or was refused.
		wants := e.Intent == wrote || e.Intent == Takes && l.OnePlan
		return wants && e.holder.ID != holder.ID && e.Thing.is(thing)
	})
}

// WasClaimedByAnother reports whether another resource has written or adopted the thing.
func (l *Ledger) WasClaimedByAnother(holder Holder, thing Thing) bool {
	return l.has(thing, func(e Entry) bool { return e.Intent == wrote && e.holder.ID != holder.ID && e.Thing.is(thing) })
}

// IsWantedElsewhere reports whether a thing of the same name was written in another place.
func (l *Ledger) IsWantedElsewhere(thing Thing) bool {
	return l.has(thing, func(e Entry) bool { return e.Intent == wrote && !e.Thing.is(thing) })
}

// Gone notes that the thing was deleted, or found to be missing.
func (l *Ledger) Gone(thing Thing) {
	defer l.lock()()
	p := l.forget(thing)
	p.places = slices.DeleteFunc(p.places, func(place string) bool { return place == thing.Place })
}

// Left notes a delete after which Nomad still has the thing.
func (l *Ledger) Left(holder Holder, thing Thing) {
	defer l.lock()()
	l.entriesOf(thing).dropEntriesOf(holder)
}

func (l *Ledger) forget(thing Thing) *nameEntries {
	p := l.entriesOf(thing)
	p.entries = slices.DeleteFunc(p.entries, func(e Entry) bool { return e.Thing.is(thing) })
	p.unplanned = slices.DeleteFunc(p.unplanned, func(held *unplannedCopy) bool { return held.Place == thing.Place })
	l.Notes.Set(replacedNote(thing), false)
	return p
}
