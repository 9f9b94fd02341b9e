package deploy

import (
	"context"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/ledger"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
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
	if existing := p.Existing(); existing != nil {
		thing.Place = Thing(existing.Key()).Place
	}
	// Without Nomad, the agent's region may be any.
	thing.Anywhere = p.Key.Region == "" && p.Preview == nil
	return []ledger.Entry{{Thing: thing, Intent: ledger.Takes}}
}

// Existing is a job that runs under the planned key, and that this resource has not held. Most often it is nil.
func (p Plan) Existing() *stored.Job {
	if p.Preview == nil {
		return nil
	}
	return p.Preview.Existing
}

// AdmitCreate refuses what the apply would: an existing job that differs. It leaves one that may be a tainted resource's own.
func (d *Deployer) AdmitCreate(ctx context.Context, plan Plan) error {
	existing := plan.Existing()
	if existing == nil || d.Ledger.MayBeTainted(Thing(existing.Key())) {
		return nil
	}
	differences, err := plan.Preview.change.Differences(ctx, d.Cluster.ForPlan(), existing)
	if len(differences) > 0 {
		return existsAlready(plan.Preview.change, differences)
	}
	return err
}

// DestroyIntents are those of the plan of a destroy.
func (p Prior) DestroyIntents() []ledger.Entry {
	return p.intents(intentOfStop(p.Deregister && !p.Vacant))
}

// NotePlannedDestroy lets the delete know a deposed copy: only that gets a plan call from the apply itself.
func (d *Deployer) NotePlannedDestroy(private record.Private) {
	d.plannedDestroys.Store(private.Holder().ID, true)
}

func (d *Deployer) isDeposed(private record.Private) bool {
	_, planned := d.plannedDestroys.Load(private.Holder().ID)
	return planned && d.Ledger.OnePlan
}
