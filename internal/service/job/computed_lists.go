package job

import (
	"context"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

type attributeValues = map[string]attr.Value

var (
	computedType    = schema.Schema{Attributes: computedAttributes()}.Type()
	constraintsType = listAt(computedType, "constraints")
	periodicType    = listAt(computedType, "periodic_config")
	updateType      = listAt(computedType, "update_strategy")
	groupsType      = listAt(computedType, "task_groups")
	volumesType     = listAt(groupsType.ElemType, "volumes")
	tasksType       = listAt(groupsType.ElemType, "task")
	mountsType      = listAt(tasksType.ElemType, "volume_mounts")
)

func listAt(parent attr.Type, name string) types.ListType {
	object, _ := parent.(types.ObjectType)
	list, _ := object.AttrTypes[name].(types.ListType)
	return list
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

func constraintsOf(j *stored.Job) types.List {
	return objects(constraintsType, j.Constraints, func(c stored.Constraint) attributeValues {
		return attributeValues{
			"ltarget": types.StringValue(c.LTarget), "operand": types.StringValue(c.Operand), "rtarget": types.StringValue(c.RTarget),
		}
	})
}

func periodicOf(j *stored.Job) types.List {
	return objects(periodicType, noneOrOne(j.Periodic), func(p stored.Periodic) attributeValues {
		return attributeValues{
			"enabled": types.BoolValue(p.Enabled), "prohibit_overlap": types.BoolValue(p.ProhibitOverlap),
			"spec": types.StringValue(p.Spec), "spec_type": types.StringValue(p.SpecType), "timezone": types.StringValue(p.TimeZone),
		}
	})
}

func updateOf(update *stored.Update) types.List {
	return objects(updateType, noneOrOne(update), func(u stored.Update) attributeValues {
		return attributeValues{
			"auto_revert": types.BoolValue(u.AutoRevert), "canary": types.Int64Value(u.Canary),
			"max_parallel": types.Int64Value(u.MaxParallel),
			"health_check": types.StringValue(u.HealthCheck), "healthy_deadline": types.StringValue(u.HealthyDeadline.String()),
			"min_healthy_time": types.StringValue(u.MinHealthyTime.String()), "stagger": types.StringValue(u.Stagger.String()),
		}
	})
}

func groupsOf(j *stored.Job, shown exposure) types.List {
	return objects(groupsType, j.TaskGroups, func(g stored.Group) attributeValues {
		group := attributeValues{
			"name": types.StringValue(g.Name), "count": types.Int64Value(int64(g.Count)), "task": tasksOf(g, shown),
			"meta": shown.metaValue(stored.MetaPath(g.Name, ""), g.Meta), "update_strategy": types.ListNull(updateType.ElemType),
			"volumes": types.ListNull(volumesType.ElemType),
		}
		if !shown.hasSecrets {
			group["update_strategy"], group["volumes"] = updateOf(g.Update), volumesOf(g)
		}
		return group
	})
}

func volumesOf(g stored.Group) types.List {
	return objects(volumesType, slices.Sorted(maps.Keys(g.Volumes)), func(name string) attributeValues {
		v := g.Volumes[name]
		return attributeValues{
			"name": types.StringValue(name), "type": types.StringValue(v.Type), "source": types.StringValue(v.Source),
			"read_only": types.BoolValue(v.ReadOnly),
		}
	})
}

func tasksOf(g stored.Group, shown exposure) types.List {
	tasks := g.Tasks
	if shown.hasSecrets {
		// Nomad names a sidecar after its service.
		tasks = slices.DeleteFunc(slices.Clone(tasks), func(t stored.Task) bool { return t.Kind != "" && stored.IsSidecarName(t.Name) })
	}
	return objects(tasksType, tasks, func(t stored.Task) attributeValues {
		task := attributeValues{
			"name": types.StringValue(t.Name), "driver": types.StringNull(), "meta": shown.metaValue(stored.MetaPath(g.Name, t.Name), t.Meta),
			"volume_mounts": types.ListNull(mountsType.ElemType),
		}
		if !shown.hasSecrets {
			task["driver"] = types.StringValue(t.Driver)
			task["volume_mounts"] = objects(mountsType, t.VolumeMounts, func(m stored.Mount) attributeValues {
				return attributeValues{
					"volume": types.StringValue(m.Volume), "destination": types.StringValue(m.Destination),
					"read_only": types.BoolValue(m.ReadOnly),
				}
			})
		}
		return task
	})
}

func groupsByName(groups types.List) (names []string, byName map[string]attributeValues) {
	byName = map[string]attributeValues{}
	for _, element := range groups.Elements() {
		name, group := named(element)
		names, byName[name] = append(names, name), group
	}
	return names, byName
}

// named gives a copy of the attributes of a group or a task.
func named(element attr.Value) (string, attributeValues) {
	object, _ := element.(types.Object)
	attributes := object.Attributes()
	name, _ := attributes["name"].(types.String)
	return name.ValueString(), attributes
}

// editNamed gives a copy of a list of groups or of tasks.
func editNamed(list types.List, edit func(name string, attributes attributeValues)) types.List {
	if !tfvalue.IsSet(list) {
		return list
	}
	typ := types.ListType{ElemType: list.ElementType(context.Background())}
	return objects(typ, list.Elements(), func(element attr.Value) attributeValues {
		name, attributes := named(element)
		edit(name, attributes)
		return attributes
	})
}
