package volume_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tfcli"
)

func storageMachine(p *acctest.Project, name string) *devnomad.Agent {
	p.T.Helper()
	machine := acctest.StorageAgent(p.T)
	machine.ClientOf, machine.Name = p.Nomad, name
	return machine.Get(p.T)
}

// guideRecipe is the configuration in the guide's section on host volumes.
func guideRecipe(t *testing.T) string {
	t.Helper()
	guide, err := os.ReadFile("../../../docs/guides/machines.md")
	acctest.Check(t, err)
	_, section, _ := strings.Cut(string(guide), "## A machine with a host volume")
	return strings.TrimPrefix(strings.Split(section, "```")[1], "terraform")
}

func TestAccDrain_HostVolumeMovesByTheGuidesRecipe(t *testing.T) {
	p := acctest.NewProject(t, acctest.Own{Since: acctest.HostVolumesSince}, guideRecipe(t))
	storageMachine(p, "db-1")
	p.Apply()
	useOutside(p, "host")
	next := storageMachine(p, "db-2")
	p.Edit(`["db-1"]`, `["db-1", "db-2"]`)
	p.Apply()
	p.Scale("g", 0)
	copied := filepath.Join(p.Attribute(`nomad_dynamic_host_volume.data["db-2"]`, "host_path"), "rows")
	acctest.Check(t, os.WriteFile(copied, nil, 0o600))
	p.Edit(`["db-1", "db-2"]`, `["db-2"]`)
	p.Apply()
	p.Scale("g", 1)
	p.Until("the job runs on the new machine", func() bool { return p.RunningOn(next.NodeID) == 1 })
	_, err := os.Stat(copied)
	acctest.Check(t, err)
	p.PlanNothing()
}

func TestAccDrain_PlanSaysThatAHostVolumeCannotMove(t *testing.T) {
	config := strings.Replace(guideRecipe(t), "drain {}", "drain {}\nlifecycle { create_before_destroy = true }", 1)
	p := acctest.NewProject(t, acctest.Own{Since: acctest.HostVolumesSince}, config)
	old := storageMachine(p, "db-1")
	p.Apply()
	useOutside(p, "host")
	next := storageMachine(p, "db-2")
	p.Edit("each.key", `"db-2"`)
	p.ApplyFails().Has(`Data that cannot move: host volume "data" of node "db-1". It is in use by group "g"`, "A machine with a host volume")
	acctest.Equal(t, "what runs on the old node", p.RunningOn(old.NodeID), 1)

	// The guide's way on, for one who has applied in spite of that.
	p.Scale("g", 0)
	p.Apply()
	acctest.Equal(t, "the volume's node", onlyHost(p).NodeID, next.NodeID)
	p.PlanNothing()
}

func TestAccDrain_CSIVolumeWithOneWriterMovesButCannotSurge(t *testing.T) {
	p := acctest.NewProject(t, acctest.Own{}, plainCSI+`
		resource "nomad_node" "this" {
		  name = "old"
		  drain { surge = ["*"] }
		}`)
	old := storageMachine(p, "old")
	p.Write("plugin.nomad", strings.Replace(strings.Replace(acctest.PluginJobspec(t), "group", "type = \"system\"\ngroup", 1),
		"update { max_parallel = 0 }", "", 1))
	p.NomadCLI("job", "run", "-detach", "plugin.nomad")
	p.Apply()
	p.Write("user.nomad", strings.Replace(user(p.ID, "csi"), "update {", "migrate { min_healthy_time = \"1s\" }\nupdate {", 1))
	p.NomadCLI("job", "run", "-detach", "user.nomad")
	awaitUser(p)
	next := storageMachine(p, "next")
	p.Until("the plugin runs on both", func() bool {
		return acctest.Answer(p.Nomad.API.CSIPlugins().Info(acctest.PluginID, nil))(t).NodesHealthy == 2
	})
	destroyNode := append([]string{tfcli.Destroy[0], "-target=nomad_node.this"}, tfcli.Destroy[1:]...)
	p.Fail(destroyNode...).Has("A surge cannot work", "a volume that takes one writer")
	p.WantDrainEvents(old.NodeID, "")

	p.Edit(`surge = ["*"]`, "")
	p.Apply()
	p.Run(destroyNode...)
	acctest.Equal(t, "what runs on the old node", p.RunningOn(old.NodeID), 0)
	acctest.Equal(t, "what runs on the new node", p.RunningOn(next.NodeID), 2)
}
