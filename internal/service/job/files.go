package job

import (
	"context"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/deploy"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

// refreshFiles notes the files as they are at the plan, so that its apply can tell if they have changed since.
// It also fills in what a state from another provider, an import or an older release lacks.
func (m *jobModel) refreshFiles(ctx context.Context, private session.Private, remembered *deploy.Record) diag.Diagnostics {
	remembered.FilesSeen = nil
	if remembered.Source.Known && len(remembered.Source.Files) == 0 {
		m.Files = tfvalue.MapValue(map[string]string{})
		return nil
	}
	// A jobspec that does not load is reported by the plan. The state lacks the values of write-only variables.
	jobspec, _ := m.loadJobspec()
	if jobspec == nil || remembered.Source.Secret {
		return nil
	}
	if !remembered.Source.Known {
		remembered.Source = deploy.SourceOf(jobspec)
	}
	if len(jobspec.Files) > 0 {
		remembered.FilesSeen = jobspec.Files
	}
	if !remembered.Source.Matches(deploy.SourceOf(jobspec)) {
		return nil
	}
	if m.Files.IsNull() {
		m.Files = tfvalue.MapValue(jobspec.Files)
	}
	if kept, _ := private.GetKey(ctx, memoKey); len(kept) == 0 {
		return m.writeMemo(ctx, private, jobspec)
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
	if sameInputs && !p.Prior.Blind && !p.Prior.Drifted && len(deploy.ChangedFiles(tfvalue.StringMap(p.state.Files), seen, true)) == 0 {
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
