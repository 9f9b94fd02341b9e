package stored

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
)

// A proxy's cache may hide a new job for this long.
const newJobLag = 10 * time.Second

// scaleInFlight is how long a scale that has read the old job may take to write it back. A slow cluster is as slow with that
// as it was with our write. The upper bound is for a write that has waited out an outage.
func scaleInFlight(writeTook time.Duration) time.Duration {
	const least, most = 100 * time.Millisecond, 5 * time.Second
	return min(max(2*writeTook, least), most)
}

// outwaitScale makes the next read reach Nomad after such a scale. The way of the write's answer and of that read is part of the wait.
func outwaitScale(ctx context.Context, client cluster.Client, writeTook time.Duration) error {
	return cluster.Pause(ctx, scaleInFlight(writeTook)-client.Cluster().RoundTrip())
}

// A round is one attempt to register. Without Stored, Nomad did not take it.
type round struct {
	Registered
	undone     bool
	lostScales Counts
	// lostDeploy is a version with other preserved keys, which came between Nomad's check of the index and our write.
	lostDeploy *Job
}

// readBack is needed because a concurrent scale writes back its own copy of the job,
// so a 200 does not prove that ours is stored.
func (c Change) readBack(
	ctx context.Context, client cluster.Client, base *Job, counts Counts, index uint64, registerTook time.Duration,
) (round, error) {
	if base == nil {
		return round{Registered: c.readNew(ctx, client)}, nil
	}
	if err := outwaitScale(ctx, client, registerTook); err != nil {
		return round{}, err
	}
	live, err := Get(ctx, client, c.Key)
	switch {
	case err != nil:
		return round{}, fmt.Errorf("Nomad accepted %s, but it could not be read back: %w", c.Key, err)
	case live == nil || live.ModifyIndex < index:
		return round{Registered: Registered{Live: live}}, nil
	case live.CreateIndex == base.CreateIndex && live.Version <= base.Version+1:
		return round{Registered: Registered{Stored: live, Live: live}}, nil
	}
	history, err := versions(ctx, client, c.Key)
	if errors.Is(err, cluster.ErrNotFound) || err == nil && len(history) == 0 {
		return round{}, nil
	}
	if err != nil {
		return round{}, fmt.Errorf("Nomad accepted %s, but its versions could not be read back: %w", c.Key, err)
	}
	return c.judge(base, history, counts, index), nil
}

// judge finds our version among others' and looks at its neighbours.
func (c Change) judge(base *Job, history []*Job, counts Counts, index uint64) round {
	live := history[len(history)-1]
	complete := history[0].Version <= base.Version+1
	at := slices.IndexFunc(history, func(v *Job) bool { return v.JobModifyIndex == index && v.Version > base.Version })
	if at < 0 {
		at = slices.IndexFunc(history, func(v *Job) bool { return v.Version > base.Version && !c.Preserve.Same(v, base) })
	}
	if at < 0 {
		// Either the register changed nothing, or its version is no longer kept.
		return round{Registered: Registered{Stored: live, Live: live}, undone: !complete}
	}

	registered := history[at]
	result := round{Registered: Registered{Stored: registered, Live: live}, lostScales: Counts{}}
	result.undone = c.Preserve.Same(live, base) && !c.Preserve.Same(registered, base)
	if at > 0 && history[at-1].Version > base.Version && c.losesKeysOf(history[at-1], base, registered, live) {
		result.lostDeploy = history[at-1]
	}

	before, ours, now := base.Counts(), registered.Counts(), live.Counts()
	for _, group := range c.Job.TaskGroups {
		name := group.Name
		if old, existed := before[name]; existed && counts[name] != old && now[name] == old {
			result.undone = true
		}
		if at == 0 || !c.Preserve.Count(name) {
			continue
		}
		between, existed := history[at-1].Counts()[name]
		if existed && between != before[name] && group.bounded(between) != ours[name] && now[name] == ours[name] {
			result.lostScales[name] = between
		}
	}
	return result
}

// losesKeysOf reports whether the version between has changed preserved keys, and nobody has set them since ours.
func (c Change) losesKeysOf(between, base, ours, live *Job) bool {
	return !c.Preserve.sameKeys(between, base) && !c.Preserve.sameKeys(between, ours) && c.Preserve.sameKeys(live, ours)
}
