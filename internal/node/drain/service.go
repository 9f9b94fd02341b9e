package drain

import (
	"cmp"
	"maps"
	"slices"

	"github.com/hashicorp/nomad/api"
)

// A service is one group of a service job, with its allocations on all nodes.
type service struct {
	taskGroup
	job job
	// spec is empty, and count is 0, if the job has stopped or has lost the group.
	spec               api.TaskGroup
	count, maxParallel int
	// isPlugin is true of a job with a CSI plugin, which Nomad moves only once the node runs nothing else.
	isPlugin    bool
	isSurged    bool
	allocations []allocation
	// blocked is set while the scheduler finds no place for some allocation.
	blocked *api.AllocationMetric
}

type services map[taskGroup]service

func (all services) sorted() []service {
	return slices.SortedFunc(maps.Values(all), func(a, b service) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.JobID, b.JobID), cmp.Compare(a.Name, b.Name))
	})
}

func newService(group taskGroup, j job, now work) service {
	s := service{taskGroup: group, job: j, maxParallel: 1, blocked: now.blocked[group]}
	s.allocations = where(now.byJob[group.job()], func(a allocation) bool { return a.TaskGroup == group.Name })
	_, s.isSurged = j.surges[group.Name]
	for _, spec := range j.spec.TaskGroups {
		s.isPlugin = s.isPlugin || slices.ContainsFunc(spec.Tasks, func(task *api.Task) bool { return task.CSIPluginConfig != nil })
		if valueOf(spec.Name) != group.Name {
			continue
		}
		s.spec, s.count = *spec, valueOf(spec.Count)
		if spec.Migrate != nil {
			s.maxParallel = valueOf(spec.Migrate.MaxParallel)
		}
	}
	return s
}

func valueOf[T any](pointer *T) (value T) {
	if pointer != nil {
		return *pointer
	}
	return value
}

func where[T any](all []T, wanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(one T) bool { return !wanted(one) })
}

func (s service) countOf(wanted func(allocation) bool) int { return len(where(s.allocations, wanted)) }

// members are the allocations that the count stands for.
func (s service) members() []allocation {
	return where(s.allocations, func(a allocation) bool { return a.stays() && !a.DeploymentStatus.Canary })
}

func (s service) serving() int { return s.countOf(allocation.serves) }

func (s service) servingOn(nodeIDs ...string) int {
	return s.countOf(func(a allocation) bool { return a.serves() && slices.Contains(nodeIDs, a.NodeID) })
}

func (s service) stayingOn(nodeIDs ...string) []allocation {
	return where(s.allocations, func(a allocation) bool { return a.stays() && slices.Contains(nodeIDs, a.NodeID) })
}

// isStarting reports whether some allocation still awaits Nomad's verdict.
func (s service) isStarting() bool {
	return s.countOf(func(a allocation) bool { return a.stays() && !a.isJudged() }) > 0
}

// stoppedAtOnce is how many allocations a drain may stop now. Nomad takes each with a verdict for healthy, even a canary or
// one whose verdict is bad. Under max_parallel = 0 it stops none, and so the deadline stops all.
func (s service) stoppedAtOnce() int {
	judged := s.countOf(func(a allocation) bool { return a.stays() && a.isJudged() })
	if s.maxParallel == 0 {
		return max(judged, 1)
	}
	return max(judged-(s.count-s.maxParallel), 1)
}

// isFragile reports whether one step of a drain may stop all that serves, on whichever nodes.
func (s service) isFragile() bool { return s.serving() > 0 && s.stoppedAtOnce() >= s.serving() }

// hasOutage reports whether the drain of this node leaves nothing that serves, for a while.
func (s service) hasOutage(nodeID string) bool {
	return s.isFragile() && s.servingOn(nodeID) == s.serving()
}

// halt says why the job's deployment stands still, or is empty. Nomad then places an allocation only at the moment at which its
// predecessor leaves, so one that finds no room at that moment cannot be brought back.
func (s service) halt() string {
	state := valueOf(s.job.deployment.TaskGroups[s.Name])
	switch status := s.job.deployment.Status; {
	case status == api.DeploymentStatusFailed:
		return "its deployment has failed"
	case status == api.DeploymentStatusPaused:
		return "its deployment is paused"
	case isActive(s.job.deployment) && state.DesiredCanaries > 0 && !state.Promoted:
		return "its canaries await promotion"
	}
	return ""
}

// noWayBack says why work that has failed on a new node could not be brought back, or is empty.
func (s service) noWayBack() string {
	if !s.reschedules() && !s.isFreedByZero() {
		return "it never reschedules"
	}
	return s.halt()
}

