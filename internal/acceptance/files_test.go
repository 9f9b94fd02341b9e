package acceptance

import (
	"fmt"
	"strings"
	"testing"
)

const jobFromFile = `
	resource "nomad_job" "this" {
	  jobspec = file("job.nomad")
	}`

// wantAsInTheCLI checks that the CLI registers the same job from job.nomad.
func (p *project) wantAsInTheCLI() {
	p.t.Helper()
	applied := p.job()
	p.nomadCLI("job", "run", "-detach", "job.nomad")
	p.wantSameJob(applied)
}

func TestAccFiles_AllFunctionsWorkAsInTheCLI(t *testing.T) {
	p := newProject(t, server, jobFromFile)
	p.withArguments("hcl2 { allow_fs = true }")
	p.write("conf/a.tpl", "a = {{ env \"A\" }} ${b} %{c} $${d}\r\n")
	p.write("conf/b.tpl", "\uFEFFé\t\\")
	p.write("conf/name", "b")
	p.write("blob", "\x00\xff")
	p.write("job.nomad", `
		variable "dir" { default = "conf" }
		locals {
		  templates = fileset(var.dir, "*.tpl")
		  chosen    = file("${var.dir}/${file("conf/name")}.tpl")
		}
		job "`+p.id+`" {
		  meta {
		    chosen   = local.chosen
		    blob     = filebase64("blob")
		    exists   = "${fileexists("blob")} ${fileexists("nothing")}"
		    names    = join(",", [for name in local.templates : "${dirname("x/${name}")}:${basename("x/${name}")}"])
		    none     = length(fileset(".", "*.none"))
		    absolute = abspath("conf")
		    home     = pathexpand("~/x")
		    fallback = try(file("nothing"), "absent")
		    guarded  = fileexists("nothing") ? file("nothing") : "absent"
		    heredoc  = <<-EOT
		      before ${file(
		        "conf/name",
		      )} ${attr.kernel.name}
		    EOT
		  }
		  group "g" {
		    task "t" {
		      driver = "raw_exec"
		      dynamic "template" {
		        for_each = local.templates
		        iterator = each
		        content {
		          data        = file("${var.dir}/${each.value}")
		          destination = "local/${each.key}"
		        }
		      }
		    }
		  }
		}`)
	p.apply()
	equal(t, "templates", len(p.job().TaskGroups[0].Tasks[0].Templates), 2)
	p.wantAsInTheCLI()
	p.planNothing()

	p.write("conf/c.tpl", "new")
	p.apply()
	equal(t, "templates", len(p.job().TaskGroups[0].Tasks[0].Templates), 3)

	p.write("job.nomad", strings.Replace(p.read("job.nomad"), "driver =", "drvier =", 1))
	p.fail("plan").has("line 26, column", "drvier")
}

func TestAccFiles_EditOfASideFilePlansAnUpdate(t *testing.T) {
	p := newProject(t, server, plainJob)
	p.withArguments("hcl2 {\nallow_fs = true\nbase_dir = \"${path.module}/jobs\"\n}")
	p.edit(`rev = "1"`, `rev = file("rev")`)
	p.fail("plan").has("there is no file jobs/rev", "hcl2.base_dir")

	p.write("jobs/rev", "1")
	p.apply()
	p.planNothing()
	p.write("jobs/rev", "2")
	saved := p.plan().does("update", this)
	saved.has("A file that the job reads has changed", `file("rev")`)
	saved.apply()
	p.wantMeta("rev", "2")
	p.planNothing()
}

func TestAccFiles_WithoutAllowFSACallIsAnErrorAlsoInsideTry(t *testing.T) {
	p := newProject(t, server, plainJob)
	p.edit(`rev = "1"`, `rev = try(file("rev"), "none")`)
	p.fail("plan").has("Line 2", "file() uses the file system", "allow_fs = true")
}

func TestAccFiles_AsPeopleSaveThem(t *testing.T) {
	t.Parallel()
	const text = "job \"%s\" {\n\tmeta {\n\t\tnote = <<EOT\nGrüße, 世界\n\tindented\nEOT\n\t}\n\tgroup \"g\" {" + outsideTask + "\n\t}\n}\n"
	for name, save := range map[string]func(string) string{
		"BOM":              func(s string) string { return "\uFEFF" + s },
		"CRLF":             func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
		"no final newline": strings.TrimSpace,
		"5 MB": func(s string) string {
			return strings.Replace(s, "\tindented\n", strings.Repeat(strings.Repeat("x", 9999)+"\n", 500), 1)
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, server, jobFromFile)
			p.write("job.nomad", save(fmt.Sprintf(text, p.id)))
			p.apply()
			p.wantAsInTheCLI()
			p.planNothing()
		})
	}
}

func TestAccFiles_WrongContentsNameTheCause(t *testing.T) {
	p := newProject(t, server, `
		variable "json" { type = bool }
		resource "nomad_job" "this" {
		  json    = var.json
		  jobspec = file("job.nomad")
		}`)
	for _, c := range []struct{ json, text, cause string }{
		{"false", " \n", "is empty"},
		{"false", "job \"a\" {}\njob \"b\" {}", "a second job begins here"},
		{"false", "jobs/api.nomad.hcl", "looks like a path"},
		{"false", `{"Job": {"ID": "a"}}`, "set json = true"},
		{"true", `job "a" {}`, "remove json = true"},
		{"true", `{"Name": "a"}`, `has no "ID"`},
		{"true", `{"ID": "a", "TaskGroups": [null]}`, "holds a null"},
		{"true", `{"ID": "a", "Priority": "high"}`, `"Priority" in the JSON jobspec must be of type`},
	} {
		p.write("job.nomad", c.text)
		p.fail("plan", "-var=json="+c.json).has(c.cause)
	}
}
