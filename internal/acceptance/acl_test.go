package acceptance

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/manual"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tfcli"
)

// tokenFor makes a token that has these capabilities in the project's namespace, and nothing else.
func tokenFor(p *acctest.Project, capabilities ...string) string {
	p.T.Helper()
	return p.Token(fmt.Sprintf(`namespace %q { capabilities = ["%s"] }`, p.Namespace, strings.Join(capabilities, `", "`)))
}

func inOwnNamespace(p *acctest.Project) {
	p.T.Helper()
	p.Namespace = p.ID
	p.CreateNamespace(p.Namespace)
	p.WithArguments("namespace = var.id")
}

func TestAccACL_WholeLifeOnATokenLimitedToOneNamespace(t *testing.T) {
	p := acctest.NewProject(t, acctest.Guarded, acctest.WatchedJob+`
		resource "nomad_endpoint" "ready" {}
		data "nomad_job_count" "this" {
		  job_id    = var.id
		  namespace = var.id
		}`)
	inOwnNamespace(p)
	p.WithArguments("purge_on_destroy = true\non_healthy_canaries = \"promote\"")
	p.Edit("max_parallel     = 1", "canary = 1")
	page := manual.Pages[manual.Resources]["nomad_job"]
	applier := tokenWith(p, page.Apply, p.Namespace, "")
	p.UseToken(applier)
	p.Apply()
	p.Edit(`rev = "1"`, `rev = "2"`)

	p.UseToken(tokenFor(p, "read-job"))
	p.Plan().Does("update", acctest.ThisJob).Has("The jobspec was not checked")
	p.UseToken(tokenWith(p, page.Use, p.Namespace, ""))
	saved := p.Plan().Does("update", acctest.ThisJob)
	saved.Lacks("Warning: The jobspec")

	p.UseToken(applier)
	saved.Apply()
	p.WantMeta("rev", "2")
	p.Run("state", "rm", acctest.ThisJob)
	p.Run("import", acctest.ThisJob, p.ID+"@"+p.ID)
	p.Apply()
	p.WantVersion(1)
	p.Destroy()
	p.WantStatus("missing")
}

func TestAccACL_EachTypeWorksWithThePoliciesOfItsPage(t *testing.T) {
	t.Parallel()
	pages := manual.Pages[manual.Resources]
	for _, name := range acctest.Matrix(t, slices.Sorted(maps.Keys(pages)), "nomad_variable", "nomad_csi_volume") {
		page := pages[name]
		// Jobs have the test above, and the stand-in for Nomad Enterprise checks no token.
		if !page.Use.IsPolicy() || name == "nomad_job" || name == "nomad_quota_specification" {
			continue
		}
		t.Run(name, func(t *testing.T) {
			c := conformanceCases[name]
			c.agent.ACL = true
			p := acctest.NewProject(t, c.agent, c.config(name, "this"))
			subject{Project: p, conformanceCase: c}.prepareCluster()
			namespace := "default"
			if name == "nomad_namespace" {
				namespace = "subject"
			}
			planner, applier := tokenWith(p, page.Use, namespace, "subject"), tokenWith(p, page.Apply, namespace, "subject")
			p.UseToken(applier)
			p.Apply()
			p.Edit(`"one"`, `"two"`)
			p.UseToken(planner)
			saved := p.Plan().Does("update", name+".this")
			if c.live != nil {
				saved.ApplyFails().Has("Permission denied by Nomad")
			}
			p.UseToken(applier)
			p.Apply()
			p.Destroy()
		})
	}
	t.Run("ephemeral resources", func(t *testing.T) {
		p, _ := ephemeralProject(t)
		openedOnly, _, _ := strings.Cut(everyEphemeral, `resource "nomad_variable" "copy"`)
		p.Write("main.tf", openedOnly)
		pages := manual.Pages[manual.EphemeralResources]
		secret := tokenWith(p, pages["nomad_node_intro_token"].Use+"\n"+pages["nomad_variable"].Use, "default", "source")
		p.UseToken(secret)
		p.Set("accessor", p.TokenOf(secret).AccessorID)
		p.Apply()
		p.PlanNothing()
	})
}

func TestAccACL_RefusalNamesNamespaceAndCapability(t *testing.T) {
	p := acctest.NewProject(t, acctest.Guarded, acctest.PlainJob)
	inOwnNamespace(p)
	where := fmt.Sprintf("in namespace %q", p.Namespace)
	reader := tokenFor(p, "read-job", "parse-job")
	p.UseToken(reader)
	p.ApplyFails().Has("Permission denied by Nomad", "submit-job "+where).Lacks(reader)

	p.Edit("count = 1", "count = -1")
	p.Fail("plan").Has("negative")
	p.Edit("count = -1", "count = 1")

	p.UseToken(tokenFor(p, "read-job", "submit-job"))
	p.Apply()
	p.UseToken(tokenFor(p, "list-jobs"))
	p.Fail("plan").Has("read-job " + where)
	p.UseToken(reader)
	p.Fail(tfcli.Destroy...).Has("submit-job " + where)
	acctest.Equal(t, "in state", p.InState(acctest.ThisJob), true)
}

