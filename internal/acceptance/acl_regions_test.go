package acceptance

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
)

// inAnotherRegion talks to a region that only has copies of the ACL objects.
func inAnotherRegion(t *testing.T, config string) *acctest.Project {
	t.Helper()
	t.Parallel()
	home := acctest.Own{ACL: true, Region: "home", Authoritative: "home"}.Get(t)
	p := acctest.ProjectOn(t, acctest.Own{ACL: true, Region: "away", Authoritative: "home", Join: home}.Get(t), config)
	p.UseToken(devnomad.RootToken)
	return p
}

const everyACLObject = `
	variable "public_key" {}
	resource "nomad_acl_policy" "this" {
	  count       = 3
	  name        = "team-${count.index}"
	  description = "one"
	  rules_hcl   = "namespace \"default\" { policy = \"write\" }"
	}
	resource "nomad_acl_role" "this" {
	  count       = 3
	  name        = "team-${count.index}"
	  description = "one"
	  policy { name = nomad_acl_policy.this[count.index].name }
	}
	resource "nomad_acl_token" "this" {
	  count  = 3
	  name   = "one"
	  type   = "client"
	  global = count.index > 0
	  role { id = nomad_acl_role.this[count.index].id }
	}
	resource "nomad_acl_auth_method" "this" {
	  name           = "ci"
	  type           = "JWT"
	  token_locality = "global"
	  max_token_ttl  = "1h"
	  config {
	    jwt_validation_pub_keys = [var.public_key]
	    oidc_client_secret      = "one"
	  }
	}
	resource "nomad_acl_binding_rule" "this" {
	  count       = 3
	  description = "one"
	  auth_method = nomad_acl_auth_method.this.name
	  bind_type   = "role"
	  bind_name   = nomad_acl_role.this[count.index].name
	}`

func TestAccRegions_ACLObjectsInOneThatIsNotTheAuthoritativeOne(t *testing.T) {
	t.Parallel()
	for name, loseAnswers := range map[string]bool{"answered": false, "every other answer lost": true} {
		t.Run(name, func(t *testing.T) {
			p := inAnotherRegion(t, everyACLObject)
			p.Set("public_key", acctest.NewIssuer(t).PublicKey)
			if loseAnswers {
				p.Proxy.Inject(devnomad.Fault(devnomad.ResetAfter).OncePerRequest().On("^(PUT|DELETE)"))
			}
			settles := func(out acctest.Output, want string) {
				t.Helper()
				out.Lacks("could not be read back")
				acctest.Equal(t, "the ACL objects", aclObjects(p), want)
			}
			settles(p.Apply(), "3 policies, 3 roles, 1 methods, 3 rules, tokens [one one one]")
			p.PlanNothing()
			p.Edit(`"one"`, `"two"`)
			settles(p.Apply(), "3 policies, 3 roles, 1 methods, 3 rules, tokens [two two two]")
			p.PlanNothing()
			settles(p.Destroy(), "0 policies, 0 roles, 0 methods, 0 rules, tokens []")
		})
	}
}

func TestAccRegions_LoginWithAGlobalTokenWaitsForItsCopy(t *testing.T) {
	p := inAnotherRegion(t, everyACLObject)
	issuer := acctest.NewIssuer(t)
	p.Set("public_key", issuer.PublicKey)
	p.Apply()

	ci := acctest.ProjectOn(t, p.Nomad, acctest.PlainJob)
	ci.Provider(`address = var.address`, fmt.Sprintf("auth_jwt {\nauth_method = \"ci\"\nlogin_token = %q\n}", issuer.JWT))
	ci.Apply()
	ci.Proxy.Requests()
	const plans = 15
	for range plans {
		ci.PlanNothing()
	}
	acctest.Equal(t, "logins", len(ci.Requests("/acl/login")), plans)
}

// stallReplication makes the provider's region deny each ACL object that it reads, or refuse to delete a token,
// as one does that has yet to get it.
func stallReplication(p *acctest.Project) {
	p.Proxy.Inject(func(w http.ResponseWriter, r *http.Request, nomad http.Handler) {
		isToken, isHome := strings.HasPrefix(r.URL.Path, "/v1/acl/token/"), r.URL.Query().Get("region") == "home"
		switch {
		case isHome:
		case isToken && (r.Method == http.MethodGet || r.Method == http.MethodDelete):
			r.URL.Path = "/v1/acl/token/00000000-0000-0000-0000-000000000000"
		case strings.HasPrefix(r.URL.Path, "/v1/acl/policy/") && r.Method == http.MethodGet:
			r.URL.Path = "/v1/acl/policy/none"
		}
		nomad.ServeHTTP(w, r)
	})
}

const globalToken = `
	resource "nomad_acl_token" "this" {
	  name   = "global"
	  type   = "management"
	  global = true
	}
	resource "nomad_acl_policy" "this" {
	  name      = "team"
	  rules_hcl = "node { policy = \"read\" }"
	}`

func namedAtHome(p *acctest.Project, name string) (count int) {
	p.T.Helper()
	for _, token := range acctest.Answer(p.Nomad.API.ACLTokens().List(&api.QueryOptions{Region: "home"}))(p.T) {
		if token.Name == name {
			count++
		}
	}
	return count
}

func TestAccRegions_WhatTheReplicaNeverShowedStaysInStateAndIsDeleted(t *testing.T) {
	p := inAnotherRegion(t, globalToken)
	p.Provider(`address = var.address`, `ready_timeout = "2s"`)
	stallReplication(p)
	p.Apply().Has("could not be read back")
	p.Apply().Has("has not reached this region", "0 added, 0 changed, 0 destroyed")
	acctest.Equal(t, "tokens", namedAtHome(p, "global"), 1)

	p.Destroy()
	acctest.Equal(t, "tokens", namedAtHome(p, "global"), 0)
	acctest.Equal(t, "policies", len(acctest.Answer(p.Nomad.API.ACLPolicies().List(&api.QueryOptions{Region: "home"}))(t)), 0)
}

func TestAccRegions_DeleteThatTheReplicaHasYetToShowSaysSo(t *testing.T) {
	p := inAnotherRegion(t, globalToken)
	p.Apply()
	p.Provider(`address = var.address`, `ready_timeout = "2s"`)
	var firstAnswers sync.Map
	p.Proxy.Inject(devnomad.Fault(func(w http.ResponseWriter, r *http.Request, nomad http.Handler) {
		fresh := httptest.NewRecorder()
		nomad.ServeHTTP(fresh, r)
		stored, _ := firstAnswers.LoadOrStore(r.URL.Path, fresh)
		first, _ := stored.(*httptest.ResponseRecorder)
		maps.Copy(w.Header(), first.Header())
		_, _ = w.Write(first.Body.Bytes())
	}).On(`^GET /v1/acl/(token|policy)/`))
	p.Destroy().Has("The delete has not reached this region", "still has it")
	acctest.Equal(t, "tokens", namedAtHome(p, "global"), 0)
}
