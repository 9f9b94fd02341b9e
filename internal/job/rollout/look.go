package rollout

import (
	"context"
	"fmt"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
)

// look reads the evaluations first: once they are done, a deployment is either there or not coming.
func (w *watcher) look(ctx context.Context) (observation, error) {
	if w.Job.Launches() || w.Job.Stop {
		return observation{state: Healthy}, nil
	}
	if !w.evaluated || w.MakeRoom != nil {
		evaluations, err := w.evaluations(ctx)
		if err != nil {
			return observation{}, err
		}
		w.evaluated = w.evaluated || !stored.Scheduling(evaluations)
		if made, err := w.makeRoom(ctx, evaluations); made || err != nil {
			return observation{text: "the old job was stopped to make room"}, err
		}
	}
	if !w.Job.Finite() {
		deployment, err := w.ownDeployment(ctx)
		if err != nil {
			return observation{}, err
		}
		if deployment != nil {
			w.deployment = deployment
			return w.judgeDeployment(ctx)
		}
	}
	if !w.evaluated {
		return observation{text: "the scheduler has not looked at the job yet", next: evaluationFeed}, nil
	}
	if w.Promotion != nil && !w.Promotion.Wait {
		return observation{state: Healthy}, nil
	}
	return w.judgeAllocations(ctx)
}

func (w *watcher) makeRoom(ctx context.Context, evaluations []api.Evaluation) (made bool, err error) {
	latest := w.latest(evaluations)
	if w.MakeRoom == nil || latest.ModifyIndex == w.triedRoom || !exhausted(latest.FailedTGAllocs) {
		return false, nil
	}
	made, err = w.MakeRoom(ctx, latest.FailedTGAllocs)
	if err == nil {
		w.triedRoom, w.MustRun = latest.ModifyIndex, w.MustRun && !made
	}
	return made, err
}

// overtaken gives a verdict if the job has moved on from the version that is watched.
func (w *watcher) overtaken(ctx context.Context) (v observation, moved bool, err error) {
	live, err := stored.Get(ctx, w.client, w.Job.Key())
	switch {
	case err != nil:
		return observation{}, false, err
	case live == nil || live.CreateIndex != w.Job.CreateIndex:
		return observation{state: Failed, overtaken: true, summary: "was cut short", text: "Someone else purged the job."}, true, nil
	case live.Stop:
		return observation{state: Failed, overtaken: true, summary: "was cut short", text: "Someone else stopped the job."}, true, nil
	case live.Version == w.Job.Version:
		return observation{}, false, nil
	case !w.Preserve.Same(live, w.Job):
		text := fmt.Sprintf("Someone else registered version %d while version %d was rolling out.", live.Version, w.Job.Version)
		return observation{state: Failed, overtaken: true, summary: "was superseded", text: text}, true, nil
	}
	w.Job, w.evaluated = live, false
	return observation{text: fmt.Sprintf("someone has changed what the job preserves, and it is now at version %d", live.Version)}, true, nil
}
