package deploy

import (
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
)

// Found is a job as an apply finds it, with what the delete of a replacement has done to it.
type Found struct {
	// Job is nil if Nomad has none.
	Job *stored.Job
	// Stopped is the job as it was before this apply stopped it.
	Stopped *stored.Job
	// ToPurge means that the delete of a replacement has left its purge to the create.
	ToPurge bool
	// History holds the job's versions. It is read only if the job has changed since the state saw it.
	History []*stored.Job
}

// before is the job as it was before any stop by this apply.
func (f Found) before() *stored.Job {
	if f.Stopped != nil && !f.Job.Runs() {
		return f.Stopped
	}
	return f.Job
}

// A Predecessor is a job that a resource has held, and gives up.
type Predecessor struct {
	Found
	Key  stored.Key
	Seen record.LastSeen
	// Written are the counts of its jobspec, as far as they are known.
	Written stored.Counts
	// Applied and Preserve are what Seen's digest was taken under.
	Applied  stored.Fingerprint
	Preserve stored.Preserve
	// Blind means that the plan could not see the job.
	Blind bool
	// Spared means that another resource holds the job now, so it is not to be stopped.
	Spared bool
	// Released means that the delete of a replacement has checked the job, and has stopped it or left it on purpose.
	Released bool
	// lost means that Nomad no longer has the job's counts under the new key, so a failed create has to save them.
	lost bool
	// removal is the delete that has released the job. It is nil for a leftover.
	removal *Removal
}

func (p Predecessor) countsUnseen() bool { return p.Blind || p.Seen.BesideFallback }

// A likeness is how a live job compares with the one that the state saw, scaling aside.
type likeness int

const (
	asSeen likeness = iota
	edited
	another
	unrecognised
)

func (p Predecessor) likeness() likeness {
	switch {
	case p.Job == nil || p.Released:
		return asSeen
	case p.Seen.Missing:
		return another
	case p.Seen.Stamp == stored.Stamp{}:
		return unrecognised
	}
	then, related := p.Seen.Find(p.Job, p.History)
	sameVersion := then != nil && stored.SameButForCounts(then, p.Job)
	switch {
	case !related:
		return another
	case sameVersion, p.Seen.Digest != "" && p.Seen.Digest == p.Applied.Digest(p.Job, p.Preserve):
		return asSeen
	case then == nil && p.Seen.Digest == "":
		return unrecognised
	}
	return edited
}

// admitStop refuses to stop a job that the plan did not mean.
func (p Predecessor) admitStop() *notice.Notice {
	switch likeness := p.likeness(); {
	case likeness == another:
		return notTheSame(p.Key)
	case likeness == edited && p.Blind:
		return editedUnseen(p.Key)
	case likeness == unrecognised && p.Blind:
		return notRecognised(p.Key)
	}
	return nil
}
