package deploy

import (
	"context"
	"maps"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/holder"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/rollout"
)

// Claims carry a job's counts past a purge, to a create that follows it.
type Claims = holder.Claims[job.Counts]

// A Deployer applies and destroys the jobs of one provider configuration.
type Deployer struct {
	Cluster  *cluster.Cluster
	Claims   *Claims
	Progress func(string)
}

// A Result has a Status whenever the state must change, also beside an error.
type Result struct {
	Status  *Status
	Notices []*notice.Notice
}

// An application is one run of Apply.
type application struct {
	Deployer
	Request
	client cluster.Client
	change job.Change
	// old is the job that the state holds, and live the one under the new key. Most often they are the same.
	old, live *job.Job
	moves     bool
	record    Record
	Result
}

// Apply makes Nomad run the job.
func (d Deployer) Apply(ctx context.Context, request Request) (Result, error) {
	a := &application{Deployer: d, Request: request, client: d.Cluster.ForApply()}
	if request.Prior != nil {
		a.record = request.Prior.Record
	}
	outcome, err := a.register(ctx)
	if err != nil || outcome.Stored == nil {
		return a.Result, err
	}
	err = a.follow(ctx, outcome)
	if err != nil && a.Prior == nil && a.takesOver() {
		// A tainted job would be stopped by the next apply.
		a.Status = nil
	}
	return a.Result, err
}

func (a *application) takesOver() bool {
	return a.live != nil && !a.live.Stop && (a.Prior == nil || a.moves)
}

// register leaves the outcome empty if the job is to be left alone.
func (a *application) register(ctx context.Context) (outcome job.Outcome, err error) {
	// Claimed before all else: even if this fails, a delete of the same job must not follow.
	local, _ := a.Locate(a.Spec, nil, a.currentRegion())
	early := a.Claims.Lock(local.String())
	early.Take(local.Region)
	early.Unlock()

	if a.Prior != nil {
		if a.old, err = job.Get(ctx, a.client, a.Prior.Key); err != nil {
			return outcome, err
		}
		if a.Prior.Blind && a.sameInputs() && a.leaveAlone() {
			return outcome, nil
		}
	}
	if a.change, err = a.parse(ctx, a.client); err != nil {
		return outcome, err
	}

	claim := a.Claims.Lock(a.change.Key.String())
	defer claim.Unlock()
	a.moves, a.live = a.Prior != nil && a.Prior.Key != a.change.Key, a.old
	if a.Prior == nil || a.moves {
		if a.live, err = job.Get(ctx, a.client, a.change.Key); err != nil {
			return outcome, err
		}
		a.change.Carried = claim.Carried
	}
	if a.moves && a.old != nil && a.live != nil && a.old.Key() == a.live.Key() {
		a.moves = false
	}
	if outcome, err = a.store(ctx); err == nil && outcome.Stored != nil {
		claim.Settle(local.Region, outcome.Stored.Region)
	}
	return outcome, err
}

// sameInputs reports whether the plan would have been idle, had its refresh found nothing.
func (a *application) sameInputs() bool {
	calm := *a.Prior
	calm.Blind, calm.Drifted, calm.Finished = false, false, false
	return Request{a.Settings, a.Spec, &calm}.Idle()
}

// leaveAlone handles a blind plan with unchanged inputs, which showed no change to a job that exists.
func (a *application) leaveAlone() bool {
	if a.old == nil && !a.RunOnce && !a.record.Stopped {
		return false
	}
	if a.old != nil && a.record.Applied == nil {
		a.record.baseline(a.old)
	}
	a.record.see(a.old, a.Preserve)
	a.Status = &Status{Untouched: true, Live: a.old, Record: a.record, Drift: a.record.drift(a.old, a.Settings)}
	if len(a.Status.Drift) > 0 {
		a.Notices = append(a.Notices, notice.New("The job differs from what was last applied",
			"This plan was made without Nomad and could not show it, so %s was left as it is. The next plan will repair: %q.", a.Prior.Key, a.Status.Drift))
	}
	return true
}

func (a *application) store(ctx context.Context) (job.Outcome, error) {
	if a.moves && a.old != nil {
		// The job under the new name may be one that this same apply has just stopped, as when a list of IDs shifts.
		a.change.Carried = a.change.Carried.AtLeast(a.old.Counts())
		if err := a.admitUpdate(a.old, a.change.Counts(a.live)); err != nil {
			return job.Outcome{}, err
		}
	}
	if err := a.admit(a.live, a.change.Counts(a.live)); err != nil {
		return job.Outcome{}, err
	}
	if a.live == nil && a.Prior != nil && !a.moves && a.record.collected(a.Settings) && a.sameJob() {
		a.record.Source = SourceOf(a.Spec)
		a.leaveAlone()
		return job.Outcome{}, nil
	}
	if a.live != nil && a.live.Kind() != a.change.Job.Kind() {
		return a.replace(ctx)
	}

	outcome := job.Outcome{Stored: a.live, Live: a.live}
	var err error
	if !a.upToDate() {
		if outcome, err = a.change.Register(ctx, a.client, a.live, a.admit); err != nil {
			return outcome, err
		}
	}
	if a.live == nil || outcome.Stored.Version != a.live.Version {
		return outcome, nil
	}
	if a.change.Force, err = a.needsRetry(ctx); err != nil || !a.change.Force {
		return outcome, err
	}
	return a.change.Register(ctx, a.client, outcome.Live, a.admit)
}

func (a *application) sameJob() bool {
	dropsResources := a.Prior.Preserve.Resources && !a.Preserve.Resources
	return a.Prior.SameSource && !dropsResources || a.record.Submitted == a.change.Digest(a.live)
}

// upToDate spares a register that Nomad might turn into a version, as it does under another token.
func (a *application) upToDate() bool {
	return a.Prior != nil && !a.moves && a.live != nil && a.record.Applied != nil && a.sameJob() &&
		len(a.record.edits(a.live, job.Preserve{Counts: true, Resources: a.Preserve.Resources})) == 0 &&
		maps.Equal(a.change.Counts(a.live), a.live.Counts())
}

// needsRetry is asked when the job is as it should be. Nomad then starts nothing by itself.
func (a *application) needsRetry(ctx context.Context) (bool, error) {
	if a.RerunIfDead && a.live.Finished() {
		return true, nil
	}
	if !a.Wait {
		return false, nil
	}
	state, _, err := a.watch(a.live).Check(ctx, a.client)
	return state == rollout.Failed || state == rollout.Underway && a.record.Unfinished, err
}

// replace changes the job's kind, which Nomad allows only after a purge.
func (a *application) replace(ctx context.Context) (job.Outcome, error) {
	a.change.Carried = a.change.Counts(a.live)
	forecast, err := a.change.DryRun(ctx, a.client)
	if err == nil && len(forecast.Absent) > 0 {
		err = job.Invalid("the job needs " + forecast.Absent[0] + ", which does not exist")
	}
	if err != nil {
		return job.Outcome{}, err
	}
	purge := a.Settings
	purge.Purge, purge.Timeout = true, 0
	if err := a.remove(ctx, a.live.Key(), a.live, purge); err != nil {
		return job.Outcome{}, err
	}
	return a.change.Register(ctx, a.client, nil, func(live *job.Job, counts job.Counts) error { return admitTakeover(a.change, live, counts) })
}
