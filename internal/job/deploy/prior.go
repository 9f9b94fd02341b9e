package deploy

import (
	"maps"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/diff"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/phase"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
)

// A State is what the attributes in Terraform's state say of a job.
type State struct {
	Arguments
	Key    stored.Key
	Stamp  stored.Stamp
	Counts stored.Counts
	// Scheduler is the job's type.
	Scheduler, Status string
	Stopped           bool
	// Files are the digests of those that were last applied. They are nil if the state does not have them yet.
	Files map[string]string
	// Drifted means that the last refresh has found drift. DriftUnchecked means that no refresh has seen the job yet.
	Drifted, DriftUnchecked bool
	// Imported is true between an import and its first refresh.
	Imported bool
}

// IsVacant reports whether the state holds no job, but only the counts of one that a failed replacement has removed.
// Such a resource is tainted, so its private state is withheld. No job from Nomad is without a type.
func (s State) IsVacant() bool { return s.Scheduler == "" && s.Stopped }

// Prior is the job that the state holds, with its private state. Its settings are those that the record was made under.
type Prior struct {
	State
	Record record.OfJob
	// Sight is that of the plan's refresh.
	Sight phase.Sight
	// Finished means that the job had ended of itself at that refresh.
	Finished bool
	// marked means that the jobspec ends in the mark of a refresh. filesChanged means that this refresh has found a side file edited.
	marked, filesChanged bool
	// keptReading is nil for a jobspec that reads no files.
	keptReading *record.AppliedReading
}

// PriorOf fills in from the state what the record lacks: that of another provider, of an import, or of a tainted resource.
func PriorOf(state State, private record.Private) (Prior, error) {
	remembered, err := private.Job()
	return priorWith(state, state.completed(remembered), private), err
}

// RecordedPrior takes the record as it is, and so reads no jobspec.
func RecordedPrior(state State, private record.Private) (Prior, error) {
	remembered, err := private.Job()
	return priorWith(state, remembered, private), err
}

func priorWith(state State, remembered record.OfJob, private record.Private) Prior {
	seen := remembered.Seen
	state.Settings = state.For(seen.Finite, remembered.Run.Site)
	return Prior{
		State: state, Record: remembered, Sight: private.Sight(),
		Finished:    state.Status == stored.StatusDead && !seen.Stop && seen.Counts.Any(),
		marked:      private.IsMarked(state.Jobspec.Text),
		keptReading: private.AppliedReading(),
	}
}

func (s State) completed(remembered record.OfJob) record.OfJob {
	if remembered.Written == nil {
		remembered.Written = s.writtenCounts(remembered.Source)
	}
	if s.IsVacant() {
		remembered.Seen, remembered.Carried = record.LastSeen{Missing: true}, s.Counts
	}
	return s.withFiniteness(remembered)
}

// withFiniteness is the part of completed that a refresh needs, to know a job that has been collected.
func (s State) withFiniteness(remembered record.OfJob) record.OfJob {
	if remembered.Seen.Kind == "" && !remembered.Seen.Finite && stored.IsFinite(s.Scheduler) {
		// The scheduler does not tell of a parameterized job.
		local := s.read(remembered.Source.Files)
		remembered.Seen.Finite = local != nil && local.Job.Finite()
	}
	if remembered.Seen.Finite && remembered.Cluster.Index == 0 {
		remembered.Cluster.Index = s.Stamp.JobModifyIndex
	}
	return remembered
}

// writtenCounts leaves out the counts that a JSON jobspec omits, since an import makes one without them.
func (s State) writtenCounts(source record.Source) stored.Counts {
	local := s.read(source.Files)
	if local == nil {
		return nil
	}
	counts := local.Job.Counts()
	maps.DeleteFunc(counts, func(group string, _ int) bool {
		stated, _ := local.StatesCount(group)
		omittedInJSON := s.Jobspec.JSON && !stated
		return omittedInJSON || !local.Knows(diff.Part{Group: group, Name: "count"})
	})
	return counts
}

func (p Prior) asPredecessor(found Found) Predecessor {
	predecessor := Predecessor{
		Found: found, Key: p.Key, Seen: p.Record.Seen, Written: p.Record.LastWritten(), Preserve: p.Preserve, Blind: p.Sight.Blind(),
	}
	if p.Record.Applied != nil {
		predecessor.Applied = *p.Record.Applied
	}
	return predecessor
}
