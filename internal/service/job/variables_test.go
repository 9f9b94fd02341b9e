package job_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/hashicorp/nomad/api"
	"pgregory.net/rapid"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
)

const jobWithVariable = `
	resource "nomad_job" "this" {
	  hcl2 {
	    vars = { rev = "1" }
	  }
	  jobspec = <<-EOT
	    variable "rev" { type = string }
	    job "${var.id}" {
	      meta { rev = var.rev }
	      group "g" {
	        meta { rev = var.rev }
	        ${local.no_deployment}
	        ${local.task}
	      }
	    }
	  EOT
	}`

// parseWithCLI gives what "nomad job run" would register.
func parseWithCLI(p *acctest.Project, file string, vars map[string]string) *api.Job {
	p.T.Helper()
	args := []string{"job", "run", "-output"}
	for name, text := range vars {
		args = append(args, "-var", name+"="+text)
	}
	var request struct{ Job *api.Job }
	acctest.Check(p.T, json.Unmarshal([]byte(p.NomadCLI(append(args, file)...)), &request))
	return request.Job
}

// wantVarsAsInTheCLI deploys a job whose meta holds each variable as JSON.
func wantVarsAsInTheCLI(p *acctest.Project, declarations, vars map[string]string) {
	p.T.Helper()
	var variables, meta strings.Builder
	for name, declaration := range declarations {
		fmt.Fprintf(&variables, "variable %q {\n%s\n}\n", name, declaration)
		fmt.Fprintf(&meta, "%[1]s = jsonencode(var.%[1]s)\n", name)
	}
	p.Write("job.nomad", fmt.Sprintf("%sjob %q {\nmeta {\n%s}\ngroup \"g\" {%s\n}\n}\n", &variables, p.ID, &meta, acctest.OutsideTask))
	encoded, err := json.Marshal(vars)
	acctest.Check(p.T, err)
	p.Write("vars.json", string(encoded))
	p.Write("main.tf", `
		resource "nomad_job" "this" {
		  jobspec = file("job.nomad")
		  hcl2 { vars = jsondecode(file("vars.json")) }
		}`)
	p.Apply()
	want, got := parseWithCLI(p, "job.nomad", vars).Meta, p.Job().Meta
	acctest.Equal(p.T, "the number of values", len(got), len(declarations))
	for name := range want {
		acctest.Equal(p.T, fmt.Sprintf("variable {%s} given %q", declarations[name], vars[name]), got[name], want[name])
	}
	p.PlanNothing()
}

func TestAccVariables_EveryTypeMeansWhatItDoesInTheCLI(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, "")
	declarations, vars := map[string]string{"unset": `default = ["d"]`}, map[string]string{}
	for i, c := range [][2]string{
		{"", "3"}, {"", `["a"]`}, {"", "true"}, {"", ""},
		{"type = string", `"quoted"`}, {"type = string", "null"}, {"type = string", "007"},
		{"type = number", "3"}, {"type = number", "1e3"}, {"type = number", "-0.25"}, {"type = number", "9007199254740993"},
		{"type = bool", "true"}, {"type = bool", `"false"`},
		{"type = list(string)", `["a", "b$${c}", 3]`}, {"type = list(string)", `[]`}, {"type = set(number)", `[3, 1, 3]`},
		{"type = map(string)", `{"a":"b","c d":"\u00e9"}`}, {"type = map(list(number))", "{\n a = [1, 2 + 3]\n}"},
		{"type = object({ a = string, b = bool })", `{a = 1, b = true}`}, {"type = tuple([string, number])", `["a", 1]`},
		{"type = list(string)", "null"}, {"type = map(string)", `{"for" = "x"}`},
		{`default = "text"`, "[1]"}, {"default = 1", "2"}, {"default = false", "true"}, {`default = ["a"]`, `["b"]`},
		{"default = {}", `{a = 1}`},
	} {
		name := fmt.Sprintf("v%d", i)
		declarations[name], vars[name] = c[0], c[1]
	}
	wantVarsAsInTheCLI(p, declarations, vars)
}

