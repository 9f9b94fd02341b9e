package acceptance

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tfcli"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tools"
)

// These are the rules by which each thing has one owner.

func deletable(c conformanceCase) bool { return c.live != nil && !c.builtIn }
func named(c conformanceCase) bool     { return deletable(c) && !c.nameless }
func adoptable(c conformanceCase) bool { return named(c) && !c.holdsData && !c.holdsSecret }

// storingWrites leaves out the dry runs of a job.
const storingWrites = `^(DELETE |(PUT|POST) /v1/(jobs\?|(acl|client|namespace|node|operator|quota|sentinel|var|volume)))`

func (s subject) importBlock(name string) string {
	return fmt.Sprintf("import {\nto = %s.%s\nid = %q\n}\n", s.typeName, name, s.importID(s.Project))
}

// planFailsInEveryWay also plans one resource at a time, without a refresh, and without a cluster.
func (s subject) planFailsInEveryWay(phrases ...string) {
	s.T.Helper()
	s.Fail("plan").Has(phrases...)
	s.Fail("plan", "-parallelism=1", "-refresh=false").Has(phrases...)
	s.Proxy.Down()
	s.Fail("plan").Has(phrases...)
	acctest.Check(s.T, s.Proxy.Up())
}

func TestAccConformance_CreateTakesNothingOfAnotherState(t *testing.T) {
	forEachType(t, func(c conformanceCase) bool { return named(c) && !c.madeElsewhere }, func(s subject) {
		owner := s.another(s.Read("main.tf"))
		owner.Apply()
		advice := []string{"exists already", fmt.Sprintf("import { to = %s.NAME id = %q }", s.typeName, s.importID(s.Project))}

		s.Edit(`"one"`, `"two"`)
		refused := s.Fail("plan").Has(advice...).Has("which differs in: ")
		_, detail, _ := strings.Cut(refused.Text, "Nomad already has")
		acctest.NewOutput(s.T, detail).Lacks(`"one"`, `"two"`)
		s.PlanDuringOutage().ApplyFails().Has(advice...)
		acctest.Equal(s.T, "in state", s.InState(s.address), false)

		s.Edit(`"two"`, `"one"`)
		switch {
		case s.holdsData:
			s.Fail("plan").Has(advice...).Has("would delete its data")
		case s.holdsSecret:
			s.Edit("not-a-secret", "another-one")
			s.Fail("plan").Has(advice...).Has("hidden by Nomad")
		default:
			s.Fail("plan").Has(advice...).Has("may belong to another state", "adopt_existing = true")
			s.ApplyAdopting()
			s.PlanNothing()
		}
		if s.address == acctest.ThisJob {
			// A job's create is sent on the condition that Nomad has none, and so is refused here.
			s.ID = "subject"
			s.WantRegisters(1)
		} else {
			s.WantNoRequests(storingWrites)
		}
		s.want("one")
	})
}

func TestAccConformance_AdvisedImportTakesOverWhatExists(t *testing.T) {
	forEachType(t, func(c conformanceCase) bool { return named(c) && !c.madeElsewhere }, func(s subject) {
		s.another(s.Read("main.tf")).Apply()
		tester := s.another(s.Read("main.tf"))
		if tester.Name == tools.Terraform.Name {
			// The oldest release has another command of that name.
			tester.WithCLI(tools.Terraform.AtLeast("1.6"))
		}
		tester.Write("main.tftest.hcl", `run "apply" {}`)
		tester.Fail("test").Has("exists already")
		s.want("one")
		s.AddAdvisedImport(s.Fail("plan"), "this")
		s.Apply().Has("1 imported, 0 added")
		s.want("one")
	})
}

func TestAccConformance_TargetedRenameIsRefusedAtEachStep(t *testing.T) {
	forEachType(t, func(c conformanceCase) bool { return adoptable(c) && !c.madeElsewhere && !c.olderName }, func(s subject) {
		s.Apply()
		s.Edit(`"this"`, `"renamed"`)
		target := "-target=" + s.typeName + ".renamed"
		s.Fail("plan", target).Has("exists already", "add a moved block")
		s.ApplyAdopting(target)
		s.planFailsInEveryWay("Two resources manage the same thing", "terraform state rm")
		s.Run("state", "rm", s.address)
		s.PlanNothing()
		s.want("one")
	})
}

