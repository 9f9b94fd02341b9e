package lifecycle

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/knownvalue"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"
	"github.com/hashicorp/terraform-plugin-testing/terraform"
	"github.com/hashicorp/terraform-plugin-testing/tfjsonpath"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
)

func TestMain(m *testing.M) { acctest.Main(m) }

const thisToken = "nomad_token.this"

// withProvider makes the endpoint unknown in a plan whose generation is new.
func withProvider(p *acctest.Project, generation int, config string) string {
	return fmt.Sprintf(`
		resource "terraform_data" "cluster" {
		  input            = %q
		  triggers_replace = %d
		}
		provider "nomad" { address = terraform_data.cluster.output }
		%s`, p.Proxy.Address, generation, config)
}

// beforeApply acts between a step's plan and its apply.
type beforeApply func() error

func (act beforeApply) CheckPlan(_ context.Context, _ plancheck.CheckPlanRequest, resp *plancheck.CheckPlanResponse) {
	resp.Error = act()
}

func planChecks(checks ...plancheck.PlanCheck) resource.ConfigPlanChecks {
	return resource.ConfigPlanChecks{PreApply: checks}
}

func TestAccGeneric_ValuesThatNomadAssigns(t *testing.T) {
	p := acctest.NewProject(t, acctest.Own{ACL: true}, "")
	config := func(generation int, name string) string {
		return withProvider(p, generation, `resource "nomad_token" "this" {`+"\nname = \""+name+"\"\npolicies = [\"b\", \"a\"]\n}")
	}
	var secrets []string
	// inNomad checks that the state's secret is that of the one token of this name.
	inNomad := func(name string, isNew bool) resource.TestCheckFunc {
		return resource.TestCheckResourceAttrWith(thisToken, "secret_id", func(secret string) error {
			listed, _, err := p.Nomad.API.ACLTokens().List(&api.QueryOptions{Filter: `Type == "client"`})
			acctest.Check(t, err)
			live, _, err := p.Nomad.API.ACLTokens().Self(&api.QueryOptions{AuthToken: secret})
			acctest.Check(t, err)
			acctest.Equal(t, "tokens, the name, and a new secret", fmt.Sprint(len(listed), live.Name, !slices.Contains(secrets, secret)), fmt.Sprint(1, name, isNew))
			secrets = append(secrets, secret)
			return nil
		})
	}
	secret := tfjsonpath.New("secret_id")
	known, unknown := plancheck.ExpectKnownValue(thisToken, secret, knownvalue.NotNull()), plancheck.ExpectUnknownValue(thisToken, secret)
	up := beforeApply(p.Proxy.Up)

	acctest.RunSteps(t, sampleServer, resource.TestCase{Steps: []resource.TestStep{
		{Config: config(1, "one"), Check: inNomad("one", true)},
		{Config: config(1, "two"), Check: inNomad("two", false), ConfigPlanChecks: planChecks(known)},
		{
			ResourceName: thisToken, ImportState: true, ImportStateVerify: true,
			// The import command takes no address from a resource.
			Config: strings.Replace(config(1, "two"), "terraform_data.cluster.output", strconv.Quote(p.Proxy.Address), 1),
		},
		{Config: config(1, "two"), Check: inNomad("two", false), PreConfig: p.Proxy.Down, ConfigPlanChecks: planChecks(known, up)},
		{Config: config(2, "two"), Check: inNomad("two", false), ConfigPlanChecks: planChecks(unknown)},
		{Config: config(3, "two"), Check: inNomad("two", true), PreConfig: p.ReplaceCluster, ConfigPlanChecks: planChecks(unknown)},
		{
			Config: config(3, "two"), PreConfig: func() { p.ReplaceCluster(); p.Proxy.Down() },
			ConfigPlanChecks: planChecks(known, up), ExpectError: regexp.MustCompile("The object is gone"),
		},
		{Config: config(3, "two"), Check: inNomad("two", true)},
	}})
}

