package acceptance

import (
	"archive/zip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/hashicorp/nomad/api"
	"pgregory.net/rapid"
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
func (p *project) parseWithCLI(file string, vars map[string]string) *api.Job {
	p.t.Helper()
	args := []string{"job", "run", "-output"}
	for name, text := range vars {
		args = append(args, "-var", name+"="+text)
	}
	var request struct{ Job *api.Job }
	check(p.t, json.Unmarshal([]byte(p.nomadCLI(append(args, file)...)), &request))
	return request.Job
}

// wantVarsAsInTheCLI deploys a job whose meta holds each variable as JSON.
func (p *project) wantVarsAsInTheCLI(declarations, vars map[string]string) {
	p.t.Helper()
	var variables, meta strings.Builder
	for name, declaration := range declarations {
		fmt.Fprintf(&variables, "variable %q {\n%s\n}\n", name, declaration)
		fmt.Fprintf(&meta, "%[1]s = jsonencode(var.%[1]s)\n", name)
	}
	p.write("job.nomad", fmt.Sprintf("%sjob %q {\nmeta {\n%s}\ngroup \"g\" {%s\n}\n}\n", &variables, p.id, &meta, outsideTask))
	encoded, err := json.Marshal(vars)
	check(p.t, err)
	p.write("vars.json", string(encoded))
	p.write("main.tf", `
		resource "nomad_job" "this" {
		  jobspec = file("job.nomad")
		  hcl2 { vars = jsondecode(file("vars.json")) }
		}`)
	p.apply()
	want, got := p.parseWithCLI("job.nomad", vars).Meta, p.job().Meta
	equal(p.t, "the number of values", len(got), len(declarations))
	for name := range want {
		equal(p.t, fmt.Sprintf("variable {%s} given %q", declarations[name], vars[name]), got[name], want[name])
	}
	p.planNothing()
}

func TestAccVariables_EveryTypeMeansWhatItDoesInTheCLI(t *testing.T) {
	p := newProject(t, server, "")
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
		{`default = "text"`, "[1]"}, {"default = 1", "2"}, {"default = false", "true"}, {`default = ["a"]`, `["b"]`}, {"default = {}", `{a = 1}`},
	} {
		name := fmt.Sprintf("v%d", i)
		declarations[name], vars[name] = c[0], c[1]
	}
	p.wantVarsAsInTheCLI(declarations, vars)
}

