package record

import (
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/spec"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
)

// A Replacement is what the plan of a job's create tells the delete before it. Terraform hands that plan's private state
// to the delete, and to nothing else. It lives in a saved plan and never in state. Under create_before_destroy it is lost.
type Replacement struct {
	Successor Successor
	RunOnce   bool
	// Tainted means that this is all that the delete gets. Candidates are then the records that may be its own,
	// and Blind means that some refresh of the plan could not see Nomad.
	Tainted, Blind bool
	Candidates     []HeldJob
}

// A HeldJob is a job in the state, with its record.
type HeldJob struct {
	Key    stored.Key
	Record OfJob
}

// A Successor is what the plan of a replacement knows of the new job. It lets the delete refuse before anything is stopped.
type Successor struct {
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
