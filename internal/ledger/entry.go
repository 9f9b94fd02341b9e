// Package ledger notes what each resource does to which thing in Nomad, so that each thing has one owner.
//
// A provider never learns a resource's address, nor what the rest of a plan holds. But every resource gets a
// plan call, so whichever of two comes second sees their conflict: nothing waits, and the order does not matter.
package ledger

import (
	"crypto/rand"
	"time"
)

// A Thing is a job or an object.
type Thing struct {
	// Name is how messages speak of it.
	Name string
	// Place tells things of one name apart, in words: a job's region, or a host volume's node.
	Place string
	// ByDefault means that it is in the place that Nomad takes when none is named, whether that is known or not.
	ByDefault bool
	// Anywhere means that it has no place yet, and may turn out to be any thing of its name.
	Anywhere bool
}

func (t Thing) String() string {
	if t.Place == "" {
		return t.Name
	}
	return t.Name + " of " + t.Place
}

func (t Thing) is(other Thing) bool {
	samePlace := t.Place == other.Place && !t.Anywhere && !other.Anywhere
	return t.Name == other.Name && (samePlace || t.ByDefault && other.ByDefault)
}

func (t Thing) mayBe(other Thing) bool {
	return t.is(other) || t.Name == other.Name && (t.Anywhere || other.Anywhere)
}

// A Copy is a thing as one resource has it in the state.
type Copy struct {
	Thing
	ResourceType string
	// Outlives means that Nomad still has the thing after that resource's destroy.
	Outlives bool
}

// A Holder is one resource in the state. Its JSON is part of the state's format.
//
// An interrupted create_before_destroy leaves a deposed copy, whose plan call is like that of any removed resource.
// Nobody can remove that by hand, so one of the two marks has to keep its delete from what the successor holds.
type Holder struct {
	ID string `json:"id"`
	// Created means that it came by a create, not an import, so it may be the successor of a deposed copy.
	Created bool `json:"created,omitempty"`
	// Since is when it came, in Unix nanoseconds. It is 0 in a state from before there were holders.
	Since int64 `json:"since,omitempty"`
	// Guarding forces an update, which Terraform runs before the delete of a deposed copy, and which claims the thing.
	Guarding bool `json:"guarding,omitempty"`
	// Superseded means that the refresh met its successor, so this one's delete leaves it.
	Superseded bool `json:"superseded,omitempty"`
	// Replaced goes from the plan of a create to the delete before it.
	Replaced bool `json:"replaced,omitempty"`
}

// NewHolder is for a create, or a state that has none.
func NewHolder() Holder { return Holder{ID: rand.Text()[:12]} }

// Importer is the holder of an import.
func Importer() Holder { return Holder{ID: NewHolder().ID, Since: time.Now().UnixNano()} }

// Creator is the holder after its create.
func (h Holder) Creator() Holder {
	return Holder{ID: h.ID, Created: true, Since: time.Now().UnixNano()}
}

// Adopter is the Creator of a thing that was there. It guards that until a refresh has looked for a deposed copy.
func (h Holder) Adopter() Holder {
	adopter := h.Creator()
	adopter.Guarding = true
	return adopter
}

// Unmarked is the holder after an update, which has claimed its thing.
func (h Holder) Unmarked() Holder { return Holder{ID: h.ID, Created: h.Created, Since: h.Since} }

// MaySucceed reports whether the holder could be the replacement of the other.
func (h Holder) MaySucceed(other Holder) bool { return h.Created && h.Since > other.Since }

// An Intent is what a resource does to a thing.
type Intent int

// The intents of a plan.
const (
	Keeps Intent = iota + 1
	Takes
	GivesUp
	// Leaves is a destroy after which Nomad still has the thing.
	Leaves

	refreshed
	wrote
)

// An Entry is one intent of one resource.
type Entry struct {
	Thing  Thing
	Intent Intent
	// Outlives is that of the resource's Copy. It tells which of two copies an intent has accounted for.
	Outlives bool

	holder Holder
	// moves means that the resource stays, with another thing. Otherwise it is kept, created or destroyed.
	moves bool
}

// GuardReason is the entry in changes for a resource that plans an update only because its holder is Guarding.
const GuardReason = "no edit: writes nothing, and keeps the destroy of a deposed copy from deleting this"
