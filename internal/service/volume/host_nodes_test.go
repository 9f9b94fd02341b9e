package volume_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tfcli"
)

func TestAccHost_CreateWaitsForANodeThatIsNotConnected(t *testing.T) {
	p := hostProject(t, with(plainHost, `timeouts { create = "2s" }`))
	node := p.AddNode()
	p.Edit("# more", fmt.Sprintf("node_id = %q", node.NodeID))
	node.Kill()
	p.ApplyFails().Has("No path to node", "still so after 2s")
	acctest.Equal(t, "the create was repeated", len(p.Requests(createsHost)) > 1, true)
}

// otherPlugin keeps each volume in one folder.
const otherPlugin = `#!/bin/sh
case $1 in
fingerprint) echo '{"version": "1.0.0"}' ;;
create) echo "{\"path\": \"$(dirname "$0")\", \"bytes\": 0}" ;;
esac`

func TestAccHost_PluginAndSizesChangeInPlace(t *testing.T) {
	plugins := t.TempDir()
	acctest.Check(t, os.WriteFile(filepath.Join(plugins, "other"), []byte(otherPlugin), 0o700))
	agent := acctest.StorageAgent(t)
	agent.Config += fmt.Sprintf("client { host_volume_plugin_dir = %q }\n", plugins)
	p := acctest.NewProject(t, agent, plainHost)
	p.Apply()
	p.Edit(`"1GiB"`, `"1MiB"`)
	p.Edit(`"10GB"`, `"2MiB"`)
	p.Plan().Does("update", thisHost).Apply()
	acctest.Equal(t, "the least size", onlyHost(p).RequestedCapacityMinBytes, 1<<20)
	p.Edit("capacity_", "# capacity_")
	p.Apply()
	p.PlanNothing()

	p.Edit(`"mkdir"`, `"other"`)
	saved := p.Plan().Does("update", thisHost)
	saved.Has("Another plugin takes the volume over")
	saved.Apply()
	p.WantAttributes(thisHost, "host_path", plugins)
	p.PlanNothing()
}

func TestAccHost_VolumeOfAPurgedNodeStaysInThePlan(t *testing.T) {
	p := hostProject(t, plainHost)
	node := p.AddNode()
	p.Edit("# more", fmt.Sprintf("constraint {\nattribute = \"$${node.unique.id}\"\nvalue = %q\n}", node.NodeID))
	p.Apply()
	p.PlanNothing()
	node.Kill()
	_, _, err := p.Nomad.API.Nodes().Purge(node.NodeID, nil)
	acctest.Check(t, err)
	saved := p.Plan().Does("update", thisHost)
	saved.Has("Warning: The volume's node is gone")
	saved.ApplyFails().Has("Error: The volume's node is gone", "-force")

	p.NomadCLI("volume", "delete", "-type=host", "-force", onlyHost(p).ID)
	p.Plan().Does("create", thisHost)
}

func TestAccHost_NamespaceIsNotDeletedOverItsVolumes(t *testing.T) {
	p := hostProject(t, with(plainHost, "namespace = nomad_namespace.this.name")+`
		resource "nomad_namespace" "this" {
		  name = "shop"
		  timeouts { delete = "1s" }
		}`)
	p.Namespace = "shop"
	p.Apply()
	p.Run("state", "rm", thisHost)
	p.Fail(tfcli.Destroy...).Has("still in use after 1s", `host volumes, such as "data"`)
	p.NomadCLI("volume", "delete", "-type=host", "-namespace=shop", onlyHost(p).ID)
	p.Destroy()
}

func TestAccCSI_CreateOutlastsALeaderChange(t *testing.T) {
	p := csiProject(t, plainCSI)
	p.Proxy.Inject(devnomad.Refuse("rpc error: 1 error occurred:\n\t* leadership lost while committing log\n\n").First(1).On(writes))
	p.Apply()
	p.PlanNothing()
}
