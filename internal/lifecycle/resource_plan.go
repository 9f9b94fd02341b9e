package lifecycle

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/holder"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/nomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
)

func (r *objectResource[M, T]) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	defer nameWarnings(&resp.Diagnostics, r.Name, &resp.Plan.Raw, &req.State.Raw)
	if r.Session == nil {
		return
	}
	if req.Plan.Raw.IsNull() {
		resp.Diagnostics.Append(r.forecast(ctx, req.State.Raw, req.Plan.Raw)...)
		resp.Diagnostics.Append(r.planDelete(ctx, req.State.Raw, resp.Private)...)
		return
	}
	resp.Deferred = r.DeferIfUnknown(req.ClientCapabilities.DeferralAllowed)
	req.Plan.Raw = r.shape().withVersions(req.Config.Raw, req.State.Raw, req.Plan.Raw, func(name string, value tftypes.Value) bool {
		stored, _ := ReadPrivate[digest](ctx, req.Private, digestKey(name)) // One that cannot be read matches nothing.
		return stored.matches(value)
	})
	if req.State.Raw.IsNull() {
		r.modifyCreate(ctx, req, resp)
		return
	}
	h, err := r.hold(ctx, req.State.Raw, req.Private)
	var plan planned
	if err == nil {
		plan, err = r.planUpdate(ctx, req.Config.Raw, req.State.Raw, req.Plan.Raw, h.key, h.marks())
	}
	if err == nil {
		err = r.planKeep(h)
	}
	if err == nil && plan.edited && r.Storage != nil {
		var warning *notice.Notice
		plan.replacedBy, warning, err = r.planStorage(ctx, h, plan)
		resp.Diagnostics.Append(Warnings(warning)...)
	}
	if resp.Diagnostics.Append(Explain(err)...); err != nil {
		return
	}
	resp.Plan.Raw = plan.value
	for _, name := range plan.replacedBy {
		resp.RequiresReplace.Append(path.Root(name))
	}
	if plan.replacedBy != nil {
		resp.Diagnostics.Append(r.forecast(ctx, h.state, null(plan.value))...)
	} else if plan.edited {
		resp.Diagnostics.Append(r.forecast(ctx, h.state, AsPlanned(plan.value, h.state))...)
	}
	if plan.misplaced {
		resp.Diagnostics.Append(Warnings(misplaced(h.name, r.Store.Describe(*plan.key)))...)
	}
}

// modifyCreate also serves the second half of a replacement, for which it gets the old resource's private state.
func (r *objectResource[M, T]) modifyCreate(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	plan, err := r.planCreate(ctx, req.Config.Raw, req.Plan.Raw)
	if resp.Diagnostics.Append(Explain(err)...); err != nil {
		return
	}
	resp.Plan.Raw, resp.Identity.Raw = plan.value, null(resp.Identity.Raw)
	if req.Config.Raw.IsFullyKnown() {
		resp.Diagnostics.Append(r.forecast(ctx, req.State.Raw, plan.value)...)
	}
	if plan.key == nil {
		resp.Diagnostics.Append(r.forecastNamesake(ctx, req.Config.Raw, plan.value)...)
		return
	}
	r.Identity.set(ctx, resp.Identity, *plan.key)

	name := r.Store.Describe(*plan.key)
	if r.toBeCreated.Note(name, holder.NewID()) {
		resp.Diagnostics.Append(Warnings(heldTwice(name))...)
	}
	if old, _ := ReadPrivate[record](ctx, req.Private, recordKey); old.Holder == "" || r.holders.First(name) != old.Holder {
		resp.Diagnostics.Append(r.forecastCreate(ctx, *plan.key, req.Config.Raw, plan.value)...)
	}
}

