package acceptance

import (
	"net/http"
	"strings"
	"testing"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
)

// afterTheTrouble lets the jobs be refreshed only once this resource has been given up on, and be destroyed before or after it.
func afterTheTrouble(address string) string {
	return strings.Replace(acctest.ManyJobs, "count   = 40", "count = 12\ndepends_on = ["+address+"]", 1)
}

func wantHealthyJobsStopped(p *acctest.Project) {
	p.T.Helper()
	for _, stub := range acctest.Answer(p.Nomad.API.Jobs().List(nil))(p.T) {
		acctest.Equal(p.T, stub.ID+" is stopped", stub.Stop, true)
	}
}

func TestAccFaults_RouteThatFailsAffectsNothingElse(t *testing.T) {
	p := acctest.NewProject(t, acctest.Own{}, afterTheTrouble("nomad_variable.this")+`
		resource "nomad_variable" "this" {
		  count = 2
		  path  = "v${count.index}"
		  items = { a = "b" }
		}`)
	p.Provider(`address = var.address`, `ready_timeout = "1s"`, `forget_unreachable_on_destroy = true`)
	p.Apply()

	p.Proxy.Inject(devnomad.Page(http.StatusBadGateway).On(`/v1/var/v0`))
	p.Plan("-parallelism=1").Has("route /v1/var", "0 to add, 1 to change, 0 to destroy")

	p.Proxy.Inject(devnomad.Page(http.StatusBadGateway).On(`/v1/var`))
	p.Edit("depends_on = [nomad_variable.this]", "")
	p.Edit("count = 2", "count = 2\ndepends_on = [nomad_job.many]")
	p.Apply("-refresh=false")
	p.Destroy().Has("Removed from state without reaching Nomad", "route /v1/var")
	wantHealthyJobsStopped(p)
}

func TestAccFaults_DeadRegionAffectsNoOther(t *testing.T) {
	t.Parallel()
	east := acctest.Own{Region: "east"}.Get(t)
	west := acctest.Own{Region: "west", Join: east}.Get(t)
	remote := strings.Replace(acctest.PlainJob, `meta {`, "region = \"west\"\nmeta {", 1)
	p := acctest.ProjectOn(t, east, remote+afterTheTrouble(acctest.ThisJob))
	p.Provider(`address = var.address`, `ready_timeout = "1s"`, `forget_unreachable_on_destroy = true`)
	p.Until("the regions have met", func() bool {
		_, _, err := east.API.Jobs().List(&api.QueryOptions{Region: "west"})
		return err == nil
	})
	p.Apply()

	west.Kill()
	p.Plan().Does("update", acctest.ThisJob).Has(`region "west"`, "0 to add, 1 to change, 0 to destroy")
	// Once the servers have noticed, they no longer know the region.
	p.Proxy.Inject(devnomad.Fault(func(w http.ResponseWriter, r *http.Request, nomad http.Handler) {
		r.URL.RawQuery = strings.ReplaceAll(r.URL.RawQuery, "region=west", "region=unheard-of")
		nomad.ServeHTTP(w, r)
	}))
	p.Plan().Has(`no path to region "west"`, "0 to add, 1 to change, 0 to destroy")
	p.Destroy().Has("Removed from state without reaching Nomad", `region "west"`)
	wantHealthyJobsStopped(p)
}
