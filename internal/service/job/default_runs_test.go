package job_test

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/hashicorp/nomad/api"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
)

func TestAccRunOnce_ByDefaultAJobRunsOnceInEachCluster(t *testing.T) {
	p := acctest.NewProject(t, acctest.Own{Client: true}, batchJob)
	ranAndCollected := func(runs int) {
		t.Helper()
		awaitEnd(p)
		collect(p)
		wantRuns(p, runs)
	}
	p.Apply()
	awaitEnd(p)
	p.Run("state", "rm", acctest.ThisJob)
	p.Run("import", acctest.ThisJob, p.ID)
	ranAndCollected(1)
	p.PlanNothing()
	p.PlanDuringOutage().Apply().Lacks("not run again")
	p.WantStatus("missing")

	p.Edit(`rev = "1"`, `rev = "2"`)
	p.Apply()
	ranAndCollected(2)

	p.ReplaceClusterWith(acctest.Own{Client: true})
	p.Plan().Repairs("job: not found in Nomad").Apply()
	ranAndCollected(3)
	p.PlanNothing()

	p.WithArguments("run_once = false")
	p.Apply()
	p.Plan().Repairs("job: not found in Nomad")
}

const replaceCluster = "-replace=terraform_data.cluster"

func TestAccRunOnce_ByDefaultTheKeysTellAClusterAfterAnUnknownEndpoint(t *testing.T) {
	p := acctest.NewProject(t, acctest.Own{Client: true}, batchJob)
	p.ProviderFromResource()
	p.Apply()
	awaitEnd(p)
	collect(p)
	p.Apply(replaceCluster)
	p.WantStatus("missing")

	saved := p.Plan(replaceCluster)
	p.ReplaceClusterWith(acctest.Own{Client: true})
	// The new cluster has got further than the old one.
	for i := range 100 {
		p.CreateNamespace(fmt.Sprint("busy-", i))
	}
	id := p.ID
	p.ID += "-other"
	p.RunOutside("group \"g\" {\ncount = 0\n" + acctest.OutsideTask + "\n}")
	p.ID = id
	saved.Apply()
	awaitEnd(p)
	wantRuns(p, 2)
}

// rotateKeys leaves the cluster with none of the keys that it had, as some weeks do.
func rotateKeys(p *acctest.Project) {
	p.T.Helper()
	old := acctest.Answer(p.Nomad.API.Keyring().List(nil))(p.T)
	acctest.Answer(p.Nomad.API.Keyring().Rotate(&api.KeyringRotateOptions{}, nil))(p.T)
	for _, key := range old {
		_, err := p.Nomad.API.Keyring().Delete(&api.KeyringDeleteOptions{KeyID: key.KeyID, Force: true}, nil)
		acctest.Check(p.T, err)
	}
}

func TestAccOwnership_MigrationIsNotRunAgainAfterAllKeysHaveRotated(t *testing.T) {
	p := acctest.NewProject(t, acctest.Own{}, batchJob)
	p.ProviderFromResource()
	p.Apply()
	meetUnknownCluster := func() {
		t.Helper()
		p.WantStatus("running")
		p.Purge()
		rotateKeys(p)
		p.Plan(replaceCluster).ApplyFails().Has("The cluster may be a new one", "apply with -replace", "run_once = true")
		// To try again is no choice.
		p.ApplyFails().Has("The cluster may be a new one")
		p.WantStatus("missing")
	}
	meetUnknownCluster()
	p.Apply(replaceThis)
	meetUnknownCluster()

	p.WithArguments("run_once = true")
	p.Apply()
	p.Edit("run_once = true", "")
	p.Apply()
	p.PlanNothing()
	p.WantStatus("missing")
}

func TestAccRunOnce_RegisterWithoutAnAnswerIsNotRunAgain(t *testing.T) {
	t.Parallel()
	for name, update := range firstOrLater {
		t.Run(name, func(t *testing.T) {
			p := migration(t, acctest.Own{Client: true})
			p.Provider(`address = var.address`, `ready_timeout = "1s"`)
			if update {
				p.Apply()
				p.Remove("runs")
				p.Edit(`rev = "1"`, `rev = "2"`)
			}
			var registered atomic.Bool
			p.Proxy.Inject(func(w http.ResponseWriter, r *http.Request, nomad http.Handler) {
				switch {
				case registered.Load():
					devnomad.Page(http.StatusBadGateway)(w, r, nomad)
				case r.Method == http.MethodPut && r.URL.Path == "/v1/jobs":
					registered.Store(true)
					devnomad.ResetAfter(w, r, nomad)
				default:
					nomad.ServeHTTP(w, r)
				}
			})
			p.ApplyFails().Has("not reachable")
			p.Proxy.Inject(nil)
			awaitEnd(p)
			collect(p)
			p.ApplyFails().Has("The job's outcome is not known")
			if !update {
				p.Run("untaint", acctest.ThisJob)
			}
			p.Edit("wait_for_completion = true", "wait_for_completion = false")
			p.Apply()
			p.PlanNothing()
			acctest.Equal(t, "the runs", p.Read("runs"), oneRun)
		})
	}
}
