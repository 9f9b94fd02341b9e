package generic

import (
	"context"
	"math/big"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/ledger"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/phase"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

// held is an object as the state holds it.
type held struct {
	record.OfObject
	state tftypes.Value
	key   store.ObjectKey
	// name is how messages speak of it.
	name   string
	thing  ledger.Thing
	holder ledger.Holder
	sight  phase.Sight
	// neverShown means that this provider wrote the object, and has not read it back since.
	neverShown bool
}

func (t *objectType[M, T]) hold(ctx context.Context, state tftypes.Value, private record.Private) (h held, err error) {
	h.state, h.holder, h.sight = t.shape().withDefaults(state), private.Holder(), private.Sight()
	h.key, err = t.keyOf(ctx, h.state)
	if err != nil {
		return h, err
	}
	h.name, h.thing = t.Store.Describe(h.key), t.heldThing(ctx, h.state, h.key)
	h.OfObject, err = private.Object()
	// Terraform withholds the record of a tainted resource. The state's own index is then all that is known.
	index, wasRead := modifyIndexOf(state)
	if wasRead && index != h.LastSeen.ModifyIndex {
		h.LastSeen, h.ListVersion = store.ObjectStamp{ModifyIndex: index}, ""
	}
	h.neverShown = !wasRead && private.HasObject()
	return h, err
}

func modifyIndexOf(state tftypes.Value) (index uint64, ok bool) {
	var number big.Float
	if value := tfvalue.MembersOf(state)[modifyIndexAttribute]; !tfvalue.IsPresent(value) || value.As(&number) != nil {
		return 0, false
	}
	index, _ = number.Uint64()
	return index, true
}

func (h held) marks() marks {
	outdated := h.Outdated && !h.LetStand
	return marks{sight: h.sight, hasLeftovers: len(h.Leftovers) > 0, outdated: outdated, expired: h.Expired, stranded: h.Stranded}
}

// A liveComparison is a held object beside the live one.
type liveComparison[T any] struct {
	evidence
	object *store.Object[T]
	// observed is the state as a refresh would leave it, and changes are the arguments that this would alter.
	observed tftypes.Value
	changes  []string
}

func (t *objectType[M, T]) compare(ctx context.Context, client cluster.Client, h held) (c liveComparison[T], err error) {
	c.evidence = evidence{marks: h.marks(), seen: h.LastSeen, assigned: t.Identity.assigned, indexChangesOnClaim: t.Storage != nil}
	c.object, err = t.Store.Get(ctx, client, h.key)
	if err == nil && c.object == nil && h.neverShown {
		c.object, err = store.GetElsewhere(ctx, client, t.Store, h.key)
	}
	if err != nil || c.object == nil {
		return c, err
	}
	c.observed, err = t.observe(ctx, h.state, c.object)
	c.changes = t.differences(ctx, c.observed, h.state)
	c.live, c.differs = &c.object.Stamp, len(c.changes) > 0
	c.contentIsWriteOnly, c.sameContents = t.contentIsWriteOnly(ctx, h.state), t.hasContents(h.OfObject, c.object.Value)
	return c, err
}
