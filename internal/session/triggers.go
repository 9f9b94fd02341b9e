package session

import (
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/phase"
)

// triggers keep an outage from running an action. It makes each resource plan an update that only checks it, and Terraform
// takes that for an after_update event. No call says what triggers an action, so whichever of the two comes second fails the plan.
type triggers struct {
	mu        sync.Mutex
	checkOnly bool
	action    string
}

// NoteCheckOnly is for the plan of a resource that has no edit.
func (s *Session) NoteCheckOnly(sight phase.Sight) diag.Diagnostics {
	if sight != phase.Unreachable {
		return nil
	}
	return s.noteTrigger(func(t *triggers) { t.checkOnly = true })
}

// NoteAction is for the plan of an action that does harm if it runs without a reason.
func (s *Session) NoteAction(name string) diag.Diagnostics {
	return s.noteTrigger(func(t *triggers) { t.action = name })
}

func (s *Session) noteTrigger(note func(*triggers)) diag.Diagnostics {
	if !s.IsLonePlan() {
		return nil
	}
	t := &s.triggers
	t.mu.Lock()
	defer t.mu.Unlock()
	metBefore := t.checkOnly && t.action != ""
	note(t)
	if metBefore || !t.checkOnly || t.action == "" {
		return nil
	}
	return Explain(notice.New("An outage may have triggered an action", "Nomad is not reachable, so this plan updates resources only to "+
		"check them at apply. Terraform takes that for an after_update event, so %s might run although nothing has changed. "+
		"Plan again when Nomad answers.", t.action))
}