// forecast runs the type's own. Before or after may be null.
func (r *objectResource[M, T]) forecast(ctx context.Context, before, after tftypes.Value) diag.Diagnostics {
	if r.Forecast == nil || r.Applying {
		return nil
	}
	var values [2]*T
	for i, raw := range []tftypes.Value{before, after} {
		if raw.IsNull() {
			continue
		}
		value, err := r.valueOf(ctx, raw)
		if err != nil {
			return nil
		}
		values[i] = &value
	}
	return Warnings(r.Forecast(ctx, r.Cluster.ForPlan(), values[0], values[1]))
}

// forecastCreate only warns: the plan may destroy the live object first, and what fails here fails again at apply.
func (r *objectResource[M, T]) forecastCreate(ctx context.Context, key nomad.Key, config, plan tftypes.Value) diag.Diagnostics {
	live, err := r.Store.Get(ctx, r.Cluster.ForPlan(), key)
	switch {
	case errors.Is(err, cluster.ErrEnterpriseOnly):
		return Warnings(notice.New(enterpriseOnly, "Nomad is the community edition, so the apply will fail to create %s.", r.Store.Describe(key)))
	case err != nil:
		return r.WarnUnreachable(err)
	case live != nil:
		return Warnings(r.forecastTakeover(ctx, config, plan, live))
	case r.toBeCreated.First(nomad.Namespaces.Describe(nomad.Key{Name: key.Namespace})) == "" && r.lacksNamespace(ctx, key):
		return Warnings(notice.New("The namespace does not exist yet", "Nomad lacks the namespace of %s. That is fine if this apply creates it.", r.Store.Describe(key)))
	}
	return nil
}

func (r *objectResource[M, T]) forecastTakeover(ctx context.Context, config, plan tftypes.Value, live *nomad.Object[T]) *notice.Notice {
	overwritten, lost, err := r.takeover(ctx, r.shape().withWriteOnly(plan, config), live)
	if refused, ok := errors.AsType[*notice.Notice](err); ok {
		return notice.New("The object exists already", "Unless this plan destroys it first, the apply will fail. %s", refused.Detail)
	}
	if err != nil || r.isUnremarkable(live, overwritten) {
		return nil
	}
	warning := existsAlready(r.Store.Describe(live.Key), overwritten)
	// A value that is unknown would count as one that is left out.
	if len(lost) > 0 && config.IsFullyKnown() {
		warning.Detail += "\n\nThat will be refused as things stand. " + r.wouldLose(live.Key, lost).Detail
	}
	return warning
}

// takeover names the arguments that a create would overwrite, and what of the live object it would lose for good.
func (r *objectResource[M, T]) takeover(ctx context.Context, plan tftypes.Value, live *nomad.Object[T]) (overwritten, lost []string, err error) {
	now, err := r.absorb(ctx, withoutUnknowns(plan), live.Value)
	if err != nil {
		return nil, nil, err
	}
	value, err := r.valueOf(ctx, plan)
	if err == nil && r.Loses != nil {
		lost = r.Loses(live.Value, value)
	}
	if found := r.obstacles(ctx, now, plan); len(found) > 0 {
		err = r.cannotTakeOver(live.Key, found)
	}
	return r.differences(ctx, AsPlanned(plan, now), now), lost, err
}

// isUnremarkable is true of a built-in object, unless its takeover undoes what someone has set.
func (r *objectResource[M, T]) isUnremarkable(live *nomad.Object[T], overwritten []string) bool {
	return r.Store.Origin(live.Key) != nomad.Created && (len(overwritten) == 0 || live.Stamp.Pristine())
}

// lacksNamespace is asked because Nomad stores a variable in a namespace that does not exist. It is true only on Nomad's own word.
func (r *objectResource[M, T]) lacksNamespace(ctx context.Context, key nomad.Key) bool {
	namespace := nomad.Key{Name: key.Namespace}
	if !r.Identity.namespaced || nomad.Namespaces.Origin(namespace) != nomad.Created {
		return false
	}
	live, err := nomad.Namespaces.Get(ctx, r.Cluster.ForPlan(), namespace)
	return err == nil && live == nil
}
