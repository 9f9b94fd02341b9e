package acceptance

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/node/roster"
)

// Each folder holds a configuration, and the state that a release wrote for it. None is ever edited.
const releasedStates = "testdata/states"

// parkedGroups are what a plan without a refresh puts right in a job, by the state's format.
var parkedGroups = map[string][]string{"6": {"replacement_warning", "task_groups"}, "7": {"replacement_warning", "task_groups"}}

func TestAccUpgrade_StateOfEveryReleaseOpensWhole(t *testing.T) {
	t.Parallel()
	formats, err := os.ReadDir(releasedStates)
	acctest.Check(t, err)
	for _, format := range formats {
		t.Run(format.Name(), func(t *testing.T) {
			p := acctest.NewProject(t, acctest.Own{Release: "1.11.3"}, "")
			p.ID = "kept"
			p.Remove("main.tf")
			acctest.Check(t, os.CopyFS(p.Dir, os.DirFS(filepath.Join(releasedStates, format.Name()))))
			// This fills the cluster. Its own state is then replaced.
			p.Apply()
			p.Write("terraform.tfstate", p.Read("state.json"))
			p.Plan("-refresh=false").ChangesNoValue(parkedGroups[format.Name()]...)
			p.PlanNothing()
			// The first refresh may be a blind one, which has to give each resource its identity too.
			resources := strings.Count(p.Read("main.tf"), `resource "`)
			p.PlanDuringOutage().Has(fmt.Sprintf("0 to add, %d to change, 0 to destroy", resources))

			// The state is now in today's format, and has lost nothing by that.
			p.Apply("-refresh-only")
			p.Private(acctest.ThisJob).Lacks("vocabulary")

			// Only the private state knows the side file and the job as they were.
			p.Write("command", "/bin/false")
			p.Plan().Has("A file that the job reads has changed", "group[g].task[t].config.command: ")
			p.Tamper(func(j *api.Job) { j.Priority = new(60) })
			p.Plan().Repairs("Priority: changed")
			if p.Job().Meta[stored.RetryKey] != "" {
				p.Tamper(func(j *api.Job) { delete(j.Meta, stored.RetryKey) })
				// Only the private state knows which number the last restart has used.
				p.Edit(`rotation = "2"`, `rotation = "3"`)
				p.Apply("-target=" + acctest.ThisJob)
				p.WantMeta(stored.RetryKey, "3")
			}
		})
	}
}

// That state has the meta of its job, under Terraform's marks for what is sensitive.
func TestAccUpgrade_MetaOfRelease7GoesUnseenAndLeavesNoMark(t *testing.T) {
	p := fromRelease(acctest.NewProject(t, acctest.Own{Release: "1.11.3"}, ""), "testdata/meta-states/7")
	p.Remove("terraform.tfstate")
	p.Apply()
	groups := p.Attribute(acctest.ThisJob, "task_groups")
	for _, upgrade := range []func() acctest.Output{
		p.PlanNothing,
		func() acctest.Output { return p.Apply("-refresh-only") },
		func() acctest.Output { return p.Apply("-refresh=false") },
		func() acctest.Output { return p.PlanDuringOutage().Apply() },
	} {
		p.Write("terraform.tfstate", p.Read("state.json"))
		upgrade().Lacks("hunter", "Changes to Outputs")
		p.Apply().Has("0 added, 0 changed, 0 destroyed")
		p.WantAttributes(acctest.ThisJob, "task_groups", groups)
		acctest.NewOutput(t, p.Read("terraform.tfstate")).Lacks(`"value": "meta"`).Has("A replacement stops")
	}
	p.ID = "kept"
	p.WantVersion(0)
}

// Each of these states was refreshed after someone had put back the job of its configuration.
const rolledBackStates = "testdata/rolled-back-states"

func TestAccUpgrade_StateKnowsTheJobThatWasLastSeen(t *testing.T) {
	t.Parallel()
	formats, err := os.ReadDir(rolledBackStates)
	acctest.Check(t, err)
	for _, format := range formats {
		t.Run(format.Name(), func(t *testing.T) {
			p := fromRelease(acctest.NewProject(t, acctest.Server, ""), filepath.Join(rolledBackStates, format.Name()))
			p.Plan("-refresh=false").Changes(acctest.ThisJob, "job: Nomad already runs this")
			p.Edit("priority = 60", "priority = 80")
			p.Plan("-refresh=false").Changes(acctest.ThisJob, "priority: 60 -> 80", "group[g]: updates in place")
		})
	}
}

