package acl_test

import (
	"testing"
	"time"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
)

const (
	chosenSince = "2.0.3"
	firstSecret = "3b9f1c64-8d27-4e05-a1f3-6c2e9d40b758"
	unusedToken = `
		variable "secret" { ephemeral = true }
		resource "nomad_acl_token" "this" {
		  name     = "one"
		  type     = "client"
		  policies = ["a"]
		  # more
		}`
)

func tokenProject(t *testing.T, arguments string) *acctest.Project {
	t.Helper()
	p := acctest.NewSecuredProject(t, unusedToken).WithWriteOnly()
	p.Edit("# more", "# more\n"+arguments)
	p.Set("secret", firstSecret+"\n")
	p.Trace()
	return p
}

func liveSecret(p *acctest.Project) string {
	p.T.Helper()
	return acctest.Answer(p.Nomad.API.ACLTokens().Info(p.Attribute(thisToken, "id"), nil))(p.T).SecretID
}

func TestAccTokenSecret_StaysOutOfTheState(t *testing.T) {
	p := tokenProject(t, "store_secret = false")
	p.Write("user.tf", `
		ephemeral "nomad_acl_token" "this" { accessor_id = nomad_acl_token.this.accessor_id }
		resource "nomad_variable" "secret" {
		  path             = "secret"
		  items_wo         = jsonencode({ secret = ephemeral.nomad_acl_token.this.secret_id })
		  items_wo_version = 1
		}`)
	p.Plan().Apply()
	secret := liveSecret(p)
	handedOn := acctest.Answer(p.Nomad.API.Variables().Read("secret", nil))(t).Items["secret"]
	acctest.Equal(t, "what the ephemeral resource gave", handedOn, secret)
	p.Remove("user.tf")
	p.Edit(`"one"`, `"two"`)
	p.Plan().Does("update", thisToken).Apply()
	p.PlanDuringOutage().Apply()
	p.PlanNothing()
	p.WantAttributes(thisToken, "secret_id", "null")
	p.EverythingKept().Lacks(secret)

	p.Edit("store_secret = false", "# stored")
	p.Plan().Does("update", thisToken).Apply()
	p.WantAttributes(thisToken, "secret_id", secret)
	p.Edit("# stored", "store_secret = false")
	p.Plan().Does("update", thisToken).Apply()
	p.PlanNothing()
	acctest.NewOutput(t, p.Read("terraform.tfstate")).Lacks(secret)
	acctest.Equal(t, "the secret", liveSecret(p), secret)
}

func TestAccTokenSecret_UnknownSwitchAndNewCluster(t *testing.T) {
	p := tokenProject(t, "store_secret = terraform_data.stores.output")
	p.Write("stores.tf", `resource "terraform_data" "stores" { input = true }`)
	p.ProviderFromResource()
	p.Apply()
	p.WantAttributes(thisToken, "secret_id", liveSecret(p))
	p.Write("stores.tf", `resource "terraform_data" "stores" { input = false }`)
	p.Apply()
	p.WantAttributes(thisToken, "secret_id", "null")
	p.ReplaceCluster()
	p.Plan("-replace=terraform_data.cluster").Apply()
	p.EverythingKept().Lacks(liveSecret(p))
}

func TestAccTokenSecret_MovesFromTheStateToAWriteOnlyArgument(t *testing.T) {
	p := tokenProject(t, "")
	p.Apply()
	secret := liveSecret(p)
	p.Set("secret", secret)
	p.Edit("# more", "secret_id_wo = var.secret")
	p.Plan().Does("update", thisToken).Apply()
	p.PlanNothing()

	// Without the argument, an edit neither stores the secret nor changes it.
	p.Edit("secret_id_wo = var.secret", "")
	p.Edit(`"one"`, `"two"`)
	p.Plan().Does("update", thisToken).Apply()
	p.PlanNothing()
	p.EverythingKept().Lacks(secret)
	acctest.Equal(t, "the token's name", p.TokenOf(secret).Name, "two")
}

func TestAccTokenSecret_BadInput(t *testing.T) {
	p := tokenProject(t, "secret_id_wo = var.secret")
	p.Edit(`policies = ["a"]`, "")
	p.Edit(`"client"`, `"management"`)
	p.Fail("plan").Has("only for a client token").Lacks(firstSecret)
	p.Set("secret", "hunter2")
	p.Fail("plan").Has("must be a UUID").Lacks("hunter2")
	p.Edit("secret_id_wo = var.secret", "secret_id_wo_version = 1")
	p.Fail("plan").Has(`"secret_id_wo" must be specified`)
}

func TestAccTokenSecret_OlderNomadIsRefusedBeforeAnyWrite(t *testing.T) {
	p := acctest.NewProject(t, acctest.Own{ACL: true, Release: "1.11.3"}, unusedToken).WithWriteOnly()
	p.UseToken(devnomad.RootToken)
	p.Set("secret", firstSecret)
	p.Apply()
	p.Proxy.Requests()
	const refusal = "secret_id_wo needs Nomad 2.0.3 or later, and a server runs 1.11.3"
	const unknown = "secret_id_wo = terraform_data.secret.id\nsecret_id_wo_version = 1"
	p.Write("secret.tf", `resource "terraform_data" "secret" {}`)
	p.Edit("# more", unknown)
	p.Fail("plan").Has(refusal)
	p.Edit(unknown, "secret_id_wo = var.secret")
	p.Fail("plan").Has(refusal)
	p.Run("state", "rm", thisToken)
	p.PlanDuringOutage().ApplyFails().Has(refusal)
	p.WantNoRequests(writes)

	// As with a global token, whose region is another one.
	p.RewriteAnswers("/v1/agent/members", "1.11.3", chosenSince)
	p.ApplyFails().Has("secret_id_wo needs Nomad 2.0.3 or later").Lacks(firstSecret)
	acctest.Equal(t, "in state", p.InState(thisToken), false)
	p.Edit("secret_id_wo = var.secret", "")
	p.Apply()
}

