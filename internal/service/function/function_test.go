package function_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
)

func TestMain(m *testing.M) { acctest.Main(m) }

// evaluating gives the plan's arguments for a configuration whose one output is the expression, as JSON.
func evaluating(p *acctest.Project, expression string) []string {
	p.T.Helper()
	p.Write("output.tf", `output "result" { value = jsonencode(`+expression+`) }`)
	return []string{"plan"}
}

func TestAccFunctions_DecodeTakesTerraformsValues(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, `
		resource "terraform_data" "later" { input = 1 }
		locals {
		  job = provider::nomad::decode_jobspec(file("job.nomad"), tomap({ n = "1", list = "[]" }), {},
		    { n = 1000000, list = toset(["$${b}", "a"]), unset = null })
		}`)
	p.Write("job.nomad", `
		variable "n" { type = number }
		variable "list" { type = list(string) }
		variable "unset" { default = "d" }
		job "j" {
		  datacenters = var.list
		  meta = { id = uuidv4(), d = var.unset }
		  group "g" { count = var.n }
		}`)
	p.Run(evaluating(p, `join(",", [local.job.group.g.count, local.job.meta.d, local.job.meta.id == null, local.job.periodic == null],
		local.job.datacenters, [length(local.job.problems)], local.job.unknowns)`)...).
		Has("1000000,d,true,true,", "{b},a,0,Line 7: meta.id cannot be worked out without uuidv4().")
	p.Run(evaluating(p, `local.job`)...).Has("ephemeral_disk")
	p.Run(evaluating(p, `provider::nomad::decode_jobspec(file("job.nomad"), { list = [terraform_data.later.output] })`)...).
		Has("result = (known after apply)")
	p.Run(evaluating(p, `provider::nomad::decode_jobspec(jsonencode({ ID = "j", Priority = 77 })).priority`)...).Has(`result = "77"`)
	p.Fail(evaluating(p, `provider::nomad::decode_jobspec(file("job.nomad"), ["a"])`)...).Has("vars must be an object")
	p.Fail(evaluating(p, `provider::nomad::decode_jobspec("job.nomad")`)...).Has("looks like a path")
	p.WantNoRequests(acctest.AnyRequest)
}

// The table in package overlay goes by the provider's own reading. This shows that Nomad takes the forms that a merge writes.
func TestAccFunctions_NomadTakesWhatAnOverlayGives(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, `
		resource "nomad_job" "this" {
		  jobspec = provider::nomad::overlay_jobspec(file("job.nomad"), null, file("overlay.nomad"))
		  hcl2 {
		    allow_fs = true
		    vars     = { id = var.id }
		  }
		}`)
	p.Write("own", "from a file")
	p.Write("job.nomad", `
		variable "id" {}
		locals { meta = { a = "1", b = "1" } }
		job "j" {
		  id   = var.id
		  meta = local.meta
		  dynamic "group" {
		    for_each = ["made"]
		    labels   = [group.value]
		    content {
		      task "t" { driver = "exec" }
		    }
		  }
		  task "alone" {
		    driver = "exec"
		    env { OWN = file("own") }
		  }
		}`)
	p.Write("overlay.nomad", `
		job "*" {
		  meta { b = "2" }
		  group "*" {
		    count = 0
		    task "*" {
		      env = { "A.B" = "${node.unique.name}" }
		      config { command = "/bin/true" }
		    }
		  }
		}`)
	p.Apply()
	describe := func(group *api.TaskGroup) string {
		return *group.Name + ": " + group.Tasks[0].Env["A.B"] + " " + group.Tasks[0].Env["OWN"]
	}
	job := p.Job()
	acctest.Equal(t, "the meta", job.Meta["a"]+job.Meta["b"], "12")
	acctest.Equal(t, "the first group", describe(job.TaskGroups[0]), "alone: ${node.unique.name} from a file")
	acctest.Equal(t, "the second group", describe(job.TaskGroups[1]), "made: ${node.unique.name} ")
	p.PlanNothing()

	p.Write("overlay.nomad", "job \"*\" {\n  group \"made\" { count = 2 }\n}")
	p.Fail("plan").Has("line 2, column 3 of overlay 2: line 7 of the jobspec makes")
}

