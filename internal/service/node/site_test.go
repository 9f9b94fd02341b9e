package node_test

import (
	"context"
	"fmt"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
)

const thisNode = "nomad_node.this"

// runService takes more lines of its group, and waits until all of it runs. Each machine has 8000 MB.
func runService(p *acctest.Project, id string, count, memory int, lines string) {
	p.T.Helper()
	p.ID = id
	p.RunOutside(fmt.Sprintf(`
		group "g" {
		  count = %d
		  update { max_parallel = 0 }
		  migrate { min_healthy_time = "100ms" }
		  %s
		  %s
		}`, count, lines, sleeper(memory, "3600")))
	p.Until(id+" runs", func() bool { return len(p.Running()) == count })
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
