package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/lab"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tfcli"
)

const fleetConfig = `
variable "prefix" {}
variable "jobs" { type = number }
variable "rev" { type = number }
variable "region" { default = "global" }
variable "except" { default = false }
variable "fallback_addresses" {
  type    = list(string)
  default = []
}

variable "after_kill" { default = false }

provider "nomad" {
  adopt_existing     = var.after_kill
  fallback_addresses = var.fallback_addresses
  ready_timeout      = "30s"
}

resource "nomad_job" "fleet" {
  count                  = var.jobs
  preserve_counts        = true
  preserve_counts_except = var.except ? ["fixed"] : []
  purge_on_destroy       = true
  jobspec                = <<-EOT
    job "${var.prefix}-${count.index}" {
      region = "${var.region}"
      meta { rev = "${var.rev}" }
      # Nomad refuses to scale during a deployment.
      update { max_parallel = 0 }
      group "scaled" {
        scaling { max = 1000 }
        task "t" { driver = "raw_exec" }
      }
      group "fixed" {
        count = ${var.except ? var.rev % 2 : 0}
        task "t" { driver = "raw_exec" }
      }
    }
  EOT
}`

const (
	scaledGroup = "scaled"
	// scaledCount is not the jobspec's.
	scaledCount = 7
)

// A fleet is a configuration of like jobs, and the agent that says what became of them.
type fleet struct {
	*tfcli.Workspace
	nomad *devnomad.Agent
	ids   []string
	rev   int
	// killed means that Terraform has been killed, so the state may lack jobs that it has created.
	killed bool
}

func newFleet(l *lab.Lab, nomad *devnomad.Agent, address, prefix string, jobs int) (*fleet, error) {
	workspace, err := l.Workspace(address, fleetConfig)
	if err != nil {
		return nil, err
	}
	f := &fleet{Workspace: workspace, nomad: nomad}
	for i := range jobs {
		f.ids = append(f.ids, fmt.Sprintf("%s-%d", prefix, i))
	}
	f.set("prefix", prefix)
	f.set("jobs", strconv.Itoa(jobs))
	return f, nil
}

func (f *fleet) set(variable, value string) { f.Env = append(f.Env, "TF_VAR_"+variable+"="+value) }

func (f *fleet) args(command []string) []string {
	return slices.Concat(command, []string{fmt.Sprintf("-var=rev=%d", f.rev), fmt.Sprintf("-var=after_kill=%t", f.killed)})
}

// deploy applies the next revision.
func (f *fleet) deploy(ctx context.Context) error {
	f.rev++
	return f.apply(ctx)
}

// apply checks that Nomad and the state both hold every job afterwards.
func (f *fleet) apply(ctx context.Context) error {
	if _, err := f.Run(ctx, f.args(tfcli.Apply)...); err != nil {
		return err
	}
	state, err := f.State()
	if err != nil || len(state) != len(f.ids) {
		return errors.Join(fmt.Errorf("the state holds %d of %d jobs", len(state), len(f.ids)), err)
	}
	for _, id := range f.ids {
		live, err := f.nomad.Job("", id)
		if err != nil || live == nil || *live.Stop || live.Meta["rev"] != strconv.Itoa(f.rev) {
			return errors.Join(fmt.Errorf("apply succeeded, but Nomad does not hold revision %d of job %s", f.rev, id), err)
		}
	}
	return nil
}

func (f *fleet) scale() error {
	for _, id := range f.ids {
		if err := f.nomad.Scale(id, scaledGroup, scaledCount); err != nil {
			return err
		}
	}
	return nil
}

const anyVersion = math.MaxUint64

// settled checks that each job has this count and version, and that nothing is left to do.
func (f *fleet) settled(ctx context.Context, count int, version uint64) error {
	for _, id := range f.ids {
		live, err := f.nomad.Job("", id)
		if err != nil {
			return err
		}
		if got := *live.LookupTaskGroup(scaledGroup).Count; got != count || *live.Version != version && version != anyVersion {
			return fmt.Errorf("job %s has count %d at version %d; want %d at version %d", id, got, *live.Version, count, version)
		}
	}
	_, err := f.Run(ctx, f.args(tfcli.PlanNothing)...)
	return err
}

func (f *fleet) destroy(ctx context.Context) error {
	if _, err := f.Run(ctx, f.args(tfcli.Destroy)...); err != nil {
		return err
	}
	for _, id := range f.ids {
		if live, err := f.nomad.Job("", id); live != nil || err != nil {
			return errors.Join(fmt.Errorf("destroy succeeded, but Nomad holds job %s", id), err)
		}
	}
	return nil
}
