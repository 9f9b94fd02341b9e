// Package operator is the family of settings for a whole cluster.
package operator

import (
	"cmp"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

const defaultAlgorithm = api.SchedulerAlgorithmBinpack

type schedulerModel struct {
	Algorithm              types.String `tfsdk:"scheduler_algorithm"`
	MemoryOversubscription types.Bool   `tfsdk:"memory_oversubscription_enabled"`
	Preemption             types.Map    `tfsdk:"preemption_config"`
	NodeLimit              types.Int64  `tfsdk:"node_limit_for_feasibility_checks"`
}

func preemptionSwitches(p *api.PreemptionConfig) map[string]*bool {
	return map[string]*bool{
		"system_scheduler_enabled": &p.SystemSchedulerEnabled, "sysbatch_scheduler_enabled": &p.SysBatchSchedulerEnabled,
		"batch_scheduler_enabled": &p.BatchSchedulerEnabled, "service_scheduler_enabled": &p.ServiceSchedulerEnabled,
	}
}

// nodeLimitOf is 0 for Nomad's default, and for a release without the setting.
func nodeLimitOf(c store.SchedulerConfig) int64 {
	return *cmp.Or(c.NodeLimitForFeasibilityChecks, new(int64))
}

func (m *schedulerModel) ToAPI() (store.SchedulerConfig, error) {
	c := store.SchedulerConfig{
		SchedulerAlgorithm:            cmp.Or(api.SchedulerAlgorithm(m.Algorithm.ValueString()), defaultAlgorithm),
		MemoryOversubscriptionEnabled: m.MemoryOversubscription.ValueBool(),
		NodeLimitForFeasibilityChecks: m.NodeLimit.ValueInt64Pointer(),
	}
	if !m.Preemption.IsNull() {
		c.PreemptionConfig = &api.PreemptionConfig{}
		for name, enabled := range preemptionSwitches(c.PreemptionConfig) {
			*enabled = tfvalue.BoolMap(m.Preemption)[name]
		}
	}
	return c, nil
}

func (m *schedulerModel) FromAPI(c store.SchedulerConfig) {
	m.Algorithm = types.StringValue(string(cmp.Or(c.SchedulerAlgorithm, defaultAlgorithm)))
	m.MemoryOversubscription = types.BoolValue(c.MemoryOversubscriptionEnabled)
	// Null stands for a setting that Terraform does not manage. An import manages a limit that is set.
	if limit := nodeLimitOf(c); tfvalue.IsSet(m.NodeLimit) || m.NodeLimit.IsUnknown() && limit != 0 {
		m.NodeLimit = types.Int64Value(limit)
	}
	if m.Preemption.IsNull() || c.PreemptionConfig == nil {
		return
	}
	switches := map[string]attr.Value{}
	for name, enabled := range preemptionSwitches(c.PreemptionConfig) {
		switches[name] = types.BoolValue(*enabled)
	}
	m.Preemption = types.MapValueMust(types.BoolType, switches)
}
