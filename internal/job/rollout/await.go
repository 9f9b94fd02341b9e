package rollout

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
)

const defaultPatience = 5 * time.Minute

// A Limit bounds a wait.
type Limit struct {
	Duration time.Duration
	// SinceProgress starts the time anew at each step towards success.
	SinceProgress bool
}

// LimitOf takes the user's time-out, which is for the whole wait, or 0 for none.
func LimitOf(timeout time.Duration) Limit {
	if timeout == 0 {
		return Limit{Duration: defaultPatience, SinceProgress: true}
	}
	return Limit{Duration: timeout}
}

func (l Limit) summary() string {
	if l.SinceProgress {
		return fmt.Sprintf("made no progress for %s", l.Duration)
	}
	return fmt.Sprintf("did not finish within %s", l.Duration)
}

// Await waits for the verdict. A rollout that fails, times out or is interrupted gives a *Failure.
func (w Watch) Await(ctx context.Context, nomad *cluster.Cluster, limit Limit) (Ending, error) {
	watcher := &watcher{Watch: w, client: nomad.Within(limit.Duration)}
	v, err := watcher.await(ctx, limit, watcher.look, func() string { return outlook(watcher.Job, watcher.deployment) })
	result := watcher.result()
	if err == nil && v.state != Healthy {
		return result, watcher.failure(ctx, nomad, v)
	}
	result.Caveat = v.text
	return result, err
}

// await looks until there is a verdict. One that is still Underway is a time-out or an interruption, and ends with what follows now.
func (w *watcher) await(ctx context.Context, limit Limit, look func(context.Context) (observation, error), sequel func() string) (observation, error) {
	last, pace := observation{text: "Nomad has not been heard from"}, cluster.NewBackOff()
	var trouble error
	for deadline, furthest := time.Now().Add(limit.Duration), 0; ctx.Err() == nil && time.Now().Before(deadline); {
		waiting, cancel := context.WithDeadline(ctx, deadline)
		v, err := look(waiting)
		cancel()
		switch {
		case cluster.IsDenied(err):
			return observation{}, err
		case err != nil:
			if !errors.Is(err, context.DeadlineExceeded) {
				trouble = err
			}
			_ = cluster.Pause(ctx, min(pace.NextBackOff(), time.Until(deadline)))
			continue
		case v.state != Underway:
			return v, nil
		case v.text != last.text:
			w.Progress(v.text)
		}
		if limit.SinceProgress && v.advance > furthest {
			deadline, furthest = time.Now().Add(limit.Duration), v.advance
		}
		pace.Reset()
		last, trouble, w.blockOn = v, nil, v.next
	}

	last.text, last.summary = "Last seen: "+last.text+".", "was interrupted"
	if ctx.Err() == nil {
		if last.summary, last.explain = limit.summary(), trouble == nil; trouble != nil {
			last.text += fmt.Sprintf(" Since then: %v.", trouble)
		}
	}
	last.text += " " + sequel()
	return last, nil
}

// outlook says what becomes of a rollout that is no longer waited for. The deployment may be nil.
func outlook(watched *stored.Job, d *api.Deployment) string {
	reverts := slices.ContainsFunc(watched.TaskGroups, func(group stored.Group) bool {
		if d != nil {
			return d.TaskGroups[group.Name] != nil && d.TaskGroups[group.Name].AutoRevert
		}
		return group.Update != nil && group.Update.AutoRevert && group.Update.MaxParallel > 0
	})
	switch {
	case watched.Finite():
		return "Nomad carries on with it, and reverts nothing."
	case reverts && watched.Version > 0:
		return "Nomad carries on with it, and may revert the job if the deployment fails, since auto_revert is set."
	}
	return "Nomad carries on with it, and will not revert the job."
}
