package node

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/ledger"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/node/drain"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/node/roster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/phase"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

const guardsGroup = "no edit: keeps the drain of an older group away from the nodes that this one matches too"

func (r *groupResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if r.Shared == nil {
		return
	}
	private := session.Private(ctx, resp.Private, &resp.Diagnostics)
	var state, plan groupModel
	var held, wanted drain.Group
	if !req.State.Raw.IsNull() {
		state, held = holdGroup(ctx, req.State, private, &resp.Diagnostics)
		defer session.NameSubject(&resp.Diagnostics, state.Filter.ValueString)
	}
	if !req.Plan.Raw.IsNull() {
		resp.Deferred = r.DeferIfUnknown(req.ClientCapabilities.DeferralAllowed)
		plan, wanted = holdGroup(ctx, req.Plan, private, &resp.Diagnostics)
	}
	switch {
	case resp.Diagnostics.HasError():
	case req.State.Raw.IsNull():
		resp.Diagnostics.Append(r.NotePlannedCreate(private, groupTypeName, plan.taking()...)...)
		// If this is a replacement that destroys first, its delete gets this private state.
		wanted.Record.Planned = new(wanted.AsSuccessor())
		private.SetNodeGroup(wanted.Record)
	case req.Plan.Raw.IsNull():
		resp.Diagnostics.Append(session.Explain(r.groups.PlanRemoval(held, r.mayHaveRefreshed()))...)
		resp.Diagnostics.Append(r.NotePlan(private, state.givingUp(held)...)...)
		resp.Diagnostics.Append(r.warnOfGroupDrain(ctx, state, private.Sight(), held.Record.Met...)...)
	case !plan.Filter.Equal(state.Filter):
		resp.RequiresReplace.Append(path.Root("filter"))
		resp.Diagnostics.Append(r.NotePlan(private, append(state.givingUp(held), plan.taking()...)...)...)
		resp.Diagnostics.Append(r.warnOfGroupDrain(ctx, state, private.Sight(), wanted.AsSuccessor())...)
	default:
		edited := !req.Plan.Raw.Equal(req.State.Raw)
		plan.ID, plan.Changes = state.ID, groupChanges(state.Changes, edited, private.Sight(), held.Record.Guarding)
		resp.Diagnostics.Append(r.NotePlan(private, ledger.Entry{Thing: state.thing(), Intent: ledger.Keeps})...)
		if !edited {
			resp.Diagnostics.Append(r.NoteCheckOnly(private.Sight())...)
		}
		if !edited && plan.Changes.Equal(state.Changes) {
			resp.Diagnostics.Append(session.Explain(r.groups.PlanKeep(held, r.mayHaveRefreshed()))...)
		}
		resp.Diagnostics.Append(resp.Plan.Set(ctx, plan)...)
	}
}

func (r *groupResource) mayHaveRefreshed() bool {
	return r.Phase() != phase.PlanWithoutRefresh || !r.Ledger.OnePlan
}

func groupChanges(inState types.List, edited bool, sight phase.Sight, guarding bool) types.List {
	reason := guardsGroup
	if sight.Blind() {
		reason = sight.Reason()
	}
	switch {
	case !sight.Blind() && !guarding:
		return inState
	case edited, len(inState.Elements()) > 0:
		// An edit that is unknown may turn out to be none. Without a refresh, the same reason would be no difference.
		return types.ListUnknown(types.StringType)
	}
	return tfvalue.ListValue([]string{reason})
}

func (m groupModel) taking() []ledger.Entry {
	if m.Filter.IsUnknown() {
		return nil
	}
	return []ledger.Entry{{Thing: m.thing(), Intent: ledger.Takes}}
}

// givingUp is nothing for a deposed copy whose drain has failed, so that a plan can go back to its filter.
func (m groupModel) givingUp(held drain.Group) []ledger.Entry {
	if !held.Drains || len(held.Record.Met) > 0 {
		return []ledger.Entry{{Thing: m.thing(), Intent: ledger.Leaves}}
	}
	return []ledger.Entry{handedOver(m.thing())}
}

func (r *groupResource) warnOfGroupDrain(
	ctx context.Context, state groupModel, sight phase.Sight, successors ...record.GroupSuccessor,
) diag.Diagnostics {
	return r.warnOfDrain(ctx, state.Drain, sight, func() (roster.Nodes, error) {
		leaving, _, err := splitGroup(ctx, r.Cluster.ForPlan(), state.Filter.ValueString(), successors)
		return leaving, err
	})
}

// splitGroup parts the group's nodes into those that leave and those that a successor matches too.
func splitGroup(
	ctx context.Context, client cluster.Client, filter string, successors []record.GroupSuccessor,
) (leaving, spared roster.Nodes, err error) {
	leaving, err = roster.Filtered(ctx, client, filter)
	for _, successor := range successors {
		if err != nil || successor.Filter == "" {
			continue
		}
		var staying roster.Nodes
		staying, err = roster.Filtered(ctx, client, successor.Filter)
		spared = append(spared, leaving.Where(func(n roster.Node) bool { return staying.ByID(n.ID) != nil })...)
		leaving = leaving.Where(func(n roster.Node) bool { return staying.ByID(n.ID) == nil })
	}
	return leaving, spared, err
}
