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

const maxAttempts = 40

const crashHint = ", as a volume_mount without a destination does"

// An Registered is a register that has held.
type Registered struct {
	// Stored is the version that holds the change. Live is that or a later one.
	Stored, Live *Job
	Warnings     string
	// Unconfirmed means that Nomad accepted a new job but did not show it. Both jobs are then the parsed one.
	Unconfirmed bool
}

// Admit is asked before each attempt, with the job as it is then.
type Admit func(live *Job) error

// Register stores the change over live, which is nil for a new job, and goes again until it holds.
func (c Change) Register(ctx context.Context, client cluster.Client, live *Job, admit Admit) (Registered, error) {
	var ours *Job
	var restore Counts
	pace := cluster.NewBackOff()
	for attempt := range maxAttempts {
		if attempt > 2 {
			// Pause before the read, so that the read is fresh when it is used.
			if err := cluster.Pause(ctx, min(pace.NextBackOff(), 250*time.Millisecond)); err != nil {
				return Registered{}, err
			}
			var err error
			if live, err = Get(ctx, client, c.Key); err != nil {
				return Registered{}, err
			}
		}
		repairing := ours != nil && SameButForCounts(live, ours)
		change := c
		change.Force = c.Force && !repairing
		counts := change.countsRestoring(live, ours, restore)
		if !repairing {
			if err := admit(live); err != nil {
				return Registered{}, err
			}
		}

		round, err := change.attemptOver(ctx, client, live, counts)
		switch {
		case err != nil:
			return Registered{}, err
		case round.Stored == nil:
		case round.undone:
			ours, restore = nil, nil
		case len(round.lostScales) > 0:
			ours, restore = round.Stored, round.lostScales
		default:
			return round.Registered, nil
		}
		live = round.Live
	}
	return Registered{}, fmt.Errorf("%s was changed by someone else during each of %d attempts to update it; apply again when it is quieter", c.Key, maxAttempts)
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
	reply, err := c.send(ctx, client, base, counts)
	if ctx.Err() != nil && cluster.MayHaveLanded(err) {
		return c.lookAfterInterrupt(ctx, client, base, counts, err)
	}
	if err != nil && !errors.Is(err, cluster.ErrConflict) {
		return round{}, c.refusal(err)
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
	result, err := c.readBack(ctx, client, base, counts, reply.JobModifyIndex)
	if reply.Warnings != "" {
		result.Warnings = c.Scrubber().Scrub(reply.Warnings)
	}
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
	return round{}, fmt.Errorf("the register of %s was interrupted: %w", c.Key, cause)
}

// send returns no reply if the answer was lost and the job has moved.
func (c Change) send(ctx context.Context, client cluster.Client, base *Job, counts Counts) (*api.JobRegisterResponse, error) {
	return cluster.Call[*api.JobRegisterResponse](ctx, client, cluster.Request{
		Method: http.MethodPut, Path: "/v1/jobs", Namespace: c.Key.Namespace, Region: c.Key.Region, Needs: c.capabilities(),
		Body: struct {
			Job                                          jsonObject
			Submission                                   Submission
			EnforceIndex, PreserveCounts, PolicyOverride bool
			JobModifyIndex                               uint64
		}{
			Job: c.body(base, counts), Submission: sourceOf(c.Spec), PolicyOverride: c.PolicyOverride,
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
	case live == nil:
		return false, nil
	case SameButForCounts(base, live) && (!counts.Moves(base.Counts()) || !maps.Equal(counts, live.Counts())):
		return false, nil
	}
	return c.resembles(ctx, client, live)
}
