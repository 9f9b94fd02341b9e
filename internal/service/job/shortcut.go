package job

import (
	"bytes"
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/deploy"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/lifecycle"
)

// A Shortcut answers for a job that has not changed, before the framework converts its every value several times.
// It never plans an edit itself. In any doubt the request goes the long way, to the embedded server.
type Shortcut struct {
	tfprotov6.ProviderServer
	// Session gives nil until the provider is configured.
	Session func() *Session
}

// sessionFor is nil unless the request is about a job, on a known endpoint.
func (s Shortcut) sessionFor(name string) *Session {
	if session := s.Session(); name == typeName && session != nil && !session.Cluster.Unknown() {
		return session
	}
	return nil
}

// UpgradeResourceState passes on a state that this provider wrote.
func (s Shortcut) UpgradeResourceState(ctx context.Context, req *tfprotov6.UpgradeResourceStateRequest) (*tfprotov6.UpgradeResourceStateResponse, error) {
	if req.TypeName == typeName && req.Version == 0 && req.RawState != nil && hasOurAttributes(req.RawState.JSON) {
		return &tfprotov6.UpgradeResourceStateResponse{UpgradedState: &tfprotov6.DynamicValue{JSON: req.RawState.JSON}}, nil
	}
	return s.ProviderServer.UpgradeResourceState(ctx, req)
}

// ReadResource answers from Nomad's job list, or during an outage that is already known.
func (s Shortcut) ReadResource(ctx context.Context, req *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	session := s.sessionFor(req.TypeName)
	if session == nil {
		return s.ProviderServer.ReadResource(ctx, req)
	}
	private, state := splitPrivate(req.Private), decodeWire(req.CurrentState)
	record, recorded := private.record()
	// The long way reads the files, and deals with other holders.
	if !recorded || private.blindness() != lifecycle.Sighted || state == nil || state.Files == nil || len(record.Source.Files)+len(record.Leftovers) > 0 || slices.Contains(state.Drift, deploy.DriftShared) {
		return s.ProviderServer.ReadResource(ctx, req)
	}
	newState, key, blind := req.CurrentState, state.model().key(), session.OutageWasReported()
	if state.Changes == nil || len(state.Changes) > 0 {
		newState = wireAttributes{lifecycle.ChangesAttribute: wireValue([]string{})}.over(newState)
	}
	if state.ReplacementWarning != replacementWarning {
		newState = wireAttributes{"replacement_warning": wireValue(replacementWarning)}.over(newState)
	}
	if blind {
		private[lifecycle.BlindKey] = []byte(lifecycle.Unreachable)
	} else {
		listing, unchanged := session.listedUnchanged(ctx, session.Cluster.ForPlan(), state.model(), record)
		if !unchanged {
			return s.ProviderServer.ReadResource(ctx, req)
		}
		listed := wireAttributes{"status": wireValue(listing.Status), "status_description": wireValue(listing.StatusDescription), "stable": wireValue(listing.Stable)}
		newState = listed.over(newState)
	}
	id := private.holder()
	if session.holders.note(key, id) {
		return s.ProviderServer.ReadResource(ctx, req)
	}
	session.holders.keep(id, key, record, blind)
	session.NoteRefresh()
	return &tfprotov6.ReadResourceResponse{NewState: newState, NewIdentity: state.identity(), Private: private.encode()}, nil
}

// PlanResourceChange answers when there is no edit.
func (s Shortcut) PlanResourceChange(ctx context.Context, req *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	// The CLI proposes the state itself if every argument that is set is as it was.
	session := s.sessionFor(req.TypeName)
	if session == nil || !bytes.Equal(req.ProposedNewState.MsgPack, req.PriorState.MsgPack) {
		return s.ProviderServer.PlanResourceChange(ctx, req)
	}
	private, config, state := splitPrivate(req.PriorPrivate), decodeWire(req.Config), decodeWire(req.PriorState)
	record, recorded := private.record()
	if config == nil || state == nil || !recorded {
		return s.ProviderServer.PlanResourceChange(ctx, req)
	}
	resp, blind := &tfprotov6.PlanResourceChangeResponse{PlannedState: req.PriorState, PlannedIdentity: req.PriorIdentity, PlannedPrivate: req.PriorPrivate}, private.blindness()
	switch request, same := session.unedited(config, state, record, blind != lifecycle.Sighted); {
	case same && request.Idle():
		return resp, nil
	case same && request.OnlyLooks() && blind == lifecycle.Unreachable && !record.Unfinished && !record.Seen.Differs:
		resp.PlannedState = wireAttributes{lifecycle.ChangesAttribute: wireValue([]string{blind.Reason()})}.over(req.PriorState)
		return resp, nil
	}
	return s.ProviderServer.PlanResourceChange(ctx, req)
}

// unedited looks at what a proposed state cannot show, which is arguments that are omitted or write-only, and files.
// Whether Nomad is to be left alone is then decided as on the long way.
func (s *Session) unedited(config, state *wireJob, record deploy.Record, blind bool) (deploy.Request, bool) {
	asked, stored := config.model(), state.model()
	now, before := config.hcl2(), state.hcl2()
	// Whether a job has finished is not decoded here.
	if asked.withDefaults() != stored.defaultedSwitches || now.AllowFS != before.AllowFS || stored.RerunIfDead.ValueBool() {
		return deploy.Request{}, false
	}
	prior, source := s.prior(stored, record, blind), record.Source
	prior.Drifted = len(state.Drift) > 0
	prior.SameSource = source.Known && len(source.Files) == 0 && !source.Secret && now.VarsWO == nil && len(now.Vars) == len(before.Vars)
	return deploy.Request{Settings: s.settings(asked, 0), Prior: &prior}, prior.SameSource
}
