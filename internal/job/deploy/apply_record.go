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
		private.SetHolder(a.holder)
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
	d.Ledger.Claim(private.KeepHolder(), Thing(prior.Key))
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
	continuesRestart := a.Prior != nil && a.Prior.Record.Restarted > 0 && a.Prior.Record.Run.Unfinished()
	switch {
	case a.restarts():
		remembered.Restarted, remembered.RestartIndex = registered.Attempt(), registered.JobModifyIndex
	case continuesRestart:
		remembered.Restarted, remembered.RestartIndex = registered.Attempt(), a.Prior.Record.RestartIndex
	}
	remembered.TakeAsApplied(registered, a.Preserve)
	return remembered
}

// noteDoubt records a register whose answer was lost. Once Nomad has collected the job, nothing else shows that it may have run.
func (a *application) noteDoubt(err error) {
	change := a.live.Change
	switch {
	case !a.RunOnce || !a.Wait || change == nil || !cluster.MayHaveLanded(err):
	case a.Prior != nil:
		a.Prior.Record.Run.InDoubt = change.Digest(nil)
	case !a.live.Target.Job.Runs():
		remembered := a.recordOf(change.AsSent())
		remembered.Applied, remembered.Run.Outcome = nil, record.Open
		a.Status = &Status{Live: change.AsSent(), Record: remembered, Drift: record.Drift{Unfinished: true}}
	}
}
