package generic

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/ledger"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
)

// These methods carry what the delete of a replacement leaves in Nomad. Under the same name, the create writes over the object.
// Under another name the object is a leftover: the new resource remembers it, and an update deletes it once nothing uses it.

// leftoverPatience lets jobs finish stopping. It is short, since a job that has yet to move may be waiting for the update.
const leftoverPatience = 15 * time.Second

// leave ends a delete after which Nomad still has the object, and is meant to.
func (r *objectResource[M, T]) leave(h held, next *record.Successor) {
	r.Ledger.Left(h.holder, h.thing)
	if next != nil {
		r.LeftObjects.Leave(h.thing, record.LeftObject{Key: h.key})
	}
}

// passOnLeftovers gives them to any create of the type, if the plan did not know the successor's name.
func (r *objectResource[M, T]) passOnLeftovers(h held, next *record.Successor) *notice.Notice {
	if next == nil {
		return nil
	}
	for _, leftover := range h.Leftovers {
		r.LeftObjects.Leave(cmp.Or(next.Thing, r.unnamedThing()), leftover)
	}
	isOwnSuccessor := func(leftover record.LeftObject) bool { return r.thingOf(leftover) == next.Thing }
	return r.leftoversNotice(slices.DeleteFunc(h.Leftovers, isOwnSuccessor))
}

// inherit is for a create. It reports whether the object under its name is one that the delete has left.
func (r *objectResource[M, T]) inherit(thing ledger.Thing, key store.ObjectKey) (isPredecessor bool, leftovers []record.LeftObject) {
	for _, left := range append(r.LeftObjects.Take(thing), r.LeftObjects.Take(r.unnamedThing())...) {
		if isLeftover := left.Key != key && !r.Identity.assigned; isLeftover {
			leftovers = append(leftovers, left)
		} else {
			isPredecessor = true
		}
	}
	return isPredecessor, leftovers
}

func keepLeftovers(private record.Private, leftovers []record.LeftObject) error {
	if leftovers == nil {
		return nil
	}
	remembered, err := private.Object()
	remembered.Leftovers = leftovers
	private.SetObject(remembered)
	return err
}

func hasKey(objects []record.LeftObject, key store.ObjectKey) bool {
	return slices.ContainsFunc(objects, func(left record.LeftObject) bool { return left.Key == key })
}

func (t *objectType[M, T]) thingOf(leftover record.LeftObject) ledger.Thing {
	return ledger.Thing{Name: t.Store.Describe(leftover.Key)}
}

func (t *objectType[M, T]) givingUpLeftovers(h held) (intents []ledger.Entry) {
	for _, leftover := range h.Leftovers {
		intents = append(intents, ledger.Entry{Thing: t.thingOf(leftover), Intent: ledger.GivesUp})
	}
	return intents
}

// findLeftover is nil if the object is gone. It is nil too if someone has written it since, and so has made it their own.
func (t *objectType[M, T]) findLeftover(ctx context.Context, client cluster.Client, leftover record.LeftObject) (*store.Object[T], error) {
	live, err := t.Store.Get(ctx, client, leftover.Key)
	if live == nil || live.Stamp.ModifyIndex != leftover.Seen.ModifyIndex {
		return nil, err
	}
	return live, nil
}

func (t *objectType[M, T]) refreshLeftovers(ctx context.Context, client cluster.Client, h *held) (failure error) {
	h.Leftovers = slices.DeleteFunc(h.Leftovers, func(leftover record.LeftObject) bool {
		live, err := t.findLeftover(ctx, client, leftover)
		failure = cmp.Or(failure, err)
		return live == nil && err == nil
	})
	return failure
}

// deleteLeftovers gives those that remain, because they are still in use or because of the error.
func (r *objectResource[M, T]) deleteLeftovers(
	ctx context.Context, h held, patience time.Duration,
) (remaining []record.LeftObject, failure error) {
	client, wait := r.Cluster.ForApply(), wait{deadline: time.Now().Add(patience)}
	remaining = slices.DeleteFunc(h.Leftovers, func(leftover record.LeftObject) bool {
		err := wait.while(ctx, cluster.ErrInUse, func() error {
			live, err := r.findLeftover(ctx, client, leftover)
			if live == nil {
				return err
			}
			return r.Store.Delete(ctx, client, live)
		})
		_, succeeded := errors.AsType[store.Caveat](err)
		if !succeeded && !errors.Is(err, cluster.ErrInUse) {
			failure = cmp.Or(failure, err)
		}
		return err == nil || succeeded
	})
	return remaining, failure
}

// leftoversNotice is nil if there are none.
func (t *objectType[M, T]) leftoversNotice(leftovers []record.LeftObject) *notice.Notice {
	if len(leftovers) == 0 {
		return nil
	}
	var names []string
	for _, leftover := range leftovers {
		names = append(names, t.Store.Describe(leftover.Key))
	}
	return t.notice("The old %s is yet to be deleted", "Nomad could not delete %s, which was still in use. "+
		"Each apply from now on updates this resource to delete it, until that succeeds.", strings.Join(names, " and "))
}
