package node

import (
	"context"
	"errors"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/node/roster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
)

// releaseTimeout covers a heartbeat, after which a machine that is dead shows as down.
const releaseTimeout = 45 * time.Second

// Delete never purges. A node whose agent lives would be back, and Nomad collects the others.
func (r *nodeResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	held := hold(ctx, req.State, session.Private(ctx, req.Private, &resp.Diagnostics), &resp.Diagnostics)
	if resp.Diagnostics.HasError() {
		return
	}
	defer session.NameSubject(&resp.Diagnostics, held.subject)
	warnings, err := r.remove(ctx, held)
	resp.Diagnostics.Append(session.Warnings(warnings...)...)
	resp.Diagnostics.Append(r.ExplainDelete(nodeThing(held.ID.ValueString()).Name, err)...)
	if !resp.Diagnostics.HasError() {
		for _, intent := range held.givingUp() {
			r.Ledger.Left(held.holder, intent.Thing)
		}
	}
}

func (r *nodeResource) remove(ctx context.Context, held heldNode) (warnings []*notice.Notice, err error) {
	thing := nodeThing(held.ID.ValueString())
	isWanted := func() bool {
		return held.goesToSuccessor() || r.Ledger.Spares(held.holder, thing)
	}
	if !held.Drain.IsNull() && !isWanted() {
		warnings, err = r.drain(ctx, held)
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

// drain looks for the node once more, since a plan may be older than its return under a new ID, or may not have seen Nomad.
func (r *nodeResource) drain(ctx context.Context, held heldNode) ([]*notice.Notice, error) {
	limit, _ := held.Timeouts.Delete(ctx, 0) // The schema has validated it.
	client := r.Cluster.ForApply()
	live, err := locate(ctx, client, r.roster.Watch(client), held, nil)
	if err != nil {
		return nil, err
	}
	// No plan has shown another node, so only a namesake that nobody holds or wants will do.
	isNamesake := live != nil && live.ID != held.ID.ValueString() && live.Name == held.record.Name
	if !isNamesake || r.Ledger.Spares(held.holder, nodeThing(live.ID)) {
		return r.drainForDestroy(ctx, held.Drain, limit, held.ID.ValueString())
	}
	warnings, err := r.drainForDestroy(ctx, held.Drain, limit, live.ID)
	return append(warnings, notice.New("The node had come back under a new ID",
		"Node %s is down or gone, so the drain was for %s.", held.ID.ValueString(), asListed(live))), err
}

// release gives the keys back. Only a refusal or an outage fails it: the machine is about to go.
func (r *nodeResource) release(ctx context.Context, held heldNode) (*notice.Notice, error) {
	edit := roster.MetaEdit{Drop: append(held.metaKeys(), roster.MarkKey), Accepts: held.mayWriteOver}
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
