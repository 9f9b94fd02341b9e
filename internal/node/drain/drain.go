// Package drain empties nodes, and proves on the way that their services are healthy elsewhere:
//
//	make ineligible -> prove room -> surge -> drain -> prove health -> system jobs -> done
//
// Any other end gives the nodes back, with their work.
package drain

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/node/roster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
)

// Settings are those of a drain block.
type Settings = record.DrainSettings

// afterDeadline is the default time for tasks to stop and for their replacements to become healthy.
const afterDeadline = 10 * time.Minute

// A Request is for the drain of some nodes.
type Request struct {
	Settings
	NodeIDs []string
	// Planned is nil unless the plan of a destroy has seen the nodes.
	Planned *record.PlannedDrain
	// Succeeded may be nil. It is asked again once the other creates and destroys of the apply have had the time to begin.
	Succeeded func() (Succession, error)
	// Progress is told each change in the state of a node.
	Progress func(text string)
}

// A Succession is what takes the place of the nodes.
type Succession struct {
	Emptying Emptying
	// NewNodeIDs are those that the apply has waited for.
	NewNodeIDs []string
}

// A Drainer serves one provider configuration.
type Drainer struct {
	Cluster *cluster.Cluster
	Roster  *roster.Roster
	Traffic Traffic
	// OneApply means that the process ends with its apply.
	OneApply        bool
	FailureLogLines int

	work        roster.Feed[work]
	jobs        jobCache
	seesAllJobs atomic.Bool
	// scaling keeps two runs from surging one group twice, and givingBack from admitting a node that the other has barred.
	scaling, givingBack sync.Mutex
}

// A view is one look at the cluster.
type view struct {
	all roster.Nodes
	now work
	// leavingIDs are the nodes of all runs, and services those that these nodes have or had.
	leavingIDs []string
	services   services
}

// A run is one request under way.
type run struct {
	*Drainer
	Request
	Succession
	view
	client cluster.Client
	watch  *roster.Watch
	pace   *cluster.Pace

	// cordoned are the nodes that this run has made ineligible.
	cordoned      []string
	queue, active []*nodeDrain
	// emptied are the pools that keep no node.
	emptied []string
	// provedOn are the nodes that took work when room was proved.
	provedOn     []string
	isRoomProved bool
	// surged and restored are the groups that this run has scaled up, and back.
	surged, restored map[taskGroup]bool
	lastWithoutDoubt time.Time
}

func (d *Drainer) newRun(request Request) *run {
	client := d.Cluster.ForApply()
	return &run{
		Drainer: d, Request: request, client: client, watch: d.Roster.Watch(client),
		surged: map[taskGroup]bool{}, restored: map[taskGroup]bool{},
	}
}

// Drain makes all the nodes ineligible, and then empties MaxParallel at a time. It goes on with a drain that is under way.
// The warning may be nil.
func (d *Drainer) Drain(ctx context.Context, request Request) (warning *notice.Notice, err error) {
	d.Traffic.noteLeaving(request.NodeIDs, 1)
	defer d.Traffic.noteLeaving(request.NodeIDs, -1)
	d.jobs.forgetAll()
	r := d.newRun(request)
	err = r.cordon(ctx)
	if len(r.queue) == 0 {
		return nil, err
	}
	if err == nil {
		err = r.follow(ctx)
	}
	if err != nil {
		return nil, r.abandon(ctx, err)
	}
	return r.leftUnplaced(), r.restoreCounts(ctx)
}

func (r *run) cordon(ctx context.Context) (err error) {
	defer r.Traffic.cordoning()()
	r.all, err = r.watch.Look(ctx)
	if err != nil || len(r.nodes()) == 0 {
		return err
	}
	if err := r.checkSeesAllJobs(ctx, r.client); err != nil {
		return err
	}
	for _, n := range r.nodes() {
		if n.Drain || isPaused(n) {
			// An earlier apply has begun this node's drain, so the node counts against MaxParallel first.
			r.queue = slices.Insert(r.queue, 0, &nodeDrain{id: n.ID, began: beganAt(n), facts: facts{following: true}})
		} else {
			r.queue = append(r.queue, &nodeDrain{id: n.ID})
		}
		if n.IsEligible() && !n.IsDown() {
			r.cordoned = append(r.cordoned, n.ID)
			if err := makeIneligible(ctx, r.client, n.ID); err != nil {
				return err
			}
			r.watch.Wrote()
		}
	}
	return nil
}

