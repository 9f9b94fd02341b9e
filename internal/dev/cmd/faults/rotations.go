package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/lab"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tfcli"
)

// What the new machine of a rotation is like.
const (
	goodMachine  = "good"
	smallMachine = "small"
	// On these two, each task ends after a second, or never listens.
	crashingMachine = "crashes"
	deafMachine     = "deaf"
	dyingMachine    = "dies"
)

// A rotation replaces one machine under some services.
type rotation struct {
	services []rotatedService
	machine  string
	// killAt is the look at the cluster at which Terraform is killed, or 0.
	killAt int
}

type rotatedService struct {
	id                    string
	count                 int
	check, canary, surges bool
}

func drawRotation(random *rand.Rand) rotation {
	machines := []string{goodMachine, goodMachine, smallMachine, crashingMachine, deafMachine, dyingMachine}
	r := rotation{machine: machines[random.IntN(len(machines))]}
	if random.IntN(2) == 0 {
		r.killAt = 3 + random.IntN(20)
	}
	for i := range 1 + random.IntN(2) {
		r.services = append(r.services, rotatedService{
			id: fmt.Sprint("web", i), count: 1 + random.IntN(3),
			check: random.IntN(3) > 0, canary: random.IntN(5) == 0, surges: random.IntN(2) == 0,
		})
	}
	return r
}

// mustSucceed keeps a provider that always refuses from passing.
func (r rotation) mustSucceed() bool {
	isRefused := func(s rotatedService) bool { return s.canary && (s.surges || s.count < 3) }
	return r.machine == goodMachine && !slices.ContainsFunc(r.services, isRefused)
}

func rotations(ctx context.Context, l *lab.Lab, random *rand.Rand) (string, error) {
	bin, err := os.MkdirTemp("", "rotations")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(bin)
	server := filepath.Join(bin, "webserver")
	if err := tfcli.Compile(ctx, "./internal/dev/cmd/webserver", server); err != nil {
		return "", err
	}
	var all errgroup.Group
	all.SetLimit(6)
	var succeeded atomic.Int64
	total := size(36, 6)
	failures := make([]error, total)
	for i := range total {
		r := drawRotation(random)
		all.Go(func() error {
			failures[i] = l.Within(func(l *lab.Lab) error {
				endedWell, err := (&rotationSite{Lab: l, rotation: r, webServer: server}).run(ctx)
				if endedWell {
					succeeded.Add(1)
				}
				if err != nil {
					return fmt.Errorf("%+v: %w", r, err)
				}
				return nil
			})
			return nil
		})
	}
	return fmt.Sprintf("%d rotations, of which %d ended well; after each, every service had its count and was healthy",
		total, succeeded.Load()), errors.Join(append(failures, all.Wait())...)
}

type rotationSite struct {
	*lab.Lab
	rotation
	webServer   string
	server, old *devnomad.Agent
	proxy       *devnomad.Proxy
	workspace   *tfcli.Workspace
}

func (s *rotationSite) run(ctx context.Context) (endedWell bool, err error) {
	if err := s.setUp(ctx); err != nil {
		return false, err
	}
	config := fmt.Sprintf("meta { image = %q }", s.machine)
	if s.machine == smallMachine {
		config += "\nreserved { memory = 7990 }"
	}
	next, err := s.Agent(ctx, devnomad.Options{Client: true, ClientOf: s.server, Name: "next", Config: "client {\n" + config + "\n}"})
	if err != nil {
		return false, err
	}
	if s.machine == dyingMachine {
		watching, stop := context.WithCancel(ctx)
		defer stop()
		go s.killAtFirstWork(watching, next)
	}
	apply := append(slices.Clone(tfcli.Apply), "-var=node=next")
	if s.killAt > 0 {
		atLook := func(kill func()) devnomad.Fault { return devnomad.Hold(kill).Nth(s.killAt).On("^GET /v1/evaluations") }
		if err := runKilled(ctx, s.workspace, apply, s.proxy, atLook); err != nil && !errors.Is(err, errEndedFirst) {
			return false, err
		}
	}
	_, failure := s.workspace.Run(ctx, apply...)
	switch {
	case failure == nil:
		return true, s.wantHealthy(func(nodeID string) bool { return nodeID != s.old.NodeID })
	case s.mustSucceed():
		return false, failure
	}
	// The work may still be on its way back from a machine that Nomad has yet to miss.
	patience, stop := context.WithTimeout(ctx, 30*time.Second)
	defer stop()
	err = devnomad.Until(patience, func() error {
		return s.wantHealthy(func(nodeID string) bool { return nodeID == s.old.NodeID || s.machine != dyingMachine })
	})
	if err != nil {
		return false, errors.Join(err, failure)
	}
	return false, nil
}

