package stored

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"
)

const (
	resourcesField = "Resources"
	configField    = "Config"
)

// A Field is one of the job, of a group or of a task, in the API's names. Its JSON is part of the state's format.
type Field struct {
	Group string `json:"group,omitempty"`
	Task  string `json:"task,omitempty"`
	// Name is empty for a whole group or task, and Key for a whole field.
	Name string `json:"field,omitempty"`
	Key  string `json:"key,omitempty"`
}

// isKey is true of a key of config, env or meta that is the user's own.
func (f Field) isKey() bool {
	return f.Key != "" && f.Key != RetryKey && slices.Contains(keyedFields, f.Name)
}

func (f Field) isWithin(other Field) bool {
	other.Key = cmp.Or(other.Key, f.Key)
	return f == other
}

// Path is that of a key, in the jobspec's names.
func (f Field) Path() (path Path) {
	if f.Group != "" {
		path = append(path, Step{"group", f.Group})
	}
	if f.Task != "" {
		path = append(path, Step{"task", f.Task})
	}
	return append(path, Step{Name: strings.ToLower(f.Name)}, Step{Name: f.Key})
}

// String is the path of a key, as changes has it.
func (f Field) String() string { return f.Path().String() }

// SortedFields gives the fields of a map in the order of their paths.
func SortedFields[V any](fields map[Field]V) []Field {
	return slices.SortedFunc(maps.Keys(fields), func(a, b Field) int { return strings.Compare(a.String(), b.String()) })
}

// partsOf gives the job, each group and each task, with the names that lead there.
func partsOf(document jsonObject) iter.Seq2[Field, jsonObject] {
	return func(yield func(Field, jsonObject) bool) {
		more := yield(Field{}, document)
		for _, group := range children(document, "TaskGroups") {
			name := field[string](group, "Name")
			more = more && yield(Field{Group: name}, group)
			for _, task := range children(group, "Tasks") {
				more = more && yield(Field{Group: name, Task: field[string](task, "Name")}, task)
			}
		}
	}
}

// fieldsIn lists those of a part that can be preserved.
func fieldsIn(owner Field, part jsonObject) (fields []Field) {
	if owner.Task != "" {
		fields = append(fields, Field{Group: owner.Group, Task: owner.Task, Name: resourcesField})
	}
	for _, name := range keyedFields {
		for key := range field[jsonObject](part, name) {
			fields = append(fields, Field{Group: owner.Group, Task: owner.Task, Name: name, Key: key})
		}
	}
	return fields
}

// valueIn takes the job, group or task that the field belongs to. It is nil if that has none.
func (f Field) valueIn(part jsonObject) any {
	if f.Key == "" {
		return field[any](part, f.Name)
	}
	return field[jsonObject](part, f.Name)[f.Key]
}

// set removes the field for nil.
func (f Field) set(part jsonObject, value any) {
	if f.Key == "" {
		setField(part, f.Name, value)
		return
	}
	entries := jsonObject{}
	maps.Copy(entries, field[jsonObject](part, f.Name))
	entries[f.Key] = value
	if value == nil {
		delete(entries, f.Key)
	}
	setField(part, f.Name, entries)
}

// formerPart finds in the job before the group or task that the owner is in the job after. It is nil for one that is new.
func formerPart(before, after jsonObject, owner Field) (part jsonObject, sameName bool) {
	sameName = true
	for _, level := range []Step{{"TaskGroups", owner.Group}, {"Tasks", owner.Task}} {
		if level.Key == "" {
			break
		}
		former := FormerName(namesIn(before, level.Name), namesIn(after, level.Name), level.Key)
		sameName = sameName && former == level.Key
		before, after = childNamed(before, level.Name, former), childNamed(after, level.Name, level.Key)
	}
	return before, sameName
}

func namesIn(parent jsonObject, list string) (names []string) {
	for _, child := range children(parent, list) {
		names = append(names, field[string](child, "Name"))
	}
	return names
}

// FormerName is what a group or a task was called before. That is another name only if just one has gone, and just this one has come.
// The tasks that Nomad adds do not count.
func FormerName(before, after []string, name string) string {
	if slices.Contains(before, name) {
		return name
	}
	onlyIn := func(one, other []string) []string {
		return slices.DeleteFunc(slices.Clone(one), func(n string) bool { return slices.Contains(other, n) || IsSidecarName(n) })
	}
	if gone := onlyIn(before, after); len(gone) == 1 && len(onlyIn(after, before)) == 1 {
		return gone[0]
	}
	return name
}
