package ledger

import "slices"

// A Clash says how two resources clash, and so what cures it.
type Clash int

// The kinds of conflict.
const (
	// Renamed means that a removed resource gives up what a new one takes.
	Renamed Clash = iota + 1
	// Shifted is the same where one of the two stays, as in a list under count.
	Shifted
	// HeldTwice means that two resources in the state hold the thing.
	HeldTwice
	// TakenTwice means that one resource takes what another keeps, or takes too.
	TakenTwice
)

// A Conflict fails a plan.
type Conflict struct {
	Kind  Clash
	Thing Thing
}

// nameEntries are all that is known under one name.
type nameEntries struct {
	entries []Entry
	// unplanned are the copies in the state whose own plan call has not come. That of a tainted one
	// never does: it gets the call of a create, with nothing to tell it from a new resource.
	unplanned []Copy
	// leftToSuccessor are the things that the delete of a replacement has left in Nomad.
	leftToSuccessor []Thing
}

// unplannedCopies counts those that a take of the thing may be the replacement of.
func (p *nameEntries) unplannedCopies(thing Thing) (count int) {
	for _, held := range p.unplanned {
		if thing.Place == "" || thing.Place == held.Place {
			count++
		}
	}
	return count
}

// clash judges two entries of different resources, in either order. It gives 0 if they can stand together.
func (p *nameEntries) clash(a, b Entry, onePlan bool) Clash {
	if a.Intent > b.Intent {
		a, b = b, a
	}
	same := a.Thing.is(b.Thing)
	switch pair := [2]Intent{a.Intent, b.Intent}; pair {
	case [2]Intent{Keeps, Keeps}:
		return kindIf(same, HeldTwice)
	case [2]Intent{Keeps, GivesUp}:
		deposed := a.holder.Guarding && a.holder.MaySucceed(b.holder)
		return kindIf(same && !deposed, HeldTwice)
	case [2]Intent{Keeps, Takes}:
		// A process that goes on to the apply is asked for the create of a replacement once more.
		ownCreate := a.holder.Replaced && !onePlan
		return kindIf(same && !ownCreate, TakenTwice)
	case [2]Intent{Takes, Takes}, [2]Intent{Takes, wrote}:
		// Where many plans share the process, the first may be this very resource in an earlier one.
		return kindIf(same && onePlan, TakenTwice)
	}
	return 0
}

// taintedCopy finds a kept thing that the delete of a tainted resource would take. All that a plan shows
// of that resource is a copy without a plan call, and a create of its type, which may have any name or none.
func (p *nameEntries) taintedCopy(typesCreated map[string]bool) *Conflict {
	for _, held := range p.unplanned {
		isKeeper := func(e Entry) bool {
			return e.Intent == Keeps && e.Thing.Place == held.Place && !p.mayHaveDeposedCopy(e)
		}
		if !held.Outlives && typesCreated[held.ResourceType] && slices.ContainsFunc(p.entries, isKeeper) {
			return &Conflict{HeldTwice, held.Thing}
		}
	}
	return nil
}

// mayHaveDeposedCopy is asked of a keeper beside a copy whose plan call may be yet to come.
func (p *nameEntries) mayHaveDeposedCopy(keeper Entry) bool {
	refreshes := false
	for _, e := range p.entries {
		switch {
		case e.Intent != refreshed || e.Thing.Place != keeper.Thing.Place:
		case e.holder.ID == keeper.holder.ID:
			refreshes = true
		case !keeper.holder.MaySucceed(e.holder):
			return false
		}
	}
	return refreshes || keeper.holder.Guarding
}

func kindIf(condition bool, kind Clash) Clash {
	if condition {
		return kind
	}
	return 0
}

// handover finds a take of what another resource gives up. It looks at all entries, since a take that
// passed for the replacement of a tainted copy is none once that copy has had a plan call of its own.
func (p *nameEntries) handover() (taker int, kind Clash) {
	// After a write this is an apply, where a deposed copy is planned again beside the creates that replace it.
	if slices.ContainsFunc(p.entries, func(e Entry) bool { return e.Intent == wrote }) {
		return 0, 0
	}
	for _, giver := range p.entries {
		if giver.Intent != GivesUp {
			continue
		}
		creates := 0
		for at, taker := range p.entries {
			if taker.Intent != Takes || taker.holder.ID == giver.holder.ID || !taker.Thing.mayBe(giver.Thing) {
				continue
			}
			creates++
			switch mayBeTainted := !taker.moves && creates <= p.unplannedCopies(taker.Thing); {
			case mayBeTainted:
			case taker.moves || giver.moves:
				return at, Shifted
			default:
				return at, Renamed
			}
		}
	}
	return 0, 0
}
