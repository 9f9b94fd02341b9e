// Package ledger notes what each resource does to which thing in Nomad, so that each thing has one owner.
// It also carries what a resource passes to its replacement: see succession.go.
//
// A provider never learns a resource's address, nor what the rest of a plan holds. But every resource gets a
// plan call, so whichever of two comes second sees their conflict: nothing waits, and the order does not matter.
package ledger

import (
	"crypto/rand"
)

// A Thing is a job or an object.
type Thing struct {
	// Name is how messages speak of it.
	Name string
	// Place tells things of one name apart, in words: a job's region, or a host volume's node.
	Place string
	// ByDefault means that the thing is where Nomad puts it when no place is named. Place may then be empty.
	ByDefault bool
	// Anywhere means that the thing has no place yet, and may turn out to be any thing of its name.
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
type Holder struct {
	ID string `json:"id"`
	// madeUp means that the resource's private state had no holder, so each of its calls may come with another ID.
	madeUp bool
}

// NewHolder is for a create, an import, or a state that has no holder.
func NewHolder() Holder { return Holder{ID: rand.Text()[:12], madeUp: true} }

// An Intent is what a resource does to a thing.
type Intent int

// The intents of a plan.
const (
	Keeps Intent = iota + 1
	Takes
	GivesUp
	// Leaves is a destroy that does no harm to whoever else wants the thing.
	Leaves
	// Needs is for a thing that any number of resources may need, and that none may give up meanwhile.
	Needs

	wrote
)

// An Entry is one intent of one resource.
type Entry struct {
	Thing  Thing
	Intent Intent
	// Outlives is as in the resource's Copy. Where the state has a thing twice, it tells which copy this entry is about.
	Outlives bool
	// Refusal fails the plan if this entry gives up what another resource Needs.
	Refusal error

	holder Holder
	// moves means that the resource stays, and gets another thing.
	moves bool
	// call is the number of the call that made the entry.
	call int
}
