package node

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/ledger"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/node/roster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/phase"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

func (r *groupResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if r.Shared == nil {
		return
	}
	private := session.Private(ctx, resp.Private, &resp.Diagnostics)
	var state heldGroup
	var plan groupModel
	if !req.State.Raw.IsNull() {
		state = holdGroup(ctx, req.State, private, &resp.Diagnostics)
		defer session.NameSubject(&resp.Diagnostics, state.Filter.ValueString)
	}
	if !req.Plan.Raw.IsNull() {
		resp.Deferred = r.DeferIfUnknown(req.ClientCapabilities.DeferralAllowed)
		resp.Diagnostics.Append(req.Plan.Get(ctx, &plan)...)
	}
	switch {
	case resp.Diagnostics.HasError():
	case req.State.Raw.IsNull():
		resp.Diagnostics.Append(r.NotePlannedCreate(private, groupTypeName, append(plan.taking(), r.joining(ctx, plan)...)...)...)
		private.EditSuccessor(func(next *record.Successor) { next.Node = plan.asSuccessor(ctx) })
	case req.Plan.Raw.IsNull():
		resp.Diagnostics.Append(r.NotePlan(private, append(state.givingUp(), r.draining(ctx, state)...)...)...)
		resp.Diagnostics.Append(r.warnOfGroupDrain(ctx, state.groupModel, private, state.record.Met...)...)
	case !plan.Filter.Equal(state.Filter):
		resp.RequiresReplace.Append(path.Root("filter"))
		resp.Diagnostics.Append(r.NotePlan(private, append(state.givingUp(), plan.taking()...)...)...)
		resp.Diagnostics.Append(r.warnOfGroupDrain(ctx, state.groupModel, private, plan.asSuccessor(ctx))...)
	default:
		edited := !req.Plan.Raw.Equal(req.State.Raw)
		plan.ID, plan.Changes = state.ID, groupChanges(state.Changes, edited, private.Sight())
		if reasons := surgeReasons(state.record.OfDrain); reasons != nil && !private.Sight().Blind() {
			plan.Changes, edited = tfvalue.ListValue(reasons), true
		}
		intents := []ledger.Entry{{Thing: state.thing(), Intent: ledger.Keeps}}
		if !edited && !private.Sight().Blind() {
			intents = append(intents, r.needing(ctx, state)...)
		}
		resp.Diagnostics.Append(r.NotePlan(private, intents...)...)
		if !edited {
			resp.Diagnostics.Append(r.NoteCheckOnly(private.Sight())...)
		}
		resp.Diagnostics.Append(resp.Plan.Set(ctx, plan)...)
	}
}

func groupChanges(inState types.List, edited bool, sight phase.Sight) types.List {
	switch {
	case !sight.Blind():
		return inState
	case edited, len(inState.Elements()) > 0:
		// An edit that is unknown may turn out to be none. Without a refresh, the same reason would be no difference.
		return types.ListUnknown(types.StringType)
	}
	return tfvalue.ListValue([]string{sight.Reason()})
}

func (m groupModel) taking() []ledger.Entry {
	if m.Filter.IsUnknown() {
		return nil
	}
	return []ledger.Entry{{Thing: m.thing(), Intent: ledger.Takes}}
}

// givingUp clashes with nothing for a deposed copy whose drain has failed, so that a plan can go back to that copy's filter.
func (g heldGroup) givingUp() []ledger.Entry {
	if g.Drain.IsNull() || len(g.record.Met) > 0 {
		return []ledger.Entry{{Thing: g.thing(), Intent: ledger.Leaves}}
	}
	return []ledger.Entry{handedOver(g.thing())}
}

func (r *groupResource) warnOfGroupDrain(
	ctx context.Context, state groupModel, private record.Private, successors ...record.NodeSuccessor,
) diag.Diagnostics {
	own, _ := settingsIn(ctx, state.Drain, state.Timeouts) // They have been applied.
	return r.warnOfDrain(ctx, private, own, successors, func() (roster.Nodes, error) {
		leaving, _, err := r.splitGroup(ctx, r.Cluster.ForPlan(), state.Filter.ValueString(), successors)
		return leaving, err
	})
}
