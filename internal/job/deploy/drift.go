package deploy

import (
	"encoding/json"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/diff"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
)

// driftOf is what an apply would have to put right. Live is nil if Nomad has no such job.
func driftOf(remembered *record.OfJob, live *stored.Job, settings Settings) (drift record.Drift) {
	settings = settings.For(remembered.Seen.Finite, remembered.Elsewhere)
	hasHadItsRun := settings.RunOnce && !remembered.Unfinished
	switch {
	case live == nil:
		drift.Missing = !hasHadItsRun && !remembered.Stopped
	case hasHadItsRun && live.Stop:
		// A repair would run it again.
	default:
		drift = remembered.DriftIn(live, settings.Preserve)
		drift.RevertedTo, drift.RestartUndone = remembered.RevertedTo, remembered.UndoesRestart(live)
		drift.ToRerun = settings.RerunIfDead && live.Finished()
	}
	drift.Unfinished = remembered.Unfinished
	for _, leftover := range remembered.Leftovers {
		drift.Leftovers = append(drift.Leftovers, leftover.Key)
	}
	return drift
}

// see notes the live job, which is nil if Nomad has none.
func (a Arguments) see(remembered *record.OfJob, live *stored.Job) {
	remembered.See(live, a.Preserve)
	values := diff.Visibility{Level: diff.PublicValues}.Choosing(a.ShownFields)
	remembered.Live = json.RawMessage(diff.NoteLive(live, remembered.Edits, values, remembered.Source.Secret))
}