func TestAccACL_AnotherTokenMakesNoVersion(t *testing.T) {
	p := acctest.NewProject(t, acctest.Guarded, acctest.PlainJob)
	inOwnNamespace(p)
	p.UseToken(tokenFor(p, "read-job", "submit-job"))
	p.Apply()
	p.UseToken(tokenFor(p, "read-job", "submit-job"))
	p.Edit(`rev = "1"`, `rev = lower("1")`)
	p.Apply()
	p.WantVersion(0)
}

// loginMethod sets up an auth method whose tokens live for ttl, and gives the provider's block for it.
func loginMethod(p *acctest.Project, ttl time.Duration) string {
	p.T.Helper()
	issuer := acctest.NewIssuer(p.T)
	_, _, err := p.Nomad.API.ACLAuthMethods().Create(&api.ACLAuthMethod{
		Name: p.ID, Type: api.ACLAuthMethodTypeJWT, TokenLocality: api.ACLAuthMethodTokenLocalityLocal, MaxTokenTTL: ttl,
		Config: &api.ACLAuthMethodConfig{JWTValidationPubKeys: []string{issuer.PublicKey}},
	}, nil)
	acctest.Check(p.T, err)
	_, _, err = p.Nomad.API.ACLBindingRules().Create(&api.ACLBindingRule{AuthMethod: p.ID, BindType: api.ACLBindingRuleBindTypeManagement},
		nil)
	acctest.Check(p.T, err)
	return fmt.Sprintf("auth_jwt {\nauth_method = %q\nlogin_token = %q\n}", p.ID, issuer.JWT)
}

func TestAccACL_JWTLogsInOnceAtFirstUse(t *testing.T) {
	p := acctest.NewProject(t, acctest.Guarded, `resource "nomad_endpoint" "ready" {}`)
	login := loginMethod(p, time.Hour)
	p.Provider(`address = var.address`, login)
	p.Plan()
	p.WantNoRequests(acctest.AnyRequest)

	p.Write("main.tf", acctest.ManyJobs)
	p.Plan()
	acctest.Equal(t, "logins", len(p.Requests("/acl/login")), 1)

	p.Provider(`address = var.address`, strings.Replace(login, `login_token = "`, `login_token = "x`, 1))
	p.Fail("plan").Has("Permission denied by Nomad", "the login with auth method").Lacks("eyJ")
}

func TestAccACL_JWTLogsInAgainWhenItsTokenEnds(t *testing.T) {
	t.Parallel()
	for name, ttl := range map[string]time.Duration{"expired": 2 * time.Second, "revoked": time.Hour} {
		t.Run(name, func(t *testing.T) {
			p := acctest.NewProject(t, acctest.Guarded, acctest.WatchedJob)
			p.Edit(`min_healthy_time = "1s"`, `min_healthy_time = "5s"`)
			p.Provider(`address = var.address`, loginMethod(p, ttl))
			saved := p.Plan()
			p.Proxy.Requests()
			if name == "revoked" {
				p.JustBefore("/deployments", func() {
					tokens, _, _ := p.Nomad.API.ACLTokens().List(nil)
					for _, token := range tokens {
						if strings.Contains(token.Name, p.ID) {
							_, _ = p.Nomad.API.ACLTokens().Delete(token.AccessorID, nil)
						}
					}
				})
			}
			saved.Apply()
			if logins := len(p.Requests("/acl/login")); logins < 2 {
				t.Errorf("there were %d logins", logins)
			}
		})
	}
}

func TestAccACL_EndpointAcceptsAWorkloadIdentity(t *testing.T) {
	p := acctest.NewProject(t, acctest.Guarded, `resource "nomad_endpoint" "ready" {}`)
	p.Provider(`address = var.address`, `ready_timeout = "1s"`)
	identity := p.WorkloadIdentity()
	for _, bad := range []string{identity[:len(identity)-8] + "AAAAAAAA", "hunter2", exampleID} {
		p.UseToken(bad)
		p.ApplyFails().Has("Permission denied by Nomad").Lacks(bad)
	}
	p.UseToken(identity)
	p.Apply()
	p.PlanNothing()
}

func TestAccACL_AuthMethodThatIsMissingWarnsAtPlanAndFailsTheApply(t *testing.T) {
	p := acctest.NewProject(t, acctest.Guarded, acctest.PlainJob)
	login := loginMethod(p, time.Hour)
	p.Provider(`address = var.address`, login)
	p.Apply()

	misspelt := strings.Replace(login, p.ID, "misspelt", 1)
	p.Provider(`address = var.address`, `forget_unreachable_on_destroy = true`, misspelt)
	saved := p.Plan()
	saved.Has("The auth method does not exist yet", `"misspelt"`)
	saved.ApplyFails().Has("Permission denied by Nomad", `"misspelt"`)
	p.Fail(tfcli.Destroy...)
	acctest.Equal(t, "in state", p.InState(acctest.ThisJob), true)

	p.Provider(`address = var.address`, `on_unreachable = "error"`, misspelt)
	p.Fail("plan").Has("Permission denied by Nomad")
}
