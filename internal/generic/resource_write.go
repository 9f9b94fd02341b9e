package generic

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/phase"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

// A writeCall is one create or update: what it was asked for, and where its results go.
type writeCall struct {
	config, plan tftypes.Value
	session.Outcome
}

func (r *objectResource[M, T]) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	defer r.nameWarnings(&resp.Diagnostics, &req.State.Raw)
	call := writeCall{req.Config.Raw, req.Plan.Raw, session.OutcomeOfUpdate(ctx, resp)}
	h, err := r.hold(ctx, req.State.Raw, call.Private)
	if err == nil {
		r.Identity.set(ctx, resp.Identity, h.key)
		err = r.update(ctx, call, h)
	}
	if err != nil {
		resp.Diagnostics.Append(session.Explain(err)...)
		return
	}
	call.Private.SetSight(phase.Sighted)
	call.Private.SetHolder(h.holder)
	r.noteDefault(h.state, h.state)
}

func (r *objectResource[M, T]) update(ctx context.Context, call writeCall, h held) error {
	defer r.Ledger.Lock(h.thing)()
	r.Ledger.Claim(h.holder, h.thing)

	planned, wanted := tfvalue.MembersOf(call.plan), tfvalue.AsPlanned(call.plan, h.state)
	if planned[modifyIndexAttribute].IsKnown() {
		// Only a spelling or a time-out changes.
		call.State.Raw = wanted
		return nil
	}
	c, err := r.compare(ctx, r.Cluster.ForApply(), h)
	if err != nil {
		return err
	}
	verdict := decideUpdate(c.evidence, updateRequest{
		edited:        len(r.differences(ctx, wanted, h.state)) > 0,
		reached:       c.object != nil && len(r.differences(ctx, wanted, c.observed)) == 0,
		keepsAssigned: r.Identity.assigned && planned[idAttribute].IsKnown(),
		builtIn:       r.Store.Origin(h.key) == store.BuiltIn,
	})

	if c.object != nil && r.hasExpired(c.observed, time.Now()) {
		call.Warn(r.expiredUnseen(h.name))
	}

	if h.Stranded && c.object != nil && r.isStranded(ctx, c.observed) {
		return r.stranded(h.name, c.observed)
	}

	h.ListVersion, h.Stranded = "", false
	if !h.sight.Blind() {
		h.Leftovers, err = r.deleteLeftovers(ctx, h, leftoverPatience)
		if err != nil {
			return err
		}
		call.Warn(r.leftoversNotice(h.Leftovers))
	}
	switch verdict {
	case write:
		if found := r.obstacles(ctx, c.observed, call.plan); len(found) > 0 {
			return r.cannotChange(h.name, found)
		}
		if err := r.checkNothingIsErased(ctx, call, h, c.object.Value); err != nil {
			return err
		}
		return r.send(ctx, call, h.key, c.object, h.OfObject)
	case createAgain, fillIn:
		err = r.send(ctx, call, h.key, c.object, h.OfObject)
		if err == nil {
			call.Warn(r.restored(verdict, h.name), r.mayBeEmpty(h.name))
		}
		return err
	case keepAndWarn:
		call.Warn(leftForTheNextPlan(h.name, c.changes))
		call.State.Raw = wanted
	case keep:
		// An outside write that the state cannot show must not become what it last saw.
		h.Outdated = c.rewritten()
		call.State.Raw, h.LastSeen = tfvalue.AsPlanned(call.plan, c.observed), c.object.Stamp
		h.ListVersion = r.listVersionOf(ctx, call.State.Raw, c.object)
	default:
		return r.refusal(verdict, h.name, c.changes)
	}
	call.Private.SetObject(h.OfObject)
	return nil
}

