package job_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
)

const (
	fatal       = "FATAL: STRIPE_URL is not set"
	logRequests = "^GET /v1/client/fs/logs/"
)

// scriptedJob is a WatchedJob whose task runs the project's file "script".
func scriptedJob(t *testing.T, agent acctest.AgentSource, script string) *acctest.Project {
	t.Helper()
	p := acctest.NewProject(t, agent, acctest.WatchedJob)
	p.Edit(`["-c", "exec sleep 3600"]`, `["${abspath(path.root)}/script"]`)
	// A busy agent can take more than a second to notice a crash.
	p.Edit(`min_healthy_time = "1s"`, `min_healthy_time = "4s"`)
	// Nomad would hold back the next try until its reschedule delay is over.
	p.WithArguments("purge_on_destroy = true")
	p.Write("script", script)
	return p
}

func wantOnce(t *testing.T, out acctest.Output, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		acctest.Equal(t, fmt.Sprintf("mentions of %q in\n%s\n", phrase, out.Text), strings.Count(out.Flat, phrase), 1)
	}
}

func TestAccOutput_IsOffByDefaultAndShowsNoKnownSecret(t *testing.T) {
	p := scriptedJob(t, acctest.Guarded, `
		seq 1 20000
		printf 'wo=%s env=%s\n' "$PASSWORD" "$DB_URL" >&2
		cat local/secret >&2
		printf '\033[31m`+fatal+`\033[0m\007\377\n' >&2
		exit 3`)
	p.UseToken(devnomad.RootToken)
	p.NomadCLI("var", "put", "nomad/jobs/"+p.ID, "key=marker in a variable")
	p.WithArguments(`hcl2 { vars_wo = { password = "markerwo" } }`)
	p.Edit(`job "${var.id}" {`, `variable "password" {}`+"\n"+`job "${var.id}" {`)
	p.Edit(`driver = "raw_exec"`, `driver = "raw_exec"
		env {
		  PASSWORD = var.password
		  DB_URL   = "${sensitive("db://marker")}"
		}
		template {
		  destination = "local/secret"
		  data        = "key={{ with nomadVar \"nomad/jobs/${var.id}\" }}{{ .key }}{{ end }}\n"
		}`)
	p.ApplyFails().Has("Exit Code: 3", "nomad alloc logs", "set failure_log_lines = 20").Lacks("FATAL")
	p.WantNoRequests(logRequests)

	p.Provider("address = var.address", "failure_log_lines = 3")
	p.Trace()
	out := p.ApplyFails().Has("Exit Code: 3", "Its stderr ends with: | wo=(hidden) env=(hidden) | key=(hidden) | "+fatal+"\uFFFD",
		"Its stdout ends with: | 19998 | 19999 | 20000")
	out.Lacks("marker", "\a", "[31m", "19997", "set failure_log_lines")
	acctest.NewOutput(t, p.Read(acctest.TraceLog)).Lacks("marker")

	p.WithArguments("failure_log_lines = 1000000")
	if out := p.ApplyFails().Has(fatal, "| 20000"); len(out.Text) > 100_000 {
		t.Errorf("the failure has %d bytes", len(out.Text))
	}

	p.Proxy.Inject(devnomad.Page(502).On("^GET /v1/var/"))
	p.ApplyFails().Has("Exit Code: 3", "variables could not be read").Lacks("marker", "FATAL")
	p.Edit("failure_log_lines = 1000000", "failure_log_lines = 0")
	p.ApplyFails().Has("set failure_log_lines = 20").Lacks("FATAL")
}

func TestAccOutput_IsThatOfTheRunThatCrashed(t *testing.T) {
	p := scriptedJob(t, acctest.Worker, `
		if [ ! -e local/crashed ]; then touch local/crashed; echo "`+fatal+`" >&2; exit 3; fi
		seq 1 100 >&2
		exec sleep 3600`)
	p.WithArguments("failure_log_lines = 5")
	p.Edit("attempts = 0", "attempts = 1\ndelay = \"4s\"")
	// The second run is never healthy.
	p.Edit(`min_healthy_time = "4s"`, "min_healthy_time = \"14s\"\nhealthy_deadline = \"15s\"")
	p.ApplyFails().Has("Exit Code: 3", "Its stderr ends with: | "+fatal).Lacks("| 100", "started again")

	// This one begins to watch when the second run has long been printing.
	p.WithActions().Fail(p.Action("wait", "failure_log_lines = 5")...).Has("| 100", "It has started again since it failed")
}

func TestAccOutput_ComesOnceAfterARevert(t *testing.T) {
	p := scriptedJob(t, acctest.Worker, `
		if [ "$NOMAD_META_rev" = 1 ]; then echo "all is well" >&2; exec sleep 3600; fi
		echo "`+fatal+`" >&2
		exit 3`)
	p.WithArguments("failure_log_lines = 20")
	p.Edit("max_parallel     = 1", "max_parallel = 2\nauto_revert = true")
	p.Edit("count = 1", "count = 2")
	p.Edit("attempts = 0", "attempts = 1\ndelay = \"1s\"")
	p.Edit(`group "web" {`, `dynamic "group" {`+"\n"+`for_each = ["a", "b"]`+"\nlabels = [group.value]\ncontent {")
	p.Edit("  EOT\n\t}", "}\nEOT\n}")
	p.Apply()
	p.Edit(`rev = "1"`, `rev = "2"`)
	wantOnce(t, p.ApplyFails().Has("Nomad reverted the job").Lacks("all is well"), fatal)
}

