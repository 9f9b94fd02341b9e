package acceptance

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tfcli"
)

func TestAccDeferral_AnyUnknownArgumentMakesNoRequest(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.PlainJob+"\n"+`resource "nomad_endpoint" "ready" {}`)
	p.Apply()
	p.Write("later.tf", `
		resource "terraform_data" "later" {}
		resource "nomad_job" "new" { jobspec = "job \"new\" {}" }`)
	// Neither the environment nor the known arguments may be used.
	p.Env = append(p.Env, "NOMAD_ADDR="+p.Proxy.Address, "NOMAD_TOKEN=from-the-environment")
	p.Proxy.Requests()

	for _, arguments := range []string{
		`address = terraform_data.later.id`,
		`secret_id = terraform_data.later.id`,
		"address = var.address\nregion = terraform_data.later.id",
		"address = var.address\nconnect_to = terraform_data.later.id",
		"address = var.address\nfallback_addresses = [terraform_data.later.id]",
		"address = var.address\nheaders {\nname = \"X-A\"\nvalue = terraform_data.later.id\n}",
	} {
		p.Provider(arguments)
		p.Plan().Has("2 to add, 2 to change, 0 to destroy").Lacks(acctest.UnreachableWarning)
		p.WantNoRequests(acctest.AnyRequest)
	}
}

func TestAccDeferral_FirstApplyWaitsForAClusterThatStartsLater(t *testing.T) {
	t.Parallel()
	agent, err := devnomad.New(t.Context(), devnomad.Options{})
	acctest.Check(t, err)
	t.Cleanup(agent.Stop)
	p := acctest.ProjectOn(t, agent, acctest.PlainJob)
	p.ProviderFromResource()
	p.Plan().Does("create", acctest.ThisJob)

	wait := p.Background(t.Context(), "apply", acctest.SavedPlan)
	p.Until("apply asks for Nomad", func() bool { return len(p.Requests(acctest.AnyRequest)) > 0 })
	acctest.Check(t, agent.Launch())
	_, err = wait()
	acctest.Check(t, err)
	p.WantStatus("running")
	p.PlanNothing()
}

func TestAccDeferral_UnreachableGivesOneWarningWithTheCause(t *testing.T) {
	t.Parallel()
	for cause, breakIt := range map[string]func(*acctest.Project){
		"nomad.example.invalid does not resolve": func(p *acctest.Project) { p.Set("address", "http://nomad.example.invalid:4646") },
		"refuses the connection":                 func(p *acctest.Project) { p.Proxy.Down() },
		"does not answer in time":                func(p *acctest.Project) { p.Proxy.Inject(devnomad.Stall) },
		"answered 503":                           func(p *acctest.Project) { p.Proxy.Inject(devnomad.Page(http.StatusServiceUnavailable)) },
		"answered 404 Not Found, but not as":     func(p *acctest.Project) { p.Proxy.Inject(devnomad.Page(http.StatusNotFound)) },
	} {
		t.Run(cause, func(t *testing.T) {
			p := acctest.NewProject(t, acctest.Server, acctest.ManyJobs)
			p.Edit("count   = 40", "count   = 20")
			p.Apply()
			p.Edit("count   = 20", "count   = 40")
			breakIt(p)
			p.Plan().WarnsOnceOfOutage().Has(cause, "20 to add, 20 to change, 0 to destroy")
		})
	}
}

func TestAccDeferral_ServerWithoutALeaderIsUnreachable(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.ManyJobs+"\n"+`resource "nomad_endpoint" "ready" {}`)
	p.Edit("count   = 40", "count   = 20")
	p.Apply()
	p.Edit("count   = 20", "count   = 40")

	lonely, err := devnomad.New(t.Context(), devnomad.Options{Servers: 3})
	acctest.Check(t, err)
	t.Cleanup(lonely.Stop)
	acctest.Check(t, lonely.Launch())
	p.Until("the server listens", func() bool { _, err := lonely.API.Agent().Self(); return err == nil })
	p.Proxy.PointAt(lonely)
	p.Plan().WarnsOnceOfOutage().Has("20 to add, 21 to change, 0 to destroy")
}

