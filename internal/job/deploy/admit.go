package deploy

import (
	"cmp"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
)

// admit keeps an apply within what its plan could have shown. It gives a refusal, or else the warnings.
func (in Inputs) admit(live Live, sizes Sizes) (decision Decision) {
	if refusal := in.admitJobs(live); refusal != nil {
		return refuse(refusal)
	}
	if refusal := in.admitMultiregion(live); refusal != nil {
		return refuse(refusal)
	}
	refusal, warnings := in.admitCounts(live, sizes)
	if refusal != nil {
		stopped := live.Target.Stopped
		return Decision{Action: Refuse, Refusal: refusal, Restart: stopped != nil && !stopped.Finite() && !live.Target.Job.Runs()}
	}
	if prior := in.Prior; prior != nil && prior.Blind && live.Target.before() == nil && prior.Key.Matches(live.Change.Key) {
		warnings = append(warnings, registeredAgain(prior.Key))
	}
	return Decision{Warnings: warnings}
}

func (in Inputs) admitJobs(live Live) *notice.Notice {
	change, target := live.Change, live.Target
	otherKind := target.Job != nil && target.Job.Kind() != change.Job.Kind()
	if in.findsAnother(live) && !live.Equal() {
		return existsAlready(*change, live.Differences, notice.SideBySide)
	}
	prior := in.Prior
	switch {
	case prior == nil:
	case !prior.Key.Matches(change.Key):
		for _, predecessor := range live.Predecessors {
			if predecessor.Key == prior.Key && predecessor.Job != nil && !predecessor.Spared {
				return in.admitUpdate(predecessor.Found)
			}
		}
	case otherKind:
		return cmp.Or(in.admitUpdate(target), prior.asPredecessor(target).admitStop())
	default:
		return in.admitUpdate(target)
	}
	return nil
}

func (in Inputs) admitUpdate(held Found) *notice.Notice {
	prior := in.Prior
	switch seen := prior.Record.Seen; {
	case held.Job == nil && (prior.Blind || seen.Missing || seen.Finite || seen.Stop || prior.Record.Applied == nil):
	case held.Job == nil:
		return purgedSince(prior.Key)
	case prior.Record.edited(held.Job, prior.Preserve):
		return editedSince(held.Job.Key(), prior.Record.edits(held.Job, prior.Preserve))
	}
	return nil
}

// admitCounts compares the counts to be stored with those of each job that they take the place of.
func (in Inputs) admitCounts(live Live, sizes Sizes) (refusal *notice.Notice, warnings []*notice.Notice) {
	check := func(running *stored.Job, seen stored.Counts, unseen, named bool) {
		for _, fall := range sizes.fallsFrom(running) {
			if refusal == nil {
				refusal = fall.refusal(seen, unseen)
			}
			if !named || fall.from != seen[fall.group] || !in.Prior.SameSource && (!fall.scaled || in.Preserve.Scaled) {
				warnings = append(warnings, fall.warning(live.Change.Key))
			}
		}
	}
	switch target := live.Target.before(); {
	case in.findsAnother(live):
		for _, predecessor := range live.Predecessors {
			for _, fall := range sizes.fallsFrom(predecessor.Job) {
				if !predecessor.Spared {
					warnings = append(warnings, fall.warning(live.Change.Key))
				}
			}
		}
	case in.Prior != nil && in.Prior.Key.Matches(live.Change.Key):
		// A state from another provider has no counts until it has been refreshed.
		held := in.Prior.asPredecessor(live.Target)
		check(target, stored.Counts{}.AtLeast(held.Seen.Counts), held.countsUnseen() || held.Seen.Counts == nil, !held.Blind)
	}
	for _, predecessor := range in.countSources(live) {
		check(predecessor.Job, stored.Counts{}.AtLeast(predecessor.Seen.Counts), predecessor.countsUnseen(), false)
	}
	return refusal, warnings
}
