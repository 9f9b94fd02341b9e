package node_test

import (
	"context"
	"fmt"
	"net"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tfcli"
)

const thisNode = "nomad_node.this"

// runService takes more lines of its group, and waits until all of it runs. Each machine has 8000 MB.
func runService(p *acctest.Project, id string, count, memory int, lines string) {
	p.T.Helper()
	p.ID = id
	p.RunOutside(sleepingGroup(count, memory, lines))
	awaitHealthy(p, id, count)
}

func sleepingGroup(count, memory int, lines string) string {
	return fmt.Sprintf(`
		group "g" {
		  count = %d
		  update { max_parallel = 0 }
		  migrate { min_healthy_time = "100ms" }
		  %s
		  %s
		}`, count, lines, sleeper(memory, "3600"))
}

// runOfType is for a batch or a system job, which sleeps for so many seconds.
func runOfType(p *acctest.Project, id, kind, seconds string) {
	p.T.Helper()
	p.ID = id
	p.RunOutside(fmt.Sprintf("type = %q\ngroup \"g\" {\n%s\n}", kind, sleeper(10, seconds)))
	p.Until(id+" runs", func() bool { return len(p.Running()) > 0 })
}

// sleeper is slow to stop, which Nomad's "complete" does not always wait for.
func sleeper(memory int, seconds string) string {
	return fmt.Sprintf(`
		task "t" {
		  driver         = "raw_exec"
		  shutdown_delay = "1s"
		  config {
		    command = "/bin/sleep"
		    args    = [%q]
		  }
		  resources {
		    cpu    = 1
		    memory = %d
		  }
		  logs { disabled = true }
		}`, seconds, memory)
}

func wantNode(p *acctest.Project, machine *devnomad.Agent, eligibility string, running int) {
	p.T.Helper()
	n := p.Node(machine.NodeID)
	acctest.Equal(p.T, "node "+n.Name, fmt.Sprint(n.SchedulingEligibility, ", running ", p.RunningOn(n.ID), ", draining ", n.Drain),
		fmt.Sprint(eligibility, ", running ", running, ", draining ", false))
}

func wantMeta(p *acctest.Project, machine *devnomad.Agent, pairs ...string) {
	p.T.Helper()
	meta := p.Node(machine.NodeID).Meta
	for i := 0; i < len(pairs); i += 2 {
		value, present := meta[pairs[i]]
		if !present {
			value = "absent"
		}
		acctest.Equal(p.T, "meta."+pairs[i], value, pairs[i+1])
	}
}

// interruptAt presses Ctrl-C once Nomad has answered the first request that matches.
func interruptAt(p *acctest.Project, pattern string, args ...string) acctest.Output {
	p.T.Helper()
	ctx, interrupt := context.WithCancel(p.T.Context())
	defer interrupt()
	p.JustAfter(pattern, interrupt)
	defer p.Proxy.Inject(nil)
	out, _ := p.Background(ctx, args...)()
	return out
}

// rotation replaces its node when the name is edited.
const rotation = `
	resource "nomad_node" "this" {
	  name = "old"
	  drain {
	    # settings
	  }
	  lifecycle { create_before_destroy = true }
	}`

func allocationsOf(p *acctest.Project, jobID string) []*api.AllocationListStub {
	p.T.Helper()
	return acctest.Answer(p.Nomad.API.Jobs().Allocations(jobID, true, p.QueryOptions()))(p.T)
}

func healthyOn(p *acctest.Project, jobID string) []string {
	p.T.Helper()
	nodeIDs, err := p.Nomad.HealthyOn(jobID)
	acctest.Check(p.T, err)
	return nodeIDs
}

func awaitHealthy(p *acctest.Project, jobID string, count int) {
	p.T.Helper()
	p.Until(jobID+" is healthy", func() bool { return len(healthyOn(p, jobID)) == count })
}

func wantHealthy(p *acctest.Project, jobID string, count int, machine *devnomad.Agent) {
	p.T.Helper()
	acctest.Equal(p.T, "the nodes on which "+jobID+" is healthy", fmt.Sprint(healthyOn(p, jobID)),
		fmt.Sprint(slices.Repeat([]string{machine.NodeID}, count)))
}

// image makes a machine one on which a webGroup's task "crashes", or is "deaf" and never listens.
func image(name string) string { return fmt.Sprintf("meta { image = %q }", name) }

// webGroup has a check, and takes more lines for itself and for its update block.
func webGroup(p *acctest.Project, count int, lines, update string) string {
	p.T.Helper()
	server := filepath.Join(p.Dir, "webserver")
	if !p.Exists("webserver") {
		acctest.Check(p.T, tfcli.Compile(p.T.Context(), "./internal/dev/cmd/webserver", server))
	}
	return fmt.Sprintf(`
		group "g" {
		  count = %d
		  update {
		    min_healthy_time = "1s"
		    healthy_deadline = "10s"
		    %s
		  }
		  migrate {
		    min_healthy_time = "2s"
		    healthy_deadline = "10s"
		  }
		  restart { attempts = 0 }
		  network {
		    port "http" {}
		  }
		  service {
		    provider = "nomad"
		    port     = "http"
		    check {
		      type     = "tcp"
		      interval = "1s"
		      timeout  = "1s"
		    }
		  }
		  %s
		  task "t" {
		    driver = "raw_exec"
		    env { IMAGE = "${meta.image}" }
		    config {
		      command = "/bin/sh"
		      args    = ["-c", "case $IMAGE in crashes) echo $((6 * 7)) libraries lack >&2; sleep 1; exit 3;; deaf) exec sleep 3600;; esac; exec %s $NOMAD_PORT_http"]
		    }
		    resources {
		      cpu    = 1
		      memory = 32
		    }
		  }
		}`, count, update, lines, server)
}

func runWeb(p *acctest.Project, group string) {
	p.T.Helper()
	p.ID = "web"
	p.RunOutside(group)
	p.Until("the deployment has ended", func() bool {
		latest := acctest.Answer(p.Nomad.API.Jobs().LatestDeployment("web", nil))(p.T)
		return latest != nil && latest.JobVersion == *p.Job().Version && latest.Status == api.DeploymentStatusSuccessful
	})
}

// watchWeb returns a function that fails the test if there was a moment at which no allocation of the job took requests.
func watchWeb(p *acctest.Project) (wantNoOutage func()) {
	ctx, stop := context.WithCancel(p.T.Context())
	outage := make(chan bool, 1)
	go func() {
		defer close(outage)
		for ticks := time.Tick(50 * time.Millisecond); ctx.Err() == nil; <-ticks {
			registered, _, err := p.Nomad.API.Services().Get("web-g", nil)
			if err == nil && !slices.ContainsFunc(registered, listens) {
				outage <- true
				return
			}
		}
	}()
	return func() {
		p.T.Helper()
		stop()
		acctest.Equal(p.T, "the service had an outage", <-outage, false)
	}
}

func listens(instance *api.ServiceRegistration) bool {
	connection, err := net.Dial("tcp", net.JoinHostPort(instance.Address, strconv.Itoa(instance.Port)))
	return err == nil && connection.Close() == nil
}
