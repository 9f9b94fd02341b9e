package stored

import (
	"maps"
	"slices"
)

// Sizes are the counts that a job is to get.
type Sizes struct {
	Counts Counts
	// Scalable are the groups that have a scaling block.
	Scalable []string
	Preserve Preserve
	// Stated lets the delete of a replacement work out which counts its successor keeps.
	Stated StatedCounts
}

// StatedCounts maps each group with a scaling block to the count that its jobspec gives. That is nil where it gives none.
type StatedCounts map[string]*int

// KeptBy is the default for counts: a group with a scaling block keeps its live count, unless the jobspec
// gives another one than the last did. A group that last lacks has nothing to compare with, and is kept.
func (s StatedCounts) KeptBy(preserve Preserve, last Counts) Preserve {
	if _, known := last[preserve.Renamed.To]; !known {
		last = preserve.Renamed.Apply(last)
	}
	preserve.Kept = slices.DeleteFunc(slices.Sorted(maps.Keys(s)), func(group string) bool {
		before, known := last[group]
		return known && s[group] != nil && *s[group] != before
	})
	return preserve
}

// Sizes are the job's own. A nil job has none.
func (j *Job) Sizes() Sizes { return Sizes{Counts: j.Counts(), Scalable: j.Scalable()} }
