// Package endpoint is nomad_endpoint, which stands for the cluster's being ready.
package endpoint

import (
	"context"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/generic"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/phase"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfschema"
)

// Resource is nomad_endpoint.
func Resource() resource.Resource {
	return &endpointResource{Frame: generic.Frame{
		TypeName: "nomad_endpoint", Identity: "address", AboutIdentity: "The provider's address.", MutableIdentity: true,
	}}
}

type endpointResource struct {
	generic.Frame
	session.Connected
}

var _ generic.Complete = &endpointResource{}

type endpointModel struct {
	ID        types.String   `tfsdk:"id"`
	Address   types.String   `tfsdk:"address"`
	MinNodes  types.Int64    `tfsdk:"min_nodes"`
	MinVoters types.Int64    `tfsdk:"min_voters"`
	Triggers  types.Map      `tfsdk:"triggers"`
	Timeouts  timeouts.Value `tfsdk:"timeouts"`
}

func (*endpointResource) Schema(ctx context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	const wait = "How long to wait for Nomad. Default: the provider's `ready_timeout`."
	resp.Schema = schema.Schema{
		MarkdownDescription: "Waits until Nomad has a leader and accepts the token. Put it in the `depends_on` of whatever needs the " +
			"cluster. A data source that depends on it is read at plan if Nomad answers, and otherwise at apply. That read also moves " +
			"to apply when this resource is created or edited. A destroy changes nothing in Nomad.",
		Attributes: map[string]schema.Attribute{
			"id":         tfschema.ComputedString("The same as `address`."),
			"address":    tfschema.ComputedString("The provider's address. Unknown while Nomad has yet to be waited for."),
			"min_nodes":  tfschema.PlainNumber("Also wait for this many ready and eligible client nodes. Default: 0.", 0),
			"min_voters": tfschema.PlainNumber("Also wait for this many servers that are healthy and vote. Default: 0.", 0),
			"triggers": schema.MapAttribute{
				Optional: true, ElementType: types.StringType,
				MarkdownDescription: "Values whose change makes the resource wait for Nomad again, such as the IDs of the servers.",
			},
		},
		Blocks: map[string]schema.Block{
			"timeouts": tfschema.Timeouts(ctx, wait, wait, ""),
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
	resp.Diagnostics.Append(generic.Save(ctx, model, &resp.State, resp.Identity)...)
}

func (r *endpointResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	r.await(ctx, req.Plan, "create", session.OutcomeOfCreate(ctx, resp))
}

func (r *endpointResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	r.await(ctx, req.Plan, "update", session.OutcomeOfUpdate(ctx, resp))
}

func (*endpointResource) Delete(context.Context, resource.DeleteRequest, *resource.DeleteResponse) {}

func (r *endpointResource) await(ctx context.Context, plan tfsdk.Plan, operation string, out session.Outcome) {
	var model endpointModel
	out.Diagnostics.Append(plan.Get(ctx, &model)...)
	if out.Diagnostics.HasError() {
		return
	}

	minimum := cluster.Minimum{Nodes: int(model.MinNodes.ValueInt64()), Voters: int(model.MinVoters.ValueInt64())}
	if err := r.Cluster.AwaitReady(ctx, minimum, generic.TimeoutOf(plan.Raw, operation, r.Cluster.ReadyTimeout())); err != nil {
		out.Diagnostics.Append(session.Explain(err)...)
		return
	}
	out.Diagnostics.Append(generic.Save(ctx, model.at(r.Cluster), out.State, out.Identity)...)
	out.Private.SetSight(phase.Sighted)
}

// ImportState takes only the provider's own address: the resource has no other to stand for.
func (r *endpointResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	given := r.BeginImport(ctx, req, resp)
	resp.Deferred = r.DeferIfUnknown(req.ClientCapabilities.DeferralAllowed)
	if resp.Deferred != nil {
		return
	}
	err := r.Cluster.ForPlan().Probe(ctx)
	if err == nil && strings.TrimRight(given, "/") != r.Cluster.Address() {
		err = notice.New("Invalid import ID", "The import ID of nomad_endpoint is the provider's address, %q.", r.Cluster.Address())
	}
	resp.Diagnostics.Append(session.Explain(err)...)
}

func (m endpointModel) at(nomad *cluster.Cluster) endpointModel {
	m.ID, m.Address = types.StringValue(nomad.Address()), types.StringValue(nomad.Address())
	return m
}