func TestAccOutput_ThatCannotBeReadCostsOneLine(t *testing.T) {
	p := scriptedJob(t, acctest.Guarded, `echo "`+fatal+`" >&2; exit 3`)
	p.WithArguments("failure_log_lines = 20")
	p.UseToken(p.Token(`namespace "default" { capabilities = ["read-job", "submit-job"] }`))
	wantOnce(t, p.ApplyFails().Has("Exit Code: 3").Lacks(fatal, "Permission denied"), `lacks read-logs in namespace "default"`)

	p.UseToken(p.Token(`namespace "default" { capabilities = ["read-job", "submit-job", "read-logs"] }`))
	p.ApplyFails().Has(fatal)

	p.Proxy.Inject(devnomad.Fault(devnomad.Stall).On(logRequests))
	p.ApplyFails().Has("Exit Code: 3", "its node did not send it").Lacks("not reachable")

	p.Proxy.Inject(devnomad.Pass)
	body, err := p.Nomad.API.Raw().Response("/v1/client/allocation/"+failedAllocation(p)+"/gc", nil)
	acctest.Check(t, err)
	acctest.Check(t, body.Close())
	p.WithActions().Fail(p.Action("wait", "failure_log_lines = 5")...).Has("Exit Code: 3", "Nomad has no such logs")
}

func failedAllocation(p *acctest.Project) (id string) {
	p.T.Helper()
	for _, a := range acctest.Answer(p.Nomad.API.Jobs().Allocations(p.ID, false, nil))(p.T) {
		if a.JobVersion == *p.Job().Version {
			id = a.ID
		}
	}
	return id
}

func TestAccOutput_OfARunComesAsItIsPrinted(t *testing.T) {
	p := acctest.NewProject(t, acctest.Guarded, recordedBatch(parameterized, "")).WithActions()
	p.UseToken(devnomad.RootToken)
	p.Edit(`"-c", "`, `"-c", "touch local/input; echo begun; printf 'for hun' >&2; trap 'printf ter >&2; printf ended' EXIT; `)
	p.Apply()
	p.Run(p.Action("dispatch", word)...).Lacks("begun")
	p.Fail(p.Action("dispatch", word, "show_output = true", "wait = false")...).Has("show_output has to follow the run")
	wantChildren(p, 1)

	// The run ends only once its first line has been asked for and passed.
	p.Write("slow", "")
	p.JustBefore(logRequests+".*offset=6&", func() { p.Remove("slow") })
	invoke := p.Action("dispatch", word, "show_output = true")
	out := p.Run(invoke...).Has("t stderr | for (hidden)", "has completed").Lacks("hun")
	wantOnce(t, out, "t stdout | begun", "t stdout | ended")

	p.Edit("echo begun", "seq -f %0100g 1 5000")
	p.Apply()
	p.Run(invoke...).Has("0002000", "no more output is shown", "has completed").Lacks("0003000")

	p.UseToken(p.Token(`namespace "default" { capabilities = ["read-job", "dispatch-job"] }`))
	wantOnce(t, p.Run(invoke...).Has("has completed"), "lacks read-logs")
}

func TestAccOutput_HidesVariablesHoweverTheJobNamesThem(t *testing.T) {
	p := scriptedJob(t, acctest.Own{Client: true, Since: "1.11"}, `cat local/secrets >&2; echo "block=$OTHER" >&2; exit 3`)
	p.CreateNamespace("other")
	p.NomadCLI("var", "put", "a/b", "key=marker-slash")
	p.NomadCLI("var", "put", "listed/one", "key=marker-list")
	p.NomadCLI("var", "put", "-namespace=other", "shared", "key=marker-block")
	p.WithArguments("failure_log_lines = 5")
	p.Edit(`driver = "raw_exec"`, `driver = "raw_exec"
		secret "other" {
		  provider = "nomad"
		  path     = "shared"
		  config { namespace = "other" }
		}
		env { OTHER = "$${secret.other.key}" }
		template {
		  destination = "local/secrets"
		  data        = <<-END
		    slash={{ with nomadVar "/a/b" }}{{ .key }}{{ end }}
		    list={{ range nomadVarList "listed" }}{{ with nomadVar .Path }}{{ .key }}{{ end }}{{ end }}
		  END
		}`)
	p.ApplyFails().Has("slash=(hidden)", "list=(hidden)", "block=(hidden)").Lacks("marker")
}

func TestAccOutput_HidesAPreservedValue(t *testing.T) {
	p := scriptedJob(t, acctest.Worker, `if [ "$NOMAD_META_rev" = 1 ]; then exec sleep 3600; fi; echo "token=$TOKEN" >&2; exit 3`)
	p.WithArguments("failure_log_lines = 5\n" + `preserve_fields = ["env.TOKEN"]`)
	p.Apply()
	p.Tamper(func(j *api.Job) { serverOf(j).Env = map[string]string{"TOKEN": "marker-of-ci"} })
	p.Edit(`rev = "1"`, `rev = "2"`)
	p.ApplyFails().Has("token=(hidden)").Lacks("marker")
}
