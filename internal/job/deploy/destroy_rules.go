package deploy

import (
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
	// Deposed means that the delete is the second half of a replacement, under create_before_destroy, and has not been refused yet.
	Deposed bool
	// EncodedState is for Result.Resumed. It is set only in a replacement.
	EncodedState []byte
}

// RemovalOf also finds the record of a tainted resource, which Terraform withholds from the delete of its replacement.
func (d *Deployer) RemovalOf(state State, private record.Private) (Removal, error) {
	remembered, err := private.Job()
	recorded := private.HasJob()
	var next *record.Replacement
	if successor := private.Successor(); successor != nil {
		next = successor.Job
		for _, held := range next.Candidates {
			if held.Key == state.Key {
				remembered, recorded = held.Record, true
			}
		}
	}
	if remembered.Applied == nil {
		remembered.Seen = record.LastSeen{Stamp: state.Stamp, Counts: state.Counts}
	}
	if !recorded && state.Drifted && !state.IsVacant() {
		// Nothing else says how its rollout ended, and a rollout that did not succeed shows as drift.
		remembered.Run.Outcome = record.Open
	}
	removal := Removal{Prior: priorWith(state, state.completed(remembered), private), Next: next}
	if next != nil && next.Blind && !removal.Sight.Blind() {
		removal.Sight = phase.Unreachable
	}
	removal.Deposed = next == nil && !private.KeptOnce() && d.Ledger.IsDeposed(private.Holder())
	return removal, err
}

// admit is the rule for a delete. It gives a refusal, or nil. Next has the sizes of the new job in a replacement.
func (r Removal) admit(predecessors []Predecessor, next stored.Sizes) *notice.Notice {
	for _, predecessor := range predecessors {
		writes := r.Deregister && (predecessor.Job.Runs() || r.Purge || r.StopChildren)
		// A replacement is checked even if it stops nothing, since the new job overwrites the old job or takes its counts.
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
