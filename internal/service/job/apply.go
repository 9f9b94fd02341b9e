package job

import (
	"cmp"
	"context"
	"math"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/deploy"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/spec"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

const (
	taintAdvice = "The job is in state and marked as tainted, so the next apply would stop it and register it anew. " +
		`To keep it and only try the rollout again, run "terraform untaint" (or "tofu untaint") with this resource's address first.`
	runOnceTaintAdvice = "The job is in state and marked as tainted, so the next plan shows a replacement. " +
		"That waits for a run that is still going, and starts another only after one that has failed."
)

func (r *jobResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	defer finish(&resp.Diagnostics, &req.Plan.Raw, &resp.State.Raw)
	config, plan := decode(ctx, req.Config.Raw, &resp.Diagnostics), decode(ctx, req.Plan.Raw, &resp.Diagnostics)
	if resp.Diagnostics.HasError() {
		return
	}
	out := session.OutcomeOfCreate(ctx, resp)
	arguments := r.argumentsOf(config)
	arguments.Timeout, arguments.ReadingOf = timeoutOf(ctx, config.Timeouts.Create), plan.readingOf()
	inputs, err := deploy.InputsOf(arguments, nil, r.Phase())
	if err == nil {
		_, err = r.apply(ctx, inputs, req.Plan.Raw, filesIn(plan), out)
	}
	switch {
	case err == nil, resp.State.Raw.IsNull(), r.stateOf(decode(ctx, resp.State.Raw, &resp.Diagnostics)).IsVacant():
		resp.Diagnostics.Append(session.Explain(err)...)
	case inputs.RunOnce:
		resp.Diagnostics.Append(session.ExplainWith(err, runOnceTaintAdvice)...)
	default:
		resp.Diagnostics.Append(session.ExplainWith(err, taintAdvice)...)
	}
}

func (r *jobResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	defer finish(&resp.Diagnostics, &req.Plan.Raw, &req.State.Raw)
	config, plan := decode(ctx, req.Config.Raw, &resp.Diagnostics), decode(ctx, req.Plan.Raw, &resp.Diagnostics)
	state := decode(ctx, req.State.Raw, &resp.Diagnostics)
	if resp.Diagnostics.HasError() {
		return
	}
	out := session.OutcomeOfUpdate(ctx, resp)
	out.Private.MarkRefresh(false)
	resp.Diagnostics.Append(resp.Identity.Set(ctx, identityOf(state.key()))...)

	arguments := r.argumentsOf(plan.completedBy(config))
	arguments.Timeout, arguments.ReadingOf = timeoutOf(ctx, plan.Timeouts.Update), plan.readingOf()
	prior, recordErr := deploy.PriorOf(r.stateOf(state), out.Private)
	inputs, jobspecErr := deploy.InputsOf(arguments, &prior, r.Phase())
	err := cmp.Or(jobspecErr, recordErr)
	var deployed bool
	if err == nil {
		deployed, err = r.apply(ctx, inputs, req.Plan.Raw, filesIn(plan), out)
	}
	showsOtherMeta := !plan.shownMeta().Equal(state.shownMeta()) && !tfvalue.MembersOf(req.Plan.Raw)["task_groups"].IsFullyKnown()
	if err == nil && showsOtherMeta && !deployed {
		r.readShownMeta(ctx, out)
	}
	resp.Diagnostics.Append(session.Explain(err)...)
}

// completedBy adds what a plan does not hold: write-only values, a cosmetic edit of the jobspec, and that a false is omitted.
// The rest must come from the plan, because the configuration of an apply is without ignore_changes.
func (m jobModel) completedBy(config jobModel) jobModel {
	if len(m.HCL2.Elements()) > 0 {
		m.hcl2.VarsWO = config.hcl2.VarsWO
	}
	// A mark says that the jobspec is ignored, and has to stay.
	if text := m.Jobspec.ValueString(); spec.Unmarked(text) == text && spec.SameButForLayout(config.Jobspec.ValueString(), text) {
		m.Jobspec = config.Jobspec
	}
	if config.PreserveCounts.IsNull() && !m.PreserveCounts.ValueBool() {
		m.PreserveCounts = config.PreserveCounts
	}
	return m
}

// timeoutOf is 0 only for a time-out that is not set.
func timeoutOf(ctx context.Context, get func(context.Context, time.Duration) (time.Duration, diag.Diagnostics)) time.Duration {
	const unset = time.Duration(math.MinInt64)
	timeout, _ := get(ctx, unset) // The schema has validated it.
	if timeout == unset {
		return 0
	}
	return max(timeout, time.Nanosecond)
}

// apply reports whether the state is now that of a job which it has deployed.
func (s *Shared) apply(
	ctx context.Context, inputs deploy.Inputs, plan tftypes.Value, files map[string]string, out session.Outcome,
) (deployed bool, err error) {
	s.endPlan()
	result, err := s.deployer.Apply(ctx, inputs, files, out.Private)
	if resumed := result.Resumed; resumed != nil {
		out.State.Raw, _ = tfprotov6.DynamicValue{MsgPack: resumed.EncodedState}.Unmarshal(resourceType()) // Delete has encoded it.
		out.Diagnostics.Append(out.Identity.Set(ctx, identityOf(resumed.Key))...)
	}
	out.Warn(s.News(result.Notices...)...)
	switch {
	case result.Unasked:
		out.State.Raw = tfvalue.AsPlanned(plan, out.State.Raw)
	case result.Vacant != nil:
		saveVacant(ctx, result.Vacant, plan, out)
	case result.Status != nil:
		s.saveStatus(ctx, *result.Status, inputs.Spec.Files, plan, out)
		if err == nil {
			keepPlannedValues(result.Status.Record, plan, out)
		}
	}
	return result.Status != nil && !result.Status.Untouched, err
}

// saveStatus stores the live values. After a failure they stay, so that what did not hold is in the next plan.
func (s *Shared) saveStatus(ctx context.Context, status deploy.Status, files map[string]string, plan tftypes.Value, out session.Outcome) {
	var kept tftypes.Value
	if status.Untouched {
		kept = out.State.Raw
	}
	state := decode(ctx, tfvalue.AsPlanned(plan, kept), out.Diagnostics)
	state.setStatus(status)
	state.Files, state.ReplacementWarning = tfvalue.MapValue(files), types.StringValue(replacementWarning)
	if err := state.readAllocationIDs(ctx, s.Cluster.ForPlan()); err != nil {
		out.Warn(notice.New("The allocations could not be listed", "%s The next refresh fills in allocation_ids.",
			notice.Sentence(err.Error())))
	}
	save(ctx, state, out)
}

// keepPlannedValues is for an apply that has succeeded, which Terraform holds to each value that its plan knew.
func keepPlannedValues(remembered record.OfJob, plan tftypes.Value, out session.Outcome) {
	live := out.State.Raw
	out.State.Raw = tfvalue.AsPlanned(plan, live)
	if !out.State.Raw.Equal(live) {
		remembered.Stale = true
		out.Private.SetJob(remembered)
	}
}

// saveVacant saves a state without a job, since nothing else is left to hold the counts.
func saveVacant(ctx context.Context, standIn *stored.Job, plan tftypes.Value, out session.Outcome) {
	state := decode(ctx, tfvalue.WithoutUnknowns(plan), out.Diagnostics)
	state.setJob(standIn, exposure{hasSecrets: true})
	state.Drift = tfvalue.ListValue(record.Drift{Vacant: true}.Lines())
	save(ctx, state, out)
}

func save(ctx context.Context, state jobModel, out session.Outcome) {
	out.Diagnostics.Append(state.encode(ctx, &out.State.Raw)...)
	out.Diagnostics.Append(out.Identity.Set(ctx, identityOf(state.key()))...)
}
