package job

import (
	"context"
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/deploy"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/lifecycle"
)

// replacementWarning is in every state, and unknown in the plan of a create, so the CLI prints it for each replacement.
// A diagnostic cannot say it: the first plan call is not told of -replace, and the warnings of the second are dropped.
// Nor can a planned value: under create_before_destroy, the plan at apply cannot tell a replacement from a create.
const replacementWarning = "A replacement stops every allocation first. To restart without an outage, use restart_triggers."

// A replacement is what the plan of a create tells the delete before it. Terraform hands that plan's
// private state to the delete, and to nothing else. Under create_before_destroy it is lost.
type replacement struct {
	Successor deploy.Successor
	// For a tainted resource this is all that the delete gets.
	Tainted, Blind bool
	Held           *heldRecord
	RunOnce        bool
}

// planCreate is also the second call for a replacement, and the only one for that of a tainted resource.
func (p *planner) planCreate(ctx context.Context, private lifecycle.Private) {
	record, _ := private.GetKey(ctx, recordKey)
	holders, blind := p.holders.of(p.key)
	next := replacement{
		Tainted: len(record) == 0, Blind: blind, RunOnce: p.RunOnce,
		Successor: deploy.Successor{Key: p.key, Sizes: p.previewed.Sizes, Namespace: p.Namespace, DefaultRegion: p.Settings.Region, PolicyOverride: p.PolicyOverride},
	}
	next.Successor.Preserve = p.Preserve
	if p.config.PreserveCounts.IsUnknown() {
		// No count is known to fall. The create checks again.
		next.Successor.Preserve.Counts = true
	}
	if input, known := p.config.jobspecInput(); known && (!next.Tainted || len(holders) > 0) {
		input.SecretVars = maps.Clone(input.SecretVars)
		for name := range input.SecretVars {
			input.SecretVars[name] = nil
		}
		next.Successor.Input, next.Successor.Files = &input, p.Spec.Files
	}
	if next.Tainted && len(holders) == 1 {
		// A resource is refreshed just before it is planned, so a lone holder is either this one, or none that is replaced.
		if next.Held = &holders[0]; p.RunOnce && p.previewed.Job != nil {
			p.diagnostics.Append(lifecycle.Explain(p.previewed.AdmitRerun(next.Held.Record))...)
		}
	}
	p.diagnostics.Append(lifecycle.WritePrivate(ctx, private, replacementKey, next)...)
	// Only a first plan is sure to show a replacement as one, and not as a create beside the delete of its deposed object.
	if next.Tainted && len(holders) < 2 {
		p.noteHandover(deploy.Party{Key: p.key, Takes: true, RunOnce: p.RunOnce})
	}
}

// planUpdate says what becomes of the old job, and makes the update a replacement where Nomad or the user asks for that.
func (p *planner) planUpdate(resp *resource.ModifyPlanResponse) {
	prior := p.Prior
	moves := !prior.Key.Matches(p.key)
	replaces := p.mayReplace && p.Replaces(p.key, p.kind)
	if moves {
		p.warn(p.MoveNotice(p.key, replaces))
		p.noteHandover(deploy.Party{Key: p.key, Takes: true, Moves: true, RunOnce: p.RunOnce})
		if !prior.Shared {
			p.noteHandover(deploy.Party{Key: prior.Key, Moves: true})
		}
	}
	if p.warn(p.KindNotice(p.key, p.kind)); p.RunOnce && p.Wait && prior.SameSource && !moves && !p.Restart {
		p.warn(prior.RunOnceNotice())
	}
	if !replaces {
		return
	}
	// Terraform heeds only a path whose planned value differs, and planLocally leaves these unknown or new. The plan of the create follows.
	p.planLocally()
	switch {
	case !moves:
		resp.RequiresReplace.Append(path.Root("type"))
	case prior.Key.Matches(job.Key{ID: p.key.ID, Namespace: p.key.Namespace}):
		resp.RequiresReplace.Append(path.Root("region"))
	case prior.Key.Matches(job.Key{ID: p.key.ID}):
		resp.RequiresReplace.Append(path.Root("namespace"))
	default:
		resp.RequiresReplace.Append(path.Root("id"))
	}
}

func (p *planner) planDestroy() {
	// A deposed object is planned again at apply, beside the create that replaces it.
	if p.Refreshed() && !p.state.shared() {
		p.noteHandover(deploy.Party{Key: p.state.key()})
	}
}

func (p *planner) noteHandover(party deploy.Party) {
	warning, refusal := p.handovers.Note(party)
	if p.warn(warning); refusal != nil {
		p.diagnostics.Append(lifecycle.Explain(refusal)...)
	}
}
