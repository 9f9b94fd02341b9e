package generic

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/ledger"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

// ImportState reads the object itself: a refresh that cannot see Nomad would let one into the state that may not exist.
func (r *objectResource[M, T]) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	given, err := r.Identity.imported(req)
	if err != nil {
		resp.Diagnostics.Append(session.Explain(notice.Titled("Invalid import ID", err))...)
		return
	}
	blank := tfvalue.WithMembers(r.shape().blank(resp.State.Raw.Type()), r.Identity.members(given))
	resp.State.Raw = tfvalue.WithoutUnknowns(blank)
	resp.Deferred = r.DeferIfUnknown(req.ClientCapabilities.DeferralAllowed)
	if resp.Deferred != nil {
		return
	}
	live, err := r.find(ctx, blank, given)
	if err == nil {
		resp.State.Raw, err = r.imported(ctx, blank, live)
	}
	if err != nil {
		resp.Diagnostics.Append(session.Explain(err)...)
		return
	}
	r.Identity.set(ctx, resp.Identity, live.Key)
	private := session.Private(ctx, resp.Private, &resp.Diagnostics)
	private.SetHolder(ledger.NewHolder())
	private.SetObject(record.OfObject{Adopted: true})
}

func (r *objectResource[M, T]) imported(ctx context.Context, blank tftypes.Value, live *store.Object[T]) (tftypes.Value, error) {
	state, err := r.absorb(ctx, blank, live.Value)
	return r.withMetadata(r.shape().withDefaults(state), live), err
}

// find looks where a configuration with these arguments would put the object, and then under the very name given.
func (r *objectResource[M, T]) find(ctx context.Context, blank tftypes.Value, given store.ObjectKey) (*store.Object[T], error) {
	key, err := r.keyOf(ctx, blank)
	if err != nil {
		return nil, err
	}
	live, err := r.Store.Get(ctx, r.Cluster.ForPlan(), key)
	if err == nil && live == nil && key != given {
		live, _ = r.Store.Get(ctx, r.Cluster.ForPlan(), given) // Nomad may not even have a route for it.
	}
	if err == nil && live == nil {
		err = notice.New("There is nothing to import", "Nomad has no %s. Check the import's ID or identity.",
			r.Store.Describe(key))
	}
	return live, err
}
