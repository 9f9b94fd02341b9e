package provider

import (
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/deploy"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job"
)

const taintAdvice = "\n\nThe job is in state and marked as tainted, so the next apply would stop it and register it anew. " +
	`To keep it and only try the rollout again, run "terraform untaint" (or "tofu untaint") with this resource's address first.`

type jobResource struct{ connectedResource }

func (*jobResource) MoveState(context.Context) []resource.StateMover { return adoptState(jobTypeName) }

func (r *jobResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	state := attributesOf(req.State.Raw)
	for name, value := range jobDefaults {
		// State from an older official provider lacks some.
		if !state.has(name) {
			state.set(name, value)
		}
	}
	r.refresh(ctx, req, resp, func(client cluster.Client) error {
		record, err := readRecord(ctx, req.Private)
		if err != nil {
			return err
		}
		if listing, unchanged := r.listedUnchanged(ctx, client, state, record); unchanged {
			for name, value := range listedFacts(listing) {
				state.set(name, value)
			}
			return nil
		}
		if !record.Source.Known {
			// A jobspec that does not load is reported by the plan.
			if spec, _ := loadJobspec(state); spec != nil {
				record.Source = deploy.SourceOf(spec)
			}
		}
		status, err := deploy.Refresh(ctx, client, jobKey(state), record, r.jobSettings(state, "update"))
		if err == nil {
			err = setAllocationIDs(ctx, client, state, jobKey(state))
		}
		if err == nil {
			setStatus(ctx, state, status)
			resp.Diagnostics.Append(writeRecord(ctx, resp.Private, status.Record)...)
		}
		return err
	})
	resp.State.Raw = state.object(req.State.Raw)
}

func (e *endpoint) listedUnchanged(ctx context.Context, client cluster.Client, state attributes, record deploy.Record) (job.Listing, bool) {
	if state.flag("read_allocation_ids") || !record.Settled(state.flag("rerun_if_dead")) {
		return job.Listing{}, false
	}
	return e.jobs.Unchanged(ctx, client, jobKey(state), record.Seen.Stamp)
}

func listedFacts(listing job.Listing) map[string]any {
	return map[string]any{"status": listing.Status, "status_description": listing.StatusDescription, "stable": listing.Stable}
}

func setAllocationIDs(ctx context.Context, client cluster.Client, a attributes, key job.Key) (err error) {
	var ids []string
	if a.flag("read_allocation_ids") {
		if ids, err = job.AllocationIDs(ctx, client, key); err != nil {
			return err
		}
	}
	a.setAll(ctx, attributeValues{"allocation_ids": textList(ids)})
	return nil
}

func (r *jobResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	request, err := r.jobRequest(ctx, attributesOf(req.Config.Raw), nil, resp.Private)
	if err == nil {
		err = r.apply(ctx, request, req.Plan.Raw, &resp.State, resp.Private, &resp.Diagnostics)
	}
	if err == nil {
		return
	}
	failure := explain(err)
	if !resp.State.Raw.IsNull() {
		failure = diag.NewErrorDiagnostic(failure.Summary(), failure.Detail()+taintAdvice)
	}
	resp.Diagnostics.Append(failure)
}

func (r *jobResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	request, err := r.jobRequest(ctx, attributesOf(req.Config.Raw), attributesOf(req.State.Raw), req.Private)
	switch {
	case err != nil:
	case request.Idle():
		resp.State.Raw = asPlanned(req.State.Raw, req.Plan.Raw)
	default:
		err = r.apply(ctx, request, req.Plan.Raw, &resp.State, resp.Private, &resp.Diagnostics)
	}
	if err != nil {
		resp.Diagnostics.Append(explain(err))
	}
}

func (r *jobResource) deployer(ctx context.Context) deploy.Deployer {
	return deploy.Deployer{Cluster: r.cluster, Claims: &r.claims, Progress: func(text string) { tflog.Info(ctx, "rollout: "+text) }}
}

// apply leaves the state as it is unless Nomad has taken the job.
func (r *jobResource) apply(ctx context.Context, request deploy.Request, plan tftypes.Value, state *tfsdk.State, private privateState, diagnostics *diag.Diagnostics) error {
	if request.Spec == nil || !request.Spec.Complete {
		return errors.New("the jobspec or one of its variables is still unknown at apply")
	}
	result, err := r.deployer(ctx).Apply(ctx, request)
	warn(diagnostics, result.Notices...)
	if result.Status == nil {
		if request.Prior != nil && request.Spec.Secret {
			// The secret may have reached Nomad, and the next refresh must not copy it back.
			record := request.Prior.Record
			record.Source.Secret = true
			diagnostics.Append(writeRecord(ctx, private, record)...)
		}
		return err
	}

	actual, prior := attributesOf(plan), attributesOf(state.Raw)
	for _, name := range computedAttributes {
		if actual.unknown(name) && len(prior) > 0 && result.Status.Untouched {
			actual.take(prior, name)
		} else if actual.unknown(name) {
			actual.set(name, nil)
		}
	}
	setStatus(ctx, actual, *result.Status)
	if idsErr := setAllocationIDs(ctx, r.cluster.ForPlan(), actual, jobKey(actual)); idsErr != nil {
		diagnostics.AddWarning("The allocations could not be listed", fmt.Sprintf("%s The next refresh fills in allocation_ids.", sentence(idsErr.Error())))
	}
	record := result.Status.Record
	if state.Raw = actual.object(plan); err == nil {
		state.Raw = asPlanned(state.Raw, plan)
		record.Stale = !state.Raw.Equal(actual.object(plan))
	}
	diagnostics.Append(writeRecord(ctx, private, record)...)
	diagnostics.Append(clearBlind(ctx, private)...)
	return err
}

func (r *jobResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	state := attributesOf(req.State.Raw)
	if !state.flag("deregister_on_destroy") {
		return
	}
	record, err := readRecord(ctx, req.Private)
	if err == nil {
		var notices []*deploy.Notice
		notices, err = r.deployer(ctx).Destroy(ctx, jobKey(state), record, r.jobSettings(state, "delete"))
		warn(&resp.Diagnostics, notices...)
	}
	r.destroyed(jobKey(state).String(), err, &resp.Diagnostics)
}
