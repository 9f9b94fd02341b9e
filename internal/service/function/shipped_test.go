package function_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
)

const (
	shippedVariables = `
variable "check" { type = object({ path = string, timeout = string }) }
variable "flags" { type = map(string) }
variable "items" { type = list(object({ a = string, b = optional(string, "d") })) }
variable "port" {
  type    = number
  default = 80
}
variable "name" {
  default = "web"
  validation {
    condition     = can(regex("^[a-z]+$", var.name))
    error_message = "Not so."
  }
}`
	shippedTemplate = `[[ var "check.timeout" . | default "2s" ]]/[[ var "check.more" . ]]/[[ if var "flags.debug" . ]]on[[ else ]]off[[ end ]]` +
		`/[[ keys (first (var "items" .)) ]]/<[[ var "port" . ]]>/[[ template "unused" ]]`
	shippedValues = `check = { path = "/ok", more = 1 }
flags = { debug = false, level = "low" }
items = [{ a = "x" }]
port  = null
`
)

// The tables in package pack have the cases. This shows that the CLI's values and a user's files reach them.
func TestAccFunctions_RenderTakesAPackAsItIsShipped(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, "")
	p.Write("pack/metadata.hcl", `pack { name = "p" }`)
	p.Write("pack/variables.hcl", shippedVariables)
	p.Write("pack/templates/j.nomad.tpl", shippedTemplate)
	p.Write("pack/deps/undeclared/templates/_h.tpl", `[[ define "unused" ]]helper[[ end ]]`)
	p.Write("v.hcl", shippedValues)
	p.Write("v.JSON", `{"port": 81}`)
	p.Write("latin.json", "{\"name\": \"Zo\xeb\"}")
	p.Write("outside/x/file", "")
	render := func(arguments string) []string {
		return evaluating(p, `provider::nomad::render_pack("pack", `+arguments+`).j`)
	}
	// The plan shows the angle brackets as JSON has them.
	port := func(text string) string { return `\\u003c` + text + `\\u003e` }
	const fromFile = `{}, { var_files = ["v.hcl"] }`
	p.Run(render(fromFile)...).Has("2s/1/off/[a]/" + port("") + "/helper")
	p.Run(render("{\n" + shippedValues + "}")...).Has("2s/1/off/[a]/" + port("80") + "/helper")
	p.Run(render(`{}, { var_files = ["v.hcl", "v.JSON"] }`)...).Has(port("81"))
	p.Fail(render(`{}, { var_files = ["latin.json"] }`)...).Has("latin.json is not UTF-8", "Windows-1252")

	for _, folder := range []string{"outside/x", "absent/x"} {
		p.Write("pack/templates/j.nomad.tpl", `[[ fileRelative "../`+folder+`/../../pack/variables.hcl" . ]]`)
		p.Fail(render(fromFile)...).Has("it is outside the pack's folder")
	}
	p.Write("pack/variables.hcl", strings.Replace(shippedVariables, "regex(", "newer(", 1))
	p.Fail(render(fromFile)...).Has("the pack itself has a mistake", `no function named "newer"`)
}

func TestAccFunctions_OverlayAndDecodeAgreeWithNomad(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, `
		locals { jobspec = provider::nomad::overlay_jobspec(file("job.nomad"), file("overlay.nomad")) }
		resource "terraform_data" "merged" { input = local.jobspec }`)
	const jobspec = `job "j" {
	  group "g" {
	    vault { role = "shop" }
	    volume "v" { source = "a" }
	    volume "v" { source = "b" }
	    task "t" {
	      kill_timeout = "5s"
	    }
	  }
	}`
	p.Write("job.nomad", jobspec)
	p.Write("overlay.nomad", "# about\rjob \"*\" {\rgroup \"*\" {\rtask \"*\" {\rvault { env = false }\r}\r}\r}\r")
	plan := evaluating(p, `"found: ${join(" ", provider::nomad::decode_jobspec(local.jobspec).problems)}."`)
	p.Apply().Has("found: .")
	var merged struct{ Value string }
	acctest.Check(t, json.Unmarshal([]byte(p.Attribute("terraform_data.merged", "input")), &merged))
	job, err := p.Nomad.API.Jobs().ParseHCL(merged.Value, true)
	acctest.Check(t, err)
	acctest.Equal(t, "the task's role", job.TaskGroups[0].Tasks[0].Vault.Role, "shop")
	acctest.Equal(t, "the task's env", *job.TaskGroups[0].Tasks[0].Vault.Env, false)
	acctest.Equal(t, "the volume's source", job.TaskGroups[0].Volumes["v"].Source, "b")

	p.Write("job.nomad", "variable \"o\" { type = object({ a = optional(string) }) }\n"+
		strings.Replace(jobspec, `"5s"`, `false ? "5s" : null`, 1))
	p.Run(plan...).Has("neither optional() nor any", "and not null")
}
