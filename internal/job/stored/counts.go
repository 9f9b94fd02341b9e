package stored

import (
	"maps"
	"slices"
)

// Counts maps the names of groups to their desired counts.
type Counts map[string]int

// Scalable names the groups that have a scaling block. A nil job has none.
func (j *Job) Scalable() (names []string) {
	if j == nil {
		return nil
	}
	for _, group := range j.TaskGroups {
		if group.Scaling != nil {
			names = append(names, group.Name)
		}
	}
	return names
}

// Counts are the job's own. A nil job has none.
func (j *Job) Counts() Counts {
	counts := Counts{}
	if j != nil {
		for _, group := range j.TaskGroups {
			counts[group.Name] = group.Count
		}
	}
	return counts
}

// CountsOver gives the counts that this job is registered with, where those in live run now.
func (j *Job) CountsOver(live Counts, preserve Preserve) Counts {
	counts, live := j.Counts(), preserve.Renamed.Apply(live)
	for _, group := range j.TaskGroups {
		if count, exists := live[group.Name]; exists && preserve.Count(group.Name) {
			counts[group.Name] = group.bounded(count)
		}
	}
	return counts
}

// bounded does what Nomad's PreserveCounts does not: it honours new scaling bounds.
func (g Group) bounded(count int) int {
	if g.Scaling != nil && g.Scaling.Max != nil {
		count = min(count, *g.Scaling.Max)
	}
	if g.Scaling != nil && g.Scaling.Min != nil {
		count = max(count, *g.Scaling.Min)
	}
	return count
}

// Any reports whether some group is meant to run.
func (c Counts) Any() bool {
	for _, count := range c {
		if count > 0 {
			return true
		}
	}
	return false
}

// Moves reports whether a group that is in both has another count here than in live.
func (c Counts) Moves(live Counts) bool {
	for name, count := range c {
		if before, exists := live[name]; exists && before != count {
			return true
		}
	}
	return false
}

// AtLeast returns the higher count of each group.
func (c Counts) AtLeast(other Counts) Counts {
	higher := Counts{}
	for _, counts := range []Counts{c, other} {
		for name, count := range counts {
			higher[name] = max(higher[name], count)
		}
	}
	return higher
}

// IsStandIn is true of a job that StandIn has made.
func (j *Job) IsStandIn() bool { return j.Type == "" }

// StandIn is a stopped job that has nothing but these counts. No job from Nomad is without a type, as it is.
func (c Counts) StandIn(key Key) *Job {
	j := &Job{ID: key.ID, Namespace: key.Namespace, Region: key.Region, Stop: true}
	for _, name := range slices.Sorted(maps.Keys(c)) {
		j.TaskGroups = append(j.TaskGroups, Group{Name: name, Count: c[name]})
	}
	return j
}
