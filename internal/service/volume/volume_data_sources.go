package volume

import (
	"cmp"
	"context"
	"strconv"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/generic"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfschema"
)

// HostDataSource is nomad_dynamic_host_volume.
var HostDataSource = generic.NewLookup(generic.Lookup[hostLookup]{
	Name: "dynamic_host_volume", Description: "Reads a dynamic host volume. It fails if there is none.", Read: readHost,
	Attributes: map[string]schema.Attribute{
		"id": tfschema.RequiredString("The volume's ID, which is not its name.",
			tfschema.StringRule("Invalid volume ID", store.CheckUUID)),
		"namespace": generic.Defaulted(aboutNamespace),
	},
	Results: generic.Results{
		"name": aboutHostName, "state": aboutHostState, "capacity_bytes": aboutHostBytes,
		"plugin_id":          "The plugin that made the volume. Empty if it was registered.",
		"node_id":            "The volume's node.",
		"node_pool":          "The node's pool.",
		"host_path":          "Where the volume is on its node.",
		"parameters":         "The settings for the plugin.",
		"capacity":           "The volume's size as a rounded text, such as `10 GiB`.",
		"capacity_min":       "The smallest size that was asked for, as a rounded text.",
		"capacity_max":       "The largest size that was asked for, as a rounded text.",
		"capacity_min_bytes": "`capacity_min` in bytes.",
		"capacity_max_bytes": "`capacity_max` in bytes.",
	}.WithNested("capability", "The ways in which jobs may use the volume.", generic.Results{
		"access_mode": "Who may use the volume at once, such as `single-node-writer`.", "attachment_mode": aboutAttachmentMode,
	}).WithNested("constraint", "The constraints that chose the node.", aboutConstraint),
})

type hostLookup struct {
	store.HostVolume
	Capacity, CapacityMin, CapacityMax string
	CapacityMinBytes, CapacityMaxBytes store.Size
	Capability                         []store.Capability
	Constraint                         []foundConstraint
}

type foundConstraint struct{ Attribute, Operator, Value string }

func readHost(ctx context.Context, client cluster.Client, m *hostLookup) (*notice.Notice, error) {
	v, err := generic.Find(ctx, client, store.CreatedHostVolumes, store.ObjectKey{
		Name: m.ID, Namespace: cmp.Or(m.Namespace, api.DefaultNamespace),
	})
	least, most := v.RequestedCapacityMinBytes, v.RequestedCapacityMaxBytes
	*m = hostLookup{v, v.CapacityBytes.Rounded(), least.Rounded(), most.Rounded(), least, most, v.RequestedCapabilities, nil}
	for _, c := range v.Constraints {
		m.Constraint = append(m.Constraint, foundConstraint{c.LTarget, c.Operand, c.RTarget})
	}
	return nil, err
}

// ListDataSource is nomad_volumes.
var ListDataSource = generic.NewLookup(generic.Lookup[volumeList]{
	Name: "volumes", Subject: "plugin_id", Description: "Lists CSI volumes. A node's host volumes are in `nomad_node`.", Read: readVolumes,
	Attributes: map[string]schema.Attribute{
		"type":      generic.Defaulted(aboutType),
		"namespace": generic.Defaulted("The namespace, or `*` for all. Default: `default`."),
		"plugin_id": tfschema.PlainString("Only the volumes of this plugin."),
		"node_id":   tfschema.PlainString("Only the volumes that this node's allocations use."),
	},
	Results: generic.Results{
		"id": generic.AboutFixedID,
		"volumes": "The volumes, newest first, each a map of strings: " +
			"`id`, `namespace`, `name`, `external_id`, `plugin_id`, `plugin_provider`, `schedulable`, " +
			"the numbers of controllers and nodes as in `nomad_plugins` and, while a job uses the volume, " +
			"`access_mode` and `attachement_mode` (misspelt, as in the official provider).",
	},
})

type volumeList struct {
	ID, Type, Namespace, PluginID, NodeID string
	Volumes                               []map[string]string
}

func readVolumes(ctx context.Context, client cluster.Client, m *volumeList) (*notice.Notice, error) {
	m.ID, m.Type, m.Namespace = client.Cluster().Address()+"/v1/volumes", cmp.Or(m.Type, csiType), cmp.Or(m.Namespace, api.DefaultNamespace)
	volumes, err := store.ListCSIVolumes(ctx, client, m.Namespace, m.PluginID, m.NodeID)
	for _, v := range volumes {
		m.Volumes = append(m.Volumes, withHealth(v.PluginHealth, map[string]string{
			"id": v.ID, "namespace": v.Namespace, "name": v.Name, "external_id": v.ExternalID, "plugin_id": v.PluginID,
			"plugin_provider": v.Provider,
			"schedulable":     strconv.FormatBool(v.Schedulable), "access_mode": v.AccessMode, "attachement_mode": v.AttachmentMode,
		}))
	}
	return ignoredType(m.Type, "volumes"), err
}

const aboutType = "The kind to list, which is always `csi`. Another value gets a warning."

func ignoredType(given, plural string) *notice.Notice {
	if given == csiType {
		return nil
	}
	return notice.New("The type is ignored", "The type is %q, but this lists CSI %s, as the official provider does. Remove the argument.",
		given, plural)
}
