// Package rollout waits for a version of a job to run, and explains why it did not. Its Operator restarts, promotes and launches jobs.
package rollout

import (
	"context"
	"fmt"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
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
	Job  *stored.Job
	Goal Goal
	// Preserve says which keys someone else may deploy meanwhile. The watch then goes on with that version, as after a scale.
	Preserve stored.Preserve
	// Scrub takes the job's values out of Nomad's words.
	Scrub    func(string) string
	Progress func(string)
	Output   Output
	// MakeRoom, if set, is called each time that the scheduler lacks the resources for the job. It reports whether it freed any.
	MakeRoom func(ctx context.Context, unplaced map[string]*api.AllocationMetric) (bool, error)
	// MustRun fails a system job that fits no node, which is otherwise a success.
	MustRun bool
	// Promotion, if set, promotes canaries whatever the goal says.
	Promotion *Promotion
}

// An Ending describes a rollout, also one that failed.
type Ending struct {
	DeploymentID, DeploymentStatus string
	// Caveat is something to know about a success.
	Caveat string
	// AwaitsPromotion means that nothing else holds the deployment up.
	AwaitsPromotion bool
	// Promoted means that this watch has promoted canaries.
	Promoted bool
}

// A Failure is a rollout that did not succeed.
type Failure struct {
	// Summary completes "The rollout …".
	Summary, Detail string
	// Final means that the version itself has failed. Otherwise only the wait has ended, and the job may yet succeed.
	Final bool
}

func (f *Failure) Error() string { return "the rollout " + f.Summary + ": " + f.Detail }

// Notice names what has failed, such as the "rollout" of the job with this ID.
func (f *Failure) Notice(what, id string) *notice.Notice {
	return notice.New(fmt.Sprintf("The %s of job %q %s", what, id, f.Summary), "%s", f.Detail)
}

// A State is how a rollout stands.
type State int

// The states of a rollout.
const (
	Underway State = iota
	Healthy
	Failed
)

// An observation is the result of one look. An Underway one names the feed to wait on.
type observation struct {
	state   State
	summary string
	// text is the last state seen, the cause of a failure, or a success's caveat.
	text string
	next feed
	// advance rises with each step towards success. A retry of what has failed is none.
	advance int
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
	promoted   bool
	// culprits, if set, are the IDs of the allocations that a failure is about.
	culprits []string
}

// Check takes one look.
func (w Watch) Check(ctx context.Context, client cluster.Client) (State, Ending, error) {
	watcher := &watcher{Watch: w, client: client, passive: true}
	v, err := watcher.look(ctx)
	return v.state, watcher.result(), err
}

func (w *watcher) result() Ending {
	if w.deployment == nil {
		return Ending{}
	}
	return Ending{
		DeploymentID: w.deployment.ID, DeploymentStatus: w.deployment.Status, AwaitsPromotion: awaitsPromotion(w.deployment),
		Promoted: w.promoted,
	}
}
