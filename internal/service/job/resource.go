package job

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/deploy"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/ledger"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/lifecycle"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
)

const taintAdvice = "The job is in state and marked as tainted, so the next apply would stop it and register it anew. " +
	`To keep it and only try the rollout again, run "terraform untaint" (or "tofu untaint") with this resource's address first.`

const runOnceTaintAdvice = "The job is in state and marked as tainted, so the next plan shows a replacement. " +
	"That waits for a run that is still going, and starts another only after one that has failed."

// Resource is nomad_job.
func Resource() resource.Resource { return &jobResource{} }

// jobResource has no session until the provider is configured.
type jobResource struct{ *Session }

var _ interface {
	resource.ResourceWithConfigure
	resource.ResourceWithIdentity
	resource.ResourceWithImportState
	resource.ResourceWithModifyPlan
	resource.ResourceWithMoveState
	resource.ResourceWithValidateConfig
} = &jobResource{}

func (r *jobResource) Configure(_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	if data, ok := req.ProviderData.(ProviderData); ok {
		r.Session = data.JobSession()
	}
}

func (*jobResource) MoveState(context.Context) []resource.StateMover {
	return lifecycle.AdoptState(typeName)
}

func (r *jobResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	defer finish(&resp.Diagnostics, &req.State.Raw)
	state := decode(ctx, respelled(req.State.Raw), &resp.Diagnostics)
	if resp.Diagnostics.HasError() {
		return
	}
	record, err := lifecycle.ReadPrivate[deploy.Record](ctx, req.Private, recordKey)
	if resp.Diagnostics.Append(lifecycle.Explain(err)...); resp.Diagnostics.HasError() {
		return
	}
	// State from an older official provider lacks some.
	state.defaultedSwitches = state.withDefaults()
	state.Changes, state.ReplacementWarning = lifecycle.ListValue(nil), types.StringValue(replacementWarning)
	resp.Diagnostics.Append(state.refreshFiles(ctx, resp.Private, &record)...)
	record = state.withFiniteness(record)
	// Only the state of an import lacks the index.
	record.Imported = state.ModifyIndex.IsNull()
	r.Refresh(ctx, req, resp, func(client cluster.Client) error {
		if state.isVacant() {
			return nil
		}
		if listing, unchanged := r.listedUnchanged(ctx, client, state, record); unchanged {
			state.Status, state.StatusDescription = types.StringValue(listing.Status), types.StringValue(listing.StatusDescription)
			state.Stable = types.BoolValue(listing.Stable)
			return nil
		}
		status, err := deploy.Refresh(ctx, client, state.key(), record, r.settings(state, 0))
		if err == nil {
			err = state.readAllocationIDs(ctx, client)
		}
		if err == nil {
			state.setStatus(status)
			record = status.Record
		}
		return err
	})
	record.Seen.BesideFallback = r.fellBack.Load()
	resp.Diagnostics.Append(r.noteRefreshed(ctx, resp.Private, state.key(), record)...)
	resp.Diagnostics.Append(lifecycle.WritePrivate(ctx, resp.Private, recordKey, record)...)
	resp.Diagnostics.Append(state.encode(ctx, &resp.State.Raw)...)
	resp.Diagnostics.Append(resp.Identity.Set(ctx, identityOf(state.key()))...)
}

func (r *jobResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	if config := decode(ctx, req.Config.Raw, &resp.Diagnostics); !resp.Diagnostics.HasError() {
		r.create(ctx, config, req.Plan.Raw, lifecycle.OutcomeOfCreate(resp))
	}
}

func (r *jobResource) create(ctx context.Context, config model, plan tftypes.Value, out lifecycle.Outcome) {
	defer finish(out.Diagnostics, &plan, &out.State.Raw)
	request, err := r.createRequest(ctx, config)
	if err == nil {
		err = r.startOrResume(ctx, config, request, plan, out)
	}
	switch {
	case err == nil, out.State.Raw.IsNull(), decode(ctx, out.State.Raw, out.Diagnostics).isVacant():
		out.Diagnostics.Append(lifecycle.Explain(err)...)
	case request.RunOnce:
		out.Diagnostics.Append(lifecycle.ExplainWith(err, runOnceTaintAdvice)...)
	default:
		out.Diagnostics.Append(lifecycle.ExplainWith(err, taintAdvice)...)
	}
}

func (r *jobResource) startOrResume(ctx context.Context, config model, request deploy.Request, plan tftypes.Value, out lifecycle.Outcome) error {
	run, resumes := r.takeInterrupted(request)
	if !resumes {
		return r.apply(ctx, config, request, plan, out)
	}
	request.Prior, out.State.Raw = &run.prior, run.raw
	request = request.WithDefaults()
	request.Prior.SameSource, request.Prior.Drifted = sameSource(config, run.state, request.Spec, run.prior.Record.Source), true
	request.Restart = triggersRestart(run.state.RestartTriggers, config.RestartTriggers)
	// After a refusal the state is as it was before the delete.
	out.Diagnostics.Append(lifecycle.WritePrivate(ctx, out.Private, recordKey, run.prior.Record)...)
	out.Diagnostics.Append(out.Identity.Set(ctx, identityOf(run.prior.Key))...)
	return r.apply(ctx, config, request, plan, out)
}

