package deploy

import (
	"context"
	"time"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/rollout"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
)

// stopMargin is what a destroy waits beyond the job's own delays.
const stopMargin = 5 * time.Minute

// stop gives the job as it was before. It spares one that another resource has claimed, and ignores one that was made anew.
// With justRead, that job is not read again.
func (c caller) stop(
	ctx context.Context, key stored.Key, createIndex uint64, justRead *stored.Job, s Settings,
) (before *stored.Job, spared bool, err error) {
	defer c.Ledger.Lock(Thing(key))()
	if c.Ledger.Spares(c.holder, Thing(key)) {
		return nil, true, nil
	}
	live := justRead
	if live == nil {
		live, err = stored.Get(ctx, c.Cluster.ForApply(), key)
	}
	if err != nil || live != nil && live.CreateIndex != createIndex {
		return nil, false, err
	}
	// A multiregion job may be wanted in another of its regions.
	everywhere := !c.Ledger.IsWantedElsewhere(Thing(key))
	err = c.remove(ctx, key, live, s, everywhere)
	if err == nil {
		c.Ledger.Gone(Thing(key))
		c.Ledger.Notes.Set(givenUpNote(key), false)
	}
	return live, false, err
}

// remove takes a nil live for a job that is gone, whose children may still run.
func (c caller) remove(ctx context.Context, key stored.Key, live *stored.Job, s Settings, everywhere bool) error {
	client := c.Cluster.ForApply()
	var stopped []*stored.Job
	if live != nil {
		if s.Purge {
			if err := c.awaitScheduler(ctx, key); err != nil {
				return err
			}
		}
		if err := stored.Stop(ctx, client, live, everywhere); err != nil {
			return err
		}
		stopped = append(stopped, live)
	}
	if s.StopChildren && (live == nil || live.Launches()) {
		children, err := c.stopChildren(ctx, key, s.Purge)
		if err != nil {
			return err
		}
		stopped = append(stopped, children...)
	}
	if len(stopped) == 0 {
		return nil
	}

	if s.Timeout == 0 {
		s.Timeout = stopMargin + stopped[0].TimeToStop()
	}
	ctx, cancel := context.WithTimeout(ctx, s.Timeout)
	defer cancel()
	for _, j := range stopped {
		if s.Wait {
			if err := rollout.AwaitStopped(ctx, client, j.Key()); err != nil {
				return err
			}
		}
		if s.Purge {
			if err := stored.Purge(ctx, client, j, everywhere); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c caller) awaitScheduler(ctx context.Context, key stored.Key) error {
	ctx, cancel := context.WithTimeout(ctx, stopMargin)
	defer cancel()
	return stored.AwaitScheduler(ctx, c.Cluster.ForApply(), key)
}

// stopChildren comes after the parent's stop, so that no more are launched.
func (c caller) stopChildren(ctx context.Context, parent stored.Key, evenEnded bool) ([]*stored.Job, error) {
	client := c.Cluster.ForApply()
	listed, err := stored.Children(ctx, client, parent)
	if err != nil {
		return nil, err
	}
	var stopped []*stored.Job
	for _, stub := range listed {
		if stub.Status == stored.StatusDead && !stub.Stop && !evenEnded {
			continue
		}
		child, err := stored.Get(ctx, client, stored.Key{ID: stub.ID, Namespace: parent.Namespace, Region: parent.Region})
		if err == nil && child != nil {
			stopped, err = append(stopped, child), stored.Stop(ctx, client, child, true)
		}
		if err != nil {
			return nil, err
		}
	}
	return stopped, nil
}
