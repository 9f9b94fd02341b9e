package deploy

import (
	"cmp"
	"context"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/rollout"
)

// A Status is a job after a refresh or an apply.
type Status struct {
	// Live is nil if Nomad has no such job.
	Live   *job.Job
	Record Record
	Drift  []string
	// Untouched means that an apply left the job as it was.
	Untouched bool
	// Rollout is set if one was looked at.
	Rollout *rollout.Result
}

// Refresh compares the live job with the record.
func Refresh(ctx context.Context, client cluster.Client, key job.Key, record Record, s Settings) (Status, error) {
	live, index, err := job.GetWithIndex(ctx, client, key)
	if err != nil {
		return Status{}, err
	}
	status := Status{Live: live}
	if live != nil {
		if record.Applied == nil {
			record.baseline(live)
		}
		if err := record.learnFields(ctx, client, live); err != nil {
			return Status{}, err
		}
		// Whatever differs under the same stamp is Nomad's own doing, as in an upgrade.
		unedited := live.Stamp() == record.Seen.Stamp && !record.Seen.Differs || !record.differs(live)
		if unedited {
			// This takes in the fields of a newer Nomad, so that a later edit of one shows.
			record.Applied = record.fingerprint(live)
		}
		if unedited && record.Unfinished {
			state, result, err := s.watch(live).Check(ctx, client)
			if err != nil {
				return Status{}, err
			}
			record.Unfinished, record.Unwatched, status.Rollout = state != rollout.Healthy, state == rollout.Healthy, &result
			record.Failed = record.Unfinished && (record.Failed || state == rollout.Failed)
		}
	}
	if record.Leftovers, err = refreshLeftovers(ctx, client, record.Leftovers); err != nil {
		return Status{}, err
	}
	// Once found, a revert stays on record: scaling soon pushes the version out of Nomad's history.
	if record.see(live, s.Preserve); len(record.Edits) > 0 && record.RevertedTo == nil {
		if record.RevertedTo, err = record.Applied.RevertedTo(ctx, client, live); err != nil {
			return Status{}, err
		}
	}
	if s.OnceByDefault && record.Seen.Finite {
		record.locate(landmarksOf(ctx, client, key.Region, index), live == nil, false)
	} else {
		record.Elsewhere = false
	}
	status.Record, status.Drift = record, record.drift(live, s)
	return status, nil
}

// learnFields is for a job with values in fields that its fingerprint does not know, as after an upgrade of Nomad.
// The version that was last seen, as Nomad shows it now, tells a new default from an edit.
func (r *Record) learnFields(ctx context.Context, client cluster.Client, live *job.Job) error {
	if r.Seen.Differs || r.Seen.Describes(live) || !r.Applied.Overlooks(live) {
		return nil
	}
	history, err := job.HistorySince(ctx, client, live, r.Seen.Stamp)
	then, _ := r.Seen.Find(live, history)
	if then == nil {
		return err
	}
	// An upgrade may fill in the current job alone, so a default can first show in the scale that follows.
	for _, next := range history {
		if next.Version == then.Version+1 && next.Counts().Moves(then.Counts()) && !r.differs(next) {
			then = next
		}
	}
	r.Applied = r.fingerprint(then)
	return nil
}

// refreshLeftovers drops those that are gone or were made anew.
func refreshLeftovers(ctx context.Context, client cluster.Client, leftovers []Leftover) (remaining []Leftover, err error) {
	for _, leftover := range leftovers {
		live, err := job.Get(ctx, client, leftover.Key)
		if err != nil {
			return nil, err
		}
		if live != nil && cmp.Or(leftover.Seen.CreateIndex, live.CreateIndex) == live.CreateIndex {
			remaining = append(remaining, leftoverOf(live))
		}
	}
	return remaining, nil
}

// Settled reports whether a job with the same stamp needs no closer look.
func (r *Record) Settled(rerunIfDead bool) bool {
	return r.Applied != nil && !r.Seen.Missing && !r.Stale && !r.Imported && !r.Unfinished && len(r.Leftovers) == 0 && !rerunIfDead
}

func (s Settings) watch(version *job.Job) rollout.Watch {
	return rollout.Watch{Job: version, Goal: s.Goal, Scrub: func(string) string { return "" }}
}
