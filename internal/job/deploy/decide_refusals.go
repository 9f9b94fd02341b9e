package deploy

import (
	"cmp"
	"fmt"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
)

// admit keeps an apply within what its plan could have shown. It gives a refusal, or else the warnings.
func (in Inputs) admit(live Live, sizes stored.Sizes) (decision Decision) {
	if refusal := in.admitJobs(live); refusal != nil {
		return refuse(refusal)
	}
	if refusal := in.admitMultiregion(live); refusal != nil {
		return refuse(refusal)
	}
	refusal, warnings := in.admitCounts(live, sizes)
	if refusal != nil {
		stopped := live.Target.Stopped
		serviceIsDown := stopped != nil && !stopped.Finite() && !live.Target.Job.Runs()
		return Decision{Action: Refuse, Refusal: refusal, Restart: serviceIsDown}
	}
	if in.blind() && in.updates(live.Change.Key) && live.Target.before() == nil {
		warnings = append(warnings, registeredAgain(in.Prior.Key))
	}
	switch {
	case !in.findsAnother(live):
	case live.TargetNeverRan:
		warnings = append(warnings, tookOverFailed(live.Change.Key))
	default:
		warnings = append(warnings, notice.Adopted("job", live.Change.Key.String()))
	}
	return Decision{Warnings: warnings}
}

func (in Inputs) admitJobs(live Live) *notice.Notice {
	if in.findsAnother(live) && !live.Equal() && !live.TargetNeverRan {
		refusal := existsAlready(live.Change.Key, in.Spec, live.Differences)
		refusal.Detail += "\n\n" + notice.SideBySide
		return refusal
	}
	if in.Prior == nil {
		return nil
	}
	if in.updates(live.Change.Key) {
		return cmp.Or(in.admitUpdate(live.Target), in.admitKind(live))
	}
	return cmp.Or(in.admitMove(live), in.admitKind(live))
}

// admitKind refuses an update that Nomad takes only after a purge. That is a replacement, which prevent_destroy has to be able to stop.
func (in Inputs) admitKind(live Live) *notice.Notice {
	target, kind := live.Target.Job, live.Change.Job.Kind()
	switch {
	case target == nil || target.Kind() == kind:
		return nil
	case in.updates(live.Change.Key):
		return replacementUnplanned(fmt.Sprintf("%s turns from a %s job into a %s job, which Nomad allows only after a purge",
			live.Change.Key, target.Kind(), kind))
	}
	return otherKindInTheWay(target, kind)
}

// admitMove is for an update to another ID, namespace or region.
func (in Inputs) admitMove(live Live) *notice.Notice {
	for _, old := range live.Predecessors {
		if old.Key != in.Prior.Key || old.Job == nil || old.Spared {
			continue
		}
		if in.ReplaceOnRename && in.StopOld {
			return replacementUnplanned(fmt.Sprintf(`%s becomes %s, and on_job_rename is "replace"`, old.Key, live.Change.Key))
		}
		return in.admitUpdate(old.Found)
	}
	return nil
}

// admitUpdate refuses to write over what the plan did not see.
func (in Inputs) admitUpdate(held Found) *notice.Notice {
	prior, seen := in.Prior, in.Prior.Record.Seen
	// Nomad may collect a finite or a stopped job at any time.
	mayBeMissing := in.blind() || seen.Missing || seen.Finite || seen.Stop || prior.Record.Applied == nil
	switch {
	case held.Job == nil && mayBeMissing:
	case held.Job == nil:
		return purgedSince(prior.Key)
	case prior.Record.WasEditedInto(held.Job, prior.Preserve):
		return editedSince(held.Job.Key(), prior.Record.DriftIn(held.Job, prior.Preserve).Lines())
	}
	return nil
}

// admitStops refuses to stop a predecessor that the plan did not mean.
func admitStops(predecessors []Predecessor) *notice.Notice {
	for _, predecessor := range predecessors {
		if !predecessor.Job.Runs() || predecessor.Spared {
			continue
		}
		if refusal := predecessor.admitStop(); refusal != nil {
			return refusal
		}
	}
	return nil
}

// admitCounts compares the counts to be stored with those of each job that they take the place of.
func (in Inputs) admitCounts(live Live, sizes stored.Sizes) (refusal *notice.Notice, warnings []*notice.Notice) {
	key := live.Change.Key
	if in.findsAnother(live) {
		return nil, fallsByAdoption(live, sizes)
	}
	judge := func(running *stored.Job, seen stored.Counts, unseen bool) {
		for _, fall := range fallsTo(sizes, running) {
			refusal = cmp.Or(refusal, fall.refusal(seen, unseen))
			if !in.planHasNamed(fall) {
				warnings = append(warnings, fall.warning(key))
			}
		}
	}
	if in.updates(key) {
		held := in.Prior.asPredecessor(live.Target)
		// A state from another provider has no counts until it has been refreshed.
		judge(live.Target.before(), held.Seen.Counts, held.countsUnseen() || held.Seen.Counts == nil)
	}
	for _, predecessor := range in.countSources(live) {
		judge(predecessor.Job, predecessor.Seen.Counts, predecessor.countsUnseen())
	}
	return refusal, warnings
}

// fallsByAdoption are only warned of: the job that is adopted has counts of its own.
func fallsByAdoption(live Live, sizes stored.Sizes) (warnings []*notice.Notice) {
	for _, predecessor := range live.Predecessors {
		if predecessor.Spared {
			continue
		}
		for _, fall := range fallsTo(sizes, predecessor.Job) {
			warnings = append(warnings, fall.warning(live.Change.Key))
		}
	}
	return warnings
}

// planHasNamed is true of an update whose changes started from this very count.
func (in Inputs) planHasNamed(f fall) bool {
	return in.updates(f.key) && !in.blind() && f.from == in.Prior.Record.Seen.Counts[f.group]
}
