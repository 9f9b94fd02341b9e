package overlay

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/diff"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/spec"
)

// In the cases, a semicolon stands for a line break.
func lines(text string) string { return strings.ReplaceAll(text, ";", "\n") }

func inJob(text string) string   { return `job "j" {;` + text + `;}` }
func inGroup(text string) string { return inJob(`group "g" {;` + text + `;}`) }
func inTask(text string) string  { return inGroup(`task "t" {;` + text + `;}`) }
func anyJob(text string) string  { return `job "*" {;` + text + `;}` }
func anyGroup(text string) string {
	return anyJob(`group "*" {;` + text + `;}`)
}
func anyTask(text string) string { return anyGroup(`task "*" {;` + text + `;}`) }

func dynamic(kind, labels, content string) string {
	return `dynamic "` + kind + `" {;for_each = ["a", "b"];labels = [` + labels + `];content {;` + content + `;};}`
}

const sidecar = `task "side" { driver = "exec" }`

// Each has a jobspec, its overlays, and a jobspec that gives the same job as their merge.
var merges = map[string][]string{
	"an attribute wins":     {inJob(`priority = 1 # why`), anyJob(`priority = 2;type = "batch"`), inJob(`priority = 2;type = "batch"`)},
	"the last overlay wins": {inJob(``), anyJob(`meta { a = 1 }`), anyJob(`meta { a = 2 }`), inJob(`meta { a = 2 }`)},
	"a job by its name":     {`job "j" {}`, inJob(`priority = 2`), inJob(`priority = 2`)},
	"a single block": {
		inTask(`resources { cpu = 1 }`), anyTask(`resources { memory = 2 }`), inTask(`resources {;cpu = 1;memory = 2;}`),
	},
	"a repeatable block": {
		inJob(`constraint { attribute = "a" }`), anyJob(`constraint { attribute = "b" };constraint { attribute = "${attr.c}" }`),
		inJob(`constraint { attribute = "a" };constraint { attribute = "b" };constraint { attribute = "${attr.c}" }`),
	},
	"the one network": {
		inGroup(`network {;port "a" {};}`), anyGroup(`network {;port "b" {};port "a" { to = 1 };}`),
		inGroup(`network {;port "a" { to = 1 };port "b" {};}`),
	},
	"the default identity": {
		inTask(`identity { env = true }`), anyTask(`identity { file = true };identity { name = "x" }`),
		inTask(`identity {;env = true;file = true;};identity { name = "x" }`),
	},
	"a label": {
		inJob(`group "a" {};group "b" {}`), anyJob(`group "b" { count = 2 };group "c" {}`),
		inJob(`group "a" {};group "b" { count = 2 };group "c" {}`),
	},
	"a wildcard spares what overlays add": {
		inTask(``), anyGroup(sidecar + `;task "*" { user = "u" }`), anyTask(`leader = true`), anyGroup(`task "side" { kind = "k" }`),
		inGroup(`task "t" {;user = "u";leader = true;};task "side" {;driver = "exec";kind = "k";}`),
	},
	"a map into a block": {
		inTask(`env {;for = 1 # c;b = <<E;x;E;}`), anyTask(`env = { "a.b" = 2, for = 3 }`),
		inTask(`env = { b = "x\n", "a.b" = 2, for = 3 }`),
	},
	"a block into a map": {
		`locals { m = { a = 1, b = 1 } };` + inJob(`meta = local.m`), anyJob(`meta { b = "${node.x}" }`),
		inJob(`meta {;a = 1;b = "${node.x}";}`),
	},
	"a map into a map":   {`job "j" { meta = { a = 1 } }`, anyJob(`meta = {;b = 2;}`), inJob(`meta {;a = 1;b = 2;}`)},
	"a map into nothing": {inJob(``), anyJob(`meta = { b = 2 }`), inJob(`meta { b = 2 }`)},
	"a heredoc before a comment": {
		inTask(`env { a = 1 /* c */ };user = "u" # c`), anyTask(`user = <<-E;  x;  E;env {;a = <<E;y;E;}`),
		inTask(`user = "x\n";env { a = "y\n" }`),
	},
	"a driver's config": {
		inTask(`config {;args = [1];mount { a = 1 };logging {;config { a = 1 };};labels { a = 1 };}`),
		anyTask(`config {;args = [2];mount { a = 2 };logging {;config { b = 2 };};labels = { b = 2 };new { a = 1 };new { a = 2 };}`),
		inTask(`config {;args = [2];mount { a = 1 };mount { a = 2 };logging {;config {;a = 1;b = 2;};};labels { b = 2 };` +
			`new { a = 1 };new { a = 2 };}`),
	},
	"dynamic groups": {
		inJob(dynamic("group", "group.value", `task "t" {}`)), anyGroup(`task "*" { user = group.value }`),
		inJob(`group "a" {;task "t" { user = "a" };};group "b" {;task "t" { user = "b" };}`),
	},
	"a whole task beside dynamic ones": {
		inGroup(dynamic("task", "task.value", ``)), anyGroup(sidecar), inGroup(`task "a" {};task "b" {};` + sidecar),
	},
	"an overlay's dynamic block": {
		inTask(`template { data = "0" }`), anyTask(dynamic("template", "", `data = template.value`)),
		inTask(`template { data = "0" };template { data = "a" };template { data = "b" }`),
	},
	"tasks without a group": {
		inJob(`group "g" {};task "a" {};task "b" {}`), anyGroup(`count = 2`), anyJob(`task "*" { user = "u" }`),
		inJob(`group "a" {;count = 2;task "a" { user = "u" };};group "b" {;count = 2;task "b" { user = "u" };};group "g" { count = 2 }`),
	},
	"a task's vault starts from the group's": {
		inJob(`vault { cluster = "j" };group "g" {;vault {;role = "r" # c;env = true;};task "t" {};task "u" {;vault { role = "own" };};}`),
		anyTask(`vault { env = false }`),
		inJob(`vault { cluster = "j" };group "g" {;vault {;role = "r";env = true;};` +
			`task "t" {;vault {;role = "r";env = false;};};task "u" {;vault {;role = "own";env = false;};};}`),
	},
	"a group's vault starts from the job's": {
		inJob(`vault { role = "r" };task "t" {}`), anyGroup(`task "*" {;vault { env = false };};vault { cluster = "c" }`),
		inJob(`vault { role = "r" };group "t" {;vault {;role = "r";cluster = "c";};` +
			`task "t" {;vault {;role = "r";cluster = "c";env = false;};};}`),
	},
	"a dynamic task's consul starts from the group's": {
		inGroup(`consul { partition = "p" };` + dynamic("task", "task.value", ``)), anyTask(`consul { namespace = "n" }`),
		inGroup(`consul { partition = "p" };` + dynamic("task", "task.value", `consul {;partition = "p";namespace = "n";}`)),
	},
	"a new task's vault stands as it is written": {
		inGroup(`vault { role = "r" }`), anyGroup(`task "side" {;vault { env = false };};task "late" {}`),
		anyGroup(`task "late" {;vault { env = false };}`),
		inGroup(`vault { role = "r" };task "side" {;vault { env = false };};task "late" {;vault {;role = "r";env = false;};}`),
	},
	"an overlay drops an inherited setting": {
		inGroup(`vault { role = "r" };task "t" {}`), anyTask(`vault { role = "" }`), inGroup(`vault { role = "r" };task "t" {;vault {};}`),
	},
	"an inherited name beside a renamed iterator": {
		inGroup(`vault { role = "${node.class}" };dynamic "task" {;for_each = ["a"];iterator = each;labels = [each.value];content {};}`),
		anyTask(`vault {}`), inGroup(`vault { role = "${node.class}" };task "a" {}`),
	},
	"variables and locals": {
		`variable "v" { default = 1 };locals { a = 1 };locals { b = 1 };` + inJob(`priority = var.v + local.a + local.b`),
		`variable "v" { default = 10 };variable "w" { default = "x" };locals {;b = 20;c = "y";};` +
			anyJob(`meta { m = "${var.w}${local.c}" }`),
		inJob(`priority = 31;meta { m = "xy" }`),
	},
}

