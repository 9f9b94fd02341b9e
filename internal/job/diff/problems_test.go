package diff

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
)

func startNomad(t *testing.T) *api.Jobs {
	t.Helper()
	agent, err := devnomad.Start(t.Context(), devnomad.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(agent.Stop)
	return agent.API.Jobs()
}

func problemsOf(t *testing.T, text string) []string {
	t.Helper()
	job, err := Decode(text, nil)
	if err != nil {
		t.Fatalf("%v, in\n%s", err, text)
	}
	return textsOf(job.GetAttr("problems"))
}

func TestAccDecode_ProblemsAreWhatNomadRefuses(t *testing.T) {
	jobs := startNomad(t)
	const (
		volume    = `volume "v" {;type = "host";source = "s";};`
		validated = `variable "v" {;default = DEFAULT;validation {;condition = var.v < 3;error_message = "Too many.";};}`
	)
	// Each has what stands in the file, the group and the task, and a part of the problem. Nomad takes those that have none.
	for _, c := range [][4]string{
		{"", "", "", ""},
		{"", volume + volume, "", ""},
		{"", "", `resources {;device "gpu" {};device "gpu" {};}`, ""},
		{"", `network {;port "p" {};port "p" {};}`, "", "port[p] is there more than once"},
		{"", `task "t" { driver = "exec" }`, "", "task[t] is there more than once"},
		{"", "", `kill_timeout = false ? "5s" : null`, `"kill_timeout" must be a duration such as "30s", and not null`},
		{"", "", `action "a" {}`, `"action" needs the attribute "command"`},
		{"", `task "u" { driver = "exec" }`, `lifecycle { sidecar = true }`, `"lifecycle" needs the attribute "hook"`},
		{"", "", `user = uuidv4()`, ""},
		{"", "", `user = nosuch()`, "user has an error: call to unknown function: nosuch()"},
		{"", "", `user = try(nosuch(), "u")`, ""},
		{"", "", `user = "${upper([])}${uuidv4()}"`, "user has an error: invalid function argument: upper()"},
		{"", `dynamic "task" {;for_each = [1];labels = [uuidv4()];content { driver = "exec" };}`, "", ""},
		{"", `dynamic "task" {;for_each = [1];labels = [upper([])];content { driver = "exec" };}`, "", "task has an error"},
		{"", "", `dynamic "template" {;for_each = 1;content {};}`, "for_each must be a list"},
		{`variable "v" {;type = object({ a = optional(string) });default = {};}`, "", "", "neither optional() nor any"},
		{`variable "v" {;type = list(any);default = [];}`, "", "", "neither optional() nor any"},
		{`variable "v" {;type = list(object({ a = string }));default = [];description = "d";}`, "", "", ""},
		{`variable "v" {;type = number;default = "x";}`, "", "", "the default of var.v does not fit"},
		{`variable "v" {;type = string;default = null;}`, "", "", ""},
		{`variable "v" { default = upper("a") }`, "", "", "the default of var.v has an error"},
		{`variable "v" {;default = 1;sensitive = true;}`, "", "", `"sensitive" is not expected`},
		{`variable "v" {}`, "", "", "var.v has no default"},
		{`variable "v" { default = 1 };variables { v = 1 }`, "", "", "var.v is declared more than once"},
		{strings.Replace(validated, "DEFAULT", "2", 1), "", "", ""},
		{strings.Replace(validated, "DEFAULT", "3", 1), "", "", "var.v fails this validation"},
		{`locals { a = 1 };locals { b = local.a }`, "", "", ""},
		{`locals { a = uuidv4() };locals { b = local.a }`, "", "", ""},
		{`locals { a = "${node.class}" }`, "", "", ""},
		{`locals { a = 1 };locals { a = 1 }`, "", "", ""},
		{`locals { a = var.none }`, "", "", "local.a has an error"},
		{`locals { a = local.b };locals { b = local.a }`, "", "", "refers to itself"},
	} {
		text := fmt.Sprintf(`%s;job "j" {;group "g" {;%s;task "t" {;driver = "exec";%s;};};}`, c[0], c[1], c[2])
		text = strings.ReplaceAll(text, ";", "\n")
		problems := strings.Join(problemsOf(t, text), " ")
		if !strings.Contains(problems, c[3]) || (problems == "") != (c[3] == "") {
			t.Errorf("the problems are %q, want %q, in\n%s", problems, c[3], text)
		}
		job, err := jobs.ParseHCL(text, true)
		if err == nil {
			_, _, err = jobs.Plan(job, false, nil)
		}
		if (err == nil) != (c[3] == "") {
			t.Errorf("Nomad's verdict is %v, for\n%s", err, text)
		}
	}
}

func TestAccDecode_NullIsAProblemWhereNomadRefusesIt(t *testing.T) {
	jobs := startNomad(t)
	compared := 0
	var visit func(f *schemaField, frame string)
	visit = func(f *schemaField, frame string) {
		frame = strings.Replace(frame, "HERE", f.name+strings.Repeat(` "cpu"`, f.labels())+" {\nHERE\n}", 1)
		if f.name == "job" {
			frame = "job \"j\" {\nHERE\n}"
		}
		required := map[string]string{"scaling": "max", "action": "command"}[f.name]
		if required != "" {
			frame = strings.Replace(frame, "HERE", required+" = 1\nHERE", 1)
		}
		for _, child := range f.fields {
			switch {
			case child.name == "" || child.name == required:
			case child.form == block:
				visit(child, frame)
			case child.form == attribute:
				text := strings.Replace(frame, "HERE", child.name+" = null", 1)
				_, err := jobs.ParseHCL(text, false)
				if err != nil && strings.Contains(err.Error(), "Unsupported") {
					// The schema is that of a newer Nomad.
					continue
				}
				compared++
				if problems := problemsOf(t, text); (err == nil) != (len(problems) == 0) {
					t.Errorf("the problems are %q, and Nomad's verdict is %v, for\n%s", problems, err, text)
				}
			}
		}
	}
	visit(jobSchema(), "HERE")
	if compared < 500 {
		t.Errorf("only %d attributes were compared", compared)
	}
}
