package job_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tools"
)

// wantWarnings takes the start of each one's summary. It also sees those that the CLI folds into one.
func wantWarnings(t *testing.T, out acctest.Output, summaries ...string) {
	t.Helper()
	ofTheCLI := strings.Count(out.Flat, "Warning: Provider development overrides")
	acctest.Equal(t, "warnings in\n"+out.Text, strings.Count(out.Lacks("similar warning").Flat, "Warning: ")-ofTheCLI, len(summaries))
	for _, summary := range summaries {
		out.Has("Warning: " + summary)
	}
}

// wantOnlyAtApply allows for OpenTofu and an older Terraform, whose second plan a provider cannot tell from a first one.
func wantOnlyAtApply(p *acctest.Project, saved *acctest.Plan, summaries ...string) {
	p.T.Helper()
	applied := saved.Apply()
	if p.Name != tools.Tofu.Name && p.ImportsByIdentity() {
		wantWarnings(p.T, applied, summaries...)
	}
	for _, summary := range summaries {
		wantOnce(p.T, applied, summary)
	}
}

func TestAccWarnings_OfANewPlatformAreFew(t *testing.T) {
	p := acctest.NewProject(t, acctest.Own{}, `
		resource "nomad_node_pool" "new" { name = "new" }
		resource "nomad_namespace" "new" { name = "new" }
		resource "nomad_job" "many" {
		  count   = 16
		  jobspec = <<-EOT
		    job "${var.id}-${count.index}" {
		      node_pool = "${count.index % 2 == 0 ? nomad_node_pool.new.name : "default"}"
		      namespace = "${count.index % 4 == 0 ? nomad_namespace.new.name : "default"}"
		      group "g" {
		        count = 2
		        update { max_parallel = 3 }
		        ${local.task}
		      }
		    }
		  EOT
		}`)
	saved := p.Plan()
	wantWarnings(t, saved.Output, "Nomad cannot place all of the job now", "Nomad warns about the job")
	wantOnlyAtApply(p, saved)

	p.Edit("count = 2", "count = 1")
	wantOnlyAtApply(p, p.Plan().Changes("nomad_job.many[0]", "group[g].count: 2 -> 1", "group[g]: updates in place"))

	p.Edit("nomad_node_pool.new.name", `"misspelt"`)
	wantOnce(t, p.Plan().Output, `Nomad has no node pool "misspelt"`)
}

func TestAccWarnings_NoneOfAVolumeThatThePlanCreates(t *testing.T) {
	p := acctest.NewProject(t, acctest.StorageAgent(t), acctest.PlainJob+`
		resource "nomad_dynamic_host_volume" "db" {
		  name      = "db"
		  plugin_id = "mkdir"
		  capability {
		    access_mode     = "single-node-writer"
		    attachment_mode = "file-system"
		  }
		}`)
	p.Edit("count = 1", "volume \"v\" {\ntype = \"host\"\nsource = \"${nomad_dynamic_host_volume.db.name}\"\n}")
	wantWarnings(t, p.Plan().Output)
	p.Edit(`.db.name}`, `.db.name}-misspelt`)
	wantWarnings(t, p.Plan().Output, "Nomad cannot place all of the job now")
}

func TestAccWarnings_NoneOfPlacingAJobThatOnlyLaunches(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.PlainJob)
	p.Edit(`meta { rev = "1" }`, "type = \"batch\"\n# kind")
	p.Edit("${local.no_deployment}", "")
	wantWarnings(t, p.Plan().Output, "Nomad cannot place all of the job now")
	p.Edit("# kind", "parameterized {}")
	wantWarnings(t, p.Plan().Output)
	p.Edit("parameterized {}", `periodic { crons = ["@daily"] }`)
	wantWarnings(t, p.Plan().Output)
}