func TestAccFunctions_RenderTakesItsOptions(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, "")
	acctest.Check(t, os.MkdirAll(filepath.Join(p.Dir, "pack", "templates"), 0o700))
	p.Write("pack/metadata.hcl", `pack { name = "p" }`)
	p.Write("pack/variables.hcl", "variable \"a\" {}\nvariable \"b\" { type = list(number) }")
	p.Write("pack/templates/j.nomad.tpl",
		`[[ var "a" . ]]-[[ var "b" . | join "+" ]]-[[ env "E" ]][[ env "PATH" ]]-[[ fileContents "site" ]]`)
	p.Write("site", "site")
	p.Write("values.hcl", "a = 1\nb = []")
	const render = `provider::nomad::render_pack("pack", `
	p.Run(evaluating(p, render+`{ b = tolist([2, 3]) }, { env = { E = 4 }, var_files = ["values.hcl"] }, { base_dir = path.root }).j`)...).
		Has("1-2+3-4-site")
	for arguments, want := range map[string]string{
		`null`:                           "must not be null",
		`{}`:                             `no default for ["a" "b"]`,
		`{ a = 1, b = [] }`:              "templates/j.nomad.tpl, line 1: error calling fileContents",
		`{ a = 1, b = file("site") }`:    `the variable "b" does not fit its type, list(number)`,
		`{}, { now = "today" }`:          "now must be an RFC 3339 time",
		`{}, { basedir = "." }`:          `there is no option "basedir"`,
		`{}, { var_files = "values.x" }`: "var_files must be a list of string",
	} {
		p.Fail(evaluating(p, render+arguments+")")...).Has(want)
	}
	p.WantNoRequests(acctest.AnyRequest)
}

func TestAccFunctions_RenderFollowsItsOwnAdvice(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, "")
	p.Env = append(p.Env, "TZ=Asia/Tokyo")
	p.Write("pack/metadata.hcl", `pack { name = "p" }`)
	p.Write("pack/variables.hcl", `variable "a" {}`)
	p.Write("pack/templates/j.nomad.tpl",
		`[[ var "a" . ]] [[ now.Local ]] [[ toDate "2006" "2020" | unixEpoch ]] [[ fileContents "../shared.txt" ]]`)
	p.Write("shared.txt", "shared")
	p.Write("all-packs.hcl", "a = 1\nof_another_pack = 2")
	options := `var_files = ["all-packs.hcl"]`
	plan := func() []string { return evaluating(p, `provider::nomad::render_pack("pack", {}, { `+options+` }).j`) }
	for _, step := range []struct{ advice, option string }{
		{"ignore_unknown_variables = true", "ignore_unknown_variables = true"},
		{`now = "2027-01-01T00:00:00Z"`, `now = "2027-01-01T00:00:00Z"`},
		{"set base_dir to a folder that holds it", "base_dir = path.root"},
	} {
		p.Fail(plan()...).Has(step.advice)
		options += ", " + step.option
	}
	p.Run(plan()...).Has("1 2027-01-01 00:00:00 +0000 UTC 1577836800 shared")
}

// The tables in package pack have the cases of each of these.
func TestAccFunctions_RenderTakesDependenciesAndRefusesWhatAPackMayNotDo(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, "")
	acctest.Check(t, os.MkdirAll(filepath.Join(p.Dir, "pack", "templates"), 0o700))
	p.Write("pack/metadata.hcl", "\uFEFFpack { name = \"p\" }\r\ndependency \"lib\" { alias = \"l\" }\r\n")
	plan := evaluating(p, `provider::nomad::render_pack("pack", { l = { v = 7 } }) == `+
		`tomap({ j = "7\r\n", "l/own" = "own" }) ? "equal" : ""`)
	p.Fail(plan...).Has("nomad-pack deps vendor")

	acctest.Check(t, os.MkdirAll(filepath.Join(p.Dir, "pack", "deps", "lib", "templates"), 0o700))
	p.Write("pack/deps/lib/metadata.hcl", `pack { name = "lib" }`)
	p.Write("pack/deps/lib/variables.hcl", `variable "v" {}`)
	p.Write("pack/deps/lib/templates/own.nomad.tpl", `[[ define "d" ]][[ var "v" . ]][[ end ]]own`)
	p.Write("pack/templates/j.nomad.tpl", "\uFEFF[[ template \"d\" .l ]]\r\n")
	p.Run(plan...).Has(`"equal`)

	for text, want := range map[string]string{
		`[[ .my.name ]]`: "older template syntax", `[[ uuidv4 ]]`: "pass it in a variable",
		`[[ fileContents "../main.tf" ]]`: "outside the pack's folder", `[[ range 1000000000000 ]][[ end ]]`: "more than the limit",
	} {
		p.Write("pack/templates/j.nomad.tpl", text)
		p.Fail(plan...).Has("templates/j.nomad.tpl, line 1", want)
	}
}