func TestAccGeneric_FailureAfterACreateLosesNothing(t *testing.T) {
	p := acctest.NewProject(t, acctest.Own{ACL: true}, "")
	config := withProvider(p, 1, `resource "nomad_token" "this" {`+"\nname = \""+failsAfterLanding+"\"\npolicies = [\"a\"]\n}")
	acctest.RunSteps(t, sampleServer, resource.TestCase{Steps: []resource.TestStep{
		{Config: config, ExpectError: regexp.MustCompile("never became ready")},
		{
			Config:           strings.Replace(config, failsAfterLanding, "ready", 1),
			ConfigPlanChecks: planChecks(plancheck.ExpectResourceAction(thisToken, plancheck.ResourceActionReplace)),
			Check: func(*terraform.State) error {
				listed, _, err := p.Nomad.API.ACLTokens().List(&api.QueryOptions{Filter: `Type == "client"`})
				acctest.Equal(t, "tokens", len(listed), 1)
				return err
			},
		},
	}})
}

func TestAccGeneric_SetOfBlocksWithAComputedAttribute(t *testing.T) {
	p := acctest.NewProject(t, acctest.Own{ACL: true}, "")
	_, err := p.Nomad.API.ACLPolicies().Upsert(&api.ACLPolicy{Name: "nodes", Rules: `node { policy = "read" }`}, nil)
	acctest.Check(t, err)
	blocks := map[string]string{}
	for _, name := range []string{"a", "b", "c"} {
		role, _, err := p.Nomad.API.ACLRoles().Create(&api.ACLRole{Name: name, Policies: []*api.ACLRolePolicyLink{{Name: "nodes"}}}, nil)
		acctest.Check(t, err)
		blocks[name] = fmt.Sprintf("role { id = %q }\n", role.ID)
	}
	step := func(generation int, first, second string) resource.TestStep {
		return resource.TestStep{
			Config: withProvider(p, generation, "resource \"nomad_token\" \"this\" {\n"+blocks[first]+blocks[second]+"}"),
			Check: resource.ComposeTestCheckFunc(
				resource.TestCheckTypeSetElemNestedAttrs(thisToken, "role.*", map[string]string{"name": first}),
				resource.TestCheckTypeSetElemNestedAttrs(thisToken, "role.*", map[string]string{"name": second})),
		}
	}
	acctest.RunSteps(t, sampleServer, resource.TestCase{Steps: []resource.TestStep{step(1, "a", "b"), step(1, "c", "a"), step(2, "a", "c")}})
}

func TestAccGeneric_WriteOnlyValueInASingleBlockIsSentAtEachUpdate(t *testing.T) {
	p := acctest.NewProject(t, acctest.Own{ACL: true}, "")
	bodies := p.RecordBodies("^PUT")
	config := func(ttl string) string {
		return withProvider(p, 1, `
			resource "nomad_method" "this" {
			  name          = "sso"
			  max_token_ttl = "`+ttl+`"
			  config {
			    client_id = "ours"
			    secret_wo = "hush"
			  }
			}`)
	}
	sent := func(ttl, format string) resource.TestCheckFunc {
		return resource.ComposeTestCheckFunc(resource.TestCheckNoResourceAttr("nomad_method.this", "config.secret_wo"), func(*terraform.State) error {
			acctest.NewOutput(t, <-bodies).Has(`"OIDCClientSecret":"hush"`, `"MaxTokenTTL":"`+ttl, `"TokenNameFormat":"`+format+`"`)
			return nil
		})
	}
	acctest.RunSteps(t, sampleServer, resource.TestCase{Steps: []resource.TestStep{
		{Config: config("60m"), Check: sent("1h", "")},
		{Config: config("1h"), ConfigPlanChecks: planChecks(plancheck.ExpectEmptyPlan())},
		{Config: config("2h"), Check: sent("2h", "${auth_method_type}-${auth_method_name}")},
	}})
}
