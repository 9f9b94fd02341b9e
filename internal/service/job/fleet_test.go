package job_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
)

const listRequests = `^GET /v1/jobs\?`

func TestAccFleet_PlanSharesOneListAndStillFindsEveryChange(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.ManyJobs)
	p.Apply()
	p.Proxy.Requests()
	p.PlanNothing()
	if requests := p.Requests(acctest.AnyRequest); len(requests) > 10 {
		t.Fatalf("a plan of 40 unchanged jobs may make 10 requests: %q", requests)
	}

	prefix := p.ID
	for i, change := range []func(){
		p.Stop, p.Purge, func() { p.Scale("g", 1) }, func() { p.Tamper(func(j *api.Job) { j.Priority = new(60) }) },
	} {
		p.ID = fmt.Sprintf("%s-%d", prefix, 10*i)
		change()
	}
	p.Apply().Has("0 to add, 4 to change")
	p.PlanNothing()
}

func TestAccFleet_ReplacedClusterWithLikeJobsIsNoticed(t *testing.T) {
	p := acctest.NewProject(t, acctest.Own{}, acctest.ManyJobs)
	p.Edit("count   = 40", "count = 10")
	p.Apply("-parallelism=1")

	// The same names at much the same indexes, but other jobs.
	p.ReplaceCluster()
	twin := acctest.ProjectOn(t, p.Nomad, strings.Replace(p.Read("main.tf"), `group "g"`, `group "h"`, 1))
	twin.Set("id", p.ID)
	twin.Apply("-parallelism=1")
	p.Plan().Has("10 to change")
}

func TestAccFleet_JobsMissingFromTheListAreAskedForByName(t *testing.T) {
	p := acctest.NewProject(t, acctest.Guarded, acctest.ManyJobs)
	p.Edit("count   = 40", "count = 12\nnamespace = var.id")
	p.Namespace = p.ID
	p.CreateNamespace(p.Namespace)
	own := fmt.Sprintf(`namespace %q { capabilities = ["read-job", "submit-job"] }`, p.Namespace)
	p.UseToken(p.Token(own))
	p.Apply()
	// The first token may list nothing, and the second gets a list without its jobs.
	p.PlanNothing()
	p.UseToken(p.Token(own + "\n" + `namespace "default" { capabilities = ["list-jobs"] }`))
	p.Proxy.Requests()
	p.PlanNothing()
	acctest.Equal(t, "jobs read by name", len(p.Requests("^GET /v1/job/")), 12)
}

func TestAccFleet_OneJobDownloadsNoList(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.PlainJob)
	p.Apply()
	p.PlanNothing()
	p.WantNoRequests(listRequests)
}

func TestAccFleet_DispatchedChildrenAreNotDownloaded(t *testing.T) {
	p := acctest.NewProject(t, acctest.Own{}, acctest.ManyJobs+batchJob)
	p.Edit("count   = 40", "count = 10")
	p.Edit(`meta { rev = "1" }`, "parameterized {}")
	p.Apply()
	for range 50 {
		_, _, err := p.Nomad.API.Jobs().Dispatch(p.ID, nil, nil, "", nil)
		acctest.Check(t, err)
	}
	var lists, children atomic.Int64
	p.Proxy.Inject(func(w http.ResponseWriter, r *http.Request, nomad http.Handler) {
		if r.URL.Path == "/v1/jobs" {
			answer := httptest.NewRecorder()
			r.Header.Del("Accept-Encoding")
			nomad.ServeHTTP(answer, r)
			lists.Add(1)
			children.Add(int64(strings.Count(answer.Body.String(), "/dispatch-")))
		}
		nomad.ServeHTTP(w, r)
	})
	p.PlanNothing()
	acctest.Equal(t, "lists, and children in them", fmt.Sprint(lists.Load(), children.Load()), "2 0")
}

func TestAccFleet_RefreshBringsTheLiveCountAfterAPlannedOneWasStored(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.ManyJobs+acctest.ScaledJob)
	p.Edit("count   = 40", "count = 10")
	// Refreshed last, it finds the list there.
	p.WithArguments("depends_on = [nomad_job.many]")
	p.Apply()
	p.Edit(`rev = "1"`, `rev = "2"`)
	saved := p.Plan()
	p.Scale("g", 9)
	saved.Apply()
	p.Apply("-refresh-only")
	acctest.NewOutput(t, p.Attribute(acctest.ThisJob, "task_groups")).Has(`"count":9`)
}

func TestAccFleet_LoggingWorksWhenAskedFor(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.PlainJob)
	p.Plan().Lacks("@module=sdk")
	p.Env = []string{"TF_LOG=trace"}
	p.Plan().Has("@module=sdk.proto", "@module=sdk.framework")
	p.Env = []string{"TF_LOG_PROVIDER=trace", "TF_LOG_SDK_FRAMEWORK=off"}
	p.Plan().Has("@module=sdk.proto").Lacks("@module=sdk.framework")
}
