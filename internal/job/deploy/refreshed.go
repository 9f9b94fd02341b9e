package deploy

import (
	"slices"
	"sync"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
)

// refreshedJobs go to the plan of a tainted resource, from which Terraform withholds its own private state.
type refreshedJobs struct {
	mu       sync.Mutex
	byHolder map[string]record.HeldJob
	anyBlind bool
}

// NoteRefreshed ends each refresh of a job. It saves the record, and tells the ledger and the plan that follows.
func (d *Deployer) NoteRefreshed(private record.Private, key stored.Key, remembered record.OfJob) {
	holder := d.Ledger.Refreshed(private.Holder(), Thing(key))
	private.SetHolder(holder)
	private.SetJob(remembered)
	private.MarkRefresh(true)

	r := &d.refreshed
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.byHolder == nil {
		r.byHolder = map[string]record.HeldJob{}
	}
	r.byHolder[holder.ID] = record.HeldJob{Key: key, Record: remembered}
	r.anyBlind = r.anyBlind || private.Sight().Blind()
}

// candidates are the records that may be those of a tainted resource under this key, which is refreshed just before it is planned.
// Under a new ID the tainted job may be any, so blind is said of all refreshes so far.
func (r *refreshedJobs) candidates(key stored.Key) (found []record.HeldJob, blind bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if key.ID == "" {
		return nil, r.anyBlind
	}
	holders := map[stored.Key]int{}
	for _, held := range r.byHolder {
		if key.Matches(held.Key) {
			found = append(found, held)
			holders[held.Key]++
		}
	}
	// Where a deposed copy holds the job too, neither record is sure to be the tainted one's.
	return slices.DeleteFunc(found, func(held record.HeldJob) bool { return holders[held.Key] > 1 }), r.anyBlind
}
