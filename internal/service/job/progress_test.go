package job_test

import (
	"errors"
	"testing"
	"time"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/rollout"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
)

// The default limit is five minutes, so this calls the wait itself with a shorter one.
func TestAccRollout_LimitCountsFromTheLastProgress(t *testing.T) {
	p := acctest.NewProject(t, acctest.Worker, acctest.WatchedJob)
	p.Edit("detach = false", "")
	p.Edit("count = 1", "count = 4")
	p.Edit(`min_healthy_time = "1s"`, `health_check = "manual"`)
	p.Apply()
	p.Until("all run", func() bool { return len(p.Running()) == 4 })
	nomad, err := cluster.New(cluster.Config{Address: p.Nomad.Address})
	acctest.Check(t, err)
	live, err := stored.Get(t.Context(), nomad.ForPlan(), stored.Key{ID: p.ID, Namespace: "default"})
	acctest.Check(t, err)

	// Three of the four turn healthy, over longer than the limit.
	const limit = 5 * time.Second
	remaining := p.Running()[:3]
	watch := rollout.Watch{Job: live, Scrub: func(text string) string { return text }, Progress: func(string) {
		if len(remaining) > 0 {
			time.Sleep(limit * 2 / 5)
			acctest.Answer(p.Nomad.API.Deployments().SetAllocHealth(deployment(p).ID, remaining[:1], nil, nil))(t)
			remaining = remaining[1:]
		}
	}}
	_, err = watch.Await(t.Context(), nomad, rollout.Limit{Duration: limit, SinceProgress: true})
	failure, failed := errors.AsType[*rollout.Failure](err)
	acctest.Equal(t, "whether the wait failed", failed, true)
	acctest.NewOutput(t, failure.Error()).Has("made no progress for 5s", "3 of 4 healthy", "Nomad carries on")
}
