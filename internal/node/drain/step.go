package drain

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/node/roster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
)

// A nodeDrain is what a run remembers of one node between its looks.
type nodeDrain struct {
	id string
	facts
	// began is zero until the node's drain begins.
	began      time.Time
	lastReport string
}

// advance takes the steps that one look allows.
func (r *run) advance(ctx context.Context) (done bool, err error) {
	// No service moves until these are healthy.
	forerunners := slices.Concat(r.openSystemJobs(), r.awaited(r.openSurges()))
	open := slices.Concat(r.awaited(r.openMoves()), forerunners)
	if failed := withFate(open, fateFailed); len(failed) > 0 {
		return false, r.notHealthy(ctx, failed)
	}
	if pool := r.poolGivenBack(); pool != "" {
		return false, otherDrainFailed(pool)
	}
	doubt, err := r.findDoubt(ctx, open)
	if err != nil {
		return false, err
	}
	unsurged := where(r.ownServices(), r.wantsSurge)
	if doubt == nil && r.isRoomProved {
		if doubt, err = r.beginSurges(ctx, unsurged); err != nil {
			return false, err
		}
	}
	restarting := withFate(open, fateRestarting)
	ofNodes, err := r.advanceNodes(ctx, doubt != nil || len(restarting)+len(unsurged)+len(forerunners) > 0)
	if err != nil {
		return false, err
	}
	doubt = cmp.Or(doubt, ofNodes)
	switch isInDoubt := doubt != nil || len(restarting) > 0; {
	case !isInDoubt, r.Traffic.expectsNodes():
		r.lastWithoutDoubt = time.Now()
	case time.Since(r.lastWithoutDoubt) < grace:
	case doubt != nil:
		return false, doubt
	default:
		return false, r.notHealthy(ctx, restarting)
	}
	if doubt != nil || len(r.active) > 0 || len(open) > 0 {
		return false, nil
	}
	return r.newNodesAnswer(ctx)
}

// findDoubt gives the error that the drain ends with, if things stay as they are.
func (r *run) findDoubt(ctx context.Context, open []move) (*notice.Notice, error) {
	if blocked := withFate(open, fateBlocked); len(blocked) > 0 {
		return r.noRoom(shortagesOf(blocked)), nil
	}
	if len(r.openSystemJobs()) > 0 {
		// The new nodes may lack a CSI plugin yet.
		return nil, nil
	}
	shortages, err := r.proveRoom(ctx)
	if len(shortages) > 0 {
		return r.noRoom(shortages), nil
	}
	return nil, err
}

func (r *run) poolGivenBack() string {
	for _, n := range r.nodes() {
		hasService := slices.ContainsFunc(r.now.on(n.ID), func(a allocation) bool { return a.stays() && a.JobType == api.JobTypeService })
		if r.OneApply && hasService && r.Traffic.wasGivenBack(n.NodePool) {
			return n.NodePool
		}
	}
	return ""
}

// advanceNodes takes one step with each active node, and puts the next in the place of one that is done.
func (r *run) advanceNodes(ctx context.Context, held bool) (doubt *notice.Notice, err error) {
	for at := 0; at < r.MaxParallel; {
		if at == len(r.active) {
			if len(r.queue) == 0 {
				break
			}
			r.active, r.queue = append(r.active, r.queue[0]), r.queue[1:]
		}
		d := r.active[at]
		r.gather(d, held)
		next := r.inTurn(d, decide(d.facts))
		r.report(d, next)
		switch next {
		case stepDone:
			r.active = slices.Delete(r.active, at, at+1)
			continue
		case stepCancelled:
			return nil, cancelled(*d.node)
		case stepDoubt:
			doubt = d.doubt()
		case stepWait:
		default:
			if err := r.send(ctx, d, next); err != nil {
				return nil, err
			}
		}
		at++
	}
	return doubt, nil
}

// gather brings the node's facts up to the last look.
func (r *run) gather(d *nodeDrain, held bool) {
	d.node, d.leavingIDs, d.held, d.acceptsOutage = r.all.ByID(d.id), r.leavingIDs, held, r.acceptsOutageOn(d.id)
	d.load = loadOf(r.now, r.services, loadQuery{nodeID: d.id, leavingIDs: r.leavingIDs, ignoreSystem: r.IgnoreSystemJobs})
	d.following = d.following || d.node != nil && d.node.Drain
	d.pastDeadline = !d.began.IsZero() && time.Since(d.began) >= r.Deadline
}

// inTurn holds a node back while another is drained that shares a fragile service with it.
func (r *run) inTurn(d *nodeDrain, next step) step {
	var fragile []taskGroup
	if next == stepMoveServices || d.node != nil && d.node.Drain {
		for _, s := range where(d.staying, service.isFragile) {
			fragile = append(fragile, s.taskGroup)
		}
	}
	if !r.Traffic.takeTurn(d.id, fragile) && next == stepMoveServices {
		return stepWait
	}
	return next
}

func (r *run) send(ctx context.Context, d *nodeDrain, next step) error {
	if d.began.IsZero() {
		d.began = time.Now()
	}
	defer r.wrote()
	if next == stepCutOff && d.hasPlugin {
		return r.cutOffBesidePlugin(ctx, d)
	}
	d.following = true
	return sendStep(ctx, r.client, d.id, next, specFor(next, r.Settings, time.Until(d.began.Add(r.Deadline))), d.began)
}

// cutOffBesidePlugin stops each allocation by itself, since a forced drain spares a CSI plugin only if it is a system job.
func (r *run) cutOffBesidePlugin(ctx context.Context, d *nodeDrain) error {
	for _, a := range d.live {
		if a.stays() && a.JobType != api.JobTypeSystem && !r.services[a.group()].isPlugin {
			if err := stopAllocation(ctx, r.client, a); err != nil {
				return err
			}
		}
	}
	return nil
}

// newNodesAnswer asks the clients that have taken the work, since a dead machine looks ready, and its work healthy, for a while.
func (r *run) newNodesAnswer(ctx context.Context) (bool, error) {
	asked := map[string]bool{}
	for _, s := range r.ownServices() {
		for _, moved := range s.allocations {
			next := s.latest(moved.Name)
			if !moved.DesiredTransition.Migrate || !slices.Contains(r.NodeIDs, moved.NodeID) || !next.serves() || asked[next.NodeID] {
				continue
			}
			asked[next.NodeID] = true
			if answers, err := roster.Answers(ctx, r.client, next.NodeID); !answers {
				return false, err
			}
		}
	}
	return true, nil
}
