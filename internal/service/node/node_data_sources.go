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
		"node_id": tfschema.RequiredString("The node's whole ID.", tfschema.StringRule("Invalid node ID", store.CheckUUID)),
	},
	Results: aboutSummary.With(generic.Results{
		"id":        "The same as `node_id`.",
		"http_addr": "The address and port of the node's HTTP API.",
		"meta":      "The node's metadata, as constraints see it under `meta`.",
	}).WithNested("host_volumes", "The node's host volumes, in the order of their names.", generic.Results{
		"id":        "The ID of a dynamic host volume. Empty for one from the agent's configuration.",
		"name":      "The name by which jobs ask for the volume.",
		"path":      "Where the volume is on the node.",
		"read_only": "Whether jobs may only read the volume.",
	}),
})

type nodeLookup struct {
	summary
	NodeID, HTTPAddr string
	Meta             map[string]string
	HostVolumes      []nodeVolume
}

type nodeVolume struct {
	api.HostVolumeInfo
	Name string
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
		m.HostVolumes = append(m.HostVolumes, nodeVolume{*cmp.Or(n.HostVolumes[name], &api.HostVolumeInfo{}), name})
	}
	return nil, nil
}

// ListDataSource is nomad_nodes.
var ListDataSource = generic.NewLookup(generic.Lookup[nodeList]{
	Name: "nodes", Description: "Lists client nodes, those that are down included.", Read: readNodes,
	Attributes: map[string]schema.Attribute{
		"prefix":    tfschema.PlainString("What the nodes' IDs, not their names, begin with. Default: anything."),
		"filter":    tfschema.PlainString(generic.AboutFilter),
		"os":        generic.Switch("Whether each node's `attributes` has `os.name`."),
		"resources": generic.Switch("Whether each node has `node_resources` and `reserved_resources`."),
	},
	Results: generic.Results{
		"id": generic.AboutChecksumID,
	}.WithNested("nodes", "The nodes, newest first.", aboutSummary.With(generic.Results{
		"address":            "The node's IP address.",
		"version":            "The version of Nomad that the node runs.",
		"attributes":         "With `os = true`, the node's `os.name`. Otherwise empty: the data source `nomad_node` has all attributes.",
		"node_resources":     "With `resources = true`, one entry with all that the node has. Otherwise empty.",
		"reserved_resources": "With `resources = true`, one entry with what the node keeps back from jobs. Otherwise empty.",
	})),
})

type nodeList struct {
	ID, Prefix, Filter string
	OS, Resources      bool
	Nodes              []summary
}

func readNodes(ctx context.Context, client cluster.Client, m *nodeList) (*notice.Notice, error) {
	m.ID = generic.Checksum(m.Prefix, m.Filter, strconv.FormatBool(m.OS), strconv.FormatBool(m.Resources))
	listed, err := store.ListNodes(ctx, client, store.NodeQuery{Prefix: m.Prefix, Filter: m.Filter, OS: m.OS, Resources: m.Resources})
	for _, n := range listed {
		m.Nodes = append(m.Nodes, summaryOf(n))
	}
	return nil, err
}

// DatacentersDataSource is nomad_datacenters.
var DatacentersDataSource = generic.NewLookup(generic.Lookup[datacenterList]{
	Name: "datacenters", Description: "Lists the datacenters that have a client node.", Read: readDatacenters,
	Attributes: map[string]schema.Attribute{
		"prefix":            tfschema.PlainString("What the datacenters' names begin with. Default: anything."),
		"ignore_down_nodes": generic.Switch("Whether to leave out a datacenter whose nodes are all down."),
	},
	Results: generic.Results{"id": generic.AboutFixedID, "datacenters": "The datacenters' names, in alphabetical order."},
})

type datacenterList struct {
	ID, Prefix      string
	IgnoreDownNodes bool
	Datacenters     []string
}

func readDatacenters(ctx context.Context, client cluster.Client, m *datacenterList) (*notice.Notice, error) {
	listed, err := store.ListNodes(ctx, client, store.NodeQuery{})
	for _, n := range listed {
		if strings.HasPrefix(n.Datacenter, m.Prefix) && (n.Status != api.NodeStatusDown || !m.IgnoreDownNodes) {
			m.Datacenters = append(m.Datacenters, n.Datacenter)
		}
	}
	m.ID, m.Datacenters = "nomad-datacenters", slices.Compact(slices.Sorted(slices.Values(m.Datacenters)))
	return nil, err
}
