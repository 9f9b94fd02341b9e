package job

import (
	"strconv"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
)

// computed are the attributes that the resource and the data source share.
type computed struct {
	ID                types.String `tfsdk:"id"`
	Namespace         types.String `tfsdk:"namespace"`
	Region            types.String `tfsdk:"region"`
	Type              types.String `tfsdk:"type"`
	ParentID          types.String `tfsdk:"parent_id"`
	Status            types.String `tfsdk:"status"`
	StatusDescription types.String `tfsdk:"status_description"`
	Stop              types.Bool   `tfsdk:"stop"`
	Stable            types.Bool   `tfsdk:"stable"`
	Version           types.Int64  `tfsdk:"version"`
	CreateIndex       types.Int64  `tfsdk:"create_index"`
	SubmitTime        types.String `tfsdk:"submit_time"`
	Priority          types.Int64  `tfsdk:"priority"`
	AllAtOnce         types.Bool   `tfsdk:"all_at_once"`
	Constraints       types.List   `tfsdk:"constraints"`
	PeriodicConfig    types.List   `tfsdk:"periodic_config"`
	UpdateStrategy    types.List   `tfsdk:"update_strategy"`
	TaskGroups        types.List   `tfsdk:"task_groups"`
}

// computedOf leaves null, with secret, whatever could repeat a write-only variable.
func computedOf(j *stored.Job, secret bool) computed {
	c := computed{
		ID: types.StringValue(j.ID), Namespace: types.StringValue(j.Namespace), Region: types.StringValue(j.Region),
		Type: types.StringValue(j.Type), ParentID: types.StringValue(j.ParentID),
		Status: types.StringValue(j.Status), StatusDescription: types.StringValue(j.StatusDescription),
		Stop: types.BoolValue(j.Stop), Stable: types.BoolValue(j.Stable),
		Version: types.Int64Value(int64(j.Version)), CreateIndex: types.Int64Value(int64(j.CreateIndex)),
		SubmitTime: types.StringValue(strconv.FormatInt(j.SubmitTime, 10)), TaskGroups: groupsOf(j, secret),
	}
	if secret {
		c.Constraints, c.PeriodicConfig = types.ListNull(constraintsType.ElemType), types.ListNull(periodicType.ElemType)
		c.UpdateStrategy = types.ListNull(updateType.ElemType)
		return c
	}
	c.Priority, c.AllAtOnce = types.Int64Value(j.Priority), types.BoolValue(j.AllAtOnce)
	c.Constraints, c.PeriodicConfig, c.UpdateStrategy = constraintsOf(j), periodicOf(j), updateOf(j.Update)
	return c
}

// The resource and the data source give these different names or types.
const (
	jobModifyIndexDescription = "The Raft index of the job's last register, scale or stop."
	groupsDescription         = "The job's groups, with their counts, tasks, volumes and `meta`."
	datacentersDescription    = "The datacenters that the job may run in."
)

// computedAttributes is the schema of computed, less namespace, which is also an argument.
func computedAttributes() map[string]schema.Attribute {
	return map[string]schema.Attribute{
		"id":                 computedString("The job's ID."),
		"region":             computedString("The region that the job is in."),
		"type":               computedString("The scheduler: `service`, `system`, `batch` or `sysbatch`."),
		"parent_id":          computedString("The job that launched this one, if any."),
		"status":             computedString("`pending`, `running` or `dead`."),
		"status_description": computedString("Nomad's remark on the status."),
		"stop":               computedBool("Whether the job is stopped."),
		"stable":             computedBool("Whether this version has had a successful deployment."),
		"version":            computedNumber("The job's version. Scaling raises it too."),
		"create_index":       computedNumber("The Raft index at which the job was created."),
		"submit_time":        computedString("When this version was submitted, in nanoseconds since 1970."),
		"priority":           computedNumber("The job's priority."),
		"all_at_once":        computedBool("Whether the scheduler places all of the job or nothing."),
		"constraints": computedList(constraintsType.ElemType,
			"The job's own constraints. `ltarget`, `operand` and `rtarget` are the jobspec's `attribute`, `operator` and `value`."),
		"periodic_config": computedList(periodicType.ElemType, "The job's `periodic` block, if it has one."),
		"update_strategy": computedList(updateType.ElemType,
			"The job's own `update` block as Nomad stores it. The settings that apply to a group are in `task_groups`."),
		"task_groups": computedList(groupsType.ElemType, groupsDescription),
	}
}

// taskGroupsAttribute has the type of groupsType. Terraform does not pass a jobspec's sensitivity on to what is computed from it.
func taskGroupsAttribute() schema.Attribute {
	meta := func(of string) schema.Attribute {
		return schema.MapAttribute{
			Computed: true, Sensitive: true, ElementType: types.StringType, MarkdownDescription: "The " + of + "'s `meta`.",
		}
	}
	nested := func(description string, attributes map[string]schema.Attribute) schema.Attribute {
		return schema.ListNestedAttribute{
			Computed: true, MarkdownDescription: description, NestedObject: schema.NestedAttributeObject{Attributes: attributes},
		}
	}
	return nested(groupsDescription, map[string]schema.Attribute{
		"name":            computedString("The group's name."),
		"count":           computedNumber("How many allocations it is to have."),
		"meta":            meta("group"),
		"update_strategy": computedList(updateType.ElemType, "The `update` settings that apply to it."),
		"volumes":         computedList(volumesType.ElemType, "Its `volume` blocks."),
		"task": nested("Its tasks.", map[string]schema.Attribute{
			"name":          computedString("The task's name."),
			"driver":        computedString("Its driver."),
			"meta":          meta("task"),
			"volume_mounts": computedList(mountsType.ElemType, "Its `volume_mount` blocks."),
		}),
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

func computedList(element attr.Type, description string) schema.Attribute {
	return schema.ListAttribute{Computed: true, ElementType: element, MarkdownDescription: description}
}
