package deploy

import (
	"context"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job"
)

// replace has Nomad check the new job before it purges the old one.
func (a *application) replace(ctx context.Context, claim *claim, decision Decision) (job.Outcome, error) {
	change, client, old := *a.live.Change, a.Cluster.ForApply(), a.live.Target.Job
	change.Carried = decision.Carried
	change.Carried = change.Counts(old)
	forecast, err := change.DryRun(ctx, client)
	if err == nil && len(forecast.Absent) > 0 {
		err = job.Invalid("the job needs " + forecast.Absent[0] + ", which does not exist")
	}
	if err != nil {
		return job.Outcome{}, err
	}
	purge := a.Settings
	purge.Purge, purge.Timeout = true, 0
	a.Carried, claim.Carried.toPurge = a.preserved(change.Carried), false
	if err := a.remove(ctx, old.Key(), old, purge, true); err != nil {
		return job.Outcome{}, err
	}
	outcome, err := change.Register(ctx, client, nil, func(now *job.Job) error {
		if now.Runs() {
			return editedSince(now.Key(), []string{"job: registered"})
		}
		return nil
	})
	if err == nil {
		a.Notices = append(a.Notices, decision.Warnings...)
	}
	return outcome, err
}

// releasedCounts are the preserved counts that are lost if this register fails.
func (a *application) releasedCounts(done deeds) job.Counts {
	counts := done.purged
	for _, former := range done.released {
		if a.Prior == nil && former.lost {
			counts = counts.AtLeast(former.Job.Counts())
		}
	}
	return a.preserved(counts)
}

func (a *application) preserved(counts job.Counts) job.Counts {
	kept := job.Counts{}
	for group, count := range counts {
		if a.Preserve.Count(group) {
			kept[group] = count
		}
	}
	return kept
}

func (a *application) countsAtRisk() error {
	if len(a.Carried) == 0 {
		return nil
	}
	key, _ := a.Locate(a.Spec, nil, a.currentRegion())
	return countsAtRisk(key, a.Carried, a.Prior != nil)
}
