// Package node is the family of nodes and node pools.
package node

import (
	"cmp"
	"time"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

const enabled, disabled = "enabled", "disabled"

type pool struct {
	Name            types.String    `tfsdk:"name"`
	Description     types.String    `tfsdk:"description"`
	Meta            types.Map       `tfsdk:"meta"`
	NodeIdentityTTL types.String    `tfsdk:"node_identity_ttl"`
	SchedulerConfig []poolScheduler `tfsdk:"scheduler_config"`
}

type poolScheduler struct {
	Algorithm              types.String `tfsdk:"scheduler_algorithm"`
	MemoryOversubscription types.String `tfsdk:"memory_oversubscription"`
}

func (m *pool) ToAPI() (store.NodePool, error) {
	p := store.NodePool{Name: m.Name.ValueString(), Description: m.Description.ValueString(), Meta: tfvalue.StringMap(m.Meta)}
	for _, block := range m.SchedulerConfig {
		p.SchedulerConfiguration = &api.NodePoolSchedulerConfiguration{
			SchedulerAlgorithm: api.SchedulerAlgorithm(block.Algorithm.ValueString()),
		}
		if setting := block.MemoryOversubscription.ValueString(); setting != "" {
			p.SchedulerConfiguration.MemoryOversubscriptionEnabled = new(setting == enabled)
		}
	}
	if m.NodeIdentityTTL.ValueString() == "" {
		return p, nil
	}
	ttl, err := time.ParseDuration(m.NodeIdentityTTL.ValueString())
	p.NodeIdentityTTL = cmp.Or(store.Duration(ttl), store.DefaultNodeIdentityTTL)
	return p, err
}

func (m *pool) FromAPI(p store.NodePool) {
	m.Name, m.Description, m.Meta = types.StringValue(p.Name), types.StringValue(p.Description), tfvalue.MapValue(p.Meta)
	if p.NodeIdentityTTL != 0 {
		m.NodeIdentityTTL = types.StringValue(p.NodeIdentityTTL.String())
	}
	m.SchedulerConfig = nil
	if s := p.SchedulerConfiguration; s != nil && *s != (api.NodePoolSchedulerConfiguration{}) {
		setting := ""
		if on := s.MemoryOversubscriptionEnabled; on != nil {
			setting = map[bool]string{true: enabled, false: disabled}[*on]
		}
		m.SchedulerConfig = []poolScheduler{
			{Algorithm: types.StringValue(string(s.SchedulerAlgorithm)), MemoryOversubscription: types.StringValue(setting)},
		}
	}
}
