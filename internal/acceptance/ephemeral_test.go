package acceptance

import (
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tools"
)

const (
	ephemeralMarker = "m4rk3r"
	// The copy is where a test can see the values.
	everyEphemeral = `
		variable "accessor" {}
		resource "nomad_endpoint" "ready" {}
		ephemeral "nomad_variable" "this" {
		  path       = "/source/"
		  depends_on = [nomad_endpoint.ready]
		}
		ephemeral "nomad_acl_token" "this" {
		  accessor_id = var.accessor
		  depends_on = [nomad_endpoint.ready]
		}
		ephemeral "nomad_node_intro_token" "this" {
		  node_name  = "n1"
		  node_pool  = "build"
		  ttl        = "10m"
		  depends_on = [nomad_endpoint.ready]
		}
		resource "nomad_variable" "copy" {
		  path             = "copy"
		  items_wo_version = 1
		  items_wo = jsonencode({
		    word   = ephemeral.nomad_variable.this.items.word
		    secret = ephemeral.nomad_acl_token.this.secret_id
		    token  = jsonencode([for name in ["roles", "policies", "expiration_time", "expiration_ttl"] : ephemeral.nomad_acl_token.this[name]])
		    jwt    = ephemeral.nomad_node_intro_token.this.jwt
		  })
		}`
)

func ephemeralProject(t *testing.T) (*acctest.Project, *api.ACLToken) {
	t.Helper()
	p := acctest.NewSecuredProject(t, everyEphemeral)
	p.NomadCLI("var", "put", "source", "word="+ephemeralMarker)
	p.PutPolicy("nodes", readNodes)
	role := acctest.Answer(p.Nomad.API.ACLRoles().Create(&api.ACLRole{Name: "ops", Policies: []*api.ACLRolePolicyLink{{Name: "nodes"}}},
		nil))(t)
	token := acctest.Answer(p.Nomad.API.ACLTokens().Create(&api.ACLToken{Type: "client", Roles: []*api.ACLTokenRoleLink{{ID: role.ID}}},
		nil))(t)
	p.Set("accessor", token.AccessorID)
	// Only OpenTofu needs it.
	if p.Name == tools.Terraform.Name {
		p.Edit("depends_on = [nomad_endpoint.ready]", "")
	}
	return p, token
}

func TestAccEphemeral_PlanNeedsNoClusterAndNothingIsKept(t *testing.T) {
	p, token := ephemeralProject(t)
	p.ProviderFromResource()
	p.Trace()
	saved := p.Plan()
	p.WantNoRequests(acctest.AnyRequest)
	printed := saved.Apply().Text

	copied := acctest.Answer(p.Nomad.API.Variables().Read("copy", nil))(t).Items
	acctest.Equal(t, "the values", copied["word"]+copied["secret"], ephemeralMarker+token.SecretID)
	acctest.Equal(t, "the token", copied["token"], `[[{"id":"`+token.Roles[0].ID+`","name":"ops"}],[],null,"0s"]`)
	var claims struct {
		jwt.RegisteredClaims
		Name string `json:"nomad_node_name"`
		Pool string `json:"nomad_node_pool"`
	}
	_, _, err := jwt.NewParser().ParseUnverified(copied["jwt"], &claims)
	acctest.Check(t, err)
	acctest.Equal(t, "the introduction", claims.Name+claims.Pool+claims.ExpiresAt.Sub(claims.IssuedAt.Time).String(), "n1build10m0s")

	p.PlanNothing()
	p.NomadCLI("var", "put", "-force", "source", "word="+ephemeralMarker+"-2")
	p.Edit("version = 1", "version = 2")
	saved = p.PlanDuringOutage()
	printed += saved.WarnsOnceOfOutage().Text + saved.Apply().Text
	acctest.Equal(t, "the word", p.NomadCLI("var", "get", "-item=word", "copy"), ephemeralMarker+"-2")
	acctest.NewOutput(t, printed+p.EverythingKept().Text).Lacks(ephemeralMarker, token.SecretID, copied["jwt"])
	p.PlanDuringOutage("-destroy").Apply()
}

func TestAccEphemeral_FailuresAndWarningsSayWhy(t *testing.T) {
	p, _ := ephemeralProject(t)
	p.Edit(`"10m"`, `"2h"`)
	p.Apply().Has("Nomad has cut it from 2h0m0s to 30m0s")

	p.Proxy.Inject(devnomad.Page(http.StatusNotFound).On("introduction"))
	p.Fail("plan").Has("That needs Nomad 1.11")
	p.Proxy.Inject(nil)

	p.Edit("/source/", "none")
	p.Set("accessor", exampleID)
	p.Fail("plan").Has(`Nomad has no variable "none"`, `Nomad has no ACL token "`+exampleID)
	p.UseToken(p.Token(readNodes))
	p.Edit(`resource "nomad_variable" "copy" {`, `resource "nomad_variable" "copy" {`+"\ncount = 0")
	p.Fail("plan").Has(`node { policy = "write" }`, "read on the variable's path")
}

func TestAccEphemeral_VariableThatTheSameApplyCreates(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, `
		resource "nomad_variable" "source" {
		  path  = var.id
		  items = { word = "one" }
		}
		ephemeral "nomad_variable" "this" {
		  path       = nomad_variable.source.path
		  depends_on = [nomad_variable.source]
		}
		resource "nomad_variable" "copy" {
		  path     = "${var.id}/copy"
		  items_wo = jsonencode(ephemeral.nomad_variable.this.items)
		}`)
	p.Apply()
	acctest.Equal(t, "the word", p.NomadCLI("var", "get", "-item=word", p.ID+"/copy"), "one")
}

func TestAccEphemeral_ApplyWaitsForNomad(t *testing.T) {
	p, _ := ephemeralProject(t)
	saved := p.PlanDuringOutage()
	// This is longer than a plan waits.
	var back time.Time
	var first sync.Once
	p.Proxy.Inject(func(w http.ResponseWriter, r *http.Request, nomad http.Handler) {
		first.Do(func() { back = time.Now().Add(5 * time.Second) })
		if time.Now().Before(back) {
			devnomad.ResetBefore(w, r, nomad)
		} else {
			nomad.ServeHTTP(w, r)
		}
	})
	saved.Apply()
	acctest.Equal(t, "the word", p.NomadCLI("var", "get", "-item=word", "copy"), ephemeralMarker)
}
