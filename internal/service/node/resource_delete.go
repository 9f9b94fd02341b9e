package node

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/node/drain"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/node/roster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
)

// releaseTimeout covers a heartbeat, after which a machine that is dead shows as down.
const releaseTimeout = 45 * time.Second

// Delete never purges. A node whose agent lives would be back, and Nomad collects the others.
func (r *nodeResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	private := session.Private(ctx, resp.Private, &resp.Diagnostics)
	held := hold(ctx, req.State, private, &resp.Diagnostics)
	if resp.Diagnostics.HasError() {
		return
	}
	defer session.NameSubject(&resp.Diagnostics, held.subject)
	warnings, err := r.remove(ctx, held, private)
	resp.Diagnostics.Append(session.Warnings(warnings...)...)
	resp.Diagnostics.Append(r.ExplainDelete(nodeThing(held.ID.ValueString()).Name, err)...)
	if !resp.Diagnostics.HasError() {
		for _, intent := range held.givingUp() {
			r.Ledger.Left(held.holder, intent.Thing)
		}
	}
}

func (r *nodeResource) remove(ctx context.Context, held heldNode, private record.Private) (warnings []*notice.Notice, err error) {
	thing := nodeThing(held.ID.ValueString())
	isWanted := func() bool {
		return held.next != nil && held.next.TakesNode || r.Ledger.Spares(held.holder, thing)
	}
	if !isWanted() && !held.goesToSuccessor() {
		warnings, err = r.drain(ctx, held, private)
	}
	switch {
	case err != nil:
		return warnings, err
	case isWanted():
		return append(warnings, notice.New("Left in place", "Another resource, or this one's replacement, manages %s now.", thing)), nil
	}
	warning, err := r.release(ctx, held)
	return append(warnings, warning), err
}

func (r *nodeResource) drain(ctx context.Context, held heldNode, private record.Private) ([]*notice.Notice, error) {
	own, err := settingsIn(ctx, held.Drain, held.Timeouts)
	if err != nil {
		return nil, err
	}
	old := r.depart(predecessor{
		event: event{NodeSuccessor: held.asSuccessor(ctx), holder: held.holder}, next: held.next, met: held.record.Met,
	})
	if len(old.met) > 0 {
		// The successor that an earlier apply has created may be on its way out too.
		if err := r.drainer.Traffic.Settle(ctx); err != nil {
			return nil, err
		}
	}
	events := r.events.Peek(allNodes)
	settings := old.settings(own, events)
	if settings == nil {
		return nil, nil
	}
	if old.isDeposed {
		held.record.Met = old.successors(events)
		held.record.MayHaveReturnedAs, err = r.mayHaveReturnedAs(ctx, held, events)
		// If the drain fails, this private state goes into the state.
		private.SetNode(held.record)
	}
	switch {
	case err != nil:
		return nil, err
	case held.record.MayHaveReturnedAs != "":
		return nil, takenForTheNew(held)
	}
	id, moved, err := r.nodeToDrain(ctx, held)
	if err != nil {
		return nil, err
	}
	request := destroyRequest(ctx, *settings, private)
	request.NodeIDs, request.Succeeded = []string{id}, func() (drain.Succession, error) { return r.succession(ctx, old, id) }
	warning, err := r.drainer.Drain(ctx, request)
	if err == nil {
		r.drained.Store(id, true)
	}
	return []*notice.Notice{warning, moved}, err
}

func (r *nodeResource) succession(ctx context.Context, old predecessor, id string) (drain.Succession, error) {
	events := r.events.Peek(allNodes)
	found := drain.Succession{Emptying: old.emptying(events, r.Ledger.OnePlan)}
	for _, next := range old.successors(events) {
		found.NewNodeIDs = append(found.NewNodeIDs, next.NodeID)
	}
	if old.isDeposed || old.next != nil || !r.Ledger.OnePlan {
		return found, nil
	}
	members, err := matchedBy(ctx, r.Cluster.ForApply(), createdOf(events, true))
	if members.ByID(id) != nil {
		return found, joinsNewGroup(id)
	}
	found.NewNodeIDs = append(found.NewNodeIDs, members.IDs()...)
	return found, err
}

