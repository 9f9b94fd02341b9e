package node

import (
	"context"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/node/drain"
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
	r.tell(event{NodeSuccessor: plan.asSuccessor(ctx), kind: created, isGroup: true, holder: plan.holder})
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
	if len(plan.record.Surged) > 0 {
		members, err := roster.Filtered(ctx, r.Cluster.ForApply(), plan.Filter.ValueString())
		if err == nil {
			err = r.drainer.GiveBack(ctx, members.IDs())
		}
		if err != nil {
			resp.Diagnostics.Append(session.Explain(err)...)
			return
		}
		plan.record.Surged = nil
		out.Private.SetNodeGroup(plan.record)
	}
	r.tell(event{
		NodeSuccessor: plan.asSuccessor(ctx), kind: updated, isGroup: true, holder: plan.holder,
		mayBeSuccessor: plan.record.New || plan.record.WasNew, dropsDrain: plan.Drain.IsNull() && !state.Drain.IsNull(),
	})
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
	warnings, err := r.remove(ctx, group, private)
	resp.Diagnostics.Append(session.Warnings(warnings...)...)
	resp.Diagnostics.Append(r.ExplainDelete(group.thing().Name, err)...)
	if !resp.Diagnostics.HasError() {
		r.Ledger.Left(group.holder, group.thing())
	}
}

func (r *groupResource) remove(ctx context.Context, group heldGroup, private record.Private) ([]*notice.Notice, error) {
	own, err := settingsIn(ctx, group.Drain, group.Timeouts)
	if err != nil {
		return nil, err
	}
	old := r.depart(predecessor{
		event: event{NodeSuccessor: group.asSuccessor(ctx), isGroup: true, holder: group.holder}, next: group.next, met: group.record.Met,
	})
	if old.settings(own, r.events.Peek(allNodes)) == nil {
		return nil, nil
	}
	// A group that takes this one's place under another address is created beside this delete.
	err = r.drainer.Traffic.Settle(ctx)
	events := r.events.Peek(allNodes)
	successors, settings := old.successors(events), old.settings(own, events)
	if old.isDeposed {
		// If the drain fails, this private state goes into the state.
		private.SetNodeGroup(record.OfNodeGroup{OfDrain: record.OfDrain{Met: successors}})
	}
	if err != nil || settings == nil {
		return nil, err
	}
	if slices.ContainsFunc(successors, func(s record.NodeSuccessor) bool { return s.Filter == "" }) {
		return nil, notice.New("The new filter is not known yet", "The group with %s is to be destroyed before its replacement is "+
			"created, whose nodes it has to spare. Nothing was drained. Add lifecycle { create_before_destroy = true }.", group.selector())
	}
	request := destroyRequest(ctx, *settings, private)
	request.Succeeded = func() (drain.Succession, error) {
		newNodes, err := matchedBy(ctx, r.Cluster.ForApply(), successors)
		return drain.Succession{Emptying: old.emptying(events, r.Ledger.OnePlan), NewNodeIDs: newNodes.IDs()}, err
	}
	return r.drainMembers(ctx, group.Filter.ValueString(), successors, request)
}

// drainMembers goes in rounds, since an instance group may go on adding nodes while its others are drained. All rounds share one time-out.
func (r *groupResource) drainMembers(
	ctx context.Context, filter string, successors []record.NodeSuccessor, request drain.Request,
) (warnings []*notice.Notice, err error) {
	var drained []string
	began, timeout := time.Now(), request.Timeout
	for {
		leaving, spared, err := r.splitGroup(ctx, r.Cluster.ForApply(), filter, successors)
		if err != nil {
			return warnings, err
		}
		request.NodeIDs = leaving.Where(func(n roster.Node) bool { return !slices.Contains(drained, n.ID) }).IDs()
		if len(request.NodeIDs) == 0 {
			return append(warnings, notDrained(spared.Present())), nil
		}
		if timeout > 0 {
			request.Timeout = max(timeout-time.Since(began), time.Nanosecond)
		}
		warning, err := r.drainer.Drain(ctx, request)
		warnings, drained = append(warnings, warning), append(drained, request.NodeIDs...)
		if err != nil {
			return warnings, err
		}
	}
}

func notDrained(spared roster.Nodes) *notice.Notice {
	if len(spared) == 0 {
		return nil
	}
	return notice.New("Some nodes were not drained", "The new group's filter matches these too, or a nomad_node manages them: %s.", spared)
}
