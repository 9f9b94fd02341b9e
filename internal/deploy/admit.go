package deploy

import (
	"cmp"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
)

// admit keeps an apply within what its plan could have shown. It gives a refusal, or else the warnings.
func (r Request) admit(live Live, sizes Sizes) (decision Decision) {
	if refusal := r.admitJobs(live); refusal != nil {
		return refuse(refusal)
	}
	if refusal := r.admitMultiregion(live); refusal != nil {
		return refuse(refusal)
	}
	refusal, warnings := r.admitCounts(live, sizes)
	if refusal != nil {
		stopped := live.Target.Stopped
		return Decision{Action: Refuse, Refusal: refusal, Restart: stopped != nil && !stopped.Finite() && !live.Target.Job.Runs()}
	}
	if prior := r.Prior; prior != nil && prior.Blind && live.Target.before() == nil && prior.Key.Matches(live.Change.Key) {
		warnings = append(warnings, registeredAgain(prior.Key))
	}
	return Decision{Warnings: warnings}
}

func (r Request) admitJobs(live Live) *notice.Notice {
	change, target := live.Change, live.Target
	otherKind := target.Job != nil && target.Job.Kind() != change.Job.Kind()
	if r.findsAnother(live) && !live.Equal() {
		return existsAlready(*change, live.Differences, notice.SideBySide)
	}
	prior := r.Prior
	switch {
	case prior == nil:
	case !prior.Key.Matches(change.Key):
		for _, former := range live.Formers {
			if former.Key == prior.Key && former.Job != nil && !former.Spared {
				return r.admitUpdate(former.Found)
			}
		}
	case otherKind:
		return cmp.Or(r.admitUpdate(target), prior.former(target).admitStop())
	default:
		return r.admitUpdate(target)
	}
	return nil
}

func (r Request) admitUpdate(held Found) *notice.Notice {
	prior := r.Prior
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
func (r Request) admitCounts(live Live, sizes Sizes) (refusal *notice.Notice, warnings []*notice.Notice) {
	check := func(running *job.Job, seen job.Counts, unseen, named bool) {
		for _, fall := range sizes.fallsFrom(running) {
			if refusal == nil {
				refusal = fall.refusal(seen, unseen)
			}
			if !named || fall.from != seen[fall.group] || !r.Prior.SameSource && (!fall.scaled || r.Preserve.Scaled) {
				warnings = append(warnings, fall.warning(live.Change.Key))
			}
		}
	}
	switch target := live.Target.before(); {
	case r.findsAnother(live):
		for _, former := range live.Formers {
			for _, fall := range sizes.fallsFrom(former.Job) {
				if !former.Spared {
					warnings = append(warnings, fall.warning(live.Change.Key))
				}
			}
		}
	case r.Prior != nil && r.Prior.Key.Matches(live.Change.Key):
		// A state from another provider has no counts until it has been refreshed.
		held := r.Prior.former(live.Target)
		check(target, job.Counts{}.AtLeast(held.Seen.Counts), held.countsUnseen() || held.Seen.Counts == nil, !held.Blind)
	}
	for _, former := range r.givers(live) {
		check(former.Job, job.Counts{}.AtLeast(former.Seen.Counts), former.countsUnseen(), false)
	}
	return refusal, warnings
}