// nodes are the run's own that Nomad still has.
func (r *run) nodes() roster.Nodes {
	return r.all.Where(func(n roster.Node) bool { return slices.Contains(r.NodeIDs, n.ID) })
}

func (r *run) follow(ctx context.Context) error {
	if err := r.survey(ctx); err != nil {
		return err
	}
	if r.mustKnowOtherNodes() {
		if err := r.Traffic.Settle(ctx); err != nil {
			return err
		}
		r.watch.Wrote()
		if err := r.survey(ctx); err != nil {
			return err
		}
	}
	if err := r.checkPools(); err != nil {
		return err
	}
	r.lastWithoutDoubt = time.Now()
	err := r.poll(ctx, r.limit(), r.advance)
	if errors.Is(err, cluster.ErrTimedOut) {
		return r.timedOut()
	}
	return err
}

func (r *run) survey(ctx context.Context) (err error) {
	if r.Succeeded != nil {
		if r.Succession, err = r.Succeeded(); err != nil {
			return err
		}
	}
	return r.look(ctx)
}

// mustKnowOtherNodes is false if it does not matter which other nodes come and go in this apply.
func (r *run) mustKnowOtherNodes() bool {
	lacksSuccessor := func(n roster.Node) bool {
		return !slices.ContainsFunc(r.all, func(next roster.Node) bool {
			return next.NodePool == n.NodePool && slices.Contains(r.NewNodeIDs, next.ID)
		})
	}
	mayBeRefused := r.Emptying == NeverEmpties && slices.ContainsFunc(r.nodes().Present(), lacksSuccessor)
	return mayBeRefused || slices.ContainsFunc(r.now.on(r.NodeIDs...), allocation.isLive)
}

func (r *run) limit() time.Duration {
	if r.Timeout > 0 {
		return r.Timeout
	}
	rounds := (len(r.queue) + r.MaxParallel - 1) / r.MaxParallel
	return min(r.Deadline+afterDeadline, cluster.NoLimit/time.Duration(rounds)) * time.Duration(rounds)
}

// poll calls try after each look.
func (r *run) poll(ctx context.Context, limit time.Duration, try func(context.Context) (done bool, err error)) error {
	r.pace = cluster.NewPace(limit)
	r.pace.MaxInterval = time.Second
	return cluster.PollAt(ctx, r.pace, func() (bool, error) {
		if err := r.look(ctx); err != nil {
			return false, err
		}
		return try(ctx)
	})
}

// wrote makes the next look come soon, and show the write.
func (r *run) wrote() {
	r.watch.Wrote()
	r.pace.Reset()
}

// look reads the work after the nodes, so that it shows all that a complete drain has done. A look that fails leaves the last one.
func (r *run) look(ctx context.Context) (err error) {
	next := view{leavingIDs: slices.Concat(r.NodeIDs, r.Traffic.leavingIDs())}
	slices.Sort(next.leavingIDs)
	next.leavingIDs = slices.Compact(next.leavingIDs)
	if next.all, err = r.watch.Look(ctx); err != nil {
		return err
	}
	if next.now, _, err = r.work.After(ctx, r.watch.Began(), func() (work, error) { return readWork(ctx, r.client) }); err != nil {
		return err
	}
	if next.services, err = r.jobs.servicesOn(ctx, r.client, next.now, next.leavingIDs); err != nil {
		return err
	}
	r.view = next
	return nil
}

// ownServices are those that the run's nodes have or had.
func (r *run) ownServices() []service {
	return where(r.services.sorted(), func(s service) bool {
		return s.countOf(func(a allocation) bool { return slices.Contains(r.NodeIDs, a.NodeID) }) > 0
	})
}

// openMoves are those of all the run's nodes, and not only of the active ones: no machine goes before the last is drained.
func (r *run) openMoves() (moves []move) {
	for _, s := range r.ownServices() {
		moves = append(moves, s.openMoves(r.NodeIDs...)...)
	}
	return moves
}

func (r *run) openSurges() (moves []move) {
	for _, s := range r.ownServices() {
		moves = append(moves, s.openSurge(r.leavingIDs...)...)
	}
	return moves
}

// awaited leaves out the moves that have no room, where the outage is accepted.
func (r *run) awaited(moves []move) []move {
	return where(moves, func(m move) bool { return m.fate != fateBlocked || !r.acceptsOutageOn(m.fromNodeID) })
}
