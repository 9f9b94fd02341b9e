package governance

import (
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
)

type quotaModel struct {
	Name        types.String `tfsdk:"name"`
	Description types.String `tfsdk:"description"`
	Limits      []limits     `tfsdk:"limits"`
}

type limits struct {
	Region      types.String       `tfsdk:"region"`
	RegionLimit []regionLimitModel `tfsdk:"region_limit"`
}

type regionLimitModel struct {
	allowanceModel
	NodePools []poolLimitModel `tfsdk:"node_pools"`
}

type poolLimitModel struct {
	allowanceModel
	NodePool types.String `tfsdk:"node_pool"`
}

type allowanceModel struct {
	CPU         types.Int64         `tfsdk:"cpu"`
	Cores       types.Int64         `tfsdk:"cores"`
	MemoryMB    types.Int64         `tfsdk:"memory_mb"`
	MemoryMaxMB types.Int64         `tfsdk:"memory_max_mb"`
	Devices     []deviceLimitModel  `tfsdk:"devices"`
	Storage     []storageLimitModel `tfsdk:"storage"`
}

type deviceLimitModel struct {
	Name  types.String `tfsdk:"name"`
	Count types.Int64  `tfsdk:"count"`
}

type storageLimitModel struct {
	VariablesMB   types.Int64 `tfsdk:"variables_mb"`
	HostVolumesMB types.Int64 `tfsdk:"host_volumes_mb"`
}

func (m *quotaModel) ToAPI() (store.Quota, error) {
	q := store.Quota{Name: m.Name.ValueString(), Description: m.Description.ValueString()}
	for _, block := range m.Limits {
		limit := store.QuotaLimit{Region: block.Region.ValueString()}
		for _, region := range block.RegionLimit {
			limit.RegionLimit.Allowance = region.toAPI()
			for _, pool := range region.NodePools {
				limit.RegionLimit.NodePools = append(limit.RegionLimit.NodePools, store.PoolLimit{
					NodePool: pool.NodePool.ValueString(), Allowance: pool.toAPI(),
				})
			}
		}
		q.Limits = append(q.Limits, limit)
	}
	return q, nil
}

func (m *quotaModel) FromAPI(q store.Quota) {
	*m = quotaModel{Name: types.StringValue(q.Name), Description: types.StringValue(q.Description), Limits: []limits{}}
	for _, limit := range q.Limits {
		region := regionLimitModel{allowanceFromAPI(limit.RegionLimit.Allowance), []poolLimitModel{}}
		for _, pool := range limit.RegionLimit.NodePools {
			region.NodePools = append(region.NodePools, poolLimitModel{allowanceFromAPI(pool.Allowance), types.StringValue(pool.NodePool)})
		}
		m.Limits = append(m.Limits, limits{types.StringValue(limit.Region), []regionLimitModel{region}})
	}
}

func (m allowanceModel) toAPI() store.Allowance {
	a := store.Allowance{
		CPU: m.CPU.ValueInt64(), Cores: m.Cores.ValueInt64(), MemoryMB: m.MemoryMB.ValueInt64(), MemoryMaxMB: m.MemoryMaxMB.ValueInt64(),
	}
	for _, d := range m.Devices {
		a.Devices = append(a.Devices, store.DeviceLimit{Name: d.Name.ValueString(), Count: d.Count.ValueInt64()})
	}
	for _, s := range m.Storage {
		a.Storage = store.StorageLimit{VariablesMB: s.VariablesMB.ValueInt64(), HostVolumesMB: s.HostVolumesMB.ValueInt64()}
	}
	return a
}

func allowanceFromAPI(a store.Allowance) allowanceModel {
	m := allowanceModel{
		numberOrNull(a.CPU), numberOrNull(a.Cores), numberOrNull(a.MemoryMB), numberOrNull(a.MemoryMaxMB), []deviceLimitModel{},
		[]storageLimitModel{},
	}
	for _, d := range a.Devices {
		m.Devices = append(m.Devices, deviceLimitModel{types.StringValue(d.Name), numberOrNull(d.Count)})
	}
	if a.Storage != (store.StorageLimit{}) {
		m.Storage = []storageLimitModel{{numberOrNull(a.Storage.VariablesMB), numberOrNull(a.Storage.HostVolumesMB)}}
	}
	return m
}

func numberOrNull(number int64) types.Int64 {
	if number == 0 {
		return types.Int64Null()
	}
	return types.Int64Value(number)
}
