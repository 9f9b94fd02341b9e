package record

import (
	"cmp"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/spec"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/ledger"
)

// A Successor is what the plan of a create tells the delete before it. Terraform hands that plan's private state to the delete,
// and to nothing else. A successor lives in a saved plan and never in state. Under create_before_destroy it is lost.
type Successor struct {
	// Thing has no name if the plan did not know it.
	Thing ledger.Thing  `json:",omitzero"`
	Job   *Replacement  `json:",omitempty"`
	Node  NodeSuccessor `json:",omitzero"`
	// TakesNode means that the node of the old nomad_node is on the new machine already, so the delete leaves it.
	TakesNode bool `json:",omitempty"`
	// MetaKeys are those that the new nomad_node sets, as far as the plan knew them.
	MetaKeys []string `json:",omitempty"`
}

// Successor is nil in a delete that no create follows.
func (p Private) Successor() *Successor {
	successor, _ := read[*Successor](p, successorKey) // Decode has checked the JSON, which this very release has written.
	return successor
}

// EditSuccessor is for the plan of a replacement, or of a create that may be part of one.
func (p Private) EditSuccessor(edit func(*Successor)) {
	successor := cmp.Or(p.Successor(), &Successor{})
	edit(successor)
	write(p, successorKey, successor)
}

// DropPlanned ends each apply, since the private state of a delete that has failed goes into the state.
func (p Private) DropPlanned() {
	p.drop(successorKey)
	p.drop(plannedDrainKey)
}

// A Replacement is the part of a Successor that only a job has.
type Replacement struct {
	NextJob
	RunOnce bool
	// Tainted means that the delete gets no record of its own. Candidates are then the records that may be that one,
	// and Blind means that some refresh of the plan could not see Nomad.
	Tainted, Blind bool
	Candidates     []HeldJob
}

// A HeldJob is a job in the state, with its record.
type HeldJob struct {
	Key    stored.Key
	Record OfJob
}

// A NextJob is what the plan of a replacement knows of the new job. It lets the delete refuse before anything is stopped.
type NextJob struct {
	// Key may have empty parts. With KeyIsFinal, that is only a region that is left to the agent.
	Key        stored.Key
	KeyIsFinal bool
	// Kind is empty if the plan did not know it.
	Kind string
	// Sizes has no counts unless Nomad has checked the job.
	stored.Sizes
	// Input has no write-only values. Files are those that the plan saw.
	Input                    *spec.Input
	Files                    map[string]string
	Namespace, DefaultRegion string
	PolicyOverride           bool
}
