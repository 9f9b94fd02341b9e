package rollout

import (
	"context"
	"fmt"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job"
)

// look reads the evaluations first: once they are done, a deployment is either there or not coming.
func (w *watcher) look(ctx context.Context) (verdict, error) {
	if w.Job.Launches() || w.Job.Stop {
		return verdict{state: Healthy}, nil
	}
	if !w.evaluated || w.MakeRoom != nil {
		evaluations, err := w.evaluations(ctx)
		if err != nil {
			return verdict{}, err
		}
		w.evaluated = w.evaluated || !job.Scheduling(evaluations)
		if w.MakeRoom != nil && exhausted(w.unplaced(evaluations)) {
			if err := w.MakeRoom(ctx); err != nil {
				return verdict{}, err
			}
			w.MakeRoom = nil
		}
	}
	if !w.Job.Finite() {
		deployment, err := w.ownDeployment(ctx)
		if err != nil {
			return verdict{}, err
		}
		if deployment != nil {
			w.deployment = deployment
			return w.judgeDeployment(ctx)
		}
	}
	if !w.evaluated {
		return verdict{text: "the scheduler has not looked at the job yet", next: evaluationFeed}, nil
	}
	return w.judgeAllocations(ctx)
}

// overtaken gives a verdict if the job has moved on from the version that is watched.
func (w *watcher) overtaken(ctx context.Context) (v verdict, moved bool, err error) {
	live, err := job.Get(ctx, w.client, w.Job.Key())
	switch {
	case err != nil:
		return verdict{}, false, err
	case live == nil || live.CreateIndex != w.Job.CreateIndex:
		return verdict{state: Failed, summary: "was cut short", text: "Someone else purged the job."}, true, nil
	case live.Stop:
		return verdict{state: Failed, summary: "was cut short", text: "Someone else stopped the job."}, true, nil
	case live.Version == w.Job.Version:
		return verdict{}, false, nil
	case !job.SameButForCounts(live, w.Job):
		text := fmt.Sprintf("Someone else registered version %d while version %d was rolling out.", live.Version, w.Job.Version)
		return verdict{state: Failed, summary: "was superseded", text: text}, true, nil
	}
	w.Job, w.evaluated = live, false
	return verdict{text: fmt.Sprintf("the job was scaled, and is now at version %d", live.Version)}, true, nil
}