func TestAccUpgrade_ReleasedStateThatHoldsAThingTwiceNamesTheCopy(t *testing.T) {
	t.Parallel()
	for _, format := range []string{"0", "6"} {
		t.Run(format, func(t *testing.T) {
			p := fromRelease(acctest.NewProject(t, acctest.Own{}, ""), filepath.Join(releasedStates, format))
			released := p.Read("terraform.tfstate")
			for typeName, thing := range map[string]string{"nomad_job": `job "kept"`, "nomad_variable": `variable "app/config"`} {
				p.Write("terraform.tfstate", withCopy(t, released, typeName))
				p.Fail("plan", "-refresh=false").Has("The state has "+thing, "twice", "terraform state rm")
				p.Run("state", "rm", typeName+".copy")
				p.Plan("-refresh=false").ChangesNoValue(parkedGroups[format]...)
			}
		})
	}
}

// withCopy gives the resource of that type a twin, as a rename that was cut short did.
func withCopy(t *testing.T, state, typeName string) string {
	t.Helper()
	var parts map[string]json.RawMessage
	var resources []map[string]json.RawMessage
	acctest.Check(t, json.Unmarshal([]byte(state), &parts))
	acctest.Check(t, json.Unmarshal(parts["resources"], &resources))
	for _, original := range resources {
		if string(original["type"]) == strconv.Quote(typeName) {
			twin := maps.Clone(original)
			twin["name"] = json.RawMessage(`"copy"`)
			resources = append(resources, twin)
		}
	}
	parts["resources"], _ = json.Marshal(resources) // Both came from JSON.
	text, _ := json.Marshal(parts)
	return string(text)
}

const releasedVolumeStates = "testdata/volume-states"

func TestAccUpgrade_VolumeStateOfEveryReleaseOpensWhole(t *testing.T) {
	t.Parallel()
	formats, err := os.ReadDir(releasedVolumeStates)
	acctest.Check(t, err)
	for _, format := range formats {
		t.Run(format.Name(), func(t *testing.T) {
			p := fromRelease(acctest.NewProject(t, acctest.StorageAgent(t), ""), filepath.Join(releasedVolumeStates, format.Name()))
			p.StartPlugin()
			serveEnterprise(p)
			fillAndAdopt(p)
			p.Run("plan", "-detailed-exitcode", "-refresh=false")
			p.PlanDuringOutage().Has("0 to add, 4 to change, 0 to destroy")
			p.PlanNothing()

			// Only the private state knows which secret was written.
			p.Edit("not-a-secret", "another-one")
			p.Apply().Has("secrets_wo_version = 1 -> 2", "0 added, 1 changed, 0 destroyed")
		})
	}
}

func fromRelease(p *acctest.Project, folder string) *acctest.Project {
	p.T.Helper()
	p.Remove("main.tf")
	acctest.Check(p.T, os.CopyFS(p.Dir, os.DirFS(folder)))
	p.Write("terraform.tfstate", p.Read("state.json"))
	return p
}

// The states that have ACL objects are apart, since Nomad assigns those other IDs at each run.
const releasedACLStates = "testdata/acl-states"

func TestAccUpgrade_ACLStateOfEveryReleaseOpensWhole(t *testing.T) {
	t.Parallel()
	formats, err := os.ReadDir(releasedACLStates)
	acctest.Check(t, err)
	for _, format := range formats {
		t.Run(format.Name(), func(t *testing.T) {
			p := fromRelease(acctest.NewSecuredProject(t, ""), filepath.Join(releasedACLStates, format.Name()))
			fillAndAdopt(p)
			p.Run("plan", "-detailed-exitcode", "-refresh=false")
			p.PlanDuringOutage().Has("0 to add, 6 to change, 0 to destroy")

			// Only the private state knows when the method was written, and with which secret.
			p.Plan().Has("A write-only value was changed outside Terraform", "0 to add, 1 to change, 0 to destroy")
			p.Edit("not-a-secret", "another-one")
			p.Apply().Has("oidc_client_secret_wo_version = 1 -> 2")
			p.PlanNothing()
		})
	}
}

// Beside each state of nodes is the mark that its node had.
const releasedNodeStates = "testdata/node-states"

func TestAccUpgrade_NodeStateOfEveryReleaseOpensWhole(t *testing.T) {
	t.Parallel()
	formats, err := os.ReadDir(releasedNodeStates)
	acctest.Check(t, err)
	for _, format := range formats {
		t.Run(format.Name(), func(t *testing.T) {
			server := acctest.Own{Config: devnomad.NoHeartbeats}
			p := fromRelease(acctest.NewProject(t, server, ""), filepath.Join(releasedNodeStates, format.Name()))
			// The node comes back under a new ID. Only the private state knows its mark.
			id, err := p.Nomad.SimulateNode(t.Context(), "worker", map[string]string{"disk": "ssd", roster.MarkKey: p.Read("mark")})
			acctest.Check(t, err)
			p.Run("plan", "-detailed-exitcode", "-refresh=false")
			p.PlanDuringOutage().Has("0 to add, 2 to change, 0 to destroy")
			p.Apply().Has("0 added, 0 changed, 0 destroyed")
			p.WantAttributes("nomad_node.kept", "id", id)
		})
	}
}
