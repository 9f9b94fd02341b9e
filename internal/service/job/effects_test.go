package job_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/diff"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/spec"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
)

// runningJob has a comment wherever an edit may add something.
const runningJob = `job %q {
  # job
  datacenters = ["dc1", "dc2"]
  meta {
    shared     = "1"
    overridden = "1"
  }
  update { max_parallel = 0 }
  constraint {
    attribute = "${attr.kernel.name}"
    value     = "linux"
  }
  group "g" {
    # group
    count = 1
    network {
      # network
      port "a" {}
      port "b" {}
    }
    scaling { max = 3 }
    service {
      name     = "one"
      provider = "nomad"
      port     = "a"
      tags     = ["x"]
      check {
        type     = "tcp"
        interval = "30s"
        timeout  = "2s"
      }
    }
    task "main" {
      # task
      driver = "raw_exec"
      config {
        command = "/bin/sleep"
        args    = ["3600"]
      }
      env { A = "1" }
      meta { overridden = "0" }
      template {
        destination = "local/a"
        data        = "a"
        # template
      }
      template {
        destination = "local/b"
        data        = "a"
      }
      resources {
        cpu    = 1
        memory = 10
        # resources
      }
    }
    task "side" {
      driver = "raw_exec"
      meta { overridden = "0" }
      config {
        command = "/bin/sleep"
        args    = ["3600"]
      }
      resources {
        cpu    = 1
        memory = 10
      }
    }
  }
}`

// withVault lets a server take a vault block. No task with one runs, so nothing calls the address.
const withVault = `
vault {
  enabled = true
  address = "http://vault.invalid"
  default_identity { aud = ["vault.io"] }
}`

// A fieldEdit takes old and new texts in turn. Only one that is open may be reported with "may".
type fieldEdit struct {
	texts []string
	open  bool
	since string
}

func edit(texts ...string) fieldEdit { return fieldEdit{texts: texts} }

func (e fieldEdit) isOpen() fieldEdit { e.open = true; return e }

func (e fieldEdit) from(release string) fieldEdit { e.since = release; return e }

var fieldEdits = []fieldEdit{
	edit("# job", "priority = 60"), edit("# job", "all_at_once = true"), edit("# job", `name = "other"`),
	edit(`"dc2"`, `"dc2", "dc3"`), edit(`, "dc2"`, "").isOpen(), edit(`"dc1", `, "").isOpen(),
	edit("# job", `node_pool = "all"`), edit("# job", `node_pool = "default"`).isOpen(),
	edit(`"linux"`, `"plan9"`).isOpen(), edit("# group", "constraint { distinct_hosts = true }").isOpen(),
	edit("constraint {\n    attribute = \"${attr.kernel.name}\"\n    value     = \"linux\"\n  }", ""),
	edit("# job", "affinity {\nattribute = \"${node.class}\"\nvalue = \"a\"\n}").from("1.11"),
	edit("# group", `spread { attribute = "${node.datacenter}" }`).from("1.11"),
	edit("# group", `spread { attribute = "${node.class}" }`).isOpen(),
	edit(`shared     = "1"`, `shared = "2"`), edit(`overridden = "1"`, `overridden = "2"`), edit(`overridden = "0"`, `overridden = "2"`),
	edit("# group", `meta { shared = "1" }`), edit("# group", `meta { more = "1" }`),
	edit("max_parallel = 0", "max_parallel = 1"), edit("# job", `ui { description = "d" }`).from("1.8"),
	edit("# job", "migrate { max_parallel = 2 }"), edit("# job", `reschedule { delay = "40s" }`),

	edit("count = 1", "count = 2"), edit("max = 3", "max = 4"), edit("# group", `shutdown_delay = "1s"`),
	edit("# group", "restart { attempts = 5 }"), edit("# group", "restart { render_templates = true }"),
	edit("# group", `disconnect { lost_after = "1h" }`).from("1.8"),
	edit("# group", "ephemeral_disk { size = 301 }"), edit("# group", "ephemeral_disk { sticky = true }"),
	edit("# group", "ephemeral_disk { size = 300 }"),
	edit("# group", "volume \"v\" {\ntype = \"host\"\nsource = \"v\"\n}"), edit("# group", "consul {}").isOpen(),
	edit("# network", `port "c" {}`), edit(`port "b" {}`, `port "b" { to = 80 }`), edit(`port "b" {}`, `port "b" { static = 1 }`),
	edit(`port "b" {}`, `port "b" { host_network = "default" }`), edit(`port "b" {}`, "", "# network", `port "b" {}`),
	edit("# network", `mode = "host"`), edit("# network", `dns { servers = ["127.0.0.1"] }`), edit("# network", "mbits = 1"),
	edit(`"one"`, `"two"`), edit(`["x"]`, `["y"]`), edit(`port     = "a"`, `port = "b"`), edit(`"30s"`, `"20s"`),
	edit(`provider = "nomad"`, `provider = "consul"`).isOpen(),
	edit("# network", `mode = "bridge"`, `provider = "nomad"`, "connect {\nsidecar_service {}\n}", `type     = "tcp"`,
		"type = \"http\"\npath = \"/\""),
	edit("# group", "task \"new\" {\ndriver = \"raw_exec\"\n}"), edit(`task "side"`, `task "aside"`),

	edit(`driver = "raw_exec"`, `driver = "exec"`), edit("# task", `user = "nobody"`), edit(`"3600"`, `"3601"`), edit(`A = "1"`, `A = "2"`),
	edit(`A = "1"`, `A = 1`),
	edit("# task", `kill_timeout = "6s"`), edit("# task", `kill_signal = "SIGINT"`), edit("# task", "leader = true"),
	edit("# task", `shutdown_delay = "1s"`),
	edit("# task", "lifecycle {\nhook = \"poststart\"\nsidecar = true\n}"),
	edit("# task", "logs { max_files = 2 }"), edit("# task", "logs { disabled = true }"),
	edit("# task", "restart { attempts = 5 }"), edit("# task", "restart { render_templates = true }"),
	edit("# task", `artifact { source = "http://files.invalid/a" }`), edit("# task", `action "a" { command = "/bin/true" }`),
	edit("# task", "vault {}"), edit("# job", `vault { role = "r" }`),
	edit("# task", "identity {}"), edit("# task", "identity { env = true }"),
	edit("# task", "identity {\nname = \"n\"\naud = [\"a\"]\nttl = \"1h\"\n}"),
	edit("# task", "csi_plugin {\nid = \"p\"\ntype = \"node\"\n}"), edit("# task", "service {\nname = \"t\"\nprovider = \"nomad\"\n}"),
	edit("# task", "secret \"s\" {\nprovider = \"nomad\"\npath = \"p\"\n}").from("1.11"),
	edit("# task", "volume_mount {\nvolume = \"v\"\ndestination = \"/v\"\n}", "# group",
		"volume \"v\" {\ntype = \"host\"\nsource = \"v\"\n}"),
	edit(`data        = "a"`, `data = "b"`), edit("# template", `change_mode = "noop"`), edit("# template", `perms = "0644"`),
	edit("# template", `splay = "6s"`),
	edit("# template", "uid = 0"), edit("local/a", "local/x", "local/b", "local/a", "local/x", "local/b"),
	edit("cpu    = 1", "cpu = 2"), edit("memory = 10", "memory = 11"), edit("# resources", "memory_max = 20"),
	edit("# resources", "memory_max = 0"),
	edit("# resources", `device "gpu" {}`), edit("# resources", "secrets = 2").from("1.9"),
}

