package generic

import (
	"bytes"
	"context"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/ledger"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/migrate"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

// These methods serve the provider's server. In any doubt they give nil or false, and the framework gets the call.

// IsCurrent reports whether a state can be passed on as it is.
// It leaves blocks to the framework, which makes a missing one empty, and drops what they no longer have.
func (t *objectType[M, T]) IsCurrent(req *tfprotov6.UpgradeResourceStateRequest) bool {
	if !migrate.IsCurrent(req, t.schema().Version, t.stateType()) {
		return false
	}
	if len(t.schema().Blocks) == 0 {
		return true
	}
	state, err := req.RawState.Unmarshal(t.stateType())
	return err == nil && t.shape().hasEveryBlock(state)
}

// Open tells the ledger of an object in the state, and gives that state in the spelling that plans no change.
func (r *objectResource[M, T]) Open(ctx context.Context, upgraded *tfprotov6.DynamicValue) (*tfprotov6.DynamicValue, error) {
	state, err := upgraded.Unmarshal(r.stateType())
	if err != nil || !tfvalue.IsPresent(state) {
		// The CLI reports a state that cannot be read.
		return upgraded, nil
	}
	if key, err := r.keyOf(ctx, state); err == nil {
		outlives := r.leavesObject(held{state: state, key: key})
		r.Ledger.Opened(ledger.Copy{Thing: r.heldThing(ctx, state, key), ResourceType: r.typeName(), Outlives: outlives})
	}
	current := r.respelled(ctx, r.shape().withDefaults(state))
	if current.Equal(state) {
		return upgraded, nil
	}
	respelled, err := tfprotov6.NewDynamicValue(r.stateType(), current)
	return &respelled, err
}

// ReadUnchanged answers from the type's shared list.
func (r *objectResource[M, T]) ReadUnchanged(
	ctx context.Context, req *tfprotov6.ReadResourceRequest, private record.Private,
) *session.Unchanged {
	h, settled := r.settled(ctx, req.CurrentState, private)
	if !settled || h.ListVersion == "" || r.hasExpired(h.state, time.Now()) {
		return nil
	}
	if !h.Contents.Exists() && r.Hidden.Contents != nil && r.contentIsWriteOnly(ctx, h.state) {
		// Only a read by name can take the digest that this state lacks.
		return nil
	}
	listed, _ := r.Listed(ctx, r.Catalog, h.key)
	if r.tiedToSchema(listed) != h.ListVersion || r.isStranded(ctx, h.state) {
		return nil
	}
	state, stateErr := tfprotov6.NewDynamicValue(r.stateType(), r.withChanges(h.state))
	identity, identityErr := tfprotov6.NewDynamicValue(r.identityType(), tftypes.NewValue(r.identityType(), r.Identity.members(h.key)))
	if stateErr != nil || identityErr != nil {
		return nil
	}
	r.NoteRefresh()
	r.NoteHeld(private, h.thing)
	return &session.Unchanged{State: &state, Identity: &tfprotov6.ResourceIdentityData{IdentityData: &identity}}
}

// PlanUnchanged answers when there is no edit.
func (r *objectResource[M, T]) PlanUnchanged(
	ctx context.Context, req *tfprotov6.PlanResourceChangeRequest, private record.Private,
) *session.Unchanged {
	// The CLI proposes the state itself if every argument that is set is as it was.
	if !bytes.Equal(req.ProposedNewState.MsgPack, req.PriorState.MsgPack) {
		return nil
	}
	h, settled := r.settled(ctx, req.PriorState, private)
	if !settled {
		return nil
	}
	config, err := req.Config.Unmarshal(r.stateType())
	if err != nil || !config.IsFullyKnown() || !r.shape().omitsNothingSet(config, h.state) {
		return nil
	}
	key, err := r.plannedKey(ctx, h.state)
	misplaced := key != nil && *key != h.key
	if err != nil || misplaced {
		return nil
	}
	r.noteDefault(h.state, h.state)
	return &session.Unchanged{State: req.PriorState, Diagnostics: r.NotePlan(private, r.keeping(h)...)}
}

// settled gives an object of a type with a catalog, if its last refresh or write has left nothing to do.
func (r *objectResource[M, T]) settled(ctx context.Context, value *tfprotov6.DynamicValue, private record.Private) (held, bool) {
	if r.Catalog == nil || r.Cluster.Unknown() || !private.HasObject() {
		return held{}, false
	}
	state, err := value.Unmarshal(r.stateType())
	if err != nil || !tfvalue.IsPresent(state) {
		return held{}, false
	}
	h, err := r.hold(ctx, state, private)
	return h, err == nil && h.marks() == marks{} && !h.Outdated && !h.neverShown && h.state.Equal(state)
}

// listVersionOf is empty unless a refresh that found this object would leave the state as it is, and say nothing.
func (t *objectType[M, T]) listVersionOf(ctx context.Context, state tftypes.Value, live *store.Object[T]) string {
	if t.Catalog == nil || live.Unconfirmed != nil || t.ownWarning(live.Value) != nil {
		return ""
	}
	again, err := t.observe(ctx, t.shape().withDefaults(state), live)
	if err != nil || !again.Equal(state) {
		return ""
	}
	return t.tiedToSchema(live.ListVersion())
}

// tiedToSchema makes a release with a new attribute read each object once.
func (t *objectType[M, T]) tiedToSchema(version store.ListVersion) string {
	if version == "" {
		return ""
	}
	return t.typeDigest() + string(version)
}
