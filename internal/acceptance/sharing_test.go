package acceptance

import (
	"fmt"
	"path"
	"strings"
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
)

const sharingAJob = "sharing-a-job"

// The steps are those of the guide, in its order.
func TestAccSharing_GuideWorksAsItIsWritten(t *testing.T) {
	p := exampleProject(t, acctest.Own{}, sharingAJob)
	p.Set("nomad_address", p.Proxy.Address)
	replace := func(file string, edits ...string) string { return strings.NewReplacer(edits...).Replace(p.Read(file)) }
	runByHand := func(id string, edits ...string) {
		p.Write("outside.nomad", replace(id+".nomad.hcl", edits...))
		p.NomadCLI("job", "run", "-detach", "outside.nomad")
	}
	want := func(id, runs string) {
		t.Helper()
		p.ID = id
		task := p.Job().TaskGroups[0].Tasks[0]
		acctest.Equal(t, id, fmt.Sprint(path.Base(fmt.Sprint(task.Config["image"])), " ", *task.Resources.MemoryMB), runs)
	}
	p.Apply()

	runByHand("api", "api:1", "api:2")
	runByHand("worker", "worker:1", "worker:2", "64", "128")
	p.PlanNothing()
	p.Write("api.nomad.hcl", replace("api.nomad.hcl", "64", "80"))
	p.Apply()
	want("api", "api:2 80")
	want("worker", "worker:2 128")

	hotFix := []string{"api:1", "api:2", "80", "96"}
	runByHand("api", hotFix...)
	p.Plan().Changes("nomad_job.api", "job: was changed outside Terraform, and this undoes that",
		"group[api].task[server].resources.memory: 96 -> 80", "group[api]: replaces allocations")

	const owner = `preserve_fields = ["task[server].config.image"]`
	const hold = owner + "\nlifecycle { ignore_changes = [jobspec] }"
	p.Edit(owner, hold)
	p.PlanNothing()
	p.Write("live-source.tf", p.Read("live-source.tf.example"))
	p.Apply().Has("0 changed")
	p.Run("output", "-raw", "live_source").Has("memory = 96")
	p.Run("state", "show", "nomad_job.api").Has("Resources: changed")
	p.Remove("live-source.tf")

	version := *acctest.Answer(p.Nomad.API.Jobs().Info("api", nil))(t).Version
	p.Write("api.nomad.hcl", replace("api.nomad.hcl", "80", "96"))
	p.Edit(hold, owner)
	p.Plan().Changes("nomad_job.api", "job: Nomad already runs this").Apply()
	want("api", "api:2 96")
	p.WantVersion(version)

	runByHand("api", "api:1", "api:3", "96", "200")
	p.Apply()
	want("api", "api:3 96")
	p.PlanNothing()
}