// editsOfRelease are those that the project's Nomad takes.
func editsOfRelease(p *acctest.Project) []fieldEdit {
	p.T.Helper()
	return slices.DeleteFunc(slices.Clone(fieldEdits), func(e fieldEdit) bool { return e.since != "" && !p.NomadHas(e.since) })
}

func (e fieldEdit) applyTo(t *testing.T, text string) string {
	t.Helper()
	for pair := range slices.Chunk(e.texts, 2) {
		acctest.Equal(t, "whether the job has "+pair[0], strings.Contains(text, pair[0]), true)
		text = strings.Replace(text, pair[0], pair[1], 1)
	}
	return text
}

func TestAccChanges_EffectsAgreeWithTheScheduler(t *testing.T) {
	p := acctest.NewProject(t, acctest.Own{Client: true, Config: withVault}, "")
	jobs, base := p.Nomad.API.Jobs(), fmt.Sprintf(runningJob, p.ID)
	parsed, err := jobs.ParseHCL(base, true)
	acctest.Check(t, err)
	acctest.Answer(jobs.Register(parsed, nil))(t)
	p.Until("the job runs", func() bool { return len(p.Running()) == 1 })

	var live stored.Job
	var stored json.RawMessage
	_, err = p.Nomad.API.Raw().Query("/v1/job/"+p.ID, &stored, nil)
	acctest.Check(t, err)
	acctest.Check(t, json.Unmarshal(stored, &live))
	read := func(text string) *diff.Reading {
		result, err := diff.Read(spec.Input{Text: text}, spec.Basis{})
		acctest.Check(t, err)
		return result
	}

	imported, err := diff.Read(spec.Input{Text: live.AsJobspec(), JSON: true}, spec.Basis{})
	acctest.Check(t, err)

	for _, e := range editsOfRelease(p) {
		text := e.applyTo(t, base)
		parsed, err := jobs.ParseHCL(text, true)
		acctest.Check(t, err)
		updates := acctest.Answer(jobs.Plan(parsed, true, nil))(t).Annotations.DesiredTGUpdates["g"]

		comparison := diff.Comparison{Before: read(base), After: read(text), SinceNomad111: live.Fingerprint().SinceNomad111()}
		report := comparison.Report()
		comparison.Before = imported
		afterImport := comparison.Report()
		agrees := func(report diff.Report) bool {
			switch replaced := updates.DestructiveUpdate+updates.Stop > 0; report.Groups[0].Effect {
			case diff.Replaces:
				return replaced
			case diff.MayReplace:
				return e.open
			default:
				return !replaced
			}
		}
		if lines := report.Lines(); !agrees(report) || len(e.texts) == 2 && len(lines) > 3 {
			t.Errorf("for %q the plan says %q, and the scheduler %+v", e.texts, lines, *updates)
		}
		if effect := report.Groups[0].Effect; !agrees(afterImport) || effect != diff.MayReplace && effect != afterImport.Groups[0].Effect {
			t.Errorf("for %q the plan says %q, but %q after an import as JSON", e.texts, report.Lines(), afterImport.Lines())
		}
	}
}
