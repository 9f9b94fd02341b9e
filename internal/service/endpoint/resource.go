// Package endpoint is nomad_endpoint, which stands for the cluster's being ready.
package endpoint

import (
	"context"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/identityschema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/phase"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfschema"
)

// Resource is nomad_endpoint.
func Resource() resource.Resource { return &endpointResource{} }

type endpointResource struct{ session.Connected }

var _ interface {
	resource.ResourceWithConfigure
	resource.ResourceWithIdentity
	resource.ResourceWithImportState
	resource.ResourceWithModifyPlan
} = &endpointResource{}

type endpointIdentity struct {
	Address string `tfsdk:"address"`
}

type endpointModel struct {
	ID        types.String   `tfsdk:"id"`
	Address   types.String   `tfsdk:"address"`
	MinNodes  types.Int64    `tfsdk:"min_nodes"`
	MinVoters types.Int64    `tfsdk:"min_voters"`
	Triggers  types.Map      `tfsdk:"triggers"`
	Timeouts  timeouts.Value `tfsdk:"timeouts"`
}

func (*endpointResource) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = "nomad_endpoint"
	// The identity follows the provider's address.
	resp.ResourceBehavior.MutableIdentity = true
}

func (*endpointResource) IdentitySchema(_ context.Context, _ resource.IdentitySchemaRequest, resp *resource.IdentitySchemaResponse) {
	resp.IdentitySchema = identityschema.Schema{Attributes: map[string]identityschema.Attribute{
		"address": identityschema.StringAttribute{RequiredForImport: true, Description: "The provider's address."},
	}}
}

func (*endpointResource) Schema(ctx context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	const wait = "How long to wait for Nomad. Default: the provider's `ready_timeout`."
	resp.Schema = schema.Schema{
		MarkdownDescription: "Waits until Nomad has a leader and accepts the token. Put it in the `depends_on` of whatever needs the " +
			"cluster. A data source that depends on it is read at plan if Nomad answers, and otherwise at apply. That read also moves " +
			"to apply when this resource is created or edited. A destroy changes nothing in Nomad.",
		Attributes: map[string]schema.Attribute{
			"id": schema.StringAttribute{Computed: true, MarkdownDescription: "The same as `address`."},
			"address": schema.StringAttribute{
				Computed: true, MarkdownDescription: "The provider's address. Unknown while Nomad has yet to be waited for.",
			},
			"min_nodes": schema.Int64Attribute{
				Optional: true, Validators: []validator.Int64{int64validator.AtLeast(0)},
				MarkdownDescription: "Also wait for this many ready and eligible client nodes. Default: 0.",
			},
			"min_voters": schema.Int64Attribute{
				Optional: true, Validators: []validator.Int64{int64validator.AtLeast(0)},
				MarkdownDescription: "Also wait for this many servers that are healthy and vote. Default: 0.",
			},
			"triggers": schema.MapAttribute{
				Optional: true, ElementType: types.StringType,
				MarkdownDescription: "Values whose change makes the resource wait for Nomad again, such as the IDs of the servers.",
			},
		},
		Blocks: map[string]schema.Block{
			"timeouts": tfschema.Timeouts(ctx, timeouts.Opts{Create: true, Update: true, CreateDescription: wait, UpdateDescription: wait}),
		},
	}
}

func (r *endpointResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if req.Plan.Raw.IsNull() || r.Session == nil {
		return
	}
	resp.Deferred = r.DeferIfUnknown(req.ClientCapabilities.DeferralAllowed)
	sight := session.Private(ctx, req.Private, &resp.Diagnostics).Sight()
	if !sight.Blind() {
		return
	}
	var model endpointModel
	resp.Diagnostics.Append(req.Plan.Get(ctx, &model)...)
	if resp.Diagnostics.HasError() {
		return
	}
	if req.Plan.Raw.Equal(req.State.Raw) {
		resp.Diagnostics.Append(r.NoteCheckOnly(sight)...)
	}
	model.ID, model.Address = types.StringUnknown(), types.StringUnknown()
	resp.Diagnostics.Append(resp.Plan.Set(ctx, model)...)
}

func (r *endpointResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	var model endpointModel
	resp.Diagnostics.Append(req.State.Get(ctx, &model)...)
	if resp.Diagnostics.HasError() {
		return
	}
	r.Refresh(ctx, req, resp, func(client cluster.Client) error {
		err := client.Probe(ctx)
		if err == nil {
			model = model.at(r.Cluster)
		}
		return err
	})
	resp.Diagnostics.Append(model.save(ctx, &resp.State, resp.Identity)...)
}

func (r *endpointResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	r.await(ctx, req.Plan, true, session.OutcomeOfCreate(ctx, resp))
}

func (r *endpointResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	out := session.OutcomeOfUpdate(ctx, resp)
	r.await(ctx, req.Plan, false, out)
	if !resp.Diagnostics.HasError() {
		out.Private.SetSight(phase.Sighted)
	}
}

func (*endpointResource) Delete(context.Context, resource.DeleteRequest, *resource.DeleteResponse) {}

func (r *endpointResource) await(ctx context.Context, plan tfsdk.Plan, creating bool, out session.Outcome) {
	diagnostics := out.Diagnostics
	var model endpointModel
	diagnostics.Append(plan.Get(ctx, &model)...)
	if diagnostics.HasError() {
		return
	}
	timeoutOf := model.Timeouts.Update
	if creating {
		timeoutOf = model.Timeouts.Create
	}
	timeout, problems := timeoutOf(ctx, r.Cluster.ReadyTimeout())
	diagnostics.Append(problems...)
	if diagnostics.HasError() {
		return
	}
	minimum := cluster.Minimum{Nodes: int(model.MinNodes.ValueInt64()), Voters: int(model.MinVoters.ValueInt64())}
	if err := r.Cluster.AwaitReady(ctx, minimum, timeout); err != nil {
		diagnostics.Append(session.Explain(err)...)
		return
	}
	diagnostics.Append(model.at(r.Cluster).save(ctx, out.State, out.Identity)...)
}

// ImportState takes only the provider's own address: the resource has no other to stand for.
func (r *endpointResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	given := endpointIdentity{req.ID}
	if req.ID == "" && req.Identity != nil {
		resp.Diagnostics.Append(req.Identity.Get(ctx, &given)...)
	}
	resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("address"), given.Address)...)
	resp.Deferred = r.DeferIfUnknown(req.ClientCapabilities.DeferralAllowed)
	if resp.Deferred != nil {
		return
	}
	err := r.Cluster.ForPlan().Probe(ctx)
	if err == nil && strings.TrimRight(given.Address, "/") != r.Cluster.Address() {
		err = notice.New("Invalid import ID", "The import ID of nomad_endpoint is the provider's address, %q.", r.Cluster.Address())
	}
	resp.Diagnostics.Append(session.Explain(err)...)
}

func (m endpointModel) save(ctx context.Context, state *tfsdk.State, to *tfsdk.ResourceIdentity) diag.Diagnostics {
	return append(state.Set(ctx, m), to.Set(ctx, endpointIdentity{m.Address.ValueString()})...)
}

func (m endpointModel) at(nomad *cluster.Cluster) endpointModel {
	m.ID, m.Address = types.StringValue(nomad.Address()), types.StringValue(nomad.Address())
	return m
}
