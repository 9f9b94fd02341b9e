package deploy

import (
	"cmp"
	"errors"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/phase"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
)

// A Removal is the delete of a resource. Its settings are those of the state.
type Removal struct {
	Prior
	// Next is set if the delete is the first half of a replacement.
	Next *record.Replacement
	// Overtaken means that it is the second half of one, under create_before_destroy, and has not been refused yet.
	Overtaken bool
}

// RemovalOf also finds the record of a tainted resource, which Terraform withholds from the delete of its replacement.
func (d *Deployer) RemovalOf(state State, private record.Private) (Removal, error) {
	remembered, recordErr := private.Job()
	next, nextErr := private.Replacement()
	recorded := private.HasJob()
	if next != nil {
		for _, held := range next.Candidates {
			if held.Key == state.Key {
				remembered, recorded = held.Record, true
			}
		}
	}
	if remembered.Applied == nil {
		remembered.Seen = record.LastSeen{Stamp: state.Stamp, Counts: state.Counts}
	}
	if !recorded {
		// Nothing else says how its rollout ended, and one that did not succeed shows as drift.
		remembered.Unfinished = state.Drifted && !state.Vacant
	}
	removal := Removal{Prior: priorWith(state, state.completed(remembered), private), Next: next}
	if next != nil && next.Blind && !removal.Sight.Blind() {
		removal.Sight = phase.Unreachable
	}
	removal.Overtaken = next == nil && !private.KeptOnce() && d.isDeposed(private)
	return removal, errors.Join(recordErr, nextErr)
}

// Resumes reports whether the job is a tainted one whose run the create that follows goes on with. The delete then stops nothing.
func (r Removal) Resumes() bool {
	if r.Next == nil || !r.Next.Tainted || r.Vacant {
		return false
	}
	next := r.Next.Successor
	sameJob := r.Key.Matches(next.Key) && cmp.Or(next.Kind, r.Scheduler) == r.Scheduler
	return r.Next.RunOnce && r.RunOnce && sameJob && r.Record.Resumes()
}

// admit is the rule for a delete. Next are the sizes of its successor, if it has one. It gives a refusal, or nil.
func (r Removal) admit(predecessors []Predecessor, next stored.Sizes) *notice.Notice {
	for _, predecessor := range predecessors {
		writes := r.Deregister && (predecessor.Job.Runs() || r.Purge || r.StopChildren)
		// A successor writes over it, or takes its counts.
		if predecessor.Spared || !writes && r.Next == nil {
			continue
		}
		if refusal := predecessor.admitStop(); refusal != nil {
			return refusal
		}
		for _, fall := range fallsTo(next, predecessor.Job) {
			if refusal := fall.refusal(predecessor.Seen.Counts, predecessor.countsUnseen()); refusal != nil {
				return refusal
			}
		}
	}
	return nil
}

// outgrown are the preserved counts of a job that are above its jobspec's, at which a successor of another ID has started.
func (r Removal) outgrown(held Predecessor) stored.Counts {
	counts := stored.Counts{}
	if !r.Overtaken || held.Spared || !held.Job.Runs() || held.Job.Finite() {
		return counts
	}
	for _, group := range held.Job.TaskGroups {
		written, known := r.Record.Written[group.Name]
		if known && group.Count > written && r.Preserve.MayCount(group.Name, group.Scaling != nil) {
			counts[group.Name] = group.Count
		}
	}
	return counts
}

// defersPurge reports whether the purge is left to the create. Until that has registered, the stopped job alone holds what is preserved.
func (r Removal) defersPurge(predecessor Predecessor) bool {
	if r.Next == nil || !r.Purge {
		return false
	}
	next := r.Next.Successor
	preserves := next.Preserve.Counts || next.Preserve.Values() || next.Preserve.Scaled && len(predecessor.Job.Scalable()) > 0
	return preserves && next.Key.IsNamed() && next.Key.Matches(predecessor.Key)
}
