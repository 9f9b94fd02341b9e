package acl_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tfcli"
)

// These go beyond the conformance test, in which Nomad answers again at once.

type assignedType struct {
	config, route string
	// live gives the text of each such object in Nomad.
	live func(*acctest.Project) []string
}

var assignedTypes = map[string]assignedType{
	"nomad_acl_token": {plainToken, "token", func(p *acctest.Project) (texts []string) {
		for _, token := range p.ClientTokens() {
			texts = append(texts, token.Name)
		}
		return texts
	}},
	"nomad_acl_role": {plainRole, "role", func(p *acctest.Project) (texts []string) {
		for _, role := range p.Roles() {
			texts = append(texts, role.Description)
		}
		return texts
	}},
	"nomad_acl_binding_rule": {jwtMethod + plainRule, "binding-rule", func(p *acctest.Project) (texts []string) {
		for _, rule := range p.BindingRules() {
			texts = append(texts, rule.Description)
		}
		return texts
	}},
}

func (a assignedType) creates() string { return "^PUT /v1/acl/" + a.route + "$" }

func (a assignedType) want(p *acctest.Project, texts string) {
	p.T.Helper()
	acctest.Equal(p.T, "in Nomad", strings.Join(a.live(p), " "), texts)
}

func forEachAssignedType(t *testing.T, scenario func(*acctest.Project, assignedType)) {
	t.Helper()
	t.Parallel()
	for name, a := range assignedTypes {
		t.Run(name, func(t *testing.T) { scenario(acctest.NewSecuredProject(t, a.config), a) })
	}
}

// failAfterTheCreate loses its answer, and then lets nothing through.
func failAfterTheCreate(p *acctest.Project, a assignedType, args ...string) {
	p.T.Helper()
	p.Provider(`address = terraform_data.cluster.output`, `ready_timeout = "1s"`)
	p.Proxy.Inject(devnomad.Fault(func(w http.ResponseWriter, r *http.Request, nomad http.Handler) {
		p.Proxy.Inject(devnomad.Page(http.StatusBadGateway))
		devnomad.ResetAfter(w, r, nomad)
	}).On(a.creates()))
	p.Fail(slices.Concat(tfcli.Apply, args)...)
	p.Proxy.Inject(nil)
	acctest.Equal(p.T, "objects in Nomad", len(a.live(p)), 1)
}

func TestAccLostAnswer_OutageThatOutlastsTheApplyLeavesNoSecondObject(t *testing.T) {
	forEachAssignedType(t, func(p *acctest.Project, a assignedType) {
		p.ProviderFromResource()
		for _, args := range [][]string{nil, {"-replace=terraform_data.cluster"}} {
			failAfterTheCreate(p, a, args...)
			// A role has its name from the first write on, so the next create finds that name taken.
			p.Provider(`address = terraform_data.cluster.output`, `adopt_existing = true`)
			p.Apply()
			a.want(p, "one")
			p.PlanNothing()
			if p.InState(thisToken) {
				wantOnlyToken(p, "one")
			}
			p.ReplaceCluster()
		}
	})
}

func TestAccLostAnswer_DestroyFindsATokenWhoseIDNeverArrived(t *testing.T) {
	p := acctest.NewSecuredProject(t, plainToken)
	p.ProviderFromResource()
	failAfterTheCreate(p, assignedTypes["nomad_acl_token"])
	p.Destroy()
	acctest.Equal(t, "tokens", len(p.ClientTokens()), 0)
}

func TestAccLostAnswer_CreateThatNeverLeftPutsNothingInState(t *testing.T) {
	p := acctest.NewSecuredProject(t, plainToken)
	p.Provider(`address = var.address`, `ready_timeout = "1s"`)
	p.Proxy.Down()
	p.ApplyFails().Has("Nomad is not reachable")
	acctest.Equal(t, "in state", p.InState(thisToken), false)
}

func TestAccLostAnswer_CreateThatLandsLateLeavesNoSecondObject(t *testing.T) {
	forEachAssignedType(t, func(p *acctest.Project, a assignedType) {
		var attempts atomic.Int64
		p.Proxy.Inject(devnomad.Fault(func(w http.ResponseWriter, r *http.Request, nomad http.Handler) {
			if attempts.Add(1) == 1 {
				devnomad.ResetBefore(w, r, nomad)
				return
			}
			devnomad.Twice(w, r, nomad)
		}).On(a.creates()))
		p.Apply()
		acctest.Equal(p.T, "attempts", attempts.Load(), 2)
		a.want(p, "one")
		p.PlanNothing()
	})
}

func TestAccLostAnswer_TwinTokensEachGetTheirOwn(t *testing.T) {
	p := acctest.NewSecuredProject(t, `
		resource "nomad_acl_token" "twins" {
		  count    = 4
		  name     = "one"
		  type     = "client"
		  policies = ["a"]
		}`)
	theirs := acctest.Answer(p.Nomad.API.ACLTokens().Create(&api.ACLToken{Name: "one", Type: "client", Policies: []string{"a"}}, nil))(t)
	p.Proxy.Inject(devnomad.Fault(devnomad.ResetAfter).On("^PUT /v1/acl/token$"))
	p.Apply()
	acctest.Equal(t, "tokens", len(p.ClientTokens()), 5)
	p.PlanNothing().Lacks("Two resources")
	p.Destroy()
	acctest.Equal(t, "tokens, and theirs among them", fmt.Sprint(len(p.ClientTokens()), p.TokenOf(theirs.SecretID) != nil), "1 true")
}

func TestAccLostAnswer_NextPlanNamesWhatAKilledCreateLeft(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"nomad_acl_token", "nomad_acl_binding_rule"} {
		t.Run(name, func(t *testing.T) {
			a := assignedTypes[name]
			p := acctest.NewSecuredProject(t, a.config)
			p.Plan().Lacks("left something behind")
			apply, group := p.Command(t.Context(), tfcli.Apply...), make(chan int, 1)
			kill := tfcli.Killable(apply)
			p.Proxy.Inject(devnomad.Fault(func(http.ResponseWriter, *http.Request, http.Handler) {
				kill(<-group)
			}).Nth(1).On("^PUT /v1/acl/" + a.route + "/"))
			acctest.Check(t, apply.Start())
			group <- apply.Process.Pid
			acctest.Equal(t, "the apply was killed", apply.Wait() != nil, true)

			// The state may not have had time to note the auth method.
			p.Provider("address = var.address", "adopt_existing = true")
			p.Plan("-lock=false").Has("An interrupted create has left something behind", a.live(p)[0])
		})
	}
}
