package deploy

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/diff"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/rollout"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
)

// driftOf is what an apply would have to put right. Live is nil if Nomad has no such job.
func driftOf(remembered *record.OfJob, live *stored.Job, settings Settings) (drift record.Drift) {
	settings = settings.For(remembered.Seen.Finite, remembered.Run.Site)
	hasHadItsRun := settings.RunOnce && !remembered.Run.Unfinished()
	switch {
	case live == nil:
		clusterIsInDoubt := settings.OnceByDefault && remembered.Run.Site == record.UnknownCluster
		drift.Missing = (!hasHadItsRun || clusterIsInDoubt) && !remembered.Stopped
	case hasHadItsRun && live.Stop:
		// A repair would run it again.
	default:
		drift = remembered.DriftIn(live, settings.Preserve)
		drift.RevertedTo, drift.RestartUndone = remembered.RevertedTo, remembered.RestartUndone
		drift.ToRerun = settings.RerunIfDead && live.Finished()
	}
	drift.Unfinished = remembered.Run.Unfinished()
	for _, leftover := range remembered.Leftovers {
		drift.Leftovers = append(drift.Leftovers, leftover.Key)
	}
	return drift
}

func (s *Status) noteDrift(settings Settings) {
	s.Drift = driftOf(&s.Record, s.Live, settings)
	s.Record.ChangedOutside = s.Drift.IsOutsideEdit()
}

// see notes the live job, which is nil if Nomad has none.
func (a Arguments) see(remembered *record.OfJob, live *stored.Job) {
	remembered.See(live, a.Preserve)
	remembered.Live = a.noteLive(*remembered, live)
}

// noteLive keeps no values of the live job but those that a plan with these arguments may show.
func (a Arguments) noteLive(remembered record.OfJob, live *stored.Job) json.RawMessage {
	values := diff.Visibility{Level: diff.PublicValues}.Choosing(a.ShownFields)
	if a.Jobspec.ShowValues {
		values.Level = diff.AllValues
	}
	fields := slices.Clone(remembered.Edits)
	for _, key := range remembered.Owned {
		fields = append(fields, key.Changed())
	}
	return json.RawMessage(diff.NoteLive(live, fields, values, remembered.Source.Secret))
}

// checkRestart takes a restart for undone only if an allocation from before the restart still runs, unlike after a deploy by hand.
func checkRestart(ctx context.Context, client cluster.Client, remembered *record.OfJob, key stored.Key) error {
	if !remembered.RestartUndone {
		return nil
	}
	runs, err := rollout.RunsFromBefore(ctx, client, key, remembered.RestartIndex)
	remembered.RestartUndone = runs || err != nil
	return err
}

// leaveSurges leaves a count to the drain that has set it, while the group is not all healthy. A lower count could then stop
// the one allocation that serves.
func (s *Status) leaveSurges(ctx context.Context, client cluster.Client) error {
	if len(s.Drift.Scaled) == 0 {
		return nil
	}
	surges, err := s.Live.Surges(ctx, client)
	if len(surges) == 0 {
		return err
	}
	healthy, err := rollout.HealthyCounts(ctx, client, s.Live.Key())
	s.Drift.Scaled = slices.DeleteFunc(s.Drift.Scaled, func(group string) bool {
		_, isSurged := surges[group]
		isLeft := isSurged && healthy[group] < s.Live.Counts()[group]
		s.Record.Stale = s.Record.Stale || isLeft
		return isLeft
	})
	s.Record.ChangedOutside = s.Drift.IsOutsideEdit()
	return err
}
