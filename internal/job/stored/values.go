package stored

import (
	"slices"
	"strings"
)

// Values lists the texts in the job that a message should not repeat, and the names that it may.
func (j *Job) Values() (values, names []string) {
	return j.values(func(string, bool) bool { return true })
}

// GivenValues are those of env, meta, a driver's config and the like. The rest, such as a template's path, is what a task's
// complaint would be about.
func (j *Job) GivenValues() (values, names []string) {
	return j.values(func(name string, inFreeMap bool) bool { return inFreeMap && name != "args" })
}

func (j *Job) values(counts func(name string, inFreeMap bool) bool) (values, names []string) {
	var walk func(name string, value any, free bool)
	walk = func(name string, value any, free bool) {
		switch value := value.(type) {
		case jsonObject:
			for key, child := range value {
				walk(key, child, free || isFreeMap(name))
			}
		case []any:
			for _, element := range value {
				walk(name, element, free)
			}
		case string:
			if isLabel(name, free) {
				names = append(names, value)
			} else if counts(name, free) {
				values = append(values, value)
			}
		}
	}
	walk("", j.document(), false)

	names = append(names, j.ID, j.Namespace, j.Region)
	return values, names
}

// labels are fields that name a part of the job or pick from a fixed set. A message is useless without them.
var labels = []string{
	"id", "name", "label", "portlabel", "type", "driver", "mode", "provider", "operand", "ltarget", "attribute", "nodepool",
	"healthcheck", "changemode", "onupdate", "addressmode", "hook", "protocol", "hostnetwork", "volume", "taskname", "spectype",
}

func isLabel(name string, inFreeMap bool) bool {
	if inFreeMap {
		return name == "command" || name == "image"
	}
	return slices.Contains(labels, strings.ToLower(name))
}
