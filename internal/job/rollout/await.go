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
	logs := newLogReader(nomad, w)
	stopFollowing := logs.follow(ctx, w)
	v, err := watcher.await(ctx, limit, watcher.look, func() string { return outlook(watcher.Job, watcher.deployment) })
	stopFollowing()
	result := watcher.result()
	if err == nil && v.state != Healthy {
		return result, watcher.failure(ctx, logs, v)
	}
	result.Caveat = v.text
	return result, err
}

// await looks until there is a verdict. One that is still Underway is a time-out or an interruption, and ends with what follows now.
func (w *watcher) await(
	ctx context.Context, limit Limit, look func(context.Context) (observation, error), sequel func() string,
) (observation, error) {
	last, furthest := observation{text: "Nomad has not been heard from"}, 0
	var trouble error
	pace := cluster.NewPace(limit.Duration)
	err := cluster.PollAt(ctx, pace, func() (bool, error) {
		waiting, cancel := context.WithDeadline(ctx, pace.Deadline)
		defer cancel()
		if waiting.Err() != nil {
			return false, nil
		}
		seen, err := look(waiting)
		switch {
		case cluster.IsDenied(err):
			return true, err
		case errors.Is(err, context.DeadlineExceeded):
			return false, nil
		case err != nil:
			trouble = err
			return false, nil
		case seen.state == Underway && seen.text != last.text:
			w.Progress(seen.text)
		}
		if limit.SinceProgress && seen.advance > furthest {
			pace.Deadline, furthest = time.Now().Add(limit.Duration), seen.advance
		}
		// The next look is a blocking query, which does its own waiting.
		pace.Hurry()
		last, trouble, w.blockOn = seen, nil, seen.next
		return seen.state != Underway, nil
	})
	if err == nil || cluster.IsDenied(err) {
		return last, err
	}

	last.text, last.summary = "Last seen: "+last.text+".", "was interrupted"
	if ctx.Err() == nil {
		last.summary, last.explain = limit.summary(), trouble == nil
		if trouble != nil {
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
