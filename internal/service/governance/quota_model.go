package governance

import (
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/nomad"
)

type quota struct {
	Name        types.String `tfsdk:"name"`
	Description types.String `tfsdk:"description"`
	Limits      []limits     `tfsdk:"limits"`
}

type limits struct {
	Region      types.String  `tfsdk:"region"`
	RegionLimit []regionLimit `tfsdk:"region_limit"`
}

type regionLimit struct {
	allowance
	NodePools []poolLimit `tfsdk:"node_pools"`
}

type poolLimit struct {
	allowance
	NodePool types.String `tfsdk:"node_pool"`
}

type allowance struct {
	CPU         types.Int64 `tfsdk:"cpu"`
	Cores       types.Int64 `tfsdk:"cores"`
	MemoryMB    types.Int64 `tfsdk:"memory_mb"`
	MemoryMaxMB types.Int64 `tfsdk:"memory_max_mb"`
	Devices     []device    `tfsdk:"devices"`
	Storage     []storage   `tfsdk:"storage"`
}

type device struct {
	Name  types.String `tfsdk:"name"`
	Count types.Int64  `tfsdk:"count"`
}

type storage struct {
	VariablesMB   types.Int64 `tfsdk:"variables_mb"`
	HostVolumesMB types.Int64 `tfsdk:"host_volumes_mb"`
}

func (m *quota) ToAPI() (nomad.Quota, error) {
	q := nomad.Quota{Name: m.Name.ValueString(), Description: m.Description.ValueString()}
	for _, block := range m.Limits {
		limit := nomad.QuotaLimit{Region: block.Region.ValueString()}
		for _, region := range block.RegionLimit {
			limit.RegionLimit.Allowance = region.toAPI()
			for _, pool := range region.NodePools {
				limit.RegionLimit.NodePools = append(limit.RegionLimit.NodePools, nomad.PoolLimit{NodePool: pool.NodePool.ValueString(), Allowance: pool.toAPI()})
			}
		}
		q.Limits = append(q.Limits, limit)
	}
	return q, nil
}

func (m *quota) FromAPI(q nomad.Quota) {
	*m = quota{Name: types.StringValue(q.Name), Description: types.StringValue(q.Description), Limits: []limits{}}
	for _, limit := range q.Limits {
		region := regionLimit{allowanceFromAPI(limit.RegionLimit.Allowance), []poolLimit{}}
		for _, pool := range limit.RegionLimit.NodePools {
			region.NodePools = append(region.NodePools, poolLimit{allowanceFromAPI(pool.Allowance), types.StringValue(pool.NodePool)})
		}
		m.Limits = append(m.Limits, limits{types.StringValue(limit.Region), []regionLimit{region}})
	}
}

func (m allowance) toAPI() nomad.Allowance {
	a := nomad.Allowance{CPU: m.CPU.ValueInt64(), Cores: m.Cores.ValueInt64(), MemoryMB: m.MemoryMB.ValueInt64(), MemoryMaxMB: m.MemoryMaxMB.ValueInt64()}
	for _, d := range m.Devices {
		a.Devices = append(a.Devices, nomad.DeviceLimit{Name: d.Name.ValueString(), Count: d.Count.ValueInt64()})
	}
	for _, s := range m.Storage {
		a.Storage = nomad.StorageLimit{VariablesMB: s.VariablesMB.ValueInt64(), HostVolumesMB: s.HostVolumesMB.ValueInt64()}
	}
	return a
}

func allowanceFromAPI(a nomad.Allowance) allowance {
	m := allowance{numberOrNull(a.CPU), numberOrNull(a.Cores), numberOrNull(a.MemoryMB), numberOrNull(a.MemoryMaxMB), []device{}, []storage{}}
	for _, d := range a.Devices {
		m.Devices = append(m.Devices, device{types.StringValue(d.Name), numberOrNull(d.Count)})
	}
	if a.Storage != (nomad.StorageLimit{}) {
		m.Storage = []storage{{numberOrNull(a.Storage.VariablesMB), numberOrNull(a.Storage.HostVolumesMB)}}
	}
	return m
}

func numberOrNull(number int64) types.Int64 {
	if number == 0 {
		return types.Int64Null()
	}
	return types.Int64Value(number)
}