// isFreedByZero reports whether a count of 0 frees the place of a failed allocation. Nothing else does, if it is never rescheduled.
func (s service) isFreedByZero() bool {
	return valueOf(valueOf(s.spec.Scaling).Min) == 0 && s.job.live != nil && s.job.live.Fingerprint().SinceNomad111()
}

func (s service) diskMigrates() bool { return valueOf(valueOf(s.spec.EphemeralDisk).Migrate) }

// A fate is how the replacement of an allocation stands.
type fate string

const (
	fateProved   fate = "proved"
	fateStarting fate = "starting"
	// fateRestarting is that of a replacement that was healthy, and does not run just now.
	fateRestarting fate = "restarting"
	fateBlocked    fate = "blocked"
	fateFailed     fate = "failed"
)

// A move is an allocation that has left its node, or one that a surge adds. It has no replacement while none is placed.
type move struct {
	service     service
	name        string
	fromNodeID  string
	replacement *allocation
	fate        fate
}

// latest gives the newest allocation of that name, canaries aside. A replacement has the name of its predecessor, even if it
// had to wait for room, and so is not linked to it.
func (s service) latest(name string) (latest allocation) {
	for _, a := range s.allocations {
		if a.Name == name && !a.DeploymentStatus.Canary && a.CreateIndex >= latest.CreateIndex {
			latest = a
		}
	}
	return latest
}

// openMoves are those from these nodes that have not ended in health. They include the moves of an earlier apply.
func (s service) openMoves(nodeIDs ...string) (open []move) {
	if s.serving() >= s.count {
		return nil
	}
	for _, a := range s.allocations {
		hasLeft := (a.DesiredTransition.Migrate || a.isDisconnected()) && !a.DeploymentStatus.Canary && slices.Contains(nodeIDs, a.NodeID)
		if !hasLeft || slices.ContainsFunc(open, func(m move) bool { return m.name == a.Name }) {
			continue
		}
		if m := s.moveOf(a); m.fate != fateProved {
			open = append(open, m)
		}
	}
	return open
}

func (s service) moveOf(moved allocation) move {
	m, next := move{service: s, name: moved.Name, fromNodeID: moved.NodeID}, s.latest(moved.Name)
	isPlaced := next.ID != moved.ID && (next.isWanted() || next.ClientStatus == api.AllocClientStatusLost)
	switch {
	case isPlaced:
		m.replacement, m.fate = &next, fateOf(next)
		if moved.isUnhealthy() && next.isUnhealthy() && next.isLive() {
			// The service is no worse off than before.
			m.fate = fateProved
		}
	case s.blocked != nil:
		m.fate = fateBlocked
	case len(s.members()) >= s.count && !s.isStarting() && !moved.isLive() && !moved.isDisconnected():
		// The group has been scaled down, and has no such allocation any more.
		m.fate = fateProved
	case moved.DesiredStatus == api.AllocDesiredStatusStop && s.halt() != "":
		// Nomad has cancelled the blocked evaluation, and places nothing until the next deployment.
		m.fate = fateBlocked
	default:
		m.fate = fateStarting
	}
	return m
}

func fateOf(replacement allocation) fate {
	switch {
	case replacement.serves():
		return fateProved
	case !replacement.isLive(), replacement.isUnhealthy():
		return fateFailed
	case replacement.isJudged():
		return fateRestarting
	}
	return fateStarting
}

// openSurge gives what a surged group still lacks, apart from the allocations that these nodes have or had.
func (s service) openSurge(nodeIDs ...string) (open []move) {
	if !s.isRaised() || s.serving() >= s.count {
		return nil
	}
	moves := s.openMoves(nodeIDs...)
	for _, a := range s.allocations {
		isMove := slices.ContainsFunc(moves, func(m move) bool { return m.name == a.Name })
		if a.isWanted() && s.latest(a.Name).ID == a.ID && !isMove && fateOf(a) != fateProved {
			open = append(open, move{service: s, name: a.Name, replacement: &a, fate: fateOf(a)})
		}
	}
	switch {
	case len(open)+len(moves) > 0:
		return open
	case s.blocked != nil:
		return []move{{service: s, name: s.JobID + "." + s.Name, fate: fateBlocked}}
	}
	return []move{{service: s, name: s.JobID + "." + s.Name, fate: fateStarting}}
}

func withFate(moves []move, fates ...fate) []move {
	return where(moves, func(m move) bool { return slices.Contains(fates, m.fate) })
}
