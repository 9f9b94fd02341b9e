package job

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/deploy"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/ledger"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/migrate"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/phase"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

// These methods serve the provider's server. They take the same steps as Read and ModifyPlan, but answer only for a job that has
// not changed. In any doubt they give nil, and the framework gets the call.

// IsCurrent reports whether a state can be passed on as it is.
func (*jobResource) IsCurrent(req *tfprotov6.UpgradeResourceStateRequest) bool {
	return migrate.IsCurrent(req, 0, resourceType())
}

// Open tells the ledger of a job in the state.
func (r *jobResource) Open(ctx context.Context, upgraded *tfprotov6.DynamicValue) (*tfprotov6.DynamicValue, error) {
	state, ok := decodeOnly(ctx, upgraded, isOwnership)
	if ok {
		outlives := !state.withDefaults().DeregisterOnDestroy.ValueBool()
		r.Ledger.Opened(ledger.Copy{Thing: deploy.Thing(state.key()), ResourceType: typeName, Outlives: outlives})
	}
	return upgraded, nil
}

// ReadUnchanged answers from Nomad's job list, or during an outage that is already known.
func (r *jobResource) ReadUnchanged(ctx context.Context, req *tfprotov6.ReadResourceRequest, private record.Private) *session.Unchanged {
	before, ok := decodeOnly(ctx, req.CurrentState, isSmall)
	if !ok || r.Cluster.Unknown() || !private.HasJob() {
		return nil
	}
	state := before
	prior, err := r.beginRefresh(&state, private)
	switch {
	case err != nil, prior.IsVacant(), prior.Imported:
		return nil
	case r.OutageWasReported():
		private.SetSight(phase.Unreachable)
	case r.refreshFromList(ctx, &state, prior):
		private.SetSight(phase.Sighted)
	default:
		return nil
	}
	state.Jobspec = types.StringValue(prior.MarkJobspec(private))
	refreshed, err := withEdits(ctx, req.CurrentState, before, state)
	if err != nil {
		return nil
	}
	r.NoteRefresh()
	r.endRefresh(prior.Key, prior.Record, private)
	return &session.Unchanged{State: refreshed, Identity: wireIdentity(prior.Key)}
}

// PlanUnchanged answers when there is no edit, also during an outage.
func (r *jobResource) PlanUnchanged(
	ctx context.Context, req *tfprotov6.PlanResourceChangeRequest, private record.Private,
) *session.Unchanged {
	if r.Cluster.Unknown() || !private.HasJob() || !proposesPrior(req.ProposedNewState, req.PriorState) {
		return nil
	}
	config, hasConfig := decodeOnly(ctx, req.Config, isSmall)
	state, hasState := decodeOnly(ctx, req.PriorState, isSmall)
	if !hasConfig || !hasState || !omitsNothingSet(config, state) {
		return nil
	}
	prior, recordErr := deploy.RecordedPrior(r.stateOf(state), private)
	inputs, jobspecErr := deploy.UneditedInputs(r.plannedArgumentsOf(config), &prior, r.PhaseOfPlan(private, false))
	if recordErr != nil || jobspecErr != nil || !inputs.IsUnchanged() {
		return nil
	}
	plan := inputs.Plan(deploy.Facts{})
	if plan.Refusal != nil || len(plan.Warnings) > 0 {
		return nil
	}
	planned := state
	if plan.Changes != nil {
		planned.Changes = tfvalue.ListValue(plan.Changes)
	}
	value, err := withEdits(ctx, req.PriorState, state, planned)
	if err != nil {
		return nil
	}
	return &session.Unchanged{State: value, Diagnostics: r.notePlanOfHeld(inputs, plan, private)}
}

// omitsNothingSet looks at what a proposed state cannot show: for a computed argument that is omitted, it has the state's value.
func omitsNothingSet(config, state jobModel) bool {
	sameSwitches := config.withDefaults() == state.defaultedSwitches &&
		config.PreserveCounts.ValueBool() == state.PreserveCounts.ValueBool()
	now, before := config.hcl2, state.hcl2
	return sameSwitches && now.AllowFS.ValueBool() == before.AllowFS.ValueBool() && len(now.Vars.Elements()) == len(before.Vars.Elements())
}
