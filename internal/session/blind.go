package session

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
)

// BlindKey marks, in private state, a resource whose refresh could not see Nomad.
// Apply plans each change again and drops an update that it finds empty. Only a
// mark left by Read reaches both plans, and so makes sure that Update is called.
const BlindKey = "blind"

// Blindness says why a refresh could not see Nomad. Its values are the mark's JSON.
type Blindness string

const (
	// Sighted has no mark.
	Sighted Blindness = ""
	// Unknown means that something upstream of the provider is changing, or that ACLs have yet to be set up. The cluster may be a new one.
	Unknown Blindness = `"unknown"`
	// Unreachable is an outage. It is also what the mark "true" of older states is taken for.
	Unreachable Blindness = `"unreachable"`
)

// BlindnessOf reads the mark of the last refresh.
func BlindnessOf(ctx context.Context, private Private) Blindness {
	switch mark, _ := private.GetKey(ctx, BlindKey); Blindness(mark) {
	case Sighted, Unknown:
		return Blindness(mark)
	}
	return Unreachable
}

// IsBlind reports whether the last refresh could not see Nomad.
func IsBlind(ctx context.Context, private Private) bool { return BlindnessOf(ctx, private) != Sighted }

// ClearBlind is for a resource that has seen Nomad again.
func ClearBlind(ctx context.Context, private Private) diag.Diagnostics {
	return private.SetKey(ctx, BlindKey, nil)
}

// Reason is the entry in changes for a resource that plans an update only because its refresh was blind.
func (b Blindness) Reason() string {
	if b == Unknown {
		return "no edit: checked at apply, because the cluster may be a new one"
	}
	return "no edit: checked at apply, because Nomad is not reachable"
}
