package deploy

import (
	"sync"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
)

// A Party is a resource whose plan gives up a job, or takes one on.
type Party struct {
	Key job.Key
	// Takes is false for the one that gives the job up.
	Takes bool
	// Moves means that the resource stays, with another job. Otherwise it is created or destroyed.
	Moves   bool
	RunOnce bool
}

// Handovers notice when a job passes from one resource to another in one plan.
// Terraform plans the two in either order, so the later one is told.
type Handovers struct {
	mu      sync.Mutex
	parties map[string][]Party
}

// Note gives a warning or a refusal if the party completes a handover.
func (h *Handovers) Note(party Party) (warning, refusal *notice.Notice) {
	if party.Key.ID == "" || party.Key.Namespace == "" {
		return nil, nil
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.parties == nil {
		h.parties = map[string][]Party{}
	}
	name := party.Key.String()
	h.parties[name] = append(h.parties[name], party)
	for _, other := range h.parties[name] {
		switch {
		case other.Takes == party.Takes || !other.Key.Matches(party.Key):
		case party.Takes:
			return judgeHandover(other, party)
		default:
			return judgeHandover(party, other)
		}
	}
	return nil, nil
}

func judgeHandover(giver, taker Party) (warning, refusal *notice.Notice) {
	cause, remedy := "as when a resource is renamed", "Add a moved block, so that the job stays with its resource."
	if giver.Moves || taker.Moves {
		cause = "as when a list under count shifts"
		remedy = "Use for_each with the job's ID as its key, and a moved block for each instance, so that each job stays with its resource."
	}
	if taker.RunOnce {
		return nil, notice.New("A run_once job would run again", "In this plan %s passes from one resource to another, %s. "+
			"The new one does not know that the job has run. %s", taker.Key, cause, remedy)
	}
	return notice.New("A job passes to another resource", "In this plan %s passes from one resource to another, %s. "+
		"If the old one goes first, the job is stopped and then started again. %s", taker.Key, cause, remedy), nil
}
