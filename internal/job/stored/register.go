package stored

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"time"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
)

const (
	maxAttempts          = 40
	attemptsWithoutPause = 3
	longestPause         = 250 * time.Millisecond
)

const crashHint = ", as a volume_mount without a destination does"

// Registered is a register that has held.
type Registered struct {
	// Stored is the version that holds the change. Live is that or a later one.
	Stored, Live *Job
	Warnings     string
	// Unconfirmed means that Nomad accepted a new job but did not show it. Both jobs are then the parsed one.
	Unconfirmed bool
	// MayBeAnothers means that the job is an equal one, of which nothing shows whether this register has made it.
	MayBeAnothers bool
}

// IsNewVersionOf is false if Nomad has found the job identical to the one before, which may be nil.
func (r Registered) IsNewVersionOf(before *Job) bool {
	return before == nil || r.Stored.Version != before.Version
}

// Admit is asked before each attempt, with the job as it is then.
type Admit func(live *Job) error

// Register stores the change over live, which is nil for a new job, and goes again until it holds.
func (c Change) Register(ctx context.Context, client cluster.Client, live *Job, admit Admit) (Registered, error) {
	r := &registerAttempts{Change: c, client: client, admit: admit, last: round{Registered: Registered{Live: live}}}
	// The number of attempts ends it, since each may wait out an outage.
	pace := cluster.NewPace(cluster.NoLimit)
	pace.MaxInterval = longestPause
	err := cluster.PollAt(ctx, pace, func() (bool, error) {
		held, err := r.try(ctx)
		if r.attempts < attemptsWithoutPause {
			pace.Hurry()
		}
		return held, err
	})
	if err != nil {
		return Registered{}, err
	}
	return r.last.Registered, nil
}

// registerAttempts are those of one Register.
type registerAttempts struct {
	Change
	client   cluster.Client
	admit    Admit
	attempts int
	last     round
	// ours is a version that holds the change, but has overwritten the scales in restore, or the keys of lostDeploy.
	ours, lostDeploy *Job
	restore          Counts
}

func (r *registerAttempts) try(ctx context.Context) (held bool, err error) {
	if r.attempts == maxAttempts {
		return false, fmt.Errorf("%s was changed by someone else during each of %d attempts to update it; apply again when it is quieter",
			r.Key, maxAttempts)
	}
	live := r.last.Live
	if r.attempts >= attemptsWithoutPause {
		// What was read before the pause is stale by now.
		live, err = Get(ctx, r.client, r.Key)
		if err != nil {
			return false, err
		}
	}
	r.attempts++

	change := r.Change
	if r.changeIsStored(live) {
		change.Force = false
		if r.Preserve.sameKeys(live, r.ours) {
			change.overwritten = r.lostDeploy
		}
	} else if err := r.admit(live); err != nil {
		return false, err
	}
	r.last, err = change.attemptOver(ctx, r.client, live, change.countsRestoring(live, r.ours, r.restore))
	switch {
	case err != nil, r.last.Stored == nil:
	case r.last.undone && r.changeIsStored(r.last.Live):
		now := r.last.Live
		return !r.countsRestoring(now, r.ours, r.restore).Moves(now.Counts()), nil
	case r.last.undone:
		r.ours, r.restore, r.lostDeploy = nil, nil, nil
	case len(r.last.lostScales) > 0 || r.last.lostDeploy != nil:
		r.ours, r.restore, r.lostDeploy = r.last.Stored, r.last.lostScales, r.last.lostDeploy
	default:
		return true, nil
	}
	return false, err
}

// changeIsStored means that an earlier attempt has stored the change, and that the job still has it.
func (r *registerAttempts) changeIsStored(live *Job) bool {
	return r.ours != nil && r.Preserve.Same(live, r.ours)
}

// countsRestoring puts back scales that our own version overwrote, unless a newer scale has come since.
func (c Change) countsRestoring(live, ours *Job, restore Counts) Counts {
	running := c.running(live)
	for name, count := range restore {
		if running[name] == ours.Counts()[name] {
			running[name] = count
		}
	}
	return c.Job.CountsOver(running, c.Preserve)
}

