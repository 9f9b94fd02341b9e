package job_test

import (
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
)

func TestAccParser_TreatsVariablesAsTheResourceDoes(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, `
		variable "variables" {}
		data "nomad_job_parser" "this" {
		  variables = var.variables
		  hcl       = <<-EOT
		    variable "replicas" { type = number }
		    variable "words" { type = list(string) }
		    variable "text" { default = "" }
		    job "parsed" {
		      datacenters = var.words
		      meta { text = var.text }
		      group "g" { count = var.replicas }
		    }
		  EOT
		}
		locals { job = jsondecode(data.nomad_job_parser.this.json) }
		output "job" { value = "${local.job.TaskGroups[0].Count} ${join(",", local.job.Datacenters)} ${local.job.Meta.text == "$${a} \"b\""}" }`)
	p.Set("variables", `replicas = "3"`+"\n"+`words = ["x", "y"]`+"\n"+`text = "$${a} \"b\""`)
	p.Apply().Has(`job = "3 x,y true"`)

	for variables, cause := range map[string]string{
		`replicas = "m4rk3r"`:             "replicas",
		"replicas = 1\ntypo = \"m4rk3r\"": `does not declare the variable "typo"`,
		`replicas = m4rk3r`:               "not in the form of a var file",
		`text = "m4rk3r"`:                 "replicas",
	} {
		p.Set("variables", variables+"\nwords = []")
		p.Fail("plan").Has("Invalid jobspec", cause).Lacks("m4rk3r")
	}
}

func TestAccParser_AsksInItsNamespace(t *testing.T) {
	p := acctest.NewProject(t, acctest.Guarded, `
		data "nomad_job_parser" "this" {
		  # namespace
		  canonicalize = true
		  hcl          = "job \"parsed\" {\n}"
		}
		output "namespace" { value = jsondecode(data.nomad_job_parser.this.json).Namespace }`)
	p.UseToken(p.Token(`namespace "team" { capabilities = ["parse-job"] }`))
	p.Fail("plan").Has(`in namespace "default"`)
	p.Edit("# namespace", `namespace = "team"`)
	p.Plan().Has(`namespace = "team"`)
	p.Edit(`{\n}`, `{\nnamespace = \"other\"\n}`)
	p.Fail("plan").Has("Conflicting namespaces")
}
