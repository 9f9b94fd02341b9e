package governance_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
)

func TestMain(m *testing.M) { acctest.Main(m) }

const (
	thisQuota = "nomad_quota_specification.this"
	both      = `
		resource "nomad_quota_specification" "this" {
		  name = "team"
		  limits {
		    region = "global"
		    region_limit {
		      cpu   = 2400
		      cores = 0
		      devices {
		        name  = "nvidia/gpu"
		        count = 2
		      }
		      storage { variables_mb = 10 }
		      node_pools {
		        node_pool = "batch"
		        memory_mb = -1
		        storage {}
		      }
		    }
		  }
		  limits {
		    region = "eu"
		    region_limit {}
		  }
		}
		resource "nomad_sentinel_policy" "this" {
		  name              = "rules"
		  scope             = "submit-job"
		  enforcement_level = "advisory"
		  policy            = "\nmain = rule { true }\n"
		}`
)

func enterpriseProject(t *testing.T, enterprise *devnomad.Enterprise) *acctest.Project {
	t.Helper()
	p := acctest.NewProject(t, acctest.Own{}, both)
	p.Nomad.Enterprise = enterprise
	return p
}

func TestAccQuota_EachLimitArrivesAndItsChangeShows(t *testing.T) {
	p := enterpriseProject(t, &devnomad.Enterprise{})
	p.Apply().Lacks("has not stored")
	p.PlanNothing()
	quotas := p.EnterpriseAPI().Quotas()
	live := acctest.Answer(quotas.Info("team", nil))(t)
	slices.SortFunc(live.Limits, func(a, b *api.QuotaLimit) int { return strings.Compare(b.Region, a.Region) })
	limit := live.Limits[0].RegionLimit
	acctest.Equal(t, "the limits",
		fmt.Sprint(*limit.CPU, *limit.MemoryMB, *limit.Devices[0].Count, *limit.Storage, limit.NodePools[0].NodePool,
			*limit.NodePools[0].MemoryMB),
		"2400 0 2 {10 0}batch-1")

	limit.NodePools[0].MemoryMB = new(5)
	_, err := quotas.Register(live, nil)
	acctest.Check(t, err)
	p.Plan().Does("update", thisQuota).Apply()
	p.Edit(`"\nmain = rule { true }\n"`, `"main = rule { true }"`)
	p.PlanNothing()

	p.Edit(`"eu"`, `"global"`)
	p.Fail("plan").Has(`"global" has two limits blocks`)
}

func TestAccQuota_DestroySaysWhichNamespacesLoseIt(t *testing.T) {
	p := enterpriseProject(t, &devnomad.Enterprise{})
	p.Apply()
	// The community edition cannot store a namespace's quota.
	p.NomadCLI("namespace", "apply", "-description=quota", "theirs")
	p.RewriteAnswers("^GET /v1/namespace", `"Description":"quota"`, `"Description":"kept"`, `"Name":"theirs"`,
		`"Name":"theirs","QUOTA":"team"`, `"Quota":"",`, "")
	p.PlanDuringOutage("-destroy").Has("could not see which")
	saved := p.Plan("-destroy")
	saved.Has("Namespaces will lose their quota", `["theirs"]`)
	saved.Apply().Has("Namespaces have lost their quota", `["theirs"]`)
	acctest.Equal(t, "the namespace as it was sent back", acctest.Answer(p.Nomad.API.Namespaces().Info("theirs", nil))(t).Description,
		"kept")
}

func TestAccEnterprise_NotFoundWithoutHeadersIsConfirmedByTheList(t *testing.T) {
	p := enterpriseProject(t, &devnomad.Enterprise{BareNotFound: true})
	p.Apply()
	// This one comes from a proxy, and must not take the two out of the state.
	p.Proxy.Inject(devnomad.Fault(func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		http.NotFound(w,
			r)
	}).On("/(team|rules)$"))
	p.Plan().Has(acctest.UnreachableWarning, "0 to add")
	p.Proxy.Inject(nil)
	p.Destroy()
	acctest.Equal(t, "quotas", len(acctest.Answer(p.EnterpriseAPI().Quotas().List(nil))(t)), 0)
}

func TestAccEnterprise_CommunityEditionGetsAnErrorThatSaysSo(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, both)
	saved := p.Plan()
	saved.Has("Warning: This needs Nomad Enterprise")
	failed := saved.ApplyFails()
	acctest.Equal(t, "errors", strings.Count(failed.Flat, "Error: This needs Nomad Enterprise"), 2)
	p.Write("main.tf", "")
	p.PlanNothing()
}

func TestAccQuota_EditKeepsTheLimitsThatAreNotModelled(t *testing.T) {
	p := enterpriseProject(t, &devnomad.Enterprise{})
	p.Apply()
	quotas := p.EnterpriseAPI().Quotas()
	global := func(q *api.QuotaSpec) *api.QuotaResources {
		return q.Limits[slices.IndexFunc(q.Limits, func(l *api.QuotaLimit) bool { return l.Region == "global" })].RegionLimit
	}
	live := acctest.Answer(quotas.Info("team", nil))(t)
	global(live).SecretsMB, global(live).NUMA = new(7), &api.NUMAResource{Affinity: "prefer"}
	_, err := quotas.Register(live, nil)
	acctest.Check(t, err)

	p.Edit("2400", "3000")
	p.Edit("storage { variables_mb = 10 }", "")
	p.Apply()
	limit := global(acctest.Answer(quotas.Info("team", nil))(t))
	acctest.Equal(t, "the limits", fmt.Sprintln(*limit.CPU, *limit.SecretsMB, limit.NUMA.Affinity, limit.Storage), "3000 7 prefer <nil>\n")
	p.PlanNothing()
}

func TestAccQuota_NamespaceThatHasOneCanBeDestroyed(t *testing.T) {
	p := enterpriseProject(t, &devnomad.Enterprise{})
	p.Write("namespace.tf", `
		resource "nomad_namespace" "this" {
		  name  = "shop"
		  quota = nomad_quota_specification.this.name
		}`)
	p.Apply()
	p.PlanNothing()
	p.Destroy()
	acctest.Equal(t, "namespaces", len(acctest.Answer(p.Nomad.API.Namespaces().List(nil))(t)), 1)

	p.Write("namespace.tf", `
		resource "nomad_namespace" "this" {
		  name = "shop"
		  node_pool_config {
		    allowed = ["a"]
		    denied  = ["b"]
		  }
		}`)
	p.Fail("plan").Has("node_pool_config has both allowed and denied")
}
