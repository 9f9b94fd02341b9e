package generic

import (
	"bytes"
	"context"
	"encoding/json"
	"sync"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/ledger"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

// A Shortcut answers for an object that has not changed, before the framework converts its every value several times.
// It never plans an edit itself. In any doubt the request goes the long way, to the embedded server.
type Shortcut struct {
	tfprotov6.ProviderServer
	session func() *session.Session
	types   func() map[string]quickType
}

// A quickType gives nil for a request that has to go the long way.
type quickType interface {
	typeName() string
	hasCatalog() bool
	noteUpgraded(context.Context, *session.Session, *tfprotov6.DynamicValue)
	respellUpgraded(context.Context, *tfprotov6.UpgradeResourceStateResponse) error
	quickUpgrade(*tfprotov6.UpgradeResourceStateRequest) *tfprotov6.UpgradeResourceStateResponse
	quickRead(context.Context, *session.Session, *tfprotov6.ReadResourceRequest) *tfprotov6.ReadResourceResponse
	quickPlan(context.Context, *session.Session, *tfprotov6.PlanResourceChangeRequest) *tfprotov6.PlanResourceChangeResponse
}

// NewShortcut serves those of the resources that are generic ones with a catalog. The session is nil until the provider is configured.
func NewShortcut(next tfprotov6.ProviderServer, resources []func() resource.Resource, current func() *session.Session) Shortcut {
	return Shortcut{next, current, sync.OnceValue(func() map[string]quickType {
		types := map[string]quickType{}
		for _, newResource := range resources {
			if t, ok := newResource().(quickType); ok {
				types[t.typeName()] = t
			}
		}
		return types
	})}
}

// typeFor is nil unless the shortcut serves the type, on a known endpoint.
func (s Shortcut) typeFor(name string) quickType {
	if current := s.session(); current == nil || current.Cluster.Unknown() {
		return nil
	}
	if t := s.types()[name]; t != nil && t.hasCatalog() {
		return t
	}
	return nil
}

// UpgradeResourceState tells the ledger of each object in the state. Without a refresh, nothing else shows a tainted one.
func (s Shortcut) UpgradeResourceState(ctx context.Context, req *tfprotov6.UpgradeResourceStateRequest) (*tfprotov6.UpgradeResourceStateResponse, error) {
	resp, err := s.upgrade(ctx, req)
	if err != nil || resp == nil || resp.UpgradedState == nil {
		return resp, err
	}
	if t, current := s.types()[req.TypeName], s.session(); t != nil && current != nil {
		t.noteUpgraded(ctx, current, resp.UpgradedState)
	}
	return resp, nil
}

// upgrade passes on a state that this provider wrote.
func (s Shortcut) upgrade(
	ctx context.Context, req *tfprotov6.UpgradeResourceStateRequest,
) (*tfprotov6.UpgradeResourceStateResponse, error) {
	if t := s.typeFor(req.TypeName); t != nil {
		if resp := t.quickUpgrade(req); resp != nil {
			return resp, nil
		}
	}
	resp, err := s.ProviderServer.UpgradeResourceState(ctx, req)
	if t := s.types()[req.TypeName]; err == nil && t != nil {
		err = t.respellUpgraded(ctx, resp)
	}
	return resp, err
}

// ReadResource answers from the type's shared list.
func (s Shortcut) ReadResource(ctx context.Context, req *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	if t := s.typeFor(req.TypeName); t != nil {
		if resp := t.quickRead(ctx, s.session(), req); resp != nil {
			return resp, nil
		}
	}
	return s.ProviderServer.ReadResource(ctx, req)
}

// PlanResourceChange answers when there is no edit.
func (s Shortcut) PlanResourceChange(ctx context.Context, req *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	// The CLI proposes the state itself if every argument that is set is as it was.
	if t := s.typeFor(req.TypeName); t != nil && bytes.Equal(req.ProposedNewState.MsgPack, req.PriorState.MsgPack) {
		if resp := t.quickPlan(ctx, s.session(), req); resp != nil {
			return resp, nil
		}
	}
	return s.ProviderServer.PlanResourceChange(ctx, req)
}

func (t *objectType[M, T]) typeName() string { return typePrefix + t.Name }
func (t *objectType[M, T]) hasCatalog() bool { return t.Catalog != nil }

func (t *objectType[M, T]) noteUpgraded(ctx context.Context, s *session.Session, upgraded *tfprotov6.DynamicValue) {
	// The refresh or the plan reports a state that cannot be read.
	state, err := upgraded.Unmarshal(t.stateType())
	if err != nil || !tfvalue.IsPresent(state) {
		return
	}
	if key, err := t.keyOf(ctx, state); err == nil {
		outlives := t.leavesObject(held{state: state, key: key})
		s.Ledger.Opened(ledger.Copy{Thing: t.heldThing(ctx, state, key), ResourceType: t.typeName(), Outlives: outlives})
	}
}

// quickUpgrade leaves blocks to the framework, which makes a missing one empty, and drops what they no longer have.
func (t *objectType[M, T]) quickUpgrade(req *tfprotov6.UpgradeResourceStateRequest) *tfprotov6.UpgradeResourceStateResponse {
	resp := session.PassedOn(req, t.schema().Version, t.stateType())
	if resp == nil || len(t.schema().Blocks) == 0 {
		return resp
	}
	state, err := resp.UpgradedState.Unmarshal(t.stateType())
	if err != nil || !t.shape().hasEveryBlock(state) {
		return nil
	}
	return resp
}

// unmarked gives a state whose last refresh or write has left nothing to do.
func (t *objectType[M, T]) unmarked(ctx context.Context, value *tfprotov6.DynamicValue, data []byte) (h held, ok bool) {
	private := session.SplitPrivate(data)
	marked := private[session.BlindKey] != nil || private[outdatedKey] != nil
	if json.Unmarshal(private[recordKey], &h.record) != nil || marked || h.Expired || h.Stranded {
		return h, false
	}
	h.holder = session.HolderOf(ctx, private)
	if h.holder.Guarding {
		return h, false
	}
	var err error
	if h.state, err = value.Unmarshal(t.stateType()); err != nil || !tfvalue.IsPresent(h.state) {
		return h, false
	}
	h.key, err = t.keyOf(ctx, h.state)
	return h, err == nil
}

func (t *objectType[M, T]) quickRead(ctx context.Context, s *session.Session, req *tfprotov6.ReadResourceRequest) *tfprotov6.ReadResourceResponse {
	h, ok := t.unmarked(ctx, req.CurrentState, req.Private)
	if written, _ := modifyIndexOf(h.state); !ok || h.ListVersion == "" || written != h.LastSeen.ModifyIndex || t.hasExpired(h.state, time.Now()) {
		return nil
	}
	if !h.Contents.kept() && t.Contents != nil && t.contentIsWriteOnly(ctx, h.state) {
		// The long way takes the digest that an older state lacks.
		return nil
	}
	if listVersion, _ := s.Listed(ctx, t.Catalog, h.key); t.tiedToSchema(listVersion) != h.ListVersion || t.isStranded(ctx, s, h.state) {
		return nil
	}
	state, stateErr := tfprotov6.NewDynamicValue(t.stateType(), t.withChanges(h.state))
	identity, identityErr := tfprotov6.NewDynamicValue(t.identityType(), tftypes.NewValue(t.identityType(), t.Identity.members(h.key)))
	if stateErr != nil || identityErr != nil {
		return nil
	}
	s.NoteRefresh()
	private := session.SplitPrivate(req.Private)
	problems := s.NoteHeld(ctx, private, t.heldThing(ctx, h.state, h.key))
	return &tfprotov6.ReadResourceResponse{
		NewState: &state, NewIdentity: &tfprotov6.ResourceIdentityData{IdentityData: &identity},
		Private: private.Encode(), Diagnostics: session.WireDiagnostics(problems),
	}
}

func (t *objectType[M, T]) quickPlan(
	ctx context.Context, s *session.Session, req *tfprotov6.PlanResourceChangeRequest,
) *tfprotov6.PlanResourceChangeResponse {
	h, ok := t.unmarked(ctx, req.PriorState, req.PriorPrivate)
	if !ok {
		return nil
	}
	config, err := req.Config.Unmarshal(t.stateType())
	if err != nil || !config.IsFullyKnown() || !t.shape().omitsNothingSet(config, h.state) {
		return nil
	}
	if key, err := t.plannedKey(ctx, h.state); err != nil || key != nil && *key != h.key {
		return nil
	}
	private := session.SplitPrivate(req.PriorPrivate)
	h.thing = t.heldThing(ctx, h.state, h.key)
	conflict := s.NotePlan(ctx, private, t.keeping(h))
	return &tfprotov6.PlanResourceChangeResponse{
		PlannedState: req.PriorState, PlannedIdentity: req.PriorIdentity,
		PlannedPrivate: private.Encode(), Diagnostics: session.WireDiagnostics(conflict),
	}
}

// listVersionOf is empty unless a refresh that found this object would leave the state as it is, and say nothing.
func (t *objectType[M, T]) listVersionOf(ctx context.Context, state tftypes.Value, live *store.Object[T]) string {
	if t.Catalog == nil || live.Unconfirmed != nil || t.Warn != nil && t.Warn(live.Value) != nil {
		return ""
	}
	if again, err := t.observe(ctx, t.shape().withDefaults(state), live); err != nil || !again.Equal(state) {
		return ""
	}
	return t.tiedToSchema(live.ListVersion())
}

// tiedToSchema ties a list version to the schema, so that a release with a new attribute reads each object once.
func (t *objectType[M, T]) tiedToSchema(listVersion store.ListVersion) string {
	if listVersion == "" {
		return ""
	}
	return t.typeDigest() + string(listVersion)
}
