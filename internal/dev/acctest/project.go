package acctest

import (
	"bytes"
	"context"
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

// The address of the job in most configurations, and the file that Plan writes.
const (
	ThisJob   = "nomad_job.this"
	SavedPlan = "saved.tfplan"
)

var lastID atomic.Int64

// An AgentSource is a shared agent, or Own.
type AgentSource interface {
	Get(*testing.T) *devnomad.Agent
}

// A Project is one test's configuration. Its provider reaches the agent through a proxy.
type Project struct {
	*tfcli.Workspace
	T     *testing.T
	Nomad *devnomad.Agent
	Proxy *devnomad.Proxy
	// ID is var.id, and namespace is where the helpers look for that job.
	ID, Namespace string
}

// NewProject also makes the test a parallel one.
func NewProject(t *testing.T, source AgentSource, config string) *Project {
	t.Helper()
	t.Parallel()
	return ProjectOn(t, source.Get(t), config)
}

// ProjectOn puts the configuration into main.tf.
func ProjectOn(t *testing.T, agent *devnomad.Agent, config string) *Project {
	t.Helper()
	p := &Project{T: t, Nomad: agent, ID: fmt.Sprintf("job-%03d", lastID.Add(1))}
	var err error
	p.Proxy, err = devnomad.NewProxy(agent)
	Check(t, err)
	t.Cleanup(p.Proxy.Down)
	p.Workspace, err = CLI(t).Workspace(projectDir(t), config)
	Check(t, err)
	p.Write("givens.tf", fmt.Sprintf(givens, p.ID, p.Proxy.Address))
	p.Provider(`address = var.address`, `ready_timeout = "1m"`)
	if agent.Client {
		t.Cleanup(func() { _, _, _ = agent.API.Jobs().Deregister(p.ID, false, p.WriteOptions()) })
	}
	return p
}

// projectDir tries its removal again, since a task that is still running may write a file in the middle of it.
func projectDir(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	t.Cleanup(func() {
		ctx, cancel := context.WithTimeout(context.Background(), patience)
		defer cancel()
		Check(t, devnomad.Until(ctx, func() error { return os.RemoveAll(dir) }))
	})
	return dir
}

func (p *Project) Write(name, text string) {
	p.T.Helper()
	Check(p.T, p.Workspace.Write(name, text))
}

func (p *Project) Read(name string) string {
	p.T.Helper()
	text, err := os.ReadFile(filepath.Join(p.Dir, name))
	Check(p.T, err)
	return string(text)
}

// Provider sets the lines of the provider block.
func (p *Project) Provider(lines ...string) {
	p.T.Helper()
	p.Write("provider.tf", "provider \"nomad\" {\n"+strings.Join(lines, "\n")+"\n}\n")
}

// ProviderFromResource takes the address from a resource, as in a configuration that builds its cluster.
func (p *Project) ProviderFromResource() {
	p.T.Helper()
	p.Write("cluster.tf", `resource "terraform_data" "cluster" { input = var.address }`)
	p.Provider(`address = terraform_data.cluster.output`)
}

// Edit replaces text in main.tf.
func (p *Project) Edit(old, replacement string) {
	p.T.Helper()
	config := p.Read("main.tf")
	if !strings.Contains(config, old) {
		p.T.Fatalf("main.tf has no %q:\n%s", old, config)
	}
	p.Write("main.tf", strings.ReplaceAll(config, old, replacement))
}

// Set gives a variable its value through the environment.
func (p *Project) Set(variable, value string) { p.Env = append(p.Env, "TF_VAR_"+variable+"="+value) }

func (p *Project) try(args ...string) (Output, error) {
	p.T.Helper()
	text, err := p.Workspace.Run(p.T.Context(), args...)
	return NewOutput(p.T, text), err
}

// Run runs the CLI, which has to succeed.
func (p *Project) Run(args ...string) Output {
	p.T.Helper()
	out, err := p.try(args...)
	Check(p.T, err)
	return out
}

// Fail runs the CLI, which has to fail.
func (p *Project) Fail(args ...string) Output {
	p.T.Helper()
	out, err := p.try(args...)
	if err == nil {
		p.T.Fatalf("%s succeeded:\n%s", args, out.Text)
	}
	return out
}

// Apply plans and applies, which has to succeed.
func (p *Project) Apply(args ...string) Output {
	p.T.Helper()
	return p.Run(slices.Concat(tfcli.Apply, args)...)
}

// ApplyFails plans and applies, which has to fail.
func (p *Project) ApplyFails() Output {
	p.T.Helper()
	return p.Fail(tfcli.Apply...)
}

// Destroy has to succeed.
func (p *Project) Destroy() Output {
	p.T.Helper()
	return p.Run(tfcli.Destroy...)
}

// PlanNothing checks that the plan is empty.
func (p *Project) PlanNothing() Output {
	p.T.Helper()
	return p.Run(tfcli.PlanNothing...)
}

// Plan saves the plan as savedPlan.
func (p *Project) Plan(args ...string) *Plan {
	p.T.Helper()
	return &Plan{Output: p.Run(append([]string{"plan", "-out=" + SavedPlan}, args...)...), project: p}
}

// State gives the instances by their addresses.
func (p *Project) State() map[string]tfcli.Instance {
	p.T.Helper()
	state, err := p.Workspace.State()
	Check(p.T, err)
	return state
}

// InState reports whether the state holds the address.
func (p *Project) InState(address string) bool {
	p.T.Helper()
	_, found := p.State()[address]
	return found
}

// Attribute gives a string as it is, and any other value as JSON.
func (p *Project) Attribute(address, name string) string {
	p.T.Helper()
	raw, found := p.State()[address].Attributes[name]
	if !found {
		p.T.Fatalf("the state has no %s.%s", address, name)
	}
	var text string
	if raw[0] == '"' && json.Unmarshal(raw, &text) == nil {
		return text
	}
	var compact bytes.Buffer
	Check(p.T, json.Compact(&compact, raw))
	return compact.String()
}

// WantAttributes takes names and values in turn.
func (p *Project) WantAttributes(address string, pairs ...string) {
	p.T.Helper()
	for pair := range slices.Chunk(pairs, 2) {
		Equal(p.T, address+"."+pair[0], p.Attribute(address, pair[0]), pair[1])
	}
}

// Exists reports whether the project has the file.
func (p *Project) Exists(name string) bool {
	_, err := os.Stat(filepath.Join(p.Dir, name))
	return err == nil
}

// Remove deletes a file of the project.
func (p *Project) Remove(name string) {
	p.T.Helper()
	Check(p.T, os.Remove(filepath.Join(p.Dir, name)))
}

// PlanDuringOutage saves a plan that could not see Nomad, which is back afterwards.
func (p *Project) PlanDuringOutage(args ...string) *Plan {
	p.T.Helper()
	p.Proxy.Down()
	saved := p.Plan(args...)
	Check(p.T, p.Proxy.Up())
	return saved
}
