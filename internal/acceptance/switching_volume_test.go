package acceptance

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tfcli"
)

const (
	officialVolumeStates = "testdata/official/volume-states"
	officialNode         = "00000000-0000-4000-8000-00000000000a"
)

// officialVolumeProject has the volume that the official state names, made by this provider.
func officialVolumeProject(t *testing.T, agent *devnomad.Agent, name string) (p *acctest.Project, ours map[string]tfcli.Instance) {
	t.Helper()
	p = officialProjectOn(t, agent, filepath.Join(officialVolumeStates, name))
	here := strings.NewReplacer(officialNode, agent.NodeID, "/srv/data/full", t.TempDir(), "/srv/data/min", t.TempDir())
	for _, file := range []string{"main.tf", "terraform.tfstate"} {
		p.Write(file, here.Replace(p.Read(file)))
	}
	return p, fillAndAdopt(p)
}

func agentWithPlugin(t *testing.T) *devnomad.Agent {
	t.Helper()
	t.Parallel()
	p := acctest.ProjectOn(t, acctest.StorageAgent(t).Get(t), "")
	p.StartPlugin()
	return p.Nomad
}

func TestAccSwitching_EveryOfficialVolumeStateOpensWithAnEmptyPlan(t *testing.T) {
	agent := agentWithPlugin(t)
	for _, state := range statesIn(t, officialVolumeStates, "csi_volume_full", "dynamic_host_volume_full") {
		t.Run(state, func(t *testing.T) {
			t.Parallel()
			p, ours := officialVolumeProject(t, agent, state)
			older := strings.HasSuffix(state, "_2_5_2")
			if !older {
				p.Run("plan", "-detailed-exitcode", "-refresh=false")
				wantSameAttributes(p, ours, "capacity", "capacity_min", "capacity_max", "context")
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

func TestAccSwitching_VolumeOfSchemaVersionZeroOpens(t *testing.T) {
	p, _ := officialVolumeProject(t, agentWithPlugin(t), "volume_minimal")
	official := p.Read("terraform.tfstate")
	p.Edit("  plugin_id", "mount_options { fs_type = \"ext4\" }\nplugin_id")
	p.Apply()
	older := strings.NewReplacer(`"schema_version": 1`, `"schema_version": 0`, `"mount_options": []`,
		`"mount_options": {"fs_type": "ext4"}`,
		`"capability": [],`, "", `"topology_request": [],`, "").Replace(official)
	acctest.NewOutput(t, older).Has(`"schema_version": 0`, "ext4").Lacks("capability")
	p.Write("terraform.tfstate", older)
	p.Run("plan", "-detailed-exitcode", "-refresh=false")
	p.PlanNothing()
}

func TestAccSwitching_DeprecatedVolumeMovesToItsSuccessor(t *testing.T) {
	agent := agentWithPlugin(t)
	successors := map[string]string{"external_volume": "nomad_csi_volume", "volume": "nomad_csi_volume_registration"}
	for _, name := range []string{"external_volume_full", "external_volume_minimal", "volume_full", "volume_minimal"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p, _ := officialVolumeProject(t, agent, name)
			kind := name[:strings.LastIndex(name, "_")]
			old, official, config := "nomad_"+kind, p.Read("terraform.tfstate"), p.Read("main.tf")
			p.Apply().Has("Use " + successors[kind])
			ours := p.Read("terraform.tfstate")

			config = regexp.MustCompile(`(?m)^  type .*$`).ReplaceAllString(config, "")
			config = regexp.MustCompile(`(?m)^  access_mode.*\n.*$`).ReplaceAllString(config, "capability {\n$0\n}")
			p.Write("main.tf",
				strings.Replace(config, old, successors[kind], 1)+
					fmt.Sprintf("moved {\nfrom = %s.this\nto = %s.this\n}\n", old, successors[kind]))
			p.Proxy.Requests()
			for _, state := range []string{official, ours} {
				p.Write("terraform.tfstate", state)
				p.Apply().Has("0 added, 0 changed, 0 destroyed").Lacks("Use " + successors[kind])
				p.PlanNothing()
				p.WantNoRequests("^(PUT|POST|DELETE)")
			}
		})
	}
}
