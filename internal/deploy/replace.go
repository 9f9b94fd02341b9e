package deploy

import (
	"context"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job"
)

// replace has Nomad check the new job before it purges the old one.
func (a *application) replace(ctx context.Context, decision Decision) (job.Outcome, error) {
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
	a.Carried = a.preserved(change.Carried)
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

// inherit takes the jobs that the delete of a replacement has released, and notes the counts that are lost if this register fails.
func (a *application) inherit(key job.Key) {
	var atRisk job.Counts
	a.live.Formers = a.Released.Take(key)
	for _, former := range a.live.Formers {
		if former.lost {
			atRisk = atRisk.AtLeast(former.Job.Counts())
		}
	}
	a.Carried = a.preserved(atRisk)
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
