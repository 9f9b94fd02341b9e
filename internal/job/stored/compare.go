package stored

import (
	"fmt"
	"maps"
	"slices"
)

// An Edit is a difference between two versions of a job, in the API's names. Its JSON is part of the state's format.
type Edit struct {
	Group string `json:"group,omitempty"`
	Task  string `json:"task,omitempty"`
	// Field is empty for a whole group or task, and Key for a whole field.
	Field string `json:"field,omitempty"`
	Key   string `json:"key,omitempty"`
	Verb  string `json:"verb"`
}

// At is the field that differs.
func (e Edit) At() Field { return Field{e.Group, e.Task, e.Field, e.Key} }

// Changed is the edit of a field that has another value.
func (f Field) Changed() Edit { return Edit{f.Group, f.Task, f.Name, f.Key, verb(true, true)} }

func (e Edit) String() string {
	path := slices.DeleteFunc(Path{{"group", e.Group}, {"task", e.Task}}, func(s Step) bool { return s.Key == "" })
	path = slices.DeleteFunc(append(path, Step{Name: e.Field}, Step{Name: e.Key}), func(s Step) bool { return s.Name == "" })
	return path.String() + ": " + e.Verb
}

// Edits name what differs in live, apart from counts and being stopped. They hold no values.
func (f Fingerprint) Edits(live *Job, preserve Preserve) []Edit {
	var ignored []string
	if live.Stop {
		// Nomad disables the policies of a job that it stops.
		ignored = append(ignored, "Scaling", "ScalingPolicies")
	}
	now := f.hashesOf(live, Preserve{})
	if !f.NamesKeys {
		now = now.withoutKeys()
	}
	return slices.DeleteFunc(f.Job.edits(now, Edit{}, ignored), func(e Edit) bool { return preserve.Keeps(e.At()) })
}

// edits takes the group and the task from at.
func (h Hashes) edits(now Hashes, at Edit, ignored []string) (found []Edit) {
	sameParts := slices.Equal(slices.Sorted(maps.Keys(h.Parts)), slices.Sorted(maps.Keys(now.Parts)))
	for _, name := range KeysOfBoth(h.Fields, now.Fields) {
		before, after := h.Fields[name], now.Fields[name]
		edit := Edit{Group: at.Group, Task: at.Task, Field: name, Verb: verb(before != "", after != "")}
		switch {
		case before == after || slices.Contains(ignored, name):
		case name != "TaskGroups" && name != "Tasks":
			found = append(found, edit.byKey(h.Keys[name], now.Keys[name])...)
		case sameParts:
			edit.Verb = "reordered"
			found = append(found, edit)
		}
	}
	for _, name := range KeysOfBoth(h.Parts, now.Parts) {
		before, was := h.Parts[name]
		after, is := now.Parts[name]
		part := Edit{Group: name, Verb: verb(was, is)}
		if at.Group != "" {
			part.Group, part.Task = at.Group, name
		}
		if was && is {
			found = append(found, before.edits(after, part, ignored)...)
		} else {
			found = append(found, part)
		}
	}
	return found
}

// byKey gives the edit itself where no keys were noted.
func (e Edit) byKey(before, after map[string]string) (found []Edit) {
	for _, key := range KeysOfBoth(before, after) {
		if before[key] != after[key] {
			found = append(found, Edit{e.Group, e.Task, e.Field, key, verb(before[key] != "", after[key] != "")})
		}
	}
	if len(found) == 0 {
		return []Edit{e}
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

// KeysOfBoth are in order.
func KeysOfBoth[V any](a, b map[string]V) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.Compact(keys)
}

// Digest sums up the live job in the fingerprint's known fields, without what is preserved or counted.
func (f Fingerprint) Digest(live *Job, preserve Preserve) string {
	hashes := f.hashesOf(live, preserve).withoutKeys()
	hashes.Fields["Stop"] = fmt.Sprint(live.Stop)
	return hash(hashes)
}

// SameButForCounts reports whether one version of a job could come from scaling the other.
func SameButForCounts(a, b *Job) bool { return Preserve{}.Same(a, b) }
