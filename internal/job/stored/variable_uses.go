package stored

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
)

// A VariableUse is a place where a job reads Nomad variables.
type VariableUse struct {
	Namespace, Region, Path string
	// IsPrefix means that the job lists the variables whose paths begin so, and may read each.
	IsPrefix bool
	// IsComputed means that only the running task knows the path, and so the namespace.
	IsComputed bool
	// NoticesExistence means that the task sees a variable come or go.
	NoticesExistence bool
}

var (
	// variableCall has the function's name, and a literal argument that is piped in or follows.
	variableCall = regexp.MustCompile("(?:[\"`]([^\"`]*)[\"`]\\s*\\|\\s*)?\\bnomadVar(List|ListSafe|Exists)?\\b" +
		"(?:\\s+[\"`]([^\"`]*)[\"`]|(\\s*(?:-?}}|\\))))?")
	variablePath = regexp.MustCompile(`^[\w~/-]*$`)
)

// uses takes the namespace and the region of the job.
func (t Template) uses(job Key) (uses []VariableUse) {
	for _, call := range variableCall.FindAllStringSubmatch(t.EmbeddedTmpl, -1) {
		argument, function, takesNone := cmp.Or(call[3], call[1]), call[2], call[4] != ""
		use := useOf(argument, job)
		use.IsPrefix, use.NoticesExistence = strings.HasPrefix(function, "List"), function != ""
		listsAll := use.IsPrefix && (takesNone || strings.ContainsAny(call[0], "\"`"))
		use.IsComputed = use.IsComputed || argument == "" && !listsAll
		uses = append(uses, use)
	}
	return uses
}

// useOf reads PATH@NAMESPACE.REGION, of which the first part is enough.
func useOf(argument string, job Key) VariableUse {
	path, place, _ := strings.Cut(strings.TrimSpace(argument), "@")
	namespace, region, _ := strings.Cut(place, ".")
	use := VariableUse{Namespace: cmp.Or(namespace, job.Namespace), Region: cmp.Or(region, job.Region), Path: strings.Trim(path, "/")}
	use.IsComputed = !variablePath.MatchString(use.Path)
	return use
}

// defaultPaths are those that the job's tasks may read without a policy.
func (j *Job) defaultPaths() []string {
	own := "nomad/jobs/" + cmp.Or(j.ParentID, j.ID)
	paths := []string{"nomad/jobs", own}
	for _, group := range j.TaskGroups {
		paths = append(paths, own+"/"+group.Name)
		for _, task := range group.Tasks {
			paths = append(paths, own+"/"+group.Name+"/"+task.Name)
		}
	}
	return slices.DeleteFunc(paths, func(path string) bool { return !variablePath.MatchString(path) })
}

// VariableUses are the variables that the job's tasks may read by default, and those that its templates and secret blocks reach.
func (j *Job) VariableUses() (uses []VariableUse) {
	for _, path := range j.defaultPaths() {
		uses = append(uses, useOf(path, j.Key()))
	}
	for _, group := range j.TaskGroups {
		for _, task := range group.Tasks {
			for _, template := range task.Templates {
				uses = append(uses, template.uses(j.Key())...)
			}
			for _, secret := range task.Secrets {
				if namespace, _ := secret.Config.Namespace.(string); secret.Provider == "nomad" {
					uses = append(uses, useOf(secret.Path+"@"+namespace, j.Key()))
				}
			}
		}
	}
	return uses
}

// RestartingUses are those of the task's templates that restart it when they change.
func (t Task) RestartingUses(job Key) (uses []VariableUse) {
	for _, template := range t.Templates {
		if cmp.Or(template.ChangeMode, "restart") == "restart" && !template.Once {
			uses = append(uses, template.uses(job)...)
		}
	}
	return uses
}

// A VariableWrite is a create, an edit or a delete of a variable.
type VariableWrite struct {
	Namespace, Path string
	ComesOrGoes     bool
}

// RestartsOn reports whether the write restarts a task of the job. A computed path is taken to be one of the job's own.
func (j *Job) RestartsOn(write VariableWrite) bool {
	reaches := func(use VariableUse) bool {
		inNamespace := use.Namespace == write.Namespace || use.Namespace == api.AllNamespacesNamespace
		switch {
		case !inNamespace, use.Region != j.Region, write.ComesOrGoes && !use.NoticesExistence:
			return false
		case use.IsComputed:
			return slices.Contains(j.defaultPaths(), write.Path)
		case use.IsPrefix:
			return strings.HasPrefix(write.Path, use.Path)
		}
		return use.Path == write.Path
	}
	return !j.Launches() && slices.ContainsFunc(j.TaskGroups, func(group Group) bool {
		return group.Count > 0 && slices.ContainsFunc(group.Tasks, func(task Task) bool {
			return slices.ContainsFunc(task.RestartingUses(j.Key()), reaches)
		})
	})
}

// ListVariableReaders gives the jobs that have not ended, and whose templates may read the variable at the path.
// With an empty path, that is any variable.
func ListVariableReaders(ctx context.Context, client cluster.Client, path string) ([]Key, error) {
	// Only a call of nomadVar with another literal path is sure to be of no interest. A filter's text cannot hold a quotation mark.
	call := "nomadVar"
	if path != "" {
		call = fmt.Sprintf(`nomadVar(List|\w*\s*[^\s\w\x22])|(?s:nomadVar.*%s)`, regexp.QuoteMeta(path))
	}
	filter := fmt.Sprintf(`Status != "dead" and (any TaskGroups as g { any g.Tasks as t { any t.Templates as m { `+
		`m.EmbeddedTmpl matches %q } } })`, call)
	return cluster.List(ctx, client, cluster.Request{
		Path: "/v1/jobs", Namespace: api.AllNamespacesNamespace, Needs: "list-jobs", Query: url.Values{"filter": {filter}}, Optional: true,
	}, Key.String)
}
