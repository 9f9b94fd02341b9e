package stored

import (
	"cmp"
	"regexp"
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

var (
	variableInTemplate = regexp.MustCompile("\\bnomadVar\\s+[\"`]([^\"`]+)")
	variablePath       = regexp.MustCompile(`^[\w~-]+(/[\w~-]+)*$`)
)

// A VariableKey says where a Nomad variable is.
type VariableKey struct{ Path, Namespace string }

// Variables are those that the job's tasks may read by default, and those that its templates and secret blocks name.
func (j *Job) Variables() (keys []VariableKey) {
	own := "nomad/jobs/" + cmp.Or(j.ParentID, j.ID)
	paths := []string{"nomad/jobs", own}
	for _, group := range j.TaskGroups {
		paths = append(paths, own+"/"+group.Name)
		for _, task := range group.Tasks {
			paths = append(append(paths, own+"/"+group.Name+"/"+task.Name), task.namedVariables()...)
		}
	}
	slices.Sort(paths)
	for _, named := range slices.Compact(paths) {
		path, namespace, _ := strings.Cut(named, "@")
		if variablePath.MatchString(path) {
			keys = append(keys, VariableKey{path, cmp.Or(namespace, j.Namespace)})
		}
	}
	return keys
}

func (t Task) namedVariables() (paths []string) {
	for _, template := range t.Templates {
		for _, call := range variableInTemplate.FindAllStringSubmatch(template.EmbeddedTmpl, -1) {
			paths = append(paths, call[1])
		}
	}
	for _, secret := range t.Secrets {
		if secret.Provider == "nomad" {
			paths = append(paths, secret.Path)
		}
	}
	return paths
}
