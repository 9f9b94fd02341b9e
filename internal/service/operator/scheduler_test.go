package operator_test

import (
	"fmt"
	"testing"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
)

func TestMain(m *testing.M) { acctest.Main(m) }

const this = "nomad_scheduler_config.this"

func live(p *acctest.Project) *api.SchedulerConfiguration {
	p.T.Helper()
	answer, _, err := p.Nomad.API.Operator().SchedulerGetConfiguration(nil)
	acctest.Check(p.T, err)
	return answer.SchedulerConfig
}

func TestAccScheduler_NullsAndEmptyValuesConverge(t *testing.T) {
	p := acctest.NewProject(t, acctest.Own{}, `
		resource "nomad_scheduler_config" "this" {
		  scheduler_algorithm = ""
		  preemption_config   = { batch_scheduler_enabled = true, system_scheduler_enabled = null }
		}`)
	p.Apply().Lacks("exists already")
	acctest.Equal(t, "preemption", live(p).PreemptionConfig, api.PreemptionConfig{BatchSchedulerEnabled: true})
	p.PlanNothing()
	p.Edit(`""`, `"pack"`)
	p.Fail("plan").Has("Invalid scheduler algorithm")
}

func TestAccScheduler_OmittedPreemptionIsLeftAsItIs(t *testing.T) {
	p := acctest.NewProject(t, acctest.Own{}, `resource "nomad_scheduler_config" "this" { scheduler_algorithm = "spread" }`)
	p.Apply()
	p.WantAttributes(this, "preemption_config", "null")
	p.Edit("spread", "binpack")
	saved := p.Plan()
	p.NomadCLI("operator", "scheduler", "set-config", "-preempt-batch-scheduler=true")
	saved.Apply()
	acctest.Equal(t, "preemption", live(p).PreemptionConfig, api.PreemptionConfig{
		SystemSchedulerEnabled: true, BatchSchedulerEnabled: true,
	})
	p.PlanNothing()
}

func TestAccScheduler_WriteBetweenTheReadAndOursIsKept(t *testing.T) {
	p := acctest.NewProject(t, acctest.Own{}, `resource "nomad_scheduler_config" "this" { scheduler_algorithm = "spread" }`)
	p.JustBefore("^PUT", func() { p.NomadCLI("operator", "scheduler", "set-config", "-reject-job-registration=true") })
	p.ApplyFails().Has("changed outside Terraform")
	p.Apply()
	acctest.Equal(t, "the configuration", fmt.Sprint(live(p).SchedulerAlgorithm, " ", live(p).RejectJobRegistration), "spread true")
}
