package generic

import (
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
)

// These rules keep an apply within what its plan could have shown. The refreshed state is the record of what the plan saw.

// A verdict is what an apply does with an object.
type verdict string

const (
	write          verdict = "write"
	keep           verdict = "keep"
	keepAndWarn    verdict = "keep, and warn of an outside change"
	createAgain    verdict = "create again"
	fillIn         verdict = "write, since it is as in a new cluster"
	remove         verdict = "delete"
	refuseChanged  verdict = "refuse: changed"
	refuseDeleted  verdict = "refuse: deleted"
	refuseRemade   verdict = "refuse: made anew"
	refuseAssigned verdict = "refuse: its assigned values are gone"
	refuseUnseen   verdict = "refuse: never seen"
	refuseExisting verdict = "refuse: it exists already"
)

// A finding is a live object under the name that a create wants.
type finding struct {
	// asState is the plan with the object's values.
	asState tftypes.Value
	// differences are the arguments that it has other values for, or may have.
	differences []string
	// builtIn means that every cluster has the object, and unset that Nomad has made it by itself, without any settings.
	builtIn, unset bool
	// holdsData means that the resource's destroy would delete a disk.
	holdsData bool
	// isPredecessor means that the delete of this very replacement has left it in Nomad.
	isPredecessor bool
}

// decideCreate lets no create overwrite what may be someone else's. To keep an equal object is to adopt it,
// which a plan allows only under adopt_existing. An apply cannot know what its plan saw.
func decideCreate(found finding) verdict {
	switch {
	case found.builtIn, found.unset, found.isPredecessor:
		return write
	case found.holdsData, len(found.differences) > 0:
		return refuseExisting
	}
	return keep
}

// evidence compares the object as the state saw it with the live one.
type evidence struct {
	marks
	// seen has only a ModifyIndex in a state that has no record, and nothing in the official provider's.
	seen store.ObjectStamp
	// live is nil for an object that is missing.
	live *store.ObjectStamp
	// differs means that the live object's arguments are not those of the state.
	differs bool
	// contentIsWriteOnly means that the stamps are all that can show a change.
	contentIsWriteOnly bool
	// sameContents is nil unless Nomad shows those contents. A rotation of its keys writes them again as they are.
	sameContents *bool
	// assigned means that no other cluster has an object of this ID.
	assigned bool
	// indexChangesOnClaim means that Nomad writes the object too, as a volume at each claim. Then only the contents show a change.
	indexChangesOnClaim bool
}

// sideEffect means that the object differs though nobody has written it, as a token does once its role is deleted.
// The same apply may have done that, so it stands in the way of nothing.
func (e evidence) sideEffect() bool {
	return e.assigned && !e.indexChangesOnClaim && e.seen.ModifyIndex != 0 && !e.written()
}

// written compares what the state knows of the stamp.
func (e evidence) written() bool {
	if e.indexChangesOnClaim {
		return e.remade()
	}
	if e.seen.CreateIndex == 0 {
		return e.seen.ModifyIndex != 0 && e.seen.ModifyIndex != e.live.ModifyIndex
	}
	return e.seen != *e.live
}

// rewritten means that write-only contents are no longer those of the last apply.
func (e evidence) rewritten() bool {
	if e.contentIsWriteOnly && e.sameContents != nil {
		return !*e.sameContents
	}
	return e.contentIsWriteOnly && e.written()
}

func (e evidence) remade() bool {
	return e.seen.CreateIndex != 0 && (e.seen.CreateIndex != e.live.CreateIndex || e.seen.CreateTime != e.live.CreateTime)
}

// neverSeen means that this provider has not read the object once, so nothing says that the live one is the same.
func (e evidence) neverSeen() bool { return e.sight.Blind() && e.seen.ModifyIndex == 0 }

// updateRequest is what an update's plan asks for.
type updateRequest struct {
	// edited means that the arguments change, and reached that the live object has the new ones already.
	edited, reached bool
	// keepsAssigned means that the plan promised an ID that Nomad will not assign again.
	keepsAssigned bool
	builtIn       bool
}

func decideUpdate(e evidence, plan updateRequest) verdict {
	blind := e.sight.Blind()
	switch {
	case e.live == nil && !blind:
		return refuseDeleted
	case e.live == nil && plan.keepsAssigned:
		return refuseAssigned
	case e.live == nil:
		return createAgain
	case blind && plan.builtIn && e.live.Pristine() && !plan.reached:
		// Nobody has written it since its cluster began, which is as near as it gets to missing.
		return fillIn
	}
	changed := e.differs && !plan.reached || e.rewritten() && e.written()
	switch {
	case blind && !plan.edited && (changed || e.outdated):
		return keepAndWarn
	case !plan.edited && (blind || !e.outdated):
		return keep
	case changed && !e.sideEffect():
		return refuseChanged
	case e.contentIsWriteOnly && e.neverSeen():
		return refuseUnseen
	}
	return write
}

func decideDelete(e evidence) verdict {
	// Without a record, a change cannot be told from a new object. Terraform withholds a tainted resource's.
	strict := e.sight.Blind() || e.seen.CreateIndex == 0
	switch {
	case e.live == nil:
		return keep
	case e.remade():
		return refuseRemade
	case strict && (e.differs || e.written()) && !e.sideEffect():
		return refuseChanged
	case e.neverSeen():
		return refuseUnseen
	}
	return remove
}
