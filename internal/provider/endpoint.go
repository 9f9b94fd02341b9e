package provider

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/deploy"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job"
)

// blindKey marks, in private state, a resource whose refresh could not see Nomad.
// Apply plans each change again and drops an update that it finds empty. Only a
// mark left by Read reaches both plans, and so makes sure that Update is called.
const blindKey, blindMark = "blind", "true"

// An endpoint turns the cluster's four states into what Terraform is told, for every resource alike.
type endpoint struct {
	cluster *cluster.Cluster
	// region is the argument alone. Unlike the environment, it may move a job.
	region                  string
	consulToken, vaultToken string

	failUnreachable, forgetUnreachable bool

	warned atomic.Bool
	// refreshed tells a first plan from the second one, which apply makes without a refresh.
	refreshed atomic.Bool
	claims    deploy.Claims
	jobs      job.Index
}

type privateState interface {
	GetKey(ctx context.Context, key string) ([]byte, diag.Diagnostics)
	SetKey(ctx context.Context, key string, value []byte) diag.Diagnostics
}

func isBlind(ctx context.Context, private privateState) bool {
	mark, _ := private.GetKey(ctx, blindKey)
	return len(mark) > 0
}

func clearBlind(ctx context.Context, private privateState) diag.Diagnostics {
	return private.SetKey(ctx, blindKey, nil)
}

// refresh runs a resource's read. If Nomad cannot be seen, the state is kept and marked.
func (e *endpoint) refresh(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse, read func(cluster.Client) error) {
	if e.cluster.Unknown() && req.ClientCapabilities.DeferralAllowed {
		resp.Deferred = &resource.Deferred{Reason: resource.DeferredReasonProviderConfigUnknown}
		return
	}
	e.refreshed.Store(true)
	switch err := read(e.cluster.ForPlan()); {
	case err == nil:
		resp.Diagnostics.Append(clearBlind(ctx, resp.Private)...)
	case !cluster.IsUnavailable(err):
		resp.Diagnostics.Append(explain(err))
	case e.failUnreachable && !e.cluster.Unknown():
		resp.Diagnostics.AddError("Nomad is not reachable", sentence(err.Error())+` The refresh fails because on_unreachable is "error".`)
	default:
		e.warnUnreachable(err, &resp.Diagnostics)
		resp.Diagnostics.Append(resp.Private.SetKey(ctx, blindKey, []byte(blindMark))...)
	}
}

// outageWasReported means that a further refresh would only mark its resource as blind.
func (e *endpoint) outageWasReported() bool {
	return e.refreshed.Load() && e.warned.Load() && !e.failUnreachable && e.cluster.ForPlan().GaveUp()
}

func (e *endpoint) warnUnreachable(err error, diagnostics *diag.Diagnostics) {
	if unreachable, ok := errors.AsType[*cluster.UnreachableError](err); ok && !e.warned.Swap(true) {
		diagnostics.AddWarning("Nomad is not reachable; it will be checked at apply",
			fmt.Sprintf("%s. State is unchanged. Apply waits up to %s for Nomad.%s", unreachable.Cause, brief(e.cluster.ReadyTimeout()), dnsAdvice(unreachable)))
	}
}

// plans reports whether there is a change to plan. It asks for deferral where the CLI offers that,
// but never for a destroy, which would then count as done.
func (e *endpoint) plans(req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) bool {
	if req.Plan.Raw.IsNull() || e == nil {
		return false
	}
	if e.cluster.Unknown() && req.ClientCapabilities.DeferralAllowed {
		resp.Deferred = &resource.Deferred{Reason: resource.DeferredReasonProviderConfigUnknown}
	}
	return true
}

// destroyed reports the outcome of a resource's delete.
func (e *endpoint) destroyed(what string, err error, diagnostics *diag.Diagnostics) {
	switch {
	case err == nil:
	case !cluster.IsUnavailable(err):
		diagnostics.Append(explain(err))
	case e.forgetUnreachable:
		diagnostics.AddWarning("Removed from state without reaching Nomad",
			fmt.Sprintf("%s Because forget_unreachable_on_destroy is set, Terraform has forgotten %s. If the cluster still exists, so may that.", sentence(err.Error()), what))
	default:
		failure := explain(err)
		diagnostics.AddError(failure.Summary(), fmt.Sprintf("%s\n\nTerraform keeps %s in state. If the cluster is gone for good, "+
			"set forget_unreachable_on_destroy = true in the provider block, and destroy again.", failure.Detail(), what))
	}
}

// importing reports whether an import can go ahead, or else defers it.
func (e *endpoint) importing(req resource.ImportStateRequest, resp *resource.ImportStateResponse) bool {
	if e.cluster.Unknown() && req.ClientCapabilities.DeferralAllowed {
		resp.Deferred = &resource.Deferred{Reason: resource.DeferredReasonProviderConfigUnknown}
	}
	return resp.Deferred == nil
}

// reading reports whether a data source can be read, or else defers it.
func (e *endpoint) reading(req datasource.ReadRequest, resp *datasource.ReadResponse) bool {
	if e.cluster.Unknown() && req.ClientCapabilities.DeferralAllowed {
		resp.Deferred = &datasource.Deferred{Reason: datasource.DeferredReasonProviderConfigUnknown}
	}
	return resp.Deferred == nil
}

// A connectedResource is embedded by each resource. Its endpoint is nil until the provider is configured.
type connectedResource struct{ *endpoint }

func (c *connectedResource) Configure(_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	c.endpoint, _ = req.ProviderData.(*endpoint)
}

type connectedDataSource struct{ *endpoint }

func (c *connectedDataSource) Configure(_ context.Context, req datasource.ConfigureRequest, _ *datasource.ConfigureResponse) {
	c.endpoint, _ = req.ProviderData.(*endpoint)
}
