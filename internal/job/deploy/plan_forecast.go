package deploy

import (
	"maps"
	"slices"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/diff"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/phase"
)

// A Forecast says which of the job's attributes a plan may give as known, and with which values.
type Forecast struct {
	// Key has an empty part for each that is unknown.
	Key stored.Key
	// Files is nil while they are unknown.
	Files map[string]string
	// NoWait means that the apply is sure to wait for no rollout, and NoDrift that it is sure to leave no drift.
	NoWait, NoDrift bool
	// MayBeNoEdit means that the second plan may find each argument as it was, and then plans the state's values.
	// So a value that differs from the state's has to stay unknown.
	MayBeNoEdit bool

	// Job is the one that Nomad is expected to store. If it is nil, all that follows is unknown.
	Job *stored.Job
	// HidesValues means that whatever could repeat a write-only variable stays null.
	HidesValues bool
	// KnowsGroups is about their names. Counts has those of the groups whose count is known.
	KnowsGroups bool
	Counts      stored.Counts
	// KnowsRegion is false where the agent decides. SameJob means that Nomad keeps the job's create index.
	KnowsRegion, SameJob bool

	readings Readings
	prior    *Prior
	// preservesMeta means that the meta of a group or a task may be what the apply finds.
	preservesMeta bool
}

// A ValueSource says where the planned value of an attribute comes from.
type ValueSource int

// The sources of a planned value.
const (
	FromApply ValueSource = iota
	FromJobspec
	// FromState is for what the server chooses, as long as that part of the jobspec has no edit.
	FromState
)

// SourceOf is for a forecast that has a Job.
func (f Forecast) SourceOf(part diff.Part) ValueSource {
	switch after := f.readings.After; {
	case f.preservesMeta && (part.Name == "meta" || part.Name == "task"):
	case after.Knows(part):
		return FromJobspec
	case after.Agrees(f.readings.Before, part) && f.stateIsAsApplied(part):
		return FromState
	}
	return FromApply
}

func (f Forecast) stateIsAsApplied(part diff.Part) bool {
	hidValues := f.prior.Record.Source.Secret || f.prior.HidesValues
	return hidValues == f.HidesValues && !slices.ContainsFunc(f.prior.Record.Edits, part.MayBeTouchedBy)
}

func (in Inputs) forecast(key stored.Key, readings Readings) Forecast {
	f := Forecast{
		Key: key, NoWait: !in.Wait && !in.Unknown.Switches, NoDrift: in.leavesNoDrift(),
		MayBeNoEdit: in.Prior != nil && !in.Edited.Text && !in.allKnown(),
		readings:    readings, prior: in.Prior, preservesMeta: in.Unknown.PreserveFields || in.Preserve.Fields.ReachMeta(),
	}
	// The second plan may find an ignored jobspec's files to be no edit. Write-only variables change the form of their digests.
	filesAreOpen := in.ignoresJobspec() && !in.allKnown() || in.omitsSecretsOf(in.Prior)
	if in.Spec != nil && !filesAreOpen {
		f.Files = in.Spec.Files
	}
	after := readings.After
	if after == nil || in.Unknown.HidesValues {
		return f
	}
	counts := in.expectedCounts(after)
	f.Job, f.HidesValues, f.KnowsGroups = after.Job.Expected(counts), in.HidesValues, after.Knows(diff.Part{Name: "group"})
	maps.DeleteFunc(counts, func(group string, _ int) bool { return in.countIsOpen(group, key, after) })
	f.Counts = counts

	mayBeNew := in.mayBeRegisteredAnew(key)
	// Nomad takes "global" for the region of whichever agent is asked.
	leftToAgent := key.Region == "" || mayBeNew && key.Region == api.GlobalRegion
	f.KnowsRegion = !in.regionIsUnknown() && !leftToAgent
	f.SameJob = !mayBeNew && in.Prior.Sight != phase.Unknown
	return f
}

func (in Inputs) leavesNoDrift() bool {
	if in.Prior == nil {
		return true
	}
	// With an unknown argument, an apply may turn out to have no edit. It then leaves drift that is unseen or ignored as it is.
	mayKeepDrift := (in.blind() || in.ignoresOutsideEdit()) && !in.allKnown() && in.Prior.Drifted
	return !in.Prior.DriftUnchecked && !mayKeepDrift
}

// expectedCounts are those that an apply is expected to set. It leaves out the groups whose count the reading cannot tell.
func (in Inputs) expectedCounts(after *diff.Reading) stored.Counts {
	var carried stored.Counts
	if in.Prior != nil {
		carried = in.Prior.Record.CarriedCounts()
	}
	preserve := in.plannedPreserve(after.Job, statedIn(after.Job, after))
	counts, carried := after.Job.CountsOver(carried, preserve), preserve.Renamed.Apply(carried)
	maps.DeleteFunc(counts, func(group string, _ int) bool {
		_, runs := carried[group]
		mayBePreserved, isPreserved := runs && in.Preserve.MayCount(group, true), runs && in.Preserve.MayCount(group, false)
		lacksBounds := mayBePreserved && !after.Knows(diff.Part{Group: group, Name: "scaling"})
		lacksCount := !isPreserved && !after.Knows(diff.Part{Group: group, Name: "count"})
		return lacksBounds || lacksCount
	})
	return counts
}

// countIsOpen is true of a preserved count that depends on what the apply finds: a job to adopt, or another cluster.
func (in Inputs) countIsOpen(group string, key stored.Key, after *diff.Reading) bool {
	if in.Unknown.PreserveCounts {
		return true
	}
	scalable := after.Job.Group(group).Scaling != nil || !after.Knows(diff.Part{Group: group, Name: "scaling"})
	if !in.Preserve.MayCount(group, scalable) {
		return false
	}
	return in.Unknown.Exceptions || !in.keepsKey(key) || in.Prior.Sight == phase.Unknown || in.Prior.IsVacant()
}

// keepsKey is true of an update that is known not to move the job.
func (in Inputs) keepsKey(key stored.Key) bool {
	return key.IsNamed() && !in.regionIsUnknown() && in.updates(key)
}

func (in Inputs) mayBeRegisteredAnew(key stored.Key) bool {
	if !in.keepsKey(key) {
		return true
	}
	seen := in.Prior.Record.Seen
	return seen.Missing || seen.Kind != "" && seen.Kind != in.localKind()
}
