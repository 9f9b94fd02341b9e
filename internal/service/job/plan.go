package job

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/deploy"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/phase"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
)

func (r *jobResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	defer finish(&resp.Diagnostics, &resp.Plan.Raw, &req.State.Raw)
	if r.Shared == nil {
		return
	}
	private := session.Private(ctx, resp.Private, &resp.Diagnostics)
	plan := r.planChange
	if req.Plan.Raw.IsNull() {
		plan = r.planDestroy
	}
	err := plan(ctx, req, resp, private)
	resp.Diagnostics.Append(session.Explain(err)...)
}

func (r *jobResource) planDestroy(
	ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse, private record.Private,
) error {
	prior, err := deploy.RecordedPrior(r.stateOf(decode(ctx, req.State.Raw, &resp.Diagnostics)), private)
	if err != nil {
		return err
	}
	resp.Diagnostics.Append(r.NotePlan(private, r.deployer.DestroyIntents(ctx, prior)...)...)
	if prior.Deregister {
		resp.Diagnostics.Append(r.warnOfChildren(ctx, prior)...)
	}
	return nil
}

func (s *Shared) warnOfChildren(ctx context.Context, prior deploy.Prior) diag.Diagnostics {
	if s.Phase() == phase.Apply {
		return nil
	}
	return session.Warnings(s.deployer.ChildrenNotice(ctx, prior))
}

// planChange is for a create or an update.
func (r *jobResource) planChange(
	ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse, private record.Private,
) error {
	mayDefer := req.ClientCapabilities.DeferralAllowed
	resp.Deferred = r.DeferIfUnknown(mayDefer)
	values := plannedValues{
		jobModel: decode(ctx, req.Plan.Raw, &resp.Diagnostics),
		config:   decode(ctx, req.Config.Raw, &resp.Diagnostics),
		state:    decode(ctx, req.State.Raw, &resp.Diagnostics),
	}
	var prior *deploy.Prior
	if !req.State.Raw.IsNull() {
		held, err := deploy.PriorOf(r.stateOf(values.state), private)
		if err != nil {
			return err
		}
		prior = &held
	}
	inputs, err := deploy.PlannedInputs(r.plannedArgumentsOf(values.config), prior, r.PhaseOfPlan(private, mayDefer))
	if err != nil {
		return err
	}

	facts := deploy.Facts{Readings: inputs.ReadJobspecs(), AppliedSecrets: private.WriteOnly(deploy.SecretsArgument)}
	facts.Preview, err = r.preview(ctx, inputs, &resp.Diagnostics)
	if err != nil {
		return err
	}

	plan := inputs.Plan(facts)
	if plan.Refusal != nil {
		return plan.Refusal
	}

	// Terraform drops the warnings of a replacement's second call, so those must not count as given.
	if isSecondCall := prior == nil && private.HasHolder(); !isSecondCall {
		resp.Diagnostics.Append(session.Warnings(r.News(plan.Warnings...)...)...)
	}
	if plan.StopsPrior {
		resp.Diagnostics.Append(r.warnOfChildren(ctx, inputs.StoppedPrior(plan))...)
	}
	values.follow(ctx, inputs, plan)
	resp.Diagnostics.Append(values.encode(ctx, &resp.Plan.Raw)...)
	if plan.Action == deploy.PlanReplace {
		resp.RequiresReplace.Append(path.Root(plan.ReplacedBy))
	}
	return r.announce(ctx, inputs, plan, private, &resp.Diagnostics)
}

// preview is nil if the plan asks nothing of Nomad, or may go on without its answer.
func (s *Shared) preview(ctx context.Context, inputs deploy.Inputs, diagnostics *diag.Diagnostics) (*deploy.Preview, error) {
	question := inputs.Question()
	if !question.Parse {
		return nil, nil
	}
	preview, err := s.deployer.Preview(ctx, inputs, question)
	switch {
	case errors.Is(err, cluster.ErrUnknown), question.Optional && s.Postpones(err):
		diagnostics.Append(s.WarnUnreachable(err)...)
		return nil, nil
	case question.Optional && errors.Is(err, deploy.ErrUnchecked):
		diagnostics.Append(session.Warnings(s.News(inputs.UnparsedNotice())...)...)
		return nil, nil
	}
	return preview, err
}

// announce tells the other resources of the plan, and the delete of a replacement. It fails a plan that conflicts with them.
func (s *Shared) announce(
	ctx context.Context, inputs deploy.Inputs, plan deploy.Plan, private record.Private, diagnostics *diag.Diagnostics,
) error {
	if inputs.Prior != nil {
		diagnostics.Append(s.notePlanOfHeld(inputs, plan, private)...)
		return s.admitCreate(ctx, inputs, plan, diagnostics)
	}
	replaces := private.HasHolder()
	diagnostics.Append(s.NotePlannedCreate(private, typeName, plan.Intents...)...)
	var overwrite error
	if !replaces {
		overwrite = s.admitCreate(ctx, inputs, plan, diagnostics)
	}
	return errors.Join(overwrite, s.deployer.PlanReplacement(inputs, plan, private))
}

func (s *Shared) notePlanOfHeld(inputs deploy.Inputs, plan deploy.Plan, private record.Private) diag.Diagnostics {
	diagnostics := s.NotePlan(private, plan.Intents...)
	if plan.Action == deploy.PlanCheck {
		diagnostics.Append(s.NoteCheckOnly(inputs.Prior.Sight)...)
	}
	return diagnostics
}

// admitCreate leaves it to the apply if Nomad does not answer. A conflict in the ledger is the better explanation, and comes alone.
func (s *Shared) admitCreate(ctx context.Context, inputs deploy.Inputs, plan deploy.Plan, diagnostics *diag.Diagnostics) error {
	if diagnostics.HasError() {
		return nil
	}
	err := s.deployer.AdmitCreate(ctx, inputs, plan)
	if s.Postpones(err) {
		diagnostics.Append(s.WarnUnreachable(err)...)
		return nil
	}
	return err
}
