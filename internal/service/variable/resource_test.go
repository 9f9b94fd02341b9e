package variable_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tfcli"
)

func TestMain(m *testing.M) { acctest.Main(m) }

const (
	this  = "nomad_variable.this"
	plain = `
		resource "nomad_variable" "this" {
		  path  = var.id
		  items = { log = "one" }
		}`
	changed = "The variable was changed outside Terraform"
	// secret is a value that no message may show.
	secret = "hunter2"
)

var writeOnly = strings.Replace(plain, `items = { log = "one" }`, "items_wo = jsonencode({ log = \"one\" })\nitems_wo_version = 1", 1)

func put(p *acctest.Project, items ...string) {
	p.T.Helper()
	p.NomadCLI(append([]string{"var", "put", "-force", p.ID}, items...)...)
}

// want checks each variable under the project's ID, as "PATH ITEMS" with the ID cut off.
// It makes its own requests, because Nomad's client trims a path.
func want(p *acctest.Project, variables ...string) {
	p.T.Helper()
	listed, _, err := p.Nomad.API.Variables().PrefixList(p.ID, nil)
	acctest.Check(p.T, err)
	var live []string
	for _, stub := range listed {
		var v api.Variable
		_, err := p.Nomad.API.Raw().Query("/v1/var/"+stub.Path, &v, nil)
		acctest.Check(p.T, err)
		live = append(live, strings.TrimSpace(fmt.Sprint(strings.TrimPrefix(v.Path, p.ID), " ", v.Items)))
	}
	acctest.Equal(p.T, "the variables", strings.Join(live, ", "), strings.Join(variables, ", "))
}

func TestAccVariable_CreateNeverOverwritesAKey(t *testing.T) {
	t.Parallel()
	for name, config := range map[string]string{"items": plain, "items_wo": writeOnly} {
		t.Run(name, func(t *testing.T) {
			p := acctest.NewProject(t, acctest.Server, config)
			put(p, "password="+secret, "log=old")
			refusal := []string{"exists already", `"password"`, `"log"`, `id = "` + p.ID + `@default"`}
			p.Fail("plan").Has(refusal...).Lacks(secret)
			p.PlanDuringOutage().ApplyFails().Has(refusal...).Lacks(secret)
			want(p, "map[log:old password:"+secret+"]")
			acctest.Equal(t, "in state", p.InState(this), false)

			p.Run("import", this, p.ID)
			p.Plan().Does("update", this).Apply()
			want(p, "map[log:one]")
			p.PlanNothing()
		})
	}
}

func TestAccVariable_WriteBetweenTheReadAndOursIsKept(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, plain)
	p.JustBefore("^PUT", func() { put(p, "log="+secret) })
	p.ApplyFails().Has(changed).Lacks(secret)
	want(p, "map[log:"+secret+"]")
	p.Run("import", this, p.ID)
	p.Apply()

	p.Edit(`"one"`, `"two"`)
	p.JustBefore("^PUT", func() { put(p, "password="+secret) })
	p.ApplyFails().Has(changed).Lacks(secret)
	want(p, "map[password:"+secret+"]")

	p.JustBefore("^DELETE", func() { put(p, "token="+secret) })
	p.Fail(tfcli.Destroy...).Has(changed).Lacks(secret)
	want(p, "map[token:"+secret+"]")
}

func TestAccVariable_OutsideWriteUnderWriteOnlyItems(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, writeOnly)
	p.Apply()
	p.PlanDuringOutage().Apply().Lacks("outside Terraform")

	put(p, "log=outside")
	p.PlanDuringOutage().Apply().Has("Changed outside Terraform")
	want(p, "map[log:outside]")
	p.Apply("-refresh-only")
	p.Plan().Does("update", this).Apply()
	want(p, "map[log:one]")
	p.PlanNothing()

	for version, plan := range []func(...string) *acctest.Plan{p.Plan, p.PlanDuringOutage} {
		p.Edit(fmt.Sprint("version = ", version+1), fmt.Sprint("version = ", version+2))
		saved := plan()
		put(p, "log=outside")
		saved.ApplyFails().Has(changed)
		want(p, "map[log:outside]")
		p.Apply()
	}

	p.Run("taint", this)
	put(p, "log=outside")
	p.Apply()
	want(p, "map[log:one]")
}

func TestAccVariable_TwinOnAnotherClusterIsNotDeleted(t *testing.T) {
	p := acctest.NewProject(t, acctest.Own{}, plain)
	p.Apply()
	saved := p.PlanDuringOutage("-destroy")
	p.ReplaceCluster()
	put(p, "log=one")
	saved.ApplyFails().Has("another cluster")
	want(p, "map[log:one]")
}

