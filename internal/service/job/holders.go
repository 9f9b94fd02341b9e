package job

import (
	"context"
	"slices"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/deploy"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/holder"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/lifecycle"
)

// holders are the resources that this process has refreshed.
type holders struct {
	registry holder.Registry

	mu sync.Mutex
	// records go to the plan of a tainted resource, from which Terraform withholds its own.
	records  map[string]heldRecord
	anyBlind bool
}

type heldRecord struct {
	Key    job.Key
	Record deploy.Record
}

// note reports whether another holder of the job came first.
func (h *holders) note(key job.Key, id string) (later bool) {
	return h.registry.Note(key.String()+" of region "+key.Region, id)
}

func (h *holders) keep(id string, key job.Key, record deploy.Record, blind bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.records == nil {
		h.records = map[string]heldRecord{}
	}
	h.records[id], h.anyBlind = heldRecord{key, record}, h.anyBlind || blind
}

// of lists the holders of a job so far, and reports whether a refresh was blind.
func (h *holders) of(key job.Key) (found []heldRecord, blind bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, held := range h.records {
		if key.ID != "" && key.Matches(held.Key) {
			found = append(found, held)
		}
	}
	return found, h.anyBlind
}

// noteHolder marks a resource whose job another one holds too, and lets go of old jobs that another has adopted.
func (s *Session) noteHolder(ctx context.Context, state *model, record *deploy.Record, private lifecycle.Private) (diagnostics diag.Diagnostics) {
	id, err := lifecycle.ReadPrivate[string](ctx, private, holderKey)
	if id == "" || err != nil {
		id = holder.NewID()
	}
	drift := slices.DeleteFunc(state.drift(), func(entry string) bool { return entry == deploy.DriftShared })
	if s.holders.note(state.key(), id) {
		drift, diagnostics = append(drift, deploy.DriftShared), lifecycle.Warnings(deploy.HeldTwice(state.key()))
	}
	for _, leftover := range slices.Clone(record.Leftovers) {
		if s.holders.note(leftover.Key, id) {
			drift = record.Forget(leftover.Key, drift)
			diagnostics.Append(lifecycle.Warnings(deploy.Adopted(leftover.Key))...)
		}
	}
	if !slices.Equal(drift, state.drift()) {
		state.Drift = lifecycle.ListValue(drift)
	}
	s.holders.keep(id, state.key(), *record, lifecycle.IsBlind(ctx, private))
	return append(diagnostics, lifecycle.WritePrivate(ctx, private, holderKey, id)...)
}
