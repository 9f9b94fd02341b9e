package job_test

import (
	"bytes"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
)

// These are about other releases and editions of Nomad. Where none can be run here, the proxy makes a real one answer as they do.

func TestAccReleases_KillByMaxRunDurationIsAFailure(t *testing.T) {
	p := acctest.NewProject(t, acctest.Worker, batchJob)
	p.WithArguments("wait_for_completion = true")
	p.RewriteAnswers("/allocations", "All tasks have completed", "allocation exceeded max_run_duration")
	p.ApplyFails().Has("The rollout of job", "exceeded max_run_duration")
}

func TestAccReleases_EditAfterAnUpgradeIsDrift(t *testing.T) {
	p := acctest.NewProject(t, acctest.Own{Release: "1.7.7"}, listed(acctest.ScaledJob, "port", "new-block", "scaled", "untouched"))
	p.Edit("count = 2", "network {\nport \"http\" {}\n}")
	p.Apply()
	p.NomadCLI("operator", "snapshot", "save", "old.snap")
	p.Nomad = acctest.Own{Release: "1.11.3"}.Get(t)
	p.Proxy.PointAt(p.Nomad)
	p.NomadCLI("operator", "snapshot", "restore", "old.snap")

	prefix := p.ID
	p.ID = prefix + "-port"
	p.Tamper(func(j *api.Job) {
		j.TaskGroups[0].Networks[0].ReservedPorts = []api.Port{{Label: "admin", Value: 9090}}
	})
	p.ID = prefix + "-new-block"
	p.Tamper(func(j *api.Job) { j.UI = &api.JobUIConfig{Description: "by hand"} })
	p.ID = prefix + "-scaled"
	p.Scale("g", 5)
	p.Apply().Has("group[g].Networks: changed", "UI: added", "2 to change")
	p.PlanNothing()
}

func TestAccReleases_IneligibleNodeDoesNotHoldUpASystemJob(t *testing.T) {
	p := acctest.NewProject(t, acctest.Own{Client: true, Release: "1.7.7"}, acctest.WatchedJob)
	p.Edit(`group "web"`, "type = \"system\"\ngroup \"web\"")
	p.Apply()
	nodes, _, err := p.Nomad.API.Nodes().List(nil)
	acctest.Check(t, err)
	_, err = p.Nomad.API.Nodes().ToggleEligibility(nodes[0].ID, false, nil)
	acctest.Check(t, err)
	p.Edit(`rev = "1"`, `rev = "2"`)
	p.Apply().Has("The rollout needs attention", "1 of an older version", "not eligible")
	p.PlanNothing()
}

func TestAccReleases_ClientAgentWithoutServersIsAnOutage(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.PlainJob)
	p.Proxy.Inject(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		http.Error(w, "failed to resolve ACL token: rpc error: failed to get conn: dial tcp 127.0.0.1:4647: connect: connection refused",
			http.StatusInternalServerError)
	})
	p.Plan().WarnsOnceOfOutage().Lacks("answered 403", "Permission denied")
}

func TestAccReleases_RejectJobRegistrationIsARefusal(t *testing.T) {
	p := acctest.NewProject(t, acctest.Own{ACL: true}, acctest.PlainJob)
	p.UseToken(p.Token(`namespace "default" { policy = "write" }`))
	p.Until("Nomad takes its configuration", func() bool {
		_, _, err := p.Nomad.API.Operator().SchedulerSetConfiguration(&api.SchedulerConfiguration{RejectJobRegistration: true}, nil)
		return err == nil
	})
	p.ApplyFails().Has("Nomad refuses the job", "disabled by the scheduler configuration").Lacks("not reachable")
	// One before the look for a job to adopt, and one after. An outage would have had many.
	acctest.Equal(t, "registers", len(p.Requests(acctest.Registers)), 2)
}

func TestAccReleases_Multiregion(t *testing.T) {
	p := acctest.NewProject(t, acctest.Own{Region: "east"}, acctest.PlainJob)
	east := p.Nomad
	p.Nomad = acctest.Own{Region: "west", Join: east}.Get(t)
	p.Edit(`meta { rev = "1" }`, "meta { rev = \"1\" }\nmultiregion {\nregion \"west\" { count = 3 }\nregion \"north\" { count = 5 }\n}")
	p.Edit("count = 1", "count = 0")
	p.WithArguments("preserve_counts = true")
	p.Fail("plan").Has("A multiregion job cannot be preserved", "preserve_counts", "those of one region")
	p.Edit("preserve_counts = true", "purge_on_destroy = true")

	// The community edition refuses the block. So it is taken off, with its count applied, and put back in the answers.
	var sent []string
	restore := devnomad.Rewrite(`"Multiregion":null`, `"Multiregion":{"Regions":[{"Name":"west","Count":3}]}`, `"Region":"west"`,
		`"Region":"global"`)
	p.Proxy.Inject(func(w http.ResponseWriter, r *http.Request, nomad http.Handler) {
		body, _ := io.ReadAll(r.Body)
		if r.URL.Path == "/v1/jobs" && r.Method == http.MethodPut {
			sent = append(sent, string(body))
		}
		body = []byte(strings.NewReplacer(`"Multiregion":`, `"Ignored":`, `"Count":0`, `"Count":3`).Replace(string(body)))
		r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
		restore.On(`^GET /v1/job/`)(w, r, nomad)
	})
	p.Apply()
	p.WantAttributes(acctest.ThisJob, "region", "west")
	p.PlanNothing()
	p.Edit(`rev = "1"`, `rev = "2"`)
	p.Apply().Lacks("lower")
	p.WantMeta("rev", "2")
	acctest.Equal(t, "registers", len(sent), 2)
	acctest.NewOutput(t, sent[1]).Has(`"Count":0`, `"PreserveCounts":false`, `"EnforceIndex":false`)

	p.Proxy.Requests()
	p.Destroy()
	acctest.Equal(t, "global stops and purges", len(p.Requests(`^DELETE .*global=true.*region=west`)), 2)
	p.WantStatus("missing")
}
