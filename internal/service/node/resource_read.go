package node

import (
	"context"
	"slices"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/node/roster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

// Read keeps a node that is gone in the state: it may be back in seconds, with this resource's mark on it.
func (r *nodeResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	private := session.Private(ctx, resp.Private, &resp.Diagnostics)
	held := hold(ctx, req.State, private, &resp.Diagnostics)
	if resp.Diagnostics.HasError() {
		return
	}
	defer session.NameSubject(&resp.Diagnostics, held.subject)
	r.Refresh(ctx, req, resp, func(client cluster.Client) error {
		live, err := locate(ctx, client, r.watchForPlan(), held, held.marks())
		if err != nil {
			return err
		}
		held = held.refreshed(live)
		if held.record.Down {
			resp.Diagnostics.Append(session.Warnings(notice.New("The node is down", "Node %s is %s. Its meta is checked once it is back.",
				asListed(live), live.Status))...)
		}
		if live != nil {
			held.record.Surged, err = r.leftSurged(ctx, client, held.Drain, roster.Nodes{asListed(live)})
		}
		return err
	})
	if held.record.Unmarked {
		r.unmarked.Store(held.selector(), held)
	} else if !r.Ledger.OnePlan {
		r.unmarked.Delete(held.selector())
	}
	held.Changes = tfvalue.ListValue(nil)
	resp.Diagnostics.Append(held.save(ctx, &resp.State, resp.Identity)...)
	private.SetNode(held.record)
	r.NoteHeld(private, nodeThing(held.ID.ValueString()))
}

// locate gives the resource's node, which may have come back under a new ID, unmarked or with one of the given marks.
// It is nil if Nomad has no such node.
func locate(ctx context.Context, client cluster.Client, watch *roster.Watch, held heldNode, marks []string) (*api.Node, error) {
	live, err := store.FindNode(ctx, client, held.ID.ValueString())
	if err != nil || live != nil && !roster.IsAway(live.Status) || !held.NodeID.IsNull() {
		return live, err
	}
	again, err := watch.FindAgain(ctx, roster.Search{Selector: held.selector(), Marks: marks})
	if again != nil {
		return again, nil
	}
	return live, err
}

// marks are the values of roster.MarkKey that the resource's own node may carry.
func (h heldNode) marks() []string { return []string{h.mark(h.holder), h.record.Mark} }

// mayWriteOver reports whether the resource may replace that mark. After an import it may replace any.
func (h heldNode) mayWriteOver(mark string) bool {
	return mark == "" || h.record.Mark == "" || slices.Contains(h.marks(), mark)
}

func (h heldNode) refreshed(live *api.Node) heldNode {
	foundAgain := h.record.FoundAgain || live != nil && live.ID != h.ID.ValueString()
	h.record = record.OfNode{
		Name: h.record.Name, Mark: h.record.Mark, Missing: live == nil, Unfinished: h.record.Unfinished,
		MayHaveReturnedAs: h.record.MayHaveReturnedAs, OfDrain: record.OfDrain{Met: h.record.Met},
	}
	if live == nil {
		return h
	}
	h.nodeResults, h.record.Name, h.record.Down = resultsOf(asListed(live)), live.Name, roster.IsAway(live.Status)
	if h.record.Down {
		// Nothing could be repaired now.
		return h
	}
	// An import plans nothing until there is something for the mark to guard.
	needsMark := h.record.Mark != "" || !h.Machine.IsNull() || !h.Drain.IsNull()
	h.record.Unmarked = needsMark && live.Meta[roster.MarkKey] != h.mark(h.holder)
	h.record.FoundAgain = foundAgain && h.record.Unmarked
	if !h.Meta.IsNull() {
		own := map[string]string{}
		for _, key := range h.metaKeys() {
			if value, present := live.Meta[key]; present {
				own[key] = value
			}
		}
		h.Meta = tfvalue.MapValue(own)
	}
	if !h.Eligible.IsNull() {
		h.Eligible = types.BoolValue(asListed(live).IsEligible())
	}
	return h
}