func decoded(t *testing.T, jobspec string) json.RawMessage {
	t.Helper()
	job, err := diff.Decode(jobspec, nil)
	if err != nil {
		t.Fatalf("%v, in\n%s", err, jobspec)
	}
	if problems := job.GetAttr("problems"); problems.LengthInt() > 0 {
		t.Fatalf("%#v, in\n%s", problems, jobspec)
	}
	job, _ = cty.Transform(job, func(_ cty.Path, v cty.Value) (cty.Value, error) {
		if v.IsNull() {
			return cty.NullVal(cty.String), nil
		}
		return v, nil
	})
	text, err := ctyjson.SimpleJSONValue{Value: job}.MarshalJSON()
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func TestApply(t *testing.T) {
	savedOnWindows := func(text string) string { return "\uFEFF" + strings.ReplaceAll(text, ";", "\r\n") }
	for name, texts := range merges {
		t.Run(name, func(t *testing.T) {
			for i, saved := range []func(string) string{lines, savedOnWindows} {
				// A heredoc keeps its line ends.
				if i > 0 && strings.Contains(texts[0]+texts[1], "<<") {
					continue
				}
				var overlays []string
				for _, text := range texts[1 : len(texts)-1] {
					overlays = append(overlays, saved(text))
				}
				got, err := Apply(saved(texts[0]), overlays...)
				if err != nil {
					t.Fatal(err)
				}
				if differences := devnomad.Differences(decoded(t, lines(texts[len(texts)-1])), decoded(t, got)); len(differences) > 0 {
					t.Errorf("%q, in\n%s", differences, got)
				}
			}
		})
	}
}

func TestApply_TakesAnOverlayWhoseLinesEndInCR(t *testing.T) {
	overlay := "# about;" + anyJob(`priority = 2`)
	want, _ := Apply(`job "j" {}`, lines(overlay))
	if got, err := Apply(`job "j" {}`, strings.ReplaceAll(overlay, ";", "\r")); got != want || !strings.Contains(got, "priority = 2") {
		t.Errorf("got %v and\n%s", err, got)
	}
	if _, err := Apply("# about\rjob \"j\" {}\r", lines(overlay)); err == nil || !strings.Contains(err.Error(), "lines end in CR alone") {
		t.Errorf("for such a jobspec, got %v", err)
	}
}

func TestAccApply_NomadGivesTheTaskItsGroupsVaultRole(t *testing.T) {
	agent, err := devnomad.Start(t.Context(), devnomad.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer agent.Stop()
	merged, err := Apply(lines(inGroup(`vault { role = "shop" };task "t" {}`)), lines(anyTask(`vault { env = false }`)))
	if err != nil {
		t.Fatal(err)
	}
	job, err := agent.API.Jobs().ParseHCL(merged, true)
	if err != nil {
		t.Fatal(err)
	}
	if vault := job.TaskGroups[0].Tasks[0].Vault; vault.Role != "shop" || *vault.Env {
		t.Errorf("the role is %q and env is %t, in\n%s", vault.Role, *vault.Env, merged)
	}
}

func TestApply_KeepsAllElseAsItWas(t *testing.T) {
	const jobspec = `# about
variable "v" {}
job "j" {
  newer   = file("x")   # why
  meta { a = 1 }
  group "g" {
    newer_block "l" { a = var.v }
    // last
  }
}
`
	const want = `# about
variable "v" {}
job "j" {
  newer   = file("x")   # why
  meta {
    a = 1
    b = 2
  }
  group "g" {
    newer_block "l" { a = var.v }
    // last

    task "side" {
      driver = "exec"
    }
  }
}
`
	if got, err := Apply(jobspec, lines(anyJob(`meta { b = 2 };group "*" {;`+sidecar+`;}`))); got != want {
		t.Errorf("got %v and\n%s", err, got)
	}
	for _, text := range []string{jobspec, `{"ID": "j"}`} {
		if got, err := Apply(text, "", "# nothing"); got != text {
			t.Errorf("with empty overlays, got %v and\n%s", err, got)
		}
	}
}

func TestApply_FailsWithTheLine(t *testing.T) {
	for name, c := range map[string]struct{ jobspec, overlay, want string }{
		"no job block":       {inJob(``), `;meta { a = 1 }`, `line 2, column 1 of overlay 1: an overlay holds only job`},
		"another job":        {inJob(``), `job "k" {}`, `the overlay is for job "k", and the jobspec has job "j"`},
		"a syntax error":     {inJob(``), anyJob(`a = "${marker marker}"`), `line 2, column 15 of overlay 1`},
		"a broken jobspec":   {`job "j" {`, anyJob(``), `line 1, column 9 of the jobspec`},
		"JSON":               {`{"job": {"j": {}}}`, anyJob(``), `the jobspec is JSON`},
		"a block with =":     {inTask(``), anyTask(`resources = {}`), `"resources" is a block`},
		"an unknown block":   {inTask(`config {;x {};}`), anyTask(`config {;x {};}`), `line 5 of the jobspec has a "x" block too`},
		"an attribute there": {inTask(`config { auth = {} }`), anyTask(`config {;auth {};}`), `has "auth" as an attribute`},
		"a dynamic group": {
			inJob(dynamic("group", "group.value", ``)), anyJob(`group "a" { count = 2 }`), `line 2 of the jobspec makes "group"`,
		},
		"a dynamic single": {inTask(dynamic("vault", "", ``)), anyTask(`vault { role = "r" }`), `line 4 of the jobspec makes "vault"`},
		"a dynamic env":    {inTask(dynamic("env", "", ``)), anyTask(`env = {}`), `line 4 of the jobspec makes "env"`},
		"dynamic bare tasks": {
			inJob(dynamic("task", "task.value", ``)), anyGroup(``), `line 2, column 1 of the jobspec: this dynamic block`,
		},
		"dynamic into one": {inTask(`vault {}`), anyTask(dynamic("vault", "", ``)), `line 4 of the jobspec has "vault" already`},
		"an inherited dynamic": {
			inGroup(dynamic("vault", "", ``) + `;task "t" {}`), anyTask(`vault { env = false }`), `line 3 of the jobspec has a block that`,
		},
		"dynamic over an inherited": {inGroup(`vault {};task "t" {}`), anyTask(dynamic("vault", "", ``)), `would replace whole`},
		"an inherited name that is hidden": {
			inGroup(`vault { role = "${node.class}" };dynamic "task" {;iterator = node;content {};}`), anyTask(`vault {}`),
			`"role" has to be repeated further in, where "node" is the iterator`,
		},
		"a wildcard in a dynamic": {
			inJob(``), anyJob(dynamic("group", "group.value", `task "*" {}`)), `line 6, column 1 of overlay 1: "*"`,
		},
		"a hidden name": {
			inJob(`dynamic "group" {;iterator = node;content {};}`), anyGroup(`meta { a = "${node.class}" }`), `"node" is the iterator`,
		},
		"too much": {
			inJob(strings.Repeat(`group "g" {};`, 1000)), anyGroup(`a = "` + strings.Repeat("x", 40_000) + `"`), "too large",
		},
	} {
		_, err := Apply(lines(c.jobspec), lines(c.overlay))
		if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "marker") {
			t.Errorf("%s: got %v, want %s", name, err, c.want)
		}
	}
}

func FuzzApply(f *testing.F) {
	for _, texts := range merges {
		f.Add(lines(texts[0]), lines(texts[1]))
	}
	f.Fuzz(func(t *testing.T, jobspec, overlay string) {
		merged, err := Apply(jobspec, overlay, overlay)
		if err != nil || merged == jobspec {
			return
		}
		if _, err := spec.ParseDocument(merged, "the result"); err != nil {
			t.Fatalf("%v, in\n%s", err, merged)
		}
	})
}
