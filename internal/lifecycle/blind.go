package lifecycle

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
)

// BlindKey marks, in private state, a resource whose refresh could not see Nomad.
// Apply plans each change again and drops an update that it finds empty. Only a
// mark left by Read reaches both plans, and so makes sure that Update is called.
const BlindKey = "blind"

// BlindMark is its value.
const BlindMark = "true"

// IsBlind reports whether the last refresh could not see Nomad.
func IsBlind(ctx context.Context, private Private) bool {
	mark, _ := private.GetKey(ctx, BlindKey)
	return len(mark) > 0
}

// ClearBlind is for a resource that has seen Nomad again.
func ClearBlind(ctx context.Context, private Private) diag.Diagnostics {
	return private.SetKey(ctx, BlindKey, nil)
}
