package deploy

import (
	"context"
	"time"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/rollout"
)

// stopMargin is what a destroy waits beyond the job's own delays.
const stopMargin = 5 * time.Minute

// Destroy stops the job, and any earlier identity of it that still runs.
func (d Deployer) Destroy(ctx context.Context, key job.Key, record Record, s Settings) ([]*notice.Notice, error) {
	var notices []*notice.Notice
	for _, key := range append(record.Leftovers, key) {
		spared, err := d.destroy(ctx, key, s)
		if err != nil {
			return notices, err
		}
		if spared {
			notices = append(notices, notice.New("The job was left running",
				"Another resource has registered %s in this same apply, so it was not stopped. To rename a resource, use a moved block.", key))
		}
	}
	return notices, nil
}

func (d Deployer) destroy(ctx context.Context, key job.Key, s Settings) (spared bool, err error) {
	claim := d.Claims.Lock(key.String())
	defer claim.Unlock()
	if claim.Taken(key.Region) {
		return true, nil
	}
	live, err := job.Get(ctx, d.Cluster.ForApply(), key)
	if err != nil {
		return false, err
	}
	if live != nil {
		claim.Carried = live.Counts()
	}
	return false, d.remove(ctx, key, live, s)
}

// remove takes a nil live for a job that is gone, whose children may still run.
func (d Deployer) remove(ctx context.Context, key job.Key, live *job.Job, s Settings) error {
	client := d.Cluster.ForApply()
	var stopped []*job.Job
	if live != nil {
		if s.Purge {
			if err := d.awaitScheduler(ctx, key); err != nil {
				return err
			}
		}
		if err := job.Stop(ctx, client, live); err != nil {
			return err
		}
		stopped = append(stopped, live)
	}
	if s.StopChildren && (live == nil || live.Launches()) {
		children, err := d.stopChildren(ctx, key, s.Purge)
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
			if err := job.Purge(ctx, client, j.Key()); err != nil {
				return err
			}
		}
	}
	return nil
}

func (d Deployer) awaitScheduler(ctx context.Context, key job.Key) error {
	ctx, cancel := context.WithTimeout(ctx, stopMargin)
	defer cancel()
	return job.AwaitScheduler(ctx, d.Cluster.ForApply(), key)
}

// stopChildren comes after the parent's stop, so that no more are launched.
func (d Deployer) stopChildren(ctx context.Context, parent job.Key, evenEnded bool) ([]*job.Job, error) {
	client := d.Cluster.ForApply()
	listed, err := job.Children(ctx, client, parent)
	if err != nil {
		return nil, err
	}
	var stopped []*job.Job
	for _, stub := range listed {
		if stub.Status == job.StatusDead && !stub.Stop && !evenEnded {
			continue
		}
		child, err := job.Get(ctx, client, job.Key{ID: stub.ID, Namespace: parent.Namespace, Region: parent.Region})
		if err == nil && child != nil {
			stopped, err = append(stopped, child), job.Stop(ctx, client, child)
		}
		if err != nil {
			return nil, err
		}
	}
	return stopped, nil
}
