package acl_test

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
)

const (
	thisMethod = "nomad_acl_auth_method.this"
	thisRule   = "nomad_acl_binding_rule.this"
	jwtMethod  = `
		resource "nomad_acl_auth_method" "this" {
		  name           = "ci"
		  type           = "JWT"
		  token_locality = "local"
		  max_token_ttl  = "60m"
		  config {
		    jwks_url          = "https://ci.invalid/keys"
		    expiration_leeway = "90s"
		    clock_skew_leeway = "-1s"
		    claim_mappings    = { groups = "teams" }
		  }
		}`
	plainRule = `
		resource "nomad_acl_binding_rule" "this" {
		  auth_method = nomad_acl_auth_method.this.name
		  description = "one"
		  bind_type   = "role"
		  bind_name   = "ops"
		}`
	oidcMethod = `
		variable "secret" { sensitive = true }
		variable "key" { sensitive = true }
		resource "nomad_acl_auth_method" "this" {
		  name           = "sso"
		  type           = "OIDC"
		  token_locality = "local"
		  max_token_ttl  = "1h"
		  config {
		    oidc_discovery_url = "https://idp.invalid"
		    oidc_client_id     = "nomad"
		    oidc_client_secret = var.secret
		    oidc_client_assertion {
		      key_source = "private_key"
		      private_key {
		        pem_key = var.key
		        key_id  = "first"
		      }
		    }
		  }
		}`
	// marker is long enough to sign with.
	marker = "m4rk3r-m4rk3r-m4rk3r-m4rk3r-m4rk3r"
)

var writeOnlyMethod = strings.NewReplacer("sensitive = true", "ephemeral = true", "_secret =", "_secret_wo =", "pem_key =",
	"pem_key_wo =").Replace(oidcMethod)

func oidcProject(t *testing.T, config string) (p *acctest.Project, key string) {
	t.Helper()
	p, key = acctest.NewSecuredProject(t, config), acctest.NewIssuer(t).PrivateKey
	p.Set("secret", marker)
	p.Set("key", key)
	return p, key
}

func liveMethod(p *acctest.Project, name string) *api.ACLAuthMethod {
	p.T.Helper()
	return acctest.Answer(p.Nomad.API.ACLAuthMethods().Get(name, nil))(p.T)
}

func TestAccAuthMethod_SecretsAreSentAtEachWriteAndAreNoDrift(t *testing.T) {
	t.Parallel()
	for name, config := range map[string]string{"kept": oidcMethod, "write-only": writeOnlyMethod} {
		t.Run(name, func(t *testing.T) {
			p, key := oidcProject(t, config)
			p.Trace()
			keyLine, bodies, printed := strings.Split(key, "\n")[1], p.RecordBodies("^PUT"), ""
			sends := func(secret string) {
				t.Helper()
				saved := p.Plan()
				printed += saved.Text + saved.Apply().Text
				acctest.Equal(t, "writes", len(bodies), 1)
				acctest.NewOutput(t, <-bodies).Has(`"OIDCClientSecret":"`+secret+`"`, keyLine).Lacks("redacted")
				printed += p.PlanNothing().Text
			}
			sends(marker)
			p.Edit(`"1h"`, `"2h"`)
			sends(marker)
			p.Set("secret", marker+"-2")
			sends(marker + "-2")
			p.PlanDuringOutage().Apply().Lacks("outside Terraform")

			theirs := liveMethod(p, "sso")
			theirs.Config.OIDCClientSecret, theirs.Config.OIDCClientAssertion.PrivateKey.PemKey = "theirs", key
			acctest.Answer(p.Nomad.API.ACLAuthMethods().Update(theirs, nil))(t)
			sends(marker + "-2")

			// A gateway may quote the request in its refusal.
			p.Proxy.Inject(devnomad.Fault(func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
				body, _ := io.ReadAll(r.Body)
				http.Error(w, "refused: "+string(body), http.StatusBadRequest)
			}).On("^PUT"))
			p.Edit(`"2h"`, `"3h"`)
			printed += p.ApplyFails().Has("(hidden)").Text
			acctest.NewOutput(t, printed+p.Read(acctest.TraceLog)).Lacks(marker, keyLine)
			if name == "write-only" {
				p.EverythingKept().Lacks(marker, keyLine, fmt.Sprintf("%x", sha256.Sum256([]byte(marker+"-2"))))
				acctest.NewOutput(t, p.Attribute(thisMethod, "config")).Has(`"oidc_client_secret_wo_version":2`, `"pem_key_wo_version":1`)
			}
		})
	}
}

