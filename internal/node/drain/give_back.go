package drain

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/node/roster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
)

// These bound the wait for work to come back and for counts to hold. Whoever has pressed Ctrl-C is waiting.
const (
	wayBackLimit     = 5 * time.Minute
	interruptedLimit = 30 * time.Second
)

// restoreCounts is for a drain that has no service left to move. A surge that another node still needs is left to that node's drain.
func (r *run) restoreCounts(ctx context.Context) error {
	surged := func() []service {
		return where(r.ownServices(), func(s service) bool { return s.isSurged && len(s.stayingOn(r.leavingIDs...)) == 0 })
	}
	if len(surged()) == 0 {
		return nil
	}
	err := r.poll(ctx, wayBackLimit, func(ctx context.Context) (bool, error) { return r.endSurges(ctx, surged()) })
	if !hasRunOut(err) {
		return err
	}
	if len(surged()) > 0 {
		return notice.New("A surge is not taken back yet", "%s", stillSurged(surged()))
	}
	return nil
}

// abandon gives back a drain that has failed, and adds to its error how things stand now.
func (r *run) abandon(ctx context.Context, cause error) error {
	if ctx.Err() != nil {
		cause = notice.New(interruptedSummary, "Terraform was told to stop.")
	}
	if cluster.IsUnavailable(cause) {
		return cause
	}
	ctx, stop := outlasting(ctx)
	defer stop()
	r.watch.Wrote()
	if err := r.look(ctx); err != nil {
		return errors.Join(cause, err)
	}
	failure, isNotice := errors.AsType[*notice.Notice](cause)
	if isNotice && r.goesOnAfter(failure) {
		failure.Detail += "\n\n" + goesOn
		return errors.Join(failure, r.restoreCounts(ctx))
	}
	for _, pool := range r.pools() {
		r.Traffic.noteGivenBack(pool)
	}
	back := &wayBack{run: r, evicted: map[string]bool{}, sparesCancelled: isNotice && failure.Summary == cancelledSummary}
	err := back.take(ctx)
	if isNotice {
		failure.Detail += "\n\n" + back.outcome()
	}
	return errors.Join(cause, err)
}

// outlasting gives a context that ends interruptedLimit after its parent.
func outlasting(parent context.Context) (context.Context, context.CancelFunc) {
	ctx, stop := context.WithCancel(context.WithoutCancel(parent))
	context.AfterFunc(parent, func() { time.AfterFunc(interruptedLimit, stop) })
	return ctx, stop
}

func hasRunOut(err error) bool {
	return errors.Is(err, cluster.ErrTimedOut) || errors.Is(err, context.Canceled)
}

// goesOnAfter is true of a wait that has ended while only batch jobs, or tasks that are stopping, were left. Nothing can go wrong then.
func (r *run) goesOnAfter(failure *notice.Notice) bool {
	hasWaitEnded := failure.Summary == interruptedSummary || failure.Summary == timedOutSummary
	hasBegun := slices.ContainsFunc(r.nodes(), func(n roster.Node) bool { return n.Drain || isDrained(n) })
	hasServices := slices.ContainsFunc(r.ownServices(), func(s service) bool { return len(s.stayingOn(r.NodeIDs...)) > 0 })
	return hasWaitEnded && hasBegun && !hasServices && len(r.awaited(r.openMoves())) == 0
}

// GiveBack is for nodes that stay after all, and whose drain was cut short during a surge.
func (d *Drainer) GiveBack(ctx context.Context, nodeIDs []string) error {
	back := &wayBack{run: d.newRun(Request{NodeIDs: nodeIDs}), evicted: map[string]bool{}}
	if err := back.look(ctx); err != nil {
		return err
	}
	err := back.take(ctx)
	if err == nil && len(back.stillSurged()) > 0 {
		return notice.New("A surge is not taken back yet", "%s", back.outcome())
	}
	return err
}

