package generic

import (
	"context"
	"errors"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/ledger"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

func (r *objectResource[M, T]) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	defer r.nameWarnings(&resp.Diagnostics, &resp.State.Raw, &req.Plan.Raw)
	err := r.create(ctx, writeCall{req.Config.Raw, req.Plan.Raw, session.OutcomeOfCreate(ctx, resp)})
	resp.Diagnostics.Append(session.Explain(err)...)
}

func (r *objectResource[M, T]) create(ctx context.Context, call writeCall) error {
	key, err := r.keyOf(ctx, r.shape().arguments(call.plan))
	if err != nil {
		return err
	}
	plan, holder := planned{value: call.plan}, ledger.NewHolder()
	if !r.Identity.assigned {
		plan.key = &key
	}
	thing, named := r.plannedThing(ctx, plan.value, plan.key)
	if named && !thing.Anywhere {
		defer r.Ledger.Lock(thing)()
	}
	isPredecessor, leftovers := r.inherit(thing, key)
	live, err := r.inTheWay(ctx, r.Cluster.ForApply(), plan)
	switch {
	case err != nil:
		return err
	case live == nil:
		err = r.send(ctx, call, key, nil, record.OfObject{})
		if ctx.Err() != nil && cluster.MayHaveLanded(err) && call.State.Raw.IsNull() && r.lookAfterInterrupt(ctx, call, plan) {
			err = nil
		}
	default:
		err = r.createOver(ctx, call, live, isPredecessor)
	}
	if exists, ok := errors.AsType[*store.ExistsError](err); ok {
		return notice.New(exists.Summary, "%s\n\n%s", exists.Detail, notice.ImportAdvice(nounOf(r.Name), r.importBlock(exists.Key)))
	}
	if call.State.Raw.IsNull() {
		return err
	}
	ctx = context.WithoutCancel(ctx)
	key, keyErr := r.keyOf(ctx, call.State.Raw)
	r.Ledger.Claim(holder, r.heldThing(ctx, call.State.Raw, key))
	call.Private.SetHolder(holder)
	return errors.Join(err, keyErr, keepLeftovers(call.Private, leftovers))
}

// lookAfterInterrupt saves the object if Nomad has taken its create. An error would taint it, and so have it deleted.
func (r *objectResource[M, T]) lookAfterInterrupt(interrupted context.Context, call writeCall, plan planned) (saved bool) {
	ctx, cancel := cluster.Aftermath(interrupted)
	defer cancel()
	live, _ := r.inTheWay(ctx, r.Cluster.ForPlan(), plan)
	if live == nil {
		return false
	}
	// Nothing had the name a moment ago, so hidden values are taken to be ours.
	found, err := r.examine(ctx, call.config, call.plan, live)
	if err != nil || len(r.differences(ctx, tfvalue.AsPlanned(call.plan, found.asState), found.asState)) > 0 {
		return false
	}
	return r.save(ctx, call, tfvalue.AsPlanned(call.plan, found.asState), live, record.OfObject{}, true) == nil
}

// inTheWay is the live object that has the name of a planned one.
func (r *objectResource[M, T]) inTheWay(ctx context.Context, client cluster.Client, plan planned) (*store.Object[T], error) {
	if plan.key != nil {
		return r.Store.Get(ctx, client, *plan.key)
	}
	index, indexed := r.Store.(store.NameIndex[T])
	if thing, known := r.plannedThing(ctx, plan.value, nil); !indexed || !known || thing.Anywhere {
		return nil, nil
	}
	value, _ := r.valueOf(ctx, plan.value) // The write reports what cannot be converted.
	return index.Namesake(ctx, client, value)
}

func (r *objectResource[M, T]) createOver(ctx context.Context, call writeCall, live *store.Object[T], isPredecessor bool) error {
	found, err := r.examine(ctx, call.config, call.plan, live)
	if err != nil {
		return err
	}
	found.isPredecessor = isPredecessor
	switch decideCreate(found) {
	case keep:
		call.Warn(notice.Adopted(nounOf(r.Name), r.Store.Describe(live.Key)))
		return r.save(ctx, call, tfvalue.AsPlanned(call.plan, found.asState), live, record.OfObject{Adopted: true}, true)
	case write:
		if obstacles := r.obstacles(ctx, found.asState, call.plan); len(obstacles) > 0 {
			return r.cannotChange(r.Store.Describe(live.Key), obstacles)
		}
		err = r.send(ctx, call, live.Key, live, record.OfObject{})
		if err != nil {
			// A tainted object would be deleted by the next apply.
			call.State.RemoveResource(ctx)
		}
		return err
	}
	refused := r.existsAlready(live.Key, found)
	refused.Detail += "\n\n" + notice.SideBySide
	return refused
}

// examine compares a live object with the create that has found it. What the plan does not know yet counts as equal.
func (t *objectType[M, T]) examine(ctx context.Context, config, plan tftypes.Value, live *store.Object[T]) (found finding, err error) {
	plan = t.shape().withWriteOnly(plan, config)
	found.asState, err = t.absorb(ctx, tfvalue.WithoutUnknowns(plan), live.Value)
	if err != nil {
		return found, err
	}
	found.builtIn, found.holdsData = t.Store.Origin(live.Key) != store.Created, t.ownsData()
	if selfMade, ok := t.Store.(store.SelfMade[T]); ok {
		found.unset = selfMade.IsUnset(live.Value)
	}
	found.differences = t.differences(ctx, tfvalue.AsPlanned(plan, found.asState), found.asState)
	if t.Hidden.Differences != nil && config.IsFullyKnown() {
		value, err := t.valueOf(ctx, plan)
		if err != nil {
			return found, err
		}
		found.differences = slices.Concat(found.differences, t.Hidden.Differences(live.Value, value))
	}
	return found, nil
}
