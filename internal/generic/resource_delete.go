package generic

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
)

func (r *objectResource[M, T]) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	defer r.nameWarnings(&resp.Diagnostics, &req.State.Raw)
	private := session.Private(ctx, req.Private, &resp.Diagnostics)
	h, err := r.hold(ctx, req.State.Raw, private)
	if err == nil {
		var warnings []*notice.Notice
		warnings, err = r.remove(ctx, h, private.Successor())
		resp.Diagnostics.Append(session.Warnings(warnings...)...)
		r.noteDefault(h.state, h.state)
	}
	resp.Diagnostics.Append(r.ExplainDelete(h.name, err)...)
}

// remove has no next unless the delete is the first half of a replacement.
func (r *objectResource[M, T]) remove(ctx context.Context, h held, next *record.Successor) (warnings []*notice.Notice, err error) {
	if next == nil {
		h.Leftovers, err = r.deleteLeftovers(ctx, h, r.waitFor("delete", h.state).limit)
		if len(h.Leftovers) > 0 {
			return nil, cmp.Or(err, r.stillInUse(r.Store.Describe(h.Leftovers[0].Key), h, cluster.ErrInUse))
		}
	}
	var warning *notice.Notice
	switch {
	case r.leavesObject(h):
		r.leave(h, next)
	case next != nil && r.Storage == nil:
		// What uses the object moves to its successor only after the create, so a wait could never end.
		warning, err = r.deleteUnlessWanted(ctx, h, next)
		if errors.Is(err, cluster.ErrInUse) {
			h.Leftovers, err = append(h.Leftovers, record.LeftObject{Key: h.key, Seen: h.LastSeen}), nil
			r.Ledger.Left(h.holder, h.thing)
		}
	default:
		warning, err = r.deleteWhenUnused(ctx, h, next)
	}
	return []*notice.Notice{warning, r.passOnLeftovers(h, next)}, err
}

// deleteWhenUnused waits while Nomad refuses because of things in the object that the same apply may be removing.
func (r *objectResource[M, T]) deleteWhenUnused(ctx context.Context, h held, next *record.Successor) (warning *notice.Notice, err error) {
	err = r.waitFor("delete", h.state).while(ctx, cluster.ErrInUse, func() (err error) {
		warning, err = r.deleteUnlessWanted(ctx, h, next)
		return err
	})
	if errors.Is(err, cluster.ErrInUse) {
		return nil, r.stillInUse(h.name, h, err)
	}
	return warning, err
}

func (r *objectResource[M, T]) stillInUse(name string, h held, cause error) error {
	advice := "Stop the jobs in it and delete what else it holds"
	if r.Storage != nil {
		advice = "Stop the jobs that use it"
	}
	return r.notice("The %s is still in use", "Nomad will not delete %s, which is still in use after %s. "+
		"%s, or raise timeouts.delete.\n\n%s",
		name, session.Brief(r.waitFor("delete", h.state).limit), advice, notice.Sentence(cause.Error()))
}

// deleteUnlessWanted holds the lock for one attempt only, so that a resource that wants the object can step in during the wait.
func (r *objectResource[M, T]) deleteUnlessWanted(ctx context.Context, h held, next *record.Successor) (*notice.Notice, error) {
	defer r.Ledger.Lock(h.thing)()
	if r.Ledger.Spares(h.holder, h.thing) {
		r.leave(h, next)
		return leftInPlace(h.name), nil
	}
	warning, err := r.delete(ctx, h)
	switch {
	case err != nil:
	case warning != nil:
		// Nomad or a replica still shows the object, and the create of a replacement must not take it for someone else's.
		r.leave(h, next)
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
