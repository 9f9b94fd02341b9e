package acceptance

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tfcli"
)

// These run on each type that is on the generic resource.

func objects(c conformanceCase) bool          { return c.object }
func deletableObjects(c conformanceCase) bool { return c.object && !c.builtIn }

// underOneName is for the longest scenarios.
func underOneName(applies func(conformanceCase) bool) func(conformanceCase) bool {
	return func(c conformanceCase) bool { return applies(c) && !c.olderName }
}

const changedOutside = "was changed outside Terraform"

func TestAccLoseNothing_UpdateRefusesWhatItsPlanDidNotSee(t *testing.T) {
	forEachTypeAlone(t, underOneName(objects), func(s subject) {
		s.Apply()
		s.Edit(`"one"`, `"two"`)
		for _, plan := range []func(...string) *acctest.Plan{s.Plan, s.PlanDuringOutage} {
			saved := plan()
			s.write(s.Project, outside)
			saved.ApplyFails().Has(changedOutside, "Plan again")
			s.want(outside)

			s.Edit(`"two"`, `"one"`)
			s.Apply()
			s.want("one")
			s.Edit(`"one"`, `"two"`)
		}

		saved := s.PlanDuringOutage()
		s.ReplaceCluster()
		s.write(s.Project, outside)
		if refused := saved.ApplyFails(); s.assigned {
			refused.Has("Error: The " + nounOf(s) + " is gone")
		} else {
			refused.Has(changedOutside, "another cluster")
		}
		s.want(outside)
	})
}

func TestAccLoseNothing_BlindApplyLeavesAnOutsideChangeForTheNextPlan(t *testing.T) {
	forEachType(t, objects, func(s subject) {
		s.Apply()
		s.write(s.Project, outside)
		s.PlanDuringOutage().Apply().Has("Changed outside Terraform")
		s.want(outside)
		s.Plan().Does("update", s.address).Apply()
		s.want("one")
	})
}

func TestAccLoseNothing_DeleteRefusesAnotherObject(t *testing.T) {
	forEachTypeAlone(t, underOneName(deletableObjects), func(s subject) {
		config := s.Read("main.tf")
		s.Apply()
		s.Write("main.tf", "")
		saved := s.PlanDuringOutage()
		s.write(s.Project, outside)
		saved.ApplyFails().Has(changedOutside)
		s.want(outside)

		s.Apply("-refresh-only")
		saved = s.PlanDuringOutage()
		s.ReplaceCluster()
		s.write(s.Project, "theirs")
		if s.assigned {
			// Nothing else can have its ID.
			saved.Apply()
			s.want("theirs")
			return
		}
		saved.ApplyFails().Has("another cluster")
		s.want("theirs")

		// Here the plan does see the object, which is then made anew with the same contents.
		s.Write("main.tf", config)
		s.Apply()
		s.Write("main.tf", "")
		saved = s.Plan()
		other := s.another(config)
		other.Run("import", s.address, s.importID(s.Project))
		other.Apply("-replace=" + s.address)
		saved.ApplyFails().Has("not the one that Terraform saw")
		s.want("one")

		// An edit after a plan that saw the object does not stand in the way of its delete.
		saved = s.Plan()
		s.write(s.Project, outside)
		saved.Apply()
		s.want()
	})
}

func TestAccLoseNothing_UpdateRefusesAnObjectThatWasDeletedSinceThePlan(t *testing.T) {
	forEachType(t, deletableObjects, func(s subject) {
		other := s.another(s.Read("main.tf"))
		s.Apply()
		other.Run("import", s.address, s.importID(s.Project))
		s.Edit(`"one"`, `"two"`)
		saved := s.Plan()
		other.Destroy()
		saved.ApplyFails().Has("Someone deleted")
		s.want()
		s.Plan().Does("create", s.address)
	})
}

func TestAccLoseNothing_InterruptedReplacementDeletesNothing(t *testing.T) {
	replaceable := func(c conformanceCase) bool { return deletableObjects(c) && (c.nameless || adoptable(c)) }
	forEachFamily(t, replaceable, func(f family) {
		f.Edit(`"this" {`, `"this" {`+"\nlifecycle { create_before_destroy = true }")
		f.Write("dependent.tf", fmt.Sprintf(`
			resource "terraform_data" "dependent" {
			  lifecycle {
			    create_before_destroy = true
			    replace_triggered_by  = [%[1]s]
			  }
			  depends_on = [%[1]s]
			  provisioner "local-exec" { command = "test ! -e broken" }
			}`, strings.Join(f.addresses(), ", ")))
		f.Apply()
		replacement := slices.Clone(tfcli.Apply)
		for _, address := range f.addresses() {
			replacement = append(replacement, "-replace="+address)
		}
		f.Apply(replacement[len(tfcli.Apply):]...)
		f.want("one")

		f.Write("broken", "")
		f.Fail(replacement...)
		acctest.Equal(f.T, "deposed objects, with the dependent", strings.Count(f.Read("terraform.tfstate"), `"deposed"`), len(f.members)+1)
		f.Remove("broken")
		for _, s := range f.members {
			if s.nameless {
				continue
			}
			f.Fail("plan", "-refresh=false").Has("If one copy is deposed", "terraform state rm")
			f.Run("state", "rm", s.address)
			f.Write("import-"+s.typeName+".tf", s.importBlock("this"))
		}
		f.Apply()
		f.want("one")
		f.PlanNothing()
		f.Destroy()
		f.want()
	})
}

func TestAccLoseNothing_CreateIsInStateOnceItHasLanded(t *testing.T) {
	forEachType(t, objects, func(s subject) {
		var written atomic.Bool
		s.Provider(`address = var.address`, `ready_timeout = "1s"`)
		s.Proxy.Inject(func(w http.ResponseWriter, r *http.Request, nomad http.Handler) {
			if written.Load() {
				devnomad.Page(http.StatusBadGateway)(w, r, nomad)
				return
			}
			written.Store(r.Method != http.MethodGet)
			nomad.ServeHTTP(w, r)
		})
		if s.nameless {
			// Its create takes two writes.
			s.ApplyFails().Has("Nomad has stored it")
			acctest.Equal(s.T, "the ID in state", s.Attribute(s.address, "id"), s.importID(s.Project))
			s.Proxy.Inject(nil)
		}
		s.Apply()
		s.Proxy.Inject(nil)
		s.want("one")
		s.PlanNothing()
	})
}
