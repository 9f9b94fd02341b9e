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
func computedAttributes() map[string]schema.Attribute {
	return map[string]schema.Attribute{
		"id":                 tfschema.ComputedString("The job's ID."),
		"region":             tfschema.ComputedString("The region that the job is in."),
		"type":               tfschema.ComputedString("The scheduler: `service`, `system`, `batch` or `sysbatch`."),
		"parent_id":          tfschema.ComputedString("The ID of the job that launched this one. Empty if there is none."),
		"status":             tfschema.ComputedString("The job's status: `pending`, `running` or `dead`."),
		"status_description": tfschema.ComputedString("Nomad's remark on the status."),
		"stop":               tfschema.ComputedBool("Whether the job is stopped."),
		"stable":             tfschema.ComputedBool("Whether this version has had a successful deployment."),
		"version":            tfschema.ComputedNumber("The job's version. Scaling raises it too."),
		"create_index":       tfschema.ComputedNumber("The Raft index at which the job was created."),
		"submit_time":        tfschema.ComputedString("When this version was submitted, in nanoseconds since 1970."),
		"priority":           tfschema.ComputedNumber("The job's priority. Nomad's default is 50."),
		"all_at_once":        tfschema.ComputedBool("Whether the scheduler places all of the job or nothing. Nomad's default is false."),
		"constraints": tfschema.ComputedObjects("The constraints at the level of the job.", map[string]schema.Attribute{
			"ltarget": tfschema.ComputedString("The constraint's `attribute`, such as `${attr.kernel.name}`."),
			"operand": tfschema.ComputedString("The constraint's `operator`. Nomad's default is `=`."),
			"rtarget": tfschema.ComputedString("The constraint's `value`."),
		}),
		"periodic_config": tfschema.ComputedObjects("The job's `periodic` block, if it has one.", map[string]schema.Attribute{
			"enabled":          tfschema.ComputedBool("Whether Nomad launches the job on its schedule. Nomad's default is true."),
			"prohibit_overlap": tfschema.ComputedBool("Whether a launch is left out while an earlier one runs. Nomad's default is false."),
			"spec":             tfschema.ComputedString("The schedule in `cron`. Empty if the job has `crons`."),
			"spec_type":        tfschema.ComputedString("The kind of schedule, which is `cron`."),
			"timezone":         tfschema.ComputedString("The time zone of the schedule. Nomad's default is `UTC`."),
		}),
		"update_strategy": jobUpdateAttribute(),
		"task_groups":     taskGroupsAttribute(),
	}
}

// plainComputedAttributes are the resource's. A nested attribute would cost each call a walk of the schema for each of its values,
// and crashes the -generate-config-out of older CLIs.
func plainComputedAttributes() map[string]schema.Attribute {
	attributes := computedAttributes()
	for name, attribute := range attributes {
		if nested, ok := attribute.(schema.ListNestedAttribute); ok {
			about := nested.MarkdownDescription
			if name == "task_groups" {
				about += " Each `meta` in them has only the keys that `shown_fields` or `show_values` allows, and is null if those allow none."
			}
			attributes[name] = schema.ListAttribute{Computed: true, ElementType: nested.NestedObject.Type(), MarkdownDescription: about}
		}
	}
	return attributes
}

func jobUpdateAttribute() schema.Attribute {
	const perGroup = ", because Nomad stores this setting with each group. See `task_groups`."
	return tfschema.ComputedObjects("What Nomad stores of the job's own `update` block. The settings that apply are in `task_groups`.",
		map[string]schema.Attribute{
			"max_parallel":     tfschema.ComputedNumber("The job's own `max_parallel`. For a service, Nomad's default is 1."),
			"stagger":          tfschema.ComputedString("The job's own `stagger`, as a duration. For a service, Nomad's default is `30s`."),
			"auto_revert":      tfschema.ComputedBool("Always false" + perGroup),
			"canary":           tfschema.ComputedNumber("Always 0" + perGroup),
			"health_check":     tfschema.ComputedString("Always empty" + perGroup),
			"healthy_deadline": tfschema.ComputedString("Always `0s`" + perGroup),
			"min_healthy_time": tfschema.ComputedString("Always `0s`" + perGroup),
		})
}

func taskGroupsAttribute() schema.Attribute {
	meta := func(of string) schema.Attribute {
		return schema.MapAttribute{Computed: true, ElementType: types.StringType, MarkdownDescription: "The " + of + "'s `meta`."}
	}
	return tfschema.ComputedObjects("The job's groups.", map[string]schema.Attribute{
		"name":            tfschema.ComputedString("The group's name."),
		"count":           tfschema.ComputedNumber("How many allocations the group is to have."),
		"meta":            meta("group"),
		"update_strategy": groupUpdateAttribute(),
		"volumes": tfschema.ComputedObjects("The group's `volume` blocks, in the order of their names.", map[string]schema.Attribute{
			"name":      tfschema.ComputedString("The block's label, by which a task mounts the volume."),
			"type":      tfschema.ComputedString("The kind of volume: `host` or `csi`."),
			"source":    tfschema.ComputedString("The name of the host volume, or the ID of the CSI volume."),
			"read_only": tfschema.ComputedBool("Whether the group only reads the volume. Nomad's default is false."),
		}),
		"task": tfschema.ComputedObjects("The group's tasks.", map[string]schema.Attribute{
			"name":   tfschema.ComputedString("The task's name."),
			"driver": tfschema.ComputedString("The task's driver, such as `docker`."),
			"meta":   meta("task"),
			"volume_mounts": tfschema.ComputedObjects("The task's `volume_mount` blocks.", map[string]schema.Attribute{
				"volume":      tfschema.ComputedString("The label of the group's `volume` block."),
				"destination": tfschema.ComputedString("The path at which the task sees the volume."),
				"read_only":   tfschema.ComputedBool("Whether the task only reads the volume. Nomad's default is false."),
			}),
		}),
	})
}

func groupUpdateAttribute() schema.Attribute {
	return tfschema.ComputedObjects("The `update` settings that apply to the group, if any.", map[string]schema.Attribute{
		"max_parallel": tfschema.ComputedNumber("How many allocations are replaced at a time, or 0 for all at once. Nomad's default is 1."),
		"stagger": tfschema.ComputedString("Before Nomad 1.11, the pause between a system job's update steps. " +
			"Nomad's default is `30s`."),
		"auto_revert":  tfschema.ComputedBool("Whether a failed deployment goes back to the last stable version. Nomad's default is false."),
		"canary":       tfschema.ComputedNumber("How many canaries an update starts. Nomad's default is 0."),
		"health_check": tfschema.ComputedString("What makes an allocation healthy: `checks` (Nomad's default), `task_states` or `manual`."),
		"healthy_deadline": tfschema.ComputedString(
			"How long an allocation may take to become healthy, as a duration. Nomad's default is `5m0s`."),
		"min_healthy_time": tfschema.ComputedString("How long an allocation has to stay healthy, as a duration. Nomad's default is `10s`."),
	})
}
