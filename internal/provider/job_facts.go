package provider

import (
	"maps"
	"slices"
	"strconv"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job"
)

type (
	attributeTypes  = map[string]attr.Type
	attributeValues = map[string]attr.Value
)

func listOf(attributes attributeTypes) types.ListType {
	return types.ListType{ElemType: types.ObjectType{AttrTypes: attributes}}
}

var (
	metaType        = types.MapType{ElemType: types.StringType}
	constraintsType = listOf(attributeTypes{"ltarget": types.StringType, "operand": types.StringType, "rtarget": types.StringType})
	periodicType    = listOf(attributeTypes{
		"enabled": types.BoolType, "prohibit_overlap": types.BoolType, "spec": types.StringType, "spec_type": types.StringType, "timezone": types.StringType,
	})
	updateType = listOf(attributeTypes{
		"auto_revert": types.BoolType, "canary": types.Int64Type, "health_check": types.StringType, "healthy_deadline": types.StringType,
		"max_parallel": types.Int64Type, "min_healthy_time": types.StringType, "stagger": types.StringType,
	})
	mountsType  = listOf(attributeTypes{"destination": types.StringType, "read_only": types.BoolType, "volume": types.StringType})
	volumesType = listOf(attributeTypes{"name": types.StringType, "read_only": types.BoolType, "source": types.StringType, "type": types.StringType})
	tasksType   = listOf(attributeTypes{"driver": types.StringType, "meta": metaType, "name": types.StringType, "volume_mounts": mountsType})
	groupsType  = listOf(attributeTypes{
		"count": types.Int64Type, "meta": metaType, "name": types.StringType, "task": tasksType, "update_strategy": updateType, "volumes": volumesType,
	})
)

// A fact is a computed attribute of a job. The resource and the data source share them.
type fact struct {
	typ         attr.Type
	description string
	of          func(*job.Job) attr.Value
	// revealing facts could repeat a write-only variable.
	revealing bool
	// unforeseeable facts are known only once Nomad has stored the job.
	unforeseeable bool
}

func textFact(description string, of func(*job.Job) string) fact {
	return fact{typ: types.StringType, description: description, of: func(j *job.Job) attr.Value { return types.StringValue(of(j)) }}
}

func numberFact[N int64 | uint64](description string, of func(*job.Job) N) fact {
	return fact{typ: types.Int64Type, description: description, of: func(j *job.Job) attr.Value { return types.Int64Value(int64(of(j))) }}
}

func boolFact(description string, of func(*job.Job) bool) fact {
	return fact{typ: types.BoolType, description: description, of: func(j *job.Job) attr.Value { return types.BoolValue(of(j)) }}
}

func (f fact) reveals() fact    { f.revealing = true; return f }
func (f fact) afterApply() fact { f.unforeseeable = true; return f }

var jobFacts = map[string]fact{
	"id":                 textFact("The job's ID.", func(j *job.Job) string { return j.ID }),
	"name":               textFact("The job's ID, as in the official provider.", func(j *job.Job) string { return j.ID }),
	"namespace":          textFact("", func(j *job.Job) string { return j.Namespace }),
	"region":             textFact("The region that the job is in.", func(j *job.Job) string { return j.Region }),
	"type":               textFact("The scheduler: `service`, `system`, `batch` or `sysbatch`.", func(j *job.Job) string { return j.Type }),
	"parent_id":          textFact("The job that launched this one, if any.", func(j *job.Job) string { return j.ParentID }),
	"status_description": textFact("Nomad's remark on the status.", func(j *job.Job) string { return j.StatusDescription }),
	"stop":               boolFact("Whether the job is stopped.", func(j *job.Job) bool { return j.Stop }),
	"create_index":       numberFact("The Raft index at which the job was created.", func(j *job.Job) uint64 { return j.CreateIndex }),

	"status":  textFact("`pending`, `running` or `dead`.", func(j *job.Job) string { return j.Status }).afterApply(),
	"stable":  boolFact("Whether this version has had a successful deployment.", func(j *job.Job) bool { return j.Stable }).afterApply(),
	"version": numberFact("The job's version. Scaling raises it too.", func(j *job.Job) uint64 { return j.Version }).afterApply(),
	"modify_index": textFact("The Raft index of the job's last register, scale or stop.",
		func(j *job.Job) string { return strconv.FormatUint(j.JobModifyIndex, 10) }).afterApply(),
	"submit_time": textFact("When this version was submitted, in nanoseconds since 1970.",
		func(j *job.Job) string { return strconv.FormatInt(j.SubmitTime, 10) }).afterApply(),

	"priority":    numberFact("The job's priority.", func(j *job.Job) int64 { return j.Priority }).reveals(),
	"all_at_once": boolFact("Whether the scheduler places all of the job or nothing.", func(j *job.Job) bool { return j.AllAtOnce }).reveals(),
	"datacenters": {
		typ: types.SetType{ElemType: types.StringType}, description: "The datacenters that the job may run in.", revealing: true,
		of: func(j *job.Job) attr.Value { return textSet(j.Datacenters) },
	},
	"constraints":     {typ: constraintsType, description: "The job's own constraints.", revealing: true, of: constraintsOf},
	"periodic_config": {typ: periodicType, description: "The job's `periodic` block, if it has one.", revealing: true, of: periodicOf},
	"update_strategy": {
		typ: updateType, description: "What Nomad keeps of the job's own `update` block.", revealing: true,
		of: func(j *job.Job) attr.Value { return updateOf(j.Update) },
	},
	"task_groups": {
		typ: groupsType, description: "The job's groups, with their counts, tasks and volumes.",
		of: func(j *job.Job) attr.Value { return groupsOf(j, false) },
	},
}

