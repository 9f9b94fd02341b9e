package deploy

import (
	"maps"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/spec"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
)

// Arguments are those of a configuration, a plan or a state, in Go's types.
type Arguments struct {
	Settings
	Jobspec spec.Input
	// Triggers are restart_triggers. A nil value is not known yet.
	Triggers map[string]*string

	// ShownFields are the paths whose values changes may show.
	ShownFields []string

	// HasHCL2Block is also true of an empty hcl2 block.
	HasHCL2Block bool
	// HidesValues means that there are write-only variables, or a version of them.
	HidesValues bool
	// SecretVersion stands for their values wherever two jobspecs are compared.
	SecretVersion string
	// SecretsToHash is the write-only variables as one text. It is empty without such variables, and while any is unknown.
	SecretsToHash string
	// ReadingOf is what, beside the files, a record.AppliedReading is made from. It is empty without allow_fs.
	ReadingOf string

	Unknown Unknowns
}

// Unknowns say which arguments a plan does not know yet. Those hold their zero values.
type Unknowns struct {
	// Any is about the resource's own arguments, and Region about the provider's.
	Any, Region bool
	// Text is the jobspec itself. Reading also covers the arguments that say how to read the jobspec.
	Text, Reading bool

	// SecretNames means that vars_wo is unknown as a whole.
	SecretNames, HidesValues   bool
	Namespace, Triggers        bool
	PreserveCounts, Exceptions bool
	PreserveFields             bool
	// Switches are those three, and all others that decide what an update does with a given jobspec.
	Switches bool
}

// load gives nil while the jobspec is unknown.
func (a Arguments) load() (*spec.Spec, error) {
	if a.Unknown.Reading {
		return nil, nil
	}
	// Under ignore_changes the text is the state's, whose mark is not for Nomad.
	a.Jobspec.Text = spec.Unmarked(a.Jobspec.Text)
	jobspec, err := spec.Load(a.Jobspec)
	if err != nil {
		return nil, notice.Titled(InvalidJobspec, err)
	}
	return jobspec, nil
}

// InvalidJobspec is the summary of each error that the jobspec's text has.
const InvalidJobspec = "Invalid jobspec"

// An InputDiff says how the inputs differ from those that were last applied. What is unknown counts as different.
type InputDiff struct {
	// Text is an edit of more than comments and white space, and Format one of json.
	Text, Format bool
	// Variables is an edit of more than the spelling of their values.
	Variables, SecretVersion bool
	// Source means that the same text may give another job: by its files, or by gaining or losing write-only variables.
	Source bool
	// Triggers means that restart_triggers asks for a restart.
	Triggers bool
}

// SameSource reports whether the jobspec, its variables and its files are as last applied.
func (d InputDiff) SameSource() bool { return d.sameTextAndVariables() && !d.Format && !d.Source }

func (d InputDiff) sameTextAndVariables() bool { return !d.Text && !d.Variables && !d.SecretVersion }

// diffArguments leaves Source to the caller, since that takes the disk.
func diffArguments(before, now Arguments) InputDiff {
	return InputDiff{
		Text:          now.Unknown.Text || !spec.SameButForLayout(now.Jobspec.Text, before.Jobspec.Text),
		Format:        now.Jobspec.JSON != before.Jobspec.JSON,
		Variables:     !sameVariables(before.Jobspec, now.Jobspec),
		SecretVersion: now.SecretVersion != before.SecretVersion,
		Triggers:      triggersRestart(before, now),
	}
}

func sameVariables(before, now spec.Input) bool {
	for name, value := range now.Vars {
		was := before.Vars[name]
		if value == nil || was == nil || !spec.SameValue(now.Text, name, *value, *was) {
			return false
		}
	}
	return len(now.Vars) == len(before.Vars)
}

// triggersRestart is false when the triggers are set for the first time, or removed.
func triggersRestart(before, now Arguments) bool {
	switch {
	case len(before.Triggers) == 0:
		return false
	case len(now.Triggers) == 0:
		return now.Unknown.Triggers
	}
	return !maps.EqualFunc(before.Triggers, now.Triggers, func(was, is *string) bool {
		return was != nil && is != nil && *was == *is
	})
}
