package rollout

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/nomad/api"
)

// Without a deployment Nomad checks no health, and a task that crashes at once is "running" for a moment.
const settleTime = 2 * time.Second

// A census counts the allocations that matter to a version.
type census struct {
	running, complete   map[string]int
	ours, starting, old int
	// stuck means that a failed allocation of an earlier version has not been replaced.
	failed, stuck bool
	// signature changes when a running allocation is replaced or one of its tasks restarts.
	signature []string
}

func (w *watcher) takeCensus(ctx context.Context) (census, error) {
	allocations, err := w.allocations(ctx)
	c := census{running: map[string]int{}, complete: map[string]int{}}
	for _, a := range allocations {
		wanted := a.DesiredStatus == api.AllocDesiredStatusRun
		switch {
		case a.JobVersion != w.Job.Version:
			if wanted && !ended(a) {
				c.old++
			}
			c.stuck = c.stuck || w.holdsAPlace(a)
			continue
		case a.NextAllocation != "":
			continue
		case failed(a):
			c.failed = true
		case !wanted:
			continue
		case a.ClientStatus == api.AllocClientStatusComplete && w.Job.Finite():
			c.complete[a.TaskGroup]++
		case a.ClientStatus == api.AllocClientStatusRunning && !unhealthy(a) && !restarting(a):
			c.running[a.TaskGroup]++
			c.signature = append(c.signature, fmt.Sprint(a.ID, restarts(a)))
		default:
			c.starting++
		}
		c.ours++
	}
	slices.Sort(c.signature)
	return c, err
}

func (c census) advance() (steps int) {
	for _, count := range c.running {
		steps += count
	}
	for _, count := range c.complete {
		steps += 2 * count
	}
	return steps
}

// judgeAllocations is for a job that has no deployment.
func (w *watcher) judgeAllocations(ctx context.Context) (observation, error) {
	c, err := w.takeCensus(ctx)
	if err != nil {
		return observation{}, err
	}
	if v, moved, err := w.overtaken(ctx); moved || err != nil {
		return v, err
	}
	noneWillCome := c.failed || c.stuck && c.starting == 0
	if c.failed && w.Job.PerNode() || noneWillCome && !w.enough(c) {
		return w.judgeFailed(ctx, c)
	}

	underway := observation{text: w.describe(c), next: allocationFeed, advance: c.advance()}
	stillReplacing := c.old > 0 && !w.Job.PerNode()
	mustSettle := !w.passive && len(c.signature) > 0
	switch {
	case !w.enough(c), stillReplacing:
		return underway, nil
	case mustSettle && !w.steady.since(c.signature, settleTime):
		return underway, nil
	case c.old > 0:
		return w.judgeLeftBehind(ctx, c, underway)
	case w.Job.PerNode():
		return w.perNodeSuccess(ctx, c.ours)
	}
	return observation{state: Healthy}, nil
}

// judgeLeftBehind is for a system job that still has allocations of an older version.
// Before 1.11 Nomad leaves those on an ineligible node, and then has nothing more to do.
func (w *watcher) judgeLeftBehind(ctx context.Context, c census, underway observation) (observation, error) {
	evaluations, err := w.evaluations(ctx)
	if err != nil || slices.ContainsFunc(evaluations, func(e api.Evaluation) bool { return e.Status == api.EvalStatusPending }) {
		return underway, err
	}
	// The last batch may have been placed between the two reads.
	again, err := w.takeCensus(ctx)
	moved := again.old != c.old || again.ours != c.ours
	yetToRun := c.ours == 0 && w.Goal.Completion
	if err != nil || moved || yetToRun {
		return underway, err
	}
	return observation{state: Healthy,
		text: "Nomad has left allocations of an older version running, as it does on a node that is not eligible for scheduling (" +
			w.describe(c) + "). It replaces them once their node is eligible again."}, nil
}

func (w *watcher) enough(c census) bool {
	if w.Job.PerNode() {
		return c.starting == 0 && (!w.Goal.Completion || len(c.running) == 0)
	}
	for _, group := range w.Job.TaskGroups {
		have := c.complete[group.Name]
		if !w.Goal.Completion {
			have += c.running[group.Name]
		}
		if have < group.Count {
			return false
		}
	}
	return true
}

// holdsAPlace is true of a service's failed allocation, which Nomad keeps through an update that changes no task.
func (w *watcher) holdsAPlace(a api.AllocationListStub) bool {
	return w.Job.Type == api.JobTypeService && a.ClientStatus == api.AllocClientStatusFailed &&
		a.DesiredStatus == api.AllocDesiredStatusRun && a.NextAllocation == ""
}

