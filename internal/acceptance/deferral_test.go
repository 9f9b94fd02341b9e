package acceptance

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tfcli"
)

const (
	unreachableWarning = "Nomad is not reachable; it will be checked at apply"

	plainJob = `
		resource "nomad_job" "this" {
		  jobspec = <<-EOT
		    job "${var.id}" {
		      meta { rev = "1" }
		      group "g" {
		        count = 1
		        ${local.no_deployment}
		        ${local.task}
		      }
		    }
		  EOT
		}`

	manyJobs = `
		resource "nomad_job" "many" {
		  count   = 40
		  jobspec = <<-EOT
		    job "${var.id}-${count.index}" {
		      group "g" {
		        count = 0
		        ${local.task}
		      }
		    }
		  EOT
		}`
)

// withArguments adds lines to nomad_job.this.
func (p *project) withArguments(lines string) {
	p.t.Helper()
	p.edit(`resource "nomad_job" "this" {`, `resource "nomad_job" "this" {`+"\n"+lines)
}

func TestAccDeferral_AnyUnknownArgumentMakesNoRequest(t *testing.T) {
	p := newProject(t, server, plainJob+"\n"+`resource "nomad_endpoint" "ready" {}`)
	p.apply()
	p.write("later.tf", `
		resource "terraform_data" "later" {}
		resource "nomad_job" "new" { jobspec = "job \"new\" {}" }`)
	// Neither the environment nor the known arguments may be used.
	p.Env = append(p.Env, "NOMAD_ADDR="+p.proxy.Address, "NOMAD_TOKEN=from-the-environment")
	p.proxy.Requests()

	for _, arguments := range []string{
		`address = terraform_data.later.id`,
		`secret_id = terraform_data.later.id`,
		"address = var.address\nregion = terraform_data.later.id",
		"address = var.address\nconnect_to = terraform_data.later.id",
		"address = var.address\nfallback_addresses = [terraform_data.later.id]",
		"address = var.address\nheaders {\nname = \"X-A\"\nvalue = terraform_data.later.id\n}",
	} {
		p.provider(arguments)
		p.plan().has("2 to add, 2 to change, 0 to destroy").lacks(unreachableWarning)
		p.wantNoRequests(anyRequest)
	}
}

func TestAccDeferral_FirstApplyWaitsForAClusterThatStartsLater(t *testing.T) {
	t.Parallel()
	agent, err := devnomad.New(t.Context(), devnomad.Options{})
	check(t, err)
	t.Cleanup(agent.Stop)
	p := projectOn(t, agent, plainJob)
	p.providerFromResource()
	p.plan().does("create", this)

	wait := p.background(t.Context(), "apply", savedPlan)
	p.until("apply asks for Nomad", func() bool { return len(p.requests(anyRequest)) > 0 })
	check(t, agent.Launch())
	_, err = wait()
	check(t, err)
	p.wantStatus("running")
	p.planNothing()
}

func TestAccDeferral_UnreachableGivesOneWarningWithTheCause(t *testing.T) {
	t.Parallel()
	for cause, breakIt := range map[string]func(*project){
		"nomad.example.invalid does not resolve": func(p *project) { p.set("address", "http://nomad.example.invalid:4646") },
		"refuses the connection":                 func(p *project) { p.proxy.Down() },
		"does not answer in time":                func(p *project) { p.proxy.Inject(devnomad.Stall) },
		"answered 503":                           func(p *project) { p.proxy.Inject(devnomad.Page(http.StatusServiceUnavailable)) },
		"answered 404 Not Found, but not as":     func(p *project) { p.proxy.Inject(devnomad.Page(http.StatusNotFound)) },
	} {
		t.Run(cause, func(t *testing.T) {
			p := newProject(t, server, manyJobs)
			p.edit("count   = 40", "count   = 20")
			p.apply()
			p.edit("count   = 20", "count   = 40")
			breakIt(p)
			p.plan().warnsOnceOfOutage().has(cause, "20 to add, 20 to change, 0 to destroy")
		})
	}
}

