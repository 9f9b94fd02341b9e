package drain

import (
	"slices"

	"github.com/hashicorp/nomad/api"
)

// A load is what keeps one node from being drained. Nomad's "complete" means neither that it is empty nor that its work runs elsewhere.
type load struct {
	// live are the node's allocations that have not ended.
	live []allocation
	// staying are the services that have yet to move, CSI plugins aside.
	staying []service
	// stranded are the allocations of a disconnected node that nothing replaces.
	stranded []allocation
	// moves are the node's own that have not ended in health.
	moves []move
	// ahead are the open moves of the staying services, from any node that leaves.
	ahead []move

	hasBatch, hasPlugin, hasSystem bool
	// isStopping means that an allocation other than a system job's has been told to stop, and has not ended.
	isStopping bool
}

// A loadQuery says which allocations count.
type loadQuery struct {
	nodeID       string
	leavingIDs   []string
	ignoreSystem bool
}

func loadOf(now work, all services, q loadQuery) (l load) {
	here := services{}
	for _, a := range now.on(q.nodeID) {
		s, isService := all[a.group()]
		isSystem := a.JobType == api.JobTypeSystem
		if isService {
			here[a.group()] = s
		}
		if a.isDisconnected() && !isSystem && (!isService || s.latest(a.Name).ID == a.ID) {
			l.stranded = append(l.stranded, a)
		}
		if !a.isLive() || isSystem && q.ignoreSystem {
			continue
		}
		l.live = append(l.live, a)
		switch {
		case !a.stays():
			l.isStopping = l.isStopping || !isSystem
		case isSystem:
			l.hasSystem = true
		case a.isBatch():
			l.hasBatch = true
		case s.isPlugin:
			l.hasPlugin = true
		}
	}
	for _, s := range here.sorted() {
		l.moves = append(l.moves, s.openMoves(q.nodeID)...)
		if len(s.stayingOn(q.nodeID)) > 0 && !s.isPlugin {
			l.staying = append(l.staying, s)
			l.ahead = append(l.ahead, s.openMoves(q.leavingIDs...)...)
		}
	}
	return l
}

// isStuck reports whether all services that still have to move are waiting for room. Nomad would then move none.
func (l load) isStuck() bool {
	return len(l.staying) > 0 && !slices.ContainsFunc(l.staying, func(s service) bool { return s.blocked == nil })
}

// lastHealthy gives the services whose healthy allocations the drain of the node would all stop, and that may not get them back.
func (l load) lastHealthy(nodeID string) []service {
	return where(l.staying, func(s service) bool { return s.hasOutage(nodeID) && (s.serving() < s.count || s.noWayBack() != "") })
}