func TestAccDeferral_JobsShareOneWait(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.ManyJobs)
	p.Proxy.Inject(devnomad.Stall)
	p.Plan("-parallelism=2").WarnsOnceOfOutage()
	// Two more ask how far the outage reaches.
	acctest.Equal(t, "requests for 40 jobs, two at a time", len(p.Requests(acctest.AnyRequest)), 2+2)
}

func TestAccDeferral_ApplyGivesUpAfterReadyTimeout(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.PlainJob)
	p.Provider(`address = var.address`, `ready_timeout = "1s"`)
	p.Proxy.Down()
	p.ApplyFails().Has("Error: Nomad is not reachable", "refuses the connection", "raise ready_timeout")
	acctest.Equal(t, "in state", p.InState(acctest.ThisJob), false)
}

func TestAccDeferral_SecondRun(t *testing.T) {
	t.Parallel()
	for name, planBlind := range map[string]func(*acctest.Project) *acctest.Plan{
		"unknown": func(p *acctest.Project) *acctest.Plan { return p.Plan("-replace=terraform_data.cluster") },
		"down": func(p *acctest.Project) *acctest.Plan {
			p.Proxy.Down()
			defer func() { acctest.Check(p.T, p.Proxy.Up()) }()
			return p.Plan()
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := acctest.NewProject(t, acctest.Server, acctest.PlainJob)
			p.ProviderFromResource()
			p.Apply()

			p.Proxy.Requests()
			planBlind(p).Does("update", acctest.ThisJob).Apply()
			p.WantNoRequests(acctest.JobWrites)
			p.WantVersion(0)
			p.PlanNothing()

			p.ReplaceCluster()
			planBlind(p).Does("update", acctest.ThisJob).Apply()
			p.WantStatus("running")
			p.PlanNothing()
		})
	}
}

func TestAccDeferral_BlindApplyDeploysAnEdit(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.PlainJob)
	p.ProviderFromResource()
	p.Apply()
	p.Edit(`rev = "1"`, `rev = "2"`)
	p.Apply("-replace=terraform_data.cluster")
	p.WantMeta("rev", "2")
	p.PlanNothing()
}

func TestAccDeferral_BlindApplyLeavesAnOutsideEditForTheNextPlan(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.PlainJob)
	p.ProviderFromResource()
	p.Apply()
	p.Tamper(func(j *api.Job) { j.Meta["rev"] = "hotfix" })

	p.Apply("-replace=terraform_data.cluster").Has("The job differs from what was last applied", "Meta.rev: changed")
	p.WantMeta("rev", "hotfix")
	p.Plan().Repairs("Meta.rev: changed").Apply()
	p.WantMeta("rev", "1")
}

func TestAccDeferral_BlindApplyRefusesToOverwriteAnOutsideEdit(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.PlainJob)
	p.ProviderFromResource()
	p.Apply()
	p.Tamper(func(j *api.Job) { j.Meta["rev"] = "hotfix" })
	p.Edit(`rev = "1"`, `rev = "2"`)

	p.Plan("-replace=terraform_data.cluster").ApplyFails().Has("The job was changed outside Terraform", "Plan again")
	p.WantMeta("rev", "hotfix")
	p.Apply()
	p.WantMeta("rev", "2")
}

func TestAccDeferral_NomadIsDownAtTheStartOfAnApplyPlannedWhileUp(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.PlainJob)
	p.Apply()
	p.Edit(`rev = "1"`, `rev = "2"`)
	p.Write("new.tf", `
		resource "nomad_endpoint" "ready" {}
		resource "nomad_job" "new" {
		  jobspec = "job \"${var.id}-new\" {\n group \"g\" {\n ${local.task} }\n}"
		}`)
	saved := p.Plan()

	// More failures than a plan would sit out.
	p.Proxy.Inject(devnomad.Page(http.StatusBadGateway).First(30))
	saved.Apply()
	p.WantMeta("rev", "2")
	acctest.Equal(t, "the new job", p.Status("", p.ID+"-new"), "running")
	p.PlanNothing()
}

