package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/lab"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tfcli"
)

// A packCase is an entry of a pack's expected.json: the jobs that nomad-pack renders for these variables.
type packCase struct {
	Name      string
	Variables json.RawMessage
	Jobs      map[string]string
}

const packConfig = `
variable "path" {}
variable "variables" {}
variable "job" { default = null }

locals { jobs = provider::nomad::render_pack(var.path, jsondecode(var.variables)) }
output "jobs" { value = local.jobs }

resource "nomad_job" "this" {
  count   = var.job == null ? 0 : 1
  jobspec = local.jobs[var.job]
  hcl2 {
    allow_fs = true
    base_dir = var.path
  }
}`

func (c *comparer) checkPacks(ctx context.Context, folder string) error {
	dir, err := filepath.Abs(folder)
	if err != nil {
		return err
	}
	metadata, _ := filepath.Glob(filepath.Join(dir, "*", "metadata.hcl")) // A bad pattern finds no pack, which fails below.
	var renderings, jobs tally
	for _, file := range metadata {
		pack := filepath.Dir(file)
		cases, err := casesOf(pack)
		if err != nil {
			return err
		}
		for _, each := range cases {
			name := filepath.Base(pack) + " (" + each.Name + ")"
			renderings.add(name, c.checkRendering(ctx, pack, each))
			for _, job := range slices.Sorted(maps.Keys(each.Jobs)) {
				err := c.applyRendered(ctx, pack, each, job)
				if ctx.Err() != nil {
					return ctx.Err()
				}
				jobs.add(name+" "+job, err)
			}
		}
	}
	fmt.Printf("%d packs: %d cases are equal, and %d differ; of their jobs, %s\n",
		len(metadata), renderings.matched, renderings.failed, jobs)
	return errors.Join(renderings.verdict(), jobs.verdict())
}

func casesOf(pack string) (cases []packCase, err error) {
	text, err := os.ReadFile(filepath.Join(pack, "expected.json"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err == nil {
		err = json.Unmarshal(text, &cases)
	}
	return cases, err
}

func (c *comparer) packWorkspace(address, pack string, each packCase) (*tfcli.Workspace, error) {
	workspace, err := c.lab.Workspace(address, packConfig)
	if err != nil {
		return nil, err
	}
	workspace.Env = append(workspace.Env, "TF_VAR_path="+pack, "TF_VAR_variables="+string(each.Variables))
	return workspace, nil
}

func (c *comparer) checkRendering(ctx context.Context, pack string, each packCase) error {
	workspace, err := c.packWorkspace("http://nomad.invalid", pack, each)
	if err != nil {
		return err
	}
	var state struct {
		Outputs struct {
			Jobs struct{ Value map[string]string }
		}
	}
	var text []byte
	err = lab.InTurn(
		func() error { _, err := workspace.Run(ctx, tfcli.Apply...); return err },
		func() (err error) { text, err = os.ReadFile(workspace.StateFile()); return err },
		func() error { return json.Unmarshal(text, &state) })
	if got := state.Outputs.Jobs.Value; err == nil && !maps.Equal(got, each.Jobs) {
		err = fmt.Errorf("render_pack gives other jobs than nomad-pack: %.2000q", got)
	}
	return err
}

// applyRendered fails unless a job that Nomad's CLI registers can be applied, and then plans nothing.
func (c *comparer) applyRendered(ctx context.Context, pack string, each packCase, job string) error {
	file := jobFile{path: filepath.Join(c.lab.Dir, "rendered.nomad")}
	if err := os.WriteFile(file.path, []byte(each.Jobs[job]), 0o600); err != nil {
		return err
	}
	r, key, err := c.prepare(ctx, file)
	if err != nil {
		return err
	}
	if _, err := r.registered(ctx, key, func() error { _, err := r.runCLI(ctx, file, "-detach"); return err }); err != nil {
		return err
	}
	workspace, err := c.packWorkspace(r.Address, pack, each)
	if err != nil {
		return err
	}
	workspace.Env = append(workspace.Env, "TF_VAR_job="+job)
	_, err = r.registered(ctx, key, func() error {
		if _, err := workspace.Run(ctx, tfcli.Apply...); err != nil {
			return err
		}
		_, err := workspace.Run(ctx, "plan", "-detailed-exitcode")
		return err
	})
	return err
}
