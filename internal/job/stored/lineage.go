package stored

import (
	"context"
	"errors"
	"slices"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
)

// Describes reports whether the stamp was taken of this version. Another provider's state may hold only a part of one.
func (s Stamp) Describes(version *Job) bool {
	switch {
	case s.isOfAnotherJobThan(version):
		return false
	case s.SubmitTime != 0:
		return s.SubmitTime == version.SubmitTime
	}
	return s.JobModifyIndex == version.JobModifyIndex
}

func (s Stamp) isOfAnotherJobThan(job *Job) bool {
	return s.CreateIndex != 0 && s.CreateIndex != job.CreateIndex
}

// Find looks for the stamp's version in the history of live, oldest first.
// It reports false if live cannot have come from that version: it was made anew, or is another cluster's.
func (s Stamp) Find(live *Job, history []*Job) (version *Job, related bool) {
	if s.Describes(live) {
		return live, true
	}
	if s.isOfAnotherJobThan(live) || s.JobModifyIndex >= live.JobModifyIndex {
		return nil, false
	}
	// Nomad drops the oldest versions, but keeps those with a tag.
	oldest := live
	for i := len(history) - 1; i >= 0; i-- {
		if s.Describes(history[i]) {
			return history[i], true
		}
		if history[i].Version+1 == oldest.Version {
			oldest = history[i]
		}
	}
	return nil, oldest.Version > 0 && oldest.JobModifyIndex > s.JobModifyIndex
}

// RevertedTo finds the version, from before the fingerprinted one, that live is a copy of. It is nil if Nomad keeps none.
func (f Fingerprint) RevertedTo(ctx context.Context, client cluster.Client, live *Job) (*uint64, error) {
	if live.Version < 2 {
		return nil, nil
	}
	history, err := versions(ctx, client, live.Key())
	if errors.Is(err, cluster.ErrNotFound) {
		return nil, nil
	}
	return f.revertedTo(live, history), err
}

func (f Fingerprint) revertedTo(live *Job, history []*Job) *uint64 {
	passedOurs := false
	for _, version := range slices.Backward(history) {
		if passedOurs && SameButForCounts(version, live) {
			return &version.Version
		}
		passedOurs = passedOurs || len(f.Edits(version, Preserve{})) == 0
	}
	return nil
}

// WasEverStable reports whether a deployment of any version has succeeded. Nomad always keeps the last such version.
func WasEverStable(ctx context.Context, client cluster.Client, key Key) (bool, error) {
	history, err := versions(ctx, client, key)
	return slices.ContainsFunc(history, func(version *Job) bool { return version.Stable }), err
}

// HistorySince reads the versions of live only if Find needs them.
func HistorySince(ctx context.Context, client cluster.Client, live *Job, stamp Stamp) ([]*Job, error) {
	if live == nil || live.Version == 0 || stamp == (Stamp{}) || stamp.Describes(live) {
		return nil, nil
	}
	history, err := versions(ctx, client, live.Key())
	if errors.Is(err, cluster.ErrNotFound) {
		return nil, nil
	}
	return history, err
}
