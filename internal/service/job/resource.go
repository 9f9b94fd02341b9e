package job

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/deploy"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/lifecycle"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
)

const taintAdvice = "The job is in state and marked as tainted, so the next apply would stop it and register it anew. " +
	`To keep it and only try the rollout again, run "terraform untaint" (or "tofu untaint") with this resource's address first.`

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
	state := decode(ctx, req.State, &resp.Diagnostics)
	if resp.Diagnostics.HasError() {
		return
	}
	// State from an older official provider lacks some.
	state.defaultedSwitches = state.withDefaults()
	r.Refresh(ctx, req, resp, func(client cluster.Client) error {
		record, err := lifecycle.ReadPrivate[deploy.Record](ctx, req.Private, recordKey)
		if err != nil {
			return err
		}
		if listing, unchanged := r.listedUnchanged(ctx, client, state, record); unchanged {
			state.Status, state.StatusDescription = types.StringValue(listing.Status), types.StringValue(listing.StatusDescription)
			state.Stable = types.BoolValue(listing.Stable)
			return nil
		}
		if !record.Source.Known {
			// A jobspec that does not load is reported by the plan.
			if spec, _ := state.loadJobspec(); spec != nil {
				record.Source = deploy.SourceOf(spec)
			}
		}
		status, err := deploy.Refresh(ctx, client, state.key(), record, r.settings(state, 0))
		if err == nil {
			err = state.readAllocationIDs(ctx, client)
		}
		if err == nil {
			state.setStatus(status)
			resp.Diagnostics.Append(lifecycle.WritePrivate(ctx, resp.Private, recordKey, status.Record)...)
		}
		return err
	})
	resp.Diagnostics.Append(resp.State.Set(ctx, state)...)
	resp.Diagnostics.Append(resp.Identity.Set(ctx, identityOf(state.key()))...)
}

func (r *jobResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	config := decode(ctx, req.Config, &resp.Diagnostics)
	if resp.Diagnostics.HasError() {
		return
	}
	request, err := r.createRequest(ctx, config)
	if err == nil {
		err = r.apply(ctx, request, req.Plan, lifecycle.OutcomeOfCreate(resp))
	}
	if resp.State.Raw.IsNull() {
		resp.Diagnostics.Append(lifecycle.Explain(err)...)
	} else {
		resp.Diagnostics.Append(lifecycle.ExplainWith(err, taintAdvice)...)
	}
}

func (r *jobResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	config, state := decode(ctx, req.Config, &resp.Diagnostics), decode(ctx, req.State, &resp.Diagnostics)
	plan := decode(ctx, req.Plan, &resp.Diagnostics)
	if resp.Diagnostics.HasError() {
		return
	}
	resp.Diagnostics.Append(resp.Identity.Set(ctx, identityOf(state.key()))...)
	request, err := r.updateRequest(ctx, plan.completedBy(config), state, req.Private)
	switch {
	case err != nil:
	case request.Idle():
		resp.State.Raw = lifecycle.AsPlanned(req.Plan.Raw, req.State.Raw)
	default:
		err = r.apply(ctx, request, req.Plan, lifecycle.OutcomeOfUpdate(resp))
	}
	resp.Diagnostics.Append(lifecycle.Explain(err)...)
}

// apply leaves the state as it is unless Nomad has taken the job.
func (r *jobResource) apply(ctx context.Context, request deploy.Request, plan tfsdk.Plan, out lifecycle.Outcome) error {
	if request.Spec == nil || !request.Spec.Complete {
		return errors.New("the jobspec or one of its variables is still unknown at apply")
	}
	result, err := r.deployer(ctx).Apply(ctx, request)
	out.Warn(result.Notices...)
	if result.Status == nil {
		if request.Prior != nil && request.Spec.Secret {
			// The secret may have reached Nomad, and the next refresh must not copy it back.
			record := request.Prior.Record
			record.Source.Secret = true
			out.Diagnostics.Append(lifecycle.WritePrivate(ctx, out.Private, recordKey, record)...)
		}
		return err
	}

	var kept tftypes.Value
	if result.Status.Untouched {
		kept = out.State.Raw
	}
	out.State.Raw = lifecycle.AsPlanned(plan.Raw, kept)
	actual := decode(ctx, out.State, out.Diagnostics)
	actual.setStatus(*result.Status)
	if idsErr := actual.readAllocationIDs(ctx, r.Cluster.ForPlan()); idsErr != nil {
		out.Warn(notice.New("The allocations could not be listed", "%s The next refresh fills in allocation_ids.", lifecycle.Sentence(idsErr.Error())))
	}
	out.Diagnostics.Append(out.State.Set(ctx, actual)...)
	out.Diagnostics.Append(out.Identity.Set(ctx, identityOf(actual.key()))...)
	record := result.Status.Record
	if live := out.State.Raw; err == nil {
		out.State.Raw = lifecycle.AsPlanned(plan.Raw, live)
		record.Stale = !out.State.Raw.Equal(live)
	}
	out.Diagnostics.Append(lifecycle.WritePrivate(ctx, out.Private, recordKey, record)...)
	out.Diagnostics.Append(lifecycle.ClearBlind(ctx, out.Private)...)
	return err
}

func (r *jobResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	state := decode(ctx, req.State, &resp.Diagnostics)
	if resp.Diagnostics.HasError() || !state.withDefaults().DeregisterOnDestroy.ValueBool() {
		return
	}
	record, err := lifecycle.ReadPrivate[deploy.Record](ctx, req.Private, recordKey)
	if err == nil {
		timeout, _ := state.Timeouts.Delete(ctx, 0) // The schema has validated it.
		var notices []*notice.Notice
		notices, err = r.deployer(ctx).Destroy(ctx, state.key(), record, r.settings(state, timeout))
		resp.Diagnostics.Append(lifecycle.Warnings(notices...)...)
	}
	resp.Diagnostics.Append(r.ExplainDelete(state.key().String(), err)...)
}
