package acl_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
)

const missingID = "11111111-2222-4333-8444-555555555555"

// lookups has one of each of the family's data sources that needs a token.
var lookups = map[string]string{
	"nomad_acl_policy": `name = "a"`, "nomad_acl_policies": "", "nomad_acl_role": `id = "` + missingID + `"`, "nomad_acl_roles": "",
	"nomad_acl_token": `accessor_id = "` + missingID + `"`, "nomad_acl_tokens": "",
}

func TestAccLookups_GiveWhatNomadHas(t *testing.T) {
	p := acctest.NewSecuredProject(t, plainRole+`
		resource "nomad_acl_token" "this" {
		  name           = "ci"
		  type           = "client"
		  policies       = ["a"]
		  expiration_ttl = "60m"
		  role { id = nomad_acl_role.this.id }
		}
		resource "nomad_endpoint" "ready" { depends_on = [nomad_acl_token.this] }
		data "nomad_acl_policy" "this" {
		  for_each   = toset(["a", "none"])
		  name       = each.key
		  depends_on = [nomad_endpoint.ready]
		}
		data "nomad_acl_policies" "this" {
		  for_each   = toset(["a", "none"])
		  prefix     = each.key
		  depends_on = [nomad_endpoint.ready]
		}
		data "nomad_acl_role" "this" {
		  for_each = { a = nomad_acl_role.this.id, none = "`+missingID+`" }
		  id       = each.value
		}
		data "nomad_acl_roles" "this" {
		  for_each = { a = substr(nomad_acl_role.this.id, 0, 3), none = "ops" }
		  prefix   = each.value
		}
		data "nomad_acl_token" "this" {
		  for_each    = { a = nomad_acl_token.this.id, none = "`+missingID+`", own = "self" }
		  accessor_id = each.value
		}
		data "nomad_acl_tokens" "this" {
		  for_each   = { a = substr(nomad_acl_token.this.id, 0, 11), odd = substr(nomad_acl_token.this.id, 0, 7), none = "ci" }
		  prefix     = each.value
		  depends_on = [nomad_endpoint.ready]
		}`)
	p.Apply().Has("Not found in Nomad")
	p.PlanNothing()
	at := func(name, key string) string { return fmt.Sprintf("data.nomad_acl_%s.this[%q]", name, key) }
	roleID, token := p.Roles()[0].ID, wantOnlyToken(p, "ci")
	policies, roles := `[{"name":"a"},{"name":"b"}]`, `[{"id":"`+roleID+`","name":"ops"}]`
	created, expires := token.CreateTime.UTC().String(), token.ExpirationTime.UTC().Format(time.RFC3339)

	p.WantAttributes(at("policy", "a"), "id", "a", "name", "a", "description", "", "rules", readNodes)
	p.WantAttributes(at("policies", "a"), "policies", `[{"description":"","name":"a"},{"description":"","name":"ab"}]`)
	p.WantAttributes(at("role", "a"), "id", roleID, "name", "ops", "description", "one", "policies", policies)
	p.WantAttributes(at("roles", "a"), "id", "nomad-roles", "acl_roles",
		`[{"description":"one","id":"`+roleID+`","name":"ops","policies":`+policies+`}]`)
	p.WantAttributes(at("token", "a"), "id", token.AccessorID, "secret_id", token.SecretID, "name", "ci", "type", "client", "global",
		"false",
		"policies", `["a"]`, "roles", roles, "create_time", created, "expiration_time", expires, "expiration_ttl", "1h0m0s")
	p.WantAttributes(at("token", "own"), "secret_id", devnomad.RootToken, "policies", "[]", "roles", "[]", "expiration_time", "",
		"expiration_ttl", "0s")
	for _, key := range []string{"a", "odd"} {
		p.WantAttributes(at("tokens", key), "id", "nomad-tokens", "acl_tokens", fmt.Sprintf(
			`[{"accessor_id":%q,"create_time":%q,"expiration_time":%q,"global":false,"name":"ci","policies":["a"],"roles":%s,"type":"client"}]`,
			token.AccessorID, created, expires, roles))
	}
	for name, list := range map[string]string{"policies": "policies", "roles": "acl_roles", "tokens": "acl_tokens"} {
		p.WantAttributes(at(name, "none"), list, "[]")
	}
	for _, name := range []string{"policy", "role", "token"} {
		for attribute := range p.State()[at(name, "a")].Attributes {
			p.WantAttributes(at(name, "none"), attribute, "null")
		}
	}
}

func TestAccLookups_KeysVerifyWhatNomadSigns(t *testing.T) {
	p := acctest.NewProject(t, acctest.Guarded, `data "nomad_jwks" "this" {}`)
	p.Apply()
	var keys []map[string]string
	var pems []string
	acctest.Check(t, json.Unmarshal([]byte(p.Attribute("data.nomad_jwks.this", "keys")), &keys))
	acctest.Check(t, json.Unmarshal([]byte(p.Attribute("data.nomad_jwks.this", "pem_keys")), &pems))
	acctest.Equal(t, "the key",
		fmt.Sprint(len(keys), len(pems), keys[0]["key_type"], keys[0]["key_use"], keys[0]["algorithm"], keys[0]["exponent"]),
		"1 1RSAsigRS256AQAB")

	signed, err := jwt.Parse(p.WorkloadIdentity(), func(*jwt.Token) (any, error) { return jwt.ParseRSAPublicKeyFromPEM([]byte(pems[0])) })
	acctest.Check(t, err)
	acctest.Equal(t, "the key's ID", fmt.Sprint(signed.Header["kid"]), keys[0]["key_id"])
}

func TestAccErrors_SayThatACLsAreOffOrTheTokenLacksTheRight(t *testing.T) {
	t.Parallel()
	configs := map[string]string{
		"policy": plainRole, "token": plainToken, "method": jwtMethod,
		"role":      "resource \"nomad_acl_role\" \"this\" {\nname = \"ops\"\npolicy { name = \"a\" }\n}",
		"rule":      strings.Replace(plainRule, "nomad_acl_auth_method.this.name", `"ci"`, 1),
		"ephemeral": `ephemeral "nomad_acl_token" "this" { accessor_id = "` + missingID + `" }`,
	}
	for name, arguments := range lookups {
		configs[name] = fmt.Sprintf("data %q \"this\" {\n%s\n}", name, arguments)
	}
	for name, config := range configs {
		t.Run(name, func(t *testing.T) {
			acctest.NewProject(t, acctest.Server, config).ApplyFails().Has("ACLs are disabled in Nomad", "acl block")

			p := acctest.ProjectOn(t, acctest.Guarded.Get(t), config)
			secret := p.Token(readNodes)
			p.UseToken(secret)
			if name == "nomad_acl_policies" || name == "nomad_acl_roles" {
				p.Apply().Has("The list may be incomplete", "management token")
			} else {
				p.ApplyFails().Has("Permission denied by Nomad", "with the type management").Lacks(secret)
			}
			acctest.Equal(t, "a token is in state", p.InState(thisToken), false)
		})
	}
	t.Run("bootstrap", func(t *testing.T) {
		bootstrapProject(t, acctest.Own{}, bootstrapped).ApplyFails().Has("ACLs are disabled in Nomad")
	})
}
