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
	stepWait step = "wait"
	// stepPause ends Nomad's drain for a while. Nomad would go on to the next allocation after a bad verdict too.
	stepPause step = "pause"
	// These four have Nomad drain the node. Only the last stops system jobs.
	stepMoveServices step = "move services"
	stepAwaitBatch   step = "await batch jobs"
	stepMovePlugins  step = "move plugins"
	stepFinish       step = "finish"
	// stepCutOff stops at once what is left, but for system jobs and CSI plugins.
	stepCutOff step = "cut off"
	// stepDoubt waits for a trouble to pass, such as a lack of room while a node joins. One that lasts ends the drain.
	stepDoubt step = "doubt"
	// stepCancelled is someone else's doing.
	stepCancelled step = "cancelled"
	stepDone      step = "done"
)

// grace is how long a doubt may last.
const grace = 5 * time.Second

// facts are all that a step depends on.
type facts struct {
	// node is nil if it is gone.
	node *roster.Node
	load
	leavingIDs []string
	// following means that this apply has started the drain, or seen it under way.
	following    bool
	pastDeadline bool
	// acceptsOutage means that work which finds no place is stopped all the same.
	acceptsOutage bool
	// held means that the drain as a whole may not go on just now, as while a surge starts.
	held bool
}

func decide(f facts) step {
	switch {
	case f.node == nil:
		return stepDone
	case f.node.IsAway():
		return decideAway(f)
	case f.following && wasCancelled(*f.node):
		return stepCancelled
	case f.node.Drain && !isOurs(*f.node) && (len(f.staying) > 0 || f.hasBatch):
		return stepWait
	case len(f.staying) > 0:
		return decideServices(f)
	case f.held, f.awaits(f.moves):
		return stepWait
	case f.hasBatch && f.pastDeadline:
		return f.unlessUnderWay(stepCutOff)
	case f.hasBatch && f.hasPlugin:
		// Nomad's own deadline would stop the plugin together with its users.
		return f.unlessUnderWay(stepMoveServices)
	case f.hasBatch:
		return f.unlessUnderWay(stepAwaitBatch)
	case f.isStopping:
		return stepWait
	case f.hasPlugin:
		return f.unlessUnderWay(stepMovePlugins)
	case f.hasSystem, !isDrained(*f.node):
		return f.unlessUnderWay(stepFinish)
	case len(f.live) > 0:
		return stepWait
	}
	return stepDone
}

// decideAway is for a node that is down or disconnected. The work of one that is down is lost already.
func decideAway(f facts) step {
	switch {
	case len(f.stranded) > 0 && f.acceptsOutage:
		return stepDone
	case len(f.stranded) > 0:
		return stepDoubt
	case f.awaits(f.moves):
		return stepWait
	}
	return stepDone
}

func decideServices(f facts) step {
	lastHealthy := f.lastHealthy(f.node.ID)
	endangers := len(lastHealthy) > 0 && !f.acceptsOutage
	mustWait := f.held || f.awaits(f.ahead)
	switch {
	case f.node.Drain && (mustWait || endangers):
		return stepPause
	case mustWait, endangers && slices.ContainsFunc(lastHealthy, service.isStarting):
		return stepWait
	case endangers:
		return stepDoubt
	case f.acceptsOutage && f.isStuck() && !f.hasBatch:
		return f.unlessUnderWay(stepCutOff)
	case f.pastDeadline && f.mayBeCutOff() && !f.awaits(f.moves):
		return f.unlessUnderWay(stepCutOff)
	}
	return f.unlessUnderWay(stepMoveServices)
}

// mayBeCutOff reports whether each staying service serves from a node that stays too, or cannot be moved in any other way.
func (f facts) mayBeCutOff() bool {
	return !slices.ContainsFunc(f.staying, func(s service) bool {
		losesAll := s.serving() > 0 && s.serving() == s.servingOn(f.leavingIDs...)
		isStuck := s.maxParallel == 0 || f.acceptsOutage && s.serving() < s.count
		return losesAll && !isStuck
	})
}

// awaits passes over the moves that have no room, if the outage is accepted.
func (f facts) awaits(moves []move) bool {
	return slices.ContainsFunc(moves, func(m move) bool { return m.fate != fateBlocked || !f.acceptsOutage })
}

func (f facts) unlessUnderWay(next step) step {
	if f.node.Drain && lastStep(*f.node) == next {
		return stepWait
	}
	return next
}

// isDrained is true of a node whose drain Nomad has completed, and that has taken no work since.
func isDrained(n roster.Node) bool {
	return !n.Drain && !n.IsEligible() && n.LastDrain != nil && n.LastDrain.Status == api.DrainStatusComplete
}

func isPaused(n roster.Node) bool { return !n.Drain && !n.IsEligible() && lastStep(n) == stepPause }

func wasCancelled(n roster.Node) bool { return !n.Drain && !isDrained(n) && !isPaused(n) }

func isOurs(n roster.Node) bool { return WasByTerraform(n.LastDrain) }
