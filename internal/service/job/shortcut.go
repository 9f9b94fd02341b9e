package job

import (
	"context"
	"encoding/json"
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/deploy"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/ledger"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/lifecycle"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/packed"
)

// A Shortcut answers for a job that is unchanged, new or removed, before the framework converts its every value several times.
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

// ReadResource answers from Nomad's job list, or during an outage that is already known.
func (s Shortcut) ReadResource(ctx context.Context, req *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	session := s.sessionFor(req.TypeName)
	if session == nil {
		return s.ProviderServer.ReadResource(ctx, req)
	}
	private, state := lifecycle.SplitPrivate(req.Private), decodeWire(req.CurrentState)
	record, recorded := recordIn(private)
	// The long way fills in what an older state lacks.
	lacksMemo := len(record.Source.Files) > 0 && !record.Source.Secret && private[memoKey] == nil
	whole := recorded && state != nil && state.Files != nil && !lacksMemo && !record.Imported
	fallback := record.Seen.BesideFallback || session.fellBack.Load()
	if !whole || private.Blindness() != lifecycle.Sighted || len(record.Leftovers) > 0 || fallback {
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
	if seen := state.filesSeen(record.Source); !maps.Equal(seen, record.FilesSeen) || !packed.Is(private[recordKey]) {
		record.FilesSeen = seen
		private[recordKey], _ = json.Marshal(record) // It came from JSON.
	}
	session.NoteRefresh()
	problems := session.noteRefreshed(ctx, private, key, record)
	return &tfprotov6.ReadResourceResponse{
		NewState: newState, NewIdentity: wireIdentity(key),
		Private: packedOf(private).Encode(), Diagnostics: lifecycle.WireDiagnostics(problems),
	}, nil
}

// filesSeen is what refreshFiles notes.
func (w *wireJob) filesSeen(applied deploy.Source) map[string]string {
	if len(applied.Files) == 0 || applied.Secret {
		return nil
	}
	if spec := w.loadJobspec(); spec != nil && len(spec.Files) > 0 {
		return spec.Files
	}
	return nil
}

// PlanResourceChange answers when there is no edit, and for a job that comes or goes.
func (s Shortcut) PlanResourceChange(ctx context.Context, req *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	session := s.sessionFor(req.TypeName)
	if session == nil {
		return s.ProviderServer.PlanResourceChange(ctx, req)
	}
	if resp := session.planPlainCreate(ctx, req); resp != nil {
		return resp, nil
	}
	if resp := session.planPlainDestroy(ctx, req); resp != nil {
		return resp, nil
	}
	if !proposesPrior(req.ProposedNewState, req.PriorState) {
		return s.ProviderServer.PlanResourceChange(ctx, req)
	}
	private, config, state := lifecycle.SplitPrivate(req.PriorPrivate), decodeWire(req.Config), decodeWire(req.PriorState)
	record, recorded := recordIn(private)
	if config == nil || state == nil || !recorded || lifecycle.HolderOf(ctx, private).Guarding {
		return s.ProviderServer.PlanResourceChange(ctx, req)
	}
	resp := &tfprotov6.PlanResourceChangeResponse{PlannedState: req.PriorState, PlannedIdentity: req.PriorIdentity}
	blind := private.Blindness()
	switch request, same := session.unedited(config, state, record, blind); {
	case same && request.Idle():
	case same && request.OnlyLooks() && blind == lifecycle.Unreachable && !record.Unfinished && !record.Seen.Differs:
		resp.PlannedState = wireAttributes{lifecycle.ChangesAttribute: wireValue([]string{blind.Reason()})}.over(req.PriorState)
	default:
		return s.ProviderServer.PlanResourceChange(ctx, req)
	}
	conflict := session.NotePlan(ctx, private, session.heldDeeds(ledger.Keeps, state.model(), record)...)
	resp.PlannedPrivate, resp.Diagnostics = private.Encode(), lifecycle.WireDiagnostics(append(conflict, session.NoteCheckOnly(blind)...))
	return resp, nil
}

func (s *Session) planPlainDestroy(ctx context.Context, req *tfprotov6.PlanResourceChangeRequest) *tfprotov6.PlanResourceChangeResponse {
	if !isNull(req.ProposedNewState) {
		return nil
	}
	private, state := lifecycle.SplitPrivate(req.PriorPrivate), decodeWire(req.PriorState)
	record, recorded := recordIn(private)
	if state == nil || !recorded {
		return nil
	}
	p := &planner{Session: s, state: state.model(), diagnostics: &diag.Diagnostics{}}
	p.noteDestroy(ctx, private, record)
	return &tfprotov6.PlanResourceChangeResponse{
		PlannedState: req.ProposedNewState, PlannedIdentity: req.PriorIdentity, PlannedPrivate: private.Encode(),
		Diagnostics: lifecycle.WireDiagnostics(*p.diagnostics),
	}
}

// unedited looks at what a proposed state cannot show, which is arguments that are omitted or write-only, and files.
// Whether Nomad is to be left alone is then decided as on the long way.
func (s *Session) unedited(config, state *wireJob, record deploy.Record, blind lifecycle.Blindness) (deploy.Request, bool) {
	asked, stored := config.model(), state.model()
	now, before := config.hcl2(), state.hcl2()
	sameSwitches := asked.withDefaults() == stored.defaultedSwitches && asked.PreserveCounts.ValueBool() == stored.PreserveCounts.ValueBool()
	// Whether a job has finished is not decoded here.
	if !sameSwitches || now.AllowFS != before.AllowFS || stored.RerunIfDead.ValueBool() {
		return deploy.Request{}, false
	}
	prior, source := s.prior(stored, record, blind), record.Source
	prior.Drifted = len(state.Drift) > 0
	prior.SameSource = source.Known && len(now.Vars) == len(before.Vars)
	request := deploy.Request{Settings: s.settings(asked, 0), Prior: &prior}
	if len(source.Files) > 0 || source.Secret || now.VarsWO != nil {
		// The plan that apply makes has had no refresh, and compares the files with those of the first.
		if prior.Blind || !s.Refreshed() {
			return request, false
		}
		request.Spec = config.loadJobspec()
		prior.SameSource = prior.SameSource && request.Spec != nil && request.Spec.Complete && source.Matches(deploy.SourceOf(request.Spec))
	}
	return request, prior.SameSource
}
