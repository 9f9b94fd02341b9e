package node

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/int64default"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/generic"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/ledger"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/node/roster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfschema"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

const (
	groupTypeName   = "nomad_node_group"
	defaultMinReady = 1
)

// GroupResource is nomad_node_group.
func GroupResource() resource.Resource {
	return &groupResource{Frame: generic.Frame{TypeName: groupTypeName, Identity: "filter", AboutIdentity: "The group's filter."}}
}

type groupResource struct {
	generic.Frame
	connected
}

var _ generic.Complete = &groupResource{}

// groupModel has no nodes, so that scaling changes nothing.
type groupModel struct {
	ID       types.String   `tfsdk:"id"`
	Filter   types.String   `tfsdk:"filter"`
	MinReady types.Int64    `tfsdk:"min_ready"`
	Drain    types.Object   `tfsdk:"drain"`
	Timeouts timeouts.Value `tfsdk:"timeouts"`
	Changes  types.List     `tfsdk:"changes"`
}

func (*groupResource) Schema(ctx context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	const wait = "How long to wait for `min_ready` nodes. Default: `10m`."
	resp.Schema = schema.Schema{
		MarkdownDescription: "Waits for enough Nomad clients of an instance group to be ready, and can drain them before the group is " +
			"destroyed. A node that the replacing group's filter matches too, or that a `nomad_node` manages, is not drained.",
		Attributes: map[string]schema.Attribute{
			"id": tfschema.ComputedString("The same as `filter`."),
			"filter": tfschema.RequiredString(aboutNodeFilter+" A change replaces the resource.",
				tfschema.StringRule(invalidSelection, roster.CheckFilter)),
			"min_ready": schema.Int64Attribute{
				Optional: true, Computed: true, Default: int64default.StaticInt64(defaultMinReady),
				Validators:          []validator.Int64{int64validator.AtLeast(0)},
				MarkdownDescription: "How many ready and eligible nodes a create waits for, and an update that raises it. Default: 1.",
			},
			"changes": changesAttribute,
		},
		Blocks: map[string]schema.Block{
			"drain":    drainBlock(true),
			"timeouts": tfschema.Timeouts(ctx, wait, wait, aboutDrainLimit),
		},
	}
}

func (m groupModel) selector() roster.Selector {
	return roster.Selector{Filter: m.Filter.ValueString()}
}

func (m groupModel) thing() ledger.Thing {
	return ledger.Thing{Name: "the group of nodes with " + m.selector().String()}
}

func (m groupModel) save(ctx context.Context, state *tfsdk.State, identity *tfsdk.ResourceIdentity) diag.Diagnostics {
	m.ID = m.Filter
	if !tfvalue.IsSet(m.Changes) {
		m.Changes = tfvalue.ListValue(nil)
	}
	return generic.Save(ctx, m, state, identity)
}

// A heldGroup is a state or a plan, with its private state.
type heldGroup struct {
	groupModel
	record record.OfNodeGroup
	holder ledger.Holder
	// next is nil unless the call is the delete of a replacement that destroys first.
	next *record.Successor
}

func holdGroup(ctx context.Context, source modelSource, private record.Private, diagnostics *diag.Diagnostics) heldGroup {
	remembered, err := private.NodeGroup()
	group := heldGroup{record: remembered, holder: private.Holder(), next: private.Successor()}
	diagnostics.Append(session.Explain(err)...)
	diagnostics.Append(source.Get(ctx, &group.groupModel)...)
	return group
}

func (r *groupResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	private := session.Private(ctx, resp.Private, &resp.Diagnostics)
	group := holdGroup(ctx, req.State, private, &resp.Diagnostics)
	if resp.Diagnostics.HasError() {
		return
	}
	r.Refresh(ctx, req, resp, func(client cluster.Client) error {
		members, err := roster.Filtered(ctx, client, group.Filter.ValueString())
		if err != nil {
			return err
		}
		group.record.WasNew, group.record.New = group.record.New, false
		group.record.Surged, err = r.leftSurged(ctx, client, group.Drain, members)
		return err
	})
	private.SetNodeGroup(group.record)
	r.NoteHeld(private, group.thing())
	group.Changes = tfvalue.ListValue(nil)
	resp.Diagnostics.Append(group.save(ctx, &resp.State, resp.Identity)...)
}

// ImportState takes the filter. The refresh that follows has Nomad check it.
func (r *groupResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	if err := roster.CheckFilter(r.BeginImport(ctx, req, resp)); err != nil {
		resp.Diagnostics.AddError("Invalid import ID", "The import ID is the group's filter, and this one "+err.Error()+".")
		return
	}
	resp.Deferred = r.DeferIfUnknown(req.ClientCapabilities.DeferralAllowed)
	resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("min_ready"), defaultMinReady)...)
	session.Private(ctx, resp.Private, &resp.Diagnostics).SetHolder(ledger.NewHolder())
}
