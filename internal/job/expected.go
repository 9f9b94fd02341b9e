package job

import (
	"slices"
	"strings"
)

// IsSidecarName reports whether a task is named as Nomad names those that it adds for the service mesh.
func IsSidecarName(name string) bool {
	return slices.ContainsFunc([]string{"proxy", "ingress", "terminating", "mesh"}, func(kind string) bool {
		return strings.HasPrefix(name, "connect-"+kind+"-")
	})
}

// Expected foresees the fields of a parsed job once Nomad has stored it.
// Sidecars are the tasks that Nomad added to each group last time.
func (j *Job) Expected(key Key, counts Counts, sidecars map[string][]Task) *Job {
	expected := *j
	expected.Namespace, expected.Region = key.Namespace, key.Region
	if len(j.Datacenters) == 0 {
		expected.Datacenters = []string{"*"}
	}
	// The rest of the block lives on in the groups.
	if expected.Update = (&Update{}); j.Update != nil && j.Update.MaxParallel > 0 {
		expected.Update = &Update{Stagger: j.Update.Stagger, MaxParallel: j.Update.MaxParallel}
	}
	expected.TaskGroups = slices.Clone(j.TaskGroups)
	for i := range expected.TaskGroups {
		group := &expected.TaskGroups[i]
		group.Count, group.Tasks = counts[group.Name], slices.Clone(group.Tasks)
		for _, sidecar := range sidecars[group.Name] {
			if !slices.ContainsFunc(group.Tasks, func(task Task) bool { return task.Name == sidecar.Name }) {
				group.Tasks = append(group.Tasks, sidecar)
			}
		}
	}
	return &expected
}
