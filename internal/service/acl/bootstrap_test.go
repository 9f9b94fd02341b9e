package acl_test

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
)

const (
	thisBootstrap = "nomad_acl_bootstrap.this"
	otherSecret   = "7c1d3e52-4b6a-4f08-9d21-5a0e8b3c6f47"
	bootstrapped  = `
		variable "secret" { sensitive = true }
		resource "nomad_acl_bootstrap" "this" { secret_id = var.secret }
		resource "terraform_data" "accessor" { triggers_replace = nomad_acl_bootstrap.this.accessor_id }
		resource "nomad_acl_token" "this" {
		  name       = "one"
		  type       = "client"
		  policies   = ["a"]
		  depends_on = [nomad_acl_bootstrap.this]
		}
		data "nomad_acl_tokens" "all" { depends_on = [nomad_acl_token.this] }`
)

var newCluster = acctest.Own{ACL: true, Unbootstrapped: true}

func bootstrapProject(t *testing.T, agent acctest.Own, config string) *acctest.Project {
	t.Helper()
	p := acctest.NewProject(t, agent, config)
	p.Set("secret", devnomad.RootToken)
	p.UseToken(devnomad.RootToken)
	return p
}

func forEachKindOfSecret(t *testing.T, scenario func(p *acctest.Project, writeOnly bool)) {
	t.Helper()
	t.Parallel()
	writeOnly := strings.NewReplacer("sensitive", "ephemeral", "{ secret_id = var.secret }",
		"{\nsecret_id_wo = var.secret\nsecret_id_wo_version = 1\n}").Replace(bootstrapped)
	for name, config := range map[string]string{"kept": bootstrapped, "write-only": writeOnly} {
		t.Run(name, func(t *testing.T) { scenario(bootstrapProject(t, newCluster, config), name == "write-only") })
	}
}

func wantBootstrapped(p *acctest.Project) {
	p.T.Helper()
	p.WantAttributes(thisBootstrap, "accessor_id", p.TokenOf(devnomad.RootToken).AccessorID)
	wantOnlyToken(p, "one")
	p.PlanNothing()
}

func TestAccBootstrap_NewClusterAtTheOldAddress(t *testing.T) {
	forEachKindOfSecret(t, func(p *acctest.Project, writeOnly bool) {
		p.Provider(`address = var.address`, `on_unreachable = "error"`)
		p.Trace()
		printed := p.Apply().Text
		wantBootstrapped(p)

		p.ReplaceCluster()
		printed += p.Plan().Does("update", thisBootstrap).Does("update", thisToken).Apply().Text
		wantBootstrapped(p)
		acctest.NewOutput(p.T, printed+p.Read(acctest.TraceLog)).Lacks(devnomad.RootToken)
		if writeOnly {
			p.EverythingKept().Lacks(devnomad.RootToken)
		}

		// Someone has bootstrapped this one with the same secret.
		p.ReplaceClusterWith(acctest.Own{ACL: true})
		p.Apply()
		wantOnlyToken(p, "one")
	})
}

func TestAccBootstrap_RevokedTokenPlansNothing(t *testing.T) {
	forEachKindOfSecret(t, func(p *acctest.Project, _ bool) {
		p.ProviderFromResource()
		p.Apply()
		accessor := p.Attribute(thisBootstrap, "accessor_id")
		p.UseToken(acctest.Answer(p.Nomad.API.ACLTokens().Create(&api.ACLToken{Type: "management"}, nil))(p.T).SecretID)
		_, err := p.Nomad.API.ACLTokens().Delete(accessor, nil)
		acctest.Check(p.T, err)

		p.Proxy.Requests()
		p.Edit(`data "nomad_acl_tokens"`, "#")
		p.PlanNothing()
		p.PlanDuringOutage().Does("no-op", "terraform_data.accessor").Apply()
		p.Apply("-replace=terraform_data.cluster")
		p.WantAttributes(thisBootstrap, "accessor_id", accessor)
		p.WantNoRequests(writes)
		p.Destroy()
		acctest.Equal(p.T, "writes, for the token alone", len(p.Requests(writes)), 1)
	})
}

func TestAccBootstrap_WrongTokenOfTheProviderIsNoNewCluster(t *testing.T) {
	forEachKindOfSecret(t, func(p *acctest.Project, _ bool) {
		p.Apply()
		p.UseToken(otherSecret)
		p.Fail("plan").Has("Permission denied by Nomad")
	})
}

