package rollout

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
)

// A client reports a restart to the servers well within this time.
const reportTime = 10 * time.Second

// Batches say which allocations a restart takes, and how many at a time.
type Batches struct {
	// Groups is empty for all.
	Groups []string
	Size   int
	// IgnoreChecks goes by the tasks' states alone.
	IgnoreChecks bool
}

// ErrNothingRuns means that there is no allocation to restart.
var ErrNothingRuns = errors.New("no allocation is running")

type restarter struct {
	*watcher
	Batches
	// waiting are the IDs of the allocations that no batch has taken yet.
	waiting     []string
	batch       []*restart
	total, done int
}

// A restart is that of one allocation.
type restart struct {
	before api.AllocationListStub
	// doubt says how the answer to the request was lost, if it was.
	doubt error
	// at is when the request ended, and running since when the tasks have run again.
	at, running time.Time
}

// Restart restarts the running tasks in place. It begins a batch once the one before has run steadily,
// and gives a *Failure if one does not.
func (w Watch) Restart(ctx context.Context, nomad *cluster.Cluster, batches Batches, limit Limit) error {
	r := &restarter{watcher: &watcher{Watch: w, client: nomad.ForApply()}, Batches: batches}
	allocations, err := r.allocations(ctx)
	if err != nil {
		return err
	}
	slices.SortFunc(allocations, func(a, b api.AllocationListStub) int {
		return cmp.Or(strings.Compare(a.TaskGroup, b.TaskGroup), cmp.Compare(len(a.Name), len(b.Name)), strings.Compare(a.Name, b.Name))
	})
	for _, a := range allocations {
		if !serves(a) || len(batches.Groups) > 0 && !slices.Contains(batches.Groups, a.TaskGroup) {
			continue
		}
		if _, inConsul := checkersOf(w.Job.Group(a.TaskGroup)); inConsul && !batches.IgnoreChecks {
			return checksUnseen(w.Job.Key(), a.TaskGroup)
		}
		r.waiting = append(r.waiting, a.ID)
	}
	r.total = len(r.waiting)
	if r.total == 0 {
		return ErrNothingRuns
	}

	r.client = nomad.Within(limit.Duration)
	v, err := r.await(ctx, limit, r.look, r.sequel)
	if err != nil || v.state == Healthy {
		return err
	}
	return r.failure(ctx, newLogReader(nomad, w), v)
}

func checksUnseen(key stored.Key, group string) error {
	return notice.New("The group's health cannot be seen", "The health of group %q of %s rests on Consul's checks, "+
		"which Nomad does not show, so a restart could take every allocation down. Nothing was restarted. "+
		"Change restart_triggers of its nomad_job instead: that waits for those checks. "+
		"To go by the tasks' states alone, set ignore_checks = true.", group, key)
}

func serves(a api.AllocationListStub) bool {
	return a.ClientStatus == api.AllocClientStatusRunning && a.DesiredStatus == api.AllocDesiredStatusRun
}

func (r *restarter) sequel() string {
	return fmt.Sprintf("Of %d allocations, %d are done, and %d after this batch were left as they were.", r.total, r.done, len(r.waiting))
}

func (r *restarter) look(ctx context.Context) (observation, error) {
	allocations, err := r.allocations(ctx)
	if err != nil {
		return observation{}, err
	}
	now := map[string]api.AllocationListStub{}
	for _, a := range allocations {
		now[a.ID] = a
	}

	var awaited []string
	for _, one := range r.batch {
		switch state, text := r.judge(ctx, one, now[one.before.ID]); state {
		case Failed:
			return r.failed(one, text), nil
		case Underway:
			awaited = append(awaited, fmt.Sprintf("%s %s", one, text))
		}
	}
	if len(awaited) > 0 {
		return observation{text: strings.Join(awaited, "; "), next: allocationFeed, advance: r.done}, nil
	}
	r.done += len(r.batch)
	if len(r.batch) > 0 {
		r.Progress(fmt.Sprintf("%d of %d allocations run again", r.done, r.total))
	}
	r.takeBatch(now)
	if len(r.batch) == 0 {
		return observation{state: Healthy}, nil
	}
	return r.signal(ctx)
}

func (r *restart) String() string {
	return fmt.Sprintf("allocation %.8s of group %q", r.before.ID, r.before.TaskGroup)
}

func (r *restarter) failed(one *restart, text string) observation {
	r.culprits = []string{one.before.ID}
	return observation{state: Failed, summary: "failed", text: fmt.Sprintf("The %s %s. %s", one, text, r.sequel()), explain: true}
}

// takeBatch passes over those that have ended meanwhile: what takes their place starts afresh anyway.
func (r *restarter) takeBatch(now map[string]api.AllocationListStub) {
	for r.batch, r.culprits = nil, nil; len(r.batch) < r.Size && len(r.waiting) > 0; r.waiting = r.waiting[1:] {
		if a := now[r.waiting[0]]; serves(a) {
			r.batch, r.culprits = append(r.batch, &restart{before: a}), append(r.culprits, a.ID)
		} else {
			r.total--
			r.Progress(fmt.Sprintf("allocation %.8s no longer runs, and is passed over", r.waiting[0]))
		}
	}
}

