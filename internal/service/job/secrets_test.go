package job_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
)

func TestAccSecrets_MetaIsNeverPrinted(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.PlainJob+"\nvariable \"secret\" { sensitive = true }")
	p.Edit("${local.task}", `meta { key = "${var.secret}" }`+"\n"+
		`${replace(local.task, "driver", "meta { key = \"${var.secret}\" }\ndriver")}`)
	for _, secret := range []string{"hunter-one", "hunter-two"} {
		p.Set("secret", secret)
		p.Apply().Lacks("hunter")
	}
	acctest.NewOutput(t, p.Attribute(acctest.ThisJob, "task_groups")).Lacks("hunter")
	p.Destroy().Has("task_groups").Lacks("hunter")
}

func TestAccSecrets_ErrorsQuoteNoValue(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ line, secret, kind string }{
		"duration":  {`shutdown_delay = "${var.secret}"`, "HUNTER", "line 4, column 23 of the jobspec: Unsuitable value type"},
		"directive": {`meta { key = "${var.secret}" }`, "a%{HUNTER}b", "of the jobspec: Invalid template control keyword"},
		"function":  {`meta { key = "${var.secret}" }`, "a${HUNTER(1)}b", "of the jobspec: Call to unknown function"},
		"argument":  {`shutdown_delay = timeadd("${var.secret}", "1h")`, "HUNTER", "of the jobspec: Error in function call"},
		"version":   {"constraint {\nattribute = \"a\"\nversion = \"${var.secret}\"\n}", "HUNTER", "Version constraint is invalid"},
	} {
		t.Run(name, func(t *testing.T) {
			p := acctest.NewProject(t, acctest.Server, acctest.PlainJob+"\nvariable \"secret\" { sensitive = true }")
			p.Set("secret", c.secret)
			p.Edit("count = 1", c.line)
			p.Fail("plan").Has(c.kind).Lacks("HUNTER")
			p.WithArguments("show_values = true")
			p.Fail("plan").Has("HUNTER")
		})
	}
}

func TestAccSecrets_JobWithWriteOnlyVariablesIsNotGenerated(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.ScaledJob).WithActions()
	p.WithArguments(`hcl2 { vars_wo = { secret = lower("HUNTER-TWO") } }`)
	p.Edit(`job "${var.id}" {`, "variable \"secret\" {}\n"+`job "${var.id}" {`)
	p.Edit(`rev = "1"`, "rev = var.secret")
	p.Edit(`"${var.id}"`, `"${var.id}-secret"`)
	p.ID += "-secret"
	p.Apply()
	// Nomad keeps six versions.
	for count := range 8 {
		p.Scale("g", count)
	}
	p.Write("all.tfquery.hcl", fmt.Sprintf("list \"nomad_job\" \"all\" {\nprovider = nomad\nconfig { prefix = %q }\n}", p.ID))
	p.Run("query", "-generate-config-out=generated.tf").Has("The list leaves out", "vars_wo")
	if p.Exists("generated.tf") {
		acctest.NewOutput(t, p.Read("generated.tf")).Lacks("hunter")
	}

	p.Run("state", "rm", acctest.ThisJob)
	p.Run("import", acctest.ThisJob, p.ID)
	acctest.NewOutput(t, p.Read("terraform.tfstate")).Lacks("hunter")
	p.Apply().Lacks("hunter")
	p.WantCounts("g=7")
	p.PlanNothing()
}

func TestAccSecrets_StoredSourceHasNoValueThatTheJobDoesNotShow(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, jobWithVariable)
	p.Edit(`vars = { rev = "1" }`, "allow_fs = true\n"+`vars = { rev = "hunter2" }`)
	p.Write("key", "hunter3")
	storedSource := func() acctest.Output {
		source := acctest.Answer(p.Nomad.API.Jobs().Submission(p.ID, int(*p.Job().Version), nil))(t)
		return acctest.NewOutput(t, source.Format+" "+source.Source+source.Variables)
	}

	p.Edit("= var.rev", "= sha256(var.rev)")
	p.Apply()
	// The UI starts a stopped job from its source.
	var asStored api.Job
	acctest.Check(t, json.Unmarshal([]byte(strings.TrimPrefix(storedSource().Lacks("hunter").Text, "json ")), &asStored))
	p.Stop()
	acctest.Answer(p.Nomad.API.Jobs().Register(&asStored, nil))(t)
	p.PlanNothing()

	p.Edit("= sha256(var.rev)", `= "$${var.rev}-$${sha256(file("key"))}"`)
	p.Apply()
	storedSource().Lacks("hunter3")

	p.Edit(`-$${sha256(file("key"))}`, "-shown")
	p.Apply()
	storedSource().Has("hcl2", `rev = "hunter2"`)

	p.Edit(`"$${var.rev}-shown"`, "md5(var.rev)")
	p.WithArguments("show_values = true")
	p.Apply()
	storedSource().Has("hcl2", `rev = "hunter2"`)
}
