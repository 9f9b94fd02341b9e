package session

import (
	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/ledger"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
)

// NoteHeld is for each refresh that leaves the resource in the state.
func (s *Session) NoteHeld(private record.Private, thing ledger.Thing) {
	private.SetHolder(s.Ledger.Refreshed(private.Holder(), thing))
}

// NotePlan is for the plan of a resource that is in the state. It fails if its intents conflict with another resource's.
func (s *Session) NotePlan(private record.Private, intents ...ledger.Entry) diag.Diagnostics {
	holder := private.Holder()
	holder.Replaced = false
	private.SetHolder(holder)
	return explainConflict(s.Ledger.Plan(holder, intents...))
}

// NotePlannedCreate is NotePlan for a create. If that is part of a replacement, its private state goes to the delete.
func (s *Session) NotePlannedCreate(private record.Private, resourceType string, takes ...ledger.Entry) (diagnostics diag.Diagnostics) {
	holder := private.Holder()
	if private.HasHolder() {
		for _, take := range takes {
			s.Ledger.Replaces(holder, take.Thing)
		}
	} else {
		diagnostics = explainConflict(s.Ledger.PlanCreate(holder, resourceType, takes...))
	}
	holder.Replaced = true
	private.SetHolder(holder)
	return diagnostics
}

func explainConflict(conflict *ledger.Conflict) diag.Diagnostics {
	if conflict == nil {
		return nil
	}
	return Explain(conflictNotice(conflict.Kind, conflict.Thing.String()))
}

const dropFromState = `with "terraform state rm", or with a removed block that has destroy = false`

func conflictNotice(kind ledger.Clash, thing string) *notice.Notice {
	switch kind {
	case ledger.Renamed:
		return notice.New("One resource would destroy what another creates", "This plan destroys the resource of %s, and creates another "+
			"for it, as after a rename or a new for_each key. It would be stopped or deleted in between, with any data. "+
			"Add a moved block, so that it stays with its resource:\n\n  moved {\n    from = OLD_ADDRESS\n    to   = NEW_ADDRESS\n  }\n\n"+
			"If the new resource is of another type, or the old one is a deposed copy without a successor, drop the old one "+
			"from the state %s. Then import the new one.", thing, dropFromState)
	case ledger.Shifted:
		return notice.New("One resource would give up what another takes", "In this plan %s passes from one resource to another, "+
			"as when a list under count shifts. It would be stopped or deleted in between, with any data. "+
			"Use for_each with its name as the key, and a moved block for each instance. "+
			"If you do mean to free its name for another, do that in an apply of its own.", thing)
	case ledger.TakenTwice:
		return notice.New("Two resources name the same thing", "Two resources name %s, and would overwrite and delete each other's. "+
			"Give one another name, or take it out of the configuration. If the state has it too, drop that copy %s.", thing, dropFromState)
	}
	return notice.New("Two resources manage the same thing", "The state has %s twice, so the destroy of either resource would take "+
		"it from the other. Keep one. Take the other out of the configuration, and drop its copy from the state %s. "+
		`"terraform show" lists both.`, thing, dropFromState)
}
