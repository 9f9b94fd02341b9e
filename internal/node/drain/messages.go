package drain

import (
	"fmt"
	"strings"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/rollout"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/node/roster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
)

const resumes = "Nomad goes on with it under the same deadline, and the next apply resumes the wait."

func interrupted() *notice.Notice {
	return notice.New("The drain was interrupted", "%s Nodes that it had not come to stay ineligible. "+
		`To call it off, use "nomad node drain -disable" and "nomad node eligibility -enable".`, resumes)
}

func cancelled(n roster.Node) *notice.Notice {
	return notice.New("The drain was cancelled", "Someone else has cancelled the drain of node %s, or made it eligible, "+
		"so it may still run work. Find out why before you apply again: that starts a new drain.", n)
}

func (r *run) timedOut() *notice.Notice {
	var lines []string
	for _, d := range r.active {
		lines = append(lines, d.status()+".")
	}
	if len(r.queue) > 0 {
		lines = append(lines, fmt.Sprintf("Nodes that are ineligible and wait for their turn: %d.", len(r.queue)))
	}
	return notice.New("The drain did not finish in time", "%s\n\n%s To wait longer, raise the time-out.",
		strings.Join(lines, "\n"), resumes)
}

func (d *nodeDrain) status() string {
	var parts []string
	if len(d.live) > 0 {
		parts = append(parts, "still runs "+names(d.live))
	}
	if len(d.owed) > 0 {
		parts = append(parts, "has no running replacement for "+names(d.owed))
	}
	if parts == nil {
		parts = []string{"is being drained"}
	}
	return fmt.Sprintf("Node %s %s", d.node, strings.Join(parts, ", and "))
}

func names(allocations []allocation) string {
	all := make([]string, len(allocations))
	for i, a := range allocations {
		all[i] = a.Name
	}
	return strings.Join(all, ", ")
}

// report says only what is new.
func (r *run) report(d *nodeDrain, next step) {
	var text string
	switch {
	case d.node == nil || d.node.IsAway():
		text = "Node " + d.id + " is down or gone"
	case next == stepDone:
		text = fmt.Sprintf("Node %s is drained", d.node)
	default:
		text = d.status()
	}
	if text != d.lastReport {
		d.lastReport = text
		r.Progress(text)
	}
}

func (r *run) noRoom(d *nodeDrain) *notice.Notice {
	outcome := "The drain is cancelled and the node is eligible again, so its work comes back."
	if !r.mayGiveBack(*d.node) {
		outcome = "Someone else has drained the node or made it ineligible, and that was left as it is."
	}
	return notice.New("The node's work has no room elsewhere", "Node %s cannot be drained.\n\n%s\n\n%s "+
		`Add capacity to node pool %q and apply again. To go ahead at the cost of an outage, set on_no_room = "proceed"; `+
		"a destroy takes that from the state, so apply it first. If the pool's other nodes are to go too, "+
		"raise -parallelism to their number.", d.node, r.shortages(d), outcome, d.node.NodePool)
}

func (r *run) leftUnplaced(d *nodeDrain) *notice.Notice {
	return notice.New("The drain has left work without a place", "Node %s is drained, and this waits for room:\n\n%s",
		d.node, r.shortages(d))
}

func (r *run) shortages(d *nodeDrain) string {
	lines := make([]string, len(d.blocked))
	for i, group := range d.blocked {
		metrics := map[string]*api.AllocationMetric{group.Name: r.now.blocked[group]}
		lines[i] = fmt.Sprintf("In %s: %s", group.job(), rollout.Unplaced(metrics, withoutOperand))
	}
	return strings.Join(lines, "\n")
}

// withoutOperand hides the value of a constraint, which comes in quotes. The job is not ours, so any value may be a secret.
func withoutOperand(text string) string {
	if strings.HasPrefix(text, `"`) {
		return "…"
	}
	return text
}
