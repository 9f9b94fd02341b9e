package deploy

import (
	"context"
	"slices"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job"
)

// findFormers holds no other claim meanwhile, because two resources may swap their jobs.
func (a *application) findFormers(ctx context.Context) error {
	if a.Prior == nil {
		a.findReleased(ctx)
		return nil
	}
	formers := a.Prior.Record.leftovers(a.Prior.Blind)
	if !a.Prior.Key.Matches(a.live.Change.Key) {
		formers = append(formers, a.Prior.former(Found{}))
	}
	for _, former := range formers {
		if !former.Shared {
			a.Claims.AwaitTaken(ctx, former.Key.String(), former.Key.Region, claimQuiet)
		}
		former, err := a.findFormer(ctx, former)
		if err != nil {
			return err
		}
		a.live.Formers = append(a.live.Formers, former)
	}
	return nil
}

func (a *application) findReleased(ctx context.Context) {
	key := a.live.Change.Key
	claim := a.Claims.Lock(key.String())
	a.live.Formers = slices.Clone(claim.Carried.released)
	claim.Unlock()
	for i, former := range a.live.Formers {
		if !former.Key.Matches(key) {
			a.live.Formers[i].Claimed = a.Claims.AwaitTaken(ctx, former.Key.String(), former.Key.Region, claimQuiet)
		}
	}
}

func (a *application) findTarget(ctx context.Context, claim *claim) (err error) {
	key, client := a.live.Change.Key, a.Cluster.ForApply()
	var target *job.Job
	updates := a.Prior != nil && a.Prior.Key.Matches(key)
	if updates && len(claim.Carried.written)+len(claim.Carried.stopped) == 0 {
		target = a.live.Held.Job
	} else if target, err = job.Get(ctx, client, key); err != nil {
		return err
	}
	a.live.Target = claim.Carried.found(key, target)
	if updates && target != nil && target.Kind() != a.live.Change.Job.Kind() {
		a.live.Target.History, err = job.HistorySince(ctx, client, target, a.Prior.Record.Seen.Stamp)
	}
	return err
}

// find reads under the job's claim, so that it never sees another resource's write without that resource's note.
func (d Deployer) find(ctx context.Context, key job.Key) (found Found, claimed bool, err error) {
	claim := d.Claims.Lock(key.String())
	defer claim.Unlock()
	live, err := job.Get(ctx, d.Cluster.ForApply(), key)
	return claim.Carried.found(key, live), claim.Taken(key.Region), err
}

// findFormer fills in what is live.
func (d Deployer) findFormer(ctx context.Context, former Former) (_ Former, err error) {
	if former.Found, former.Claimed, err = d.find(ctx, former.Key); err == nil && !former.spared() {
		former.History, err = job.HistorySince(ctx, d.Cluster.ForApply(), former.Job, former.Seen.Stamp)
	}
	return former, err
}
