package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/lab"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tfcli"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
)

const config = `
variable "path" {}
variable "json" { type = bool }

resource "nomad_job" "this" {
  jobspec = file(var.path)
  json    = var.json

  shown_fields = ["meta"]
  hcl2 {
    allow_fs = true
    base_dir = dirname(var.path)
  }
}`

// A server takes a job with a vault block only if this is there. It never calls Vault.
const vaultConfig = `
vault {
  enabled = true
  address = "http://127.0.0.1:%d"
  default_identity { aud = ["vault.io"] }
}`

// A refusal is the CLI's reason.
type refusal string

func (r refusal) Error() string { return string(r) }

type comparer struct {
	lab     *lab.Lab
	regions map[string]*region
	// foreseen counts the jobs whose plan knew all of task_groups.
	foreseen int
}

// A region is a server of its own, which holds one job at a time.
type region struct {
	*devnomad.Agent
	client cluster.Client
}

func (c *comparer) region(ctx context.Context, name string) (*region, error) {
	if c.regions[name] != nil {
		return c.regions[name], nil
	}
	unused, err := devnomad.FreePort()
	if err != nil {
		return nil, err
	}
	agent, err := c.lab.Agent(ctx, devnomad.Options{Region: name, Config: fmt.Sprintf(vaultConfig, unused)})
	if err != nil {
		return nil, err
	}
	nomad, err := cluster.New(cluster.Config{Address: agent.Address})
	if err != nil {
		return nil, err
	}
	c.regions[name] = &region{agent, nomad.ForPlan()}
	return c.regions[name], nil
}

func (c *comparer) compare(ctx context.Context, file jobFile) error {
	r, key, err := c.prepare(ctx, file)
	if err != nil {
		return err
	}
	byCLI := func() error { _, err := r.runCLI(ctx, file, "-detach"); return err }
	var notAdopted error
	want, err := r.registered(ctx, key, func() error {
		if err := byCLI(); err != nil {
			return err
		}
		notAdopted = c.planCreate(ctx, r, file)
		return nil
	})
	if err != nil {
		return err
	}
	if err := checkImport(file, want); err != nil {
		return err
	}
	got, err := r.registered(ctx, key, func() error { return c.apply(ctx, r, file) })
	if err != nil {
		return err
	}
	differences := devnomad.Differences(want, got)
	if len(differences) == 0 {
		return notAdopted
	}

	// With uuidv4() and its like, even the CLI disagrees with itself.
	again, err := r.registered(ctx, key, byCLI)
	random := devnomad.Differences(want, again)
	maps.DeleteFunc(differences, func(path string, _ [2]string) bool { _, varies := random[path]; return varies })
	if len(differences) > 0 {
		return fmt.Errorf("the CLI's job and ours differ: %.300q", differences)
	}
	return err
}

// prepare gives the job a server in its region, with its namespace and node pool.
func (c *comparer) prepare(ctx context.Context, file jobFile) (*region, stored.Key, error) {
	r, err := c.region(ctx, api.GlobalRegion)
	if err != nil {
		return nil, stored.Key{}, err
	}
	output, err := r.runCLI(ctx, file, "-output")
	var parsed struct {
		Job struct{ ID, Namespace, Region, NodePool string }
	}
	if err == nil {
		err = json.Unmarshal(output, &parsed)
	}
	if err == nil {
		err = errors.Join(checkReading(file, output), checkDecoded(file, output), r.checkOverlaid(ctx, file, output))
	}
	if err == nil {
		r, err = c.region(ctx, cmp.Or(parsed.Job.Region, api.GlobalRegion))
	}
	if err != nil {
		return nil, stored.Key{}, err
	}
	key := stored.Key{ID: parsed.Job.ID, Namespace: cmp.Or(parsed.Job.Namespace, api.DefaultNamespace)}
	// If Nomad refuses these names, it refuses the job too, and says why.
	_, _ = r.API.Namespaces().Register(&api.Namespace{Name: key.Namespace}, nil)
	_, _ = r.API.NodePools().Register(&api.NodePool{Name: parsed.Job.NodePool}, nil)
	return r, key, nil
}

func (r *region) runCLI(ctx context.Context, file jobFile, mode string) ([]byte, error) {
	return outputOf(r.Command(ctx, "job", "run", mode, fmt.Sprintf("-json=%t", file.json), "./"+filepath.Base(file.path)), file)
}

// outputOf runs Nomad's CLI in the file's folder.
func outputOf(command *exec.Cmd, file jobFile) ([]byte, error) {
	var problems bytes.Buffer
	command.Dir, command.Stderr = filepath.Dir(file.path), &problems
	output, err := command.Output()
	if err != nil {
		return nil, refusal(cmp.Or(problems.String(), err.Error()))
	}
	return output, nil
}

func (c *comparer) workspace(r *region, file jobFile) (*tfcli.Workspace, error) {
	workspace, err := c.lab.Workspace(r.Address, config)
	if err != nil {
		return nil, err
	}
	workspace.Env = append(workspace.Env, "TF_VAR_path="+file.path, fmt.Sprintf("TF_VAR_json=%t", file.json))
	return workspace, nil
}

// planCreate fails if the provider takes the job that runs for another than the file's.
func (c *comparer) planCreate(ctx context.Context, r *region, file jobFile) error {
	workspace, err := c.workspace(r, file)
	if err == nil {
		err = workspace.Write("provider.tf", `provider "nomad" { adopt_existing = true }`)
	}
	if err == nil {
		_, err = workspace.Run(ctx, "plan")
	}
	return err
}

func (c *comparer) apply(ctx context.Context, r *region, file jobFile) error {
	workspace, err := c.workspace(r, file)
	if err != nil {
		return err
	}
	return c.applyAsPlanned(ctx, workspace)
}

// registered gives the job that register stores, and purges it.
func (r *region) registered(ctx context.Context, key stored.Key, register func() error) (json.RawMessage, error) {
	failure := register()
	data, err := cluster.Call[json.RawMessage](ctx, r.client, key.Request(""))
	if err != nil {
		return nil, cmp.Or(failure, err)
	}
	live := &stored.Job{}
	return data, errors.Join(failure, json.Unmarshal(data, live),
		stored.AwaitScheduler(ctx, r.client, key), stored.Stop(ctx, r.client, live, false), stored.Purge(ctx, r.client, live, false))
}
