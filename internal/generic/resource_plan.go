package generic

import (
	"cmp"
	"context"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/phase"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

func (r *objectResource[M, T]) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	defer r.nameWarnings(&resp.Diagnostics, &resp.Plan.Raw, &req.State.Raw)
	if r.Session == nil {
		return
	}
	private := session.Private(ctx, resp.Private, &resp.Diagnostics)
	r.noteDefault(req.State.Raw, req.Plan.Raw)
	if req.Plan.Raw.IsNull() {
		resp.Diagnostics.Append(r.forecast(ctx, req.State.Raw, req.Plan.Raw)...)
		resp.Diagnostics.Append(r.planDestroy(ctx, req.State.Raw, private)...)
		return
	}
	resp.Deferred = r.DeferIfUnknown(req.ClientCapabilities.DeferralAllowed)
	req.Plan.Raw = r.planVersions(ctx, req, private)
	if derive := r.Rules.Derive; derive != nil {
		derived := derive(tfvalue.MembersOf(req.Config.Raw), tfvalue.MembersOf(req.State.Raw), tfvalue.MembersOf(req.Plan.Raw))
		req.Plan.Raw = tfvalue.WithMembers(req.Plan.Raw, derived)
	}
	modify := r.modifyUpdate
	if req.State.Raw.IsNull() {
		modify = r.modifyCreate
	}
	err := modify(ctx, req, resp, private)
	resp.Diagnostics.Append(session.Explain(err)...)
}

func (r *objectResource[M, T]) modifyUpdate(
	ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse, private record.Private,
) error {
	h, err := r.hold(ctx, req.State.Raw, private)
	if err != nil {
		return err
	}
	// Under ignore_changes a plan has no write-only value, and the apply, which has one again, must not take that for an order.
	if letStand := h.Outdated && !r.shape().hasWriteOnlyValue(req.Config.Raw); letStand != h.LetStand {
		h.LetStand = letStand
		private.SetObject(h.OfObject)
	}
	plan, err := r.planUpdate(ctx, req.Config.Raw, req.State.Raw, req.Plan.Raw, h.key, h.marks())
	if err == nil && plan.edited {
		plan.replacedBy, err = r.withOwnReplacements(ctx, req.Config.Raw, h, plan)
	}
	if err != nil {
		return err
	}
	resp.Diagnostics.Append(r.planOwnership(ctx, req.Config.Raw, h, plan, private)...)
	if resp.Diagnostics.HasError() {
		return nil
	}
	if plan.edited && r.Storage != nil {
		var warning *notice.Notice
		plan.replacedBy, warning, err = r.planStorage(ctx, h, plan)
		resp.Diagnostics.Append(session.Warnings(warning)...)
	}
	if err == nil {
		err = r.checkNothingIsUnstated(ctx, req.Config.Raw, h, plan)
	}
	if err == nil && plan.edited && r.Phase() != phase.Apply {
		err = r.checkRelease(ctx, r.Cluster.ForPlan(), req.Config.Raw, false)
	}
	if err != nil {
		return err
	}
	resp.Plan.Raw = plan.value
	for _, name := range plan.replacedBy {
		resp.RequiresReplace.Append(path.Root(name))
	}
	resp.Diagnostics.Append(r.reportUpdate(ctx, h, plan)...)
	return nil
}

// reportUpdate says what is worth knowing of a plan that stands.
func (r *objectResource[M, T]) reportUpdate(ctx context.Context, h held, plan planned) (diagnostics diag.Diagnostics) {
	if !plan.edited {
		diagnostics.Append(r.NoteCheckOnly(h.sight)...)
	}
	writes := plan.edited || h.marks().outdated && !h.sight.Blind()
	if plan.replacedBy != nil {
		diagnostics.Append(r.forecast(ctx, h.state, tfvalue.Null(plan.value))...)
	} else if writes {
		diagnostics.Append(r.forecast(ctx, h.state, tfvalue.AsPlanned(plan.value, h.state))...)
	}
	if writes && h.Outdated && r.Phase() != phase.Apply {
		diagnostics.Append(session.Warnings(writtenOutside(h.name))...)
	}
	if plan.replacedBy == nil && r.Phase() != phase.Apply {
		diagnostics.Append(session.Warnings(r.leftoversNotice(h.Leftovers))...)
	}
	if plan.misplaced {
		diagnostics.Append(session.Warnings(r.misplaced(h.name, r.Store.Describe(*plan.key)))...)
	}
	return diagnostics
}

