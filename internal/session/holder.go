package session

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/ledger"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
)

// HolderKey holds a ledger.Holder in the private state of each job and object.
const HolderKey = "owner"

// GuardReason is the entry in changes for a resource that plans an update only to claim what it has adopted.
const GuardReason = "no edit: adopted, and kept from the delete of any deposed copy"

// HolderOf makes a holder for a state that has none: an older one, or one that Terraform withholds because it is tainted.
func HolderOf(ctx context.Context, private Private) ledger.Holder {
	if holder, _ := ReadPrivate[ledger.Holder](ctx, private, HolderKey); holder.ID != "" {
		return holder
	}
	return ledger.NewHolder()
}

// WriteHolder keeps the holder for the calls that follow.
func WriteHolder(ctx context.Context, private Private, holder ledger.Holder) diag.Diagnostics {
	return WritePrivate(ctx, private, HolderKey, holder)
}

// NoteHeld is for each refresh that leaves the resource in the state.
func (s *Session) NoteHeld(ctx context.Context, private Private, thing ledger.Thing) diag.Diagnostics {
	return WriteHolder(ctx, private, s.Ledger.Refreshed(HolderOf(ctx, private), thing))
}

// NotePlan is for the plan of a resource that is in the state. It fails if the deeds conflict with another resource's.
func (s *Session) NotePlan(ctx context.Context, private Private, intents ...ledger.Entry) diag.Diagnostics {
	holder := HolderOf(ctx, private)
	holder.Replaced = false
	return append(WriteHolder(ctx, private, holder), explainConflict(s.Ledger.Plan(holder, intents...))...)
}

// IsReplacement is true of the plan of a create that follows the plan of the same resource's state.
func IsReplacement(ctx context.Context, private Private) bool {
	stored, _ := private.GetKey(ctx, HolderKey)
	return len(stored) > 0
}

// NotePlannedCreate is NotePlan for a create. If that is part of a replacement, its private state goes to the delete.
func (s *Session) NotePlannedCreate(
	ctx context.Context, private Private, resourceType string, takes ...ledger.Entry,
) (diagnostics diag.Diagnostics) {
	holder := HolderOf(ctx, private)
	if IsReplacement(ctx, private) {
		for _, take := range takes {
			s.Ledger.Replaces(holder, take.Thing)
		}
	} else {
		diagnostics = explainConflict(s.Ledger.PlanCreate(holder, resourceType, takes...))
	}
	holder.Replaced = true
	return append(diagnostics, WriteHolder(ctx, private, holder)...)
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
	return notice.New("Two resources hold the same thing", "The state holds %s twice, so the destroy of either resource would take it "+
		"from the other. Keep one. Take the other out of the configuration, and drop its copy from the state %s. "+
		`"terraform show" lists both.`, thing, dropFromState)
}
