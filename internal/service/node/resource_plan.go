package node

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/ledger"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/node/roster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/phase"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

// A heldNode is a resource in the state.
type heldNode struct {
	nodeModel
	record record.OfNode
	holder ledger.Holder
	sight  phase.Sight
	// next is nil unless the call is part of a replacement.
	next *record.Successor
}

// A modelSource is a plan or a state.
type modelSource interface {
	Get(ctx context.Context, target any) diag.Diagnostics
}

func hold(ctx context.Context, state modelSource, private record.Private, diagnostics *diag.Diagnostics) heldNode {
	remembered, err := private.Node()
	held := heldNode{record: remembered, holder: private.Holder(), sight: private.Sight(), next: private.Successor()}
	diagnostics.Append(session.Explain(err)...)
	diagnostics.Append(state.Get(ctx, &held.nodeModel)...)
	return held
}

func (r *nodeResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if r.Shared == nil {
		return
	}
	private := session.Private(ctx, resp.Private, &resp.Diagnostics)
	var held heldNode
	var plan nodeModel
	if !req.State.Raw.IsNull() {
		held = hold(ctx, req.State, private, &resp.Diagnostics)
		defer session.NameSubject(&resp.Diagnostics, held.subject)
	}
	if !req.Plan.Raw.IsNull() {
		resp.Deferred = r.DeferIfUnknown(req.ClientCapabilities.DeferralAllowed)
		resp.Diagnostics.Append(req.Plan.Get(ctx, &plan)...)
	}
	switch replacedBy := held.replacedBy(plan); {
	case resp.Diagnostics.HasError():
	case req.State.Raw.IsNull():
		resp.Diagnostics.Append(r.NotePlannedCreate(private, nodeTypeName, plan.taking()...)...)
		private.EditSuccessor(func(next *record.Successor) { next.Node, next.MetaKeys = plan.asSuccessor(ctx), plan.metaKeys() })
		resp.Diagnostics.Append(session.Explain(r.checkTakesNoOldNode(plan))...)
	case req.Plan.Raw.IsNull():
		resp.Diagnostics.Append(r.planRemoval(ctx, held, private, held.leaving()...)...)
	case replacedBy != "":
		resp.RequiresReplace.Append(path.Root(replacedBy))
		takesNode, err := held.isOfNextMachine(plan)
		private.EditSuccessor(func(next *record.Successor) {
			next.TakesNode, next.Node, held.next = takesNode, plan.asSuccessor(ctx), next
		})
		resp.Diagnostics.Append(session.Explain(err)...)
		resp.Diagnostics.Append(r.planRemoval(ctx, held, private, plan.taking()...)...)
	default:
		edited := !req.Plan.Raw.Equal(req.State.Raw)
		resp.Diagnostics.Append(r.NotePlan(private, held.keeping()...)...)
		if !edited {
			resp.Diagnostics.Append(r.NoteCheckOnly(held.sight)...)
		}
		resp.Diagnostics.Append(resp.Plan.Set(ctx, held.updatedTo(plan, edited))...)
	}
}

func (r *nodeResource) planRemoval(ctx context.Context, held heldNode, private record.Private, more ...ledger.Entry) diag.Diagnostics {
	diagnostics := r.NotePlan(private, append(held.givingUp(), more...)...)
	if diagnostics.HasError() || held.goesToSuccessor() {
		return diagnostics
	}
	own, _ := settingsIn(ctx, held.Drain, held.Timeouts) // They have been applied.
	successors := held.record.Met
	if held.next != nil {
		successors = []record.NodeSuccessor{held.next.Node}
	}
	return append(diagnostics, r.warnOfDrain(ctx, private, own, successors, func() (roster.Nodes, error) {
		return r.watchForPlan().Find(ctx, roster.Selector{ID: held.ID.ValueString()})
	})...)
}

// leaving is for a resource that a plan removes.
func (h heldNode) leaving() []ledger.Entry {
	if id := h.ID.ValueString(); !h.Drain.IsNull() {
		return []ledger.Entry{{Thing: newMember(id), Intent: ledger.GivesUp, Refusal: joinsNewGroup(id)}}
	}
	return nil
}

func (m nodeModel) asSuccessor(ctx context.Context) record.NodeSuccessor {
	next := record.NodeSuccessor{
		Name: m.Name.ValueString(), Filter: m.Filter.ValueString(), Pool: m.NodePool.ValueString(),
		NodeID: strings.ToLower(cmp.Or(m.ID.ValueString(), m.NodeID.ValueString())),
	}
	if tfvalue.IsSet(m.Machine) && m.isKnown() {
		next.Mark = m.mark(ledger.Holder{})
	}
	return withDrain(ctx, next, m.Drain, m.Timeouts)
}

// goesToSuccessor reports whether the create that follows the delete takes the same node, as after -replace with the same machine.
func (h heldNode) goesToSuccessor() bool {
	if h.next == nil {
		return false
	}
	next := h.next.Node
	if next.NodeID != "" {
		return strings.EqualFold(next.NodeID, h.ID.ValueString())
	}
	sameName := next.Name == "" || next.Name == cmp.Or(h.record.Name, h.Name.ValueString())
	return h.next.TakesNode || next.Mark == h.mark(h.holder) && sameName
}

// checkTakesNoOldNode is for -replace and for a taint, whose plan calls do not show the old resource.
func (r *nodeResource) checkTakesNoOldNode(plan nodeModel) error {
	found, _ := r.unmarked.Load(plan.selector())
	old, isUnmarked := found.(heldNode)
	if !isUnmarked || tfvalue.IsSet(plan.Machine) && plan.Machine.Equal(old.Machine) {
		return nil
	}
	_, err := old.isOfNextMachine(plan)
	return err
}

