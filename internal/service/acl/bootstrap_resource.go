package acl

import (
	"cmp"
	"context"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/generic"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/phase"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
)

// BootstrapResource is nomad_acl_bootstrap. It stands for an event, not for the token, which may be revoked.
func BootstrapResource() resource.Resource {
	return &bootstrapResource{Frame: generic.Frame{
		TypeName: "nomad_acl_bootstrap", Identity: "id", AboutIdentity: "The accessor ID of the bootstrap token.",
		// On a new cluster the same secret gets another accessor.
		MutableIdentity: true,
	}}
}

type bootstrapResource struct {
	generic.Frame
	session.Connected
}

var _ generic.Complete = &bootstrapResource{}

func (*bootstrapResource) Schema(ctx context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = bootstrapSchema(ctx)
}

func (r *bootstrapResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	var state bootstrap
	resp.Diagnostics.Append(req.State.Get(ctx, &state)...)
	if resp.Diagnostics.HasError() {
		return
	}
	r.Refresh(ctx, req, resp, func(client cluster.Client) error {
		token, err := store.FindBootstrap(ctx, client, state.secret())
		if cluster.IsDenied(err) {
			r.ExpectBootstrap(true)
			resp.Diagnostics.AddWarning("Nomad refuses the token; it will be bootstrapped at apply",
				"The provider takes this for a new cluster, so what depends on this resource is checked and created at apply. If it is "+
					"not a new one, do not apply: a bootstrap cannot be repeated with another secret. Check the address and the provider's token.")
		}
		state.set(token)
		return err
	})
	resp.Diagnostics.Append(generic.Save(ctx, state, &resp.State, resp.Identity)...)
}

func (r *bootstrapResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if req.Plan.Raw.IsNull() || r.Session == nil {
		return
	}
	resp.Deferred = r.DeferIfUnknown(req.ClientCapabilities.DeferralAllowed)
	var config, plan, state bootstrap
	resp.Diagnostics.Append(append(req.Config.Get(ctx, &config), req.Plan.Get(ctx, &plan)...)...)
	creating, sight := req.State.Raw.IsNull(), session.Private(ctx, req.Private, &resp.Diagnostics).Sight()
	if !creating {
		resp.Diagnostics.Append(req.State.Get(ctx, &state)...)
		resp.Diagnostics.Append(resp.Plan.Set(ctx, plan.after(state, sight))...)
	}
	if secret := config.secret(); !creating && secret != "" && !plan.sameSecret(state) {
		// The error spares all that depends on the bootstrap a refresh with a token that Nomad refuses.
		resp.Diagnostics.Append(session.Explain(store.CheckNewSecret(ctx, r.Cluster.ForPlan(), state.secret(), secret))...)
	}
	if creating || sight == phase.Unknown {
		// This also corrects a refresh, which cannot see a write-only secret.
		_, err := store.FindBootstrap(ctx, r.Cluster.ForPlan(), config.secret())
		if !cluster.IsUnavailable(err) {
			r.ExpectBootstrap(cluster.IsDenied(err))
		}
		resp.Diagnostics.Append(r.WarnUnreachable(err)...)
	}
}

func (r *bootstrapResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	r.apply(ctx, req.Config, req.Plan, nil, session.OutcomeOfCreate(ctx, resp))
}

func (r *bootstrapResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	var state bootstrap
	resp.Diagnostics.Append(req.State.Get(ctx, &state)...)
	if !resp.Diagnostics.HasError() {
		r.apply(ctx, req.Config, req.Plan, &state, session.OutcomeOfUpdate(ctx, resp))
	}
}

func (*bootstrapResource) Delete(context.Context, resource.DeleteRequest, *resource.DeleteResponse) {}

// apply has no state in a create.
func (r *bootstrapResource) apply(ctx context.Context, configured tfsdk.Config, planned tfsdk.Plan, state *bootstrap, out session.Outcome) {
	var config, plan bootstrap
	out.Diagnostics.Append(append(configured.Get(ctx, &config), planned.Get(ctx, &plan)...)...)
	if out.Diagnostics.HasError() {
		return
	}
	operation := "update"
	if state == nil {
		operation = "create"
	}
	if plan.ModifyIndex.IsUnknown() {
		timeout := generic.TimeoutOf(planned.Raw, operation, r.Cluster.ReadyTimeout())
		warning, err := plan.bringAbout(ctx, r.Cluster.Within(timeout), cmp.Or(plan.secret(), config.secret()), state)
		out.Diagnostics.Append(session.Explain(err)...)
		if err != nil {
			return
		}
		out.Warn(warning)
	}
	r.ExpectBootstrap(false)
	out.Diagnostics.Append(generic.Save(ctx, plan, out.State, out.Identity)...)
	out.Private.SetSight(phase.Sighted)
}

// ImportState leaves the secret out of the state, since the configuration may keep it write-only.
func (r *bootstrapResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	given := r.BeginImport(ctx, req, resp)
	resp.Deferred = r.DeferIfUnknown(req.ClientCapabilities.DeferralAllowed)
	if resp.Deferred != nil {
		return
	}
	live, err := store.Tokens.Get(ctx, r.Cluster.ForPlan(), store.ObjectKey{Name: given})
	if err == nil && (live == nil || live.Value.Type != store.Management) {
		err = notice.New("Invalid import ID",
			"The import ID of nomad_acl_bootstrap is the accessor ID of a management token, and Nomad has none with this one.")
	}
	var state bootstrap
	resp.Diagnostics.Append(append(session.Explain(err), resp.State.Get(ctx, &state)...)...)
	if err == nil {
		state.set(&api.ACLToken{AccessorID: live.Value.AccessorID, ModifyIndex: live.Stamp.ModifyIndex})
		resp.Diagnostics.Append(generic.Save(ctx, state, &resp.State, resp.Identity)...)
	}
}
