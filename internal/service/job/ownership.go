package job

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/deploy"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/ledger"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

// noteOpened tells the ledger of a job in the state. Without a refresh, nothing else shows a tainted one.
func (s *Session) noteOpened(state *tfprotov6.RawState) {
	var held struct {
		stored.Key
		StopsAtDestroy *bool `json:"deregister_on_destroy"`
	}
	if state == nil || json.Unmarshal(state.JSON, &held) != nil {
		return
	}
	var m jobModel
	m.ID, m.Namespace, m.Region = types.StringValue(held.ID), tfvalue.TextOrNull(held.Namespace), types.StringValue(held.Region)
	outlives := held.StopsAtDestroy != nil && !*held.StopsAtDestroy
	s.Ledger.Opened(ledger.Copy{Thing: deploy.Thing(m.key()), ResourceType: typeName, Outlives: outlives})
}

// heldDeeds are the deed on the job of a state, and the giving up of the old jobs that a rename has yet to stop.
func (s *Session) heldDeeds(intent ledger.Intent, state jobModel, remembered deploy.Record) []ledger.Entry {
	held := deploy.Thing(state.key())
	held.ByDefault = held.ByDefault || s.Region == "" && !remembered.Source.OwnRegion
	intents := []ledger.Entry{{Thing: held, Intent: intent, Outlives: !state.withDefaults().DeregisterOnDestroy.ValueBool()}}
	for _, leftover := range remembered.Leftovers {
		if intent != ledger.Leaves {
			intents = append(intents, ledger.Entry{Thing: deploy.Thing(leftover.Key), Intent: ledger.GivesUp})
		}
	}
	return intents
}

func deedOfStop(stops bool) ledger.Intent {
	if stops {
		return ledger.GivesUp
	}
	return ledger.Leaves
}

// takes is empty while the job's name is unknown.
func (p *planner) takes() []ledger.Entry {
	if p.key.ID == "" || p.key.Namespace == "" {
		return nil
	}
	thing := deploy.Thing(p.key)
	if existing := p.previewed.Existing; existing != nil {
		thing.Place = deploy.Thing(existing.Key()).Place
	}
	// Without Nomad, the agent's region may be any.
	thing.Anywhere = p.key.Region == "" && p.previewed.Job == nil
	return []ledger.Entry{{Thing: thing, Intent: ledger.Takes}}
}

func (p *planner) noteCreate(ctx context.Context, private session.Private) {
	replaces := session.IsReplacement(ctx, private)
	p.diagnostics.Append(p.NotePlannedCreate(ctx, private, typeName, p.takes()...)...)
	if !replaces {
		p.refuseToOverwrite(ctx)
	}
}

func (p *planner) noteUpdate(ctx context.Context, private session.Private) {
	prior := p.Prior
	if p.NeedsNoRequest() || prior.Key.Matches(p.key) {
		p.diagnostics.Append(p.NotePlan(ctx, private, p.heldDeeds(ledger.Keeps, p.state, prior.Record)...)...)
		return
	}
	intents := slices.Concat(p.heldDeeds(deedOfStop(p.StopOld), p.state, prior.Record), p.takes())
	p.diagnostics.Append(p.NotePlan(ctx, private, intents...)...)
	p.refuseToOverwrite(ctx)
}

func (p *planner) noteDestroy(ctx context.Context, private session.Private, remembered deploy.Record) {
	intent := deedOfStop(p.state.withDefaults().DeregisterOnDestroy.ValueBool() && !p.state.isVacant())
	p.diagnostics.Append(p.NotePlan(ctx, private, p.heldDeeds(intent, p.state, remembered)...)...)
	p.plannedDestroys.Store(session.HolderOf(ctx, private).ID, true)
}

// isDeposed is for a delete. Only that of a deposed copy gets a plan call from the apply itself.
func (s *Session) isDeposed(ctx context.Context, private session.Private) bool {
	_, planned := s.plannedDestroys.Load(session.HolderOf(ctx, private).ID)
	return planned && s.Ledger.OnePlan
}

// refuseToOverwrite leaves it to the create if Nomad does not answer, and in an apply: Terraform puts
// back what it has deposed when a create fails, but not when the plan call before that does.
func (p *planner) refuseToOverwrite(ctx context.Context) {
	existing := p.previewed.Existing
	if p.diagnostics.HasError() || existing == nil || p.Applying || p.Ledger.MayBeTainted(deploy.Thing(existing.Key())) {
		return
	}
	if err := p.previewed.AdmitCreate(ctx, p.Cluster.ForPlan()); p.Postpones(err) {
		p.diagnostics.Append(p.WarnUnreachable(err)...)
	} else {
		p.fails(err)
	}
}
