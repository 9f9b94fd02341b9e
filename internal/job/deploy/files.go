package deploy

import (
	"maps"
	"slices"
	"strings"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/phase"
)

// changedFiles names the entries that differ between two readings of the disk, or that only one of them has.
func changedFiles(before, now map[string]string) []string {
	return slices.DeleteFunc(stored.KeysOfBoth(before, now), func(name string) bool { return before[name] == now[name] })
}

// checkFilesAreAsSeen refuses an apply if a file that the jobspec reads has changed since the plan.
func checkFilesAreAsSeen(changed []string) error {
	if len(changed) == 0 {
		return nil
	}
	return notice.New("A file is not as the plan saw it", "What the jobspec reads has changed since the plan or its refresh: %s. "+
		"Nothing was registered. Apply with the files that the plan had, or plan again, without -refresh=false.",
		strings.Join(changed, ", "))
}

// checkFilesOfSecondPlan gives our own error for a file that has changed since the refresh.
// Terraform would otherwise find that the two plans differ, and speak of a bug in the provider.
func (in Inputs) checkFilesOfSecondPlan() error {
	if in.Prior == nil || in.Phase == phase.Plan || in.Spec == nil {
		return nil
	}
	seen, now := in.Prior.Record.FilesSeen, in.Spec.Files
	if seen == nil || now == nil || in.Spec.Secret || in.Jobspec.BaseDir != in.Prior.Jobspec.BaseDir {
		return nil
	}
	changed := changedFiles(seen, now)
	if !in.Edited.sameTextAndVariables() {
		// The edit may read other files than the refresh did.
		return checkFilesAreAsSeen(slices.DeleteFunc(changed, func(name string) bool { return seen[name] == "" || now[name] == "" }))
	}
	refreshLedToUpdate := in.blind() || in.Prior.Drifted || !maps.Equal(in.Prior.Files, seen)
	if !refreshLedToUpdate {
		// So this is a plan with -refresh=false, and the first to see the edit.
		return nil
	}
	return checkFilesAreAsSeen(changed)
}

// filesNotice says why there is an update, since a digest does not. It is nil unless a file is the reason.
func (in Inputs) filesNotice() *notice.Notice {
	applied := in.Prior.Record.Source
	if in.Spec == nil || !in.Spec.Complete || !applied.Known || !in.Edited.sameTextAndVariables() {
		return nil
	}
	calls := changedFiles(applied.Files, sourceOf(in.Spec).Files)
	if len(calls) == 0 {
		return nil
	}
	return notice.New("A file that the job reads has changed", "Apply updates %s with the new result of %s.",
		in.Prior.Key, strings.Join(calls, ", "))
}
