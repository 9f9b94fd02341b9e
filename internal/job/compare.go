package job

import (
	"fmt"
	"maps"
	"slices"
)

// Changes names what differs in live, apart from counts and being stopped. It gives no values.
func (f Fingerprint) Changes(live *Job, preserve Preserve) []string {
	var ignored []string
	if preserve.Resources {
		ignored = append(ignored, "Resources")
	}
	if live.Stop {
		// Nomad disables the policies of a job that it stops.
		ignored = append(ignored, "Scaling", "ScalingPolicies")
	}
	return f.Job.changes(f.hashesOf(live), "", ignored, "group", "task")
}

func (h Hashes) changes(now Hashes, path string, ignored []string, levels ...string) []string {
	var found []string
	sameParts := slices.Equal(slices.Sorted(maps.Keys(h.Parts)), slices.Sorted(maps.Keys(now.Parts)))
	for _, name := range keysOfBoth(h.Fields, now.Fields) {
		before, after := h.Fields[name], now.Fields[name]
		switch {
		case before == after || slices.Contains(ignored, name):
		case name != "TaskGroups" && name != "Tasks":
			found = append(found, path+name+": "+verb(before != "", after != ""))
		case sameParts:
			found = append(found, path+name+": reordered")
		}
	}
	for _, name := range keysOfBoth(h.Parts, now.Parts) {
		before, was := h.Parts[name]
		after, is := now.Parts[name]
		part := fmt.Sprintf("%s%s[%s]", path, levels[0], name)
		if was && is {
			found = append(found, before.changes(after, part+".", ignored, levels[1:]...)...)
		} else {
			found = append(found, part+": "+verb(was, is))
		}
	}
	return found
}

func verb(was, is bool) string {
	switch {
	case !was:
		return "added"
	case !is:
		return "removed"
	}
	return "changed"
}

func keysOfBoth[V any](a, b map[string]V) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.Compact(keys)
}

// Digest sums up the live job in the fingerprint's known fields, without what is preserved or counted.
func (f Fingerprint) Digest(live *Job, preserve Preserve) string {
	hashes := f.hashesOf(live)
	for _, group := range hashes.Parts {
		for _, task := range group.Parts {
			if preserve.Resources {
				delete(task.Fields, "Resources")
			}
		}
	}
	hashes.Fields["Stop"] = fmt.Sprint(live.Stop)
	return hash(hashes)
}

// SameButForCounts reports whether one version of a job could come from scaling the other.
func SameButForCounts(a, b *Job) bool {
	if a == nil || b == nil {
		return a == b
	}
	all := Fingerprint{}
	return a.Meta[RetryKey] == b.Meta[RetryKey] && all.Digest(a, Preserve{}) == all.Digest(b, Preserve{})
}
