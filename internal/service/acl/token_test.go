package acl_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
)

func TestMain(m *testing.M) { acctest.Main(m) }

const (
	thisToken  = "nomad_acl_token.this"
	plainToken = `
		resource "nomad_acl_token" "this" {
		  name     = "one"
		  type     = "client"
		  policies = ["a", "b"]
		}
		resource "terraform_data" "user" { triggers_replace = sha256(nomad_acl_token.this.secret_id) }`
	// user is replaced whenever the token's secret changes or is unknown.
	user      = "terraform_data.user"
	readNodes = `node { policy = "read" }`
	writes    = "^(PUT|POST|DELETE)"
)

// wantOnlyToken checks that the state's secret opens the one client token that Nomad has.
func wantOnlyToken(p *acctest.Project, name string) *api.ACLToken {
	p.T.Helper()
	live := p.TokenOf(p.Attribute(thisToken, "secret_id"))
	acctest.Equal(p.T, "Nomad accepts the secret", live != nil, true)
	acctest.Equal(p.T, "the tokens, and the name", fmt.Sprint(len(p.ClientTokens()), live.Name), fmt.Sprint(1, name))
	p.WantAttributes(thisToken, "id", live.AccessorID, "accessor_id", live.AccessorID)
	return live
}

func TestAccToken_UpdateKeepsSecretAndExpiry(t *testing.T) {
	p := acctest.NewSecuredProject(t, plainToken)
	p.Edit(`type `, "expiration_ttl = \"60m\"\ntype ")
	p.Apply()
	before := wantOnlyToken(p, "one")
	acctest.Equal(t, "the lifetime", before.ExpirationTime.Sub(before.CreateTime), time.Hour)
	p.WantAttributes(thisToken, "expiration_time", before.ExpirationTime.UTC().Format(time.RFC3339), "expiration_ttl", "60m")

	p.Edit(`"60m"`, `"1h"`)
	p.Edit(`["a", "b"]`, `["b", "a"]`)
	p.PlanNothing()

	p.Edit(`"one"`, `"two"`)
	p.Plan().Does("update", thisToken).Does("no-op", user).Apply()
	after := wantOnlyToken(p, "two")
	acctest.Equal(t, "the secret and the expiry", fmt.Sprint(after.SecretID, after.ExpirationTime),
		fmt.Sprint(before.SecretID, before.ExpirationTime))

	after.Policies = []string{"b", "a"}
	acctest.Answer(p.Nomad.API.ACLTokens().Update(after, nil))(t)
	p.PlanNothing()
	after.Policies = []string{"b"}
	acctest.Answer(p.Nomad.API.ACLTokens().Update(after, nil))(t)
	p.Plan().Does("update", thisToken).Apply()
	acctest.Equal(t, "the policies", fmt.Sprint(wantOnlyToken(p, "two").Policies), "[a b]")
}

func TestAccToken_WhatNomadCannotChangeIsAReplacement(t *testing.T) {
	p := acctest.NewSecuredProject(t, plainToken+"\n"+`resource "terraform_data" "later" { input = "2h" }`)
	p.Apply()
	for _, edit := range [][2]string{
		{`type `, "global = true\ntype "}, {`type `, "expiration_ttl = \"1h\"\ntype "}, {`"1h"`, "terraform_data.later.output"},
	} {
		p.Edit(edit[0], edit[1])
		p.Plan("-replace=terraform_data.later").Does("delete create", thisToken).Apply()
		wantOnlyToken(p, "one")
	}
	p.Edit(`"client"`, `"management"`)
	p.Fail("plan").Has("A management token can have no policies")
	p.Edit(`["a", "b"]`, "null")
	p.Plan().Does("update", thisToken).Does("no-op", user).Apply()
	acctest.Equal(t, "the type", p.TokenOf(p.Attribute(thisToken, "secret_id")).Type, "management")
	p.PlanNothing()
}

