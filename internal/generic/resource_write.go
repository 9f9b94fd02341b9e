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
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

// An writeCall is one create or update: what it was asked for, and where its results go.
type writeCall struct {
	config, plan tftypes.Value
	session.Outcome
}

func (r *objectResource[M, T]) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	defer nameWarnings(&resp.Diagnostics, r.Name, &req.State.Raw)
	h, err := r.hold(ctx, req.State.Raw, req.Private)
	if err == nil {
		r.Identity.set(ctx, resp.Identity, h.key)
		err = r.update(ctx, writeCall{req.Config.Raw, req.Plan.Raw, session.OutcomeOfUpdate(resp)}, h)
	}
	if resp.Diagnostics.Append(session.Explain(err)...); err == nil {
		resp.Diagnostics.Append(session.ClearBlind(ctx, resp.Private)...)
		resp.Diagnostics.Append(session.WriteHolder(ctx, resp.Private, h.holder.Unmarked())...)
	}
}

func (r *objectResource[M, T]) update(ctx context.Context, a writeCall, h held) error {
	defer r.Ledger.Lock(h.thing)()
	r.Ledger.Claim(h.holder, h.thing)

	planned, wanted := tfvalue.MembersOf(a.plan), tfvalue.AsPlanned(a.plan, h.state)
	if planned[modifyIndexAttribute].IsKnown() {
		// Only a spelling or a time-out changes.
		a.State.Raw = wanted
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
		a.Warn(expiredUnseen(h.name))
	}

	if h.Stranded && c.object != nil && r.isStranded(ctx, r.Session, c.observed) {
		return stranded(h.name, c.observed)
	}

	h.ListVersion, h.Stranded = "", false
	switch verdict {
	case write:
		if found := r.obstacles(ctx, c.observed, a.plan); len(found) > 0 {
			return r.cannotChange(h.name, found)
		}
		if err := r.checkNothingIsErased(ctx, a, h, c.object.Value); err != nil {
			return err
		}
		return r.send(ctx, a, h.key, c.object, h.record)
	case createAgain, fillIn:
		if err = r.send(ctx, a, h.key, c.object, h.record); err == nil {
			a.Warn(restored(verdict, h.name), r.mayBeEmpty(h.name))
		}
		return err
	case keepAndWarn:
		a.Warn(leftForTheNextPlan(h.name, c.changes))
		a.State.Raw = wanted
	case keep:
		// An outside write that the state cannot show must not become what it last saw.
		h.outdated = c.rewritten()
		a.State.Raw, h.LastSeen = tfvalue.AsPlanned(a.plan, c.observed), c.object.Stamp
		h.ListVersion = r.listVersionOf(ctx, a.State.Raw, c.object)
	default:
		return refusal(verdict, h.name, c.changes)
	}
	a.Diagnostics.Append(h.write(ctx, a.Private)...)
	return nil
}

// send writes what was planned over live, which is nil for a new object. It saves state as soon as that has landed.
func (r *objectResource[M, T]) send(ctx context.Context, a writeCall, key store.ObjectKey, live *store.Object[T], remembered record) error {
	base := tfvalue.WithoutUnknowns(a.plan)
	if live != nil {
		now, err := r.absorb(ctx, base, live.Value)
		if err != nil {
			return err
		}
		base = tfvalue.AsPlanned(a.plan, now)
	}
	value, err := r.checkedValue(ctx, a.config, base)
	if err != nil {
		return err
	}

	stored, err := r.store(ctx, a, key, live, value)
	if remembered.Adopted = false; stored != nil {
		err = errors.Join(err, r.save(ctx, a, base, stored, remembered, err == nil))
	}
	if err == nil && r.lacksNamespace(ctx, key) {
		a.Warn(notice.New("The namespace does not exist", "Nomad has stored %s, but has no such namespace, so no job can use it. "+
			"Create the namespace, or correct its name.", r.Store.Describe(key)))
	}
	switch {
	case errors.Is(err, store.ErrChanged):
		return refusal(refuseChanged, r.Store.Describe(key), nil)
	case err != nil && r.Identity.assigned && live == nil:
		return fmt.Errorf("the %s could not be created: %w", typePrefix+r.Name, err)
	case err != nil:
		return fmt.Errorf("the write of %s failed: %w", r.Store.Describe(key), err)
	}
	return nil
}

// store waits for what the write needs, which the same apply may be starting, and then for its effect.
func (r *objectResource[M, T]) store(ctx context.Context, a writeCall, key store.ObjectKey, live *store.Object[T], value T) (stored *store.Object[T], err error) {
	client, wait := r.Cluster.ForApply(), r.waitFor("update", a.plan)
	if live == nil {
		wait = r.waitFor("create", a.plan)
	}
	err = wait.while(ctx, cluster.ErrNotReady, func() (err error) {
		if live != nil {
			stored, err = r.Store.Update(ctx, client, live, value)
		} else {
			stored, err = r.Store.Create(ctx, client, key, value)
		}
		return err
	})
	if err == nil && r.Storage != nil {
		return r.awaitReady(ctx, a, wait, stored)
	}
	return stored, wait.explain(err, cluster.ErrNotReady)
}

// save stores the live values after a failure, so that what did not hold stays in the next plan.
func (r *objectResource[M, T]) save(ctx context.Context, a writeCall, base tftypes.Value, stored *store.Object[T], remembered record, succeeded bool) error {
	actual, err := r.observe(ctx, base, stored)
	if a.State.Raw = r.withMetadata(actual, stored); succeeded {
		a.State.Raw = tfvalue.AsPlanned(a.plan, a.State.Raw)
	}
	r.Identity.set(ctx, a.Identity, stored.Key)
	remembered.LastSeen, remembered.outdated, remembered.ListVersion = stored.Stamp, false, r.listVersionOf(ctx, a.State.Raw, stored)
	remembered.Contents = r.contentsDigest(ctx, a.State.Raw, stored.Value)
	a.Diagnostics.Append(remembered.write(ctx, a.Private)...)
	a.Diagnostics.Append(r.shape().writeDigests(ctx, a.config, a.Private)...)
	if stored.Unconfirmed != nil && succeeded {
		// An error would taint a new object, and so have it deleted.
		a.Warn(notice.New("The write could not be read back", "Nomad accepted %s, but has not shown it since: %v. It is kept in state, and the next refresh reads it.",
			r.Store.Describe(stored.Key), stored.Unconfirmed))
	} else if dropped := r.differences(ctx, actual, a.State.Raw); len(dropped) > 0 {
		a.Warn(notStored(r.Store.Describe(stored.Key), dropped))
	}
	return err
}
