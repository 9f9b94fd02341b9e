package deploy

import (
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/phase"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
)

// SecretsArgument is the write-only argument of which a job's private state keeps a digest.
const SecretsArgument = "vars_wo"

// save writes the private state, whatever has come of the apply.
func (a *application) save(private record.Private) {
	switch {
	case a.Status != nil:
		private.SetHolder(a.nextHolder)
		private.SetJob(a.Status.Record)
		if !a.Status.Untouched || !a.leavesSource() {
			private.SetAppliedReading(a.readingToKeep(a.Spec))
		}
		private.SetSight(phase.Sighted)
		if !a.Status.Untouched {
			private.SetWriteOnly(SecretsArgument, a.secretsDigest())
		}
	case a.Prior != nil:
		remembered := a.Prior.Record
		remembered.FilesSeen = nil
		// The secret may have reached Nomad, and the next refresh must not copy it back.
		remembered.Source.Secret = remembered.Source.Secret || a.Spec.Secret
		private.SetJob(remembered)
	}
}

func (a Arguments) secretsDigest() record.Digest {
	if a.SecretsToHash == "" {
		return record.Digest{}
	}
	return record.NewDigest(a.SecretsToHash)
}

// claimUnasked is all of an update that needs no request.
func (d *Deployer) claimUnasked(prior Prior, private record.Private) {
	holder := private.Holder()
	d.Ledger.Claim(holder, Thing(prior.Key))
	private.SetHolder(holder.Unmarked())
	prior.Record.FilesSeen = nil
	// The new arguments may change what is drift, and which live values the record may hold.
	prior.Record.Stale = prior.Record.Stale || prior.Drifted || prior.Record.Live != nil
	private.SetJob(prior.Record)
}

// recordOf is for a job that this apply has registered or adopted.
func (a *application) recordOf(registered *stored.Job) record.OfJob {
	change := a.live.Change
	remembered := record.OfJob{
		Submitted: change.Digest(registered), Parsed: change.Digest(nil), Source: sourceOf(a.Spec),
		Written: change.Job.Counts(), Resized: resized(*change), Stopped: change.Job.Stop,
		Leftovers: a.leftovers(registered.Key()), Overwritten: a.overwrittenKeys(registered),
	}
	continuesRestart := a.Prior != nil && a.Prior.Record.Restarted > 0 && a.Prior.Record.Unfinished
	switch {
	case a.restarts():
		remembered.Restarted, remembered.RestartIndex = registered.Attempt(), registered.JobModifyIndex
	case continuesRestart:
		remembered.Restarted, remembered.RestartIndex = registered.Attempt(), a.Prior.Record.RestartIndex
	}
	remembered.TakeAsApplied(registered, a.Preserve)
	return remembered
}

// noteDoubt lets the state know of a run that may have begun. Once Nomad has collected it, nothing else would.
func (a *application) noteDoubt(err error) {
	change := a.live.Change
	switch {
	case !a.RunOnce || !a.Wait || change == nil || !cluster.MayHaveLanded(err):
	case a.Prior != nil:
		a.Prior.Record.InDoubt = change.Digest(nil)
	case !a.live.Target.Job.Runs():
		remembered := a.recordOf(change.AsSent())
		remembered.Applied, remembered.Unfinished = nil, true
		a.Status = &Status{Live: change.AsSent(), Record: remembered, Drift: record.Drift{Unfinished: true}}
	}
}

// keepCountsAtRisk is for a create that fails after the old job has gone. It gives the error that says what becomes of its counts.
func (a *application) keepCountsAtRisk() error {
	if len(a.atRisk) == 0 {
		return nil
	}
	key, _ := a.localKey() // The failure may be just that.
	if a.live.Change != nil {
		key = a.live.Change.Key
	}
	// A resource in the state could not import the job that is in its way.
	if a.Status == nil && key.IsNamed() && !a.findsAnother(a.live) {
		a.Vacant = a.atRisk.StandIn(key)
	}
	return countsAtRisk(key, a.atRisk, a.Vacant != nil)
}

// lostKeys is the same for preserved keys, whose values no state may hold.
func (a *application) lostKeys() error {
	if a.gone == nil || a.live.Change == nil {
		return nil
	}
	return keysAtRisk(*a.live.Change, a.gone)
}