func (s *rotationSite) killAtFirstWork(ctx context.Context, machine *devnomad.Agent) {
	err := devnomad.Until(ctx, func() error {
		placed, _, err := s.server.API.Nodes().Allocations(machine.NodeID, nil)
		if len(placed) == 0 {
			return errors.Join(err, errors.New("the machine has no work"))
		}
		return nil
	})
	if err == nil {
		machine.Kill()
	}
}

const rotatedNode = `
variable "node" { default = "old" }
resource "nomad_node" "this" {
  name = var.node
  drain { surge = [%s] }
  lifecycle { create_before_destroy = true }
}`

func (s *rotationSite) setUp(ctx context.Context) (err error) {
	var surge []string
	for _, service := range s.services {
		if service.surges {
			surge = append(surge, fmt.Sprintf("%q", service.id))
		}
	}
	return lab.InTurn(
		func() (err error) {
			s.server, err = s.Agent(ctx, devnomad.Options{Config: devnomad.QuickHeartbeats})
			return err
		},
		func() (err error) {
			s.old, err = s.Agent(ctx, devnomad.Options{Client: true, ClientOf: s.server, Name: "old"})
			return err
		},
		func() (err error) {
			s.proxy, err = s.Proxy(s.server)
			return err
		},
		func() (err error) {
			s.workspace, err = s.Workspace(s.proxy.Address, fmt.Sprintf(rotatedNode, strings.Join(surge, ", ")))
			return err
		},
		func() error { return s.deploy(ctx) },
		func() error {
			_, err := s.workspace.Run(ctx, tfcli.Apply...)
			return err
		})
}

// deploy leaves each canary healthy, and waiting for its promotion.
func (s *rotationSite) deploy(ctx context.Context) error {
	ctx, stop := context.WithTimeout(ctx, 2*time.Minute)
	defer stop()
	for _, service := range s.services {
		awaited := []string{"Deployment completed successfully"}
		if service.canary {
			awaited = append(awaited, "Deployment is running but requires manual promotion")
		}
		for version, description := range awaited {
			job, err := s.server.API.Jobs().ParseHCL(service.jobspec(s.webServer, version), true)
			if err != nil {
				return err
			}
			if _, _, err := s.server.API.Jobs().Register(job, nil); err != nil {
				return err
			}
			err = devnomad.Until(ctx, func() error {
				latest, _, err := s.server.API.Jobs().LatestDeployment(service.id, nil)
				if latest == nil || latest.StatusDescription != description || latest.TaskGroups["g"].HealthyAllocs == 0 {
					return errors.Join(err, fmt.Errorf("%s has no deployment that says %q", service.id, description))
				}
				return nil
			})
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *rotationSite) wantHealthy(counts func(nodeID string) bool) error {
	for _, service := range s.services {
		nodeIDs, err := s.server.HealthyOn(service.id)
		if err != nil {
			return err
		}
		job, err := s.server.Job("default", service.id)
		if err != nil {
			return err
		}
		healthy := len(slices.DeleteFunc(nodeIDs, func(id string) bool { return !counts(id) }))
		wanted := service.count
		if service.canary && s.machine == dyingMachine {
			// Nomad replaces what was lost only once the canary is promoted.
			wanted = 1
		}
		if count := *job.TaskGroups[0].Count; healthy < wanted || count != service.count {
			return fmt.Errorf("%s has %d healthy allocations and a count of %d, and had %d", service.id, healthy, count, service.count)
		}
	}
	return nil
}

func (s rotatedService) jobspec(webServer string, version int) string {
	check := ""
	if s.check {
		check = "check {\ntype = \"tcp\"\ninterval = \"1s\"\ntimeout = \"1s\"\n}"
	}
	return fmt.Sprintf(`
		job %q {
		  group "g" {
		    count = %d
		    update {
		      canary           = 1
		      min_healthy_time = "3s"
		      healthy_deadline = "15s"
		    }
		    migrate {
		      min_healthy_time = "3s"
		      healthy_deadline = "15s"
		    }
		    restart { attempts = 0 }
		    network {
		      port "http" {}
		    }
		    service {
		      provider = "nomad"
		      port     = "http"
		      %s
		    }
		    task "t" {
		      driver = "raw_exec"
		      env {
		        IMAGE   = "${meta.image}"
		        VERSION = %d
		      }
		      config {
		        command = "/bin/sh"
		        args    = ["-c", "case $IMAGE in crashes) sleep 1; exit 3;; deaf) exec sleep 3600;; esac; exec %s $NOMAD_PORT_http"]
		      }
		      resources {
		        cpu    = 1
		        memory = 32
		      }
		    }
		  }
		}`, s.id, s.count, check, version, webServer)
}
