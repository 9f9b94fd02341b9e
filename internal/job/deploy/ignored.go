package deploy

import (
	"slices"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/spec"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
)

// A provider cannot see ignore_changes. But for an ignored argument, a plan gets the refreshed state's value as the configuration's.
// So a refresh that finds something to undo puts a mark at the end of the state's jobspec.
// A plan that gets the mark back has the jobspec under ignore_changes.
// An ignored write-only argument comes as null, and has its value again only in the apply itself.

// MarkJobspec ends a refresh, and gives the jobspec for the state.
func (p *Prior) MarkJobspec(private record.Private) string {
	text := p.Jobspec.Text
	if p.marked {
		text = spec.Unmarked(text)
	}
	if !p.Record.ChangedOutside && !p.filesChanged {
		private.SetMarked("")
		return text
	}
	text = spec.Marked(text)
	private.SetMarked(text)
	return text
}

// IsMarked reports whether a refresh has marked the state's jobspec.
func (p *Prior) IsMarked() bool { return p != nil && p.marked }

// ignoresJobspec is false while the refresh has found nothing to ignore.
func (in Inputs) ignoresJobspec() bool {
	return in.Prior.IsMarked() && in.Jobspec.Text == in.Prior.Jobspec.Text
}

// ignoresOutsideEdit reports whether someone has changed the job, and ignore_changes lets that edit stand.
func (in Inputs) ignoresOutsideEdit() bool {
	return in.ignoresJobspec() && in.Prior.Record.ChangedOutside
}

// omitsSecretsOf reports whether the write-only variables have gone while their block and their version stay.
// The variables may be under ignore_changes. Like any change of write-only values, their absence is no edit.
func (a Arguments) omitsSecretsOf(prior *Prior) bool {
	hadSecrets := prior != nil && prior.Record.Source.Known && prior.Record.Source.Secret
	return hadSecrets && a.HasHCL2Block && len(a.Jobspec.SecretVars) == 0 && a.SecretVersion == prior.SecretVersion
}

// expectingSecrets is for a plan, whose apply may get the write-only variables that it lacks.
func (a Arguments) expectingSecrets(prior *Prior) Arguments {
	if a.omitsSecretsOf(prior) {
		a.Jobspec.MoreVars, a.Unknown.SecretNames, a.Unknown.HidesValues = true, true, true
	}
	return a
}

// undoesIgnoredNotice is nil unless an edit of another argument deploys over an outside edit that the user ignores.
func (in Inputs) undoesIgnoredNotice(changes []string) *notice.Notice {
	if !in.ignoresOutsideEdit() || slices.Equal(changes, []string{alreadyRuns}) {
		return nil
	}
	reason := "An edit of another argument registers that jobspec again, which undoes the outside edit."
	if !in.allKnown() {
		reason = "An argument is not known until apply. If it has changed, apply registers that jobspec again, " +
			"which undoes the outside edit."
	}
	return notice.New("This update undoes an outside edit",
		"Someone has changed %s, and ignore_changes keeps its jobspec as it is in the state. %s To keep the outside edit, "+
			"take back your own, or bring the outside edit into the jobspec and remove ignore_changes.", in.Prior.Key, reason)
}

// leavesSource is true of an apply that has other files or write-only variables than the last, and does not take that for an edit.
// Unless it registers the job all the same, the record has to stay with those of the last.
func (in Inputs) leavesSource() bool {
	return in.omitsSecretsOf(in.Prior) || in.ignoresJobspec() && in.Edited.Source
}
