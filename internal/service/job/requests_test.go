package job_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
)

func TestAccRequests_ApplyRepeatsNothingOfItsSecondPlan(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.PlainJob).WithActions()
	job := "/v1/job/" + p.ID
	for _, step := range []struct{ rev, want string }{
		{"1", "PUT /v1/jobs/parse, PUT /v1/jobs, GET " + job},
		{"2", "GET " + job + ", PUT /v1/jobs/parse, PUT /v1/jobs, GET " + job},
	} {
		p.Edit(`rev = "1"`, fmt.Sprintf("rev = %q", step.rev))
		saved := p.Plan()
		p.Proxy.Requests()
		saved.Apply()
		var requests []string
		for _, request := range p.Proxy.Requests() {
			withoutQuery, _, _ := strings.Cut(request, "?")
			requests = append(requests, withoutQuery)
		}
		// An update parses while it reads the job, so either request may arrive first.
		slices.Sort(requests[:max(slices.Index(requests, "PUT /v1/jobs"), 0)])
		acctest.Equal(t, "the requests", strings.Join(requests, ", "), step.want)
		p.WantMeta("rev", step.rev)
	}
}

// The create does not read first, so only Nomad's check-and-set and a look afterwards keep it from another's job.
func TestAccRequests_CreateWhoseRefusalIsLostTakesNoOtherJob(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.PlainJob)
	saved := p.Plan()
	p.Apply("-state=other.tfstate")
	// Nomad's diff does not show this edit.
	p.Tamper(func(job *api.Job) {
		job.Spreads = []*api.Spread{{Attribute: "${node.datacenter}", Weight: new(int8(50))}}
	})
	p.Proxy.Inject(devnomad.Fault(devnomad.ResetAfter).On(`^PUT /v1/jobs(\?|$)`))
	saved.ApplyFails().Has("The job exists already", "Spreads")
	acctest.Equal(t, "the job is in the state", p.InState(acctest.ThisJob), false)
	p.WantVersion(1)
}
