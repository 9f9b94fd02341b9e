package drain

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/hashicorp/nomad/api"
	"golang.org/x/sync/errgroup"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
)

const parallelReads = 8

// A job is a service job as it was last read. Live is nil if the job is stopped or gone.
type job struct {
	live   *stored.Job
	spec   api.Job
	surges map[string]stored.Surge
	// deployment is that of the current version. It is empty if there is none.
	deployment api.Deployment
	readAt     jobSigns
}

// jobSigns are what the lists show of a job. Any change of the job that matters to a drain changes them.
type jobSigns struct {
	version, newest           uint64
	wanted, blocked, canaries int
}

func (w work) signsOf(key stored.Key) (signs jobSigns) {
	for _, a := range w.byJob[key] {
		signs.version, signs.newest = max(signs.version, a.JobVersion), max(signs.newest, a.CreateIndex)
		if a.DesiredStatus == api.AllocDesiredStatusRun {
			signs.wanted++
		}
		if a.DeploymentStatus.Canary {
			signs.canaries++
		}
		if w.blocked[a.group()] != nil {
			signs.blocked++
		}
	}
	return signs
}

func readJob(ctx context.Context, client cluster.Client, key stored.Key) (j job, err error) {
	live, err := stored.Get(ctx, client, key)
	if !live.Runs() {
		return j, err
	}
	j.live = live
	if j.spec, err = live.Typed(); err != nil {
		return j, err
	}
	if j.deployment, err = readDeployment(ctx, client, live); err != nil {
		return j, err
	}
	j.surges, err = live.Surges(ctx, client)
	return j, err
}

// A jobCache reads a job again only when the lists show a change. Its zero value is ready.
type jobCache struct {
	mu   sync.Mutex
	jobs map[stored.Key]job
}

func (c *jobCache) forget(key stored.Key) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.jobs, key)
}

// forgetAll is for the start of a drain, since the lists do not show that a deployment has been paused or has failed.
func (c *jobCache) forgetAll() {
	c.mu.Lock()
	defer c.mu.Unlock()
	clear(c.jobs)
}

// servicesOn gives the services that run on these nodes, or have been moved from them.
func (c *jobCache) servicesOn(ctx context.Context, client cluster.Client, now work, nodeIDs []string) (services, error) {
	groups, keys := map[taskGroup]bool{}, map[stored.Key]bool{}
	for _, a := range now.on(nodeIDs...) {
		if a.JobType == api.JobTypeService {
			groups[a.group()], keys[a.group().job()] = true, true
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.refresh(ctx, client, now, slices.Collect(maps.Keys(keys))); err != nil {
		return nil, err
	}
	found := services{}
	for group := range groups {
		found[group] = newService(group, c.jobs[group.job()], now)
	}
	return found, nil
}

func (c *jobCache) refresh(ctx context.Context, client cluster.Client, now work, keys []stored.Key) error {
	keys = slices.DeleteFunc(keys, func(key stored.Key) bool {
		cached, isCached := c.jobs[key]
		return isCached && cached.readAt == now.signsOf(key)
	})
	read := make([]job, len(keys))
	var reads errgroup.Group
	reads.SetLimit(parallelReads)
	for i, key := range keys {
		reads.Go(func() (err error) {
			read[i], err = readJob(ctx, client, key)
			read[i].readAt = now.signsOf(key)
			return err
		})
	}
	if err := reads.Wait(); err != nil {
		return err
	}
	if c.jobs == nil {
		c.jobs = map[stored.Key]job{}
	}
	for i, key := range keys {
		c.jobs[key] = read[i]
	}
	return nil
}