// nodeToDrain looks for the node once more, since a plan may be older than its return under a new ID, or may not have seen Nomad.
func (r *nodeResource) nodeToDrain(ctx context.Context, held heldNode) (id string, moved *notice.Notice, err error) {
	client, id := r.Cluster.ForApply(), held.ID.ValueString()
	live, err := locate(ctx, client, r.roster.Watch(client), held, nil)
	// No plan has shown another node, so only a namesake that nobody holds or wants will do.
	isNamesake := live != nil && live.ID != id && live.Name == held.record.Name
	if !isNamesake || r.Ledger.Spares(held.holder, nodeThing(live.ID)) {
		return id, nil, err
	}
	return live.ID, notice.New("The node had come back under a new ID", "Node %s is down or gone, so the drain was for %s.",
		id, asListed(live)), err
}

// mayHaveReturnedAs is for a deposed copy. If its node has come back under a new ID since the plan, the create has found a namesake
// without a mark, as it would on the new machine. The old node is then silent, and was either up at the plan or had the same address.
func (r *nodeResource) mayHaveReturnedAs(ctx context.Context, held heldNode, events []event) (string, error) {
	namesakes := slices.DeleteFunc(createdOf(events, false), func(next record.NodeSuccessor) bool {
		return !held.NodeID.IsNull() || next.Name != held.Name.ValueString() || next.Filter != held.Filter.ValueString()
	})
	if len(namesakes) == 0 || held.record.MayHaveReturnedAs != "" {
		return held.record.MayHaveReturnedAs, nil
	}
	client, takenID := r.Cluster.ForApply(), namesakes[0].NodeID
	old, err := store.FindNode(ctx, client, held.ID.ValueString())
	if err != nil {
		return "", err
	}
	if old != nil && !roster.IsAway(old.Status) {
		if answers, err := roster.Answers(ctx, client, old.ID); answers || err != nil {
			return "", err
		}
	}
	taken, err := store.FindNode(ctx, client, takenID)
	wasUp := !held.record.Down && !held.record.Missing
	if sameAddress := old != nil && taken != nil && old.HTTPAddr == taken.HTTPAddr; wasUp || sameAddress {
		return takenID, err
	}
	return "", err
}

func takenForTheNew(held heldNode) *notice.Notice {
	return notice.New("The new node may be on the old machine", "Node %[1]s has stopped answering, and the replacement has taken "+
		"node %[2]s, which is what the old machine's agent would look like under a new ID. So the old machine stays. See which machine "+
		"\"nomad node status -verbose %[2]s\" shows. If it is the old one, run \"nomad node drain -enable -yes %[2]s\" once the new one "+
		`has joined. In either case, then run "terraform state rm" with this resource's address, and apply.`,
		held.ID.ValueString(), held.record.MayHaveReturnedAs)
}

// release gives the keys back. Only a refusal or an outage fails it: the machine is about to go.
func (r *nodeResource) release(ctx context.Context, held heldNode) (*notice.Notice, error) {
	edit := roster.MetaEdit{Drop: append(held.metaKeys(), roster.MarkKey), Accepts: held.mayWriteOver}
	if held.goesToSuccessor() {
		// The work on the node may depend on these keys.
		edit.Drop = slices.DeleteFunc(edit.Drop, func(key string) bool { return slices.Contains(held.next.MetaKeys, key) })
	}
	if held.next != nil {
		// The create that follows must not take this node for the new one.
		edit.Set = map[string]string{roster.MarkKey: held.mark(held.holder)}
	}
	err := r.roster.Watch(r.Cluster.ForApply()).EditMeta(ctx, held.ID.ValueString(), edit, time.Now().Add(releaseTimeout))
	if errors.Is(err, roster.ErrAway) || errors.Is(err, roster.ErrNotOurs) {
		return nil, nil
	}
	if timedOut, ok := errors.AsType[*notice.Notice](err); ok {
		return timedOut, nil
	}
	return nil, err
}
