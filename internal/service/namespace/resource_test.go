package namespace_test

import (
	"fmt"
	"net/http"
	"regexp"
	"testing"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tfcli"
)

func TestMain(m *testing.M) { acctest.Main(m) }

const this = "nomad_namespace.this"

func live(p *acctest.Project) *api.Namespace {
	p.T.Helper()
	namespace, _, err := p.Nomad.API.Namespaces().Info(p.ID, nil)
	acctest.Check(p.T, err)
	return namespace
}

func TestAccNamespace_CreateLiftsNoBan(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, `resource "nomad_namespace" "this" { name = var.id }`)
	_, err := p.Nomad.API.Namespaces().Register(&api.Namespace{
		Name: p.ID, Capabilities: &api.NamespaceCapabilities{DisabledTaskDrivers: []string{"raw_exec"}},
	}, nil)
	acctest.Check(t, err)
	p.Fail("plan").Has("differs in: capabilities.disabled_task_drivers.")
	p.PlanDuringOutage().ApplyFails().Has("differs in: capabilities.disabled_task_drivers.")
	acctest.NewOutput(t, p.NomadCLI("namespace", "status", "-json", p.ID)).Has("raw_exec")
}

func TestAccNamespace_OmittedStringsAreEmpty(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, `
		resource "nomad_namespace" "this" { name = var.id }
		output "about" { value = "about: ${nomad_namespace.this.description}${nomad_namespace.this.quota}." }`)
	p.Apply().Has(`"about: ."`)

	// The first release stored null.
	p.Write("terraform.tfstate",
		regexp.MustCompile(`("description"|"quota"): ?""`).ReplaceAllString(p.Read("terraform.tfstate"), "$1: null"))
	p.WantAttributes(this, "description", "null")
	p.PlanDuringOutage()
	p.PlanNothing()
}

func TestAccNamespace_NullsAndEmptyValuesConverge(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, `
		resource "nomad_namespace" "this" {
		  name = var.id
		  meta = { unset = null, empty = "" }
		  capabilities {
		    enabled_task_drivers  = ["exec", null]
		    disabled_task_drivers = []
		  }
		}`)
	p.Apply()
	acctest.Equal(t, "the namespace", fmt.Sprint(live(p).Meta, live(p).Capabilities.EnabledTaskDrivers), "map[empty:] [exec]")
	p.PlanNothing()
	p.Edit(`"exec", `, "")
	p.Apply()
	acctest.Equal(t, "enabled drivers", len(live(p).Capabilities.EnabledTaskDrivers), 0)
	p.PlanNothing()
}

func TestAccNamespace_BlocksThatAreUnknownAtPlan(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, `
		resource "terraform_data" "drivers" { input = [["exec"]] }
		resource "nomad_namespace" "this" {
		  name = var.id
		  dynamic "capabilities" {
		    for_each = terraform_data.drivers.output
		    content { enabled_task_drivers = capabilities.value }
		  }
		}`)
	p.Apply()
	p.Edit(`"exec"`, `"java"`)
	p.Plan().Does("update", this).Apply()
	acctest.Equal(t, "enabled drivers", fmt.Sprint(live(p).Capabilities.EnabledTaskDrivers), "[java]")
	p.Apply("-replace=terraform_data.drivers").Has("0 changed")
	p.PlanNothing()
}

func TestAccNamespace_DeleteWaitsForItsVariables(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, `
		resource "nomad_namespace" "this" {
		  name = var.id
		  timeouts { delete = "1s" }
		}`)
	p.Apply()
	p.NomadCLI("var", "put", "-namespace="+p.ID, "left", "a=b")
	p.Fail(tfcli.Destroy...).Has("is still in use after 1s", "variable")

	p.Edit(`"1s"`, `"1m"`)
	p.Apply()
	p.Proxy.Inject(devnomad.Fault(func(w http.ResponseWriter, r *http.Request, nomad http.Handler) {
		_, _ = p.Nomad.API.Variables().Delete("left", &api.WriteOptions{Namespace: p.ID}) // If this fails, so does the destroy.
		nomad.ServeHTTP(w, r)
	}).Nth(3).On("^DELETE"))
	p.Destroy()
}

