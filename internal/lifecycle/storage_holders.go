package lifecycle

import (
	"context"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
)

// Of two resources on one object, the first may delete it, and the marked one then makes it again. A volume would lose
// its data that way. So their plans meet: if the one that stays comes in time the delete is called off, and otherwise it fails.

const keeperWait = 2 * time.Second

// planDelete leaves its verdict in the private state that the delete gets.
func (r *objectResource[M, T]) planDelete(ctx context.Context, state tftypes.Value, private Private) diag.Diagnostics {
	if r.Storage == nil || !r.Storage.OwnsData || !r.Refreshed() {
		return nil
	}
	h, err := r.hold(ctx, state, private)
	if err != nil || h.Shared {
		return Explain(err)
	}
	r.fates.AwaitTaken(ctx, h.name, "", keeperWait)
	fate := r.fates.Lock(h.name)
	defer fate.Unlock()
	h.Shared = fate.Taken("")
	fate.Carried = !h.Shared
	return h.write(ctx, private)
}

func (r *objectResource[M, T]) planKeep(h held) error {
	if r.Storage == nil || !h.Shared {
		return nil
	}
	fate := r.fates.Lock(h.name)
	defer fate.Unlock()
	if fate.Take(""); fate.Carried {
		return notice.New("Another resource would delete the volume", "This plan would delete a volume that this resource holds too, %s, with all its data. "+
			`Drop the other resource from the state with "terraform state rm". If that is a deposed copy of this one, drop both, and import the volume.`, h.name)
	}
	return nil
}
