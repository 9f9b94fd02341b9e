package deploy

import (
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
	live, err := job.Get(ctx, client, key)
	if err != nil {
		return Status{}, err
	}
	status := Status{Live: live}
	if live != nil {
		if record.Applied == nil {
			record.baseline(live)
		}
		// Whatever differs under the same stamp is Nomad's own doing, as in an upgrade.
		unedited := live.Stamp() == record.Seen.Stamp && !record.Seen.Differs || !record.differs(live)
		if unedited {
			// This takes in the fields of a newer Nomad, so that a later edit of one shows.
			record.Applied = new(live.Fingerprint())
		}
		if unedited && record.Unfinished {
			state, result, err := s.watch(live).Check(ctx, client)
			if err != nil {
				return Status{}, err
			}
			record.Unfinished, status.Rollout = state != rollout.Healthy, &result
		}
	}
	record.see(live, s.Preserve)
	status.Record, status.Drift = record, record.drift(live, s)
	return status, nil
}

// Settled reports whether a job with the same stamp needs no closer look.
func (r *Record) Settled(rerunIfDead bool) bool {
	return r.Applied != nil && !r.Seen.Missing && !r.Stale && !r.Unfinished && !rerunIfDead
}

func (s Settings) watch(version *job.Job) rollout.Watch {
	return rollout.Watch{Job: version, Goal: s.Goal, Scrub: func(string) string { return "" }}
}
