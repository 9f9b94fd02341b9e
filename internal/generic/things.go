package generic

import (
	"context"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/ledger"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

// heldThing is the ledger's name for the object of a state.
func (t *objectType[M, T]) heldThing(ctx context.Context, state tftypes.Value, key store.ObjectKey) ledger.Thing {
	if thing, known := t.plannedThing(ctx, state, nil); known {
		return thing
	}
	return ledger.Thing{Name: t.Store.Describe(key)}
}

// plannedThing reports false while the name is unknown, and for an object that has none before Nomad gives it an ID.
func (t *objectType[M, T]) plannedThing(ctx context.Context, plan tftypes.Value, key *store.ObjectKey) (thing ledger.Thing, known bool) {
	index, indexed := t.Store.(store.NameIndex[T])
	switch {
	case key != nil:
		thing.Name = t.Store.Describe(*key)
	case indexed && (!t.Identity.namespaced || tfvalue.MembersOf(plan)[namespaceAttribute].IsKnown()):
		value, _ := t.valueOf(ctx, plan) // The write reports what cannot be converted.
		thing = index.UniqueName(value)
	}
	return thing, thing.Name != ""
}

// leavesObject is true of a resource whose destroy does nothing in Nomad.
func (t *objectType[M, T]) leavesObject(h held) bool {
	kept := tfvalue.MembersOf(h.state)[t.DestroySwitch].Equal(tftypes.NewValue(tftypes.Bool, false))
	return kept || t.Store.Origin(h.key) != store.Created
}

func (t *objectType[M, T]) keeping(h held) []ledger.Entry {
	return append(t.givingUpLeftovers(h), ledger.Entry{Thing: h.thing, Intent: ledger.Keeps, Outlives: t.leavesObject(h)})
}

// givingUp are the intents of a destroy.
func (t *objectType[M, T]) givingUp(ctx context.Context, h held) []ledger.Entry {
	if t.leavesObject(h) {
		return []ledger.Entry{{Thing: h.thing, Intent: ledger.Leaves, Outlives: true}}
	}
	intents := append(t.givingUpLeftovers(h), ledger.Entry{Thing: h.thing, Intent: ledger.GivesUp})
	if !t.ownsData() {
		return intents
	}
	if disk, known := t.diskOf(ctx, h.state); known {
		intents = append(intents, ledger.Entry{Thing: disk, Intent: ledger.GivesUp})
	}
	return append(intents, ledger.Entry{Thing: t.unnamedThing(), Intent: ledger.GivesUp, Refusal: mayBeRenamed(h.thing.String())})
}

// unnamedThing stands for any object of the store whose name a plan does not know.
func (t *objectType[M, T]) unnamedThing() ledger.Thing {
	return ledger.Thing{Name: t.Store.Describe(store.ObjectKey{})}
}

// taking are the intents of a create, as far as its plan knows them.
func (t *objectType[M, T]) taking(ctx context.Context, plan planned) (intents []ledger.Entry) {
	if thing, known := t.plannedThing(ctx, plan.value, plan.key); known {
		intents = append(intents, ledger.Entry{Thing: thing, Intent: ledger.Takes})
	} else if t.Storage != nil {
		intents = append(intents, ledger.Entry{Thing: t.unnamedThing(), Intent: ledger.Needs})
	}
	if disk, known := t.diskOf(ctx, plan.value); known && !t.ownsData() {
		intents = append(intents, ledger.Entry{Thing: disk, Intent: ledger.Takes})
	}
	return intents
}

// diskOf may be under any number of volumes, so it clashes only with the destroy that would erase it.
func (t *objectType[M, T]) diskOf(ctx context.Context, raw tftypes.Value) (disk ledger.Thing, known bool) {
	if t.Storage == nil {
		return disk, false
	}
	value, _ := t.valueOf(ctx, raw) // The write reports what cannot be converted.
	disk = ledger.Thing{Name: t.Storage.Disk(value), Anywhere: true}
	return disk, disk.Name != ""
}

// moves is true of an update that is known to be about another thing than the one that the state holds.
func (t *objectType[M, T]) moves(ctx context.Context, h held, plan planned) bool {
	if !plan.edited {
		return false
	}
	thing, known := t.plannedThing(ctx, plan.value, plan.key)
	return known && (thing.Name != h.thing.Name || !thing.Anywhere && thing.Place != h.thing.Place)
}