func TestAccBootstrap_DoneBefore(t *testing.T) {
	p := bootstrapProject(t, acctest.Own{ACL: true}, bootstrapped)
	for secret, reason := range map[string]string{
		otherSecret: "does not accept this secret", p.Token(readNodes): "only as a client token", "hunter2": "must be a UUID",
	} {
		p.Set("secret", secret)
		p.UseToken(secret)
		p.ApplyFails().Has(reason).Lacks(secret)
		acctest.Equal(t, "in state", p.InState(thisBootstrap), false)
	}
	p.Set("secret", devnomad.RootToken+"\n")
	p.UseToken(devnomad.RootToken)
	p.Proxy.Requests()
	p.Apply()
	p.WantNoRequests("bootstrap")
	p.WantAttributes(thisBootstrap, "accessor_id", p.TokenOf(devnomad.RootToken).AccessorID)
}

func TestAccBootstrap_WaitsForALeader(t *testing.T) {
	t.Parallel()
	// The first of two servers cannot elect itself.
	first, err := devnomad.New(t.Context(), devnomad.Options{ACL: true, Servers: 2})
	acctest.Check(t, err)
	second, err := devnomad.New(t.Context(), devnomad.Options{ACL: true, Servers: 2, Join: first})
	acctest.Check(t, err)
	t.Cleanup(func() { first.Stop(); second.Stop() })
	acctest.Check(t, first.Launch())
	p := acctest.ProjectOn(t, first, bootstrapped)
	p.Set("secret", devnomad.RootToken)
	p.UseToken(devnomad.RootToken)
	saved := p.Plan()
	saved.Has(acctest.UnreachableWarning)

	// The apply's own plan asks first.
	p.Proxy.Inject(devnomad.Fault(func(w http.ResponseWriter, r *http.Request, nomad http.Handler) {
		nomad.ServeHTTP(w, r)
		_ = second.Launch()
	}).Nth(2))
	saved.Apply()
	wantBootstrapped(p)
}

func TestAccBootstrap_DeleteBeforeTheBootstrapNamesTheWayOut(t *testing.T) {
	p := bootstrapProject(t, newCluster, bootstrapped)
	p.Apply()
	p.ReplaceCluster()
	p.Edit(`type `, "global = true\ntype ")
	p.ApplyFails().Has("apply it with -target")
	p.Apply("-target=" + thisBootstrap)
	p.Apply()
	wantBootstrapped(p)
}

func TestAccBootstrap_NewSecretIsRefusedAndTheGuideReplacesTheToken(t *testing.T) {
	forEachKindOfSecret(t, func(p *acctest.Project, writeOnly bool) {
		version := 1
		use := func(secret string, next int) {
			p.Set("secret", secret)
			p.UseToken(secret)
			if writeOnly {
				p.Edit(fmt.Sprint("version = ", version), fmt.Sprint("version = ", next))
			}
			version = next
		}
		p.Edit(`resource "terraform_data" "accessor"`, "#")
		p.Apply()
		use(otherSecret, 2)
		if writeOnly {
			// Without the earlier secret, a plan cannot tell this from a new cluster.
			p.Run("plan").Has("do not apply: a bootstrap cannot be repeated")
		} else {
			p.Fail("plan").Has("A bootstrap cannot be repeated")
		}
		p.ApplyFails().Has("A bootstrap cannot be repeated", "put the earlier one back").Lacks("Permission denied", "depends_on", otherSecret)
		// With the provider's own token valid, a plan can tell for either kind.
		p.UseToken(devnomad.RootToken)
		p.Fail("plan").Has("A bootstrap cannot be repeated")
		use(devnomad.RootToken, 1)
		p.PlanNothing()

		rotation, err := os.ReadFile("../../../examples/new-management-token/rotation.tf")
		acctest.Check(p.T, err)
		p.Write("rotation.tf", string(rotation))
		p.Apply()
		next := p.Run("output", "-raw", "next_secret").Text
		p.Run("state", "rm", "nomad_acl_token.next")
		p.Remove("rotation.tf")
		use(next, 2)
		p.Apply().Has("1 destroyed")
		p.PlanNothing()
		acctest.Equal(p.T, "the first token is revoked", p.TokenOf(devnomad.RootToken) == nil, true)
		p.WantAttributes(thisBootstrap, "accessor_id", p.TokenOf(next).AccessorID)
		p.Destroy()
		acctest.Equal(p.T, "the new token outlives a destroy", p.TokenOf(next) != nil, true)
	})
}
