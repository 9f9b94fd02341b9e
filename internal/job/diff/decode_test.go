package diff

import (
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// holds evaluates a condition on the job j, its group g and its task t.
func holds(t *testing.T, job cty.Value, condition string) bool {
	t.Helper()
	condition = strings.NewReplacer("@t", `j.group.g.task.t`, "@g", `j.group.g`).Replace(condition)
	expression, _ := hclsyntax.ParseExpression([]byte(condition), "", hcl.InitialPos)
	value, diagnostics := expression.Value(&hcl.EvalContext{
		Variables: map[string]cty.Value{"j": job},
	})
	if diagnostics.HasErrors() {
		t.Fatalf("%s: %v", condition, diagnostics)
	}
	return value.True()
}

func textsOf(list cty.Value) (texts []string) {
	for _, text := range list.Elements() {
		texts = append(texts, text.AsString())
	}
	return texts
}

func TestDecode(t *testing.T) {
	// A semicolon stands for a line break, so the task's own text begins in line 6.
	const frame = `FILE;job "j" {;JOB;group "g" {;GROUP;task "t" { TASK;};};}`
	const unknown = "strlen(uuidv4())"
	for name, c := range map[string]struct {
		file, job, group, task string
		vars                   map[string]*string
		want                   []string
		problems, unknowns     string
	}{
		"defaults": {want: []string{
			`j.id == "j"`, `j.type == "service"`, `j.datacenters[0] == "*"`, `@g.count == 1`, `@t.resources.memory == 300`,
			`@t.kill_timeout == "5s"`, `@t.restart.attempts == 2`, `@t.user == null`, `@t.env == null`, `@t.vault == null`,
			`j.constraint == []`, `@g.volume == {}`, `@g.scaling == null`, `@t.scaling == {}`,
		}},
		"each form of block": {
			job:   `constraint { distinct_hosts = true };vault { role = "r" }`,
			group: `network {;port "p" { static = 80 };};scaling { max = 3 }`,
			task:  `;env { A = "${NOMAD_PORT_p}" };config {;image = "i";args = [1];mount { type = "bind" };}`,
			want: []string{
				`j.constraint[0].operator == "distinct_hosts"`, `@g.network[0].port.p.static == 80`, `@g.scaling.max == 3`,
				`@t.vault.role == "r"`,
				`@t.env == { A = "$${NOMAD_PORT_p}" }`, `@t.config == { image = "i", args = [1], mount = [{ type = "bind" }] }`,
			},
		},
		"variables": {
			file: `variable "n" { type = list(number) }`, group: `count = var.n[1]`, vars: map[string]*string{"n": new("[1, 2]")},
			want: []string{`@g.count == 2`},
		},
		"a variable without a value": {
			file: `variable "n" {}`, group: `count = var.n`, want: []string{`@g.count == null`},
			problems: `Line 1: var.n has no default, and was given no value.`, unknowns: `Line 5: group[g].count cannot be worked out without var.n.`,
		},
		"a file behind a local": {
			file: `locals { l = try(file("/etc/hostname"), "x") }`, task: `;env {;A = local.l;B = basename("a/b");}`,
			want:     []string{`@t.env.A == null`, `@t.env.B == "b"`},
			unknowns: `Line 8: group[g].task[t].env.A cannot be worked out without file().`,
		},
		"unknown blocks": {
			group: `dynamic "task" {;for_each = fileset(".", "*");labels = [task.value];content {};}`, want: []string{`@g.task == null`},
			unknowns: `Line 5: group[g].task cannot be worked out without fileset().`,
		},
		"an error": {
			task: `user = upper([])`, want: []string{`@t.user == null`},
			problems: `Line 6: group[g].task[t].user has an error: invalid function argument: upper().`,
		},
		"a typo": {
			group: `restrat {}`, want: []string{`@g.restart.attempts == 2`},
			problems: `Line 5: "group" has no block "restrat". Did you mean "restart"?`,
		},
		"one label twice": {group: `task "t" {}`, want: []string{`@t == null`}, problems: `group[g].task[t] is there more than once.`},
		"an error in unknown blocks": {
			task:     `;dynamic "template" {;for_each = fileset(".", "*");content { data = upper([]) };}`,
			problems: "template.data has an error", unknowns: "fileset()",
		},
		"a value for a type that Nomad refuses": {
			file: `variable "o" { type = object({ a = optional(string) }) }`, vars: map[string]*string{"o": new("{}")}, problems: "optional()",
		},
		"one volume twice": {
			group: `volume "v" { source = "a" };volume "v" { source = "b" }`, want: []string{`@g.volume.v.source == "b"`},
		},
		"one device twice": {
			task: `;resources {;device "d" {};device "d" {};}`, want: []string{`@t.resources.device.d == null`}, unknowns: "device[d] cannot",
		},
		"no default from an unknown type": {
			job: `type = uuidv4()`, group: `restart { attempts = 1 }`, unknowns: "uuidv4()",
			want: []string{`@g.restart.attempts == 1`, `@g.restart.interval == null`, `@g.reschedule == null`, `@t.resources.cpu == 100`},
		},
		"no default from an unknown owner": {
			job: `update { max_parallel = ` + unknown + ` }`, group: `restart { attempts = ` + unknown + ` }`, unknowns: "uuidv4()",
			want: []string{
				`@g.update.max_parallel == null`, `@g.update.canary == 0`, `@t.restart.attempts == null`, `@t.restart.mode == "fail"`,
			},
		},
		"no default from an unknown sibling": {
			group: `scaling { min = ` + unknown + ` }`, task: `;resources { cores = ` + unknown + ` }`, unknowns: "uuidv4()",
			want: []string{`@g.count == null`, `@t.resources.cpu == null`, `@t.resources.memory == 300`},
		},
	} {
		t.Run(name, func(t *testing.T) {
			text := strings.NewReplacer("FILE", c.file, "JOB", c.job, "GROUP", c.group, "TASK;", c.task+";").Replace(frame)
			if !strings.HasPrefix(c.task, ";") && c.task != "" {
				text = strings.Replace(text, c.task+";}", c.task+" }", 1)
			}
			job, err := Decode(strings.ReplaceAll(text, ";", "\n"), c.vars)
			if err != nil {
				t.Fatal(err)
			}
			for _, condition := range c.want {
				if !holds(t, job, condition) {
					t.Errorf("%s does not hold", condition)
				}
			}
			for list, want := range map[string]string{"problems": c.problems, "unknowns": c.unknowns} {
				if got := strings.Join(textsOf(job.GetAttr(list)), " "); !strings.Contains(got, want) || (got == "") != (want == "") {
					t.Errorf("the %s are %q, want %q", list, got, want)
				}
			}
		})
	}
}

func TestDecode_TakesEachSyntax(t *testing.T) {
	for _, text := range []string{
		"\uFEFFjob \"j\" {\r\n  task \"g\" {\r\n    config { image = \"i\" }\r\n  }\r\n}\r\n",
		`{"job": {"j": {"group": {"g": {"task": {"g": {"config": {"image": "i"}}}}}}}}`,
		"\uFEFF" + `{"Job": {"ID": "j", "TaskGroups": [{"Name": "g", "Tasks": [{"Name": "g", "Config": {"image": "i"}}]}]}}`,
	} {
		job, err := Decode(text, nil)
		if err != nil || !holds(t, job, `@g.task.g.config.image == "i" && @g.task.g.resources.memory == 300 && j.problems == []`) {
			t.Errorf("for %s: %v, %#v", text, err, job)
		}
	}
}

func TestDecode_RefusesBadInput(t *testing.T) {
	for text, want := range map[string]string{
		"":                                   "is empty",
		"api.nomad.hcl":                      "looks like a path",
		`job "j" { a = "${marker marker}" }`: "line 1, column 25",
		`job "j" {}`:                         `does not declare the variable "v"`,
		"job \"j\" {}\njob \"k\" {}":         "a second job",
		`{"ID": "j"}`:                        "has no variables",
		"variable \"v\" { type = number }\njob \"j\" {}": `"v" does not fit its type`,
	} {
		_, err := Decode(text, map[string]*string{"v": new("marker")})
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "marker") {
			t.Errorf("for %q: got %v, want %s", text, err, want)
		}
	}
}
