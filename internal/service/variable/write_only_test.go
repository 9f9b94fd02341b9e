package variable_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
)

// generated is a password that differs in each run, as one from an ephemeral resource does.
var generated = strings.Replace(writeOnly, `log = "one"`, "log = uuid()", 1)

func liveItems(p *acctest.Project) string {
	p.T.Helper()
	return fmt.Sprint(acctest.Answer(p.Nomad.API.Variables().Read(p.ID, nil))(p.T).Items)
}

func TestAccVariable_RotatedKeysOverwriteNoSecret(t *testing.T) {
	p := acctest.NewProject(t, acctest.Own{}, generated)
	p.Apply()
	first := liveItems(p)
	for _, plan := range []func(...string) *acctest.Plan{p.Plan, p.PlanDuringOutage} {
		index := acctest.Answer(p.Nomad.API.Variables().Read(p.ID, nil))(t).ModifyIndex
		p.NomadCLI("operator", "root", "keyring", "rotate", "-full", "-now")
		p.Until("the variable is written again", func() bool {
			if p.Nomad.API.System().GarbageCollect() != nil {
				return false
			}
			return acctest.Answer(p.Nomad.API.Variables().Read(p.ID, nil))(t).ModifyIndex > index
		})
		plan().Apply().Lacks("outside Terraform")
		acctest.Equal(t, "the items", liveItems(p), first)
	}
	p.PlanNothing()
}

// asOfficial makes the state one that the official provider has refreshed.
func asOfficial(p *acctest.Project) {
	p.T.Helper()
	state := regexp.MustCompile(`"(modify_index|private)": [^,\n]*,?`).ReplaceAllString(p.Read("terraform.tfstate"), "")
	state = regexp.MustCompile(`,(\s*\})`).ReplaceAllString(state, "$1")
	p.Write("terraform.tfstate", strings.Replace(state, `"items": null`, `"items": {}`, 1))
}

func TestAccVariable_SwitchOverwritesNoSecret(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, generated)
	p.Apply()
	first := liveItems(p)
	asOfficial(p)
	p.Plan("-refresh=false").ChangesNoValue()
	p.Apply().Has("0 changed")
	acctest.Equal(t, "the items", liveItems(p), first)
	acctest.NewOutput(t, p.Read("terraform.tfstate")).Lacks(strings.Trim(strings.TrimPrefix(first, "map[log:"), "]"))
	p.Edit("version = 1", "version = 2")
	p.Apply()
	acctest.Equal(t, "the items are new", liveItems(p) != first, true)
}

func TestAccVariable_OmittedVersionFollowsTheItems(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, writeOnly)
	p.Edit("items_wo_version = 1", "")
	p.Apply()
	p.PlanNothing()
	p.Edit(`"one"`, `"two"`)
	p.Apply().Has("items_wo_version = 1 -> 2")
	want(p, "map[log:two]")

	// An older release kept neither a version nor a digest.
	asOfficial(p)
	p.Write("terraform.tfstate", strings.Replace(p.Read("terraform.tfstate"), `"items_wo_version": 2`, `"items_wo_version": null`, 1))
	p.PlanNothing()
	p.Edit(`"two"`, `"three"`)
	p.Apply()
	want(p, "map[log:three]")
}

func TestAccVariable_WriteOutlastsALeaderChange(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, plain)
	p.Proxy.Inject(devnomad.Refuse("raft apply failed: leadership lost while committing log").First(1).On("^PUT"))
	p.Apply()
	want(p, "map[log:one]")
}

func TestAccSharing_SeededSecretIsRotatedElsewhere(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ ignored, version string }{
		{"all", ""}, {"[items_wo]", ""}, {"[items_wo]", "items_wo_version = 1"}, {"[items_wo, items_wo_version]", "items_wo_version = 1"},
	} {
		t.Run(c.ignored+c.version, func(t *testing.T) {
			p := acctest.NewProject(t, acctest.Server, writeOnly).WithWriteOnly()
			lifecycle := "\nlifecycle { ignore_changes = " + c.ignored + " }"
			p.Edit("items_wo_version = 1", c.version+lifecycle)
			p.Apply()
			p.PlanNothing()
			put(p, "log=rotated")
			p.Apply().Has("0 changed").Lacks("outside Terraform")
			p.PlanDuringOutage().Apply()
			want(p, "map[log:rotated]")

			p.NomadCLI("var", "purge", p.ID)
			p.Apply()
			want(p, "map[log:one]")

			put(p, "log=rotated")
			p.Apply().Has("0 changed")
			p.Edit(lifecycle, "")
			p.Apply().Has("A write-only value was changed outside Terraform")
			want(p, "map[log:one]")
		})
	}
}