// withOwnReplacements adds those that the type asks for. An update may not become a replacement at apply.
func (r *objectResource[M, T]) withOwnReplacements(ctx context.Context, config tftypes.Value, h held, plan planned) ([]string, error) {
	if r.Rules.Replaces == nil {
		return plan.replacedBy, nil
	}
	before, beforeErr := r.decode(ctx, r.shape().withoutBlocks(h.state))
	after, afterErr := r.decode(ctx, r.shape().withoutBlocks(r.shape().withWriteOnly(plan.value, config)))
	names := r.Rules.Replaces(before, after)
	if err := cmp.Or(beforeErr, afterErr); err != nil || len(names) == 0 || r.Phase() != phase.Apply {
		return append(plan.replacedBy, names...), err
	}
	return nil, r.notice("The %s would have to be replaced", "The plan could not know that the new %s of %s needs a replacement. "+
		"It was not changed. Plan again.", strings.Join(names, " and "), h.name)
}

func (r *objectResource[M, T]) planDestroy(ctx context.Context, state tftypes.Value, private record.Private) diag.Diagnostics {
	h, err := r.hold(ctx, state, private)
	if err != nil {
		return session.Explain(err)
	}
	return r.NotePlan(private, r.givingUp(ctx, h)...)
}

func (r *objectResource[M, T]) planOwnership(
	ctx context.Context, config tftypes.Value, h held, plan planned, private record.Private,
) diag.Diagnostics {
	if !r.moves(ctx, h, plan) {
		return r.NotePlan(private, r.keeping(h)...)
	}
	diagnostics := r.NotePlan(private, append(r.givingUp(ctx, h), r.taking(ctx, plan)...)...)
	// An object with an ID of its own is renamed in place, and Nomad refuses a name that is taken.
	if diagnostics.HasError() || r.Identity.assigned || hasKey(h.Leftovers, *plan.key) {
		return diagnostics
	}
	return r.forecastCreate(ctx, config, plan)
}

// modifyCreate also serves the second half of a replacement, for which it gets the old resource's private state.
func (r *objectResource[M, T]) modifyCreate(
	ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse, private record.Private,
) error {
	plan, err := r.planCreate(ctx, req.Config.Raw, req.Plan.Raw)
	if err == nil && r.Phase() != phase.Apply {
		err = r.checkRelease(ctx, r.Cluster.ForPlan(), req.Config.Raw, true)
	}
	if err != nil {
		return err
	}
	resp.Plan.Raw, resp.Identity.Raw = plan.value, tfvalue.Null(resp.Identity.Raw)
	if plan.key != nil {
		r.Identity.set(ctx, resp.Identity, *plan.key)
	}
	replaces := private.HasHolder()
	resp.Diagnostics.Append(r.NotePlannedCreate(private, r.typeName(), r.taking(ctx, plan)...)...)
	if resp.Diagnostics.HasError() {
		return nil
	}
	if req.Config.Raw.IsFullyKnown() {
		resp.Diagnostics.Append(r.forecast(ctx, req.State.Raw, plan.value)...)
	}
	if replaces {
		return r.vet(ctx, plan)
	}
	resp.Diagnostics.Append(r.forecastCreate(ctx, req.Config.Raw, plan)...)
	resp.Diagnostics.Append(session.Warnings(r.findStrays(ctx))...)
	return nil
}

func (r *objectResource[M, T]) vet(ctx context.Context, plan planned) error {
	if r.Rules.Vet == nil || r.Phase() == phase.Apply {
		return nil
	}
	// What is unknown counts as omitted, and the write reports what cannot be converted.
	value, _ := r.valueOf(ctx, plan.value)
	return r.Rules.Vet(ctx, r.Cluster.ForPlan(), value)
}
