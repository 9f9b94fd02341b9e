package tfcli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tools"
)

// Commands that are run often.
var (
	Apply   = []string{"apply", "-auto-approve"}
	Destroy = []string{"destroy", "-auto-approve"}
	// PlanNothing fails unless the plan is empty.
	PlanNothing = []string{"plan", "-detailed-exitcode"}
)

// A Workspace is a folder with a configuration and its state.
type Workspace struct {
	CLI
	Dir string
	// Env holds more variables, each as NAME=VALUE.
	Env []string
}

// Workspace makes the folder, with the provider required and the configuration in main.tf.
func (c CLI) Workspace(dir, config string) (*Workspace, error) {
	w := &Workspace{CLI: c, Dir: dir}
	return w, errors.Join(w.Write("versions.tf", RequiredProviders), w.Write("main.tf", config))
}

// Write puts a file into the workspace.
func (w *Workspace) Write(name, text string) error {
	path := filepath.Join(w.Dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(text), 0o600)
}

// Command prepares a run. The end of the context interrupts it as Ctrl-C would.
func (w *Workspace) Command(ctx context.Context, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, w.Binary, args...)
	command.Dir = w.Dir
	command.Env = tools.Environment(slices.Concat([]string{"TF_INPUT=0", "TF_IN_AUTOMATION=1", "TF_CLI_ARGS=-no-color"}, w.Env)...)
	if w.ConfigFile != "" {
		command.Env = append(command.Env, "TF_CLI_CONFIG_FILE="+w.ConfigFile)
	}
	if w.Frugal {
		// Each start of Terraform runs uname three times, if it finds it. A provisioner's shell has a PATH of its own.
		command.Env = slices.DeleteFunc(command.Env, func(variable string) bool { return strings.HasPrefix(variable, "PATH=") })
		command.Env = append(command.Env, "TF_DISABLE_PLUGIN_TLS=1", "GOGC=400", "GOMAXPROCS=1")
	}
	command.Cancel, command.WaitDelay = func() error { return command.Process.Signal(os.Interrupt) }, 30*time.Second
	return command
}

// Run gives all that the CLI printed. An error repeats it.
func (w *Workspace) Run(ctx context.Context, args ...string) (string, error) {
	output, err := w.Command(ctx, args...).CombinedOutput()
	if err != nil {
		err = fmt.Errorf("%s %s: %w\n%s", filepath.Base(w.Binary), strings.Join(args, " "), err, output)
	}
	return string(output), err
}

// ShowPlan reads a saved plan.
func (w *Workspace) ShowPlan(ctx context.Context, file string) (*tfjson.Plan, error) {
	plan := &tfjson.Plan{}
	return plan, w.decode(ctx, plan, "show", "-json", file)
}

// Schema is the provider's, as the CLI sees it.
func (w *Workspace) Schema(ctx context.Context) (*tfjson.ProviderSchema, error) {
	var all tfjson.ProviderSchemas
	if err := w.decode(ctx, &all, "providers", "schema", "-json"); err != nil {
		return nil, err
	}
	for _, schema := range all.Schemas {
		return schema, nil
	}
	return nil, errors.New("the CLI shows no schema")
}

func (w *Workspace) decode(ctx context.Context, into json.Unmarshaler, args ...string) error {
	output, err := tools.Run(w.Command(ctx, args...))
	if err != nil {
		return err
	}
	return into.UnmarshalJSON([]byte(output))
}

// StateFile is the path of the state.
func (w *Workspace) StateFile() string { return filepath.Join(w.Dir, "terraform.tfstate") }

// An Instance is a resource in the state.
type Instance struct {
	Key        json.RawMessage            `json:"index_key"`
	Status     string                     `json:"status"`
	Identity   json.RawMessage            `json:"identity"`
	Attributes map[string]json.RawMessage `json:"attributes"`
	Private    []byte                     `json:"private"`
}

// State gives the instances by their addresses, such as nomad_job.api or data.nomad_job_count.all["a"].
func (w *Workspace) State() (map[string]Instance, error) {
	data, err := os.ReadFile(w.StateFile())
	if errors.Is(err, os.ErrNotExist) || err == nil && len(data) == 0 {
		return nil, nil
	}
	var state struct {
		Resources []struct {
			Module, Mode, Type, Name string
			Instances                []Instance
		}
	}
	if err == nil {
		err = json.Unmarshal(data, &state)
	}
	instances := map[string]Instance{}
	for _, r := range state.Resources {
		address := r.Type + "." + r.Name
		if r.Mode == "data" {
			address = "data." + address
		}
		if r.Module != "" {
			address = r.Module + "." + address
		}
		for _, instance := range r.Instances {
			if instance.Key == nil {
				instances[address] = instance
			} else {
				instances[fmt.Sprintf("%s[%s]", address, instance.Key)] = instance
			}
		}
	}
	return instances, err
}
