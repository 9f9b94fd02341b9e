package operator

import (
	"context"
	"maps"
	"slices"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-framework-validators/mapvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/generic"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfschema"
)

// SchedulerResource is nomad_scheduler_config.
var SchedulerResource = generic.NewResource(generic.Definition[schedulerModel, store.SchedulerConfig]{
	Name: "scheduler_config", Schema: schedulerSchema, Store: store.Scheduler,
	Identity: generic.Singleton("nomad-scheduler-configuration-global"),
	Rules: generic.Rules[schedulerModel, store.SchedulerConfig]{
		Novelties: []store.Novelty{{Argument: nodeLimit, Since: "2.0.1"}}, Derive: generic.ClearedOnRemoval(nodeLimit),
	},
})

const (
	nodeLimit      = "node_limit_for_feasibility_checks"
	aboutNodeLimit = "How many feasible nodes the scheduler compares for a job with a `spread` or an `affinity`. 0 is Nomad's default of 100."
)

func schedulerSchema(context.Context) schema.Schema {
	switches := slices.Sorted(maps.Keys(preemptionSwitches(&api.PreemptionConfig{})))
	return schema.Schema{
		MarkdownDescription: "The cluster's scheduler settings. Those that it does not cover, such as a paused evaluation broker, " +
			"are kept. " +
			"Destroying it leaves the cluster as it is.",
		Attributes: map[string]schema.Attribute{
			"scheduler_algorithm": tfschema.StringWithDefault(string(defaultAlgorithm),
				"How allocations are placed: `binpack` (the default) or `spread`.",
				tfschema.StringRule("Invalid scheduler algorithm", store.CheckSchedulerAlgorithm)),
			"memory_oversubscription_enabled": tfschema.OptionalBool("Whether tasks may set `memory_max`. Default: false."),
			nodeLimit: tfschema.NullableNumber(aboutNodeLimit+
				" Needs Nomad 2.0.1. Until you set this, Terraform leaves the limit alone. Removing it restores the default.", 0),
			"preemption_config": schema.MapAttribute{
				Optional: true, Computed: true, ElementType: types.BoolType,
				Validators:    []validator.Map{mapvalidator.KeysAre(stringvalidator.OneOf(switches...))},
				PlanModifiers: []planmodifier.Map{nullIfNeverSet{}},
				MarkdownDescription: "Which schedulers may evict allocations of lower priority: " +
					"`system_scheduler_enabled`, `sysbatch_scheduler_enabled`, " +
					"`batch_scheduler_enabled` and `service_scheduler_enabled`. A key that is left out is false. " +
					"Without the map, preemption is left as it is.",
			},
		},
	}
}

// nullIfNeverSet plans null, not an unknown value, for a new resource that omits the map.
type nullIfNeverSet struct{}

func (nullIfNeverSet) Description(context.Context) string         { return "null if it was never set" }
func (nullIfNeverSet) MarkdownDescription(context.Context) string { return "null if it was never set" }

func (nullIfNeverSet) PlanModifyMap(_ context.Context, req planmodifier.MapRequest, resp *planmodifier.MapResponse) {
	if req.State.Raw.IsNull() {
		resp.PlanValue = req.ConfigValue
	}
}