// LeftSurged names the groups that a drain of these nodes has scaled, and not scaled back.
func (d *Drainer) LeftSurged(
	ctx context.Context, client cluster.Client, nodeIDs []string, earliest time.Time,
) (groups []string, err error) {
	now, _, err := d.work.After(ctx, earliest, func() (work, error) { return readWork(ctx, client) })
	if err != nil {
		return nil, ignoreDenial(err)
	}
	all, err := d.jobs.servicesOn(ctx, client, now, nodeIDs)
	for _, s := range where(all.sorted(), func(s service) bool { return s.isSurged }) {
		groups = append(groups, s.String())
	}
	return groups, err
}

// A wayBack puts the work on the old nodes again, and all counts as they were.
type wayBack struct {
	*run
	// sparesCancelled leaves a node as it is whose drain someone else has cancelled.
	sparesCancelled bool
	// admitted are the old nodes that take work again, and barred the new ones that take none until the work is back.
	admitted, barred []string
	// evicted has each replacement that was dealt with, and is false if nothing moves it.
	evicted map[string]bool
}

func (w *wayBack) take(ctx context.Context) error {
	var failures []error
	for _, n := range w.nodes() {
		if !w.mayAdmit(n) {
			continue
		}
		if err := cancel(ctx, w.client, n.ID); err != nil {
			failures = append(failures, fmt.Errorf("the node %s could not be made eligible again: %w", n, err))
		} else {
			w.admitted = append(w.admitted, n.ID)
		}
	}
	w.givingBack.Lock()
	defer w.givingBack.Unlock()
	w.watch.Wrote()
	if err := w.poll(ctx, wayBackLimit, w.advance); !hasRunOut(err) {
		failures = append(failures, err)
	}
	last, stop := cluster.Aftermath(ctx)
	defer stop()
	return errors.Join(append(failures, w.liftBars(last))...)
}

func (w *wayBack) liftBars(ctx context.Context) (err error) {
	for _, id := range w.barred {
		err = errors.Join(err, cancel(ctx, w.client, id))
	}
	w.barred = nil
	return err
}

// mayAdmit leaves alone what someone else has drained or barred.
func (w *wayBack) mayAdmit(n roster.Node) bool {
	isSurgedFrom := func(a allocation) bool { return w.services[a.group()].isSurged }
	isFollowed := slices.ContainsFunc(w.active, func(d *nodeDrain) bool { return d.id == n.ID && d.following })
	switch {
	case n.Drain:
		return isOurs(n)
	case n.IsDown(), w.sparesCancelled && isFollowed && wasCancelled(n):
		return false
	}
	return slices.Contains(w.cordoned, n.ID) || isOurs(n) && (isDrained(n) || isPaused(n)) ||
		!n.IsEligible() && slices.ContainsFunc(w.now.on(n.ID), isSurgedFrom)
}

func (w *wayBack) stillSurged() []service {
	return where(w.ownServices(), func(s service) bool { return s.isSurged })
}

func (w *wayBack) advance(ctx context.Context) (done bool, err error) {
	moves, takesWork := w.openMoves(), w.nodes().Where(roster.Node.TakesWork)
	isFirst := len(w.evicted) == 0
	for _, m := range slices.Concat(moves, w.openSurges()) {
		if len(takesWork) == 0 || !w.mustEvict(m, isFirst) {
			continue
		}
		if w.evicted[m.replacement.ID], err = w.evict(ctx, m); err != nil {
			return false, err
		}
		w.wrote()
	}
	isWorkBack := !slices.ContainsFunc(moves, w.canComeBack)
	hasOtherCount := func(s service) bool { return s.count != s.job.surges[s.Name].From }
	if len(w.barred) > 0 && isWorkBack && !slices.ContainsFunc(w.stillSurged(), hasOtherCount) {
		// What is left of a surge ends only once Nomad has found a place for it.
		defer w.wrote()
		return false, w.liftBars(ctx)
	}
	countsHold, err := w.endSurges(ctx, w.stillSurged())
	return countsHold && isWorkBack, err
}