// judgeFailed lets a batch job, or an earlier version, use the retries that its reschedule block gives it.
func (w *watcher) judgeFailed(ctx context.Context, c census) (observation, error) {
	if w.Job.Finite() || !c.failed {
		evaluations, err := w.evaluations(ctx)
		if err != nil {
			return observation{}, err
		}
		retrying := slices.ContainsFunc(evaluations, func(e api.Evaluation) bool {
			return e.Status == api.EvalStatusPending || e.Status == api.EvalStatusBlocked
		})
		if !retrying {
			// The replacement may have been placed between the two reads.
			c, err = w.takeCensus(ctx)
			if err != nil {
				return observation{}, err
			}
		}
		if retrying || !c.failed && !c.stuck {
			return observation{text: w.describe(c) + "; Nomad is deciding on a retry of a failed allocation", next: evaluationFeed}, nil
		}
	}
	text := "An allocation failed (" + w.describe(c) + ")."
	if !c.failed {
		text = "An allocation of an earlier version failed, and Nomad does not replace it for this change (" + w.describe(c) +
			"). Applying again does."
	}
	return observation{state: Failed, summary: "failed", text: text, explain: true}, nil
}

// perNodeSuccess adds what Nomad leaves out: it calls a system job that fits no node a success.
func (w *watcher) perNodeSuccess(ctx context.Context, allocations int) (observation, error) {
	evaluations, err := w.evaluations(ctx)
	if err != nil {
		return observation{}, err
	}
	unplaced := w.unplaced(evaluations)
	reasons := Unplaced(unplaced, w.Scrub)
	switch {
	case allocations == 0 && !w.Job.Counts().Any():
	case allocations == 0 && (w.Goal.Completion || w.MustRun):
		return observation{state: Failed, summary: "failed", text: "The job fits no node, so it has not run.", explain: true}, nil
	case allocations == 0:
		return observation{
			state: Healthy,
			text:  strings.TrimSpace("The job fits no node, so nothing runs. It starts on any node that comes to fit.\n\n" + reasons),
		}, nil
	case exhausted(unplaced) && w.Goal.Completion:
		return observation{text: "some nodes have no room for the job yet", next: allocationFeed}, nil
	case exhausted(unplaced):
		return observation{state: Healthy, text: "Some nodes have no room for the job.\n\n" + reasons}, nil
	}
	return observation{state: Healthy}, nil
}

func (w *watcher) describe(c census) string {
	var groups []string
	for _, group := range w.Job.TaskGroups {
		text := fmt.Sprintf("group %q: %d running", group.Name, c.running[group.Name])
		if w.Job.Finite() {
			text += fmt.Sprintf(", %d complete", c.complete[group.Name])
		}
		if !w.Job.PerNode() {
			text += fmt.Sprintf(", %d wanted", group.Count)
		}
		groups = append(groups, text)
	}
	if c.old > 0 {
		groups = append(groups, fmt.Sprintf("%d of an older version", c.old))
	}
	return strings.Join(groups, "; ")
}

func failed(a api.AllocationListStub) bool {
	return a.ClientStatus == api.AllocClientStatusFailed || ranTooLong(a)
}

// ranTooLong goes by the description, because Nomad calls an allocation that it has killed for this complete.
func ranTooLong(a api.AllocationListStub) bool {
	return strings.Contains(a.ClientDescription, "exceeded max_run_duration")
}

func ended(a api.AllocationListStub) bool {
	return slices.Contains([]string{api.AllocClientStatusComplete, api.AllocClientStatusFailed, api.AllocClientStatusLost}, a.ClientStatus)
}

func unhealthy(a api.AllocationListStub) bool {
	return a.DeploymentStatus != nil && a.DeploymentStatus.Healthy != nil && !*a.DeploymentStatus.Healthy
}

// restarting tells a task that waits out its restart delay from one that has yet to start, such as a poststop hook.
func restarting(a api.AllocationListStub) bool {
	for _, task := range a.TaskStates {
		if task.State == "pending" && task.Restarts > 0 {
			return true
		}
	}
	return false
}

func restarts(a api.AllocationListStub) (total uint64) {
	for _, task := range a.TaskStates {
		total += task.Restarts
	}
	return total
}

type steadiness struct {
	signature []string
	began     time.Time
}

func (s *steadiness) since(signature []string, duration time.Duration) bool {
	if !slices.Equal(signature, s.signature) {
		s.signature, s.began = signature, time.Now()
	}
	return time.Since(s.began) >= duration
}
