package acceptance

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
)

const securedCluster = "secured-cluster"

var newSecuredCluster = acctest.Own{Client: true, ACL: true, Unbootstrapped: true}

// securedExample also has a job under a second provider configuration, which logs in through what the example sets up.
func securedExample(t *testing.T) *acctest.Project {
	t.Helper()
	p := exampleProject(t, newSecuredCluster, securedCluster)
	issuer := acctest.NewIssuer(t)
	p.Set("nomad_address", p.Proxy.Address)
	p.Set("bootstrap_token", devnomad.RootToken)
	p.Set("ci_public_key", issuer.PublicKey)
	p.Set("database_password", "hunter2")
	p.Write("ci.tf", fmt.Sprintf(`
		provider "nomad" {
		  alias   = "ci"
		  address = terraform_data.cluster.output
		  auth_jwt {
		    auth_method = nomad_acl_binding_rule.ci.auth_method
		    login_token = %q
		  }
		}
		resource "nomad_job" "by_ci" {
		  provider  = nomad.ci
		  namespace = nomad_namespace.shop.name
		  jobspec   = "job \"by-ci\" {\n group \"g\" {\n count = 0\n ${local.task} }\n }"
		}`, issuer.JWT))
	p.ID, p.Namespace = "web", "shop"
	return p
}

func wantSecuredCluster(p *acctest.Project) {
	p.T.Helper()
	acctest.Equal(p.T, "what the task read", p.TaskFile("server/local/database.conf"), "password=hunter2")
	acctest.Equal(p.T, "the job of the login", p.Status("shop", "by-ci"), "running")

	acctest.Equal(p.T, "the ACL objects", aclObjects(p), "3 policies, 1 roles, 1 methods, 1 rules, tokens [dashboard on call]")
	for address, name := range map[string]string{
		"nomad_acl_token.dashboard": "dashboard", "nomad_acl_token.on_call": "on call", "nomad_acl_bootstrap.this": "Bootstrap Token",
	} {
		live := p.TokenOf(p.Attribute(address, "secret_id"))
		acctest.Equal(p.T, "Nomad accepts the secret of "+address, live != nil, true)
		acctest.Equal(p.T, address, live.Name+live.AccessorID, name+p.Attribute(address, "accessor_id"))
	}
	p.PlanNothing()
}

// aclObjects leaves out the tokens of logins, which expire by themselves.
func aclObjects(p *acctest.Project) string {
	p.T.Helper()
	var tokens []string
	for _, token := range p.ClientTokens() {
		if !strings.HasPrefix(token.Name, "JWT-") {
			tokens = append(tokens, token.Name)
		}
	}
	slices.Sort(tokens)
	return fmt.Sprintf("%d policies, %d roles, %d methods, %d rules, tokens %v",
		len(acctest.Answer(p.Nomad.API.ACLPolicies().List(nil))(p.T)),
		len(p.Roles()), len(acctest.Answer(p.Nomad.API.ACLAuthMethods().List(nil))(p.T)), len(p.BindingRules()), tokens)
}

func TestAccSecuredCluster_OneApplyFillsItAndOneDestroyEmptiesIt(t *testing.T) {
	p := securedExample(t)
	saved := p.Plan()
	p.WantNoRequests(acctest.AnyRequest)
	saved.Apply()
	wantSecuredCluster(p)

	before := p.Attribute("nomad_acl_token.dashboard", "secret_id")
	saved = p.PlanDuringOutage()
	saved.Lacks("Changes to Outputs")
	saved.Apply()
	p.Apply("-replace=terraform_data.cluster")
	acctest.Equal(t, "the secret", p.Attribute("nomad_acl_token.dashboard", "secret_id"), before)

	p.Destroy().Lacks("Left in place")
	acctest.Equal(t, "the ACL objects", aclObjects(p), "0 policies, 0 roles, 0 methods, 0 rules, tokens []")
	acctest.Equal(t, "namespaces", len(acctest.Answer(p.Nomad.API.Namespaces().List(&api.QueryOptions{}))(t)), 1)
	acctest.Equal(t, "resources in state", len(p.State()), 0)
	acctest.Equal(t, "the bootstrap token stays", p.TokenOf(devnomad.RootToken) != nil, true)
}

func TestAccSecuredCluster_OneApplyRefillsAReplacedOne(t *testing.T) {
	p := securedExample(t)
	// The address is known, and the cluster answers, from the first plan on.
	p.Apply("-target=terraform_data.cluster")
	p.Apply().Has("The auth method does not exist yet")
	wantSecuredCluster(p)

	p.ReplaceClusterWith(newSecuredCluster)
	p.Proxy.Requests()
	saved := p.Plan().Does("update", "nomad_acl_bootstrap.this")
	saved.Has("it will be bootstrapped at apply")
	p.WantNoRequests("^(PUT|POST|DELETE) /v1/acl/(boot|token|policy|role)")
	saved.Apply()
	wantSecuredCluster(p)

	p.ReplaceClusterWith(newSecuredCluster)
	p.Apply("-replace=terraform_data.cluster")
	wantSecuredCluster(p)
}
