// Package drain empties nodes, and sees to it that their services run elsewhere.
package drain

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/node/roster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
)

// Settings are those of a drain block.
type Settings struct {
	Deadline         time.Duration
	IgnoreSystemJobs bool
	// Proceed goes on although a service finds no place.
	Proceed     bool
	MaxParallel int
}

// afterDeadline is the default time for tasks to stop and for their replacements to start.
const afterDeadline = 10 * time.Minute

// A Request is for the drain of some nodes.
type Request struct {
	Settings
	NodeIDs []string
	// Limit bounds the whole wait. If it is 0, each node has its deadline and afterDeadline.
	Limit time.Duration
	// Progress is told each change in the state of a node.
	Progress func(text string)
}

// A Drainer serves one provider configuration.
type Drainer struct {
	Cluster *cluster.Cluster
	Roster  *roster.Roster
	Traffic Traffic

	work        roster.Feed[work]
	seesAllJobs atomic.Bool
}

// A run is one request under way.
type run struct {
	*Drainer
	Request
	client cluster.Client
	watch  *roster.Watch
	// all and now are the last look.
	all roster.Nodes
	now work
	// cordoned are the nodes that this run has made ineligible.
	cordoned      []string
	queue, active []*nodeDrain
	started       map[string]bool
	warnings      []*notice.Notice
}

// Drain makes all the nodes ineligible, and then empties MaxParallel at a time. It goes on with a drain that is under way.
func (d *Drainer) Drain(ctx context.Context, request Request) ([]*notice.Notice, error) {
	d.Traffic.noteLeaving(request.NodeIDs, 1)
	defer d.Traffic.noteLeaving(request.NodeIDs, -1)
	client := d.Cluster.ForApply()
	r := &run{Drainer: d, Request: request, client: client, watch: d.Roster.Watch(client), started: map[string]bool{}}
	err := r.cordon(ctx)
	if err == nil && len(r.queue) > 0 {
		err = r.follow(ctx)
	}
	if errors.Is(err, context.Canceled) {
		err = interrupted()
	}
	return r.warnings, err
}

func (r *run) cordon(ctx context.Context) error {
	defer r.Traffic.cordoning()()
	all, err := r.watch.Look(ctx)
	nodes := all.Present().Where(func(n roster.Node) bool { return slices.Contains(r.NodeIDs, n.ID) })
	if err != nil || len(nodes) == 0 {
		return err
	}
	if !r.seesAllJobs.Load() {
		if err := checkSeesAllJobs(ctx, r.client); err != nil {
			return err
		}
		r.seesAllJobs.Store(true)
	}
	for _, n := range nodes {
		if n.Drain {
			// An earlier apply has begun this node's drain, so the node counts against MaxParallel first.
			r.queue = slices.Insert(r.queue, 0, &nodeDrain{id: n.ID, facts: facts{following: true}})
		} else {
			r.queue = append(r.queue, &nodeDrain{id: n.ID})
		}
		if n.IsEligible() {
			if err := unlessGone(ctx, r.client, n.ID, roster.SetEligible(ctx, r.client, n.ID, false)); err != nil {
				return err
			}
			r.cordoned = append(r.cordoned, n.ID)
			r.watch.Wrote()
		}
	}
	return nil
}

func (r *run) follow(ctx context.Context) error {
	if err := r.look(ctx); err != nil {
		return err
	}
	hasWork := slices.ContainsFunc(r.now.allocations, func(a allocation) bool { return a.isLive() && slices.Contains(r.NodeIDs, a.NodeID) })
	if hasWork {
		if err := r.Traffic.Settle(ctx); err != nil {
			return err
		}
	}
	r.watch.Wrote()
	pace := cluster.NewPace(r.limit())
	err := cluster.PollAt(ctx, pace, func() (bool, error) {
		if err := r.look(ctx); err != nil {
			return false, err
		}
		wrote, err := r.advance(ctx)
		if wrote {
			r.watch.Wrote()
			pace.Reset()
		}
		return len(r.active) == 0, err
	})
	if errors.Is(err, cluster.ErrTimedOut) {
		return r.timedOut()
	}
	return err
}

func (r *run) limit() time.Duration {
	if r.Limit > 0 {
		return r.Limit
	}
	rounds := (len(r.queue) + r.MaxParallel - 1) / r.MaxParallel
	return min(r.Deadline+afterDeadline, cluster.NoLimit/time.Duration(rounds)) * time.Duration(rounds)
}

// look reads the work after the nodes, so that it shows all that a complete drain has done.
func (r *run) look(ctx context.Context) (err error) {
	r.all, err = r.watch.Look(ctx)
	if err == nil {
		r.now, _, err = r.work.After(ctx, r.watch.Began(), func() (work, error) { return readWork(ctx, r.client) })
	}
	return err
}

// advance takes one step with each active node, and puts the next in the place of one that is done.
func (r *run) advance(ctx context.Context) (wrote bool, err error) {
	for at := 0; at < r.MaxParallel; {
		if at == len(r.active) {
			if len(r.queue) == 0 {
				break
			}
			r.active, r.queue = append(r.active, r.queue[0]), r.queue[1:]
		}
		taken, err := r.takeStep(ctx, r.active[at])
		if err != nil {
			return wrote, err
		}
		wrote = wrote || taken == stepStart || taken == stepForce
		if taken == stepDone {
			r.active = slices.Delete(r.active, at, at+1)
		} else {
			at++
		}
	}
	return wrote, nil
}
