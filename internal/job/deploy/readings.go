package deploy

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/diff"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/spec"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
)

// Readings are the job as it was last applied and as it is configured, made out without Nomad. Either may be nil.
type Readings struct{ Before, After *diff.Reading }

func (r Readings) areComplete() bool { return r.Before != nil && r.After != nil }

// ReadJobspecs reads none for a job that has no edit.
func (in Inputs) ReadJobspecs() Readings {
	if in.Spec == nil || !in.situation().isEdit() {
		return Readings{}
	}
	return in.readBoth()
}

func (in Inputs) readBoth() (readings Readings) {
	readings.After = in.read(in.Spec.Calls)
	switch {
	case in.Prior == nil:
	case in.Edited.SameSource():
		readings.Before = readings.After
	default:
		readings.Before = in.readApplied(in.Prior.keptReading)
	}
	return readings
}

// readApplied has only the state's text and variables. For files that have changed since, it needs the reading that was kept.
func (in Inputs) readApplied(kept *record.AppliedReading) *diff.Reading {
	applied, source := in.Prior.Arguments, in.Prior.Record.Source
	if source.Secret {
		// The state lacks even their names.
		applied.Jobspec.SecretVars, applied.Jobspec.MoreVars = in.Jobspec.SecretVars, in.Unknown.SecretNames
	}
	if source.Matches(sourceOf(in.Spec)) {
		applied.Jobspec.BaseDir = in.Jobspec.BaseDir
		return applied.read(in.Spec.Calls)
	}
	if kept != nil && kept.Of == applied.digestWith(source) {
		if recalled, err := diff.Memo(kept.Memo).Recall(); err == nil {
			return recalled
		}
	}
	if source.Secret {
		return applied.read(nil)
	}
	return applied.read(source.Files)
}

// read gives nil for a jobspec that is unknown, or that only Nomad can make out.
func (a Arguments) read(calls map[string]string) *diff.Reading {
	if a.Unknown.Reading {
		return nil
	}
	reading, _ := diff.Read(a.Jobspec, spec.Basis{Calls: calls, SecretVersion: a.SecretVersion}) // Nomad has the last word.
	return reading
}

// readingToKeep is nil for a jobspec that reads no files, since that can be read again from the state.
func (a Arguments) readingToKeep(jobspec *spec.Spec) *record.AppliedReading {
	if len(jobspec.Calls) == 0 {
		return nil
	}
	reading := a.read(jobspec.Calls)
	if reading == nil {
		return nil
	}
	memo := reading.Memo(Inputs{Arguments: a, Spec: jobspec}.visibility())
	return &record.AppliedReading{Of: a.digestWith(sourceOf(jobspec)), Memo: json.RawMessage(memo)}
}

// digestWith is part of the state's format.
func (a Arguments) digestWith(source record.Source) string {
	return fmt.Sprintf("%.12x", sha256.Sum256(fmt.Appendf(nil, "%s %v", a.ReadingOf, source.Files)))
}

// visibility says which of the job's values a plan may show.
func (in Inputs) visibility() diff.Visibility {
	level := diff.PublicValues
	switch {
	case in.Spec.Secret:
		level = diff.NoValues
	case in.Prior != nil && in.Prior.Record.Source.Secret:
		// The former reading has a variable's default where it was write-only, and so is wrong even of a chosen field.
		return diff.Visibility{}
	case in.Spec.ShowValues:
		level = diff.AllValues
	}
	return diff.Visibility{Level: level}.Choosing(in.ShownFields)
}
