package job_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
)

const jobFromFile = `
	resource "nomad_job" "this" {
	  jobspec = file("job.nomad")
	}`

// wantAsInTheCLI checks that the CLI registers the same job from job.nomad.
func wantAsInTheCLI(p *acctest.Project) {
	p.T.Helper()
	applied := p.Job()
	p.NomadCLI("job", "run", "-detach", "job.nomad")
	p.WantSameJob(applied)
}

func TestAccFiles_AllFunctionsWorkAsInTheCLI(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, jobFromFile)
	p.WithArguments("hcl2 { allow_fs = true }")
	p.Write("conf/a.tpl", "a = {{ env \"A\" }} ${b} %{c} $${d}\r\n")
	p.Write("conf/b.tpl", "\uFEFFé\t\\")
	p.Write("conf/name", "b")
	p.Write("blob", "\x00\xff")
	p.Write("job.nomad", `
		variable "dir" { default = "conf" }
		locals {
		  templates = fileset(var.dir, "*.tpl")
		  chosen    = file("${var.dir}/${file("conf/name")}.tpl")
		}
		job "`+p.ID+`" {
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
	p.Apply()
	acctest.Equal(t, "templates", len(p.Job().TaskGroups[0].Tasks[0].Templates), 2)
	wantAsInTheCLI(p)
	p.PlanNothing()

	p.Write("conf/c.tpl", "new")
	p.Apply()
	acctest.Equal(t, "templates", len(p.Job().TaskGroups[0].Tasks[0].Templates), 3)

	p.Write("job.nomad", strings.Replace(p.Read("job.nomad"), "driver =", "drvier =", 1))
	p.Fail("plan").Has("line 26, column", "drvier")
}

func TestAccFiles_EditOfASideFilePlansAnUpdate(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.PlainJob)
	p.WithArguments("hcl2 {\nallow_fs = true\nbase_dir = \"${path.module}/jobs\"\n}")
	p.Edit(`rev = "1"`, `rev = file("rev")`)
	p.Fail("plan").Has("there is no file jobs/rev", "hcl2.base_dir")

	p.Write("jobs/rev", "1")
	p.Apply()
	p.PlanNothing()
	p.Write("jobs/rev", "2")
	saved := p.Plan().Does("update", acctest.ThisJob)
	saved.Has("A file that the job reads has changed", `file("rev")`)
	saved.Apply()
	p.WantMeta("rev", "2")
	p.PlanNothing()
}

func TestAccFiles_WithoutAllowFSACallIsAnErrorAlsoInsideTry(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.PlainJob)
	p.Edit(`rev = "1"`, `rev = try(file("rev"), "none")`)
	p.Fail("plan").Has("Line 2", "file() uses the file system", "allow_fs = true")
}

func TestAccFiles_AsPeopleSaveThem(t *testing.T) {
	t.Parallel()
	const text = "job \"%s\" {\n\tmeta {\n\t\tnote = <<EOT\nGrüße, 世界\n\tindented\nEOT\n\t}\n\tgroup \"g\" {" + acctest.OutsideTask +
		"\n\t}\n}\n"
	for name, save := range map[string]func(string) string{
		"BOM":              func(s string) string { return "\uFEFF" + s },
		"CRLF":             func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
		"no final newline": strings.TrimSpace,
		"5 MB": func(s string) string {
			return strings.Replace(s, "\tindented\n", strings.Repeat(strings.Repeat("x", 9999)+"\n", 500), 1)
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := acctest.NewProject(t, acctest.Server, jobFromFile)
			p.Write("job.nomad", save(fmt.Sprintf(text, p.ID)))
			p.Apply()
			wantAsInTheCLI(p)
			p.PlanNothing()
		})
	}
}

func TestAccFiles_WrongContentsNameTheCause(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, `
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
		p.Write("job.nomad", c.text)
		p.Fail("plan", "-var=json="+c.json).Has(c.cause)
	}
}

// templated has a template for each file in conf.
func templated(t *testing.T) *acctest.Project {
	t.Helper()
	p := acctest.NewProject(t, acctest.Server, acctest.PlainJob)
	p.WithArguments("hcl2 { allow_fs = true }")
	p.Edit("${local.task}", `
		task "t" {
		  driver = "raw_exec"
		  dynamic "template" {
		    for_each = fileset("conf", "*")
		    content {
		      data        = file("conf/$${template.value}")
		      destination = template.value
		    }
		  }
		}`)
	p.Write("conf/a", "one")
	return p
}

func TestAccFiles_AttributeShowsAnEdit(t *testing.T) {
	p := templated(t)
	p.Write("out.tf", `output "same" { value = nomad_job.this.files["conf/a"] == filesha256("conf/a") }`)
	p.Apply().Has("same = true")
	p.Write("conf/a", "two")
	p.Apply().Has(`~ "conf/a" = "7692c3ad`, `-> "3fc4ccfe`).Lacks("same = false")
}

func TestAccFiles_WhatNoPlanSawIsNotRegistered(t *testing.T) {
	t.Parallel()
	edit := func(p *acctest.Project) { p.Write("conf/a", "unseen") }
	lose := func(p *acctest.Project) { p.Remove("conf/a"); p.Remove("conf") }
	for name, c := range map[string]struct {
		plan       func(*acctest.Project) *acctest.Plan
		afterwards func(*acctest.Project)
	}{
		"a second edit":             {func(p *acctest.Project) *acctest.Plan { p.Write("conf/a", "two"); return p.Plan() }, edit},
		"blind, without the folder": {func(p *acctest.Project) *acctest.Plan { return p.PlanDuringOutage() }, lose},
		"a replacement":             {func(p *acctest.Project) *acctest.Plan { return p.Plan(replaceThis) }, lose},
	} {
		t.Run(name, func(t *testing.T) {
			p := templated(t)
			p.Apply()
			saved := c.plan(p)
			c.afterwards(p)
			p.Proxy.Requests()
			saved.ApplyFails().Has("A file is not as the plan saw it", "conf")
			p.WantNoRequests(acctest.JobWrites)
			p.Write("conf/a", "seen")
			p.Apply()
		})
	}
}

func TestAccFiles_CreateIsHeldToItsPlanByTerraform(t *testing.T) {
	p := templated(t)
	// An unknown variable does not hide the files.
	p.Write("later.tf", `resource "terraform_data" "later" {}`)
	p.Edit("hcl2 { allow_fs = true }", "hcl2 {\nallow_fs = true\nvars = { rev = terraform_data.later.id }\n}")
	p.Edit(`job "${var.id}"`, "variable \"rev\" {}\njob \"${var.id}\"")
	p.Edit(`rev = "1"`, `rev = var.rev`)
	p.Plan()
	p.Write("conf/a", "unseen")
	if out, err := p.Workspace.Run(t.Context(), "apply", acctest.SavedPlan); err == nil || !strings.Contains(out, `.files["conf/a"]`) {
		t.Fatalf("the apply has to fail, and name the file:\n%s", out)
	}
	p.WantStatus("missing")
}

func TestAccFiles_EditIsDeployedWithoutARefresh(t *testing.T) {
	p := templated(t)
	p.Apply()
	// This saves what its refresh saw.
	p.Apply()
	p.Write("conf/a", "two")
	p.Apply("-refresh=false")
	acctest.Equal(t, "the template", *p.Job().TaskGroups[0].Tasks[0].Templates[0].EmbeddedTmpl, "two")
}
