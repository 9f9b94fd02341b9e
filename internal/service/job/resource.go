package job

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/generic"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/deploy"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/ledger"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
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
	return generic.AdoptState(typeName)
}

func (r *jobResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	defer finish(&resp.Diagnostics, &req.State.Raw)
	state := decode(ctx, respelled(req.State.Raw), &resp.Diagnostics)
	if resp.Diagnostics.HasError() {
		return
	}
	remembered, err := session.ReadPrivate[deploy.Record](ctx, req.Private, recordKey)
	if resp.Diagnostics.Append(session.Explain(err)...); resp.Diagnostics.HasError() {
		return
	}
	// State from an older official provider lacks some.
	state.defaultedSwitches = state.withDefaults()
	state.Changes, state.ReplacementWarning = tfvalue.ListValue(nil), types.StringValue(replacementWarning)
	resp.Diagnostics.Append(state.refreshFiles(ctx, resp.Private, &remembered)...)
	remembered = state.withFiniteness(remembered)
	// Only the state of an import lacks the index.
	remembered.Imported = state.ModifyIndex.IsNull()
	r.Refresh(ctx, req, resp, func(client cluster.Client) error {
		if state.isVacant() {
			return nil
		}
		if listing, unchanged := r.listedUnchanged(ctx, client, state, remembered); unchanged {
			state.Status, state.StatusDescription = types.StringValue(listing.Status), types.StringValue(listing.StatusDescription)
			state.Stable = types.BoolValue(listing.Stable)
			return nil
		}
		status, err := deploy.Refresh(ctx, client, state.key(), remembered, r.settings(state, 0))
		if err == nil {
			err = state.readAllocationIDs(ctx, client)
		}
		if err == nil {
			state.setStatus(status)
			remembered = status.Record
		}
		return err
	})
	remembered.Seen.BesideFallback = r.fellBack.Load()
	resp.Diagnostics.Append(r.noteRefreshed(ctx, resp.Private, state.key(), remembered)...)
	resp.Diagnostics.Append(session.WritePrivate(ctx, resp.Private, recordKey, remembered)...)
	resp.Diagnostics.Append(state.encode(ctx, &resp.State.Raw)...)
	resp.Diagnostics.Append(resp.Identity.Set(ctx, identityOf(state.key()))...)
}

func (r *jobResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	if config := decode(ctx, req.Config.Raw, &resp.Diagnostics); !resp.Diagnostics.HasError() {
		r.create(ctx, config, req.Plan.Raw, session.OutcomeOfCreate(resp))
	}
}

func (r *jobResource) create(ctx context.Context, config jobModel, plan tftypes.Value, out session.Outcome) {
	defer finish(out.Diagnostics, &plan, &out.State.Raw)
	inputs, err := r.createRequest(ctx, config)
	if err == nil {
		err = r.startOrResume(ctx, config, inputs, plan, out)
	}
	switch {
	case err == nil, out.State.Raw.IsNull(), decode(ctx, out.State.Raw, out.Diagnostics).isVacant():
		out.Diagnostics.Append(session.Explain(err)...)
	case inputs.RunOnce:
		out.Diagnostics.Append(session.ExplainWith(err, runOnceTaintAdvice)...)
	default:
		out.Diagnostics.Append(session.ExplainWith(err, taintAdvice)...)
	}
}

func (r *jobResource) startOrResume(ctx context.Context, config jobModel, inputs deploy.Inputs, plan tftypes.Value, out session.Outcome) error {
	run, resumes := r.takeInterrupted(inputs)
	if !resumes {
		return r.apply(ctx, config, inputs, plan, out)
	}
	inputs.Prior, out.State.Raw = &run.prior, run.raw
	inputs = inputs.WithDefaults()
	inputs.Prior.SameSource, inputs.Prior.Drifted = sameSource(config, run.state, inputs.Spec, run.prior.Record.Source), true
	inputs.Restart = triggersRestart(run.state.RestartTriggers, config.RestartTriggers)
	// After a refusal the state is as it was before the delete.
	out.Diagnostics.Append(session.WritePrivate(ctx, out.Private, recordKey, run.prior.Record)...)
	out.Diagnostics.Append(out.Identity.Set(ctx, identityOf(run.prior.Key))...)
	return r.apply(ctx, config, inputs, plan, out)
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
	inputs, err := r.updateRequest(ctx, plan.completedBy(config), state, req.Private)
	switch {
	case err != nil:
	case inputs.Prior.Vacant:
		err = r.apply(ctx, config, r.deployer(ctx, ledger.Holder{}).AsCreate(inputs), req.Plan.Raw, session.OutcomeOfUpdate(resp))
	case inputs.NeedsNoRequest():
		holder := session.HolderOf(ctx, req.Private)
		r.Ledger.Claim(holder, deploy.Thing(state.key()))
		resp.Diagnostics.Append(session.WriteHolder(ctx, resp.Private, holder.Unmarked())...)
		resp.State.Raw = tfvalue.AsPlanned(req.Plan.Raw, req.State.Raw)
		inputs.Prior.Record.FilesSeen = nil
		resp.Diagnostics.Append(session.WritePrivate(ctx, resp.Private, recordKey, inputs.Prior.Record)...)
	default:
		err = r.apply(ctx, config, inputs, req.Plan.Raw, session.OutcomeOfUpdate(resp))
	}
	resp.Diagnostics.Append(session.Explain(err)...)
}

