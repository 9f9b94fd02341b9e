package lifecycle

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/nomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
)

func (r *objectResource[M, T]) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	h, err := r.hold(ctx, req.State.Raw, req.Private)
	if err == nil && r.Store.Origin(h.key) == nomad.Created {
		var warning *notice.Notice
		warning, err = r.deleteWhenUnused(ctx, h)
		resp.Diagnostics.Append(Warnings(warning)...)
	}
	resp.Diagnostics.Append(r.ExplainDelete(h.name, err)...)
}

// deleteWhenUnused waits while Nomad refuses because of things in the object that the same apply may be removing.
func (r *objectResource[M, T]) deleteWhenUnused(ctx context.Context, h held) (*notice.Notice, error) {
	timeout, err := time.ParseDuration(stringOf(membersOf(membersOf(h.state)[timeoutsBlock])["delete"]))
	if err != nil {
		timeout = DefaultTimeout
	}
	for deadline, pace := time.Now().Add(timeout), cluster.NewBackOff(); ; {
		warning, err := r.delete(ctx, h)
		switch {
		case !errors.Is(err, cluster.ErrInUse):
			return warning, err
		case time.Now().After(deadline):
			return nil, notice.New("The object is still in use", "Nomad will not delete %s, which is still in use after %s. "+
				"Stop the jobs in it and delete what else it holds, or raise timeouts.delete.\n\n%s", h.name, brief(timeout), Sentence(err.Error()))
		}
		if err := cluster.Pause(ctx, pace.NextBackOff()); err != nil {
			return nil, err
		}
	}
}

// delete holds the claim for one attempt only, so that a resource that wants the object can step in during the wait.
func (r *objectResource[M, T]) delete(ctx context.Context, h held) (*notice.Notice, error) {
	claim := r.claims.Lock(h.name)
	defer claim.Unlock()
	if h.Shared || claim.Taken("") {
		return leftInPlace(h.name), nil
	}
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
		return nil, refusal(verdict, h.name, c.changes)
	}
	switch {
	case errors.Is(err, nomad.ErrChanged):
		return nil, refusal(refuseChanged, h.name, nil)
	case err != nil:
		return nil, fmt.Errorf("the delete of %s failed: %w", h.name, err)
	}
	return nil, nil
}