// replacedBy names an argument that means another node, or may. Another way to name the same one drains nothing.
func (h heldNode) replacedBy(plan nodeModel) string {
	differs := func(planned types.String, was string) bool {
		return planned.IsUnknown() || !planned.IsNull() && was != "" && planned.ValueString() != was
	}
	sameMachine := tfvalue.IsSet(plan.Machine) && plan.Machine.Equal(h.Machine)
	switch {
	case differs(plan.Machine, h.Machine.ValueString()):
		return "machine"
	case !plan.Name.Equal(h.Name) && differs(plan.Name, h.record.Name):
		return "name"
	case plan.NodeID.IsUnknown(), !plan.NodeID.IsNull() && !strings.EqualFold(plan.NodeID.ValueString(), h.ID.ValueString()):
		return "node_id"
	case plan.Filter.IsUnknown(), !sameMachine && differs(plan.Filter, h.Filter.ValueString()):
		return "filter"
	}
	return ""
}

// isOfNextMachine is asked in a replacement, whose create would take an unmarked node that it selects.
// Nothing shows which machine such a node is on, so where a drain is at stake the user has to say.
func (h heldNode) isOfNextMachine(plan nodeModel) (bool, error) {
	if !h.record.Unmarked || plan.selection != h.selection || !h.NodeID.IsNull() {
		return false, nil
	}
	mayBe := h.record.FoundAgain && tfvalue.IsSet(plan.Machine)
	if h.Drain.IsNull() && plan.Drain.IsNull() {
		return mayBe, nil
	}
	otherwise := ""
	if mayBe {
		otherwise = "\n\nIf the node is the new machine's already, " + `drop this resource with "terraform state rm", and apply.`
	}
	return false, notice.New("The old node cannot be told from the new one", "Node %[1]s lacks the meta key that ties it to this "+
		"resource, so the replacement would take it for the new machine's, and not drain it. Put the key back, and plan again:\n\n  "+
		"nomad node meta apply -node-id %[1]s %[2]s=%[3]s%[4]s", h.ID.ValueString(), roster.MarkKey, h.mark(h.holder), otherwise)
}

// reasons are those for an update that no argument shows.
func (h heldNode) reasons(edited bool) (reasons []string) {
	switch {
	case h.record.Missing:
		reasons = append(reasons, "node: not found in Nomad, and waited for")
	case h.record.Unmarked:
		reasons = append(reasons, "node: lacks the meta key that ties it to this resource, as when it has come back under a new ID")
	case h.record.Unfinished:
		reasons = append(reasons, "node: the last apply did not finish")
	}
	reasons = append(reasons, surgeReasons(h.record.OfDrain)...)
	if !edited && reasons == nil && h.sight.Blind() {
		return []string{h.sight.Reason()}
	}
	return reasons
}

// updatedTo fills in the plan's computed values. It goes by the state alone, so that the second plan agrees.
func (h heldNode) updatedTo(plan nodeModel, edited bool) nodeModel {
	reasons := h.reasons(edited)
	if !edited && reasons == nil {
		return h.nodeModel
	}
	plan.nodeResults, plan.Changes = h.nodeResults, tfvalue.ListValue(reasons)
	mayBeAnother := h.record.Missing || h.record.Down || h.sight == phase.Unknown
	if mayBeAnother {
		plan.nodeResults = unknownResults()
	}
	// An edit that is unknown may turn out to be none, and the second plan then has other reasons, or keeps those of the state.
	mayGainReasons := reasons == nil && h.reasons(false) != nil
	if mayGainReasons || len(h.Changes.Elements()) > 0 {
		plan.Changes = types.ListUnknown(types.StringType)
	}
	return plan
}

func nodeThing(id string) ledger.Thing { return ledger.Thing{Name: "node " + strings.ToLower(id)} }

// selectedThing stands for the node while a plan does not know its ID. Namesakes differ in their machines.
func (m nodeModel) selectedThing() ledger.Thing {
	if m.Machine.IsNull() {
		return m.anyMachinesThing()
	}
	return ledger.Thing{Name: fmt.Sprintf("%s, for one machine (%s)", m.anyMachinesThing(), m.mark(ledger.Holder{}))}
}

// anyMachinesThing keeps two creates from waiting for namesakes, since nothing would tell whose is which.
func (m nodeModel) anyMachinesThing() ledger.Thing {
	return ledger.Thing{Name: "the node with " + m.selector().String()}
}

func (m nodeModel) taking() (intents []ledger.Entry) {
	if !m.isKnown() {
		return nil
	}
	intents = []ledger.Entry{{Thing: m.anyMachinesThing(), Intent: ledger.Takes}}
	if tfvalue.IsSet(m.Machine) {
		intents = append(intents, ledger.Entry{Thing: m.selectedThing(), Intent: ledger.Takes})
	}
	if !m.NodeID.IsNull() {
		intents = append(intents, ledger.Entry{Thing: nodeThing(m.NodeID.ValueString()), Intent: ledger.Takes})
	}
	return intents
}

func (m nodeModel) keeping() []ledger.Entry {
	return []ledger.Entry{{Thing: nodeThing(m.ID.ValueString()), Intent: ledger.Keeps}, {Thing: m.selectedThing(), Intent: ledger.Keeps}}
}

func (m nodeModel) givingUp() []ledger.Entry {
	return []ledger.Entry{{Thing: nodeThing(m.ID.ValueString()), Intent: ledger.GivesUp}, handedOver(m.selectedThing())}
}

// handedOver clashes only with a create of the thing. Another resource may keep it, as the successor of a deposed copy does.
func handedOver(thing ledger.Thing) ledger.Entry {
	thing.Anywhere = true
	return ledger.Entry{Thing: thing, Intent: ledger.GivesUp}
}