// factsOf gives every fact. With secret, those that could repeat a value are null.
func factsOf(j *job.Job, secret bool) attributeValues {
	values := attributeValues{}
	for name, f := range jobFacts {
		if values[name] = f.of(j); secret && f.revealing {
			values[name] = nil
		}
	}
	if secret {
		values["task_groups"] = groupsOf(j, true)
	}
	return values
}

func objects[T any](typ types.ListType, items []T, attributes func(T) attributeValues) types.List {
	element, _ := typ.ElemType.(types.ObjectType)
	values := make([]attr.Value, len(items))
	for i, item := range items {
		values[i] = types.ObjectValueMust(element.AttrTypes, attributes(item))
	}
	return types.ListValueMust(element, values)
}

func noneOrOne[T any](item *T) []T {
	if item == nil {
		return nil
	}
	return []T{*item}
}

func constraintsOf(j *job.Job) attr.Value {
	return objects(constraintsType, j.Constraints, func(c job.Constraint) attributeValues {
		return attributeValues{"ltarget": types.StringValue(c.LTarget), "operand": types.StringValue(c.Operand), "rtarget": types.StringValue(c.RTarget)}
	})
}

func periodicOf(j *job.Job) attr.Value {
	return objects(periodicType, noneOrOne(j.Periodic), func(p job.Periodic) attributeValues {
		return attributeValues{
			"enabled": types.BoolValue(p.Enabled), "prohibit_overlap": types.BoolValue(p.ProhibitOverlap),
			"spec": types.StringValue(p.Spec), "spec_type": types.StringValue(p.SpecType), "timezone": types.StringValue(p.TimeZone),
		}
	})
}

func updateOf(update *job.Update) types.List {
	return objects(updateType, noneOrOne(update), func(u job.Update) attributeValues {
		return attributeValues{
			"auto_revert": types.BoolValue(u.AutoRevert), "canary": types.Int64Value(u.Canary), "max_parallel": types.Int64Value(u.MaxParallel),
			"health_check": types.StringValue(u.HealthCheck), "healthy_deadline": types.StringValue(u.HealthyDeadline.String()),
			"min_healthy_time": types.StringValue(u.MinHealthyTime.String()), "stagger": types.StringValue(u.Stagger.String()),
		}
	})
}

func groupsOf(j *job.Job, secret bool) types.List {
	return objects(groupsType, j.TaskGroups, func(g job.Group) attributeValues {
		group := attributeValues{
			"name": types.StringValue(g.Name), "count": types.Int64Value(int64(g.Count)), "task": tasksOf(g, secret),
			"meta": types.MapNull(types.StringType), "update_strategy": types.ListNull(updateType.ElemType), "volumes": types.ListNull(volumesType.ElemType),
		}
		if !secret {
			group["meta"], group["update_strategy"], group["volumes"] = textMapValue(g.Meta), updateOf(g.Update), volumesOf(g)
		}
		return group
	})
}

func volumesOf(g job.Group) types.List {
	return objects(volumesType, slices.Sorted(maps.Keys(g.Volumes)), func(name string) attributeValues {
		v := g.Volumes[name]
		return attributeValues{
			"name": types.StringValue(name), "type": types.StringValue(v.Type), "source": types.StringValue(v.Source), "read_only": types.BoolValue(v.ReadOnly),
		}
	})
}

func tasksOf(g job.Group, secret bool) types.List {
	tasks := g.Tasks
	if secret {
		// Nomad names a sidecar after its service.
		tasks = slices.DeleteFunc(slices.Clone(tasks), func(t job.Task) bool { return t.Kind != "" && job.IsSidecarName(t.Name) })
	}
	return objects(tasksType, tasks, func(t job.Task) attributeValues {
		task := attributeValues{
			"name": types.StringValue(t.Name), "driver": types.StringNull(), "meta": types.MapNull(types.StringType), "volume_mounts": types.ListNull(mountsType.ElemType),
		}
		if !secret {
			task["driver"], task["meta"] = types.StringValue(t.Driver), textMapValue(t.Meta)
			task["volume_mounts"] = objects(mountsType, t.VolumeMounts, func(m job.Mount) attributeValues {
				return attributeValues{"volume": types.StringValue(m.Volume), "destination": types.StringValue(m.Destination), "read_only": types.BoolValue(m.ReadOnly)}
			})
		}
		return task
	})
}
