package deploy

import (
	"maps"
	"slices"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/jobspec"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/reading"
)

// Stated maps each group with a scaling block to the count that its jobspec gives. That is nil where it gives none.
type Stated map[string]*int

// statedIn needs the local reading, because a parsed job has the scaling minimum in place of an omitted count.
func statedIn(j *job.Job, local *reading.Reading) Stated {
	stated := Stated{}
	// Nomad gives each region of a multiregion job the jobspec's counts.
	if j == nil || j.IsMultiregion() {
		return stated
	}
	for _, name := range j.Scalable() {
		group := j.Group(name)
		states, known := local.StatesCount(name)
		if !known {
			states = group.Scaling.Min == nil || *group.Scaling.Min != group.Count
		}
		if stated[name] = nil; states {
			stated[name] = &group.Count
		}
	}
	return stated
}

// stated goes by the local reading alone if parsed is nil.
func (r Request) stated(parsed *job.Job) Stated {
	if parsed != nil && len(parsed.Scalable()) == 0 {
		return Stated{}
	}
	local, _ := reading.Read(r.Spec.Input, jobspec.Basis{Calls: r.Spec.Calls}) // Nomad may make out what this cannot.
	if parsed == nil && local != nil {
		parsed = local.Job
	}
	return statedIn(parsed, local)
}

// keep is the default for counts: a group with a scaling block keeps its live count, unless the jobspec
// gives another one than the last did. A group that last lacks has nothing to compare with, and is kept.
func (s Stated) keep(preserve job.Preserve, last job.Counts) job.Preserve {
	preserve.Kept = slices.DeleteFunc(slices.Sorted(maps.Keys(s)), func(group string) bool {
		before, known := last[group]
		return known && s[group] != nil && *s[group] != before
	})
	return preserve
}

// lastWritten are the counts that an edit is an edit of.
func (r *Record) lastWritten() job.Counts {
	if r.Imported {
		return nil
	}
	last := job.Counts{}.AtLeast(r.Written)
	if r.RevertedTo != nil {
		// The revert has undone these edits, so they are still to be made.
		for _, group := range r.Resized {
			last[group] = r.Seen.Counts[group]
		}
	}
	return last
}

// plannedPreserve is for a plan, which has only the record.
func (r Request) plannedPreserve(stated Stated) job.Preserve {
	if r.Prior == nil {
		return stated.keep(r.Preserve, nil)
	}
	return stated.keep(r.Preserve, r.Prior.Record.lastWritten())
}

// preserveOver is for an apply. A create compares with the jobs that it replaces.
func (r Request) preserveOver(live Live) job.Preserve {
	last := job.Counts{}
	switch {
	case r.findsAnother(live):
	case r.Prior != nil:
		last = r.Prior.Record.lastWritten()
	case len(live.Formers) > 0:
		for _, former := range live.Formers {
			maps.Copy(last, former.Written)
		}
	default:
		// A stopped job may be all that a failed replacement has left. Nothing says what its jobspec was, so the higher count wins.
		for group, count := range live.Target.Job.Counts() {
			if stated := live.Stated[group]; stated != nil && *stated > count {
				last[group] = count
			}
		}
	}
	return live.Stated.keep(r.Preserve, last)
}

// resized are the groups that would have kept their count, had it not been edited.
func resized(change job.Change) []string {
	return slices.DeleteFunc(change.Job.Scalable(), func(group string) bool {
		return change.Preserve.Count(group) || !change.Preserve.MayCount(group, true)
	})
}

// after settles which counts a successor keeps of the job that it replaces. A jobspec that is not known is taken to edit none.
func (s Sizes) after(former Former) Sizes {
	if s.Stated == nil {
		s.Preserve.Kept = former.Job.Scalable()
	} else {
		s.Preserve = s.Stated.keep(s.Preserve, former.Written)
	}
	return s
}

// admitMultiregion refuses where the default cannot hold: one register gives every region the jobspec's counts.
func (r Request) admitMultiregion(live Live) *notice.Notice {
	if r.Prior == nil || !r.Preserve.Scaled || !live.Change.Job.IsMultiregion() || !live.Target.Job.Runs() {
		return nil
	}
	for _, name := range live.Target.Job.Scalable() {
		count := live.Target.Job.Group(name).Count
		if applied, known := r.Prior.Record.Counts[name]; known && count > applied && r.Preserve.MayCount(name, true) {
			return notice.New("A multiregion job cannot be preserved", "Group %q of %s has been scaled to %d, "+
				"and a deploy sets each region to the jobspec's count. Nothing was changed. Set preserve_counts = false to allow that, "+
				"or give each region a nomad_job of its own.", name, r.Prior.Key, count)
		}
	}
	return nil
}
