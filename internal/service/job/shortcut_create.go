package job

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
)

// planPlainCreate runs the same planner as the long way, but spares the framework's walks over the schema,
// which take longer than the plan. It gives nil for a replacement, and while an argument is unknown.
func (s *Session) planPlainCreate(ctx context.Context, req *tfprotov6.PlanResourceChangeRequest) *tfprotov6.PlanResourceChangeResponse {
	if !isNull(req.PriorState) || len(req.PriorPrivate) > 0 {
		return nil
	}
	config, err := req.Config.Unmarshal(resourceType())
	if err != nil || config.IsNull() || !config.IsFullyKnown() {
		return nil
	}
	var diagnostics diag.Diagnostics
	p, private, planned := &planner{Session: s, known: true, diagnostics: &diagnostics}, session.WirePrivate{}, config
	p.config = decode(ctx, config, &diagnostics)
	p.plan = p.config.asFirstPlanned(ctx, &diagnostics)
	if p.planNew(ctx, private); !diagnostics.HasError() {
		diagnostics.Append(p.plan.encode(ctx, &planned)...)
	}
	finish(&diagnostics, &planned)
	resp := &tfprotov6.PlanResourceChangeResponse{PlannedPrivate: private.Encode(), Diagnostics: session.WireDiagnostics(diagnostics)}
	if state, err := tfprotov6.NewDynamicValue(resourceType(), planned); err != nil {
		resp.Diagnostics = append(resp.Diagnostics, session.WireDiagnostics(session.Explain(err))...)
	} else if !diagnostics.HasError() {
		resp.PlannedState = &state
	}
	return resp
}

// ApplyResourceChange spares a create the framework's walks too. One that runs once may go on from a state that the framework has decoded.
func (s Shortcut) ApplyResourceChange(ctx context.Context, req *tfprotov6.ApplyResourceChangeRequest) (*tfprotov6.ApplyResourceChangeResponse, error) {
	current := s.sessionFor(req.TypeName)
	if current == nil || !isNull(req.PriorState) || isNull(req.PlannedState) {
		return s.ProviderServer.ApplyResourceChange(ctx, req)
	}
	var diagnostics diag.Diagnostics
	configured, configErr := req.Config.Unmarshal(resourceType())
	plan, planErr := req.PlannedState.Unmarshal(resourceType())
	if configErr != nil || planErr != nil {
		return s.ProviderServer.ApplyResourceChange(ctx, req)
	}
	config := decode(ctx, configured, &diagnostics)
	if diagnostics.HasError() || current.interrupted.Any() {
		return s.ProviderServer.ApplyResourceChange(ctx, req)
	}
	state, identity, private := tfsdk.State{Raw: tftypes.NewValue(resourceType(), nil)}, tfsdk.ResourceIdentity{Schema: identitySchema()}, session.WirePrivate{}
	(&jobResource{current}).create(ctx, config, plan, session.Outcome{State: &state, Identity: &identity, Private: private, Diagnostics: &diagnostics})

	created, err := tfprotov6.NewDynamicValue(resourceType(), state.Raw)
	resp := &tfprotov6.ApplyResourceChangeResponse{NewState: &created, Diagnostics: session.WireDiagnostics(diagnostics)}
	if !state.Raw.IsNull() {
		resp.NewIdentity, resp.Private = wireIdentity(keyIn(state.Raw)), packedOf(private).Encode()
	}
	return resp, err
}

// asFirstPlanned does to a configuration what the framework would: defaults are filled in, and write-only values dropped.
func (m jobModel) asFirstPlanned(ctx context.Context, diagnostics *diag.Diagnostics) jobModel {
	m.defaultedSwitches = m.withDefaults()
	if len(m.HCL2.Elements()) > 0 {
		m.hcl2.VarsWO, m.hcl2.AllowFS = types.MapNull(types.StringType), types.BoolValue(m.hcl2.AllowFS.ValueBool())
		var problems diag.Diagnostics
		m.HCL2, problems = types.ListValueFrom(ctx, m.HCL2.ElementType(ctx), []hcl2Model{m.hcl2})
		diagnostics.Append(problems...)
	}
	return m
}
