package drain

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/rollout"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/node/roster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
)

const (
	interruptedSummary = "The drain was interrupted"
	timedOutSummary    = "The drain did not finish in time"
	cancelledSummary   = "The drain was cancelled"

	goesOn = "No service is left to move, so Nomad goes on with the drain, and the next apply resumes the wait. " +
		`To call it off, use "nomad node drain -disable" and "nomad node eligibility -enable".`
	orProceed = `To go ahead at the cost of an outage, set on_no_room = "proceed". A replacement takes that at once. ` +
		"Any other destroy takes it from the state, so apply it first."

	// mostExplained bounds the services whose failures one error explains.
	mostExplained = 3
)

func cancelled(n roster.Node) *notice.Notice {
	return notice.New(cancelledSummary, "Someone else has cancelled the drain of node %s, or made the node eligible. "+
		"Find out why before you apply again: that starts a new drain.", n)
}

func otherDrainFailed(pool string) *notice.Notice {
	return notice.New("Another drain has failed", "The drain of another node in pool %q has failed in this apply, and its error says why. "+
		"This node's work would fare no better.", pool)
}

func (r *run) timedOut() *notice.Notice {
	var lines []string
	for _, d := range r.active {
		lines = append(lines, d.status()+".")
	}
	if surging := slices.Concat(where(r.ownServices(), r.wantsSurge), servicesOf(r.openSurges())); len(surging) > 0 {
		lines = append(lines, fmt.Sprintf("The surge of %s is not healthy yet, or waits for a deployment to end.", surging[0]))
	}
	if system := r.openSystemJobs(); len(system) > 0 {
		lines = append(lines, "Not healthy on the other nodes yet: "+namesOfMoves(system)+".")
	}
	if len(r.queue) > 0 {
		lines = append(lines, fmt.Sprintf("Nodes whose turn had not come: %d.", len(r.queue)))
	}
	if lines == nil {
		lines = []string{"A node that has taken the work does not answer, or the work is not healthy there."}
	}
	return notice.New(timedOutSummary, "%s To wait longer, raise the time-out.", strings.Join(lines, "\n"))
}

func (d *nodeDrain) status() string {
	var parts []string
	if len(d.live) > 0 {
		parts = append(parts, "still runs "+names(d.live))
	}
	if len(d.moves) > 0 {
		parts = append(parts, "has no healthy replacement for "+namesOfMoves(d.moves))
	}
	if parts == nil {
		parts = []string{"is being drained"}
	}
	return fmt.Sprintf("Node %s %s", d.node, strings.Join(parts, ", and "))
}

func names(allocations []allocation) string {
	return joined(allocations, func(a allocation) string { return a.Name })
}

func namesOfMoves(moves []move) string { return joined(moves, func(m move) string { return m.name }) }

func joined[T any](all []T, name func(T) string) string {
	texts := make([]string, len(all))
	for i, one := range all {
		texts[i] = name(one)
	}
	return strings.Join(texts, ", ")
}

