package generic

import (
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
)

func (r *objectResource[M, T]) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	defer r.nameWarnings(&resp.Diagnostics, &req.State.Raw)
	h, err := r.hold(ctx, req.State.Raw, session.Private(ctx, req.Private, &resp.Diagnostics))
	switch {
	case err != nil:
	case r.leavesObject(h):
		r.Ledger.Left(h.holder, h.thing)
	default:
		var warning *notice.Notice
		warning, err = r.deleteWhenUnused(ctx, h)
		resp.Diagnostics.Append(session.Warnings(warning)...)
	}
	resp.Diagnostics.Append(r.ExplainDelete(h.name, err)...)
}

// deleteWhenUnused waits while Nomad refuses because of things in the object that the same apply may be removing.
func (r *objectResource[M, T]) deleteWhenUnused(ctx context.Context, h held) (warning *notice.Notice, err error) {
	wait := r.waitFor("delete", h.state)
	err = wait.while(ctx, cluster.ErrInUse, func() (err error) {
		warning, err = r.deleteUnlessWanted(ctx, h)
		return err
	})
	if !errors.Is(err, cluster.ErrInUse) {
		return warning, err
	}
	advice := "Stop the jobs in it and delete what else it holds"
	if r.Storage != nil {
		advice = "Stop the jobs that use it"
	}
	return nil, r.notice("The %s is still in use", "Nomad will not delete %s, which is still in use after %s. "+
		"%s, or raise timeouts.delete.\n\n%s", h.name, session.Brief(wait.limit), advice, notice.Sentence(err.Error()))
}

// deleteUnlessWanted holds the lock for one attempt only, so that a resource that wants the object can step in during the wait.
func (r *objectResource[M, T]) deleteUnlessWanted(ctx context.Context, h held) (*notice.Notice, error) {
	defer r.Ledger.Lock(h.thing)()
	if h.holder.Superseded || r.Ledger.Spares(h.holder, h.thing) {
		r.Ledger.Left(h.holder, h.thing)
		return leftInPlace(h.name), nil
	}
	warning, err := r.delete(ctx, h)
	switch {
	case err != nil:
	case warning != nil:
		// A replica may still show it, and the create of a replacement must not adopt that.
		r.Ledger.Left(h.holder, h.thing)
	default:
		r.Ledger.Gone(h.thing)
	}
	return warning, err
}

func (r *objectResource[M, T]) delete(ctx context.Context, h held) (*notice.Notice, error) {
	c, err := r.compare(ctx, r.Cluster.ForApply(), h)
	if err != nil {
		return nil, err
	}
	switch verdict := decideDelete(c.evidence); verdict {
	case keep:
		return nil, nil
	case remove:
		err = r.Store.Delete(ctx, r.Cluster.ForApply(), c.object)
	default:
		return nil, r.refusal(verdict, h.name, c.changes)
	}
	switch caveat, succeeded := errors.AsType[store.Caveat](err); {
	case succeeded:
		return caveat.Notice, nil
	case errors.Is(err, store.ErrChanged):
		return nil, r.refusal(refuseChanged, h.name, nil)
	case err != nil:
		return nil, fmt.Errorf("the delete of %s failed: %w", h.name, err)
	}
	return nil, nil
}
