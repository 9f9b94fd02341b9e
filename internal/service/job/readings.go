package job

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/deploy"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/diff"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/spec"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
)

const varsWOName = "vars_wo"

// A memo is the reading of a job that reads files, since the state has only their digests. Its JSON is part of the state's format.
type memo struct {
	// Of is a digest of the inputs that it was made from.
	Of      string          `json:"of"`
	Reading json.RawMessage `json:"reading"`
}

func (m jobModel) inputsDigest(source deploy.Source) string {
	inputs := fmt.Appendf(nil, "%s %s %s %v", m.Jobspec, m.hcl2.Vars, m.hcl2.VarsWOVersion, source.Files)
	return fmt.Sprintf("%.12x", sha256.Sum256(inputs))
}

// read gives nil for a jobspec that is unknown, or that only Nomad can make out.
func (m jobModel) read(calls map[string]string) *diff.Reading {
	input, known := m.jobspecInput()
	if !known {
		return nil
	}
	// Nomad has the last word on what cannot be read here.
	result, _ := diff.Read(input, spec.Basis{Calls: calls, SecretVersion: m.hcl2.VarsWOVersion.String()})
	return result
}

// writeMemo takes the model as the state will hold it, with its write-only variables.
func (m jobModel) writeMemo(ctx context.Context, private session.Private, jobspec *spec.Spec) diag.Diagnostics {
	var applied *diff.Reading
	if len(jobspec.Calls) > 0 {
		applied = m.read(jobspec.Calls)
	}
	if applied == nil {
		return private.SetKey(ctx, memoKey, nil)
	}
	kept := applied.Memo(deploy.Inputs{Spec: jobspec}.Visibility())
	return session.WritePrivate(ctx, private, memoKey, memo{m.inputsDigest(deploy.SourceOf(jobspec)), json.RawMessage(kept)})
}

func (p *planner) readJobspecs(ctx context.Context, private session.Private) {
	if p.Spec == nil {
		return
	}
	if p.after = p.config.read(p.Spec.Calls); p.Prior != nil {
		p.before = p.readApplied(ctx, private)
	}
}

// readApplied gives the job that was last applied, or nil.
func (p *planner) readApplied(ctx context.Context, private session.Private) *diff.Reading {
	if p.Prior.SameSource {
		return p.after
	}
	state, source := p.state, p.Prior.Record.Source
	if source.Secret {
		// The state lacks even their names.
		state.hcl2.VarsWO = p.config.hcl2.VarsWO
	}
	if source.Matches(deploy.SourceOf(p.Spec)) {
		state.hcl2.BaseDir = p.config.hcl2.BaseDir
		return state.read(p.Spec.Calls)
	}
	if kept, err := session.ReadPrivate[memo](ctx, private, memoKey); err == nil && kept.Of == state.inputsDigest(source) {
		if recalled, err := diff.Memo(kept.Reading).Recall(); err == nil {
			return recalled
		}
	}
	if source.Secret {
		return state.read(nil)
	}
	return state.read(source.Files)
}

// problemsOf is for a plan in which Nomad has not seen the jobspec. It is nil if there are none.
func problemsOf(local *diff.Reading) *notice.Notice {
	if local == nil || len(local.Problems) == 0 {
		return nil
	}
	lines := make([]string, len(local.Problems))
	for i, problem := range local.Problems {
		lines[i] = problem.String()
	}
	return notice.New("The jobspec may be invalid", "%s\n\nNomad could not be asked, and decides at apply. If it is newer than this provider, it may know more.",
		strings.Join(lines, "\n"))
}
