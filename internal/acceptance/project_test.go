package acceptance

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tfcli"
)

// givens are what every configuration here may use.
const givens = `
variable "id" { default = %q }
variable "address" { default = %q }

locals {
  task = <<-EOT
    task "t" {
      driver = "raw_exec"
      config {
        command = "/bin/sleep"
        args    = ["3600"]
      }
      resources {
        cpu    = 1
        memory = 10
      }
      logs { disabled = true }
    }
  EOT

  # Nomad refuses to scale during a deployment, and without clients none ends.
  no_deployment = "update { max_parallel = 0 }"
}
`

const (
	this      = "nomad_job.this"
	savedPlan = "saved.tfplan"
)

var lastID atomic.Int64

type agentSource interface {
	get(*testing.T) *devnomad.Agent
}

// A project is one test's configuration. Its provider reaches the agent through a proxy.
type project struct {
	*tfcli.Workspace
	t     *testing.T
	nomad *devnomad.Agent
	proxy *devnomad.Proxy
	// id is var.id, and namespace is where the helpers look for that job.
	id, namespace string
}

func newProject(t *testing.T, source agentSource, config string) *project {
	t.Helper()
	t.Parallel()
	return projectOn(t, source.get(t), config)
}

func projectOn(t *testing.T, agent *devnomad.Agent, config string) *project {
	t.Helper()
	p := &project{t: t, nomad: agent, id: fmt.Sprintf("job-%03d", lastID.Add(1))}
	var err error
	p.proxy, err = devnomad.NewProxy(agent)
	check(t, err)
	t.Cleanup(p.proxy.Down)
	p.Workspace, err = cli.Workspace(t.TempDir(), config)
	check(t, err)
	p.write("givens.tf", fmt.Sprintf(givens, p.id, p.proxy.Address))
	p.provider(`address = var.address`, `ready_timeout = "1m"`)
	if agent.Client {
		t.Cleanup(func() { _, _, _ = agent.API.Jobs().Deregister(p.id, false, p.writeOptions()) })
	}
	return p
}

func (p *project) write(name, text string) {
	p.t.Helper()
	check(p.t, p.Write(name, text))
}

func (p *project) read(name string) string {
	p.t.Helper()
	text, err := os.ReadFile(filepath.Join(p.Dir, name))
	check(p.t, err)
	return string(text)
}

// provider sets the lines of the provider block.
func (p *project) provider(lines ...string) {
	p.t.Helper()
	p.write("provider.tf", "provider \"nomad\" {\n"+strings.Join(lines, "\n")+"\n}\n")
}

// providerFromResource takes the address from a resource, as in a configuration that builds its cluster.
func (p *project) providerFromResource() {
	p.t.Helper()
	p.write("cluster.tf", `resource "terraform_data" "cluster" { input = var.address }`)
	p.provider(`address = terraform_data.cluster.output`)
}

// edit replaces text in main.tf.
func (p *project) edit(old, replacement string) {
	p.t.Helper()
	config := p.read("main.tf")
	if !strings.Contains(config, old) {
		p.t.Fatalf("main.tf has no %q:\n%s", old, config)
	}
	p.write("main.tf", strings.ReplaceAll(config, old, replacement))
}

func (p *project) set(variable, value string) { p.Env = append(p.Env, "TF_VAR_"+variable+"="+value) }

func (p *project) try(args ...string) (output, error) {
	p.t.Helper()
	text, err := p.Run(p.t.Context(), args...)
	return newOutput(p.t, text), err
}

func (p *project) run(args ...string) output {
	p.t.Helper()
	out, err := p.try(args...)
	check(p.t, err)
	return out
}

func (p *project) fail(args ...string) output {
	p.t.Helper()
	out, err := p.try(args...)
	if err == nil {
		p.t.Fatalf("%s succeeded:\n%s", args, out.text)
	}
	return out
}

func (p *project) apply(args ...string) output {
	p.t.Helper()
	return p.run(slices.Concat(tfcli.Apply, args)...)
}

func (p *project) applyFails() output {
	p.t.Helper()
	return p.fail(tfcli.Apply...)
}

func (p *project) destroy() output {
	p.t.Helper()
	return p.run(tfcli.Destroy...)
}

func (p *project) planNothing() output {
	p.t.Helper()
	return p.run(tfcli.PlanNothing...)
}

// plan saves the plan as savedPlan.
func (p *project) plan(args ...string) *plan {
	p.t.Helper()
	return &plan{output: p.run(append([]string{"plan", "-out=" + savedPlan}, args...)...), project: p}
}

func (p *project) state() map[string]tfcli.Instance {
	p.t.Helper()
	state, err := p.State()
	check(p.t, err)
	return state
}

func (p *project) inState(address string) bool {
	p.t.Helper()
	_, found := p.state()[address]
	return found
}

// attribute gives a string as it is, and any other value as JSON.
func (p *project) attribute(address, name string) string {
	p.t.Helper()
	raw, found := p.state()[address].Attributes[name]
	if !found {
		p.t.Fatalf("the state has no %s.%s", address, name)
	}
	var text string
	if raw[0] == '"' && json.Unmarshal(raw, &text) == nil {
		return text
	}
	var compact bytes.Buffer
	check(p.t, json.Compact(&compact, raw))
	return compact.String()
}

// wantAttributes takes names and values in turn.
func (p *project) wantAttributes(address string, pairs ...string) {
	p.t.Helper()
	for pair := range slices.Chunk(pairs, 2) {
		equal(p.t, address+"."+pair[0], p.attribute(address, pair[0]), pair[1])
	}
}

func (p *project) remove(name string) {
	p.t.Helper()
	check(p.t, os.Remove(filepath.Join(p.Dir, name)))
}