func TestAccVariables_AnyTextArrivesUnchanged(t *testing.T) {
	p := newProject(t, server, "")
	awkward := rapid.SampledFrom([]string{
		"$", "%", "{", "}", "${", "%{", "$${", "%%{", "~}", `"`, `\`, `\n`, `\u0041`, "\n", "\r", "\r\n", "\t", " ", "#", "//", "/*", "=", "+", "%41",
		"<<EOT\n", "EOT", "\uFEFF", "e\u0301", "\u2028", "\U0001F600", "\x7f", "\x1b", "a", "var.x",
	})
	// No argument of a process can hold a NUL.
	anything := rapid.Map(rapid.String(), func(s string) string { return strings.ReplaceAll(s, "\x00", "") })
	text := rapid.Map(rapid.SliceOfN(rapid.OneOf(awkward, awkward, anything), 0, 8), func(parts []string) string { return strings.Join(parts, "") })

	declarations, vars := map[string]string{}, map[string]string{}
	for seed := range 600 {
		name := fmt.Sprintf("v%d", seed)
		declarations[name], vars[name] = []string{"type = string", "", `default = "x"`}[seed%3], text.Example(seed)
	}
	p.wantVarsAsInTheCLI(declarations, vars)
}

func TestAccVariables_ChangeUpdatesTheJobAndItsAttributes(t *testing.T) {
	p := newProject(t, server, jobWithVariable)
	p.apply()
	p.edit(`rev = "1"`, `rev = "2"`)
	p.apply()
	p.wantMeta("rev", "2")
	newOutput(t, p.attribute(this, "task_groups")).has(`"meta":{"rev":"2"}`)

	for _, unknown := range []string{`{ rev = terraform_data.rev.output }`, `tomap({ (terraform_data.name.output) = "4" })`} {
		p.write("later.tf", `
			resource "terraform_data" "rev" { input = "3" }
			resource "terraform_data" "name" { input = "rev" }`)
		p.write("main.tf", strings.Replace(jobWithVariable, `{ rev = "1" }`, unknown, 1))
		p.apply("-replace=terraform_data.name")
		p.planNothing()
	}
	p.wantMeta("rev", "4")
	p.wantVersion(3)
}

func TestAccVariables_MistakesAreErrors(t *testing.T) {
	p := newProject(t, server, jobWithVariable)
	p.edit(`{ rev = "1" }`, `{ rev = "1", revv = "2" }`)
	p.fail("plan").has(`does not declare the variable "revv"`)
	p.edit(`{ rev = "1", revv = "2" }`, `{}`)
	p.fail("plan").has(`variable "rev" has no default`)
}

func TestAccVariables_StoredSourceRestartsTheJobAsTheUIDoes(t *testing.T) {
	p := newProject(t, server, jobWithVariable)
	p.edit(`vars = { rev = "1" }`, "allow_fs = true\n"+`vars = { rev = "1+1 100% $${x}", list = jsonencode(["a"]) }`)
	p.edit(`job "${var.id}" {`, `variable "list" { type = list(string) }`+"\n"+`job "${var.id}" {`+"\n"+`datacenters = concat(var.list, [file("dc")])`)
	p.write("dc", "b")
	p.apply()
	for range 3 {
		source, _, err := p.nomad.API.Jobs().Submission(p.id, 0, nil)
		check(t, err)
		equal(t, "the format", source.Format, "hcl2")
		equal(t, "the flags, which each read corrupts", len(source.VariableFlags), 0)
		restarted, err := p.nomad.API.Jobs().ParseHCLOpts(&api.JobsParseRequest{JobHCL: source.Source, Variables: source.Variables})
		check(t, err)
		equal(t, "the datacenters", fmt.Sprint(restarted.Datacenters), "[a b]")
		equal(t, "the meta", maps.Equal(restarted.Meta, map[string]string{"rev": "1+1 100% ${x}"}), true)
	}
}

// everythingKept is the state, the saved plan and the log, with base64 such as private state decoded.
func (p *project) everythingKept() output {
	p.t.Helper()
	kept := p.read("terraform.tfstate") + p.read("trace.log") + p.run("show", "-json", savedPlan).text
	archive, err := zip.OpenReader(filepath.Join(p.Dir, savedPlan))
	check(p.t, err)
	defer archive.Close()
	for _, file := range archive.File {
		reader, err := file.Open()
		check(p.t, err)
		content, err := io.ReadAll(reader)
		check(p.t, err)
		kept += string(content)
	}
	for _, word := range regexp.MustCompile(`"private": ?"([^"]+)"`).FindAllStringSubmatch(kept, -1) {
		var keys map[string][]byte
		outer, _ := base64.StdEncoding.DecodeString(word[1])
		check(p.t, json.Unmarshal(outer, &keys))
		kept += fmt.Sprintf("%s", keys)
	}
	return newOutput(p.t, kept)
}

func TestAccVariables_WriteOnlyValueIsKeptNowhere(t *testing.T) {
	const marker = "m4rk3r"
	p := newProject(t, worker, `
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
	p.Env = append(p.Env, "TF_LOG=trace", "TF_LOG_PATH=trace.log")
	hidden := []string{marker, strings.ToUpper(marker)}
	p.set("secret", marker+"-1")
	saved := p.plan()
	saved.lacks(hidden...)
	saved.apply().lacks(hidden...)
	p.wantMeta("secret", marker+"-1")
	p.everythingKept().has("vocabulary", "provider.terraform-provider-nomad").lacks(hidden...)

	p.set("secret", marker+"-2")
	p.planNothing()
	p.tamper(func(j *api.Job) { j.Meta["more"] = marker })
	p.edit("vars_wo_version = 1", "vars_wo_version = 2")
	p.plan().apply().lacks(hidden...)
	p.wantMeta("secret", marker+"-2")
	source, _, err := p.nomad.API.Jobs().Submission(p.id, int(*p.job().Version), nil)
	check(t, err)
	newOutput(t, fmt.Sprint(*source)).lacks(hidden...)

	// A failed rollout, a placement failure, and errors from the parse and the validation.
	p.withArguments("detach = false")
	p.edit(`"dc1",`, `"dc1", "dc2",`)
	p.applyFails().has("Driver Failure").lacks(hidden...)
	p.edit(`"!="`, `"="`)
	p.edit(`group "g"`, `group "h"`)
	p.plan().has("cannot be placed").lacks(hidden...)
	for _, mistake := range []string{"kill_timeout = var.secret", "kill_timeout = upper(var.secret)", "volume_mount {\nvolume = var.secret\ndestination = \"/d\"\n}"} {
		p.edit(`driver = "raw_exec"`, `driver = "raw_exec"`+"\n"+mistake)
		p.fail("plan").has("Nomad refuses the job").lacks(hidden...)
		p.edit(mistake, "")
	}
	p.everythingKept().lacks(hidden...)
}
