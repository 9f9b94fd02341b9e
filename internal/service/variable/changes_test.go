package variable_test

import (
	"fmt"
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
)

func TestAccVariable_ChangesNameKeysOnly(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, plain)
	p.Edit(`log = "one"`, `gone = "1", kept = "1", log = "one"`)
	p.Plan().Changes(this).Apply()

	p.Edit(`gone = "1"`, `fresh = "`+secret+`"`)
	p.Edit(`"one"`, `"`+secret+`"`)
	plan := p.PlanDuringOutage().Changes(this, "items.fresh: added", "items.gone: removed", "items.log: changed")
	plan.Lacks(secret)
	plan.Apply()
	p.PlanNothing()
	p.PlanDuringOutage().Changes(this, "no edit: checked at apply, because Nomad is not reachable").Apply()

	put(p, "fresh="+secret, "kept=2", "log="+secret)
	p.Plan().Changes(this, "items.kept: changed").Apply()
	p.Apply("-refresh-only")
	p.WantAttributes(this, "changes", "[]")

	p.Edit(`kept = "1"`, "kept = terraform_data.later.id")
	p.Write("later.tf", `resource "terraform_data" "later" {}`)
	p.Apply().Has("changes = [] -> (known after apply)")
	p.WantAttributes(this, "changes", `["items.kept: changed"]`)
	p.PlanNothing()
}

func TestAccVariable_ChangesOfWriteOnlyItems(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, writeOnly)
	p.Apply()
	put(p, "log=outside")
	p.Plan().Changes(this, "contents: written outside Terraform, which is undone").Has(fmt.Sprintf("(variable %q)", p.ID))
	p.Apply()
	p.Edit("items_wo_version = 1", "items_wo_version = 2")
	p.Plan().Changes(this, "items_wo: replaces all items").Apply()
	p.PlanNothing()
}

func TestAccVariable_ChangesShowChosenItems(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, plain)
	p.Edit(`log = "one"`, `log = "one", log_gone = "x", password = "1"`)
	p.Apply()
	p.Edit("items ", `shown_items = ["log*"]`+"\nitems ")
	p.Proxy.Requests()
	p.Apply()
	p.WantNoRequests("^PUT")
	p.PlanNothing()

	p.Edit(`log = "one", log_gone = "x", password = "1"`, `log = "two", log_new = "", password = "`+secret+`"`)
	plan := p.Plan().Changes(this,
		"items.log: one -> two", "items.log_gone: x -> (unset)", `items.log_new: (unset) -> ""`, "items.password: changed")
	plan.Lacks(secret)
	plan.Apply()
	p.PlanNothing()
}