func TestAccVariable_PathIsTrimmed(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, plain)
	p.Edit("var.id", `" /${var.id}/"`)
	p.Apply()
	want(p, "map[log:one]")
	p.WantAttributes(this, "id", p.ID+"@default", "path", " /"+p.ID+"/")
	p.PlanNothing()
	p.Edit(`" /${var.id}/"`, "var.id")
	p.PlanNothing()

	p.Run("state", "rm", this)
	p.Run("import", this, "/"+p.ID+"/@default")
	p.PlanNothing()
	p.Destroy()
	want(p)
}

// fromState gives a project whose path is "apps/db/", with the state that the first release wrote for it.
func fromState(t *testing.T, edit *strings.Replacer) *acctest.Project {
	t.Helper()
	p := acctest.NewProject(t, acctest.Own{}, strings.Replace(plain, "var.id", `"apps/db/"`, 1))
	p.ID = "apps/db"
	state, err := os.ReadFile("testdata/untrimmed_state.json")
	acctest.Check(t, err)
	p.Write("terraform.tfstate", edit.Replace(string(state)))
	return p
}

func TestAccVariable_OfficialStateWithAnUntrimmedPathMeansTheTrimmedOne(t *testing.T) {
	t.Parallel()
	for name, id := range map[string]string{"its id is trimmed": "apps/db@default", "its id is not": "apps/db/@default"} {
		t.Run(name, func(t *testing.T) {
			// The official provider's state is ours without modify_index.
			p := fromState(t, strings.NewReplacer(`"modify_index"`, `"absent"`, "apps/db/@default", id))
			put(p, "log=one")
			p.Run("plan", "-detailed-exitcode", "-refresh=false")
			p.PlanNothing()
			p.PlanDuringOutage().Apply()
			p.Edit(`"one"`, `"rotated"`)
			p.Plan().Does("update", this).Apply()
			want(p, "map[log:rotated]")
			p.Destroy()
			want(p)
		})
	}
}

func TestAccVariable_WhatTheFirstReleaseStoredUnderAnUntrimmedPathIsNotOrphaned(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		act  func(p *acctest.Project)
		left []string
	}{
		"an edit moves it": {
			func(p *acctest.Project) { p.Edit(`"one"`, `"two"`); p.Plan().Does("delete create", this).Apply() }, []string{"map[log:two]"},
		},
		"-replace moves it": {func(p *acctest.Project) { p.Apply("-replace=" + this) }, []string{"map[log:one]"}},
		"the trimmed one is still there": {
			func(p *acctest.Project) {
				put(p, "log=stale")
				p.Edit(`"one"`, `"two"`)
				p.Fail("plan").Has("exists already")
				put(p, "log=two")
				p.ApplyAdopting()
			}, []string{"map[log:two]"},
		},
		"a blind apply": {
			func(p *acctest.Project) { p.Apply(); p.PlanDuringOutage().Does("update", this).Apply() }, []string{"/ map[log:one]"},
		},
		"an import": {
			func(p *acctest.Project) { p.Run("state", "rm", this); p.Run("import", this, "apps/db/") }, []string{"/ map[log:one]"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := fromState(t, strings.NewReplacer())
			_, err := p.Nomad.API.Raw().Write("/v1/var/apps/db/", api.Variable{Items: api.VariableItems{"log": "one"}}, nil, nil)
			acctest.Check(t, err)
			p.Run("plan", "-detailed-exitcode", "-refresh=false")
			p.PlanNothing().Has("stored under another name", "-replace")
			c.act(p)
			want(p, c.left...)
			p.PlanNothing()
			p.Destroy()
			want(p)
		})
	}
}

func TestAccVariable_WhatNomadWouldRefuseIsAnErrorAtPlan(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, plain)
	p.Apply()
	const items = `items = { log = "one" }`
	for _, c := range [][3]string{
		{"var.id", `"app/db:prod"`, "Invalid variable path"},
		{"var.id", `"nomad/mine"`, "is reserved"},
		{items, items + "\nnamespace = \"*\"", "Invalid namespace name"},
		{items, `items = { log = null }`, "at least one value"},
		{items, `items = { log = format("%065536d", 0) }`, "split the variable"},
		{items, items + "\nitems_wo = jsonencode({ a = \"b\" })", "cannot be specified when"},
		{items, `items_wo = "{}"`, "at least one value"},
		{items, `items_wo = upper("` + secret + `")`, "must be a JSON object"},
	} {
		p.Write("main.tf", strings.Replace(plain, c[0], c[1], 1))
		p.Fail("plan").Has(c[2]).Lacks(strings.ToUpper(secret))
	}
}

