package session

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/ledger"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
)

// NoteHeld is for each refresh that leaves the resource in the state.
func (s *Session) NoteHeld(private record.Private, thing ledger.Thing) {
	s.Ledger.Refreshed(private.KeepHolder(), thing)
}

// NotePlan is for the plan of a resource that is in the state. It fails if its intents conflict with another resource's.
func (s *Session) NotePlan(private record.Private, intents ...ledger.Entry) diag.Diagnostics {
	return explainConflict(s.Ledger.Plan(private.KeepHolder(), intents...))
}

// NotePlannedCreate is NotePlan for a create. If that is part of a replacement, its private state goes to the delete.
func (s *Session) NotePlannedCreate(private record.Private, resourceType string, intents ...ledger.Entry) diag.Diagnostics {
	var taken ledger.Thing
	if len(intents) > 0 && intents[0].Intent == ledger.Takes {
		taken = intents[0].Thing
	}
	private.EditSuccessor(func(next *record.Successor) { next.Thing = taken })
	if !private.HasHolder() {
		return explainConflict(s.Ledger.PlanCreate(private.KeepHolder(), resourceType, intents...))
	}
	s.Ledger.PlanReplacement(private.Holder())
	return nil
}

func explainConflict(conflict *ledger.Conflict) diag.Diagnostics {
	if conflict == nil {
		return nil
	}
	return Explain(conflictError(*conflict))
}

// A resource that a removed block drops gets no plan call, and so looks like a tainted one beside any create of its type.
const dropFromState = `with "terraform state rm". A removed block with destroy = false does the same, ` +
	"in an apply that creates no resource of that type"

func conflictError(conflict ledger.Conflict) error {
	switch thing := conflict.Thing; conflict.Kind {
	case ledger.Renamed:
		return notice.New("One resource would destroy what another creates", "This plan destroys the resource of %s, and creates another "+
			"for it, as after a rename or a new for_each key. It would be stopped or deleted in between, with any data. "+
			"Add a moved block, so that it stays with its resource:\n\n%s\n\n"+
			"If the two resources take turns, as under count = var.on ? 1 : 0, keep one resource instead, and put the condition into its "+
			"arguments, such as its jobspec.\n\n"+
			"If the new resource is of another type, or the old one is a deposed copy without a successor, import the new one "+
			"after you have dropped the old one from the state %s.", thing, notice.MovedBlock, dropFromState)
	case ledger.Shifted:
		return notice.New("One resource would give up what another takes", "In this plan %s passes from one resource to another, "+
			"as when a list under count shifts. It would be stopped or deleted in between, with any data. "+
			"Use for_each with its name as the key, and a moved block for each instance. "+
			"If you do mean to free its name for another, do that in an apply of its own.", thing)
	case ledger.TakenTwice:
		return notice.New("Two resources name the same thing", "Two resources name %s, and would overwrite and delete each other's. "+
			"Give one another name, or take it out of the configuration. If the state has it too, drop that copy %s.", thing, dropFromState)
	case ledger.HeldTwice:
		return notice.New("Two resources manage the same thing", "The state has %s twice, so the destroy of either copy would take "+
			`it from the other. "terraform show" lists both. Keep one resource, take the other out of the configuration, `+
			"and drop its copy from the state %s.\n\n"+
			`If one copy is deposed, after a replacement that was cut short, run "terraform state rm" with that resource's address, `+
			"which drops all its copies. Then import it again, and remove by hand anything else that those copies have held.", thing, dropFromState)
	}
	return conflict.Refusal
}

// KeepNotes gives the ledger the CLI's data folder. The workspaces share that folder, and so does terraform test.
func (s *Session) KeepNotes() {
	dir := cmp.Or(os.Getenv("TF_DATA_DIR"), ".terraform")
	selected, _ := os.ReadFile(filepath.Join(dir, "environment")) // The default workspace needs no such file.
	workspace := cmp.Or(os.Getenv("TF_WORKSPACE"), strings.TrimSpace(string(selected)), "default")
	s.Ledger.Notes = ledger.Notes{Dir: dir, State: fmt.Sprint(workspace, s.Ledger.OnePlan), Cluster: s.Cluster.Address()}
}