func (r *jobResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	defer finish(&resp.Diagnostics, &req.Plan.Raw, &req.State.Raw)
	config, state := decode(ctx, req.Config.Raw, &resp.Diagnostics), decode(ctx, req.State.Raw, &resp.Diagnostics)
	plan := decode(ctx, req.Plan.Raw, &resp.Diagnostics)
	if resp.Diagnostics.HasError() {
		return
	}
	resp.Diagnostics.Append(resp.Identity.Set(ctx, identityOf(state.key()))...)
	resp.Diagnostics.Append(resp.Private.SetKey(ctx, refreshedKey, nil)...)
	request, err := r.updateRequest(ctx, plan.completedBy(config), state, req.Private)
	switch {
	case err != nil:
	case request.Prior.Vacant:
		err = r.apply(ctx, config, r.deployer(ctx, ledger.Holder{}).AsCreate(request), req.Plan.Raw, lifecycle.OutcomeOfUpdate(resp))
	case request.Idle():
		holder := lifecycle.HolderOf(ctx, req.Private)
		r.Ledger.Claim(holder, deploy.Thing(state.key()))
		resp.Diagnostics.Append(lifecycle.WriteHolder(ctx, resp.Private, holder.Unmarked())...)
		resp.State.Raw = lifecycle.AsPlanned(req.Plan.Raw, req.State.Raw)
		request.Prior.Record.FilesSeen = nil
		resp.Diagnostics.Append(lifecycle.WritePrivate(ctx, resp.Private, recordKey, request.Prior.Record)...)
	default:
		err = r.apply(ctx, config, request, req.Plan.Raw, lifecycle.OutcomeOfUpdate(resp))
	}
	resp.Diagnostics.Append(lifecycle.Explain(err)...)
}

// apply leaves the state as it is unless Nomad has taken the job.
func (r *jobResource) apply(ctx context.Context, config model, request deploy.Request, plan tftypes.Value, out lifecycle.Outcome) error {
	if request.Spec == nil || !request.Spec.Complete {
		return errors.New("the jobspec or one of its variables is still unknown at apply")
	}
	if planned := decode(ctx, plan, out.Diagnostics).Files; lifecycle.IsSet(planned) {
		if changed := deploy.ChangedFiles(lifecycle.StringMap(planned), request.Spec.Files, true); len(changed) > 0 {
			return deploy.FilesChanged(changed)
		}
	}
	result, err := r.deployer(ctx, lifecycle.HolderOf(ctx, out.Private)).Apply(ctx, request)
	out.Warn(result.Notices...)
	if result.Vacant != nil {
		keepVacant(ctx, *result.Vacant, result.Carried, plan, out)
		return err
	}
	if result.Status == nil {
		if request.Prior != nil {
			record := request.Prior.Record
			record.Carried, record.FilesSeen = record.Carried.AtLeast(result.Carried), nil
			// The secret may have reached Nomad, and the next refresh must not copy it back.
			record.Source.Secret = record.Source.Secret || request.Spec.Secret
			out.Diagnostics.Append(lifecycle.WritePrivate(ctx, out.Private, recordKey, record)...)
		}
		return err
	}

	out.Diagnostics.Append(lifecycle.WriteHolder(ctx, out.Private, result.NextHolder)...)
	var kept tftypes.Value
	if result.Status.Untouched {
		kept = out.State.Raw
	}
	out.State.Raw = lifecycle.AsPlanned(plan, kept)
	actual := decode(ctx, out.State.Raw, out.Diagnostics)
	actual.setStatus(*result.Status)
	actual.Files, actual.ReplacementWarning = lifecycle.MapValue(request.Spec.Files), types.StringValue(replacementWarning)
	if idsErr := actual.readAllocationIDs(ctx, r.Cluster.ForPlan()); idsErr != nil {
		out.Warn(notice.New("The allocations could not be listed", "%s The next refresh fills in allocation_ids.", lifecycle.Sentence(idsErr.Error())))
	}
	out.Diagnostics.Append(actual.encode(ctx, &out.State.Raw)...)
	out.Diagnostics.Append(out.Identity.Set(ctx, identityOf(actual.key()))...)
	if actual.hcl2.VarsWO = config.hcl2.VarsWO; !result.Status.Untouched {
		out.Diagnostics.Append(lifecycle.NoteWriteOnly(ctx, out.Private, varsWOName, config.secretVariables())...)
	}
	out.Diagnostics.Append(actual.writeMemo(ctx, out.Private, request.Spec)...)
	record := result.Status.Record
	if live := out.State.Raw; err == nil {
		out.State.Raw = lifecycle.AsPlanned(plan, live)
		record.Stale = !out.State.Raw.Equal(live)
	}
	out.Diagnostics.Append(lifecycle.WritePrivate(ctx, out.Private, recordKey, record)...)
	out.Diagnostics.Append(lifecycle.ClearBlind(ctx, out.Private)...)
	return err
}

// keepVacant saves a state without a job, since nothing else is left to hold the counts.
func keepVacant(ctx context.Context, key job.Key, counts job.Counts, plan tftypes.Value, out lifecycle.Outcome) {
	out.State.Raw = lifecycle.AsPlanned(plan, tftypes.Value{})
	state := decode(ctx, out.State.Raw, out.Diagnostics)
	state.setJob(counts.StandIn(key), true)
	state.Drift = lifecycle.ListValue([]string{deploy.DriftVacant})
	out.Diagnostics.Append(state.encode(ctx, &out.State.Raw)...)
	out.Diagnostics.Append(out.Identity.Set(ctx, identityOf(key))...)
}