func (w *wayBack) canComeBack(m move) bool {
	next := valueOf(m.replacement)
	isMoving, wasTried := w.evicted[next.ID]
	switch {
	case !valueOf(w.all.ByID(m.fromNodeID)).TakesWork(), wasTried && !isMoving:
		return false
	case next.ClientStatus == api.AllocClientStatusLost:
		return m.service.halt() == ""
	}
	failsOnOldNodeToo := m.fate == fateFailed && slices.Contains(w.leavingIDs, next.NodeID)
	return !failsOnOldNodeToo
}

// mustEvict takes a replacement that is still starting only at first, or from a barred node. It takes none that may be copying its disk.
func (w *wayBack) mustEvict(m move, isFirst bool) bool {
	if _, wasTried := w.evicted[valueOf(m.replacement).ID]; m.replacement == nil || wasTried {
		return false
	}
	switch a := *m.replacement; {
	case !a.isWanted(), slices.Contains(w.leavingIDs, a.NodeID):
		return false
	case m.fate == fateStarting && m.service.diskMigrates() && a.ClientStatus == api.AllocClientStatusPending:
		return false
	}
	return m.fate != fateStarting || isFirst || slices.Contains(w.barred, m.replacement.NodeID)
}

// evict reports whether Nomad will now place the allocation anew.
func (w *wayBack) evict(ctx context.Context, m move) (bool, error) {
	a, s := *m.replacement, m.service
	for _, n := range w.all.Where(roster.Node.TakesWork) {
		isSuspect := n.ID == a.NodeID || slices.Contains(w.NewNodeIDs, n.ID)
		if isSuspect && !slices.Contains(w.leavingIDs, n.ID) && !slices.Contains(w.barred, n.ID) {
			w.barred = append(w.barred, n.ID)
			if err := makeIneligible(ctx, w.client, n.ID); err != nil {
				return false, err
			}
		}
	}
	switch {
	case a.isDisconnected():
		return false, nil
	case a.isLive():
		err := stopAllocation(ctx, w.client, a)
		if cluster.IsDenied(err) {
			return w.drainNewNode(ctx, a.NodeID)
		}
		return true, err
	case s.reschedules():
		// A token that may not hurry Nomad has to wait for it.
		return true, ignoreDenial(rescheduleNow(ctx, w.client, s.taskGroup))
	case s.countOf(allocation.isLive) > 0 || !s.isFreedByZero():
		return false, nil
	}
	// This counts as a surge, so the count comes back even after a kill.
	err := w.scale(ctx, s, func(live *stored.Job, _ stored.Surge, _ bool) error {
		return live.SetSurge(ctx, w.client, s.Name, s.count, 0)
	})
	return err == nil, ignoreDenial(err)
}

// drainNewNode is for a token that may not stop an allocation. It refuses a node that has more than the work of the old ones.
func (w *wayBack) drainNewNode(ctx context.Context, id string) (bool, error) {
	next := stepCutOff
	for _, a := range where(w.now.on(id), func(a allocation) bool { return a.stays() && a.JobType != api.JobTypeSystem }) {
		s := w.services[a.group()]
		isReplacement := s.countOf(func(moved allocation) bool {
			return moved.Name == a.Name && moved.DesiredTransition.Migrate && slices.Contains(w.leavingIDs, moved.NodeID)
		}) > 0
		if !isReplacement && !s.isSurged || !slices.Contains(w.barred, id) {
			return false, nil
		}
		if a.serves() {
			next = stepMoveServices
		}
	}
	return true, sendStep(ctx, w.client, id, next, specFor(next, w.Settings, 0), time.Now())
}

func ignoreDenial(err error) error {
	if cluster.IsDenied(err) {
		return nil
	}
	return err
}
