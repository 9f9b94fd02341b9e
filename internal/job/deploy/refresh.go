package deploy

import (
	"cmp"
	"context"
	"maps"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/rollout"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
)

// A Status is a job after a refresh or an apply.
type Status struct {
	// Live is nil if Nomad has no such job.
	Live   *stored.Job
	Record record.OfJob
	Drift  record.Drift
	// Untouched means that an apply left the job as it was.
	Untouched bool
	// Rollout is set if one was looked at.
	Rollout *rollout.Ending
}

// RefreshLocally is the part of a refresh that needs no Nomad. It notes the files as they are at the plan, so that its apply
// can tell if they have changed since. It also fills in what the state of another provider or of an import lacks.
func (p *Prior) RefreshLocally(private record.Private) {
	p.Record.FilesSeen = nil
	if p.Record.Source.Known && len(p.Record.Source.Files) == 0 {
		p.Files = map[string]string{}
	} else if !p.Record.Source.Secret {
		p.refreshFiles(private)
	}
	p.Record = p.withFiniteness(p.Record)
	p.Record.Imported = p.Imported
}

func (p *Prior) refreshFiles(private record.Private) {
	jobspec, _ := p.load() // The plan reports one that does not load.
	if jobspec == nil {
		return
	}
	if !p.Record.Source.Known {
		p.Record.Source = sourceOf(jobspec)
	}
	if len(jobspec.Files) > 0 {
		p.Record.FilesSeen = jobspec.Files
	}
	p.filesChanged = !p.Record.Source.Matches(sourceOf(jobspec))
	if p.filesChanged {
		return
	}
	if p.Files == nil {
		p.Files = map[string]string{}
		maps.Copy(p.Files, jobspec.Files)
	}
	if !private.HasAppliedReading() {
		private.SetAppliedReading(p.readingToKeep(jobspec))
	}
}

// ProvedByList reports whether a stamp in Nomad's job list, if it is the record's, is proof enough that nothing has changed.
func (p *Prior) ProvedByList() bool {
	// An outside edit stays as long as the stamp does. Only a read can tell that other drift has gone.
	driftStays := p.Record.ChangedOutside && !p.Record.RestartUndone
	return p.Record.Settled() && (!p.Drifted || driftStays) && !p.RerunIfDead
}

// Refresh compares the live job with the record.
func Refresh(ctx context.Context, client cluster.Client, prior Prior) (status Status, err error) {
	live, index, err := stored.GetWithIndex(ctx, client, prior.Key)
	if err != nil {
		return Status{}, err
	}
	status = Status{Live: live, Record: prior.Record}
	remembered := &status.Record
	if live != nil {
		status.Rollout, err = refreshApplied(ctx, client, remembered, live, prior.Settings)
		if err != nil {
			return Status{}, err
		}
	}
	remembered.Leftovers, err = refreshLeftovers(ctx, client, remembered.Leftovers)
	if err != nil {
		return Status{}, err
	}
	prior.see(remembered, live)
	if err := checkRestart(ctx, client, remembered, prior.Key); err != nil {
		return Status{}, err
	}
	// Once found, a revert stays on record: scaling soon pushes the version out of Nomad's history.
	if len(remembered.Edits) > 0 && remembered.RevertedTo == nil {
		remembered.RevertedTo, err = remembered.Applied.RevertedTo(ctx, client, live)
		if err != nil {
			return Status{}, err
		}
	}
	if prior.OnceByDefault && remembered.Seen.Finite {
		noteCluster(ctx, client.In(prior.Key.Region), remembered, index, live == nil, false)
	} else {
		remembered.Run.Site = record.SameCluster
	}
	status.noteDrift(prior.Settings)
	return status, status.leaveSurges(ctx, client)
}

// refreshApplied brings what the record says of the last apply up to date. It looks at a rollout that was left unfinished.
func refreshApplied(
	ctx context.Context, client cluster.Client, remembered *record.OfJob, live *stored.Job, settings Settings,
) (*rollout.Ending, error) {
	if remembered.Applied == nil {
		remembered.TakeAsApplied(live, settings.Preserve)
	}
	if err := learnFields(ctx, client, remembered, live, settings.Preserve); err != nil {
		return nil, err
	}
	// Whatever differs under the same stamp is Nomad's own doing, as in an upgrade.
	if !remembered.IsUnchanged(live) && remembered.DiffersFrom(live) {
		return nil, nil
	}
	// This takes in the fields of a newer Nomad, so that a later edit of one shows.
	remembered.Applied = remembered.FingerprintOf(live, settings.Preserve)
	if !remembered.Run.Unfinished() {
		return nil, nil
	}
	state, ending, err := settings.watch(live).Check(ctx, client)
	if err != nil {
		return nil, err
	}
	switch state {
	case rollout.Healthy:
		remembered.Run.Outcome = record.SucceededLate
	case rollout.Failed:
		remembered.Run.Outcome = record.Failed
	case rollout.Underway:
	}
	return &ending, nil
}

// learnFields is for a job with values in fields that its fingerprint does not know, as after an upgrade of Nomad.
// The version that was last seen, as Nomad shows it now, tells a new default from an edit.
func learnFields(ctx context.Context, client cluster.Client, remembered *record.OfJob, live *stored.Job, preserve stored.Preserve) error {
	if remembered.Seen.Differs || remembered.Seen.Describes(live) || !remembered.Applied.Overlooks(live) {
		return nil
	}
	history, err := stored.HistorySince(ctx, client, live, remembered.Seen.Stamp)
	then, _ := remembered.Seen.Find(live, history)
	if then == nil {
		return err
	}
	// An upgrade may fill in the current job alone, so a default can first show in the scale that follows.
	for _, next := range history {
		if next.Version == then.Version+1 && next.Counts().Moves(then.Counts()) && !remembered.DiffersFrom(next) {
			then = next
		}
	}
	remembered.Applied = remembered.FingerprintOf(then, preserve)
	return nil
}

// refreshLeftovers drops those that are gone or were made anew.
func refreshLeftovers(ctx context.Context, client cluster.Client, leftovers []record.Leftover) (remaining []record.Leftover, err error) {
	for _, leftover := range leftovers {
		live, err := stored.Get(ctx, client, leftover.Key)
		if err != nil {
			return nil, err
		}
		if live != nil && cmp.Or(leftover.Seen.CreateIndex, live.CreateIndex) == live.CreateIndex {
			remaining = append(remaining, record.LeftoverOf(live))
		}
	}
	return remaining, nil
}

func (s Settings) watch(version *stored.Job) rollout.Watch {
	return rollout.Watch{Job: version, Goal: s.Goal, Scrub: func(string) string { return "" }}
}

// noteCluster takes the index of the read that has looked for the job. The keyring is read only where nothing else tells the cluster.
func noteCluster(ctx context.Context, client cluster.Client, remembered *record.OfJob, index uint64, missing, afterUnknownEndpoint bool) {
	signs := record.ClusterSigns{Index: index, Keys: client.KeyIDs(ctx)}
	if missing && len(remembered.Cluster.Keys) > 0 && !signs.SharesKey(remembered.Cluster) {
		signs.OldestKey = client.OldestKey(ctx)
	}
	remembered.NoteCluster(signs, missing, afterUnknownEndpoint)
}
