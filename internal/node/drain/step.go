package drain

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/node/roster"
)

// A nodeDrain is what a run remembers of one node between its looks.
type nodeDrain struct {
	id string
	facts
	// since is when Nomad began the drain, and blockedSince when a group was first seen to have no room.
	since, blockedSince time.Time
	lastReport          string
}

func (r *run) takeStep(ctx context.Context, d *nodeDrain) (step, error) {
	if err := r.gather(ctx, d); err != nil {
		return "", err
	}
	next := decide(d.facts)
	r.report(d, next)
	switch next {
	case stepStart:
		d.following = true
		return next, start(ctx, r.client, d.id, r.Settings)
	case stepForce:
		return next, force(ctx, r.client, d.id, r.Settings)
	case stepGiveBack:
		return next, errors.Join(r.noRoom(d), r.giveBack(ctx))
	case stepCancelled:
		return next, cancelled(*d.node)
	case stepDone:
		if len(d.blocked) > 0 {
			r.warnings = append(r.warnings, r.leftUnplaced(d))
		}
	}
	return next, nil
}

// gather brings the node's facts up to the last look.
func (r *run) gather(ctx context.Context, d *nodeDrain) error {
	d.node, d.load, d.proceed = r.all.ByID(d.id), load{}, r.Proceed
	if d.node == nil || d.node.IsAway() {
		return nil
	}
	d.following = d.following || d.node.Drain
	query := loadQuery{nodeID: d.id, ignoreSystem: r.IgnoreSystemJobs, since: d.since, counts: map[taskGroup]int{}, started: r.started}
	if query.since.IsZero() && d.node.LastDrain != nil && (d.node.Drain || isDrained(*d.node)) {
		query.since = d.node.LastDrain.StartedAt
	}
	if d.following {
		d.since = query.since
	}
	if err := r.resolve(ctx, r.now.loadOf(query), query); err != nil {
		return err
	}
	d.load, d.othersRemain = r.now.loadOf(query), othersRemain(r.all, *d.node, r.Traffic.isLeaving)
	expectsNodes := r.Traffic.expectsNodes()
	if d.blockedSince.IsZero() || len(d.blocked) == 0 || expectsNodes {
		d.blockedSince = time.Now()
	}
	d.blockedFor, d.othersRemain = time.Since(d.blockedSince), d.othersRemain || expectsNodes
	return nil
}

// resolve reads into the query what the lists leave open.
func (r *run) resolve(ctx context.Context, open load, query loadQuery) (err error) {
	for _, group := range open.inDoubt {
		query.counts[group], err = readCount(ctx, r.client, group)
		if err != nil {
			return err
		}
	}
	for _, replacement := range open.starting {
		query.started[replacement.ID], err = readHasStarted(ctx, r.client, replacement)
		if err != nil {
			return err
		}
	}
	return nil
}

// giveBack lets all nodes of the run take work again, since all their machines stay.
// It leaves alone what someone else has drained or barred.
func (r *run) giveBack(ctx context.Context) error {
	var failures []error
	for _, n := range r.all.Where(func(n roster.Node) bool { return slices.Contains(r.NodeIDs, n.ID) && r.mayGiveBack(n) }) {
		if err := cancel(ctx, r.client, n.ID); err != nil {
			failures = append(failures, fmt.Errorf("the node %s could not be made eligible again: %w", n, err))
		}
	}
	return errors.Join(failures...)
}

func (r *run) mayGiveBack(n roster.Node) bool {
	if n.Drain {
		return isOurs(n)
	}
	return slices.Contains(r.cordoned, n.ID) || isDrained(n) && isOurs(n)
}
