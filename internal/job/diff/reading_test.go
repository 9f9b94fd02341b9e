package diff

import (
	"reflect"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/spec"
)

func TestRead_Problems(t *testing.T) {
	for _, c := range [][3]string{
		{"# task", "resource {}", `Line 22: "task" has no block "resource". Did you mean "resources"?`},
		{"# group", "cuont = 1", `Line 10: "group" has no attribute "cuont". Did you mean "count"?`},
		{"# group", `hostname = "h"`, `Line 10: "group" has no attribute "hostname". The nearest name is "volume".`},
		{`variable "tag"`, `local {}` + "\n" + `variable "tag"`, `Line 2: a jobspec has no block "local". Did you mean "locals"?`},
		{"count = 2", `count = "marker"`, `Line 9: "count" must be a whole number.`},
		{"count = 2", `count = 1.5`, `Line 9: "count" must be a whole number.`},
		{"count = 2", `count = "2"`, ``},
		{"count = 2", `count = null`, ``},
		{"# task", `kill_timeout = "marker"`, `Line 22: "kill_timeout" must be a duration such as "30s".`},
		{"# task", `leader = "marker"`, `Line 22: "leader" must be true or false.`},
		{"# job", `datacenters = "marker"`, `Line 5: "datacenters" must be a list of string.`},
		{"8080", `["marker"]`, `Line 29: each value in "env" must be a string.`},
		{"8080", "null", `Line 29: each value in "env" must be a string.`},
		{"${var.tag}", "${var.tga}", `Line 24: var.tga is not declared. Did you mean "tag"?`},
		{"${var.tag}", "${try(local.tag, 1)}", ``},
		{"resources {", "resources = {", `Line 39: "resources" is a block: write it without the equals sign.`},
		{"# task", "user {}", `Line 22: "user" is an attribute: write it with an equals sign.`},
		{`port "http"`, "port", `Line 12: a "port" block takes one label.`},
		{"# task", "resources {}", `Line 39: "task" takes one "resources" block, and this is another.`},
		{
			"# task", "dynamic \"artifact\" {\nfor_each = [1, 2]\ncontent { sorce = 1 }\n}",
			`Line 24: "artifact" has no attribute "sorce". Did you mean "source"?`,
		},
		{
			"# task", "dynamic \"artifact\" {\nfor_each = uuidv4()\ncontent { sorce = 1 }\n}",
			`Line 24: "artifact" has no attribute "sorce". Did you mean "source"?`,
		},
		{"# job", "vault_token = \"t\"\nvault {}\nsecret \"s\" {}\ntask \"alone\" {}", ``},
		{"# task", "scaling \"cpu\" {}\nconstraint { regexp = \"x\" }\nmeta = { a = 1 }", ``},
	} {
		var got []string
		for _, problem := range readText(t, edited(t, sample, c[0], c[1])).Problems {
			got = append(got, problem.String())
		}
		wantLines(t, got, c[2])
	}
}

func TestRead_ProblemsInJSON(t *testing.T) {
	var got []string
	for _, problem := range readText(t, `{"ID": "j", "Gone": "", "TaskGroups": [{
		"Name": "g", "Cont": 2,
		"ShutdownDelay": "5s", "Tasks": {}}]}`).Problems {
		got = append(got, problem.String())
	}
	wantLines(t, got, `Line 2: "TaskGroups" has no field "Cont". Did you mean "Count"?`,
		`Line 3: "ShutdownDelay" must be a number of nanoseconds.`, `Line 3: "Tasks" must be a list of objects.`)
}

