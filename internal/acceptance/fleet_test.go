package acceptance

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/hashicorp/nomad/api"
)

const listRequests = `^GET /v1/jobs\?`

func TestAccFleet_PlanSharesOneListAndStillFindsEveryChange(t *testing.T) {
	p := newProject(t, server, manyJobs)
	p.apply()
	p.proxy.Requests()
	p.planNothing()
	if requests := p.requests(anyRequest); len(requests) > 10 {
		t.Fatalf("a plan of 40 unchanged jobs may make 10 requests: %q", requests)
	}

	prefix := p.id
	for i, change := range []func(){p.stop, p.purge, func() { p.scale("g", 1) }, func() { p.tamper(func(j *api.Job) { j.Priority = new(60) }) }} {
		p.id = fmt.Sprintf("%s-%d", prefix, 10*i)
		change()
	}
	p.apply().has("0 to add, 4 to change")
	p.planNothing()
}

func TestAccFleet_ReplacedClusterWithLikeJobsIsNoticed(t *testing.T) {
	p := newProject(t, own{}, manyJobs)
	p.edit("count   = 40", "count = 10")
	p.apply("-parallelism=1")

	// The same names at much the same indexes, but other jobs.
	p.replaceCluster()
	twin := projectOn(t, p.nomad, strings.Replace(p.read("main.tf"), `group "g"`, `group "h"`, 1))
	twin.set("id", p.id)
	twin.apply("-parallelism=1")
	p.plan().has("10 to change")
}

func TestAccFleet_JobsMissingFromTheListAreAskedForByName(t *testing.T) {
	p := newProject(t, guarded, manyJobs)
	p.edit("count   = 40", "count = 12\nnamespace = var.id")
	p.namespace = p.id
	p.createNamespace(p.namespace)
	own := fmt.Sprintf(`namespace %q { capabilities = ["read-job", "submit-job"] }`, p.namespace)
	p.useToken(p.token(own))
	p.apply()
	// The first token may list nothing, and the second gets a list without its jobs.
	p.planNothing()
	p.useToken(p.token(own + "\n" + `namespace "default" { capabilities = ["list-jobs"] }`))
	p.proxy.Requests()
	p.planNothing()
	equal(t, "jobs read by name", len(p.requests("^GET /v1/job/")), 12)
}

func TestAccFleet_OneJobDownloadsNoList(t *testing.T) {
	p := newProject(t, server, plainJob)
	p.apply()
	p.planNothing()
	p.wantNoRequests(listRequests)
}

func TestAccFleet_DispatchedChildrenAreNotDownloaded(t *testing.T) {
	p := newProject(t, own{}, manyJobs+batchJob)
	p.edit("count   = 40", "count = 10")
	p.edit(`meta { rev = "1" }`, "parameterized {}")
	p.apply()
	for range 50 {
		_, _, err := p.nomad.API.Jobs().Dispatch(p.id, nil, nil, "", nil)
		check(t, err)
	}
	var lists, children atomic.Int64
	p.proxy.Inject(func(w http.ResponseWriter, r *http.Request, nomad http.Handler) {
		if r.URL.Path == "/v1/jobs" {
			answer := httptest.NewRecorder()
			r.Header.Del("Accept-Encoding")
			nomad.ServeHTTP(answer, r)
			lists.Add(1)
			children.Add(int64(strings.Count(answer.Body.String(), "/dispatch-")))
		}
		nomad.ServeHTTP(w, r)
	})
	p.planNothing()
	equal(t, "lists, and children in them", fmt.Sprint(lists.Load(), children.Load()), "2 0")
}

func TestAccFleet_RefreshBringsTheLiveCountAfterAPlannedOneWasStored(t *testing.T) {
	p := newProject(t, server, manyJobs+scaledJob)
	p.edit("count   = 40", "count = 10")
	// Refreshed last, it finds the list there.
	p.withArguments("depends_on = [nomad_job.many]")
	p.apply()
	p.edit(`rev = "1"`, `rev = "2"`)
	saved := p.plan()
	p.scale("g", 9)
	saved.apply()
	p.apply("-refresh-only")
	newOutput(t, p.attribute(this, "task_groups")).has(`"count":9`)
}

func TestAccFleet_LoggingWorksWhenAskedFor(t *testing.T) {
	p := newProject(t, server, plainJob)
	p.plan().lacks("@module=sdk")
	p.Env = []string{"TF_LOG=trace"}
	p.plan().has("@module=sdk.proto", "@module=sdk.framework")
	p.Env = []string{"TF_LOG_PROVIDER=trace", "TF_LOG_SDK_FRAMEWORK=off"}
	p.plan().has("@module=sdk.proto").lacks("@module=sdk.framework")
}
