package ledger

import "slices"

// A Clash says how two resources clash, and so what cures it.
type Clash int

// The kinds of conflict.
const (
	// Renamed means that a removed resource gives up what a new one takes.
	Renamed Clash = iota + 1
	// Shifted is like Renamed, but one of the two resources stays, as in a list under count.
	Shifted
	// HeldTwice means that two resources in the state hold the thing.
	HeldTwice
	// TakenTwice means that one resource takes what another keeps, or takes too.
	TakenTwice
	// Refused is a conflict that comes with a message of its own.
	Refused
)

// A Conflict fails a plan.
type Conflict struct {
	Kind    Clash
	Thing   Thing
	Refusal error
}

// nameEntries are all that is known under one name.
type nameEntries struct {
	entries []Entry
	// places has the place of each copy in the state.
	places []string
	// unplanned are the copies in the state that have had no plan call yet. A tainted resource never gets one:
	// it is planned as a create, with nothing to tell it from a new resource.
	unplanned []*unplannedCopy
}

type unplannedCopy struct {
	Copy
	// refreshedAt is the number of the call that has refreshed the copy, or 0.
	refreshedAt int
	// unlessTainted is a conflict that was let pass because the copy may be a tainted resource's.
	unlessTainted *Conflict
}

// replacedBy gives the copies whose tainted resource may be behind a create of the thing.
func (p *nameEntries) replacedBy(thing Thing) []*unplannedCopy {
	return slices.DeleteFunc(slices.Clone(p.unplanned), func(held *unplannedCopy) bool {
		return thing.Place != "" && thing.Place != held.Place
	})
}

// notePlanned takes the entry's copy off the unplanned ones. That copy is not tainted, so what it has excused fails now.
func (p *nameEntries) notePlanned(entry Entry, refreshed bool) *Conflict {
	candidates := p.unplanned
	for i, fits := range []func(*unplannedCopy) bool{
		func(held *unplannedCopy) bool { return held.Place == entry.Thing.Place },
		// The rest only choose among several copies.
		func(held *unplannedCopy) bool { return held.Outlives == entry.Outlives },
		func(held *unplannedCopy) bool { return (held.refreshedAt > 0) == refreshed },
		func(held *unplannedCopy) bool { return held.unlessTainted == nil },
	} {
		fitting := slices.DeleteFunc(slices.Clone(candidates), func(held *unplannedCopy) bool { return !fits(held) })
		if len(fitting) > 0 {
			candidates = fitting
		} else if i == 0 {
			return nil
		}
	}
	own := candidates[0]
	p.unplanned = slices.DeleteFunc(p.unplanned, func(held *unplannedCopy) bool { return held == own })
	return own.unlessTainted
}

// clash judges two entries of different resources, in either order. It gives 0 if they can stand together.
func clash(a, b Entry, onePlan bool) Clash {
	if a.Intent > b.Intent {
		a, b = b, a
	}
	same := a.Thing.is(b.Thing)
	switch pair := [2]Intent{a.Intent, b.Intent}; pair {
	case [2]Intent{Keeps, Keeps}, [2]Intent{Keeps, GivesUp}:
		return kindIf(same, HeldTwice)
	case [2]Intent{Keeps, Takes}:
		return kindIf(same, TakenTwice)
	case [2]Intent{Takes, Takes}, [2]Intent{Takes, wrote}:
		// Where many plans share the process, both entries may be of one resource.
		return kindIf(same && onePlan, TakenTwice)
	case [2]Intent{GivesUp, Needs}:
		return kindIf(a.Thing.mayBe(b.Thing) && onePlan, Refused)
	}
	return 0
}

func kindIf(condition bool, kind Clash) Clash {
	if condition {
		return kind
	}
	return 0
}

// renamed finds the entry that takes what another resource gives up, and gives its position. It looks at all entries, since
// a create that has passed for the replacement of a tainted copy turns out to be none once that copy gets a plan call.
func (p *nameEntries) renamed() (position int, kind Clash) {
	has := func(intent Intent) bool { return hasIntent(p.entries, intent) }
	// After a write this is an apply, which plans the destroy of a deposed copy beside the creates that replace it.
	if !has(Takes) || has(wrote) {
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
			switch mayBeTainted := !taker.moves && creates <= len(p.replacedBy(taker.Thing)); {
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

func hasIntent(entries []Entry, intent Intent) bool {
	return slices.ContainsFunc(entries, func(e Entry) bool { return e.Intent == intent })
}

// keptBesideTainted finds a thing that one resource keeps, and that the delete of a tainted resource may take. All that a plan
// shows of a tainted resource is a copy without a plan call, and a create of its type, which may have any name or none.
func (l *Ledger) keptBesideTainted(p *nameEntries) *Conflict {
	for _, held := range p.unplanned {
		isKeeper := func(e Entry) bool {
			// A plan that refreshes does so with each tainted resource. Terraform leaves out what a removed block drops.
			mayBeTainted := held.refreshedAt > 0 || !l.refreshed[e.holder.ID]
			return e.Intent == Keeps && e.Thing.Place == held.Place && mayBeTainted
		}
		if l.OnePlan && !held.Outlives && l.typesCreated[held.ResourceType] && slices.ContainsFunc(p.entries, isKeeper) {
			return &Conflict{Kind: HeldTwice, Thing: held.Thing}
		}
	}
	return nil
}

// refreshedSince finds a tainted resource that may have been planned at that call and again now, as under -minimal-refresh.
func (l *Ledger) refreshedSince(call int) *unplannedCopy {
	for _, p := range l.withUnplanned {
		for _, held := range p.unplanned {
			if held.refreshedAt > call {
				return held
			}
		}
	}
	return nil
}
