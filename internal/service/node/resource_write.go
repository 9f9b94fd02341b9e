package node

import (
	"context"
	"errors"
	"maps"
	"time"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/ledger"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/node/drain"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/node/roster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/phase"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

// A nodeWrite is one create or update. For a create, held has only a holder.
type nodeWrite struct {
	*Shared
	held     heldNode
	plan     nodeModel
	watch    *roster.Watch
	deadline time.Time
}

func (r *nodeResource) newWrite(held heldNode, plan nodeModel, limit time.Duration) nodeWrite {
	return nodeWrite{r.Shared, held, plan, r.roster.Watch(r.Cluster.ForApply()), time.Now().Add(limit)}
}

// Create saves nothing after an error. A tainted resource would be replaced, and so have its new node drained.
func (r *nodeResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	defer r.drainer.Traffic.Arriving()()
	var plan nodeModel
	resp.Diagnostics.Append(req.Plan.Get(ctx, &plan)...)
	resp.Diagnostics.Append(session.Explain(plan.check())...)
	if resp.Diagnostics.HasError() {
		return
	}
	limit, _ := plan.Timeouts.Create(ctx, joinTimeout) // The schema has validated it.
	w, out := r.newWrite(heldNode{holder: ledger.NewHolder()}, plan, limit), session.OutcomeOfCreate(ctx, resp)
	n, wasMarked, err := w.watch.Await(ctx, w.search(), w.deadline)
	if err == nil {
		err = w.claim(n)
	}
	if err != nil {
		resp.Diagnostics.Append(session.Explain(err)...)
		return
	}
	w.plan.nodeResults = resultsOf(n)
	defer session.NameSubject(&resp.Diagnostics, w.plan.subject)
	err = w.configure(ctx, n)
	switch {
	case err == nil:
		out.Warn(w.stillDrained(n))
	case ctx.Err() != nil:
		// Terraform starts nothing more after Ctrl-C, so nothing takes this for a success.
		out.Warn(notice.New("Interrupted", "Node %s is in the state, and the next apply finishes it.", n))
	default:
		w.abandon(ctx, n, wasMarked)
		resp.Diagnostics.Append(session.Explain(err)...)
		return
	}
	r.tell(event{NodeSuccessor: w.plan.asSuccessor(ctx), kind: created, holder: w.held.holder})
	w.save(ctx, out, record.OfNode{Name: n.Name, Mark: w.mark(), Unfinished: err != nil})
}

func (r *nodeResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	defer r.drainer.Traffic.Arriving()()
	out := session.OutcomeOfUpdate(ctx, resp)
	held := hold(ctx, req.State, out.Private, &resp.Diagnostics)
	var plan nodeModel
	resp.Diagnostics.Append(req.Plan.Get(ctx, &plan)...)
	resp.Diagnostics.Append(session.Explain(plan.check())...)
	if resp.Diagnostics.HasError() {
		return
	}
	limit, _ := plan.Timeouts.Update(ctx, joinTimeout) // The schema has validated it.
	if len(held.record.Surged) > 0 {
		if err := r.drainer.GiveBack(ctx, []string{held.ID.ValueString()}); err != nil {
			resp.Diagnostics.Append(session.Explain(err)...)
			return
		}
	}
	w := r.newWrite(held, plan, limit)
	n, needsWrite, err := w.find(ctx)
	if err == nil {
		err = w.claim(n)
	}
	if err != nil {
		resp.Diagnostics.Append(session.Explain(err)...)
		return
	}
	if plan.ID.IsUnknown() {
		w.plan.nodeResults = resultsOf(n)
	}
	remembered := record.OfNode{Name: n.Name, Mark: held.record.Mark, Down: n.IsAway()}
	if needsWrite {
		err = w.configure(ctx, n)
	}
	switch {
	case err != nil:
		// Either side's keys may be on the node now, and the next apply has to know them all.
		keys := tfvalue.StringMap(plan.Meta)
		maps.Copy(keys, tfvalue.StringMap(held.Meta))
		w.plan.Meta, remembered.Unfinished = tfvalue.MapValue(keys), true
	case needsWrite:
		remembered.Mark = w.mark()
	}
	r.tell(event{
		NodeSuccessor: w.plan.asSuccessor(ctx), kind: updated, holder: held.holder,
		mayBeSuccessor: !plan.Drain.Equal(held.Drain) || !plan.Timeouts.Equal(held.Timeouts),
		dropsDrain:     plan.Drain.IsNull() && !held.Drain.IsNull(),
	})
	w.save(ctx, out, remembered)
	resp.Diagnostics.Append(session.Explain(err)...)
}

func (w nodeWrite) mark() string { return w.plan.mark(w.held.holder) }

func (w nodeWrite) search() roster.Search {
	return roster.Search{Selector: w.plan.selector(), Marks: append(w.held.marks(), w.mark())}
}

// find gives the node of an update, and whether anything has to be written to it.
func (w nodeWrite) find(ctx context.Context) (n roster.Node, needsWrite bool, err error) {
	id, search := w.held.ID.ValueString(), w.search()
	live, err := store.FindNode(ctx, w.Cluster.ForApply(), id)
	switch {
	case err != nil:
		return n, false, err
	case live == nil && !w.plan.ID.IsUnknown():
		return n, false, notice.New("The node is gone", "Nomad no longer has node %s, whose ID the plan has passed on. Plan again.", id)
	case live == nil:
	case !roster.IsAway(live.Status):
		return asListed(live), w.needsWrite(live), w.checkStillSelected(ctx, asListed(live))
	case !w.needsWrite(live):
		return asListed(live), false, nil
	case !w.plan.ID.IsUnknown():
		search.Selector = roster.Selector{ID: id}
	}
	n, _, err = w.watch.Await(ctx, search, w.deadline)
	return n, true, err
}

// needsWrite is false of a blind update that only checks. Its plan has shown no drift to repair.
func (w nodeWrite) needsWrite(live *api.Node) bool {
	edited := !w.plan.Meta.Equal(w.held.Meta) || !w.plan.Eligible.Equal(w.held.Eligible) || w.held.record.Unfinished
	return edited || !roster.IsAway(live.Status) && live.Meta[roster.MarkKey] != w.mark()
}

// checkStillSelected is for a new filter, of which the plan could not tell whether it means the same node.
func (w nodeWrite) checkStillSelected(ctx context.Context, n roster.Node) error {
	if w.plan.Filter.IsNull() || w.plan.Filter.Equal(w.held.Filter) {
		return nil
	}
	matching, err := w.watch.Find(ctx, w.plan.selector())
	if err != nil || matching.ByID(n.ID) != nil {
		return err
	}
	return notice.New("The new filter means another node", "The resource manages node %s, which does not match %s. Nothing was changed. "+
		"Correct the filter. To move to another node, change machine too.", n, w.plan.selector())
}

// claim keeps the delete of a deposed copy, and a second create in this apply, from the node.
func (w nodeWrite) claim(n roster.Node) error {
	thing := nodeThing(n.ID)
	defer w.Ledger.Lock(thing)()
	if w.Ledger.OnePlan && w.Ledger.WasClaimedByAnother(w.held.holder, thing) {
		return heldByAnother(n)
	}
	w.Ledger.Claim(w.held.holder, thing)
	if w.held.ID.IsNull() {
		for _, take := range w.plan.taking() {
			w.Ledger.Claim(w.held.holder, take.Thing)
		}
	}
	return nil
}

// configure lets the node take work only once the scheduler sees its meta.
func (w nodeWrite) configure(ctx context.Context, n roster.Node) error {
	// An edit of meta alone does not undo what someone has done to the node since the plan.
	planned := !w.plan.Eligible.Equal(w.held.Eligible) || w.held.record.Unfinished || n.ID != w.held.ID.ValueString()
	sets := planned && !w.plan.Eligible.IsNull()
	admits, bars := sets && w.plan.Eligible.ValueBool(), sets && !w.plan.Eligible.ValueBool()
	// A machine that was unknown in the plan may have turned out to be the same, after the delete has drained its node.
	admits = admits || w.wasJustDrained(n) && w.plan.Eligible.IsNull()
	if admits && n.Drain {
		return notice.New("The node is being drained", "Nomad does not make node %s eligible during a drain. "+
			`Wait for its end, or cancel it with "nomad node drain -disable", and apply again.`, n)
	}
	if bars && n.IsEligible() {
		if err := roster.SetEligible(ctx, w.Cluster.ForApply(), n.ID, false); err != nil {
			return err
		}
	}
	wanted := tfvalue.StringMap(w.plan.Meta)
	wanted[roster.MarkKey] = w.mark()
	err := w.watch.EditMeta(ctx, n.ID, roster.MetaEdit{Set: wanted, Drop: w.held.metaKeys(), Accepts: w.accepts}, w.deadline)
	switch {
	case errors.Is(err, roster.ErrNotOurs):
		return heldByAnother(n)
	case errors.Is(err, roster.ErrAway):
		return notice.New("The node is down", "Node %s went down before its meta was set. Apply again once it is back.", n)
	case err == nil && admits && !n.IsEligible():
		return roster.SetEligible(ctx, w.Cluster.ForApply(), n.ID, true)
	}
	return err
}

func (w nodeWrite) wasJustDrained(n roster.Node) bool {
	_, was := w.drained.Load(n.ID)
	return was && w.Ledger.OnePlan
}

func (w nodeWrite) accepts(mark string) bool {
	if w.held.ID.IsNull() {
		return w.search().Accepts(mark)
	}
	return mark == w.mark() || w.held.mayWriteOver(mark)
}

// abandon takes the mark off the node. If that fails too, the error of the next create names the way out.
func (w nodeWrite) abandon(ctx context.Context, n roster.Node, wasMarked bool) {
	w.Ledger.Gone(nodeThing(n.ID))
	if !wasMarked {
		brief, cancel := cluster.Aftermath(ctx)
		defer cancel()
		_ = w.watch.Unmark(brief, n.ID, w.mark())
	}
}

func (w nodeWrite) stillDrained(n roster.Node) *notice.Notice {
	if n.IsEligible() || !w.plan.Eligible.IsNull() || !drain.WasByTerraform(n.LastDrain) || w.wasJustDrained(n) {
		return nil
	}
	return notice.New("The node takes no work", "Node %s is still ineligible after a drain. Set eligible = true.", n)
}

func (w nodeWrite) save(ctx context.Context, out session.Outcome, remembered record.OfNode) {
	out.Diagnostics.Append(w.plan.save(ctx, out.State, out.Identity)...)
	out.Private.SetNode(remembered)
	out.Private.SetHolder(w.held.holder)
	out.Private.SetSight(phase.Sighted)
}

func heldByAnother(n roster.Node) *notice.Notice {
	return notice.New("Another resource manages the node", "Node %s has another nomad_node, in this configuration or in another. "+
		`Its meta was not changed. Keep one, and drop the other with "terraform state rm". To take the node over, import it.`, n)
}
