package acceptance

import (
	"fmt"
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

// A subject is one resource of a type, on a cluster of its own.
type subject struct {
	*acctest.Project
	conformanceCase
	typeName, address string
}

func newServer() tfprotov6.ProviderServer { return provider.NewServer("test") }

func (c conformanceCase) config(typeName, name string) string {
	return fmt.Sprintf("resource %q %q {\n%s\n}\n", typeName, name, c.arguments)
}

// forEachType runs the scenario on each registered type that it applies to.
func forEachType(t *testing.T, applies func(conformanceCase) bool, scenario func(s subject)) {
	t.Helper()
	t.Parallel()
	metadata, err := newServer().GetMetadata(t.Context(), &tfprotov6.GetMetadataRequest{})
	acctest.Check(t, err)
	for _, registered := range metadata.Resources {
		name := registered.TypeName
		c, ok := conformanceCases[name]
		if !ok {
			t.Errorf("%s has no conformance case", name)
		} else if applies(c) {
			t.Run(name, func(t *testing.T) {
				s := subject{acctest.NewProject(t, c.agent, c.config(name, "this")), c, name, name + ".this"}
				s.UseToken(devnomad.RootToken)
				s.prepareCluster()
				scenario(s)
			})
		}
	}
}

func (s subject) prepareCluster() {
	s.Write("node.tf", fmt.Sprintf("locals { node = %q }\n", s.Nomad.NodeID))
	if s.prepare != nil {
		s.prepare(s.Project)
	}
}

func (s subject) ReplaceCluster() {
	s.Project.ReplaceCluster()
	s.prepareCluster()
}

// another is a second state with this configuration, on the same cluster.
func (s subject) another(config string) *acctest.Project {
	p := acctest.ProjectOn(s.T, s.Nomad, config)
	p.UseToken(devnomad.RootToken)
	p.Write("node.tf", s.Read("node.tf"))
	return p
}

func everyType(conformanceCase) bool { return true }

// want checks what Nomad holds. No word means nothing.
func (s subject) want(words ...string) {
	s.T.Helper()
	if s.live != nil {
		acctest.Equal(s.T, "in Nomad", strings.Join(s.live(s.Project), " "), strings.Join(words, " "))
	}
}

func (s subject) wantDestroyed(last string) {
	s.T.Helper()
	if s.builtIn {
		s.want(last)
	} else {
		s.want()
	}
}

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
	forEachType(t, everyType, func(s subject) {
		s.Provider(`address = var.address`, fmt.Sprintf("secret_id = %q", devnomad.RootToken))
		one := s.Read("givens.tf") + s.Read("node.tf") + s.Read("provider.tf") + s.Read("main.tf")
		two := strings.ReplaceAll(one, `"one"`, `"two"`)
		step := func(config, word string, action plancheck.ResourceActionType) resource.TestStep {
			return resource.TestStep{
				Config: config, Check: func(*terraform.State) error { s.want(word); return nil },
				ConfigPlanChecks: resource.ConfigPlanChecks{PreApply: []plancheck.PlanCheck{plancheck.ExpectResourceAction(s.address, action)}},
			}
		}
		steps := []resource.TestStep{
			step(one, "one", plancheck.ResourceActionCreate),
			step(two, "two", plancheck.ResourceActionUpdate),
			{
				// The state that this compares with has had no refresh to empty its changes.
				ResourceName: s.address, ImportState: true, ImportStateVerify: true, ImportStateVerifyIgnore: append(s.notImported, "changes"),
				ImportStateIdFunc: func(*terraform.State) (string, error) { return s.importID(s.Project), nil },
			},
		}
		if s.ImportsByIdentity() {
			steps = append(steps, resource.TestStep{
				ResourceName: s.address, ImportState: true, ImportStateKind: resource.ImportBlockWithResourceIdentity, ExpectNonEmptyPlan: s.live == nil || s.holdsSecret,
			})
		}
		if s.write != nil {
			drift := step(two, "two", plancheck.ResourceActionUpdate)
			drift.PreConfig = func() { s.write(s.Project, outside) }
			steps = append(steps, drift)
		}
		acctest.RunSteps(s.T, newServer, resource.TestCase{Steps: steps, CheckDestroy: func(*terraform.State) error { s.wantDestroyed("two"); return nil }})
	})
}

// terraform-plugin-testing cannot express the rest: each needs a saved plan, the warnings, or a new process for the apply.

func TestAccConformance_UnknownEndpointOutageAndReplacedCluster(t *testing.T) {
	forEachType(t, everyType, func(s subject) {
		s.ProviderFromResource()
		saved := s.Plan().Does("create", s.address)
		s.WantNoRequests(acctest.AnyRequest)
		saved.Apply()
		s.want("one")

		s.Proxy.Requests()
		s.Plan("-replace=terraform_data.cluster").Does("update", s.address).Apply()
		s.PlanDuringOutage().Does("update", s.address).Apply().Lacks("outside Terraform")
		s.WantNoRequests("^(PUT|POST|DELETE)")
		s.PlanNothing()

		s.Edit(`"one"`, `"two"`)
		s.PlanDuringOutage().Apply()
		s.want("two")

		s.ReplaceCluster()
		if saved := s.PlanDuringOutage(); s.assigned {
			saved.ApplyFails().Has("is gone", "Plan again")
			s.want()
			s.Apply()
		} else {
			saved.Apply()
		}
		s.want("two")
		s.PlanNothing()

		s.ReplaceCluster()
		s.Apply("-replace=terraform_data.cluster")
		s.want("two")
		s.PlanNothing()

		s.PlanDuringOutage("-destroy").Apply()
		s.wantDestroyed("two")
	})
}

func TestAccConformance_LostAnswerToEachWrite(t *testing.T) {
	for name, fault := range map[string]devnomad.Fault{"before Nomad": devnomad.ResetBefore, "after Nomad": devnomad.ResetAfter} {
		t.Run(name, func(t *testing.T) {
			forEachType(t, everyType, func(s subject) {
				losing := func(writes bool, run func()) {
					s.Proxy.Inject(fault.OncePerRequest().On("^(PUT|POST|DELETE)"))
					s.Proxy.Requests()
					run()
					acctest.Equal(s.T, "some write was hit", len(s.Requests("^(PUT|POST|DELETE)")) > 0, writes)
				}
				losing(s.live != nil || s.assigned, func() { s.Apply().Lacks("taken over", "could not be read back") })
				s.want("one")
				s.Edit(`"one"`, `"two"`)
				losing(s.live != nil, func() { s.Apply().Lacks("could not be read back") })
				s.want("two")
				s.PlanNothing()
				losing(s.live != nil && !s.builtIn, func() { s.Destroy() })
				s.wantDestroyed("two")
			})
		})
	}
}