func TestAccWarnings_SayOnceWhatTheTokenCouldNotCheck(t *testing.T) {
	p := acctest.NewProject(t, acctest.Guarded, strings.Replace(acctest.ManyJobs, "40", "3", 1))
	p.UseToken(p.Token(`namespace "default" { capabilities = ["read-job", "parse-job"] }`))
	wantWarnings(t, p.Plan().Has(`lacks plan-job in namespace "default"`), "Placement was not checked")
	p.UseToken(p.Token(`namespace "default" { capabilities = ["read-job"] }`))
	wantWarnings(t, p.Plan().Has("lacks parse-job"), "The jobspec was not checked")
	p.UseToken(devnomad.RootToken)
	wantWarnings(t, p.Plan().Output)
}

func TestAccMessages_AdviseABootstrapOnlyWithoutAValidToken(t *testing.T) {
	const advice = "nomad_acl_bootstrap"
	p := acctest.NewProject(t, acctest.Guarded, acctest.PlainJob)
	p.Fail("plan").Has("No token was sent", advice)
	p.UseToken(strings.Replace(devnomad.RootToken, "0f", "1f", 1))
	p.Fail("plan").Has("does not know the token", advice)
	p.UseToken(p.Token(`node { policy = "read" }`))
	p.Fail("plan").Has("parse-job", "Check the token's policies").Lacks(advice)
}

func TestAccMessages_AboutTheOldJobNameIt(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.PlainJob)
	p.Edit("count = 1", "count = 0")
	p.WithArguments("deregister_on_id_change = false")
	p.Apply()
	p.Edit(`job "${var.id}"`, `job "${var.id}-new"`)
	saved := p.Plan()
	wantWarnings(t, saved.Output, fmt.Sprintf("The old job will be left running (job %q)", p.ID))
	wantOnlyAtApply(p, saved, fmt.Sprintf("The old job was left running (job %q)", p.ID))
}

func TestAccChanges_WhatIsKnownBesideAnUnknownArgument(t *testing.T) {
	const summary = "Not all changes are known yet"
	p := acctest.NewProject(t, acctest.Server, sensitiveJob+`
		resource "terraform_data" "later" {
		  input            = { tag = "1.4", id = var.id, timeout = "1m" }
		  triggers_replace = 1
		}
		locals { later = terraform_data.later.output }`)
	p.Edit(`variable "tag" {`, `variable "id" { default = "${var.id}" }`+"\n"+`variable "tag" {`)
	p.Edit(`group "api" {`, "id = var.id\n"+`group "api" {`)
	p.WithArguments("hcl2 { vars = { tag = local.later.tag } }\ntimeouts { update = local.later.timeout }")
	p.Apply()

	p.Edit("triggers_replace = 1", "triggers_replace = 2")
	p.Edit("max = 9", "max = 12")
	saved := p.Plan()
	saved.Lacks("allocation_ids", "deployment_id", "task_groups")
	wantWarnings(t, saved.Has("group[api].scaling.max: 9 -> 12", serverTask+"config.image: may have changed"), summary)
	wantOnlyAtApply(p, saved)

	p.Edit("triggers_replace = 2", "triggers_replace = 3")
	p.Edit("tag = local.later.tag", `tag = "1.5", id = local.later.id`)
	saved = p.Plan()
	wantWarnings(t, saved.Has("id: may have changed", serverTask+"config.image: api:1.4 -> api:1.5").Lacks("marker"), summary)
	wantOnlyAtApply(p, saved)

	p.Edit("triggers_replace = 3", "triggers_replace = 4")
	p.Edit(`tag = "1.5", id = local.later.id`, `tag = "1.6"`)
	saved = p.Plan().Changes(acctest.ThisJob, serverTask+"config.image: api:1.5 -> api:1.6", replaces)
	saved.Lacks(summary)
	saved.Apply()
	p.Edit("triggers_replace = 4", "triggers_replace = 5")
	acctest.Equal(t, "what an unknown time-out changes", p.Plan().Changed(acctest.ThisJob), "timeouts")
	p.Apply()
}
