package node

import (
	"context"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/node/roster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/phase"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
)

func (r *groupResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	defer r.drainer.Traffic.Arriving()()
	out := session.OutcomeOfCreate(ctx, resp)
	plan := holdGroup(ctx, req.Plan, out.Private, &resp.Diagnostics)
	resp.Diagnostics.Append(session.Explain(selection{Filter: plan.Filter}.check())...)
	if resp.Diagnostics.HasError() {
		return
	}
	limit, _ := plan.Timeouts.Create(ctx, joinTimeout) // The schema has validated it.
	if err := r.await(ctx, plan.groupModel, plan.MinReady.ValueInt64(), limit); err != nil {
		resp.Diagnostics.Append(session.Explain(err)...)
		return
	}
	r.arrivals.Leave(allGroups, arrival{GroupSuccessor: plan.asSuccessor(), holder: plan.holder})
	r.Ledger.Claim(plan.holder, plan.thing())
	out.Private.SetHolder(plan.holder)
	out.Private.SetNodeGroup(record.OfNodeGroup{New: true})
	resp.Diagnostics.Append(plan.save(ctx, out.State, out.Identity)...)
}

func (r *groupResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	defer r.drainer.Traffic.Arriving()()
	out := session.OutcomeOfUpdate(ctx, resp)
	var state groupModel
	resp.Diagnostics.Append(req.State.Get(ctx, &state)...)
	plan := holdGroup(ctx, req.Plan, out.Private, &resp.Diagnostics)
	if resp.Diagnostics.HasError() {
		return
	}
	// An autoscaler may have taken the group below min_ready, which must not fail an update for another reason.
	var wanted int64
	if plan.MinReady.ValueInt64() > state.MinReady.ValueInt64() || out.Private.Sight() == phase.Unknown {
		wanted = plan.MinReady.ValueInt64()
	}
	limit, _ := plan.Timeouts.Update(ctx, joinTimeout) // The schema has validated it.
	if err := r.await(ctx, plan.groupModel, wanted, limit); err != nil {
		resp.Diagnostics.Append(session.Explain(err)...)
		return
	}
	if isNew := plan.record.New || plan.record.WasNew; isNew && r.Ledger.OnePlan {
		r.arrivals.Leave(allGroups, arrival{plan.asSuccessor(), plan.holder, true})
	}
	out.Private.SetSight(phase.Sighted)
	resp.Diagnostics.Append(plan.save(ctx, out.State, out.Identity)...)
}

func (r *groupResource) await(ctx context.Context, plan groupModel, wanted int64, limit time.Duration) error {
	return r.roster.Watch(r.Cluster.ForApply()).AwaitCount(ctx, plan.selector(), int(wanted), time.Now().Add(limit))
}

func (r *groupResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	private := session.Private(ctx, resp.Private, &resp.Diagnostics)
	group := holdGroup(ctx, req.State, private, &resp.Diagnostics)
	if resp.Diagnostics.HasError() {
		return
	}
	defer session.NameSubject(&resp.Diagnostics, group.Filter.ValueString)
	if !group.Drain.IsNull() {
		// A group that takes this one's place under another address is created beside this delete.
		err := r.drainer.Traffic.Settle(ctx)
		deposed := r.Ledger.IsDeposed(group.holder)
		successors := successorsOf(group, r.arrivals.Peek(allGroups), deposed)
		if deposed {
			// If the drain fails, this private state goes into the state.
			private.SetNodeGroup(record.OfNodeGroup{Met: successors})
		}
		if err == nil {
			var warnings []*notice.Notice
			warnings, err = r.drainGroup(ctx, group.groupModel, successors)
			resp.Diagnostics.Append(session.Warnings(warnings...)...)
		}
		resp.Diagnostics.Append(r.ExplainDelete(group.thing().Name, err)...)
	}
	if !resp.Diagnostics.HasError() {
		r.arrivals.Withdraw(allGroups, func(a arrival) bool { return a.holder.ID == group.holder.ID })
		r.Ledger.Left(group.holder, group.thing())
	}
}

func (r *groupResource) drainGroup(
	ctx context.Context, state groupModel, successors []record.GroupSuccessor,
) (warnings []*notice.Notice, err error) {
	if slices.ContainsFunc(successors, func(s record.GroupSuccessor) bool { return s.Filter == "" }) {
		return nil, notice.New("The new filter is not known yet", "The group with %s is to be destroyed before its replacement is "+
			"created, whose nodes it has to spare. Nothing was drained. Add lifecycle { create_before_destroy = true }.", state.selector())
	}
	limit, _ := state.Timeouts.Delete(ctx, 0) // The schema has validated it.
	var drained []string
	// An instance group may go on adding nodes while its others are drained.
	for {
		leaving, spared, err := splitGroup(ctx, r.Cluster.ForApply(), state.Filter.ValueString(), successors)
		if err != nil {
			return warnings, err
		}
		next := leaving.Present().Where(func(n roster.Node) bool { return !slices.Contains(drained, n.ID) }).IDs()
		if len(next) == 0 {
			return append(warnings, notDrained(spared.Present())), nil
		}
		more, err := r.drainForDestroy(ctx, state.Drain, limit, next...)
		warnings, drained = append(warnings, more...), append(drained, next...)
		if err != nil {
			return warnings, err
		}
	}
}

func notDrained(spared roster.Nodes) *notice.Notice {
	if len(spared) == 0 {
		return nil
	}
	return notice.New("Some nodes were not drained", "The new group's filter matches %s too.", spared)
}
