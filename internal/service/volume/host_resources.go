package volume

import (
	"context"
	"maps"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/generic"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfschema"
)

// HostResource is nomad_dynamic_host_volume.
var HostResource = generic.NewResource(hostDefinition(generic.Definition[createdHost, store.HostVolume]{
	Name: "dynamic_host_volume", Schema: createdHostSchema, Store: store.CreatedHostVolumes,
	Storage: &generic.Storage[store.HostVolume]{Obstacles: store.CreatedHostObstacles, OwnsData: true},
}, "Finds the host volumes that a plugin has made."))

// HostRegistrationResource is nomad_dynamic_host_volume_registration.
var HostRegistrationResource = generic.NewResource(hostDefinition(generic.Definition[registeredHost, store.HostVolume]{
	Name: "dynamic_host_volume_registration", Schema: registeredHostSchema, Store: store.RegisteredHostVolumes,
	Storage: &generic.Storage[store.HostVolume]{Obstacles: store.RegisteredHostObstacles},
}, "Finds the host volumes that were registered."))

func hostDefinition[M any](d generic.Definition[M, store.HostVolume], aboutList string) generic.Definition[M, store.HostVolume] {
	d.Identity, d.Catalog = generic.ServerAssigned().InNamespace(), store.HostVolumeCatalog
	d.Rules.Check, d.Reports.Forecast = store.CheckHostVolume, generic.Asking(store.ForecastHostWrite)
	d.Storage.Pending, d.Storage.Disk, d.Storage.NodeAttribute = store.HostPending, store.HostDisk, "node_id"
	d.Listing = &generic.Listing{
		Find: store.FindHostVolumes(d.Storage.OwnsData), PrefixOf: "name", Description: aboutList + " It needs Nomad 1.10 or later.",
	}
	return d
}

const (
	aboutHostName  = "The name by which jobs ask for the volume, which is unique on its node."
	aboutHostBytes = "The volume's size in bytes. `mkdir` reports 0."
	aboutHostState = "The volume's state: `pending`, `ready` or `unavailable`."
	aboutHostLimit = " It needs Nomad 1.10 or later, which changes no host volume while it is in use."
)

func hostSchema(ctx context.Context, description string, attributes map[string]schema.Attribute) schema.Schema {
	maps.Copy(attributes, map[string]schema.Attribute{
		"name":           tfschema.RequiredString(aboutHostName+aboutFixed, notEmpty),
		"namespace":      tfschema.StringWithDefault(api.DefaultNamespace, aboutNamespace+aboutFixed, isNamespace),
		"capacity_bytes": tfschema.ComputedNumber(aboutHostBytes),
		"state":          tfschema.ComputedString(aboutHostState),
	})
	return schema.Schema{MarkdownDescription: description + aboutHostLimit, Attributes: attributes, Blocks: map[string]schema.Block{
		"capability": schema.ListNestedBlock{
			MarkdownDescription: "A way in which jobs may use the volume. At least one block.",
			NestedObject: capabilityObject("single-node-reader-only", "single-node-writer", "single-node-single-writer",
				"single-node-multi-writer"),
		},
		"timeouts": timeoutsBlock(ctx, "a node"),
	}}
}

func createdHostSchema(ctx context.Context) schema.Schema {
	attributes := sizeAttributes(" It needs `capacity_max`.")
	maps.Copy(attributes, map[string]schema.Attribute{
		"plugin_id": tfschema.RequiredString("The host volume plugin, such as the built-in `mkdir`. A change moves no data.", notEmpty),
		"node_id": schema.StringAttribute{
			Optional: true, Computed: true,
			Validators: []validator.String{tfschema.StringRule("Invalid node ID", unlessBlank(store.CheckUUID))},
			MarkdownDescription: "The ID of the volume's node. Default: one that meets the constraints, and has no volume of this name." +
				aboutReplacing,
		},
		"node_pool": schema.StringAttribute{
			Optional: true, Computed: true, MarkdownDescription: "The pool that the node has to be in. Default: any." + aboutFixed,
		},
		"parameters": tfschema.OptionalMap("Settings for the plugin. Those of `mkdir`, which are `mode`, `uid` and `gid`, " +
			"cannot be changed."),
		"host_path": schema.StringAttribute{
			Computed: true, MarkdownDescription: "Where the volume is on its node.",
			PlanModifiers: []planmodifier.String{pathOfThePlugin{}},
		},
		"capacity": tfschema.ComputedString("The volume's size as a rounded text, such as `10 GiB`."),
	})
	s := hostSchema(ctx,
		"A volume that a plugin creates on one node. **Destroying or replacing it deletes its data**, once no allocation uses it.",
		attributes)
	s.Blocks["constraint"] = schema.ListNestedBlock{
		MarkdownDescription: "What the node has to be like, as in a jobspec." + aboutFixed,
		NestedObject: schema.NestedBlockObject{Attributes: map[string]schema.Attribute{
			"attribute": tfschema.RequiredString(aboutConstraint["attribute"]),
			"operator":  tfschema.StringWithDefault(defaultOperator, aboutConstraint["operator"]),
			"value":     tfschema.OptionalString(aboutConstraint["value"]),
		}},
	}
	return s
}

func registeredHostSchema(ctx context.Context) schema.Schema {
	return hostSchema(ctx, "Tells Nomad of a path that exists on one node. Destroying it leaves the data alone.",
		map[string]schema.Attribute{
			"node_id": tfschema.RequiredString("The ID of the node that has the path."+aboutFixed,
				tfschema.StringRule("Invalid node ID", store.CheckUUID)),
			"host_path":  tfschema.RequiredString("Where the volume is on its node.", notEmpty),
			"capacity":   tfschema.NullableString("The volume's size, such as `10GiB`, which Nomad does not check.", isSize),
			"parameters": tfschema.OptionalMap("Keys and values of your own, which Nomad stores with the volume."),

			"node_pool":          tfschema.ComputedString("The node's pool."),
			"plugin_id":          tfschema.ComputedString("Empty, unless a plugin made the volume."),
			"capacity_min_bytes": tfschema.ComputedNumber("Zero, unless a plugin made the volume."),
			"capacity_max_bytes": tfschema.ComputedNumber("Zero, unless a plugin made the volume."),
			// Not a nested attribute, on which older CLIs crash when they generate a configuration.
			"constraint": schema.ListAttribute{
				Computed: true, ElementType: constraintType, MarkdownDescription: "Empty, unless a plugin made the volume.",
			},
		})
}

var aboutConstraint = generic.Results{
	"attribute": "The node attribute to compare, such as `$${meta.rack}`.",
	"operator":  "How `attribute` is compared with `value`. Default: `=`.",
	"value":     "What `attribute` is compared with.",
}

// pathOfThePlugin keeps the state's path, unless the plugin changes, or may.
type pathOfThePlugin struct{}

func (pathOfThePlugin) Description(context.Context) string { return "stays as long as the plugin does" }

func (m pathOfThePlugin) MarkdownDescription(ctx context.Context) string { return m.Description(ctx) }

func (pathOfThePlugin) PlanModifyString(ctx context.Context, req planmodifier.StringRequest, resp *planmodifier.StringResponse) {
	if req.State.Raw.IsNull() {
		return
	}
	var before, after types.String
	resp.Diagnostics.Append(req.State.GetAttribute(ctx, path.Root("plugin_id"), &before)...)
	resp.Diagnostics.Append(req.Plan.GetAttribute(ctx, path.Root("plugin_id"), &after)...)
	if after.Equal(before) {
		resp.PlanValue = req.StateValue
	}
}