// send writes what was planned over live, which is nil for a new object. It saves state as soon as that has landed.
func (r *objectResource[M, T]) send(
	ctx context.Context, call writeCall, key store.ObjectKey, live *store.Object[T], remembered record.OfObject,
) error {
	base := tfvalue.WithoutUnknowns(call.plan)
	if live != nil {
		now, err := r.absorb(ctx, base, live.Value)
		if err != nil {
			return err
		}
		base = tfvalue.AsPlanned(call.plan, now)
	}
	value, err := r.checkedValue(ctx, call.config, base)
	if err == nil {
		err = r.checkRelease(ctx, r.Cluster.ForApply(), call.config, live == nil)
	}
	if err != nil {
		return err
	}

	stored, err := r.store(ctx, call, key, live, value)
	remembered.Adopted = false
	if stored != nil {
		err = errors.Join(err, r.save(ctx, call, base, stored, remembered, err == nil))
	}
	if err == nil && r.lacksNamespace(ctx, key) {
		call.Warn(notice.New("The namespace does not exist", "Nomad has stored %s, but has no such namespace, so no job can use it. "+
			"Create the namespace, or correct its name.", r.Store.Describe(key)))
	}
	switch {
	case errors.Is(err, store.ErrChanged):
		return r.refusal(refuseChanged, r.Store.Describe(key), nil)
	case err != nil && r.Identity.assigned && live == nil:
		return fmt.Errorf("the %s could not be created: %w", typePrefix+r.Name, err)
	case err != nil:
		return fmt.Errorf("the write of %s failed: %w", r.Store.Describe(key), err)
	}
	return nil
}

// store waits for what the write needs, which the same apply may be starting, and then for its effect.
func (r *objectResource[M, T]) store(
	ctx context.Context, call writeCall, key store.ObjectKey, live *store.Object[T], value T,
) (stored *store.Object[T], err error) {
	client, wait := r.Cluster.ForApply(), r.waitFor("update", call.plan)
	if live == nil {
		wait = r.waitFor("create", call.plan)
	}
	objects := r.Store
	if r.Rules.Default != nil && r.Ledger.Notes.Has(r.defaultNote()) {
		objects = r.Rules.Default.Awaiting
	}
	err = wait.while(ctx, cluster.ErrNotReady, func() (err error) {
		if live != nil {
			stored, err = objects.Update(ctx, client, live, value)
		} else {
			stored, err = objects.Create(ctx, client, key, value)
		}
		return err
	})
	if err == nil && r.Storage != nil {
		return r.awaitReady(ctx, call, wait, stored)
	}
	return stored, wait.explain(err, cluster.ErrNotReady)
}

// save stores the live values after a failure, so that what did not hold stays in the next plan.
func (r *objectResource[M, T]) save(
	ctx context.Context, call writeCall, base tftypes.Value, stored *store.Object[T], remembered record.OfObject, succeeded bool,
) error {
	actual, err := r.observe(ctx, base, stored)
	call.State.Raw = r.withMetadata(actual, stored)
	if succeeded {
		call.State.Raw = tfvalue.AsPlanned(call.plan, call.State.Raw)
	}
	r.Identity.set(ctx, call.Identity, stored.Key)
	remembered.LastSeen, remembered.Outdated, remembered.ListVersion = stored.Stamp, false, r.listVersionOf(ctx, call.State.Raw, stored)
	remembered.Contents = r.contentsDigest(ctx, call.State.Raw, stored.Value)
	call.Private.SetObject(remembered)
	r.shape().writeDigests(call.config, call.Private)
	if caveat, ok := errors.AsType[store.Caveat](stored.Unconfirmed); ok {
		call.Warn(caveat.Notice)
	} else if stored.Unconfirmed != nil && succeeded {
		// An error would taint a new object, and so have it deleted.
		call.Warn(notice.New("The write could not be read back",
			"Nomad accepted %s, but has not shown it since: %v. It is kept in state, and the next refresh reads it.",
			r.Store.Describe(stored.Key), stored.Unconfirmed))
	} else if dropped := r.differences(ctx, actual, call.State.Raw); len(dropped) > 0 {
		call.Warn(r.notStored(r.Store.Describe(stored.Key), dropped))
	}
	return err
}
