package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/hashicorp/nomad/api"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/diff"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/overlay"
)

// facts are what a policy looks at, by path. A null is "null".
type facts map[string]string

func factsOfCLI(job *api.Job) facts {
	job.Canonicalize()
	f := facts{}
	for _, group := range job.TaskGroups {
		f["group["+*group.Name+"].count"] = fmt.Sprint(*group.Count)
		for _, task := range group.Tasks {
			at := "group[" + *group.Name + "].task[" + task.Name + "]."
			r := task.Resources
			for name, amount := range map[string]*int{"cpu": r.CPU, "cores": r.Cores, "memory": r.MemoryMB, "memory_max": r.MemoryMaxMB} {
				f[at+"resources."+name] = fmt.Sprint(*cmp.Or(amount, new(0)))
			}
			if image, has := task.Config["image"]; has {
				f[at+"config.image"] = fmt.Sprint(image)
			}
			for name, value := range task.Env {
				f[at+"env."+name] = value
			}
		}
	}
	return f
}

func factsOfDecoded(job cty.Value) facts {
	members := func(object cty.Value) map[string]cty.Value {
		if object.IsNull() {
			return nil
		}
		return object.AsValueMap()
	}
	f := facts{}
	put := func(path string, value cty.Value) {
		f[path] = "null"
		if text, err := convert.Convert(value, cty.String); err == nil && !text.IsNull() {
			f[path] = text.AsString()
		}
	}
	for groupName, group := range members(job.GetAttr("group")) {
		put("group["+groupName+"].count", group.GetAttr("count"))
		for taskName, task := range members(group.GetAttr("task")) {
			at := "group[" + groupName + "].task[" + taskName + "]."
			for _, name := range []string{"cpu", "cores", "memory", "memory_max"} {
				put(at+"resources."+name, task.GetAttr("resources").GetAttr(name))
			}
			if image, has := members(task.GetAttr("config"))["image"]; has {
				put(at+"config.image", image)
			}
			for name, value := range members(task.GetAttr("env")) {
				put(at+"env."+name, value)
			}
		}
	}
	return f
}

// checkDecoded fails unless each fact is the CLI's, or is null and named among the unknowns.
func checkDecoded(file jobFile, parsed json.RawMessage) error {
	text, err := os.ReadFile(file.path)
	var byCLI struct{ Job *api.Job }
	if err := errors.Join(err, json.Unmarshal(parsed, &byCLI)); err != nil {
		return err
	}
	job, err := diff.Decode(string(text), nil)
	if err != nil {
		return fmt.Errorf("decode_jobspec: %w", err)
	}
	if problems := job.GetAttr("problems"); problems.LengthInt() > 0 {
		return fmt.Errorf("decode_jobspec finds the problem %q", problems.AsValueSlice()[0].AsString())
	}
	var unknowns []string
	for _, unknown := range job.GetAttr("unknowns").Elements() {
		unknowns = append(unknowns, unknown.AsString())
	}
	want, got := factsOfCLI(byCLI.Job), factsOfDecoded(job)
	for _, path := range slices.Concat(slices.Sorted(maps.Keys(want)), slices.Sorted(maps.Keys(got))) {
		isNamed := got[path] == "null" && strings.Contains(strings.Join(unknowns, " "), " "+path+" ")
		if got[path] != want[path] && !isNamed {
			return fmt.Errorf("for %s, decode_jobspec gives %.100q and the CLI %.100q", path, got[path], want[path])
		}
	}
	return nil
}

const (
	addedName = "by_overlay"
	additions = `job "*" {
	  meta { ` + addedName + ` = "yes" }
	  group "*" {
	    task "` + addedName + `" { driver = "exec" }
	  }
	}`
)

// checkOverlaid fails unless the CLI sees nothing of an overlay that has no settings, and just the additions of another.
func (r *region) checkOverlaid(ctx context.Context, file jobFile, parsed json.RawMessage) error {
	text, err := os.ReadFile(file.path)
	if err != nil || file.json {
		return err
	}
	plain, _, err := withoutAdditions(parsed)
	if err != nil {
		return err
	}
	again, _, err := r.parseOverlaid(ctx, file, string(text), "")
	random := devnomad.Differences(plain, again)
	for overlayText, adds := range map[string]bool{"job \"*\" {\ngroup \"*\" {}\n}": false, additions: true} {
		got, hadAll, failure := r.parseOverlaid(ctx, file, string(text), overlayText)
		differences := devnomad.Differences(plain, got)
		maps.DeleteFunc(differences, func(path string, _ [2]string) bool { _, varies := random[path]; return varies })
		err = errors.Join(err, failure)
		if err == nil && (len(differences) > 0 || hadAll != adds) {
			err = fmt.Errorf("the additions are there: %t, and it also changes %.300q", hadAll, differences)
		}
	}
	if err != nil {
		// Here a refusal is a failure.
		return errors.New("overlay_jobspec: " + err.Error())
	}
	return nil
}

func (r *region) parseOverlaid(ctx context.Context, file jobFile, text, overlayText string) (_ json.RawMessage, hadAll bool, _ error) {
	merged, err := overlay.Apply(text, overlayText)
	if err != nil {
		return nil, false, err
	}
	command := r.Command(ctx, "job", "run", "-output", "-")
	command.Stdin = strings.NewReader(merged)
	output, err := outputOf(command, file)
	if err != nil {
		return nil, false, err
	}
	return withoutAdditions(output)
}

func withoutAdditions(parsed json.RawMessage) (rest json.RawMessage, hadAll bool, err error) {
	var request struct{ Job *api.Job }
	if err := json.Unmarshal(parsed, &request); err != nil {
		return nil, false, err
	}
	job := request.Job
	hadAll = job.Meta[addedName] == "yes"
	delete(job.Meta, addedName)
	if len(job.Meta) == 0 {
		job.Meta = nil
	}
	for _, group := range job.TaskGroups {
		before := len(group.Tasks)
		group.Tasks = slices.DeleteFunc(group.Tasks, func(task *api.Task) bool { return task.Name == addedName })
		hadAll = hadAll && len(group.Tasks) == before-1
	}
	rest, err = json.Marshal(job)
	return rest, hadAll, err
}
