package volume_test

import (
	"fmt"
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tools"
)

// generatedByOldTerraform is the configuration that a Terraform writes which crashes on a computed nested attribute.
func generatedByOldTerraform(p *acctest.Project, typeName, id string) acctest.Output {
	p.T.Helper()
	other := acctest.ProjectOn(p.T, p.Nomad, fmt.Sprintf("import {\nto = %s.this\nid = %q\n}", typeName, id))
	other.WithCLI(tools.Terraform.At("1.5.7")).Run("plan", "-generate-config-out=generated.tf").Has("1 to import, 0 to add, 0 to change")
	return acctest.NewOutput(p.T, other.Read("generated.tf"))
}

func TestAccHost_OldTerraformGeneratesTheConfigurationOfARegistration(t *testing.T) {
	const kind = "nomad_dynamic_host_volume_registration"
	folder := t.TempDir()
	p := hostProject(t, plainHost)
	p.Write("main.tf", fmt.Sprintf(`
		resource %q "this" {
		  name      = "data"
		  node_id   = %q
		  host_path = %q`+writer+"\n}", kind, p.Nomad.NodeID, folder))
	p.Apply()
	generatedByOldTerraform(p, kind, onlyHost(p).ID).Has(folder)
}

func TestAccCSI_OldTerraformGeneratesTheConfigurationOfEachType(t *testing.T) {
	p := csiProject(t, plainCSI)
	p.Apply()
	generatedByOldTerraform(p, "nomad_csi_volume", "data@default").Has(`"disk"`)
	generatedByOldTerraform(p, "nomad_csi_volume_registration", "data@default").Has(`"ext-disk"`)
	generatedByOldTerraform(p, "nomad_external_volume", "data@default").Has(`"disk"`)
	generatedByOldTerraform(p, "nomad_volume", "data@default").Has(`"ext-disk"`)
}