func (c Change) attemptOver(ctx context.Context, client cluster.Client, base *Job, counts Counts) (round, error) {
	sent := time.Now()
	reply, err := c.send(ctx, client, base, counts)
	took := time.Since(sent)
	if ctx.Err() != nil && cluster.MayHaveLanded(err) {
		return c.lookAfterInterrupt(ctx, client, base, counts, err)
	}
	if err != nil && !errors.Is(err, cluster.ErrConflict) {
		return round{}, c.Over(base).refusal(err)
	}
	if reply == nil {
		// The job has moved, perhaps by our own request, whose answer was lost.
		live, err := Get(ctx, client, c.Key)
		if err != nil {
			return round{}, err
		}
		if landed, err := c.landedIn(ctx, client, base, live, counts); !landed {
			return round{Registered: Registered{Live: live}}, err
		}
		reply = &api.JobRegisterResponse{}
	}
	result, err := c.readBack(ctx, client, base, counts, reply.JobModifyIndex, took)
	result.Warnings = c.Over(base).scrubbed(reply.Warnings)
	return result, cluster.Unsettled(err)
}

// lookAfterInterrupt lets a job that Nomad has taken reach the state.
func (c Change) lookAfterInterrupt(
	interrupted context.Context, client cluster.Client, base *Job, counts Counts, cause error,
) (round, error) {
	ctx, cancel := cluster.Aftermath(interrupted)
	defer cancel()
	live, _ := Get(ctx, client, c.Key)
	if live.index() != base.index() {
		if landed, _ := c.landedIn(ctx, client, base, live, counts); landed {
			return round{Registered: Registered{Stored: live, Live: live}}, nil
		}
	}
	return round{}, c.interrupted(cause)
}

func (c Change) interrupted(cause error) error {
	return fmt.Errorf("the register of %s was interrupted: %w", c.Key, cause)
}

// send returns no reply if the answer was lost and the job has moved.
func (c Change) send(ctx context.Context, client cluster.Client, base *Job, counts Counts) (*api.JobRegisterResponse, error) {
	body := c.body(base, counts)
	return cluster.Call[*api.JobRegisterResponse](ctx, client, cluster.Request{
		Method: http.MethodPut, Path: "/v1/jobs", Namespace: c.Key.Namespace, Region: c.Key.Region, Needs: c.capabilities(),
		Body: struct {
			Job                                          jsonObject
			Submission                                   Submission
			EnforceIndex, PreserveCounts, PolicyOverride bool
			JobModifyIndex                               uint64
		}{
			Job: body, Submission: c.submission(body), PolicyOverride: c.PolicyOverride,
			// Each region of a multiregion job has indexes and counts of its own.
			EnforceIndex: !c.Job.IsMultiregion(), JobModifyIndex: base.index(),
			// From 1.11 on, this closes the gap in which a scale could be overwritten.
			PreserveCounts: base != nil && !counts.Moves(base.Counts()) && !c.Job.IsMultiregion(),
		},
		CrashHint: crashHint,
		Repeat: cluster.AfterLooking(func(ctx context.Context) (bool, error) {
			live, err := Get(ctx, client, c.Key)
			return err == nil && live.index() != base.index(), err
		}),
	})
}

func (c Change) capabilities() string {
	needs := "submit-job"
	for _, group := range c.Job.TaskGroups {
		if len(group.Volumes) > 0 {
			needs = "submit-job, and the right to mount the job's volumes (csi-mount-volume, or a host_volume rule),"
		}
	}
	if c.PolicyOverride {
		needs += " and sentinel-override"
	}
	return needs
}

func (j *Job) index() uint64 {
	if j == nil {
		return 0
	}
	return j.JobModifyIndex
}

func (c Change) landedIn(ctx context.Context, client cluster.Client, base, live *Job, counts Counts) (bool, error) {
	switch {
	case live == nil, c.Force && base != nil && live.Meta[RetryKey] != c.attempt(base):
		return false, nil
	case c.overwritten != nil:
		return c.Preserve.sameKeys(live, c.overwritten), nil
	case c.Preserve.Same(base, live) && (!counts.Moves(base.Counts()) || !maps.Equal(counts, live.Counts())):
		return false, nil
	}
	return c.resembles(ctx, client, live)
}
