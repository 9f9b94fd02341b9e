package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/lab"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tfcli"
)

const drainedNode = `
resource "nomad_node" "this" {
  node_id = %q
  meta    = { role = "worker" }
  drain {}
}`

const movingService = `
job "moving" {
  group "g" {
    update { max_parallel = 0 }
    migrate { min_healthy_time = "100ms" }
    task "t" {
      driver         = "raw_exec"
      shutdown_delay = "1s"
      config {
        command = "/bin/sleep"
        args    = ["3600"]
      }
    }
  }
}`

// A drainSite has a service that each round moves to a new machine.
type drainSite struct {
	*lab.Lab
	server *devnomad.Agent
	proxy  *devnomad.Proxy
}

func drains(ctx context.Context, l *lab.Lab, random *rand.Rand) (_ string, err error) {
	site := drainSite{Lab: l}
	site.server, err = l.Agent(ctx, devnomad.Options{})
	if err == nil {
		site.proxy, err = l.Proxy(site.server)
	}
	var old *devnomad.Agent
	if err == nil {
		old, err = site.firstMachine(ctx)
	}
	rounds := random.Perm(len(requestFaults))[:size(len(requestFaults), 1)]
	// The last round has no fault but the kill.
	rounds = append(rounds, -1)
	for _, at := range rounds {
		if err != nil {
			break
		}
		var fault devnomad.Fault
		if at >= 0 {
			fault = requestFaults[at].fault.OncePerRequest()
		}
		old, err = site.replace(ctx, old, fault)
	}
	return fmt.Sprintf("%d drains; each left the node empty and its service running", len(rounds)), err
}

func (s drainSite) machine(ctx context.Context) (*devnomad.Agent, error) {
	return s.Agent(ctx, devnomad.Options{Client: true, ClientOf: s.server})
}

func (s drainSite) firstMachine(ctx context.Context) (*devnomad.Agent, error) {
	first, err := s.machine(ctx)
	if err != nil {
		return nil, err
	}
	service, err := s.server.API.Jobs().ParseHCL(movingService, true)
	if err != nil {
		return nil, err
	}
	if _, _, err := s.server.API.Jobs().Register(service, nil); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	return first, devnomad.Until(ctx, func() error { return s.wantRunning(first, 1) })
}

func (s drainSite) wantRunning(machine *devnomad.Agent, want int) error {
	got, err := s.server.RunningOn(machine.NodeID)
	if err == nil && got != want {
		err = fmt.Errorf("node %s runs %d allocations, and should run %d", machine.NodeID, got, want)
	}
	return err
}

// replace kills Terraform in place of a fault that is nil.
func (s drainSite) replace(ctx context.Context, old *devnomad.Agent, fault devnomad.Fault) (*devnomad.Agent, error) {
	next, err := s.machine(ctx)
	if err != nil {
		return nil, err
	}
	workspace, err := s.Workspace(s.proxy.Address, fmt.Sprintf(drainedNode, old.NodeID))
	if err != nil {
		return nil, err
	}
	if _, err := workspace.Run(ctx, tfcli.Apply...); err != nil {
		return nil, err
	}
	if fault == nil {
		atDrain := func(kill func()) devnomad.Fault { return devnomad.Hold(kill).Nth(1).On(`/drain`) }
		if err := runKilled(ctx, workspace, tfcli.Destroy, s.proxy, atDrain); err != nil {
			return nil, err
		}
	}
	// A saved plan, since only an apply waits out each fault.
	if _, err := workspace.Run(ctx, "plan", "-destroy", "-out=destroy.tfplan"); err != nil {
		return nil, err
	}
	s.proxy.Inject(fault)
	defer s.proxy.Inject(nil)
	if _, err := workspace.Run(ctx, "apply", "destroy.tfplan"); err != nil {
		return nil, err
	}
	defer old.Stop()
	return next, errors.Join(s.wantRunning(old, 0), s.wantRunning(next, 1))
}
