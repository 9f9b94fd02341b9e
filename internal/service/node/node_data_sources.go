package node

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/generic"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfschema"
)

// DataSource is nomad_node.
var DataSource = generic.NewLookup(generic.Lookup[nodeLookup]{
	Name: "node", Description: "Reads a client node. It fails if there is none.", Read: readNode,
	Attributes: map[string]schema.Attribute{
		"node_id": generic.Needed("The node's whole ID.", tfschema.StringRule("Invalid node ID", store.CheckUUID)),
	},
	Results: map[string]string{
		"id":                     "The same as `node_id`.",
		"name":                   "The node's name.",
		"datacenter":             "The node's datacenter.",
		"node_class":             "The node's class.",
		"node_pool":              "The node's pool.",
		"status":                 "The node's status, such as `ready` or `down`.",
		"status_description":     "Why the node has its `status`, if Nomad says.",
		"scheduling_eligibility": "Whether the node takes new allocations: `eligible` or `ineligible`.",
		"drain":                  "Whether the node is being drained.",
		"http_addr":              "The address and port of its HTTP API.",
		"attributes":             "What Nomad has found out about the node, as constraints see it under `attr`.",
		"meta":                   "The node's metadata, as constraints see it under `meta`.",
		"drivers":                "The node's task drivers, in the order of their names.",
		"host_volumes":           "The node's host volumes, in the order of their names. A static one has no `id`.",
		"node_resources":         "All of the node's CPU, memory, disk, devices and networks, as a list of one entry.",
		"reserved_resources":     "The resources that the node keeps from jobs, as a list of one entry.",
	},
})

type nodeLookup struct {
	summary
	NodeID      string            `tfsdk:"node_id"`
	HTTPAddr    string            `tfsdk:"http_addr"`
	Meta        map[string]string `tfsdk:"meta"`
	HostVolumes []nodeVolume      `tfsdk:"host_volumes"`
}

type nodeVolume struct {
	ID       string `tfsdk:"id"`
	Name     string `tfsdk:"name"`
	Path     string `tfsdk:"path"`
	ReadOnly bool   `tfsdk:"read_only"`
}

func readNode(ctx context.Context, client cluster.Client, m *nodeLookup) (*notice.Notice, error) {
	n, err := store.FindNode(ctx, client, m.NodeID)
	if n == nil {
		return nil, cmp.Or[error](err, session.NotFoundError(fmt.Sprintf("node %q", m.NodeID)))
	}
	m.HTTPAddr, m.Meta, m.summary = n.HTTPAddr, n.Meta, summaryOf(api.NodeListStub{
		ID: n.ID, Name: n.Name, Datacenter: n.Datacenter, NodeClass: n.NodeClass, NodePool: n.NodePool, Status: n.Status,
		StatusDescription:     n.StatusDescription,
		SchedulingEligibility: n.SchedulingEligibility, Drain: n.Drain, Attributes: n.Attributes, Drivers: n.Drivers,
		NodeResources: n.NodeResources, ReservedResources: n.ReservedResources,
	})
	for _, name := range slices.Sorted(maps.Keys(n.HostVolumes)) {
		v := cmp.Or(n.HostVolumes[name], &api.HostVolumeInfo{})
		m.HostVolumes = append(m.HostVolumes, nodeVolume{v.ID, name, v.Path, v.ReadOnly})
	}
	return nil, nil
}

// ListDataSource is nomad_nodes.
var ListDataSource = generic.NewLookup(generic.Lookup[nodeList]{
	Name: "nodes", Description: "Lists client nodes, those that are down included.", Read: readNodes,
	Attributes: map[string]schema.Attribute{
		"prefix":    generic.Optional("What the nodes' IDs, not their names, begin with. Default: anything."),
		"filter":    generic.Optional(generic.AboutFilter),
		"os":        generic.Switch("Whether each node's `attributes` has `os.name`."),
		"resources": generic.Switch("Whether each node has `node_resources` and `reserved_resources`."),
	},
	Results: map[string]string{
		"id":    generic.AboutChecksumID,
		"nodes": "The nodes, newest first, with their `address`, their `version` of Nomad, and attributes as in `nomad_node`.",
	},
})

type nodeList struct {
	ID        string       `tfsdk:"id"`
	Prefix    string       `tfsdk:"prefix"`
	Filter    string       `tfsdk:"filter"`
	OS        bool         `tfsdk:"os"`
	Resources bool         `tfsdk:"resources"`
	Nodes     []listedNode `tfsdk:"nodes"`
}

type listedNode struct {
	summary
	Address string `tfsdk:"address"`
	Version string `tfsdk:"version"`
}

func readNodes(ctx context.Context, client cluster.Client, m *nodeList) (*notice.Notice, error) {
	m.ID = generic.Checksum(m.Prefix, m.Filter, strconv.FormatBool(m.OS), strconv.FormatBool(m.Resources))
	listed, err := store.ListNodes(ctx, client, store.NodeQuery{Prefix: m.Prefix, Filter: m.Filter, OS: m.OS, Resources: m.Resources})
	for _, n := range listed {
		m.Nodes = append(m.Nodes, listedNode{summaryOf(n), n.Address, n.Version})
	}
	return nil, err
}

// DatacentersDataSource is nomad_datacenters.
var DatacentersDataSource = generic.NewLookup(generic.Lookup[datacenterList]{
	Name: "datacenters", Description: "Lists the datacenters that have a client node.", Read: readDatacenters,
	Attributes: map[string]schema.Attribute{
		"prefix":            generic.Optional("What the datacenters' names begin with. Default: anything."),
		"ignore_down_nodes": generic.Switch("Whether to leave out a datacenter whose nodes are all down."),
	},
	Results: map[string]string{"id": generic.AboutFixedID, "datacenters": "The datacenters' names, in alphabetical order."},
})

type datacenterList struct {
	ID         string   `tfsdk:"id"`
	Prefix     string   `tfsdk:"prefix"`
	IgnoreDown bool     `tfsdk:"ignore_down_nodes"`
	Names      []string `tfsdk:"datacenters"`
}

func readDatacenters(ctx context.Context, client cluster.Client, m *datacenterList) (*notice.Notice, error) {
	listed, err := store.ListNodes(ctx, client, store.NodeQuery{})
	for _, n := range listed {
		if strings.HasPrefix(n.Datacenter, m.Prefix) && (n.Status != api.NodeStatusDown || !m.IgnoreDown) {
			m.Names = append(m.Names, n.Datacenter)
		}
	}
	m.ID, m.Names = "nomad-datacenters", generic.Distinct(m.Names)
	return nil, err
}
