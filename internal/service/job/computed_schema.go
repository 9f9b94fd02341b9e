package job

import (
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfschema"
)

// The resource and the data source give these different names or types.
const (
	jobModifyIndexDescription = "The Raft index of the job's last register, scale or stop."
	datacentersDescription    = "The datacenters that the job may run in."
)

// computedAttributes is the schema of computed, less namespace, which is also an argument.
func computedAttributes(sensitiveMeta bool) map[string]schema.Attribute {
	return map[string]schema.Attribute{
		"id":                 computedString("The job's ID."),
		"region":             computedString("The region that the job is in."),
		"type":               computedString("The scheduler: `service`, `system`, `batch` or `sysbatch`."),
		"parent_id":          computedString("The ID of the job that launched this one. Empty if there is none."),
		"status":             computedString("The job's status: `pending`, `running` or `dead`."),
		"status_description": computedString("Nomad's remark on the status."),
		"stop":               computedBool("Whether the job is stopped."),
		"stable":             computedBool("Whether this version has had a successful deployment."),
		"version":            computedNumber("The job's version. Scaling raises it too."),
		"create_index":       computedNumber("The Raft index at which the job was created."),
		"submit_time":        computedString("When this version was submitted, in nanoseconds since 1970."),
		"priority":           computedNumber("The job's priority. Nomad's default is 50."),
		"all_at_once":        computedBool("Whether the scheduler places all of the job or nothing. Nomad's default is false."),
		"constraints": tfschema.ComputedObjects("The constraints at the level of the job.", map[string]schema.Attribute{
			"ltarget": computedString("The constraint's `attribute`, such as `${attr.kernel.name}`."),
			"operand": computedString("The constraint's `operator`. Nomad's default is `=`."),
			"rtarget": computedString("The constraint's `value`."),
		}),
		"periodic_config": tfschema.ComputedObjects("The job's `periodic` block, if it has one.", map[string]schema.Attribute{
			"enabled":          computedBool("Whether Nomad launches the job on its schedule. Nomad's default is true."),
			"prohibit_overlap": computedBool("Whether a launch is left out while an earlier one runs. Nomad's default is false."),
			"spec":             computedString("The schedule in `cron`. Empty if the job has `crons`."),
			"spec_type":        computedString("The kind of schedule, which is `cron`."),
			"timezone":         computedString("The time zone of the schedule. Nomad's default is `UTC`."),
		}),
		"update_strategy": jobUpdateAttribute(),
		"task_groups":     taskGroupsAttribute(sensitiveMeta),
	}
}

func jobUpdateAttribute() schema.Attribute {
	const perGroup = ", because Nomad stores this setting with each group. See `task_groups`."
	return tfschema.ComputedObjects("What Nomad stores of the job's own `update` block. The settings that apply are in `task_groups`.",
		map[string]schema.Attribute{
			"max_parallel":     computedNumber("The job's own `max_parallel`. For a service, Nomad's default is 1."),
			"stagger":          computedString("The job's own `stagger`, as a duration. For a service, Nomad's default is `30s`."),
			"auto_revert":      computedBool("Always false" + perGroup),
			"canary":           computedNumber("Always 0" + perGroup),
			"health_check":     computedString("Always empty" + perGroup),
			"healthy_deadline": computedString("Always `0s`" + perGroup),
			"min_healthy_time": computedString("Always `0s`" + perGroup),
		})
}

// taskGroupsAttribute has the type of groupsType. Terraform does not pass a jobspec's sensitivity on to what is computed from it.
func taskGroupsAttribute(sensitiveMeta bool) schema.Attribute {
	meta := func(of string) schema.Attribute {
		return schema.MapAttribute{
			Computed: true, Sensitive: sensitiveMeta, ElementType: types.StringType, MarkdownDescription: "The " + of + "'s `meta`.",
		}
	}
	return tfschema.ComputedObjects("The job's groups.", map[string]schema.Attribute{
		"name":            computedString("The group's name."),
		"count":           computedNumber("How many allocations the group is to have."),
		"meta":            meta("group"),
		"update_strategy": groupUpdateAttribute(),
		"volumes": tfschema.ComputedObjects("The group's `volume` blocks, in the order of their names.", map[string]schema.Attribute{
			"name":      computedString("The block's label, by which a task mounts the volume."),
			"type":      computedString("The kind of volume: `host` or `csi`."),
			"source":    computedString("The name of the host volume, or the ID of the CSI volume."),
			"read_only": computedBool("Whether the group only reads the volume. Nomad's default is false."),
		}),
		"task": tfschema.ComputedObjects("The group's tasks.", map[string]schema.Attribute{
			"name":   computedString("The task's name."),
			"driver": computedString("The task's driver, such as `docker`."),
			"meta":   meta("task"),
			"volume_mounts": tfschema.ComputedObjects("The task's `volume_mount` blocks.", map[string]schema.Attribute{
				"volume":      computedString("The label of the group's `volume` block."),
				"destination": computedString("The path at which the task sees the volume."),
				"read_only":   computedBool("Whether the task only reads the volume. Nomad's default is false."),
			}),
		}),
	})
}

func groupUpdateAttribute() schema.Attribute {
	return tfschema.ComputedObjects("The `update` settings that apply to the group, if any.", map[string]schema.Attribute{
		"max_parallel": computedNumber("How many allocations are replaced at a time, or 0 for all at once. Nomad's default is 1."),
		"stagger":      computedString("Before Nomad 1.11, the pause between a system job's update steps. Nomad's default is `30s`."),
		"auto_revert":  computedBool("Whether a failed deployment goes back to the last stable version. Nomad's default is false."),
		"canary":       computedNumber("How many canaries an update starts. Nomad's default is 0."),
		"health_check": computedString("What makes an allocation healthy: `checks` (Nomad's default), `task_states` or `manual`."),
		"healthy_deadline": computedString(
			"How long an allocation may take to become healthy, as a duration. Nomad's default is `5m0s`."),
		"min_healthy_time": computedString("How long an allocation has to stay healthy, as a duration. Nomad's default is `10s`."),
	})
}

func computedString(description string) schema.Attribute {
	return schema.StringAttribute{Computed: true, MarkdownDescription: description}
}

func computedBool(description string) schema.Attribute {
	return schema.BoolAttribute{Computed: true, MarkdownDescription: description}
}

func computedNumber(description string) schema.Attribute {
	return schema.Int64Attribute{Computed: true, MarkdownDescription: description}
}