func TestAccVariable_WithoutItemsKeepsThoseOfNomadAndNeverErasesThem(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, strings.Replace(plain, `items = { log = "one" }`, "# items", 1))
	p.Fail("plan").Has("The variable has no items")
	put(p, "log=theirs")
	p.Run("import", this, p.ID)
	p.Proxy.Requests()
	p.PlanNothing()
	p.PlanDuringOutage().Apply()
	p.WantNoRequests(`^(PUT|DELETE) `)

	// Its successor would have none.
	p.Fail("plan", "-replace="+this).Has("The variable has no items")
	p.Edit("# items", `items_wo = jsonencode({ log = "ours" })`)
	p.Apply()
	p.WantAttributes(this, "items", "null")
	p.Edit("items_wo =", "# items_wo =")
	p.PlanNothing()
	p.Edit("# items_wo =", "items_wo_version = 5 #")
	p.ApplyFails().Has("The variable has no items")
	want(p, "map[log:ours]")
}

func TestAccVariable_NullsAndEmptyValuesConverge(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, plain)
	p.Edit(`items = { log = "one" }`, "namespace = \"\"\nitems = { log = \"\", unset = null }")
	p.Apply()
	want(p, "map[log:]")
	p.PlanNothing()
}

func TestAccVariable_LockIsNamed(t *testing.T) {
	p := acctest.NewProject(t, acctest.Guarded, plain)
	p.UseToken(devnomad.RootToken)
	p.Apply()
	locked, _, err := p.Nomad.API.Variables().AcquireLock(&api.Variable{
		Path: p.ID, Items: api.VariableItems{"log": "one"}, Lock: &api.VariableLock{TTL: "1h", LockDelay: "1s"},
	}, nil)
	acctest.Check(t, err)
	p.PlanNothing()

	p.Edit(`"one"`, `"two"`)
	p.ApplyFails().Has("The variable is locked", "the lock "+locked.Lock.ID[:8]).Lacks(locked.Lock.ID, "answered 409")
	// Nomad shows the lock itself only to a management token.
	p.UseToken(p.Token("namespace \"default\" {\nvariables {\npath \"*\" { capabilities = [\"read\", \"write\", \"destroy\"] }\n}\n}"))
	p.Fail(tfcli.Destroy...).Has("The variable is locked", "nomad var lock").Lacks("answered 409")

	locked.Items = nil
	_, _, err = p.Nomad.API.Variables().ReleaseLock(locked, nil)
	acctest.Check(t, err)
	p.Apply()
	want(p, "map[log:two]")
}

func TestAccVariable_NamespaceThatDoesNotExistGetsAWarning(t *testing.T) {
	const warning = "The namespace does not exist"
	p := acctest.NewProject(t, acctest.Server, plain)
	p.Edit("path  = var.id", "path = var.id\nnamespace = var.id")
	p.Plan().Has(warning)
	p.PlanDuringOutage().Apply().Has(warning, "Create the namespace")
	p.Destroy()

	p.Write("namespace.tf", `resource "nomad_namespace" "this" { name = var.id }`)
	p.Edit("namespace = var.id", "namespace = nomad_namespace.this.name")
	p.Apply().Lacks(warning)
}

func TestAccVariable_ShiftedListFailsThePlan(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, `
		locals { names = ["a", "b", "c"] }
		resource "nomad_variable" "this" {
		  count = length(local.names)
		  path  = "${var.id}/${local.names[count.index]}"
		  items = { (local.names[count.index]) = "1" }
		}`)
	p.Apply()
	p.Edit(`["a",`, `["0", "a",`)
	p.ApplyFails().Has("passes from one resource to another", "for_each")
	p.Edit(`"0", "a", `, "")
	p.ApplyFails().Has("passes from one resource to another", "for_each")
	want(p, "/a map[a:1]", "/b map[b:1]", "/c map[c:1]")
}

func TestAccVariable_IgnoredItemsAreNotSent(t *testing.T) {
	p := acctest.NewProject(t, acctest.Own{}, plain)
	p.Edit("path  = var.id", "path = var.id\nlifecycle { ignore_changes = [items] }")
	p.Apply()
	put(p, "log=rotated")
	p.Edit(`{ log = "one" }`, "{}")
	p.Apply()
	p.ReplaceCluster()
	p.PlanDuringOutage().Apply()
	want(p, "map[log:rotated]")
}
