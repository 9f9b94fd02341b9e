// Package rollout waits for a version of a job to run, and explains why it did not.
package rollout

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job"
)

// What to do once the canaries are healthy.
const (
	CanariesWait    = "wait"
	CanariesPromote = "promote"
	CanariesLeave   = "leave"
)

// A Goal says when a rollout has succeeded.
type Goal struct {
	Canaries string
	// Completion asks that a finite job has ended well, not only started.
	Completion bool
}

// A Watch follows one version of a job.
type Watch struct {
	Job  *job.Job
	Goal Goal
	// Scrub takes the job's values out of Nomad's words.
	Scrub    func(string) string
	Progress func(string)
	// MakeRoom, if set, is called each time that the scheduler lacks the resources for the job. It reports whether it freed any.
	MakeRoom func(ctx context.Context, unplaced map[string]*api.AllocationMetric) (bool, error)
	// MustRun fails a system job that fits no node, which is otherwise a success.
	MustRun bool
}

// A Result describes a rollout, also one that failed.
type Result struct {
	DeploymentID, DeploymentStatus string
	// Caveat is something to know about a success.
	Caveat string
	// AwaitsPromotion means that nothing else holds the deployment up.
	AwaitsPromotion bool
}

// A Failure is a rollout that did not succeed.
type Failure struct {
	// Summary completes "The rollout …".
	Summary, Detail string
	// Final means that the version itself has failed. Otherwise only the wait has ended, and the job may yet succeed.
	Final bool
}

func (f *Failure) Error() string { return "the rollout " + f.Summary + ": " + f.Detail }

// A State is how a rollout stands.
type State int

// The states of a rollout.
const (
	Underway State = iota
	Healthy
	Failed
)

// A verdict is the result of one look. An Underway one names the feed to wait on.
type verdict struct {
	state   State
	summary string
	// text is the last state seen, the cause of a failure, or a success's caveat.
	text string
	next feed
	// explain asks for the allocations' and the scheduler's side of a failure.
	explain bool
	// overtaken is a failure by someone else's doing.
	overtaken bool
}

type watcher struct {
	Watch
	client cluster.Client
	// passive watchers take one look and change nothing.
	passive bool
	feeds

	evaluated bool
	// triedRoom is the evaluation that MakeRoom was last asked about.
	triedRoom  uint64
	deployment *api.Deployment
	steady     steadiness
}

// Check takes one look.
func (w Watch) Check(ctx context.Context, client cluster.Client) (State, Result, error) {
	watcher := &watcher{Watch: w, client: client, passive: true}
	v, err := watcher.look(ctx)
	return v.state, watcher.result(), err
}

// Await waits for the verdict. A rollout that fails, times out or is interrupted gives a *Failure.
func (w Watch) Await(ctx context.Context, nomad *cluster.Cluster, timeout time.Duration) (Result, error) {
	watcher := &watcher{Watch: w, client: nomad.Within(timeout)}
	waiting, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()

	last, pace := verdict{text: "Nomad has not been heard from"}, cluster.NewBackOff()
	var trouble error
	for waiting.Err() == nil {
		v, err := watcher.look(waiting)
		switch {
		case cluster.IsDenied(err):
			return watcher.result(), err
		case err != nil:
			if !errors.Is(err, context.DeadlineExceeded) {
				trouble = err
			}
			_ = cluster.Pause(waiting, pace.NextBackOff())
			continue
		case v.state == Healthy:
			result := watcher.result()
			result.Caveat = v.text
			return result, nil
		case v.state == Failed:
			return watcher.result(), watcher.failure(ctx, nomad, v)
		case v.text != last.text:
			w.Progress(v.text)
		}
		pace.Reset()
		last, trouble, watcher.blockOn = v, nil, v.next
	}

	last.text = "Last seen: " + last.text + "."
	if ctx.Err() != nil {
		return watcher.result(), &Failure{Summary: "was interrupted", Detail: "Nomad goes on with it. " + last.text}
	}
	if trouble != nil {
		last.text += fmt.Sprintf(" Since then: %v.", trouble)
	}
	last.summary, last.explain = fmt.Sprintf("did not finish within %s", timeout), trouble == nil
	return watcher.result(), watcher.failure(ctx, nomad, last)
}

func (w *watcher) result() Result {
	if w.deployment == nil {
		return Result{}
	}
	return Result{DeploymentID: w.deployment.ID, DeploymentStatus: w.deployment.Status, AwaitsPromotion: awaitsPromotion(w.deployment)}
}