func TestAccDeferral_ServerWithoutALeaderIsUnreachable(t *testing.T) {
	p := newProject(t, server, manyJobs+"\n"+`resource "nomad_endpoint" "ready" {}`)
	p.edit("count   = 40", "count   = 20")
	p.apply()
	p.edit("count   = 20", "count   = 40")

	lonely, err := devnomad.New(t.Context(), devnomad.Options{Servers: 3})
	check(t, err)
	t.Cleanup(lonely.Stop)
	check(t, lonely.Launch())
	p.until("the server listens", func() bool { _, err := lonely.API.Agent().Self(); return err == nil })
	p.proxy.PointAt(lonely)
	p.plan().warnsOnceOfOutage().has("20 to add, 21 to change, 0 to destroy")
}

func TestAccDeferral_JobsShareOneWait(t *testing.T) {
	p := newProject(t, server, manyJobs)
	p.proxy.Inject(devnomad.Stall)
	p.plan("-parallelism=2").warnsOnceOfOutage()
	equal(t, "requests for 40 jobs, two at a time", len(p.requests(anyRequest)), 2)
}

func TestAccDeferral_ApplyGivesUpAfterReadyTimeout(t *testing.T) {
	p := newProject(t, server, plainJob)
	p.provider(`address = var.address`, `ready_timeout = "1s"`)
	p.proxy.Down()
	p.applyFails().has("Error: Nomad is not reachable", "refuses the connection", "raise ready_timeout")
	equal(t, "in state", p.inState(this), false)
}

func TestAccDeferral_SecondRun(t *testing.T) {
	t.Parallel()
	for name, planBlind := range map[string]func(*project) *plan{
		"unknown": func(p *project) *plan { return p.plan("-replace=terraform_data.cluster") },
		"down": func(p *project) *plan {
			p.proxy.Down()
			defer func() { check(p.t, p.proxy.Up()) }()
			return p.plan()
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, server, plainJob)
			p.providerFromResource()
			p.apply()

			p.proxy.Requests()
			planBlind(p).does("update", this).apply()
			p.wantNoRequests(jobWrites)
			p.wantVersion(0)
			p.planNothing()

			p.replaceCluster()
			planBlind(p).does("update", this).apply()
			p.wantStatus("running")
			p.planNothing()
		})
	}
}

func TestAccDeferral_BlindApplyDeploysAnEdit(t *testing.T) {
	p := newProject(t, server, plainJob)
	p.providerFromResource()
	p.apply()
	p.edit(`rev = "1"`, `rev = "2"`)
	p.apply("-replace=terraform_data.cluster")
	p.wantMeta("rev", "2")
	p.planNothing()
}

func TestAccDeferral_BlindApplyLeavesAnOutsideEditForTheNextPlan(t *testing.T) {
	p := newProject(t, server, plainJob)
	p.providerFromResource()
	p.apply()
	p.tamper(func(j *api.Job) { j.Meta["rev"] = "hotfix" })

	p.apply("-replace=terraform_data.cluster").has("The job differs from what was last applied", "Meta: changed")
	p.wantMeta("rev", "hotfix")
	p.plan().repairs("Meta: changed").apply()
	p.wantMeta("rev", "1")
}

func TestAccDeferral_BlindApplyRefusesToOverwriteAnOutsideEdit(t *testing.T) {
	p := newProject(t, server, plainJob)
	p.providerFromResource()
	p.apply()
	p.tamper(func(j *api.Job) { j.Meta["rev"] = "hotfix" })
	p.edit(`rev = "1"`, `rev = "2"`)

	p.plan("-replace=terraform_data.cluster").applyFails().has("The job was changed outside Terraform", "Plan again")
	p.wantMeta("rev", "hotfix")
	p.apply()
	p.wantMeta("rev", "2")
}

func TestAccDeferral_NomadIsDownAtTheStartOfAnApplyPlannedWhileUp(t *testing.T) {
	p := newProject(t, server, plainJob)
	p.apply()
	p.edit(`rev = "1"`, `rev = "2"`)
	p.write("new.tf", `
		resource "nomad_endpoint" "ready" {}
		resource "nomad_job" "new" {
		  jobspec = "job \"${var.id}-new\" {\n group \"g\" {\n ${local.task} }\n}"
		}`)
	saved := p.plan()

	// More failures than a plan would sit out.
	p.proxy.Inject(devnomad.Page(http.StatusBadGateway).First(30))
	saved.apply()
	p.wantMeta("rev", "2")
	equal(t, "the new job", p.status("", p.id+"-new"), "running")
	p.planNothing()
}

