package deploy

import (
	"cmp"
	"context"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/rollout"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
)

// A Status is a job after a refresh or an apply.
type Status struct {
	// Live is nil if Nomad has no such job.
	Live   *stored.Job
	Record Record
	Drift  []string
	// Untouched means that an apply left the job as it was.
	Untouched bool
	// Rollout is set if one was looked at.
	Rollout *rollout.Ending
}

// Refresh compares the live job with the record.
func Refresh(ctx context.Context, client cluster.Client, key stored.Key, remembered Record, s Settings) (Status, error) {
	live, index, err := stored.GetWithIndex(ctx, client, key)
	if err != nil {
		return Status{}, err
	}
	status := Status{Live: live}
	if live != nil {
		if remembered.Applied == nil {
			remembered.baseline(live)
		}
		if err := remembered.learnFields(ctx, client, live); err != nil {
			return Status{}, err
		}
		// Whatever differs under the same stamp is Nomad's own doing, as in an upgrade.
		unedited := live.Stamp() == remembered.Seen.Stamp && !remembered.Seen.Differs || !remembered.differs(live)
		if unedited {
			// This takes in the fields of a newer Nomad, so that a later edit of one shows.
			remembered.Applied = remembered.fingerprint(live)
		}
		if unedited && remembered.Unfinished {
			state, result, err := s.watch(live).Check(ctx, client)
			if err != nil {
				return Status{}, err
			}
			remembered.Unfinished, remembered.Unwatched, status.Rollout = state != rollout.Healthy, state == rollout.Healthy, &result
			remembered.Failed = remembered.Unfinished && (remembered.Failed || state == rollout.Failed)
		}
	}
	if remembered.Leftovers, err = refreshLeftovers(ctx, client, remembered.Leftovers); err != nil {
		return Status{}, err
	}
	// Once found, a revert stays on record: scaling soon pushes the version out of Nomad's history.
	if remembered.see(live, s.Preserve); len(remembered.Edits) > 0 && remembered.RevertedTo == nil {
		if remembered.RevertedTo, err = remembered.Applied.RevertedTo(ctx, client, live); err != nil {
			return Status{}, err
		}
	}
	if s.OnceByDefault && remembered.Seen.Finite {
		remembered.locate(landmarksOf(ctx, client, key.Region, index), live == nil, false)
	} else {
		remembered.Elsewhere = false
	}
	status.Record, status.Drift = remembered, remembered.drift(live, s)
	return status, nil
}

// learnFields is for a job with values in fields that its fingerprint does not know, as after an upgrade of Nomad.
// The version that was last seen, as Nomad shows it now, tells a new default from an edit.
func (r *Record) learnFields(ctx context.Context, client cluster.Client, live *stored.Job) error {
	if r.Seen.Differs || r.Seen.Describes(live) || !r.Applied.Overlooks(live) {
		return nil
	}
	history, err := stored.HistorySince(ctx, client, live, r.Seen.Stamp)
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
		live, err := stored.Get(ctx, client, leftover.Key)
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

func (s Settings) watch(version *stored.Job) rollout.Watch {
	return rollout.Watch{Job: version, Goal: s.Goal, Scrub: func(string) string { return "" }}
}
