package acceptance

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tfcli"
)

// tokenFor makes a token that has these capabilities in the project's namespace, and nothing else.
func (p *project) tokenFor(capabilities ...string) string {
	p.t.Helper()
	return p.token(fmt.Sprintf(`namespace %q { capabilities = ["%s"] }`, p.namespace, strings.Join(capabilities, `", "`)))
}

func (p *project) inOwnNamespace() {
	p.t.Helper()
	p.namespace = p.id
	p.createNamespace(p.namespace)
	p.withArguments("namespace = var.id")
}

// These are the smallest policies that the guide on connecting gives.
func TestAccACL_WholeLifeOnATokenLimitedToOneNamespace(t *testing.T) {
	p := newProject(t, guarded, watchedJob+`
		resource "nomad_endpoint" "ready" {}
		data "nomad_job_count" "this" {
		  job_id    = var.id
		  namespace = var.id
		}`)
	p.inOwnNamespace()
	p.withArguments("purge_on_destroy = true\non_healthy_canaries = \"promote\"")
	p.edit("max_parallel     = 1", "canary = 1")
	applier := p.tokenFor("read-job", "submit-job")
	p.useToken(applier)
	p.apply()
	p.edit(`rev = "1"`, `rev = "2"`)

	p.useToken(p.tokenFor("read-job"))
	p.plan().does("update", this).has("The jobspec was not checked")
	p.useToken(p.tokenFor("read-job", "parse-job"))
	saved := p.plan().does("update", this)
	saved.lacks("Warning: The jobspec")

	p.useToken(applier)
	saved.apply()
	p.wantMeta("rev", "2")
	p.run("state", "rm", this)
	p.run("import", this, p.id+"@"+p.id)
	p.apply()
	p.wantVersion(1)
	p.destroy()
	p.wantStatus("missing")
}

func TestAccACL_RefusalNamesNamespaceAndCapability(t *testing.T) {
	p := newProject(t, guarded, plainJob)
	p.inOwnNamespace()
	where := fmt.Sprintf("in namespace %q", p.namespace)
	reader := p.tokenFor("read-job", "parse-job")
	p.useToken(reader)
	p.applyFails().has("Permission denied by Nomad", "submit-job "+where).lacks(reader)

	p.edit("count = 1", "count = -1")
	p.fail("plan").has("negative")
	p.edit("count = -1", "count = 1")

	p.useToken(p.tokenFor("read-job", "submit-job"))
	p.apply()
	p.useToken(p.tokenFor("list-jobs"))
	p.fail("plan").has("read-job " + where)
	p.useToken(reader)
	p.fail(tfcli.Destroy...).has("submit-job " + where)
	equal(t, "in state", p.inState(this), true)
}

func TestAccACL_AnotherTokenMakesNoVersion(t *testing.T) {
	p := newProject(t, guarded, plainJob)
	p.inOwnNamespace()
	p.useToken(p.tokenFor("read-job", "submit-job"))
	p.apply()
	p.useToken(p.tokenFor("read-job", "submit-job"))
	p.edit(`rev = "1"`, `rev = lower("1")`)
	p.apply()
	p.wantVersion(0)
}

// loginMethod sets up an auth method whose tokens live for ttl, and gives the provider's block for it.
func (p *project) loginMethod(ttl time.Duration) string {
	p.t.Helper()
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	check(p.t, err)
	public, err := x509.MarshalPKIXPublicKey(key.Public())
	check(p.t, err)
	_, _, err = p.nomad.API.ACLAuthMethods().Create(&api.ACLAuthMethod{
		Name: p.id, Type: api.ACLAuthMethodTypeJWT, TokenLocality: api.ACLAuthMethodTokenLocalityLocal, MaxTokenTTL: ttl,
		Config: &api.ACLAuthMethodConfig{JWTValidationPubKeys: []string{string(pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: public}))}},
	}, nil)
	check(p.t, err)
	_, _, err = p.nomad.API.ACLBindingRules().Create(&api.ACLBindingRule{AuthMethod: p.id, BindType: api.ACLBindingRuleBindTypeManagement}, nil)
	check(p.t, err)
	signed, err := jwt.NewWithClaims(jwt.SigningMethodRS256, jwt.RegisteredClaims{
		Subject: "ci", IssuedAt: jwt.NewNumericDate(time.Now()), ExpiresAt: jwt.NewNumericDate(time.Now().Add(time.Hour)),
	}).SignedString(key)
	check(p.t, err)
	return fmt.Sprintf("auth_jwt {\nauth_method = %q\nlogin_token = %q\n}", p.id, signed)
}

func TestAccACL_JWTLogsInOnceAtFirstUse(t *testing.T) {
	p := newProject(t, guarded, `resource "nomad_endpoint" "ready" {}`)
	login := p.loginMethod(time.Hour)
	p.provider(`address = var.address`, login)
	p.plan()
	p.wantNoRequests(anyRequest)

	p.write("main.tf", manyJobs)
	p.plan()
	equal(t, "logins", len(p.requests("/acl/login")), 1)

	p.provider(`address = var.address`, strings.Replace(login, `login_token = "`, `login_token = "x`, 1))
	p.fail("plan").has("Permission denied by Nomad", "the login with auth method").lacks("eyJ")
}

func TestAccACL_JWTLogsInAgainWhenItsTokenEnds(t *testing.T) {
	t.Parallel()
	for name, ttl := range map[string]time.Duration{"expired": 2 * time.Second, "revoked": time.Hour} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, guarded, watchedJob)
			p.edit(`min_healthy_time = "1s"`, `min_healthy_time = "5s"`)
			p.provider(`address = var.address`, p.loginMethod(ttl))
			saved := p.plan()
			p.proxy.Requests()
			if name == "revoked" {
				p.justBefore("/deployments", func() {
					tokens, _, _ := p.nomad.API.ACLTokens().List(nil)
					for _, token := range tokens {
						if strings.Contains(token.Name, p.id) {
							_, _ = p.nomad.API.ACLTokens().Delete(token.AccessorID, nil)
						}
					}
				})
			}
			saved.apply()
			if logins := len(p.requests("/acl/login")); logins < 2 {
				t.Errorf("there were %d logins", logins)
			}
		})
	}
}