func servicesOf(moves []move) (found []service) {
	for _, m := range moves {
		if !slices.ContainsFunc(found, func(s service) bool { return s.taskGroup == m.service.taskGroup }) {
			found = append(found, m.service)
		}
	}
	return found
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

func (d *nodeDrain) doubt() *notice.Notice {
	if d.node.IsAway() {
		return notice.New("The node cannot be drained while it is away", "Node %s is %s. It may still run %s, which Nomad places nowhere "+
			"else, as under disconnect { replace = false }. Bring the node back, and apply again. If its machine is gone for good, "+
			`run "nomad operator api -X PUT /v1/node/%s/purge" first.`, d.node, d.node.Status, names(d.stranded), d.id)
	}
	s := d.lastHealthy(d.id)[0]
	const summary = "The drain would stop the last healthy allocation"
	if s.noWayBack() != "" {
		return notice.New(summary, "Each healthy allocation of %s is on node %s, and %s. Nomad could not bring it back if the move failed. "+
			"Promote or resume the deployment, or deploy a version that works and that reschedules, and apply again. %s",
			s, d.node, s.noWayBack(), orProceed)
	}
	return notice.New(summary, "Only %d of the %d allocations of %s are healthy, and they are "+
		"on node %s. Repair the job or lower its count, and apply again. %s", s.serving(), s.count, s, d.node, orProceed)
}

func (r *run) notHealthy(ctx context.Context, failed []move) *notice.Notice {
	var paragraphs []string
	failing := servicesOf(failed)
	for _, s := range failing[:min(len(failing), mostExplained)] {
		at := slices.IndexFunc(failed, func(m move) bool { return m.service.taskGroup == s.taskGroup })
		a := *failed[at].replacement
		place, isAway := a.NodeID+", which is gone", true
		if n := r.all.ByID(a.NodeID); n != nil {
			place, isAway = n.String(), n.IsAway()
			if isAway {
				place += ", which is " + n.Status
			}
		}
		paragraphs = append(paragraphs, fmt.Sprintf("%s of %s is not healthy on node %s.", a.Name, s.taskGroup.job().Brief(), place))
		if live, _ := stored.Get(ctx, r.client, s.taskGroup.job()); live != nil && !isAway { // The error does without the explanation.
			operator := rollout.Operator{Cluster: r.Cluster, Output: rollout.Output{FailureLines: r.FailureLogLines}}
			paragraphs = append(paragraphs, operator.Explain(ctx, live, []string{a.ID}))
		}
	}
	if len(failing) > mostExplained {
		paragraphs = append(paragraphs, "Also not healthy: "+joined(failing[mostExplained:], service.String)+".")
	}
	return notice.New("The work is not healthy on the new node", "%s\n\nRepair or replace the new machine, and apply again. "+
		"If the job fails on any node, repair or stop the job.", strings.Join(paragraphs, "\n\n"))
}

func (r *run) pools() (pools []string) {
	for _, n := range r.nodes() {
		if !slices.Contains(pools, n.NodePool) {
			pools = append(pools, n.NodePool)
		}
	}
	return pools
}

func (r *run) noRoom(shortages []shortage) *notice.Notice {
	advice := "Add capacity, and apply again."
	barred := r.all.Present().Where(func(n roster.Node) bool {
		leaves := n.Drain || isDrained(n) || slices.Contains(r.leavingIDs, n.ID)
		return !n.IsEligible() && !leaves && slices.Contains(r.pools(), n.NodePool)
	})
	if len(barred) > 0 {
		advice += fmt.Sprintf(` These nodes take no work until "nomad node eligibility -enable": %s.`, barred)
	}
	if len(r.Surge) > 0 {
		advice += " A surge needs room beside the allocations that move."
	}
	if r.Emptying == Empties {
		advice += " If the pool's other nodes are to go too, raise -parallelism to their number."
	}
	return notice.New("The node's work has no room elsewhere", "The work of %s does not fit on the other nodes.\n\n%s\n\n%s %s",
		r.nodes(), describe(shortages), advice, orProceed)
}

func cannotProveRoom(cause string) *notice.Notice {
	return notice.New("Room for the node's work cannot be proved", "A drain begins only once the work is known to fit on the other nodes. "+
		`%s To drain without that proof, set on_no_room = "proceed".`, cause)
}

func cannotSurge(s service, obstacle string) *notice.Notice {
	return notice.New("A surge cannot work", "The drain cannot give %s more allocations: %s. Change that, or take the job out of surge, "+
		"which accepts that an allocation stops before its replacement starts.", s, obstacle)
}

func (r *run) poolWouldBeEmpty(pool string) *notice.Notice {
	last := r.nodes().Present().Where(func(n roster.Node) bool { return n.NodePool == pool })
	advice := "Add a node to that pool, or correct the node_pool of the new machines, and apply again."
	if r.Emptying == EmptiesIfIdle {
		advice = "Add lifecycle { create_before_destroy = true }, so that the new node is there first."
	}
	return notice.New("The drain would empty a node pool", "Node pool %q has no node that stays, beside %s. %s\n\n"+
		`If no machine in that pool is to go, as when a filter has matched too much, run "terraform state rm" with this resource's `+
		"address, and apply. That drains nothing.\n\n%s", pool, last, advice, orProceed)
}

func (r *run) leftUnplaced() *notice.Notice {
	blocked := withFate(r.openMoves(), fateBlocked)
	if len(blocked) == 0 {
		return nil
	}
	return notice.New("The drain has left work without a place", "%s is drained, and this waits for room:\n\n%s",
		r.nodes(), describe(shortagesOf(blocked)))
}

func shortagesOf(blocked []move) (shortages []shortage) {
	for _, s := range servicesOf(blocked) {
		shortages = append(shortages, shortage{s.taskGroup, s.blocked})
	}
	return shortages
}

func describe(shortages []shortage) string {
	lines := make([]string, len(shortages))
	for i, s := range shortages {
		lines[i] = fmt.Sprintf("In %s: %s", s.job(), rollout.Unplaced(map[string]*api.AllocationMetric{s.Name: s.metric}, withoutOperand))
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

func stillSurged(surged []service) string {
	return fmt.Sprintf("Still at the count of a surge: %s. The next apply scales that back, once no deployment is under way.",
		joined(surged, service.String))
}

// outcome says how things stand after the way back.
func (w *wayBack) outcome() string {
	sentences := []string{"No machine was destroyed."}
	if admitted := w.nodes().Where(func(n roster.Node) bool { return slices.Contains(w.admitted, n.ID) }); len(admitted) > 0 {
		sentences = append(sentences, fmt.Sprintf("Eligible again: %s.", admitted))
	}
	barred := w.nodes().Present().Where(func(n roster.Node) bool { return !n.IsEligible() && !slices.Contains(w.admitted, n.ID) })
	if len(barred) > 0 {
		sentences = append(sentences, fmt.Sprintf("Left ineligible, since someone else may have meant that: %s.", barred))
	}
	if moves := w.openMoves(); len(moves) > 0 {
		sentences = append(sentences, fmt.Sprintf(`Not healthy again yet: %s. Look with "nomad job status". To move an allocation, make `+
			`its node ineligible and run "nomad alloc stop", which the drain does itself if the token has alloc-lifecycle.`,
			namesOfMoves(moves)))
	} else if len(w.evicted) > 0 {
		sentences = append(sentences, "What had failed is healthy again, or was only there for a surge.")
	}
	if surged := w.stillSurged(); len(surged) > 0 {
		sentences = append(sentences, stillSurged(surged))
	}
	return strings.Join(sentences, " ")
}