func TestAccVariables_AnyTextArrivesUnchanged(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, "")
	awkward := rapid.SampledFrom([]string{
		"$", "%", "{", "}", "${", "%{", "$${", "%%{",
		"~}", `"`, `\`, `\n`, `\u0041`, "\n", "\r", "\r\n", "\t", " ", "#", "//", "/*", "=", "+", "%41",
		"<<EOT\n", "EOT", "\uFEFF", "e\u0301", "\u2028", "\U0001F600", "\x7f", "\x1b", "a", "var.x",
	})
	// No argument of a process can hold a NUL.
	anything := rapid.Map(rapid.String(), func(s string) string { return strings.ReplaceAll(s, "\x00", "") })
	text := rapid.Map(rapid.SliceOfN(rapid.OneOf(awkward, awkward, anything), 0, 8), func(parts []string) string {
		return strings.Join(parts, "")
	})

	declarations, vars := map[string]string{}, map[string]string{}
	for seed := range 600 {
		name := fmt.Sprintf("v%d", seed)
		declarations[name], vars[name] = []string{"type = string", "", `default = "x"`}[seed%3], text.Example(seed)
	}
	wantVarsAsInTheCLI(p, declarations, vars)
}

func TestAccVariables_ChangeUpdatesTheJobAndItsAttributes(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, jobWithVariable)
	p.WithArguments(`shown_fields = ["meta.rev"]`)
	p.Apply()
	p.Edit(`rev = "1"`, `rev = "2"`)
	p.Apply()
	p.WantMeta("rev", "2")
	acctest.NewOutput(t, p.Attribute(acctest.ThisJob, "task_groups")).Has(`"meta":{"rev":"2"}`)

	for _, unknown := range []string{`{ rev = terraform_data.rev.output }`, `tomap({ (terraform_data.name.output) = "4" })`} {
		p.Write("later.tf", `
			resource "terraform_data" "rev" { input = "3" }
			resource "terraform_data" "name" { input = "rev" }`)
		p.Write("main.tf", strings.Replace(jobWithVariable, `{ rev = "1" }`, unknown, 1))
		p.Apply("-replace=terraform_data.name")
		p.PlanNothing()
	}
	p.WantMeta("rev", "4")
	p.WantVersion(3)
}

func TestAccVariables_MistakesAreErrors(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, jobWithVariable)
	p.Edit(`{ rev = "1" }`, `{ rev = "1", revv = "2" }`)
	p.Fail("plan").Has(`does not declare the variable "revv"`)
	p.Edit(`{ rev = "1", revv = "2" }`, `{}`)
	p.Fail("plan").Has(`variable "rev" has no default`)
}

func TestAccVariables_StoredSourceRestartsTheJobAsTheUIDoes(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, jobWithVariable)
	p.Edit(`vars = { rev = "1" }`, "allow_fs = true\n"+`vars = { rev = "1+1 100% $${x}", list = jsonencode(["a"]) }`)
	p.Edit(`job "${var.id}" {`,
		`variable "list" { type = list(string) }`+"\n"+`job "${var.id}" {`+"\n"+`datacenters = concat(var.list, [file("dc")])`)
	p.Write("dc", "b")
	p.Apply()
	for range 3 {
		source, _, err := p.Nomad.API.Jobs().Submission(p.ID, 0, nil)
		acctest.Check(t, err)
		acctest.Equal(t, "the format", source.Format, "hcl2")
		acctest.Equal(t, "the flags, which each read corrupts", len(source.VariableFlags), 0)
		restarted, err := p.Nomad.API.Jobs().ParseHCLOpts(&api.JobsParseRequest{JobHCL: source.Source, Variables: source.Variables})
		acctest.Check(t, err)
		acctest.Equal(t, "the datacenters", fmt.Sprint(restarted.Datacenters), "[a b]")
		acctest.Equal(t, "the meta", maps.Equal(restarted.Meta, map[string]string{"rev": "1+1 100% ${x}"}), true)
	}
}

func TestAccVariables_WriteOnlyValueIsKeptNowhere(t *testing.T) {
	const marker = "m4rk3r"
	p := acctest.NewProject(t, acctest.Worker, `
		variable "secret" { ephemeral = true }
		resource "nomad_job" "this" {
		  hcl2 {
		    vars_wo         = { secret = var.secret }
		    vars_wo_version = 1
		  }
		  jobspec = <<-EOT
		    variable "secret" { type = string }
		    job "${var.id}" {
		      datacenters = ["dc1", var.secret]
		      meta { secret = var.secret }
		      constraint {
		        attribute = "$${node.datacenter}"
		        operator  = "!="
		        value     = var.secret
		      }
		      group "g" {
		        meta { secret = upper(var.secret) }
		        reschedule {
		          attempts  = 0
		          unlimited = false
		        }
		        task "t" {
		          driver = "raw_exec"
		          meta { secret = "is $${var.secret}" }
		          config { command = "/no/$${var.secret}" }
		        }
		      }
		    }
		  EOT
		}`)
	p.Trace()
	hidden := []string{marker, strings.ToUpper(marker)}
	p.Set("secret", marker+"-1")
	saved := p.Plan()
	saved.Lacks(hidden...)
	saved.Apply().Lacks(hidden...)
	p.WantMeta("secret", marker+"-1")
	p.EverythingKept().Has(`"known"`, "provider.terraform-provider-nomad").Lacks(hidden...)

	p.Set("secret", marker+"-2")
	p.PlanNothing()
	p.Tamper(func(j *api.Job) { j.Meta["more"] = marker })
	p.Edit("vars_wo_version = 1", "vars_wo_version = 2")
	p.Plan().Apply().Lacks(hidden...)
	p.WantMeta("secret", marker+"-2")
	source, _, err := p.Nomad.API.Jobs().Submission(p.ID, int(*p.Job().Version), nil)
	acctest.Check(t, err)
	acctest.NewOutput(t, fmt.Sprint(*source)).Lacks(hidden...)

	// A failed rollout, a placement failure, and errors from the parse and the validation.
	p.WithArguments("detach = false")
	p.Edit(`"dc1",`, `"dc1", "dc2",`)
	p.ApplyFails().Has("Driver Failure").Lacks(hidden...)
	p.Edit(`"!="`, `"="`)
	p.Edit(`group "g"`, `group "h"`)
	p.Plan().Has("cannot be placed").Lacks(hidden...)
	for _, mistake := range []string{
		"kill_timeout = var.secret", "kill_timeout = upper(var.secret)", "volume_mount {\nvolume = var.secret\ndestination = \"/d\"\n}",
	} {
		p.Edit(`driver = "raw_exec"`, `driver = "raw_exec"`+"\n"+mistake)
		p.Fail("plan").Has("Nomad refuses the job").Lacks(hidden...)
		p.Edit(mistake, "")
	}
	p.EverythingKept().Lacks(hidden...)
}
