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
	"github.com/hashicorp/terraform-plugin-framework/resource/identityschema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/ledger"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/node/roster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfschema"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

const nodeTypeName = "nomad_node"

// Resource is nomad_node. Terraform does not make the node, so it does not fit the generic resource.
func Resource() resource.Resource { return &nodeResource{} }

type nodeResource struct{ connected }

var _ interface {
	resource.ResourceWithConfigure
	resource.ResourceWithIdentity
	resource.ResourceWithImportState
	resource.ResourceWithModifyPlan
	resource.ResourceWithValidateConfig
} = &nodeResource{}

func (*nodeResource) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = nodeTypeName
	// A node may come back under a new ID.
	resp.ResourceBehavior.MutableIdentity = true
}

type nodeIdentity struct {
	ID string `tfsdk:"id"`
}

func (*nodeResource) IdentitySchema(_ context.Context, _ resource.IdentitySchemaRequest, resp *resource.IdentitySchemaResponse) {
	resp.IdentitySchema = identityschema.Schema{Attributes: map[string]identityschema.Attribute{
		"id": identityschema.StringAttribute{RequiredForImport: true, Description: "The node's ID."},
	}}
}

func (*nodeResource) Schema(ctx context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	optional := func(description string) schema.Attribute {
		return schema.StringAttribute{Optional: true, MarkdownDescription: description}
	}
	computed := func(description string) schema.Attribute {
		return schema.StringAttribute{Computed: true, MarkdownDescription: description}
	}
	const wait = "How long to wait for the node and its meta. Default: `10m`."
	resp.Schema = schema.Schema{
		MarkdownDescription: "Waits for the Nomad client of one machine to be ready, sets its meta, and can drain it before the machine " +
			"is destroyed. Set one of `name`, `node_id` and `filter`. A value that means another node replaces the resource.",
		Attributes: map[string]schema.Attribute{
			"name":    optional("The node's name. A node of this name is passed over if it is down, or if another resource manages it."),
			"node_id": optional("The node's ID. Unlike a name or a filter, it does not find a node that has come back under a new one."),
			"filter":  optional(aboutNodeFilter + " One node has to match."),
			"machine": schema.StringAttribute{
				Optional: true, Validators: []validator.String{stringvalidator.LengthAtLeast(1)},
				MarkdownDescription: "Any value that is new for each machine, such as its ID. A change replaces the resource, " +
					"but adding or removing the argument does not.",
			},
			"meta": schema.MapAttribute{
				Optional: true, ElementType: types.StringType, Validators: []validator.Map{mapvalidator.NoNullValues()},
				MarkdownDescription: "Keys of the node's meta. Others are left alone. One that is removed gets its static value back.",
			},
			"eligible": schema.BoolAttribute{
				Optional:            true,
				MarkdownDescription: "Whether the node takes new work. `true` is set after `meta`. Default: it is left as it is.",
			},
			"id":         computed("The node's ID."),
			"address":    computed("The node's IP address."),
			"datacenter": computed("The node's datacenter."),
			"node_pool":  computed("The node's pool."),
			"node_class": computed("The node's class."),
			"changes":    changesAttribute,
		},
		Blocks: map[string]schema.Block{
			"drain": drainBlock(false),
			"timeouts": tfschema.Timeouts(ctx, timeouts.Opts{
				Create: true, Update: true, Delete: true,
				CreateDescription: wait, UpdateDescription: wait, DeleteDescription: aboutDrainLimit,
			}),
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
	return append(state.Set(ctx, m), identity.Set(ctx, nodeIdentity{m.ID.ValueString()})...)
}
