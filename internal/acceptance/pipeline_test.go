package acceptance

import (
	"strings"
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
)

const (
	pipeline       = "pipeline"
	testingExample = "testing"
)

// csiUser is what the pipeline's policies allow, and its example leaves out since it would need a plugin.
const csiUser = `
	resource "nomad_csi_volume" "disk" {
	  namespace = "shop"
	  volume_id = "disk"
	  name      = "disk"
	  plugin_id = "` + acctest.PluginID + `"
	  capability {
	    access_mode     = "single-node-writer"
	    attachment_mode = "file-system"
	  }
	}
	resource "nomad_job" "mounts" {
	  namespace        = "shop"
	  purge_on_destroy = true
	  jobspec          = <<-EOT
	    job "mounts" {
	      group "g" {
	        count = 0
	        volume "v" {
	          type            = "csi"
	          source          = "${nomad_csi_volume.disk.volume_id}"
	          access_mode     = "single-node-writer"
	          attachment_mode = "file-system"
	        }
	        ` + acctest.OutsideTask + `
	      }
	    }
	  EOT
	}`

func TestAccPipeline_PlansWithOneTokenAndAppliesWithAnother(t *testing.T) {
	agent := acctest.StorageAgent(t)
	agent.ACL = true
	p := exampleProject(t, agent, pipeline)
	p.UseToken(devnomad.RootToken)
	p.NomadCLI("namespace", "apply", "shop")
	p.StartPlugin()
	p.Write("csi.tf", csiUser)
	p.Env = append(p.Env, "NOMAD_ADDR="+p.Proxy.Address)
	p.Set("stripe_url", "https://marker.invalid")
	p.ID, p.Namespace = "api", "shop"
	planner, applier := p.Token(p.Read("plan.policy.hcl")), p.Token(p.Read("apply.policy.hcl"))
	plan := func(args ...string) *acctest.Plan {
		p.UseToken(planner)
		defer p.UseToken(applier)
		saved := p.Plan(args...)
		saved.Lacks("not checked", "marker")
		return saved
	}

	p.UseToken(planner)
	p.ApplyFails().Has("Permission denied")
	acctest.Equal(t, "what the plan's token has made", len(p.State()), 0)
	plan().Apply().Has("6 added")

	bad := plan("-var=release=2")
	bad.Has("env.RELEASE: 1 -> 2")
	bad.ApplyFails().Has("Nomad reverted the job", "| FATAL: QUEUE_URL is not set")
	plan().Changes("nomad_job.api", "job: Nomad already runs this").Apply()
	p.WantVersion(2)

	plan("-var=schema_version=2").Apply()
	plan().Changes("nomad_job.migrate", "job: has ended, and runs again", "group[migrate].task[migrate].env.SCHEMA_VERSION: 2 -> 1").Apply()
	p.ID = "migrate"
	acctest.Equal(t, "runs of the migration", len(acctest.Answer(p.Nomad.API.Jobs().Allocations(p.ID, true, p.QueryOptions()))(t)), 3)

	plan("-destroy").Apply()
	acctest.Equal(t, "what is left", len(p.State())+len(p.HostVolumes())+len(p.CSIVolumes()), 0)
}

func TestAccTesting_WithoutAClusterAndWithOne(t *testing.T) {
	const offline, cluster = "tests/offline.tftest.hcl", "tests/cluster.tftest.hcl"
	p := exampleProject(t, acctest.Own{Client: true}, testingExample)
	p.ID = "api"
	// Neither file may follow the environment to a real cluster.
	p.Env = append(p.Env, "NOMAD_ADDR="+p.Proxy.Address)
	p.Run("test", "-filter="+offline).Has("1 passed")
	p.WantNoRequests(acctest.AnyRequest)

	p.Write(cluster, strings.Replace(p.Read(cluster), "http://127.0.0.1:4646", p.Proxy.Address, 1))
	p.Run("test", "-filter="+cluster).Has("2 passed")
	acctest.Equal(t, "whether the job was stopped at the end", *p.Job().Stop, true)

	p.Write("api.nomad.hcl", strings.Replace(p.Read("api.nomad.hcl"), "auto_revert", "auto_revrt", 1))
	p.Fail("test", "-filter="+offline).Has("A failed rollout must be reverted.", `Did you mean "auto_revert"?`)
}