// signal ends the restart at any error but a lost answer, since the wait would otherwise send the batch again.
func (r *restarter) signal(ctx context.Context) (observation, error) {
	names, errs := make([]string, len(r.batch)), make([]error, len(r.batch))
	for i, one := range r.batch {
		names[i] = one.String()
	}
	r.Progress("restarting " + strings.Join(names, ", "))
	var requests sync.WaitGroup
	for i, one := range r.batch {
		requests.Go(func() {
			_, errs[i] = cluster.Call[cluster.Nothing](ctx, r.client, cluster.Request{
				Method: http.MethodPut, Path: "/v1/client/allocation/" + one.before.ID + "/restart", Namespace: r.Job.Namespace,
				Region: r.Job.Region,
				Needs:  "alloc-lifecycle", Body: struct{}{}, Shape: cluster.ObjectShape(), BareNotFound: true, Slow: r.Job.TimeToStop(),
				Repeat: cluster.Never,
			})
			one.at = time.Now()
			if cluster.MayHaveLanded(errs[i]) {
				one.doubt, errs[i] = errs[i], nil
			}
		})
	}
	requests.Wait()
	for i, err := range errs {
		switch {
		case cluster.IsDenied(err):
			return observation{}, err
		case errors.Is(err, cluster.ErrBareNotFound):
			return r.failed(r.batch[i], "could not be restarted, because Nomad cannot reach its node"), nil
		case err != nil:
			return r.failed(r.batch[i], "could not be restarted: "+r.Scrub(err.Error())), nil
		}
	}
	return observation{text: "waiting for the batch to run again", advance: r.done}, nil
}

// judge gives a text that continues the allocation's name.
func (r *restarter) judge(ctx context.Context, one *restart, now api.AllocationListStub) (State, string) {
	state, text := restartState(one.before, now, r.Job.Finite())
	overdue := restarts(now) == restarts(one.before) && time.Since(one.at) > reportTime+r.Job.TimeToStop()
	if state == Underway && one.doubt != nil && overdue {
		return Failed, fmt.Sprintf("shows no restart, and the answer to the request was lost: %v", one.doubt)
	}
	if state != Healthy || ended(now) {
		one.running = time.Time{}
		return state, text
	}
	group := r.Job.Group(now.TaskGroup)
	if reason := r.checksAwaited(ctx, group, now); reason != "" {
		one.running = time.Time{}
		return Underway, "runs, but " + reason
	}
	if one.running.IsZero() {
		one.running = time.Now()
	}
	if steady := steadyTime(group); time.Since(one.running) < steady {
		return Underway, fmt.Sprintf("runs, and has to for %s", steady)
	}
	return Healthy, ""
}

// checksAwaited is empty once the checks stand in the way no longer.
func (r *restarter) checksAwaited(ctx context.Context, group *stored.Group, now api.AllocationListStub) string {
	if checked, _ := checkersOf(group); !checked || r.IgnoreChecks {
		return ""
	}
	switch results, err := r.healthChecks(ctx, now); {
	case err != nil:
		return "its checks cannot be read: " + r.Scrub(err.Error())
	case !passSince(results, lastStart(now)):
		return "its checks do not pass yet"
	}
	return ""
}

// steadyTime is that of the group's deployments, if it has any.
func steadyTime(group *stored.Group) time.Duration {
	if group == nil || group.Update == nil || group.Update.MaxParallel == 0 {
		return settleTime
	}
	return max(settleTime, group.Update.MinHealthyTime)
}

// restartState is Healthy once each task that ran before runs again, after just one restart.
func restartState(before, now api.AllocationListStub, finite bool) (state State, text string) {
	switch {
	case failed(now):
		return Failed, "failed after its restart"
	case finite && now.ClientStatus == api.AllocClientStatusComplete && now.DesiredStatus == api.AllocDesiredStatusRun:
		return Healthy, ""
	case now.DesiredStatus != api.AllocDesiredStatusRun || ended(now):
		return Failed, "was stopped or lost before it ran again"
	}
	state = Healthy
	if now.ClientStatus != api.AllocClientStatusRunning {
		state, text = Underway, "is restarting"
	}
	for _, name := range slices.Sorted(maps.Keys(before.TaskStates)) {
		was, is := before.TaskStates[name], cmp.Or(now.TaskStates[name], &api.TaskState{})
		switch {
		case was.State != "running":
		case is.Failed || is.Restarts > was.Restarts+1:
			return Failed, fmt.Sprintf("did not keep running: task %q ended again after its restart", name)
		// A dead one is a hook that was still at work, and has ended well.
		case is.Restarts == was.Restarts && is.State != "dead" || is.State == "pending":
			state, text = Underway, "is restarting"
		}
	}
	return state, text
}
