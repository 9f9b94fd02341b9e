package stored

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

// Expected foresees the fields of a parsed job once Nomad has stored it, less the tasks that Nomad adds.
func (j *Job) Expected(counts Counts) *Job {
	expected := *j
	// The rest of the block lives on in the groups.
	expected.Update = (&Update{})
	if j.Update != nil && j.Update.MaxParallel > 0 {
		expected.Update = &Update{Stagger: j.Update.Stagger, MaxParallel: j.Update.MaxParallel}
	}
	expected.TaskGroups = slices.Clone(j.TaskGroups)
	for i := range expected.TaskGroups {
		expected.TaskGroups[i].Count = counts[expected.TaskGroups[i].Name]
	}
	return &expected
}