func TestAccNamespace_WriteAfterALostAnswerIsNotOverwritten(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, `resource "nomad_namespace" "this" { name = var.id }`)
	p.Proxy.Inject(devnomad.Fault(func(w http.ResponseWriter, r *http.Request, nomad http.Handler) {
		// If this fails, the apply succeeds.
		_, _ = p.Nomad.API.Namespaces().Register(&api.Namespace{Name: p.ID, Description: "theirs"}, nil)
		devnomad.ResetBefore(w, r, nomad)
	}).Nth(1).On("^PUT"))
	p.ApplyFails().Has("changed outside Terraform")
	acctest.Equal(t, "the description", live(p).Description, "theirs")
}

func TestAccNamespace_WhatNomadWouldRefuseIsAnErrorAtPlan(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, `
		resource "nomad_namespace" "this" {
		  name        = "my_team"
		  description = format("%0257d", 0)
		}`)
	p.Fail("plan").Has("Invalid namespace name", "Invalid description")
}

func TestAccNamespace_DefaultIsWrittenButNeverDeleted(t *testing.T) {
	p := acctest.NewProject(t, acctest.Own{}, `
		resource "nomad_namespace" "this" {
		  name        = "default"
		  description = "ours"
		}`)
	p.ID = "default"
	p.Apply().Lacks("exists already")
	p.ReplaceCluster()
	p.PlanDuringOutage().Apply().Has("as in a new cluster")
	p.Destroy()
	acctest.Equal(t, "the description", live(p).Description, "ours")
}

func TestAccOwnership_NewNameMovesWhatIsInTheNamespace(t *testing.T) {
	t.Parallel()
	for kind, name := range map[string]string{"known": `"${var.id}-${var.suffix}"`, "unknown": "terraform_data.name.output"} {
		t.Run(kind, func(t *testing.T) {
			p := acctest.NewProject(t, acctest.Worker, acctest.PlainJob+`
				variable "suffix" {}
				resource "terraform_data" "name" { input = "${var.id}-${var.suffix}" }
				resource "nomad_namespace" "this" { name = `+name+` }
				resource "nomad_variable" "this" {
				  path      = "app"
				  namespace = nomad_namespace.this.name
				  items     = { a = "b" }
				}`)
			p.WithArguments("namespace = nomad_namespace.this.name")
			moveTo := func(suffix string) acctest.Output {
				t.Helper()
				p.Set("suffix", suffix)
				out := p.Apply()
				p.Namespace = p.ID + "-" + suffix
				p.Until("the job runs", func() bool { return len(p.Running()) == 1 })
				acctest.NewOutput(t, p.NomadCLI("var", "list", "-namespace="+p.Namespace)).Has("app")
				return out
			}
			moveTo("a")
			moveTo("b").Has("The old namespace is yet to be deleted")
			// Back to the one that is yet to be deleted, and on to a third.
			moveTo("a")
			moveTo("c")
			p.Apply()
			acctest.NewOutput(t, p.NomadCLI("namespace", "list")).Has(p.ID+"-c").Lacks(p.ID+"-a", p.ID+"-b")
			p.PlanNothing()

			moveTo("d")
			p.Destroy()
			acctest.NewOutput(t, p.NomadCLI("namespace", "list")).Lacks(p.ID)
		})
	}
}

func TestAccOwnership_ReplacementKeepsANamespaceThatIsInUse(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, `resource "nomad_namespace" "this" { name = var.id }`)
	p.Apply()
	p.NomadCLI("var", "put", "-namespace="+p.ID, "theirs", "a=b")
	p.Edit("{ name = var.id }", "{\nname = var.id\ndescription = \"new\"\n}")
	p.Apply("-replace=" + this).Lacks("yet to be deleted")
	acctest.Equal(t, "the description", live(p).Description, "new")
	p.PlanNothing()
}