// apply leaves the state as it is unless Nomad has taken the job.
func (r *jobResource) apply(ctx context.Context, config jobModel, inputs deploy.Inputs, plan tftypes.Value, out session.Outcome) error {
	if inputs.Spec == nil || !inputs.Spec.Complete {
		return errors.New("the jobspec or one of its variables is still unknown at apply")
	}
	if planned := decode(ctx, plan, out.Diagnostics).Files; tfvalue.IsSet(planned) {
		if changed := deploy.ChangedFiles(tfvalue.StringMap(planned), inputs.Spec.Files, true); len(changed) > 0 {
			return deploy.FilesChanged(changed)
		}
	}
	result, err := r.deployer(ctx, session.HolderOf(ctx, out.Private)).Apply(ctx, inputs)
	out.Warn(result.Notices...)
	if result.Vacant != nil {
		keepVacant(ctx, *result.Vacant, result.Carried, plan, out)
		return err
	}
	if result.Status == nil {
		if inputs.Prior != nil {
			remembered := inputs.Prior.Record
			remembered.Carried, remembered.FilesSeen = remembered.Carried.AtLeast(result.Carried), nil
			// The secret may have reached Nomad, and the next refresh must not copy it back.
			remembered.Source.Secret = remembered.Source.Secret || inputs.Spec.Secret
			out.Diagnostics.Append(session.WritePrivate(ctx, out.Private, recordKey, remembered)...)
		}
		return err
	}

	out.Diagnostics.Append(session.WriteHolder(ctx, out.Private, result.NextHolder)...)
	var kept tftypes.Value
	if result.Status.Untouched {
		kept = out.State.Raw
	}
	out.State.Raw = tfvalue.AsPlanned(plan, kept)
	actual := decode(ctx, out.State.Raw, out.Diagnostics)
	actual.setStatus(*result.Status)
	actual.Files, actual.ReplacementWarning = tfvalue.MapValue(inputs.Spec.Files), types.StringValue(replacementWarning)
	if idsErr := actual.readAllocationIDs(ctx, r.Cluster.ForPlan()); idsErr != nil {
		out.Warn(notice.New("The allocations could not be listed", "%s The next refresh fills in allocation_ids.", session.Sentence(idsErr.Error())))
	}
	out.Diagnostics.Append(actual.encode(ctx, &out.State.Raw)...)
	out.Diagnostics.Append(out.Identity.Set(ctx, identityOf(actual.key()))...)
	if actual.hcl2.VarsWO = config.hcl2.VarsWO; !result.Status.Untouched {
		out.Diagnostics.Append(generic.NoteWriteOnly(ctx, out.Private, varsWOName, config.secretVariables())...)
	}
	out.Diagnostics.Append(actual.writeMemo(ctx, out.Private, inputs.Spec)...)
	remembered := result.Status.Record
	if live := out.State.Raw; err == nil {
		out.State.Raw = tfvalue.AsPlanned(plan, live)
		remembered.Stale = !out.State.Raw.Equal(live)
	}
	out.Diagnostics.Append(session.WritePrivate(ctx, out.Private, recordKey, remembered)...)
	out.Diagnostics.Append(session.ClearBlind(ctx, out.Private)...)
	return err
}

// keepVacant saves a state without a job, since nothing else is left to hold the counts.
func keepVacant(ctx context.Context, key stored.Key, counts stored.Counts, plan tftypes.Value, out session.Outcome) {
	out.State.Raw = tfvalue.AsPlanned(plan, tftypes.Value{})
	state := decode(ctx, out.State.Raw, out.Diagnostics)
	state.setJob(counts.StandIn(key), true)
	state.Drift = tfvalue.ListValue([]string{deploy.DriftVacant})
	out.Diagnostics.Append(state.encode(ctx, &out.State.Raw)...)
	out.Diagnostics.Append(out.Identity.Set(ctx, identityOf(key))...)
}
