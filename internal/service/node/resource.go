package node

import (
	"context"
	"maps"
	"net"
	"slices"
	"strings"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework-validators/mapvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/generic"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/ledger"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/node/roster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfschema"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

const nodeTypeName = "nomad_node"

// Resource is nomad_node. Terraform does not make the node, so it does not fit the generic resource.
func Resource() resource.Resource { return &nodeResource{Frame: nodeFrame} }

// A node may come back under a new ID.
var nodeFrame = generic.Frame{TypeName: nodeTypeName, Identity: "id", AboutIdentity: "The node's ID.", MutableIdentity: true}

type nodeResource struct {
	generic.Frame
	connected
}

var _ interface {
	generic.Complete
	resource.ResourceWithValidateConfig
} = &nodeResource{}

func (*nodeResource) Schema(ctx context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	const wait = "How long to wait for the node and its meta. Default: `10m`."
	resp.Schema = schema.Schema{
		MarkdownDescription: "Waits for the Nomad client of one machine to be ready, sets its meta, and can drain it before the machine " +
			"is destroyed. Set one of `name`, `node_id` and `filter`. A value that means another node replaces the resource.",
		Attributes: map[string]schema.Attribute{
			"name": tfschema.PlainString("The node's name. A node of this name is passed over if it is down, or if another resource " +
				"manages it."),
			"node_id": tfschema.PlainString("The node's ID. Unlike a name or a filter, it does not find a node that has come back under " +
				"a new one."),
			"filter": tfschema.PlainString(aboutNodeFilter + " One node has to match."),
			"machine": tfschema.PlainString("Any value that is new for each machine, such as its ID. A change replaces the resource, "+
				"but adding or removing the argument does not.", stringvalidator.LengthAtLeast(1)),
			"meta": schema.MapAttribute{
				Optional: true, ElementType: types.StringType, Validators: []validator.Map{mapvalidator.NoNullValues()},
				MarkdownDescription: "Keys of the node's meta. Others are left alone. One that is removed gets its static value back.",
			},
			"eligible":   tfschema.PlainBool("Whether the node takes new work. `true` is set after `meta`. Default: it is left as it is."),
			"id":         tfschema.ComputedString("The node's ID."),
			"address":    tfschema.ComputedString("The node's IP address."),
			"datacenter": tfschema.ComputedString("The node's datacenter."),
			"node_pool":  tfschema.ComputedString("The node's pool."),
			"node_class": tfschema.ComputedString("The node's class."),
			"changes":    changesAttribute,
		},
		Blocks: map[string]schema.Block{
			"drain":    drainBlock(false),
			"timeouts": tfschema.Timeouts(ctx, wait, wait, aboutDrainLimit),
		},
	}
}

func (*nodeResource) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	var config nodeModel
	resp.Diagnostics.Append(req.Config.Get(ctx, &config)...)
	if !resp.Diagnostics.HasError() {
		resp.Diagnostics.Append(session.Explain(config.check())...)
	}
}

type nodeModel struct {
	selection
	Machine  types.String   `tfsdk:"machine"`
	Meta     types.Map      `tfsdk:"meta"`
	Eligible types.Bool     `tfsdk:"eligible"`
	Drain    types.Object   `tfsdk:"drain"`
	Timeouts timeouts.Value `tfsdk:"timeouts"`
	Changes  types.List     `tfsdk:"changes"`
	nodeResults
}

type nodeResults struct {
	ID         types.String `tfsdk:"id"`
	Address    types.String `tfsdk:"address"`
	Datacenter types.String `tfsdk:"datacenter"`
	NodePool   types.String `tfsdk:"node_pool"`
	NodeClass  types.String `tfsdk:"node_class"`
}

func resultsOf(n roster.Node) nodeResults {
	return nodeResults{
		ID: types.StringValue(n.ID), Address: types.StringValue(n.Address), Datacenter: types.StringValue(n.Datacenter),
		NodePool: types.StringValue(n.NodePool), NodeClass: types.StringValue(n.NodeClass),
	}
}

func unknownResults() nodeResults {
	unknown := types.StringUnknown()
	return nodeResults{unknown, unknown, unknown, unknown, unknown}
}

// asListed is the node as Nomad's list has it.
func asListed(n *api.Node) roster.Node {
	address, _, _ := net.SplitHostPort(n.HTTPAddr) // The list, too, has none then.
	return roster.Node{
		ID: n.ID, Name: n.Name, Address: address, Datacenter: n.Datacenter, NodePool: n.NodePool, NodeClass: n.NodeClass, Status: n.Status,
		SchedulingEligibility: n.SchedulingEligibility, Drain: n.DrainStrategy != nil, LastDrain: n.LastDrain,
	}
}

func (m nodeModel) check() error {
	for _, key := range slices.Sorted(maps.Keys(m.Meta.Elements())) {
		if err := roster.CheckKey(key); err != nil {
			return notice.New("Invalid meta", "meta %v.", err)
		}
	}
	return m.selection.check()
}

func (m nodeModel) mark(holder ledger.Holder) string {
	return roster.MarkOf(m.Machine.ValueString(), holder.ID)
}

func (m nodeModel) metaKeys() []string { return slices.Collect(maps.Keys(tfvalue.StringMap(m.Meta))) }

func (m nodeModel) subject() string {
	if tfvalue.IsSet(m.Name) {
		return m.Name.ValueString()
	}
	id, _, _ := strings.Cut(m.ID.ValueString(), "-")
	return id
}

func (m nodeModel) save(ctx context.Context, state *tfsdk.State, identity *tfsdk.ResourceIdentity) diag.Diagnostics {
	if m.Changes.IsUnknown() {
		m.Changes = tfvalue.ListValue(nil)
	}
	return generic.Save(ctx, m, state, identity)
}
