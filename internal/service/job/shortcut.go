package job

import (
	"context"
	"encoding/json"
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/generic"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/deploy"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/ledger"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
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
	if current := s.Session(); name == typeName && current != nil && !current.Cluster.Unknown() {
		return current
	}
	return nil
}

// ReadResource answers from Nomad's job list, or during an outage that is already known.
func (s Shortcut) ReadResource(ctx context.Context, req *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	current := s.sessionFor(req.TypeName)
	if current == nil {
		return s.ProviderServer.ReadResource(ctx, req)
	}
	private, state := session.SplitPrivate(req.Private), decodeWire(req.CurrentState)
	remembered, recorded := recordIn(private)
	// The long way fills in what an older state lacks.
	lacksMemo := len(remembered.Source.Files) > 0 && !remembered.Source.Secret && private[memoKey] == nil
	whole := recorded && state != nil && state.Files != nil && !lacksMemo && !remembered.Imported
	fallback := remembered.Seen.BesideFallback || current.fellBack.Load()
	if !whole || private.Blindness() != session.Sighted || len(remembered.Leftovers) > 0 || fallback {
		return s.ProviderServer.ReadResource(ctx, req)
	}
	newState, key, blind := req.CurrentState, state.model().key(), current.OutageWasReported()
	if state.Changes == nil || len(state.Changes) > 0 {
		newState = wireAttributes{generic.ChangesAttribute: wireValue([]string{})}.over(newState)
	}
	if state.ReplacementWarning != replacementWarning {
		newState = wireAttributes{"replacement_warning": wireValue(replacementWarning)}.over(newState)
	}
	if blind {
		private[session.BlindKey] = []byte(session.Unreachable)
	} else {
		listing, unchanged := current.listedUnchanged(ctx, current.Cluster.ForPlan(), state.model(), remembered)
		if !unchanged {
			return s.ProviderServer.ReadResource(ctx, req)
		}
		listed := wireAttributes{"status": wireValue(listing.Status), "status_description": wireValue(listing.StatusDescription), "stable": wireValue(listing.Stable)}
		newState = listed.over(newState)
	}
	if seen := state.filesSeen(remembered.Source); !maps.Equal(seen, remembered.FilesSeen) || !record.Is(private[recordKey]) {
		remembered.FilesSeen = seen
		private[recordKey], _ = json.Marshal(remembered) // It came from JSON.
	}
	current.NoteRefresh()
	problems := current.noteRefreshed(ctx, private, key, remembered)
	return &tfprotov6.ReadResourceResponse{
		NewState: newState, NewIdentity: wireIdentity(key),
		Private: packedOf(private).Encode(), Diagnostics: session.WireDiagnostics(problems),
	}, nil
}

// filesSeen is what refreshFiles notes.
func (w *wireJob) filesSeen(applied deploy.Source) map[string]string {
	if len(applied.Files) == 0 || applied.Secret {
		return nil
	}
	if jobspec := w.loadJobspec(); jobspec != nil && len(jobspec.Files) > 0 {
		return jobspec.Files
	}
	return nil
}

// PlanResourceChange answers when there is no edit, and for a job that comes or goes.
func (s Shortcut) PlanResourceChange(ctx context.Context, req *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	current := s.sessionFor(req.TypeName)
	if current == nil {
		return s.ProviderServer.PlanResourceChange(ctx, req)
	}
	if resp := current.planPlainCreate(ctx, req); resp != nil {
		return resp, nil
	}
	if resp := current.planPlainDestroy(ctx, req); resp != nil {
		return resp, nil
	}
	if !proposesPrior(req.ProposedNewState, req.PriorState) {
		return s.ProviderServer.PlanResourceChange(ctx, req)
	}
	private, config, state := session.SplitPrivate(req.PriorPrivate), decodeWire(req.Config), decodeWire(req.PriorState)
	remembered, recorded := recordIn(private)
	if config == nil || state == nil || !recorded || session.HolderOf(ctx, private).Guarding {
		return s.ProviderServer.PlanResourceChange(ctx, req)
	}
	resp := &tfprotov6.PlanResourceChangeResponse{PlannedState: req.PriorState, PlannedIdentity: req.PriorIdentity}
	blind := private.Blindness()
	switch inputs, same := current.unedited(config, state, remembered, blind); {
	case same && inputs.NeedsNoRequest():
	case same && inputs.ChecksOnly() && blind == session.Unreachable && !remembered.Unfinished && !remembered.Seen.Differs:
		resp.PlannedState = wireAttributes{generic.ChangesAttribute: wireValue([]string{blind.Reason()})}.over(req.PriorState)
	default:
		return s.ProviderServer.PlanResourceChange(ctx, req)
	}
	conflict := current.NotePlan(ctx, private, current.heldDeeds(ledger.Keeps, state.model(), remembered)...)
	resp.PlannedPrivate, resp.Diagnostics = private.Encode(), session.WireDiagnostics(append(conflict, current.NoteCheckOnly(blind)...))
	return resp, nil
}

func (s *Session) planPlainDestroy(ctx context.Context, req *tfprotov6.PlanResourceChangeRequest) *tfprotov6.PlanResourceChangeResponse {
	if !isNull(req.ProposedNewState) {
		return nil
	}
	private, state := session.SplitPrivate(req.PriorPrivate), decodeWire(req.PriorState)
	remembered, recorded := recordIn(private)
	if state == nil || !recorded {
		return nil
	}
	p := &planner{Session: s, state: state.model(), diagnostics: &diag.Diagnostics{}}
	p.noteDestroy(ctx, private, remembered)
	return &tfprotov6.PlanResourceChangeResponse{
		PlannedState: req.ProposedNewState, PlannedIdentity: req.PriorIdentity, PlannedPrivate: private.Encode(),
		Diagnostics: session.WireDiagnostics(*p.diagnostics),
	}
}

// unedited looks at what a proposed state cannot show, which is arguments that are omitted or write-only, and files.
// Whether Nomad is to be left alone is then decided as on the long way.
func (s *Session) unedited(config, state *wireJob, remembered deploy.Record, blind session.Blindness) (deploy.Inputs, bool) {
	asked, stored := config.model(), state.model()
	now, before := config.hcl2(), state.hcl2()
	sameSwitches := asked.withDefaults() == stored.defaultedSwitches && asked.PreserveCounts.ValueBool() == stored.PreserveCounts.ValueBool()
	// Whether a job has finished is not decoded here.
	if !sameSwitches || now.AllowFS != before.AllowFS || stored.RerunIfDead.ValueBool() {
		return deploy.Inputs{}, false
	}
	prior, source := s.prior(stored, remembered, blind), remembered.Source
	prior.Drifted = len(state.Drift) > 0
	prior.SameSource = source.Known && len(now.Vars) == len(before.Vars)
	inputs := deploy.Inputs{Settings: s.settings(asked, 0), Prior: &prior}
	if len(source.Files) > 0 || source.Secret || now.VarsWO != nil {
		// The plan that apply makes has had no refresh, and compares the files with those of the first.
		if prior.Blind || !s.Refreshed() {
			return inputs, false
		}
		inputs.Spec = config.loadJobspec()
		prior.SameSource = prior.SameSource && inputs.Spec != nil && inputs.Spec.Complete && source.Matches(deploy.SourceOf(inputs.Spec))
	}
	return inputs, prior.SameSource
}