func TestAccDeferral_NomadComesUpBetweenPlanAndApplyOfAnEdit(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.PlainJob)
	p.Apply()
	p.Edit(`rev = "1"`, `rev = "2"`)
	// The refresh sees Nomad, but the plan does not.
	p.Proxy.Inject(devnomad.Page(http.StatusBadGateway).On(`^PUT`))
	saved := p.Plan()
	saved.WarnsOnceOfOutage()
	p.Proxy.Inject(nil)
	saved.Apply()
	p.WantMeta("rev", "2")
}

func TestAccDeferral_OnUnreachableErrorFailsOnlyTheRefresh(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.PlainJob)
	p.Provider(`address = var.address`, `on_unreachable = "error"`)
	p.Apply()
	p.Edit(`rev = "1"`, `rev = "2"`)
	saved := p.Plan()

	p.Proxy.Inject(devnomad.Page(http.StatusBadGateway))
	p.Fail("plan").Has("Error: Nomad is not reachable", "502", "on_unreachable")
	p.Proxy.Inject(devnomad.Page(http.StatusBadGateway).First(10))
	saved.Apply()
	p.WantMeta("rev", "2")
}

func TestAccDeferral_RefusalsAreErrorsAtPlan(t *testing.T) {
	p := acctest.NewProject(t, acctest.Guarded, acctest.PlainJob)
	p.Fail("plan").Has("Permission denied by Nomad")
	p.Provider()
	p.Fail("plan").Has("Nomad's address is not set", "NOMAD_ADDR")
	p.Env = append(p.Env, "NOMAD_ADDR="+p.Proxy.Address)
	p.UseToken(devnomad.RootToken)
	p.Plan()
}

func TestAccDeferral_DestroyWithAnUnknownEndpointKeepsTheState(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.PlainJob)
	p.ProviderFromResource()
	p.Apply()
	p.Run("state", "rm", "terraform_data.cluster")
	p.Env = append(p.Env, "NOMAD_ADDR="+p.Proxy.Address)
	p.Proxy.Requests()

	p.Fail(tfcli.Destroy...).Has("Nomad's endpoint is not known")
	p.WantNoRequests(acctest.AnyRequest)
	acctest.Equal(t, "in state", p.InState(acctest.ThisJob), true)

	p.Apply("-target=terraform_data.cluster")
	p.Destroy()
	p.WantStatus("stopped")
}

func TestAccDeferral_EndpointPlansAChangeOnlyWhenNomadWasNotSeen(t *testing.T) {
	const endpoint = "nomad_endpoint.ready"
	p := acctest.NewProject(t, acctest.Server, `
		resource "nomad_endpoint" "ready" {
		  triggers = { servers = "a" }
		}`)
	p.Plan().Does("create", endpoint)
	p.WantNoRequests(acctest.AnyRequest)
	p.Apply()
	p.WantAttributes(endpoint, "address", p.Proxy.Address, "id", p.Proxy.Address)
	p.PlanNothing()

	saved := p.PlanDuringOutage().Does("update", endpoint)
	saved.Apply()
	p.PlanNothing()

	p.Edit(`"a"`, `"b"`)
	p.Plan().Does("update", endpoint).Apply()
	p.Proxy.Down()
	p.Run("destroy", "-auto-approve", "-refresh=false")
}

func TestAccDeferral_EndpointWaitsForLeaderTokenAndNodes(t *testing.T) {
	t.Parallel()
	agent, err := devnomad.New(t.Context(), devnomad.Options{Client: true, ACL: true})
	acctest.Check(t, err)
	t.Cleanup(agent.Stop)
	p := acctest.ProjectOn(t, agent, `
		resource "nomad_endpoint" "ready" {
		  min_nodes = 1
		}`)
	p.Provider(`address = var.address`, fmt.Sprintf("secret_id = %q", devnomad.RootToken))

	wait := p.Background(t.Context(), tfcli.Apply...)
	acctest.Check(t, agent.Launch())
	refusals := 0
	p.Until("the token was refused twice", func() bool { refusals += len(p.Requests("token/self")); return refusals > 1 })
	acctest.Check(t, agent.Ready(t.Context()))
	_, err = wait()
	acctest.Check(t, err)

	p.Edit("min_nodes = 1", "min_nodes = 2\ntimeouts { update = \"1s\" }")
	p.ApplyFails().Has("1 of the 2 client nodes")
}
