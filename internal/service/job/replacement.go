package job

import (
	"context"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/deploy"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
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
	Held           []heldRecord
	RunOnce        bool
}

// planCreate is also the second call for a replacement, and the only one for that of a tainted resource.
func (p *planner) planCreate(ctx context.Context, private session.Private) {
	remembered, _ := private.GetKey(ctx, recordKey)
	next := replacement{
		Tainted: len(remembered) == 0, RunOnce: p.RunOnce,
		Successor: deploy.Successor{
			Key: p.key, KeyIsFinal: p.keyIsFinal(), Sizes: p.previewed.Sizes,
			Namespace: p.Namespace, DefaultRegion: p.Settings.Region, PolicyOverride: p.PolicyOverride,
		},
	}
	if next.Tainted {
		next.Held, next.Blind = p.taintedRecords()
	}
	next.Successor.Preserve = p.Preserve
	if p.config.PreserveCounts.IsUnknown() {
		// No count is known to fall. The create checks again.
		next.Successor.Preserve.Counts = true
	}
	if input, known := p.config.jobspecInput(); known && (!next.Tainted || len(next.Held) > 0) {
		input.SecretVars = maps.Clone(input.SecretVars)
		for name := range input.SecretVars {
			input.SecretVars[name] = nil
		}
		next.Successor.Input, next.Successor.Files = &input, p.Spec.Files
	}
	if p.RunOnce {
		p.admitRerun(next.Held, next.Blind)
	}
	p.diagnostics.Append(session.WritePrivate(ctx, private, replacementKey, next)...)
}

func (p *planner) keyIsFinal() bool {
	if p.key.ID == "" || p.key.Namespace == "" || p.regionIsUnknown() {
		return false
	}
	return p.previewed.Job != nil || p.Spec.Region.Known && !p.Spec.Multiregion
}

// taintedRecords are those that may be this resource's, which is refreshed just before it is planned.
// Where a deposed copy holds the job too, neither record is sure to be.
func (p *planner) taintedRecords() (records []heldRecord, blind bool) {
	// Under a new ID, the tainted job may be any.
	blind = p.refreshed.anyIsBlind()
	if p.key.ID == "" {
		return nil, blind
	}
	holders := p.refreshed.of(p.key)
	for _, held := range holders {
		copies := slices.DeleteFunc(slices.Clone(holders), func(other heldRecord) bool { return other.Key != held.Key })
		if len(copies) == 1 {
			records = append(records, held)
		}
	}
	return records, blind
}

// admitRerun passes over the same job in another region, which names its region where this one does not.
func (p *planner) admitRerun(candidates []heldRecord, blind bool) {
	for _, held := range candidates {
		switch {
		case p.key.Region == "" && held.Record.Source.OwnRegion:
		case p.previewed.Job != nil:
			p.fails(p.previewed.AdmitRerun(held.Record))
		case blind:
			p.fails(deploy.AdmitBlindRerun(held.Key, held.Record))
		}
	}
}

// planUpdate says what becomes of the old job, and makes the update a replacement where Nomad or the user asks for that.
func (p *planner) planUpdate(resp *resource.ModifyPlanResponse) {
	prior := p.Prior
	moves := !prior.Key.Matches(p.key)
	replaces := p.mayReplace && p.Replaces(p.key, p.kind)
	if moves {
		p.warn(p.MoveNotice(p.key, replaces))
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
	case prior.Key.Matches(stored.Key{ID: p.key.ID, Namespace: p.key.Namespace}):
		resp.RequiresReplace.Append(path.Root("region"))
	case prior.Key.Matches(stored.Key{ID: p.key.ID}):
		resp.RequiresReplace.Append(path.Root("namespace"))
	default:
		resp.RequiresReplace.Append(path.Root("id"))
	}
}
