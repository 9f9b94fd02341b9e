package drain

import (
	"slices"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/node/roster"
)

// An Emptying says whether a drain may leave a node pool without nodes.
type Emptying int

const (
	// NeverEmpties is for an action, and for a destroy whose successor is there already.
	NeverEmpties Emptying = iota
	// EmptiesIfIdle is for a node whose successor is created after its destroy.
	EmptiesIfIdle
	// Empties is for a destroy that has no successor.
	Empties
)

// A poolQuery tells which nodes count as remaining in their pools.
type poolQuery struct {
	leavingIDs []string
	// hasFailedSince is true of a node that is away, and was not when the user saw the plan.
	hasFailedSince func(roster.Node) bool
}

// emptiedPools gives the pools of these nodes that keep no other. A node that is only ineligible remains: it may be about to be admitted.
func emptiedPools(all roster.Nodes, nodeIDs []string, q poolQuery) (pools []string) {
	kept := map[string]bool{}
	for _, n := range all {
		leaves := slices.Contains(q.leavingIDs, n.ID) || n.Drain || isDrained(n) || isPaused(n)
		counts := !n.IsAway() || q.hasFailedSince != nil && q.hasFailedSince(n)
		kept[n.NodePool] = kept[n.NodePool] || counts && !leaves
	}
	for _, n := range all.Present() {
		if slices.Contains(nodeIDs, n.ID) && !kept[n.NodePool] && !slices.Contains(pools, n.NodePool) {
			pools = append(pools, n.NodePool)
		}
	}
	return pools
}

// checkPools decides once, before anything stops. A node that fails later changes nothing in that.
func (r *run) checkPools() error {
	query := poolQuery{leavingIDs: r.Traffic.leavingIDs()}
	if r.Emptying == Empties && r.Planned != nil {
		query.hasFailedSince = func(n roster.Node) bool { return !slices.Contains(r.Planned.Away, n.ID) }
	}
	r.emptied = emptiedPools(r.all, r.NodeIDs, query)
	isIdle := !slices.ContainsFunc(r.now.on(r.NodeIDs...), allocation.isLive)
	if len(r.emptied) == 0 || r.Proceed || r.Emptying == Empties || r.Emptying == EmptiesIfIdle && isIdle {
		return nil
	}
	return r.poolWouldBeEmpty(r.emptied[0])
}

func (r *run) isInEmptiedPool(nodeID string) bool {
	return slices.Contains(r.emptied, valueOf(r.all.ByID(nodeID)).NodePool)
}

func (r *run) acceptsOutageOn(nodeID string) bool { return r.Proceed || r.isInEmptiedPool(nodeID) }

// mustKeep gives the allocations on the run's nodes that need a new place.
func (r *run) mustKeep(s service) []allocation {
	return where(s.stayingOn(r.NodeIDs...), func(a allocation) bool { return !r.acceptsOutageOn(a.NodeID) })
}
