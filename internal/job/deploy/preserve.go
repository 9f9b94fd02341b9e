package deploy

import (
	"maps"
	"slices"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/diff"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/spec"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
)

// statedIn needs the local reading, because a parsed job has the scaling minimum in place of an omitted count.
func statedIn(j *stored.Job, local *diff.Reading) stored.StatedCounts {
	stated := stored.StatedCounts{}
	// Nomad gives each region of a multiregion job the jobspec's counts.
	if j == nil || j.IsMultiregion() {
		return stated
	}
	for _, name := range j.Scalable() {
		group := j.Group(name)
		states, known := local.StatesCount(name)
		if !known {
			states = group.Scaling.Min == nil || differsFromMinimum(group)
		}
		stated[name] = nil
		if states {
			stated[name] = &group.Count
		}
	}
	return stated
}

// differsFromMinimum is true only of a group whose jobspec states its count.
func differsFromMinimum(group *stored.Group) bool {
	return group.Scaling.Min != nil && *group.Scaling.Min != group.Count
}

// stated goes by the local reading alone if parsed is nil.
func (in Inputs) stated(parsed *stored.Job) stored.StatedCounts {
	inDoubt := func(name string) bool { return !differsFromMinimum(parsed.Group(name)) }
	if parsed != nil && !slices.ContainsFunc(parsed.Scalable(), inDoubt) {
		return statedIn(parsed, nil)
	}
	local, _ := diff.Read(in.Spec.Input, spec.Basis{Calls: in.Spec.Calls}) // Nomad may make out what this cannot.
	if parsed == nil && local != nil {
		parsed = local.Job
	}
	return statedIn(parsed, local)
}

// plannedPreserve is for a plan, which has only the record.
func (in Inputs) plannedPreserve(after *stored.Job, stated stored.StatedCounts) stored.Preserve {
	if in.Prior == nil {
		return stated.KeptBy(in.Preserve, nil)
	}
	return stated.KeptBy(in.Preserve.Between(in.Prior.Record.Seen.Sizes(), after.Sizes()), in.Prior.Record.LastWritten())
}

// preserveOver is for an apply. A create compares with the jobs that it replaces.
func (in Inputs) preserveOver(live Live) stored.Preserve {
	last := stored.Counts{}
	switch {
	case in.findsAnother(live):
	case in.Prior != nil:
		last = in.Prior.Record.LastWritten()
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
	return live.Stated.KeptBy(in.withRename(live), last)
}

// withRename looks for a renamed group in the job that this resource has held.
func (in Inputs) withRename(live Live) stored.Preserve {
	if live.Change == nil {
		return in.Preserve
	}
	held := in.replaced(live)
	if in.updates(live.Change.Key) {
		held = live.Target.Job
	}
	return in.Preserve.Between(held.Sizes(), live.Change.Job.Sizes())
}

// resized are the groups that would have kept their count, had it not been edited.
func resized(change stored.Change) []string {
	return slices.DeleteFunc(change.Job.Scalable(), func(group string) bool {
		return change.Preserve.Count(group) || !change.Preserve.MayCount(group, true)
	})
}

// sizesAfter settles which counts a successor keeps of the job that it replaces. An unknown jobspec is taken to edit no count.
func sizesAfter(s stored.Sizes, predecessor Predecessor) stored.Sizes {
	if s.Stated == nil {
		s.Preserve.Kept = predecessor.Job.Scalable()
	} else {
		s.Preserve = s.Stated.KeptBy(s.Preserve.Between(predecessor.Job.Sizes(), s), predecessor.Written)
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
