package drain

import (
	"slices"
	"time"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/node/roster"
)

// A step is what to do next about one node.
type step string

const (
	stepWait  step = "wait"
	stepStart step = "start"
	// stepForce stops at once what could only wait for the deadline.
	stepForce    step = "force"
	stepGiveBack step = "give back"
	// stepCancelled is someone else's doing.
	stepCancelled step = "cancelled"
	stepDone      step = "done"
)

// roomGrace gives the scheduler time to use a node that has just joined.
const roomGrace = 5 * time.Second

// facts are all that a step depends on.
type facts struct {
	// node is nil if it is gone.
	node *roster.Node
	load
	// following means that this apply has started the drain, or seen it under way.
	following bool
	// blockedFor is how long the load has had a blocked group, with no new node on its way.
	blockedFor   time.Duration
	othersRemain bool
	proceed      bool
}

func decide(f facts) step {
	if f.node == nil || f.node.IsAway() {
		return stepDone
	}
	if f.following && !f.node.Drain && !isDrained(*f.node) {
		return stepCancelled
	}
	if len(f.blocked) > 0 {
		switch {
		case f.othersRemain && f.blockedFor < roomGrace:
			return stepWait
		case f.othersRemain && !f.proceed:
			return stepGiveBack
		case f.node.Drain && isOurs(*f.node) && f.isStuck():
			return stepForce
		}
	}
	switch {
	case f.node.Drain:
		// A second request would move the deadline.
		return stepWait
	case !isDrained(*f.node), slices.ContainsFunc(f.live, allocation.stays):
		return stepStart
	case len(f.live) > 0, f.awaitsReplacement():
		return stepWait
	}
	return stepDone
}

// isDrained is true of a node whose drain Nomad has completed, and that has taken no work since.
func isDrained(n roster.Node) bool {
	return !n.Drain && !n.IsEligible() && n.LastDrain != nil && n.LastDrain.Status == api.DrainStatusComplete
}

func isOurs(n roster.Node) bool { return WasByTerraform(n.LastDrain) }

// othersRemain reports whether the node's pool has one that is not on its way out too.
// One that is only ineligible remains: it may be new, and about to be admitted.
func othersRemain(all roster.Nodes, n roster.Node, isLeaving func(id string) bool) bool {
	return slices.ContainsFunc(all, func(other roster.Node) bool {
		leaves := other.ID == n.ID || isLeaving(other.ID) || other.Drain || isDrained(other)
		return other.NodePool == n.NodePool && other.Status != api.NodeStatusDown && !leaves
	})
}
