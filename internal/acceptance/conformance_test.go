package acceptance

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"
	"github.com/hashicorp/terraform-plugin-testing/terraform"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/provider"
)

// outside is the word that someone other than Terraform writes.
const outside = "outside"

const writes = "^(PUT|POST|DELETE)"

func newServer() tfprotov6.ProviderServer { return provider.NewServer("test") }

func TestConformance_EveryResourceTypeHasACaseAndAnIdentity(t *testing.T) {
	schemas, err := newServer().GetProviderSchema(t.Context(), &tfprotov6.GetProviderSchemaRequest{})
	acctest.Check(t, err)
	identities, err := newServer().GetResourceIdentitySchemas(t.Context(), &tfprotov6.GetResourceIdentitySchemasRequest{})
	acctest.Check(t, err)
	acctest.Equal(t, "problems in the schemas", len(schemas.Diagnostics)+len(identities.Diagnostics), 0)
	acctest.Equal(t, "cases", len(conformanceCases), len(schemas.ResourceSchemas))
	for name := range schemas.ResourceSchemas {
		if _, ok := conformanceCases[name]; !ok || identities.IdentitySchemas[name] == nil {
			t.Errorf("%s needs both a conformance case and an identity", name)
		}
	}
}

func TestAccConformance_CreateUpdateImportDriftDestroy(t *testing.T) {
	forEachOf(t, typesOfLifeCycle(t), func(s subject) {
		s.Provider(`address = var.address`, fmt.Sprintf("secret_id = %q", devnomad.RootToken))
		one := s.Read("givens.tf") + s.Read("node.tf") + s.Read("provider.tf") + s.Read("main.tf")
		two := strings.ReplaceAll(one, `"one"`, `"two"`)
		step := func(config, word string, action plancheck.ResourceActionType) resource.TestStep {
			return resource.TestStep{
				Config: config, Check: func(*terraform.State) error { s.want(word); return nil },
				ConfigPlanChecks: resource.ConfigPlanChecks{
					PreApply: []plancheck.PlanCheck{plancheck.ExpectResourceAction(s.address, action)},
				},
			}
		}
		steps := []resource.TestStep{
			step(one, "one", plancheck.ResourceActionCreate),
			step(two, "two", plancheck.ResourceActionUpdate),
			{
				// The state that this compares with has had no refresh to empty its changes.
				ResourceName: s.address, ImportState: true, ImportStateVerify: true,
				ImportStateVerifyIgnore: append(s.notImported, "changes"),
				ImportStateIdFunc:       func(*terraform.State) (string, error) { return s.importID(s.Project), nil },
			},
		}
		if s.ImportsByIdentity() {
			steps = append(steps, resource.TestStep{
				ResourceName: s.address, ImportState: true, ImportStateKind: resource.ImportBlockWithResourceIdentity,
				ExpectNonEmptyPlan: s.live == nil || s.holdsSecret || s.importPlansUpdate,
			})
		}
		if s.write != nil {
			drift := step(two, "two", plancheck.ResourceActionUpdate)
			drift.PreConfig = func() { s.write(s.Project, outside) }
			steps = append(steps, drift)
		}
		acctest.RunSteps(s.T, newServer, resource.TestCase{
			Steps: steps, CheckDestroy: func(*terraform.State) error { s.wantDestroyed("two"); return nil },
		})
	})
}

// terraform-plugin-testing cannot express the rest: each needs a saved plan, the warnings, or a new process for the apply.

func TestAccConformance_UnknownEndpointOutageAndReplacedCluster(t *testing.T) {
	forEachFamily(t, everyType, func(f family) {
		f.ProviderFromResource()
		saved := f.planned("create", f.Plan())
		f.WantNoRequests(acctest.AnyRequest)
		saved.Apply()
		f.want("one")

		f.Proxy.Requests()
		f.planned("update", f.Plan("-replace=terraform_data.cluster")).Apply()
		f.planned("update", f.PlanDuringOutage()).Apply().Lacks("outside Terraform")
		f.WantNoRequests(writes)
		f.PlanNothing()

		f.Edit(`"one"`, `"two"`)
		f.PlanDuringOutage().Apply()
		f.want("two")

		f.ReplaceCluster()
		if saved := f.PlanDuringOutage(); f.members[0].assigned {
			refused := saved.ApplyFails().Has("is gone")
			acctest.Equal(f.T, "refusals in\n"+refused.Text, strings.Count(refused.Flat, "Plan again"), len(f.members))
			f.want()
			f.Apply()
		} else {
			saved.Apply()
		}
		f.want("two")
		f.PlanNothing()

		f.ReplaceCluster()
		f.Apply("-replace=terraform_data.cluster")
		f.want("two")
		f.PlanNothing()

		f.PlanDuringOutage("-destroy").Apply()
		f.wantDestroyed("two")
	})
}

func TestAccConformance_LostAnswerToEachWrite(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]devnomad.Fault{"before Nomad": devnomad.ResetBefore, "after Nomad": devnomad.ResetAfter} {
		t.Run(name, func(t *testing.T) {
			forEachFamily(t, everyType, func(f family) {
				losing := func(mustWrite func(subject) bool, run func()) {
					f.Proxy.Inject(fault.OncePerRequest().On(writes))
					f.Proxy.Requests()
					run()
					acctest.Equal(f.T, "some write was hit", len(f.Requests(writes)) > 0, slices.ContainsFunc(f.members, mustWrite))
				}
				losing(func(s subject) bool { return s.live != nil || s.assigned }, func() { f.Apply().Lacks("could not be read back") })
				f.want("one")
				f.Edit(`"one"`, `"two"`)
				losing(func(s subject) bool { return s.live != nil }, func() { f.Apply().Lacks("could not be read back") })
				f.want("two")
				f.PlanNothing()
				losing(func(s subject) bool { return s.live != nil && !s.builtIn }, func() { f.Destroy() })
				f.wantDestroyed("two")
			})
		})
	}
}