func TestAccConformance_RenameWithoutMovedFailsThePlan(t *testing.T) {
	forEachType(t, named, func(s subject) {
		s.Apply()
		s.Proxy.Requests()
		s.Edit(`"this"`, `"renamed"`)
		s.planFailsInEveryWay("One resource would destroy what another creates", "Add a moved block")

		s.AddAdvisedMove(s.Fail("plan"), s.address, s.typeName+".renamed")
		s.Apply()
		s.WantNoRequests(storingWrites)
		s.want("one")
	})
}

func TestAccConformance_SecondHolderFailsThePlan(t *testing.T) {
	const cure = `"terraform state rm"`
	forEachType(t, underOneName(deletable), func(s subject) {
		first, second := s.Read("main.tf"), s.config(s.typeName, "second")
		s.Apply()
		s.Proxy.Requests()
		if !s.nameless {
			s.Write("main.tf", first+second)
			s.Fail("plan").Has("Two resources name the same thing")
		}
		s.Write("main.tf", second+s.importBlock("second"))
		s.Fail("plan").Has("Two resources manage the same thing", cure)

		s.Write("main.tf", first+second)
		s.Run("import", s.typeName+".second", s.importID(s.Project))
		s.planFailsInEveryWay("Two resources manage the same thing", cure)
		s.Write("main.tf", first)
		s.Fail("plan").Has("Two resources manage the same thing", cure)

		s.Write("main.tf", first+second)
		s.Run("taint", s.typeName+".second")
		s.Fail("plan").Has("Two resources ", cure)

		s.Run("state", "rm", s.typeName+".second")
		s.Write("main.tf", first)
		s.PlanNothing()
		s.WantNoRequests(storingWrites)
		s.want("one")
	})
}

func TestAccConformance_ReplacementMeetsOnlyItsPredecessor(t *testing.T) {
	forEachFamily(t, deletable, func(f family) {
		f.Apply()
		var replace []string
		for _, address := range f.addresses() {
			replace = append(replace, "-replace="+address)
		}
		f.Edit(`"one"`, `"two"`)
		f.Apply(replace...)
		f.want("two")

		for _, address := range f.addresses() {
			f.Run("taint", address)
		}
		f.Edit(`"two"`, `"one"`)
		f.Plan()
		f.Apply("-refresh=false")
		f.want("one")
		f.PlanNothing()
	})
}

func TestAccConformance_InterruptedCreateReachesTheState(t *testing.T) {
	forEachType(t, underOneName(deletable), func(s subject) {
		ctx, interrupt := context.WithCancel(s.T.Context())
		defer interrupt()
		s.Proxy.Inject(devnomad.Fault(func(_ http.ResponseWriter, r *http.Request, nomad http.Handler) {
			nomad.ServeHTTP(httptest.NewRecorder(), r)
			interrupt()
			<-r.Context().Done()
		}).Nth(1).On(storingWrites))
		out, _ := s.Background(ctx, tfcli.Apply...)()
		acctest.Equal(s.T, "in state after\n"+out.Text, s.InState(s.address), true)

		s.Apply()
		s.want("one")
		s.Destroy()
		s.want()
	})
}

func TestAccConformance_TestCommandRunsAnySequenceAndCleansUp(t *testing.T) {
	forEachFamily(t, deletable, func(f family) {
		if f.Name == tools.Terraform.Name {
			// Only a recent one keeps the provider's process from run to run.
			f.WithActions()
		}
		f.Edit(`"one"`, `var.word`)
		f.Edit(`"this" {`, `"this" {`+"\ncount = var.copies")
		// Inside a jobspec, the word is part of a template.
		f.Write("main.tf", strings.ReplaceAll(f.Read("main.tf"), `meta { word = var.word }`, `meta { word = "${var.word}" }`))
		f.Write("inputs.tf", "variable \"word\" { default = \"one\" }\nvariable \"copies\" { default = 1 }")
		runs := fmt.Sprintf("provider \"nomad\" { address = %q }\n", f.Proxy.Address)
		for i, run := range []string{
			`command = plan`, `command = plan`, ``, `command = plan`, "command = plan\nvariables { copies = 0 }",
			`variables { word = "two" }`, fmt.Sprintf("plan_options { replace = [%s[0]] }", strings.Join(f.addresses(), "[0], ")),
			`variables { copies = 0 }`, ``, `plan_options { mode = refresh-only }`, `command = plan`,
		} {
			runs += fmt.Sprintf("run \"r%d\" {\n%s\n}\n", i, run)
		}
		f.Write("main.tftest.hcl", runs)
		f.Run("test").Has("11 passed, 0 failed").Lacks("Left in place", "left running")
		f.want()
	})
}
