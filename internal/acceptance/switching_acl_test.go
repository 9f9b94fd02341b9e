package acceptance

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tfcli"
)

const officialACLStates = "testdata/official/acl-states"

// fillAndAdopt fills the cluster from the configuration, and then puts what Nomad assigned into the project's state.
// It gives the state that the fill made.
func fillAndAdopt(p *acctest.Project) map[string]tfcli.Instance {
	p.T.Helper()
	text, old := p.Read("terraform.tfstate"), p.State()
	p.Remove("terraform.tfstate")
	p.Apply()
	fresh := p.State()
	for address, instance := range old {
		for _, name := range []string{"host_path", "node_id", "id", "secret_id", "create_time", "expiration_time"} {
			if was := instance.Attributes[name]; len(was) > len(`""`) && string(was) != "null" {
				text = strings.ReplaceAll(text, string(was), string(fresh[address].Attributes[name]))
			}
		}
	}
	p.Write("terraform.tfstate", text)
	return fresh
}

func officialACLProject(t *testing.T, agent acctest.AgentSource, name string) (p *acctest.Project, ours map[string]tfcli.Instance) {
	t.Helper()
	t.Parallel()
	p = officialProject(t, agent, filepath.Join(officialACLStates, name))
	p.UseToken(devnomad.RootToken)
	p.Set("pem_key", acctest.NewIssuer(t).PrivateKey)
	return p, fillAndAdopt(p)
}

func TestAccSwitching_EveryOfficialACLStateOpensWithAnEmptyPlan(t *testing.T) {
	t.Parallel()
	agent := withACLs.SharedWithin(t)
	for _, state := range statesIn(t, officialACLStates, "acl_token_full", "acl_auth_method_oidc_2_5_2") {
		t.Run(state, func(t *testing.T) {
			p, ours := officialACLProject(t, agent, state)
			// That release has "" for null, and its sensitive values under other paths, which only a refresh corrects.
			older := strings.HasSuffix(state, "_2_5_2")
			if !older {
				p.Run("plan", "-detailed-exitcode", "-refresh=false")
			}
			// The official provider rewrites a token's TTL, where this one keeps its spelling.
			if !older && state != "acl_token_expiring" {
				wantSameAttributes(p, ours)
			}
			original := p.Read("terraform.tfstate")
			opensInEveryWay(p)

			p.Write("terraform.tfstate", original)
			p.PlanDuringOutage().Apply().Has("0 added", "0 destroyed")
			p.WantNoRequests("^(PUT|POST|DELETE)")
			p.PlanNothing()
		})
	}
}

// wantSameAttributes checks that what refers to an attribute gets the same value from either provider.
func wantSameAttributes(p *acctest.Project, ours map[string]tfcli.Instance, speltOtherwise ...string) {
	p.T.Helper()
	for address, official := range p.State() {
		for name, want := range official.Attributes {
			if !slices.Contains(speltOtherwise, name) {
				acctest.Equal(p.T, address+"."+name, inOneOrder(ours[address].Attributes[name]), inOneOrder(want))
			}
		}
	}
}

var nullMember = regexp.MustCompile(`,"\w+":null`)

// inOneOrder is for a set, whose order follows the IDs in it.
func inOneOrder(value json.RawMessage) string {
	var elements []json.RawMessage
	if json.Unmarshal(value, &elements) != nil {
		elements = []json.RawMessage{value}
	}
	slices.SortFunc(elements, func(a, b json.RawMessage) int { return bytes.Compare(a, b) })
	compact, _ := json.Marshal(elements)
	// A block may have more attributes here.
	return nullMember.ReplaceAllString(string(compact), "")
}

func TestAccSwitching_OfficialHashShowsANewWriteOnlyValue(t *testing.T) {
	p, _ := officialACLProject(t, withACLs, "acl_auth_method_write_only")
	p.Edit(`"not-a-secret"`, `"another-one"`)
	p.Apply().Has("oidc_client_secret_wo_version = 1 -> 2")
	p.PlanNothing()
}