func TestAccToken_ExpiredOneIsReplaced(t *testing.T) {
	p := acctest.NewSecuredProject(t, plainToken)
	p.Edit(`type `, "expiration_ttl = \"1s\"\ntype ")
	p.Apply()
	old := p.Attribute(thisToken, "secret_id")
	end, err := time.Parse(time.RFC3339, p.Attribute(thisToken, "expiration_time"))
	acctest.Check(t, err)
	p.Until("the token has expired", func() bool { return time.Since(end) > time.Second })

	p.PlanDuringOutage().Does("no-op", user).Apply().Has("The ACL token has expired")
	saved := p.Plan().Does("delete create", thisToken).Does("delete create", user)
	saved.Has("(known after apply) # forces replacement")
	saved.Apply()
	acctest.Equal(t, "tokens", len(p.ClientTokens()), 1)
	acctest.Equal(t, "the secret is new", p.Attribute(thisToken, "secret_id") != old, true)
}

func TestAccToken_OneThatLostItsExpiryGetsAWarning(t *testing.T) {
	// Nomad 2 refuses such an update.
	p := acctest.NewProject(t, acctest.Own{ACL: true, Release: "1.11.3"}, plainToken)
	p.UseToken(devnomad.RootToken)
	p.Edit(`type `, "expiration_ttl = \"1h\"\ntype ")
	p.Apply()
	p.PlanNothing().Lacks("never expires")
	live := wantOnlyToken(p, "one")
	live.ExpirationTime = nil
	acctest.Answer(p.Nomad.API.ACLTokens().Update(live, nil))(t)
	p.PlanNothing().Has("The token never expires")
}

func TestAccToken_OutageKeepsTheSecretAndANewClusterReplacesIt(t *testing.T) {
	p := acctest.NewSecuredProject(t, plainToken)
	p.ProviderFromResource()
	p.Trace()
	printed := p.Apply().Text
	secrets := []string{devnomad.RootToken, wantOnlyToken(p, "one").SecretID}

	printed += p.PlanDuringOutage().Does("no-op", user).Apply().Text
	p.Edit(`"one"`, `"two"`)
	printed += p.PlanDuringOutage().Does("no-op", user).Apply().Text
	acctest.Equal(t, "the secret", wantOnlyToken(p, "two").SecretID, secrets[1])

	p.ReplaceCluster()
	printed += p.Apply("-replace=terraform_data.cluster").Text
	secrets = append(secrets, wantOnlyToken(p, "two").SecretID)

	p.ReplaceCluster()
	printed += p.PlanDuringOutage().ApplyFails().Has("The ACL token is gone").Text
	printed += p.Apply().Text
	secrets = append(secrets, wantOnlyToken(p, "two").SecretID)
	acctest.NewOutput(t, printed+p.Destroy().Text+p.Read(acctest.TraceLog)).Lacks(secrets...)
}

func TestAccToken_RoleThatIsRenamedDeletedOrReplaced(t *testing.T) {
	p := acctest.NewSecuredProject(t, `
		resource "nomad_acl_policy" "this" {
		  name      = "nodes"
		  rules_hcl = "node { policy = \"read\" }"
		}
		resource "nomad_acl_role" "this" {
		  for_each = toset(["a", "b"])
		  name     = "old-${each.key}"
		  policy { name = nomad_acl_policy.this.name }
		}
		resource "nomad_acl_token" "this" {
		  name = "one"
		  type = "client"
		  dynamic "role" {
		    for_each = nomad_acl_role.this
		    content { id = role.value.id }
		  }
		}`)
	settles := func(want string, args ...string) {
		t.Helper()
		p.Apply(args...)
		var names []string
		for _, link := range wantOnlyToken(p, "one").Roles {
			names = append(names, link.Name)
		}
		acctest.Equal(t, "the token's roles", fmt.Sprint(slices.Sorted(slices.Values(names))), want)
		p.PlanNothing()
	}
	settles("[old-a old-b]")
	secret := p.Attribute(thisToken, "secret_id")
	p.Edit("old-", "new-")
	settles("[new-a new-b]")
	settles("[new-a new-b]", `-replace=nomad_acl_role.this["a"]`)

	_, roleErr := p.Nomad.API.ACLRoles().Delete(p.Roles()[0].ID, nil)
	_, policyErr := p.Nomad.API.ACLPolicies().Delete("nodes", nil)
	acctest.Check(t, errors.Join(roleErr, policyErr))
	p.Plan().Does("create", "nomad_acl_policy.this").Does("update", thisToken)
	settles("[new-a new-b]")
	acctest.Equal(t, "the secret", p.Attribute(thisToken, "secret_id"), secret)
}