// withChosenSecret runs the scenario if the selected Nomad can. Otherwise the plan has to refuse.
func withChosenSecret(t *testing.T, arguments string, scenario func(*acctest.Project)) {
	t.Helper()
	p := tokenProject(t, "secret_id_wo = var.secret\n"+arguments)
	if p.NomadHas(chosenSince) {
		scenario(p)
	} else {
		p.Fail("plan").Has("needs Nomad 2.0.3")
	}
}

func wantChosen(p *acctest.Project, secret string) {
	p.T.Helper()
	live := p.TokenOf(secret)
	acctest.Equal(p.T, "Nomad accepts the secret", live != nil, true)
	acctest.Equal(p.T, "client tokens", len(p.ClientTokens()), 1)
	p.WantAttributes(thisToken, "accessor_id", live.AccessorID, "secret_id", "null")
	p.PlanNothing()
	p.EverythingKept().Lacks(secret)
}

func TestAccTokenSecret_ChosenBeforeTheClusterExists(t *testing.T) {
	withChosenSecret(t, `expiration_ttl = "1h"`, func(p *acctest.Project) {
		p.ProviderFromResource()
		p.Proxy.Inject(devnomad.Fault(devnomad.ResetAfter).Nth(1).On("^PUT /v1/acl/token"))
		p.Plan().Apply()
		wantChosen(p, firstSecret)
		acctest.Equal(t, "the token expires", p.TokenOf(firstSecret).ExpirationTime != nil, true)

		p.Edit(`"one"`, `"two"`)
		p.Plan().Does("update", thisToken).Apply()
		p.Apply("-replace=" + thisToken)
		wantChosen(p, firstSecret)
		p.ReplaceCluster()
		p.Apply("-replace=terraform_data.cluster")
		wantChosen(p, firstSecret)

		p.Set("secret", otherSecret)
		p.Plan().Does("delete create", thisToken).Apply()
		wantChosen(p, otherSecret)
		acctest.Equal(t, "the first secret is revoked", p.TokenOf(firstSecret) == nil, true)
	})
}

func TestAccTokenSecret_ChosenButUnknownAtPlan(t *testing.T) {
	withChosenSecret(t, "", func(p *acctest.Project) {
		const source = "terraform_data.secret"
		p.Write("secret.tf", `resource "terraform_data" "secret" {}`)
		p.Edit("= var.secret", "= "+source+".id")
		p.Apply()
		first := p.Attribute(source, "id")
		acctest.Equal(t, "the secret", liveSecret(p), first)
		p.WantAttributes(thisToken, "secret_id", "null")

		p.Plan("-replace="+source).ApplyFails().Has("would have to be replaced", "Plan again")
		acctest.Equal(t, "the secret", liveSecret(p), first)
		p.Apply()
		acctest.Equal(t, "the secret", liveSecret(p), p.Attribute(source, "id"))
	})
}

func TestAccTokenSecret_ChosenWithAVersion(t *testing.T) {
	withChosenSecret(t, "secret_id_wo_version = 1\nlifecycle { create_before_destroy = true }", func(p *acctest.Project) {
		p.Plan().Apply()
		p.Set("secret", otherSecret)
		p.Edit(`"one"`, `"two"`)
		p.Plan().Does("update", thisToken).Apply()
		wantChosen(p, firstSecret)
		p.Edit("version = 1", "version = 2")
		p.Apply()
		wantChosen(p, otherSecret)

		p.Edit("version = 2", "version = 3")
		p.ApplyFails().Has("Another token has this secret")
		acctest.Equal(t, "Nomad accepts the secret", p.TokenOf(otherSecret) != nil, true)
		p.Edit("lifecycle { create_before_destroy = true }", "")
		p.Apply()
		wantChosen(p, otherSecret)
	})
}

func TestAccTokenSecret_ChosenSecretHidesNoOtherToken(t *testing.T) {
	withChosenSecret(t, "", func(p *acctest.Project) {
		p.Set("secret", devnomad.RootToken)
		p.ApplyFails().Has("Another token has this secret", "Bootstrap Token").Lacks(devnomad.RootToken, "import {")
		acctest.Equal(t, "the type of the provider's token", p.TokenOf(devnomad.RootToken).Type, "management")

		create := func(ttl time.Duration) *api.ACLToken {
			token := &api.ACLToken{Type: "client", Policies: []string{"a"}, ExpirationTTL: ttl}
			return acctest.Answer(p.Nomad.API.ACLTokens().Create(token, nil))(t)
		}
		expired := create(time.Second)
		p.Until("the token has expired", func() bool { return p.TokenOf(expired.SecretID) == nil })
		p.Set("secret", expired.SecretID)
		p.ApplyFails().Has("An expired token")

		// As after an apply that was killed.
		left := create(0)
		p.Set("secret", left.SecretID)
		p.AddAdvisedImport(p.ApplyFails(), "this")
		p.Apply().Has("1 imported, 0 added, 1 changed, 0 destroyed")
		p.WantAttributes(thisToken, "accessor_id", left.AccessorID, "secret_id", "null")

		p.Remove("import.tf")
		p.Set("secret", firstSecret)
		p.Apply()
		acctest.Equal(t, "the secret after another value", liveSecret(p), firstSecret)
	})
}