func TestAccAuthMethod_VersionThatIsSetDecidesAlone(t *testing.T) {
	p, _ := oidcProject(t, strings.Replace(writeOnlyMethod, "oidc_client_id ", "oidc_client_secret_wo_version = 7\noidc_client_id ", 1))
	p.Apply()
	p.Set("secret", "another")
	p.PlanNothing()
	bodies := p.RecordBodies("^PUT")
	p.Edit("= 7", "= 8")
	p.Apply()
	acctest.NewOutput(t, <-bodies).Has(`"OIDCClientSecret":"another"`)

	// No plan shows that a write-only value is gone while its version stays.
	p.Edit("oidc_client_secret_wo = var.secret", "")
	p.Edit(`"1h"`, `"2h"`)
	p.ApplyFails().Has("Refusing to erase a secret", "oidc_client_secret")
	p.Edit("oidc_client_secret_wo_version = 8", "")
	p.Apply()
	acctest.Equal(t, "the secret", liveMethod(p, "sso").Config.OIDCClientSecret, "")
	p.PlanNothing()
}

func TestAccAuthMethod_SecretThatTheResourceLacksIsNeverErased(t *testing.T) {
	p, _ := oidcProject(t, oidcMethod)
	p.Apply()
	p.Run("state", "rm", thisMethod)
	p.Edit("oidc_client_secret = var.secret", "")
	p.ApplyFails().Has("exists already", "oidc_client_secret")

	p.Run("import", thisMethod, "sso")
	acctest.NewOutput(t, p.Read("terraform.tfstate")).Lacks("redacted")
	p.ApplyFails().Has("Refusing to erase a secret")
	p.Edit("oidc_client_id ", "oidc_client_secret = lower(\"REDACTED\")\noidc_client_id ")
	p.Fail("plan").Has("in place of a secret")
	acctest.Equal(t, "the secret", liveMethod(p, "sso").Config.OIDCClientSecret, "redacted")

	p.Edit(`lower("REDACTED")`, "var.secret")
	p.Apply()
	p.Edit("oidc_client_secret = var.secret", "")
	p.Apply()
	acctest.Equal(t, "the secret", liveMethod(p, "sso").Config.OIDCClientSecret, "")
}

func TestAccSharing_SecretThatIsRotatedElsewhereIsNotErased(t *testing.T) {
	const ignored = "lifecycle { ignore_changes = [config.oidc_client_secret] }"
	p, key := oidcProject(t, strings.Replace(oidcMethod, "config {", ignored+"\nconfig {", 1))
	p.Apply()
	theirs := liveMethod(p, "sso")
	theirs.Config.OIDCClientSecret, theirs.Config.OIDCClientAssertion.PrivateKey.PemKey = "theirs", key
	acctest.Answer(p.Nomad.API.ACLAuthMethods().Update(theirs, nil))(t)

	bodies := p.RecordBodies("^PUT")
	p.Edit(`"1h"`, `"2h"`)
	p.ApplyFails().Has("Refusing to erase a secret", "ignore_changes")
	acctest.Equal(t, "writes", len(bodies), 0)

	p.Edit(ignored, "")
	p.Set("secret", marker+"-2")
	p.Apply()
	acctest.NewOutput(t, <-bodies).Has(`"OIDCClientSecret":"` + marker + `-2"`)
	p.PlanNothing()
}

func TestAccAuthMethod_DefaultsFollowTheOtherArguments(t *testing.T) {
	p, _ := oidcProject(t, oidcMethod+"\n"+`resource "terraform_data" "later" { input = "https://new.invalid" }`)
	settles := func(want string) {
		t.Helper()
		p.Apply("-replace=terraform_data.later")
		assertion := liveMethod(p, "sso").Config.OIDCClientAssertion
		acctest.Equal(t, "the assertion", fmt.Sprint(assertion.Audience, assertion.KeyAlgorithm), want)
		p.PlanNothing()
	}
	settles("[https://idp.invalid]RS256")
	p.Edit(`"https://idp.invalid"`, "terraform_data.later.output")
	p.Edit(`"private_key"`, `"client_secret"`)
	settles("[https://new.invalid]HS256")
	p.Edit("key_source ", "audience = [\"ours\"]\nkey_source ")
	settles("[ours]HS256")
	p.Edit(`audience = ["ours"]`, "")
	settles("[https://new.invalid]HS256")
}

func TestAccAuthMethod_ValueThatMovesToTheNextFieldIsStored(t *testing.T) {
	p := acctest.NewSecuredProject(t, jwtMethod)
	p.Apply()
	p.Edit("claim_mappings", "list_claim_mappings")
	p.Apply()
	live := liveMethod(p, "ci")
	acctest.Equal(t, "the method", fmt.Sprint(live.Config.ClaimMappings, live.Config.ListClaimMappings, live.TokenNameFormat),
		"map[] map[groups:teams]${auth_method_type}-${auth_method_name}")
	p.PlanNothing()
}

