package stored

import "slices"

// ShownMeta says which keys of a group's or a task's meta may be copied into a resource's attributes. Its zero value allows none.
// Terraform does not pass a jobspec's sensitivity on to what is computed from it.
type ShownMeta struct {
	All    bool
	Fields Patterns
}

// Equal compares the arguments, and not the keys that they allow.
func (s ShownMeta) Equal(other ShownMeta) bool {
	return s.All == other.All && slices.Equal(s.Fields, other.Fields)
}

// MetaPath is that of a task's meta, or of its group's if task is empty.
func MetaPath(group, task string) Path {
	if task == "" {
		return Path{{"group", group}, {Name: "meta"}}
	}
	return Path{{"group", group}, {"task", task}, {Name: "meta"}}
}

// MayShow is false if no key at that path can be shown, whatever the job has there.
func (s ShownMeta) MayShow(path Path) bool {
	return s.All || s.Fields.Match(path) || s.Fields.leadInto(path)
}

// Of gives the allowed entries of the meta at that path. It is nil if there are none, unless all of that meta is allowed.
func (s ShownMeta) Of(path Path, meta map[string]string) map[string]string {
	shown, showsAll := map[string]string{}, s.All || s.Fields.Match(path)
	for key, value := range meta {
		if showsAll || s.Fields.Match(append(slices.Clone(path), Step{Name: key})) {
			shown[key] = value
		}
	}
	if len(shown) == 0 && !showsAll {
		return nil
	}
	return shown
}