func TestAccDeferral_NomadComesUpBetweenPlanAndApplyOfAnEdit(t *testing.T) {
	p := newProject(t, server, plainJob)
	p.apply()
	p.edit(`rev = "1"`, `rev = "2"`)
	// The refresh sees Nomad, but the plan does not.
	p.proxy.Inject(devnomad.Page(http.StatusBadGateway).On(`^PUT`))
	saved := p.plan()
	saved.warnsOnceOfOutage()
	p.proxy.Inject(nil)
	saved.apply()
	p.wantMeta("rev", "2")
}

func TestAccDeferral_OnUnreachableErrorFailsOnlyTheRefresh(t *testing.T) {
	p := newProject(t, server, plainJob)
	p.provider(`address = var.address`, `on_unreachable = "error"`)
	p.apply()
	p.edit(`rev = "1"`, `rev = "2"`)
	saved := p.plan()

	p.proxy.Inject(devnomad.Page(http.StatusBadGateway))
	p.fail("plan").has("Error: Nomad is not reachable", "502", "on_unreachable")
	p.proxy.Inject(devnomad.Page(http.StatusBadGateway).First(10))
	saved.apply()
	p.wantMeta("rev", "2")
}

func TestAccDeferral_RefusalsAreErrorsAtPlan(t *testing.T) {
	p := newProject(t, guarded, plainJob)
	p.fail("plan").has("Permission denied by Nomad")
	p.provider()
	p.fail("plan").has("Nomad's address is not set", "NOMAD_ADDR")
}

func TestAccDeferral_DestroyWithAnUnknownEndpointKeepsTheState(t *testing.T) {
	p := newProject(t, server, plainJob)
	p.providerFromResource()
	p.apply()
	p.run("state", "rm", "terraform_data.cluster")
	p.Env = append(p.Env, "NOMAD_ADDR="+p.proxy.Address)
	p.proxy.Requests()

	p.fail(tfcli.Destroy...).has("Nomad's endpoint is not known")
	p.wantNoRequests(anyRequest)
	equal(t, "in state", p.inState(this), true)
}

func TestAccDeferral_EndpointPlansAChangeOnlyWhenNomadWasNotSeen(t *testing.T) {
	const endpoint = "nomad_endpoint.ready"
	p := newProject(t, server, `
		resource "nomad_endpoint" "ready" {
		  triggers = { servers = "a" }
		}`)
	p.plan().does("create", endpoint)
	p.wantNoRequests(anyRequest)
	p.apply()
	p.wantAttributes(endpoint, "address", p.proxy.Address, "id", p.proxy.Address)
	p.planNothing()

	p.proxy.Down()
	saved := p.plan().does("update", endpoint)
	check(t, p.proxy.Up())
	saved.apply()
	p.planNothing()

	p.edit(`"a"`, `"b"`)
	p.plan().does("update", endpoint).apply()
	p.proxy.Down()
	p.run("destroy", "-auto-approve", "-refresh=false")
}

func TestAccDeferral_EndpointWaitsForLeaderTokenAndNodes(t *testing.T) {
	t.Parallel()
	agent, err := devnomad.New(t.Context(), devnomad.Options{Client: true, ACL: true})
	check(t, err)
	t.Cleanup(agent.Stop)
	p := projectOn(t, agent, `
		resource "nomad_endpoint" "ready" {
		  min_nodes = 1
		}`)
	p.provider(`address = var.address`, fmt.Sprintf("secret_id = %q", devnomad.RootToken))

	wait := p.background(t.Context(), tfcli.Apply...)
	check(t, agent.Launch())
	refusals := 0
	p.until("the token was refused twice", func() bool { refusals += len(p.requests("token/self")); return refusals > 1 })
	check(t, agent.Ready(t.Context()))
	_, err = wait()
	check(t, err)

	p.edit("min_nodes = 1", "min_nodes = 2\ntimeouts { update = \"1s\" }")
	p.applyFails().has("1 of the 2 client nodes")
}
