package generic

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/ledger"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

func (r *objectResource[M, T]) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	defer nameWarnings(&resp.Diagnostics, r.Name, &resp.Plan.Raw, &req.State.Raw)
	if r.Session == nil {
		return
	}
	if req.Plan.Raw.IsNull() {
		resp.Diagnostics.Append(r.forecast(ctx, req.State.Raw, req.Plan.Raw)...)
		resp.Diagnostics.Append(r.planDestroy(ctx, req.State.Raw, resp.Private)...)
		return
	}
	resp.Deferred = r.DeferIfUnknown(req.ClientCapabilities.DeferralAllowed)
	req.Plan.Raw = r.shape().withVersions(req.Config.Raw, req.State.Raw, req.Plan.Raw, func(name string, value tftypes.Value) bool {
		return !req.State.Raw.IsNull() && r.isUnchanged(ctx, req, name, value)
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
	if err == nil && plan.edited {
		plan.replacedBy, err = r.withOwnReplacements(ctx, h, plan)
	}
	if err == nil {
		resp.Diagnostics.Append(r.planOwnership(ctx, req.Config.Raw, h, plan, resp.Private)...)
	}
	if resp.Diagnostics.HasError() {
		return
	}
	if err == nil && plan.edited && r.Storage != nil {
		var warning *notice.Notice
		plan.replacedBy, warning, err = r.planStorage(ctx, h, plan)
		resp.Diagnostics.Append(session.Warnings(warning)...)
	}
	if err == nil {
		err = r.checkNothingIsUnstated(ctx, req.Config.Raw, h, plan)
	}
	if resp.Diagnostics.Append(session.Explain(err)...); err != nil {
		return
	}
	if !plan.edited {
		resp.Diagnostics.Append(r.NoteCheckOnly(h.blind)...)
	}
	resp.Plan.Raw = plan.value
	for _, name := range plan.replacedBy {
		resp.RequiresReplace.Append(path.Root(name))
	}
	if plan.replacedBy != nil {
		resp.Diagnostics.Append(r.forecast(ctx, h.state, tfvalue.Null(plan.value))...)
	} else if plan.edited {
		resp.Diagnostics.Append(r.forecast(ctx, h.state, tfvalue.AsPlanned(plan.value, h.state))...)
	}
	if plan.misplaced {
		resp.Diagnostics.Append(session.Warnings(misplaced(h.name, r.Store.Describe(*plan.key)))...)
	}
}

// withOwnReplacements adds those that the type asks for. An update may not become a replacement at apply.
func (r *objectResource[M, T]) withOwnReplacements(ctx context.Context, h held, plan planned) ([]string, error) {
	if r.Replaces == nil {
		return plan.replacedBy, nil
	}
	before, beforeErr := r.decode(ctx, h.state)
	after, afterErr := r.decode(ctx, plan.value)
	names := r.Replaces(before, after)
	if err := cmp.Or(beforeErr, afterErr); err != nil || len(names) == 0 || !r.Applying {
		return append(plan.replacedBy, names...), err
	}
	return nil, notice.New("The object would have to be replaced", "The plan could not know that the new %s of %s needs a replacement. "+
		"It was not changed. Plan again.", strings.Join(names, " and "), h.name)
}

func (r *objectResource[M, T]) planDestroy(ctx context.Context, state tftypes.Value, private session.Private) diag.Diagnostics {
	h, err := r.hold(ctx, state, private)
	if err != nil {
		return session.Explain(err)
	}
	return r.NotePlan(ctx, private, r.givingUp(ctx, h)...)
}

func (r *objectResource[M, T]) planOwnership(
	ctx context.Context, config tftypes.Value, h held, plan planned, private session.Private,
) diag.Diagnostics {
	if !r.moves(ctx, h, plan) {
		return r.NotePlan(ctx, private, r.keeping(h))
	}
	diagnostics := r.NotePlan(ctx, private, append(r.givingUp(ctx, h), r.taking(ctx, plan)...)...)
	// An object with an ID of its own is renamed in place, and Nomad refuses a name that is taken.
	if diagnostics.HasError() || r.Identity.assigned {
		return diagnostics
	}
	return r.forecastCreate(ctx, config, plan)
}

// modifyCreate also serves the second half of a replacement, for which it gets the old resource's private state.
func (r *objectResource[M, T]) modifyCreate(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	plan, err := r.planCreate(ctx, req.Config.Raw, req.Plan.Raw)
	if resp.Diagnostics.Append(session.Explain(err)...); err != nil {
		return
	}
	resp.Plan.Raw, resp.Identity.Raw = plan.value, tfvalue.Null(resp.Identity.Raw)
	if plan.key != nil {
		r.Identity.set(ctx, resp.Identity, *plan.key)
	}
	replaces := session.IsReplacement(ctx, req.Private)
	resp.Diagnostics.Append(r.NotePlannedCreate(ctx, resp.Private, r.typeName(), r.taking(ctx, plan)...)...)
	if resp.Diagnostics.HasError() {
		return
	}
	if req.Config.Raw.IsFullyKnown() {
		resp.Diagnostics.Append(r.forecast(ctx, req.State.Raw, plan.value)...)
	}
	if !replaces {
		resp.Diagnostics.Append(r.forecastCreate(ctx, req.Config.Raw, plan)...)
		resp.Diagnostics.Append(session.Warnings(r.findStrays(ctx))...)
	} else if r.Vet != nil && !r.Applying {
		// What is unknown counts as omitted, and the write reports what cannot be converted.
		value, _ := r.valueOf(ctx, plan.value)
		resp.Diagnostics.Append(session.Explain(r.Vet(ctx, r.Cluster.ForPlan(), value))...)
	}
}

// findStrays looks once for each type. A create that was killed is in no state, so the next plan has it again.
func (r *objectResource[M, T]) findStrays(ctx context.Context) *notice.Notice {
	finder, leavesStrays := r.Store.(store.StrayFinder)
	if _, searched := r.Searched.LoadOrStore(r.Name, true); searched || !leavesStrays || r.Applying {
		return nil
	}
	// One try: an outage is for the other calls to wait out and report.
	return finder.Strays(ctx, r.Cluster.Within(0))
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
	return session.Warnings(r.Forecast(ctx, r.Cluster.ForPlan(), values[0], values[1]))
}

// forecastCreate refuses what the apply would. Whatever keeps it from looking is left to the apply.
// There the create refuses, since only then does Terraform put back what it has deposed.
func (r *objectResource[M, T]) forecastCreate(ctx context.Context, config tftypes.Value, plan planned) diag.Diagnostics {
	thing, known := r.plannedThing(ctx, plan.value, plan.key)
	if !known || r.Applying {
		return nil
	}
	live, err := r.inTheWay(ctx, r.Cluster.ForPlan(), plan)
	switch {
	case errors.Is(err, cluster.ErrEnterpriseOnly):
		return session.Warnings(notice.New(session.EnterpriseOnly, "Nomad is the community edition, so the apply will fail to create %s.", thing))
	case err != nil:
		return r.WarnUnreachable(err)
	case live != nil && !r.Ledger.MayBeTainted(thing):
		return r.forecastFinding(ctx, config, plan.value, live)
	case live == nil && plan.key != nil && !r.plansNamespace(*plan.key) && r.lacksNamespace(ctx, *plan.key):
		return session.Warnings(notice.New("The namespace does not exist yet",
			"Nomad lacks the namespace of %s. That is fine if this apply creates it.", thing))
	}
	return nil
}

func (r *objectResource[M, T]) forecastFinding(ctx context.Context, config, plan tftypes.Value, live *store.Object[T]) diag.Diagnostics {
	found, err := r.examine(ctx, config, plan, live)
	switch verdict := decideCreate(found); {
	case err != nil:
		return session.Explain(err)
	case verdict == refuseExisting:
		return session.Explain(r.existsAlready(live.Key, found))
	case verdict == write && len(found.differences) > 0 && !live.Stamp.Pristine():
		return session.Warnings(overwritesBuiltIn(r.Store.Describe(live.Key), found.differences))
	}
	return nil
}

func (r *objectResource[M, T]) plansNamespace(key store.ObjectKey) bool {
	return r.Ledger.IsTaken(ledger.Thing{Name: store.Namespaces.Describe(store.ObjectKey{Name: key.Namespace})})
}

// lacksNamespace is asked because Nomad stores a variable in a namespace that does not exist. It is true only on Nomad's own word.
func (r *objectResource[M, T]) lacksNamespace(ctx context.Context, key store.ObjectKey) bool {
	namespace := store.ObjectKey{Name: key.Namespace}
	if !r.Identity.namespaced || store.Namespaces.Origin(namespace) != store.Created {
		return false
	}
	live, err := store.Namespaces.Get(ctx, r.Cluster.ForPlan(), namespace)
	return err == nil && live == nil
}
