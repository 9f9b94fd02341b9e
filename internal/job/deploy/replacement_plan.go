package deploy

import (
	"maps"
	"slices"
	"sync"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/ledger"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/phase"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
)

// The files replacement_*.go hold all that a job's replacement does beyond a destroy and a create.
// docs/guides/way-of-a-job.md follows a replacement through them.

// PlanReplacement follows the plan of each create, which may be the second half of a replacement, or all of a tainted resource's.
// It leaves in private state what the delete needs to know, and refuses to run again a job that may have had its run.
func (d *Deployer) PlanReplacement(in Inputs, plan Plan, private record.Private) error {
	next := record.Replacement{Tainted: !private.HasJob(), RunOnce: in.RunOnce}
	if next.Tainted {
		next.Candidates, next.Blind = d.refreshed.candidates(plan.Key)
	}
	for _, held := range next.Candidates {
		d.Ledger.Notes.Set(givenUpNote(held.Key), held.Record.Run.Unfinished())
	}
	hasPredecessor := !next.Tainted || len(next.Candidates) > 0
	next.NextJob = in.successor(plan, hasPredecessor)
	private.EditSuccessor(func(successor *record.Successor) { successor.Job = &next })
	return admitRerun(plan, next)
}

// givenUpNote tells a create that comes first that the tainted job's rollout has not succeeded.
func givenUpNote(key stored.Key) string { return "has given up on " + Thing(key).String() }

// successor carries the jobspec only for a delete that is known to come, since it makes each saved plan larger.
func (in Inputs) successor(plan Plan, withJobspec bool) record.NextJob {
	next := record.NextJob{
		Key: plan.Key, KeyIsFinal: in.keyIsFinal(plan), Kind: in.localKind(),
		Namespace: in.Namespace, DefaultRegion: in.Region, PolicyOverride: in.PolicyOverride,
	}
	if plan.Preview != nil {
		next.Sizes = plan.Preview.Sizes
	}
	next.Preserve = in.Preserve
	if in.Unknown.PreserveCounts {
		// No count is known to fall. The create checks again.
		next.Preserve.Counts = true
	}
	if withJobspec && in.Spec != nil {
		next.Input, next.Files = new(in.Jobspec.WithoutSecretValues()), in.Spec.Files
	}
	return next
}

func (in Inputs) keyIsFinal(plan Plan) bool {
	if !plan.Key.IsNamed() || in.regionIsUnknown() {
		return false
	}
	return plan.Preview != nil || in.Spec.Region.Known && !in.Spec.Multiregion
}

// admitRerun is for a tainted run_once job. Its apply could not refuse under create_before_destroy, where it has no record.
func admitRerun(plan Plan, next record.Replacement) error {
	if !next.RunOnce {
		return nil
	}
	for _, held := range next.Candidates {
		switch last := held.Record; {
		case plan.Key.Region == "" && last.Source.OwnRegion:
			// The candidate names its region and the planned job does not, so the candidate is another resource's.
		case plan.Preview != nil:
			sameJob := last.Parsed == plan.Preview.digest && maps.Equal(last.Written, plan.Preview.Sizes.Counts)
			if sameJob && last.OutcomeIsLost() {
				return outcomeUnknown(plan.Key)
			}
		case next.Blind && last.Run.Outcome == record.Open:
			return outcomeUnseen(held.Key)
		}
	}
	return nil
}

// refreshedJobs go to the plan of a tainted resource, from which Terraform withholds its own private state.
type refreshedJobs struct {
	mu sync.Mutex
	// byID has the jobs of each ID, in any namespace and region. holders has the ID of each of their holders.
	byID     map[string][]record.HeldJob
	holders  map[string]bool
	anyBlind bool
}

// NoteRefreshed ends each refresh of a job. It saves the record, and tells the ledger and the plan that follows.
func (d *Deployer) NoteRefreshed(private record.Private, key stored.Key, remembered record.OfJob) {
	holder := private.Holder()
	d.Ledger.Refreshed(holder, Thing(key))
	private.SetHolder(holder)
	private.SetJob(remembered)
	private.MarkRefresh(true)
	d.refreshed.note(holder, record.HeldJob{Key: key, Record: remembered}, private.Sight())
}

func (r *refreshedJobs) note(holder ledger.Holder, held record.HeldJob, sight phase.Sight) {
	r.mu.Lock()
	defer r.mu.Unlock()
	// Where one process serves many plans, a holder that comes again begins a new plan.
	if r.holders == nil || r.holders[holder.ID] {
		r.byID, r.holders, r.anyBlind = map[string][]record.HeldJob{}, map[string]bool{}, false
	}
	r.byID[held.Key.ID], r.holders[holder.ID] = append(r.byID[held.Key.ID], held), true
	r.anyBlind = r.anyBlind || sight.Blind()
}

// EndPlan forgets the refreshes. Each create, update and delete calls it, for a process that serves many plans.
func (d *Deployer) EndPlan() {
	r := &d.refreshed
	r.mu.Lock()
	defer r.mu.Unlock()
	r.byID, r.holders, r.anyBlind = nil, nil, false
}

// candidates are the records that may be those of a tainted resource under this key, which is refreshed just before it is planned.
// Under a new ID the tainted job may be any, so blind is said of all refreshes so far.
func (r *refreshedJobs) candidates(key stored.Key) (found []record.HeldJob, blind bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	holders := map[stored.Key]int{}
	for _, held := range r.byID[key.ID] {
		if key.Matches(held.Key) {
			found = append(found, held)
			holders[held.Key]++
		}
	}
	// Where a deposed copy holds the job too, neither record is sure to be the tainted one's.
	return slices.DeleteFunc(found, func(held record.HeldJob) bool { return holders[held.Key] > 1 }), r.anyBlind
}
