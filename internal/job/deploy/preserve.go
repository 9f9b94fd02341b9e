package deploy

import (
	"maps"
	"slices"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/diff"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/spec"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
)

// Stated maps each group with a scaling block to the count that its jobspec gives. That is nil where it gives none.
type Stated map[string]*int

// statedIn needs the local reading, because a parsed job has the scaling minimum in place of an omitted count.
func statedIn(j *stored.Job, local *diff.Reading) Stated {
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
func (in Inputs) stated(parsed *stored.Job) Stated {
	if parsed != nil && len(parsed.Scalable()) == 0 {
		return Stated{}
	}
	local, _ := diff.Read(in.Spec.Input, spec.Basis{Calls: in.Spec.Calls}) // Nomad may make out what this cannot.
	if parsed == nil && local != nil {
		parsed = local.Job
	}
	return statedIn(parsed, local)
}

// keep is the default for counts: a group with a scaling block keeps its live count, unless the jobspec
// gives another one than the last did. A group that last lacks has nothing to compare with, and is kept.
func (s Stated) keep(preserve stored.Preserve, last stored.Counts) stored.Preserve {
	preserve.Kept = slices.DeleteFunc(slices.Sorted(maps.Keys(s)), func(group string) bool {
		before, known := last[group]
		return known && s[group] != nil && *s[group] != before
	})
	return preserve
}

// lastWritten are the counts that an edit is an edit of.
func (r *Record) lastWritten() stored.Counts {
	if r.Imported {
		return nil
	}
	last := stored.Counts{}.AtLeast(r.Written)
	if r.RevertedTo != nil {
		// The revert has undone these edits, so they are still to be made.
		for _, group := range r.Resized {
			last[group] = r.Seen.Counts[group]
		}
	}
	return last
}

// plannedPreserve is for a plan, which has only the record.
func (in Inputs) plannedPreserve(stated Stated) stored.Preserve {
	if in.Prior == nil {
		return stated.keep(in.Preserve, nil)
	}
	return stated.keep(in.Preserve, in.Prior.Record.lastWritten())
}

// preserveOver is for an apply. A create compares with the jobs that it replaces.
func (in Inputs) preserveOver(live Live) stored.Preserve {
	last := stored.Counts{}
	switch {
	case in.findsAnother(live):
	case in.Prior != nil:
		last = in.Prior.Record.lastWritten()
	case len(live.Predecessors) > 0:
		for _, predecessor := range live.Predecessors {
			maps.Copy(last, predecessor.Written)
		}
	default:
		// A stopped job may be all that a failed replacement has left. Nothing says what its jobspec was, so the higher count wins.
		for group, count := range live.Target.Job.Counts() {
			if stated := live.Stated[group]; stated != nil && *stated > count {
				last[group] = count
			}
		}
	}
	return live.Stated.keep(in.Preserve, last)
}

// resized are the groups that would have kept their count, had it not been edited.
func resized(change stored.Change) []string {
	return slices.DeleteFunc(change.Job.Scalable(), func(group string) bool {
		return change.Preserve.Count(group) || !change.Preserve.MayCount(group, true)
	})
}

// after settles which counts a successor keeps of the job that it replaces. A jobspec that is not known is taken to edit none.
func (s Sizes) after(predecessor Predecessor) Sizes {
	if s.Stated == nil {
		s.Preserve.Kept = predecessor.Job.Scalable()
	} else {
		s.Preserve = s.Stated.keep(s.Preserve, predecessor.Written)
	}
	return s
}

// admitMultiregion refuses where the default cannot hold: one register gives every region the jobspec's counts.
func (in Inputs) admitMultiregion(live Live) *notice.Notice {
	if in.Prior == nil || !in.Preserve.Scaled || !live.Change.Job.IsMultiregion() || !live.Target.Job.Runs() {
		return nil
	}
	for _, name := range live.Target.Job.Scalable() {
		count := live.Target.Job.Group(name).Count
		if applied, known := in.Prior.Record.Counts[name]; known && count > applied && in.Preserve.MayCount(name, true) {
			return notice.New("A multiregion job cannot be preserved", "Group %q of %s has been scaled to %d, "+
				"and a deploy sets each region to the jobspec's count. Nothing was changed. Set preserve_counts = false to allow that, "+
				"or give each region a nomad_job of its own.", name, in.Prior.Key, count)
		}
	}
	return nil
}
