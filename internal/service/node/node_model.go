package node

import (
	"cmp"
	"maps"
	"slices"

	"github.com/hashicorp/nomad/api"
)

// summary is what the list and the single node share.
type summary struct {
	ID                string            `tfsdk:"id"`
	Name              string            `tfsdk:"name"`
	Datacenter        string            `tfsdk:"datacenter"`
	Class             string            `tfsdk:"node_class"`
	Pool              string            `tfsdk:"node_pool"`
	Status            string            `tfsdk:"status"`
	StatusDescription string            `tfsdk:"status_description"`
	Eligibility       string            `tfsdk:"scheduling_eligibility"`
	Drain             bool              `tfsdk:"drain"`
	Attributes        map[string]string `tfsdk:"attributes"`
	Drivers           []driver          `tfsdk:"drivers"`
	Resources         []resources       `tfsdk:"node_resources"`
	Reserved          []reserved        `tfsdk:"reserved_resources"`
}

type driver struct {
	Name       string            `tfsdk:"name"`
	Detected   bool              `tfsdk:"detected"`
	Healthy    bool              `tfsdk:"healthy"`
	Attributes map[string]string `tfsdk:"attributes"`
}

type resources struct {
	CPU            []cpu      `tfsdk:"cpu"`
	Memory         []memory   `tfsdk:"memory"`
	Disk           []nodeDisk `tfsdk:"disk"`
	MinDynamicPort int        `tfsdk:"min_dynamic_port"`
	MaxDynamicPort int        `tfsdk:"max_dynamic_port"`
	Networks       []network  `tfsdk:"networks"`
	Devices        []device   `tfsdk:"devices"`
}

type reserved struct {
	CPU      []shares          `tfsdk:"cpu"`
	Memory   []memory          `tfsdk:"memory"`
	Disk     []nodeDisk        `tfsdk:"disk"`
	Networks map[string]string `tfsdk:"networks"`
}

type shares struct {
	Shares int64 `tfsdk:"cpu_shares"`
}

type cpu struct {
	shares
	Cores      uint16   `tfsdk:"total_cpu_cores"`
	Reservable []uint16 `tfsdk:"reservable_cpu_cores"`
}

type memory struct {
	MB int64 `tfsdk:"memory_mb"`
}

type nodeDisk struct {
	MB int64 `tfsdk:"disk_mb"`
}

type network struct {
	Mode   string `tfsdk:"mode"`
	Device string `tfsdk:"device"`
	CIDR   string `tfsdk:"cidr"`
	IP     string `tfsdk:"ip"`
}

type device struct {
	Vendor string `tfsdk:"vendor"`
	Type   string `tfsdk:"type"`
	Name   string `tfsdk:"name"`
	Count  int    `tfsdk:"count"`
}

func summaryOf(n api.NodeListStub) summary {
	s := summary{
		ID: n.ID, Name: n.Name, Datacenter: n.Datacenter, Class: n.NodeClass, Pool: n.NodePool, Status: n.Status,
		StatusDescription: n.StatusDescription,
		Eligibility:       n.SchedulingEligibility, Drain: n.Drain, Attributes: n.Attributes,
	}
	for _, name := range slices.Sorted(maps.Keys(n.Drivers)) {
		d := cmp.Or(n.Drivers[name], &api.DriverInfo{})
		s.Drivers = append(s.Drivers, driver{name, d.Detected, d.Healthy, d.Attributes})
	}
	if r := n.NodeResources; r != nil {
		s.Resources = []resources{resourcesOf(r)}
	}
	if r := n.ReservedResources; r != nil {
		s.Reserved = []reserved{{
			[]shares{{int64(r.Cpu.CpuShares)}}, []memory{{int64(r.Memory.MemoryMB)}}, []nodeDisk{{int64(r.Disk.DiskMB)}},
			map[string]string{"reserved_host_ports": r.Networks.ReservedHostPorts},
		}}
	}
	return s
}

func resourcesOf(r *api.NodeResources) resources {
	all := resources{
		CPU:    []cpu{{shares{r.Cpu.CpuShares}, r.Cpu.TotalCpuCores, r.Cpu.ReservableCpuCores}},
		Memory: []memory{{r.Memory.MemoryMB}}, Disk: []nodeDisk{{r.Disk.DiskMB}}, MinDynamicPort: r.MinDynamicPort,
		MaxDynamicPort: r.MaxDynamicPort,
	}
	for _, n := range r.Networks {
		all.Networks = append(all.Networks, network{n.Mode, n.Device, n.CIDR, n.IP})
	}
	for _, d := range r.Devices {
		all.Devices = append(all.Devices, device{d.Vendor, d.Type, d.Name, len(d.Instances)})
	}
	return all
}
