package drain

import (
	"slices"
	"time"

	"github.com/hashicorp/nomad/api"
)

// A load is what keeps one node from being drained. Nomad's "complete" means neither that it is empty nor that its work runs elsewhere.
type load struct {
	// live are its allocations that have not ended.
	live []allocation
	// owed are those of services that a drain has moved, and whose replacements do not run yet.
	owed []allocation
	// blocked are the groups of either for which the scheduler finds no place.
	blocked []taskGroup
	// inDoubt are the other groups that are owed an allocation that is not on its way. Their jobs may have been scaled down.
	inDoubt []taskGroup
	// starting are the replacements that Nomad calls running, and whose tasks may not all have started.
	starting []allocation
}

// A loadQuery says which allocations count.
type loadQuery struct {
	nodeID       string
	ignoreSystem bool
	// since is when the drain began. It is zero until the drain begins.
	since time.Time
	// counts has what the jobs ask for now, for the groups that were in doubt.
	counts map[taskGroup]int
	// started has the IDs of the replacements that have been seen to finish starting.
	started map[string]bool
}

func (w work) loadOf(q loadQuery) (l load) {
	for _, a := range w.allocations {
		if a.NodeID != q.nodeID || q.ignoreSystem && a.JobType == api.JobTypeSystem {
			continue
		}
		if a.isLive() {
			l.live = append(l.live, a)
		}
		wasMoved := a.DesiredTransition.Migrate && !q.since.IsZero() && a.ModifyTime >= q.since.UnixNano()
		if a.JobType != api.JobTypeService || !wasMoved && !a.stays() {
			continue
		}
		replacement, running := w.elsewhere(a)
		count, counted := q.counts[a.group()]
		if q.runs(replacement) || counted && running >= count {
			continue
		}
		if wasMoved {
			l.owed = append(l.owed, a)
		}
		_, isBlocked := w.blocked[a.group()]
		switch {
		case replacement != nil && replacement.ClientStatus == api.AllocClientStatusRunning:
			l.starting = append(l.starting, *replacement)
		case replacement != nil:
		case isBlocked:
			l.blocked = withGroup(l.blocked, a.group())
		case a.DesiredStatus != api.AllocDesiredStatusRun:
			l.inDoubt = withGroup(l.inDoubt, a.group())
		}
	}
	return l
}

// runs also goes by Nomad's verdict on its health, since a poststop task stays pending for good.
func (q loadQuery) runs(a *allocation) bool {
	return a != nil && a.ClientStatus == api.AllocClientStatusRunning && (q.started[a.ID] || a.DeploymentStatus.Healthy != nil)
}

// elsewhere gives the allocation's replacement, if it has one, and how many of its group run on other nodes.
// A replacement that had to wait for room is not linked to its predecessor, but it has its name.
func (w work) elsewhere(moved allocation) (replacement *allocation, running int) {
	for _, a := range w.allocations {
		if a.group() != moved.group() || a.NodeID == moved.NodeID || !a.stays() {
			continue
		}
		if a.ClientStatus == api.AllocClientStatusRunning {
			running++
		}
		if a.Name == moved.Name && (replacement == nil || replacement.ClientStatus != api.AllocClientStatusRunning) {
			replacement = &a
		}
	}
	return replacement, running
}

func withGroup(groups []taskGroup, group taskGroup) []taskGroup {
	if slices.Contains(groups, group) {
		return groups
	}
	return append(groups, group)
}

func (l load) isBlocked(a allocation) bool { return slices.Contains(l.blocked, a.group()) }

// isStuck reports whether all that still has to move is waiting for room. Nomad would then wait for the deadline.
func (l load) isStuck() bool {
	stuck := false
	for _, a := range l.live {
		if a.stays() && a.JobType != api.JobTypeSystem {
			if !l.isBlocked(a) {
				return false
			}
			stuck = true
		}
	}
	return stuck
}

// awaitsReplacement leaves out the groups that have no room.
func (l load) awaitsReplacement() bool {
	return slices.ContainsFunc(l.owed, func(a allocation) bool { return !l.isBlocked(a) })
}
