package node

import (
	"cmp"
	"maps"
	"slices"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/generic"
)

var aboutSummary = generic.Results{
	"id":                     "The node's ID.",
	"name":                   "The node's name.",
	"datacenter":             "The node's datacenter.",
	"node_class":             "The node's class. Empty if it has none.",
	"node_pool":              "The node's pool.",
	"status":                 "The node's status: `initializing`, `ready`, `disconnected` or `down`.",
	"status_description":     "Why the node has its `status`, if Nomad says.",
	"scheduling_eligibility": "Whether the node takes new allocations: `eligible` or `ineligible`.",
	"drain":                  "Whether the node is being drained.",
	"attributes":             "What Nomad has found out about the node, as constraints see it under `attr`.",
}.WithNested("drivers", "The node's task drivers, in the order of their names.", generic.Results{
	"name":       "The driver's name, such as `docker`.",
	"detected":   "Whether the node has what the driver needs.",
	"healthy":    "Whether the driver can run tasks now.",
	"attributes": "What the driver reports, such as its version.",
}).WithNested("node_resources", "One entry, with all that the node has.", generic.Results{
	"cpu":                      "One entry, with the node's CPU.",
	"cpu.cpu_shares":           "The compute of all cores together, in MHz.",
	"cpu.total_cpu_cores":      "How many cores the node has.",
	"cpu.reservable_cpu_cores": "The IDs of the cores that a task may reserve with `cores`.",
	"memory":                   "One entry, with the node's memory.",
	"memory.memory_mb":         "The node's memory, in MB.",
	"disk":                     "One entry, with the node's disk.",
	"disk.disk_mb":             "The disk space for allocations, in MB.",
	"min_dynamic_port":         "The lowest port that Nomad assigns by itself. Nomad's default is 20000.",
	"max_dynamic_port":         "The highest port that Nomad assigns by itself. Nomad's default is 32000.",
	"networks":                 "The node's networks.",
	"networks.mode":            "The network's mode, such as `host` or `bridge`.",
	"networks.device":          "The name of the network interface, such as `eth0`. Empty if the network has none.",
	"networks.cidr":            "The node's address in CIDR form. Empty if the network has none.",
	"networks.ip":              "The node's IP address. Empty if the network has none.",
	"devices":                  "The kinds of device that the node's plugins have found.",
	"devices.vendor":           "The maker of the devices, such as `nvidia`.",
	"devices.type":             "The type of the devices, such as `gpu`.",
	"devices.name":             "The model of the devices.",
	"devices.count":            "How many such devices the node has.",
}).WithNested("reserved_resources", "One entry, with what the node keeps back from jobs.", generic.Results{
	"cpu":              "One entry, with the CPU that is kept back.",
	"cpu.cpu_shares":   "The compute that is kept back, in MHz. Nomad's default is 0.",
	"memory":           "One entry, with the memory that is kept back.",
	"memory.memory_mb": "The memory that is kept back, in MB. Nomad's default is 0.",
	"disk":             "One entry, with the disk space that is kept back.",
	"disk.disk_mb":     "The disk space that is kept back, in MB. Nomad's default is 0.",
	"networks":         "Under the key `reserved_host_ports`, the ports that no job gets, such as `22,8500-8600`. Nomad's default is none.",
})

// summary is what the list and the single node share.
type summary struct {
	api.NodeListStub
	Drivers           []driver
	NodeResources     *resources
	ReservedResources *reserved
}

type driver struct {
	api.DriverInfo
	Name string
}

type resources struct {
	api.NodeResources
	Devices []device
}

type reserved struct {
	api.NodeReservedResources
	Networks map[string]string
}

type device struct {
	api.NodeDeviceResource
	Count int
}

func summaryOf(n api.NodeListStub) summary {
	s := summary{NodeListStub: n}
	for _, name := range slices.Sorted(maps.Keys(n.Drivers)) {
		s.Drivers = append(s.Drivers, driver{*cmp.Or(n.Drivers[name], &api.DriverInfo{}), name})
	}
	if r := n.NodeResources; r != nil {
		s.NodeResources = &resources{NodeResources: *r}
		for _, d := range r.Devices {
			s.NodeResources.Devices = append(s.NodeResources.Devices, device{*d, len(d.Instances)})
		}
	}
	if r := n.ReservedResources; r != nil {
		s.ReservedResources = &reserved{*r, map[string]string{"reserved_host_ports": r.Networks.ReservedHostPorts}}
	}
	return s
}
