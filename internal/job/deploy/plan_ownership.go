package deploy

import (
	"context"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/rollout"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/ledger"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/phase"
)

// intents say to the ledger what the plan does to which job.
func (in Inputs) intents(plan Plan) []ledger.Entry {
	switch {
	case in.Prior == nil:
		return plan.takes()
	case in.needsNoRequest(), in.updates(plan.Key):
		return in.Prior.intents(ledger.Keeps)
	}
	return append(in.Prior.intents(intentOfStop(in.StopOld)), plan.takes()...)
}

// intents are that about the state's job, and the giving up of the old jobs that a rename has yet to stop.
func (p Prior) intents(intent ledger.Intent) []ledger.Entry {
	held := Thing(p.Key)
	regionIsLeftToAgent := p.Region == "" && !p.Record.Source.OwnRegion
	held.ByDefault = held.ByDefault || regionIsLeftToAgent
	intents := []ledger.Entry{{Thing: held, Intent: intent, Outlives: !p.Deregister}}
	if intent == ledger.Leaves {
		return intents
	}
	for _, leftover := range p.Record.Leftovers {
		intents = append(intents, ledger.Entry{Thing: Thing(leftover.Key), Intent: ledger.GivesUp})
	}
	return intents
}

func intentOfStop(stops bool) ledger.Intent {
	if stops {
		return ledger.GivesUp
	}
	return ledger.Leaves
}

// takes is empty while the job's name is unknown.
func (p Plan) takes() []ledger.Entry {
	if !p.Key.IsNamed() {
		return nil
	}
	thing := Thing(p.Key)
	if p.Preview != nil && p.Preview.Existing != nil {
		thing.Place = Thing(p.Preview.Existing.Key()).Place
	}
	// Without Nomad, the agent's region may be any.
	thing.Anywhere = p.Key.Region == "" && p.Preview == nil
	return []ledger.Entry{{Thing: thing, Intent: ledger.Takes}}
}

// AdmitCreate refuses a create, or a new ID, that finds a running job which may be someone else's.
func (d *Deployer) AdmitCreate(ctx context.Context, in Inputs, plan Plan) error {
	client := d.Cluster.ForPlan()
	existing, err := in.existing(ctx, client, plan)
	if existing == nil {
		return err
	}
	thing := Thing(existing.Key())
	if givenUp := d.Ledger.Notes.Has(givenUpNote(existing.Key())); givenUp || d.Ledger.Holds(thing) {
		hasFailed, err := neverRan(ctx, client, existing, givenUp)
		d.Ledger.Notes.Set(givenUpNote(existing.Key()), hasFailed)
		if hasFailed || err != nil {
			return err
		}
	}
	var differences []string
	if plan.Preview != nil {
		differences, err = plan.Preview.change.Differences(ctx, client, existing)
	}
	switch {
	case err != nil && !cluster.IsDenied(err):
		return err
	case d.AdoptExisting && len(differences) == 0:
		// The apply compares again.
		return nil
	}
	return d.Ledger.AdmitCreateOver(thing, existsAlready(plan.Key, in.Spec, differences))
}

// existing is a job that runs under the planned key, and that this resource has not held. Most often it is nil.
func (in Inputs) existing(ctx context.Context, client cluster.Client, plan Plan) (*stored.Job, error) {
	switch {
	case plan.Preview != nil:
		return plan.Preview.Existing, nil
	case !plan.Key.IsNamed(), in.regionIsUnknown(), in.updates(plan.Key), in.blind(), in.Phase == phase.Apply:
		return nil, nil
	}
	live, err := in.readAnother(ctx, client, plan.Key)
	if cluster.IsDenied(err) {
		// The token may be one that this very apply is about to give its rights.
		return nil, nil
	}
	return live, err
}

// neverRan reports whether no rollout of the job has succeeded, and nothing of it is healthy. A rollout that is still under way
// counts only if an apply of this state has given up on the job, since it may be someone else's that has just begun.
func neverRan(ctx context.Context, client cluster.Client, job *stored.Job, givenUp bool) (bool, error) {
	state, _, err := Settings{Goal: rollout.Goal{Canaries: rollout.CanariesLeave}}.watch(job).Check(ctx, client)
	if err != nil || state == rollout.Healthy || state == rollout.Underway && !givenUp {
		return false, err
	}
	wasStable, err := stored.WasEverStable(ctx, client, job.Key())
	if err != nil || wasStable {
		return false, err
	}
	hasHealthy, err := rollout.HasHealthy(ctx, client, job.Key())
	return err == nil && !hasHealthy, err
}

// DestroyIntents are those of the plan of a destroy. The stop of a job that never ran harms nobody.
func (d *Deployer) DestroyIntents(ctx context.Context, prior Prior) []ledger.Entry {
	harms := prior.Deregister && !prior.IsVacant()
	if harms && prior.Record.Run.Unfinished() && len(prior.Record.Leftovers) == 0 {
		// If Nomad does not say, the job may run.
		if live, _ := stored.Get(ctx, d.Cluster.ForPlan(), prior.Key); live != nil {
			hasFailed, _ := neverRan(ctx, d.Cluster.ForPlan(), live, true)
			harms = !hasFailed
		}
	}
	return prior.intents(intentOfStop(harms))
}
