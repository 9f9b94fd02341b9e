package job

import (
	"context"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/deploy"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/lifecycle"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
)

// refreshFiles notes the files as they are at the plan, so that its apply can tell if they have changed since.
// It also fills in what a state from another provider, an import or an older release lacks.
func (m *model) refreshFiles(ctx context.Context, private lifecycle.Private, record *deploy.Record) diag.Diagnostics {
	record.FilesSeen = nil
	if record.Source.Known && len(record.Source.Files) == 0 {
		m.Files = lifecycle.MapValue(map[string]string{})
		return nil
	}
	// A jobspec that does not load is reported by the plan. The state lacks the values of write-only variables.
	spec, _ := m.loadJobspec()
	if spec == nil || record.Source.Secret {
		return nil
	}
	if !record.Source.Known {
		record.Source = deploy.SourceOf(spec)
	}
	if len(spec.Files) > 0 {
		record.FilesSeen = spec.Files
	}
	if !record.Source.Matches(deploy.SourceOf(spec)) {
		return nil
	}
	if m.Files.IsNull() {
		m.Files = lifecycle.MapValue(spec.Files)
	}
	if kept, _ := private.GetKey(ctx, memoKey); len(kept) == 0 {
		return m.writeMemo(ctx, private, spec)
	}
	return nil
}

// checkFiles gives our own error in the plan that apply makes, where Terraform would speak of a bug in the provider.
func (p *planner) checkFiles() error {
	if p.Prior == nil || p.Refreshed() {
		return nil
	}
	seen := p.Prior.Record.FilesSeen
	if seen == nil || p.Spec == nil || p.Spec.Files == nil || p.Spec.Secret || !p.config.hcl2.BaseDir.Equal(p.state.hcl2.BaseDir) {
		return nil
	}
	sameInputs := sameText(p.config, p.state) && sameVariables(p.config, p.state)
	if sameInputs && !p.Prior.Blind && !p.Prior.Drifted && len(deploy.ChangedFiles(lifecycle.StringMap(p.state.Files), seen, true)) == 0 {
		// That refresh planned no update. So this plan has had none, and is the first to see the edit.
		return nil
	}
	if changed := deploy.ChangedFiles(seen, p.Spec.Files, sameInputs); len(changed) > 0 {
		return deploy.FilesChanged(changed)
	}
	return nil
}

// warnOfFiles says why there is an update, since a digest does not.
func (p *planner) warnOfFiles() {
	applied := p.Prior.Record.Source
	if p.Spec == nil || !p.Spec.Complete || !applied.Known || !sameText(p.config, p.state) || !sameVariables(p.config, p.state) {
		return
	}
	if calls := deploy.ChangedFiles(applied.Files, deploy.SourceOf(p.Spec).Files, true); len(calls) > 0 {
		p.warn(notice.New("A file that the job reads has changed", "Apply updates %s with the new result of %s.", p.Prior.Key, strings.Join(calls, ", ")))
	}
}