func TestReading_Knows(t *testing.T) {
	parts := []Part{
		{"", "type"}, {"", "priority"}, {"", "datacenters"}, {"", "constraint"}, {"", "update"}, {"", "group"},
		{"api", "count"}, {"api", "meta"}, {"api", "update"}, {"api", "task"}, {"cache", "count"}, {"cache", "scaling"},
	}
	for _, c := range [][3]string{
		{"# task", "user = var.tag", ""},
		{"# job", "datacenters = [var.tag]", "datacenters"},
		{"# job", "constraint { version = var.tag }", "constraint"},
		{"# job", "type = var.tag", "type update api.update"},
		{"max_parallel = 2", "max_parallel = var.tag", "update api.update"},
		{"# job", "dynamic \"group\" {\nfor_each = var.tag\nlabels = [\"x\"]\ncontent {}\n}", "group"},
		{"# job", "multiregion {}", "datacenters api.count cache.count"},
		{"count = 2", "count = var.tag", "api.count"},
		{"max = 9", "min = var.tag", "cache.count cache.scaling"},
		{"# group", "meta { run = uuidv4() }", "api.meta"},
		{"# task", "meta = var.tag", "api.task"},
		{`tags     = ["a"]`, "connect {\nsidecar_service {}\n}", "api.task"},
		{"# job", "priority = 0", "priority"},
	} {
		text := edited(t, sample, c[0], c[1])
		r := mustRead(t, spec.Input{Text: text, Vars: map[string]*string{"tag": nil}}, spec.Basis{})
		var open []string
		for _, part := range parts {
			if !r.Knows(part) {
				open = append(open, strings.TrimPrefix(part.Group+"."+part.Name, "."))
			}
		}
		if got := strings.Join(open, " "); got != c[2] {
			t.Errorf("with %q, unknown are %q, want %q", c[1], got, c[2])
		}
	}
}

func TestRead_GivesUpOnWhatIsTooLarge(t *testing.T) {
	text := "# job"
	for range 3 {
		text = "dynamic \"x\" {\nfor_each = range(1000)\ncontent {\n" + text + "\n}\n}"
	}
	if _, err := Read(spec.Input{Text: edited(t, sample, "# job", text)}, spec.Basis{}); err == nil {
		t.Error("a thousand million blocks were read")
	}
}

// A new release of nomad/api must not bring a field that cannot be read, or drop one that a rule names.
func TestSchema_CoversTheAPIAndTheRules(t *testing.T) {
	paths := map[string]bool{}
	var visit func(path string, f *schemaField)
	visit = func(path string, f *schemaField) {
		paths[path] = true
		if (f.form == attribute || f.form == typedMap) && (f.goType.Kind() == reflect.Interface || f.valueType() == cty.NilType) {
			t.Errorf("%s has no type", path)
		}
		for _, child := range f.fields {
			visit(strings.TrimPrefix(path+"."+child.name, "."), child)
		}
	}
	visit("", jobSchema())
	for path := range effects {
		if !paths[path] {
			t.Errorf("a rule names %s, which is no field", path)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(sample, false)
	f.Add(`variable "v" { default = { a = [1, null] } }
		locals { l = [uuidv4(), var.v] }
		job "j" {
		  multiregion {}
		  dynamic "task" {
		    for_each = setunion(["a"], [uuidv4()])
		    labels   = [task.key]
		    content {
		      env = { a = local.l[0], b = try(var.v.b, 1e99) }
		      config { x = local.l }
		      constraint { distinct_hosts = task.value }
		    }
		  }
		}`, false)
	f.Add(`{"job": {"j": {"meta": "${x}", "dynamic": {"group": {}}, "group": {"g": {"task": {"t": {"env": [{"a": 1}]}}}}}}}`, false)
	f.Add(`{"ID": "j", "Periodic": {}, "TaskGroups": [{"Name": "g", "Scaling": {"Min": 1}, "Volumes": {"v": {}}, "Tasks": [{"Config": `+
		`{"a": [{}]}}]}]}`, true)
	f.Fuzz(func(t *testing.T, text string, inJSON bool) {
		input := spec.Input{Text: text, JSON: inJSON}
		jobspec, err := spec.Load(input)
		if err != nil {
			return
		}
		first, err := Read(input, spec.Basis{})
		if err != nil {
			return
		}
		changesBetween(readText(t, sample), first)
		if changes := changesBetween(first, mustRead(t, input, spec.Basis{})); !jobspec.Volatile && !first.root.hasUnknown() {
			wantLines(t, changes)
		}
	})
}
