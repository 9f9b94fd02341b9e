package provider

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-framework-validators/mapvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/booldefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/object"
)

const (
	schedulerConfigID = "nomad-scheduler-configuration-global"
	preemption        = "preemption_config"
	defaultAlgorithm  = string(api.SchedulerAlgorithmBinpack)
)

type schedulerConfig struct {
	SchedulerAlgorithm            string
	MemoryOversubscriptionEnabled bool
	PreemptionConfig              *api.PreemptionConfig `json:",omitempty"`
}

func preemptionSwitches(p *api.PreemptionConfig) map[string]*bool {
	return map[string]*bool{
		"system_scheduler_enabled": &p.SystemSchedulerEnabled, "sysbatch_scheduler_enabled": &p.SysBatchSchedulerEnabled,
		"batch_scheduler_enabled": &p.BatchSchedulerEnabled, "service_scheduler_enabled": &p.ServiceSchedulerEnabled,
	}
}

func preemptionOf(a attributes) (p api.PreemptionConfig) {
	for name, enabled := range preemptionSwitches(&p) {
		*enabled = a.child(preemption).flag(name)
	}
	return p
}

var schedulerConfigKind = kind[schedulerConfig]{
	typeName: "nomad_scheduler_config",
	schema: func(context.Context) schema.Schema {
		switches := slices.Sorted(maps.Keys(preemptionSwitches(&api.PreemptionConfig{})))
		return schema.Schema{
			MarkdownDescription: "The cluster's scheduler settings. Those that it does not cover, such as a paused evaluation broker, are kept. " +
				"Destroying it leaves the cluster as it is.",
			Attributes: map[string]schema.Attribute{
				"scheduler_algorithm": schema.StringAttribute{
					Optional: true, Computed: true, Default: stringdefault.StaticString(defaultAlgorithm), MarkdownDescription: "`binpack` (the default) or `spread`.",
				},
				"memory_oversubscription_enabled": schema.BoolAttribute{
					Optional: true, Computed: true, Default: booldefault.StaticBool(false), MarkdownDescription: "Whether tasks may set `memory_max`. Default: false.",
				},
				preemption: schema.MapAttribute{
					Optional: true, Computed: true, ElementType: types.BoolType, Validators: []validator.Map{mapvalidator.KeysAre(stringvalidator.OneOf(switches...))},
					MarkdownDescription: "Which schedulers may evict allocations of lower priority: `system_scheduler_enabled`, `sysbatch_scheduler_enabled`, " +
						"`batch_scheduler_enabled` and `service_scheduler_enabled`. A key that is left out is false. Without the map, preemption is left as it is.",
				},
			},
		}
	},
	id: func(attributes) string { return schedulerConfigID },
	fromID: func(id string, state attributes) error {
		if state.set(preemption, map[string]tftypes.Value{}); id != schedulerConfigID {
			return fmt.Errorf("the import ID of the scheduler's configuration is %q", schedulerConfigID)
		}
		return nil
	},
	keepPrior: func(config, state, plan attributes) {
		switch omitted := config[preemption].IsNull(); {
		case omitted && len(state) == 0:
			plan.set(preemption, nil)
		case omitted, config[preemption].IsFullyKnown() && state.has(preemption) && preemptionOf(config) == preemptionOf(state):
			plan.take(state, preemption)
		}
	},
	ref: func(attributes) object.Ref {
		return object.Ref{
			Name: "the scheduler's configuration", Path: "/v1/operator/scheduler/configuration", Inside: "SchedulerConfig",
			ReadNeeds: `operator { policy = "read" }`, WriteNeeds: `operator { policy = "write" }`, BuiltIn: true, Shared: true,
		}
	},
	encode: func(config attributes) (schedulerConfig, error) {
		c := schedulerConfig{
			SchedulerAlgorithm: cmp.Or(config.text("scheduler_algorithm"), defaultAlgorithm), MemoryOversubscriptionEnabled: config.flag("memory_oversubscription_enabled"),
		}
		if config.has(preemption) {
			c.PreemptionConfig = new(preemptionOf(config))
		}
		return c, nil
	},
	decode: func(live schedulerConfig, state attributes) {
		state.set("scheduler_algorithm", cmp.Or(live.SchedulerAlgorithm, defaultAlgorithm))
		state.set("memory_oversubscription_enabled", live.MemoryOversubscriptionEnabled)
		if !state.has(preemption) {
			return
		}
		switches := map[string]tftypes.Value{}
		for name, enabled := range preemptionSwitches(new(orZero(live.PreemptionConfig))) {
			if *enabled || state.child(preemption).has(name) {
				switches[name] = tftypes.NewValue(tftypes.Bool, *enabled)
			}
		}
		state.set(preemption, switches)
	},
}
