package acceptance

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
)

// Most refusals are followed in the test of their feature. These have no such test.

// editInstance changes the state's one instance of a resource.
func editInstance(p *acctest.Project, edit func(instance, attributes map[string]json.RawMessage)) {
	p.T.Helper()
	var state map[string]json.RawMessage
	var resources []map[string]json.RawMessage
	var instances []map[string]json.RawMessage
	var attributes map[string]json.RawMessage
	acctest.Check(p.T, json.Unmarshal([]byte(p.Read("terraform.tfstate")), &state))
	acctest.Check(p.T, json.Unmarshal(state["resources"], &resources))
	acctest.Check(p.T, json.Unmarshal(resources[0]["instances"], &instances))
	acctest.Check(p.T, json.Unmarshal(instances[0]["attributes"], &attributes))
	edit(instances[0], attributes)
	// Each of these came from JSON.
	instances[0]["attributes"], _ = json.Marshal(attributes)
	resources[0]["instances"], _ = json.Marshal(instances)
	state["resources"], _ = json.Marshal(resources)
	text, _ := json.Marshal(state)
	p.Write("terraform.tfstate", string(text))
}

func TestAccAdvice_ThingThatCannotBeRecognisedIsDestroyedByANewPlan(t *testing.T) {
	t.Parallel()
	for name, config := range map[string]string{
		"job":       acctest.PlainJob,
		"namespace": `resource "nomad_namespace" "this" { name = var.id }`,
	} {
		t.Run(name, func(t *testing.T) {
			p := acctest.NewProject(t, acctest.Server, config)
			p.Apply()
			// A state of the official provider may say no more than this.
			editInstance(p, func(instance, attributes map[string]json.RawMessage) {
				delete(instance, "private")
				for _, stamp := range []string{"modify_index", "create_index", "submit_time"} {
					delete(attributes, stamp)
				}
			})
			p.PlanDuringOutage("-destroy").ApplyFails().Has("The "+name+" cannot be recognised", "Plan again")
			p.Destroy().Has("1 destroyed")
		})
	}
}

func TestAccAdvice_StateThatCannotBeUpgradedIsImportedAgain(t *testing.T) {
	const method = "nomad_acl_auth_method.this"
	c := conformanceCases["nomad_acl_auth_method"]
	s := newFamily(t, c.agent, "nomad_acl_auth_method").members[0]
	s.Apply()
	editInstance(s.Project, func(instance, attributes map[string]json.RawMessage) {
		instance["schema_version"], attributes["config"] = json.RawMessage("0"), json.RawMessage("[{}, {}]")
	})
	s.Fail("plan").Has("The state cannot be upgraded", "terraform state rm")
	s.Run("state", "rm", method)
	s.Run("import", method, s.importID(s.Project))
	s.Apply()
	s.want("one")
}

func TestAccAdvice_ConflictingArgumentIsRemoved(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.PlainJob)
	p.WithArguments("run_once = true\nrerun_if_dead = true")
	p.Fail("plan").Has("Conflicting arguments")
	p.Edit("run_once = true", "")
	p.Plan()
}

func TestAccAdvice_LookupOfWhatTheSameApplyCreatesDependsOnIt(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, `
		resource "nomad_namespace" "this" { name = var.id }
		data "nomad_namespace" "this" {
		  name = var.id
		}`)
	p.Fail("plan").Has("Not found in Nomad")
	p.Edit("\t\t  name = var.id", "name = var.id\ndepends_on = [nomad_namespace.this]")
	p.Apply()
}

func TestAccAdvice_RoleWhoseAnswerWasLostIsImported(t *testing.T) {
	s := newFamily(t, conformanceCases["nomad_acl_role"].agent, "nomad_acl_role").members[0]
	s.prepareCluster()
	s.Proxy.Inject(devnomad.Fault(func(w http.ResponseWriter, r *http.Request, nomad http.Handler) {
		nomad.ServeHTTP(httptest.NewRecorder(), r)
		w.Header().Set("X-Nomad-Index", "1")
		_, _ = w.Write([]byte("null")) // If this fails, the apply has another error.
	}).On("^PUT /v1/acl/role"))
	s.ApplyFails().Has("Nomad's answer was lost", "Look in Nomad")
	s.Proxy.Inject(nil)
	s.AddAdvisedImport(s.Fail("plan"), "this")
	s.Apply()
	s.want("one")
}

func TestAccAdvice_StateThatCannotBeMovedIsImported(t *testing.T) {
	s := newFamily(t, conformanceCases["nomad_csi_volume"].agent, "nomad_external_volume").members[0]
	s.prepareCluster()
	s.Apply()
	id := s.importID(s.Project)
	s.Edit("nomad_external_volume", "nomad_csi_volume")
	s.Write("moved.tf", "moved {\nfrom = nomad_external_volume.this\nto = nomad_csi_volume.this\n}")
	whole := s.Read("terraform.tfstate")
	editInstance(s.Project, func(_, attributes map[string]json.RawMessage) { attributes["mount_options"] = json.RawMessage("7") })
	s.Fail("plan").Has("The state cannot be moved", "Use a removed block and an import block")

	s.Write("terraform.tfstate", whole)
	s.Write("moved.tf", fmt.Sprintf(`
		removed {
		  from = nomad_external_volume.this
		  lifecycle { destroy = false }
		}
		import {
		  to = nomad_csi_volume.this
		  id = %q
		}`, id))
	s.Apply().Has("1 imported", "0 destroyed")
	s.want("one")
}
