package stored

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
)

// Nomad's diff takes a job with other values in these for the same.
var unnoticedOfJob = []string{"Spreads", "Meta"}

// For these it says that something is edited, but not what. It says just the same of a scaling block that is as it was.
var (
	unshownOfGroup = []string{"Spreads", "Update", "Migrate", "Services", "Meta"}
	unshownOfTask  = []string{"Lifecycle", "RestartPolicy", "CSIPluginConfig", "Services", "Templates", "Env", "Config", "Meta"}
)

// Differences names what a register of the change would alter in live, which someone else may have written. It gives no values.
func (c Change) Differences(ctx context.Context, client cluster.Client, live *Job) ([]string, error) {
	if live.Kind() != c.Job.Kind() {
		return []string{"Type"}, nil
	}
	c.Force, c.Carried = false, nil
	body := c.body(live, c.Counts(live))
	plan, err := c.plan(ctx, client, body, true)
	if err != nil {
		return nil, c.refusal(err)
	}
	names := c.differencesIn(plan.Diff, body, live.document())
	if len(names) == 0 && !showsNoEdit(plan.Diff) {
		names = []string{"a part that Nomad does not name"}
	}
	return names, nil
}

func (c Change) differencesIn(planned *api.JobDiff, ours, live jsonObject) []string {
	names := uncovered("", ours, live, unnoticedOfJob)
	if planned != nil && planned.Type != "None" {
		names = slices.Concat(names, shownEdits(planned), unshownEdits(ours, live))
	}
	if c.Spec.Secret {
		// A key of a map may be made from a secret.
		for i, name := range names {
			if last := strings.LastIndex(name, "["); strings.HasSuffix(name, "]") && !isPart(name[:last]) {
				names[i] = name[:last]
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func isPart(path string) bool { return path == "group" || strings.HasSuffix(path, "].task") }

func shownEdits(planned *api.JobDiff) []string {
	names := editedIn("", planned.Fields, planned.Objects)
	for _, group := range planned.TaskGroups {
		path := fmt.Sprintf("group[%s]", group.Name)
		if group.Type != "Edited" && group.Type != "None" {
			names = append(names, path)
			continue
		}
		names = append(names, editedIn(path+".", group.Fields, group.Objects)...)
		for _, task := range group.Tasks {
			taskPath := fmt.Sprintf("%s.task[%s]", path, task.Name)
			if task.Type != "Edited" && task.Type != "None" {
				names = append(names, taskPath)
			} else {
				names = append(names, editedIn(taskPath+".", task.Fields, task.Objects)...)
			}
		}
	}
	return names
}

func editedIn(path string, fields []*api.FieldDiff, objects []*api.ObjectDiff) (names []string) {
	for _, edit := range fields {
		if edit.Type != "None" {
			names = append(names, path+edit.Name)
		}
	}
	for _, edit := range objects {
		if !unedited(nil, []*api.ObjectDiff{edit}) {
			names = append(names, path+edit.Name)
		}
	}
	return names
}

func unshownEdits(ours, live jsonObject) (names []string) {
	// Nomad keeps only these of a job's own update block, and only if that rolls. The rest is in its groups.
	if update := field[jsonObject](ours, "Update"); !isUnset(update["MaxParallel"]) {
		names = uncovered("Update.", update, field[jsonObject](live, "Update"), []string{"Stagger", "MaxParallel"})
	}
	for _, group := range children(ours, "TaskGroups") {
		groupName := field[string](group, "Name")
		path, liveGroup := fmt.Sprintf("group[%s].", groupName), childNamed(live, "TaskGroups", groupName)
		if liveGroup == nil {
			continue
		}
		names = append(names, uncovered(path, group, liveGroup, unshownOfGroup)...)
		for _, task := range children(group, "Tasks") {
			name := field[string](task, "Name")
			if liveTask := childNamed(liveGroup, "Tasks", name); liveTask != nil {
				names = append(names, uncovered(fmt.Sprintf("%stask[%s].", path, name), task, liveTask, unshownOfTask)...)
			}
		}
	}
	return names
}

func uncovered(path string, ours, live jsonObject, fields []string) (names []string) {
	for _, name := range fields {
		if !covers(name, field[any](ours, name), field[any](live, name)) {
			names = append(names, path+name)
		}
	}
	return names
}

// covers reports whether live is what Nomad could have made of ours. It fills in what is left out, but adds no block and no element.
func covers(name string, ours, live any) bool {
	switch stored := live.(type) {
	case []any:
		sent, _ := ours.([]any)
		return slices.EqualFunc(sent, stored, func(a, b any) bool { return covers(name, a, b) })
	case jsonObject:
		sent, _ := ours.(jsonObject)
		if isFreeMap(name) {
			return maps.EqualFunc(sent, stored, func(a, b any) bool { return hash(a) == hash(b) })
		}
		if sent == nil {
			return name != "Lifecycle" && name != "CSIPluginConfig"
		}
		// Nomad expands variables in a name, and its diff shows another one.
		return !slices.ContainsFunc(KeysOfBoth(sent, stored), func(key string) bool {
			return key != "Name" && !covers(key, field[any](sent, key), stored[key])
		})
	}
	return isUnset(ours) || hash(ours) == hash(live)
}

// isUnset also takes a count that the provider has put in.
func isUnset(value any) bool { return isZero(value) || fmt.Sprint(value) == "0" }
