package drain

import (
	"slices"

	"github.com/hashicorp/nomad/api"
)

// openSystemJobs gives each system job that runs on the old nodes, and that is placed on others but is not healthy on any.
// Such a job does not move, but a bad machine takes it down all the same, and the services may need it first.
func (w work) openSystemJobs(oldIDs, leavingIDs, newIDs []string) (open []move) {
	seen := map[taskGroup]bool{}
	for _, old := range w.on(oldIDs...) {
		runs := old.stays() && old.ClientStatus == api.AllocClientStatusRunning && !old.isUnhealthy()
		if old.JobType != api.JobTypeSystem || !runs || seen[old.group()] {
			continue
		}
		seen[old.group()] = true
		others := where(w.byJob[old.group().job()], func(a allocation) bool {
			return a.TaskGroup == old.TaskGroup && a.isWanted() && !slices.Contains(leavingIDs, a.NodeID)
		})
		if onNew := where(others, func(a allocation) bool { return slices.Contains(newIDs, a.NodeID) }); len(onNew) > 0 {
			others = onNew
		}
		if best, state := bestOf(others, old.isJudged()); state != fateProved {
			open = append(open, move{service: service{taskGroup: old.group()}, name: old.Name, replacement: &best, fate: state})
		}
	}
	return open
}

// bestOf goes by Nomad's verdict only if it gives one, which for a system job it does from 1.11 on.
func bestOf(allocations []allocation, getsVerdict bool) (best allocation, state fate) {
	ranks := []fate{fateProved, fateStarting, fateRestarting, fateFailed}
	state = fateProved
	for i, a := range allocations {
		own := fateOf(a)
		if own == fateStarting && !getsVerdict && a.ClientStatus == api.AllocClientStatusRunning {
			own = fateProved
		}
		if i == 0 || slices.Index(ranks, own) < slices.Index(ranks, state) {
			best, state = a, own
		}
	}
	return best, state
}

func (r *run) openSystemJobs() []move {
	if r.IgnoreSystemJobs {
		return nil
	}
	return r.now.openSystemJobs(r.NodeIDs, r.leavingIDs, r.NewNodeIDs)
}