func TestAccAuthMethod_ArgumentThatTheReleaseIgnoresGetsAWarning(t *testing.T) {
	p := acctest.NewProject(t, acctest.Own{ACL: true, Release: "1.7.7"}, jwtMethod)
	p.UseToken(devnomad.RootToken)
	p.Apply().Lacks("has not stored")
	p.Edit("jwks_url ", "oidc_enable_pkce = true\njwks_url ")
	p.Apply().Has("Nomad has not stored all", "config.oidc_enable_pkce")
	p.Plan().Does("update", thisMethod)
}

func TestAccAuthMethod_SecretFromAnEphemeralVariable(t *testing.T) {
	p, _ := oidcProject(t, strings.Replace(writeOnlyMethod, "= var.secret", "= ephemeral.nomad_variable.sso.items.secret", 1)+`
		resource "nomad_endpoint" "ready" {}
		ephemeral "nomad_variable" "sso" {
		  path       = "sso"
		  depends_on = [nomad_endpoint.ready]
		}`)
	p.NomadCLI("var", "put", "sso", "secret=first")
	p.Apply()
	bodies := p.RecordBodies("^PUT")
	p.PlanDuringOutage().Apply()
	p.PlanNothing()
	acctest.Equal(t, "writes", len(bodies), 0)

	p.NomadCLI("var", "put", "-force", "sso", "secret=second")
	p.PlanDuringOutage().Apply()
	acctest.NewOutput(t, <-bodies).Has(`"OIDCClientSecret":"second"`)
	p.PlanNothing()
}

func TestAccAuthMethod_DefaultMovesInOneApply(t *testing.T) {
	p := acctest.NewSecuredProject(t,
		strings.Replace(jwtMethod, `name           = "ci"`, "count = 2\nname = \"ci-${count.index}\"\ndefault = count.index == 0", 1))
	p.Apply()
	p.Edit("== 0", "== 1")
	p.Proxy.Inject(devnomad.Delay(time.Second).On("^PUT .*ci-0"))
	p.Apply()
	acctest.Equal(t, "the defaults", fmt.Sprint(liveMethod(p, "ci-0").Default, liveMethod(p, "ci-1").Default), "false true")

	p.Edit("== 1", ">= 0")
	p.Provider(`address = var.address`, `ready_timeout = "1s"`)
	p.ApplyFails().Has("Only one method can be the default")
}

func TestAccBindingRule_WhatNomadCannotChangeIsAReplacement(t *testing.T) {
	p := acctest.NewSecuredProject(t, jwtMethod+plainRule)
	settles := func(action, want string) {
		t.Helper()
		p.Plan().Does(action, thisRule).Apply()
		rule := acctest.Answer(p.Nomad.API.ACLBindingRules().Get(p.Attribute(thisRule, "id"), nil))(t)
		acctest.Equal(t, "the rules and methods", len(p.BindingRules())+len(acctest.Answer(p.Nomad.API.ACLAuthMethods().List(nil))(t)), 2)
		acctest.Equal(t, "the rule", strings.Join([]string{rule.AuthMethod, rule.BindType, rule.BindName, rule.Description}, ","), want)
		p.PlanNothing()
	}
	settles("create", "ci,role,ops,one")
	p.Edit(`description = "one"`, "")
	p.Edit(`"role"`, `"policy"`)
	settles("update", "ci,policy,ops,")
	p.Edit(`"ci"`, `"cd"`)
	settles("delete create", "cd,policy,ops,")

	p.Edit(`"policy"`, `"management"`)
	p.Fail("plan").Has("can have no bind_name")
	p.Edit(`"ops"`, "null")
	settles("delete create", "cd,management,,")
	p.Edit(`"management"`, `"role"`)
	p.Edit("null", `"ops"`)
	settles("update", "cd,role,ops,")
}

func TestAccOwnership_DefaultMethodMovesOneResourceAtATime(t *testing.T) {
	method := func(name, more string) string {
		return strings.NewReplacer(`"this" {`, fmt.Sprintf("%q {\ndefault = var.default == %[1]q\n%s", name, more),
			`name           = "ci"`, fmt.Sprintf("name = %q", name)).Replace(jwtMethod)
	}
	// The method that takes the default comes first each time.
	p := acctest.NewSecuredProject(t, `variable "default" {}`+method("b", ""))
	p.Set("default", "b")
	p.Apply()
	p.Write("main.tf", `variable "default" {}`+method("a", "")+method("b", "depends_on = [nomad_acl_auth_method.a]"))
	for _, move := range [][2]string{{"a", "true false"}, {"b", "false true"}, {"a", "true false"}} {
		p.Set("default", move[0])
		p.Apply("-parallelism=1")
		acctest.Equal(t, "the defaults", fmt.Sprint(liveMethod(p, "a").Default, liveMethod(p, "b").Default), move[1])
		p.PlanNothing()
	}
}
