package job

import (
	"context"
	"errors"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/deploy"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
)

// An interrupted run is a tainted run_once job. Its delete leaves it to the create that follows, which goes on as an update would.
type interrupted struct {
	state jobModel
	raw   tftypes.Value
	prior deploy.Prior
}

func (r *jobResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	defer finish(&resp.Diagnostics, &req.State.Raw)
	state := decode(ctx, req.State.Raw, &resp.Diagnostics)
	if resp.Diagnostics.HasError() {
		return
	}
	removal, next, err := r.removal(ctx, state, req.Private)
	switch {
	case err != nil:
	case next.resumes(removal):
		// An outage has to end the apply here, while the state still knows of the run.
		if _, err = stored.Get(ctx, r.Cluster.ForApply(), removal.Key); err == nil {
			r.interrupted.Leave(next.Successor, removal.Key, interrupted{state, req.State.Raw, removal.Prior})
		}
	default:
		notices, destroyErr := r.deployer(ctx, session.HolderOf(ctx, req.Private)).Destroy(ctx, removal)
		resp.Diagnostics.Append(session.Warnings(notices...)...)
		err = destroyErr
		if refusal, refused := errors.AsType[*notice.Notice](err); refused && refusal.Summary == deploy.OldJobKept {
			resp.Diagnostics.Append(resp.Private.SetKey(ctx, keptOnceKey, []byte("true"))...)
		}
	}
	if resp.Diagnostics.Append(r.ExplainDelete(state.key().String(), err)...); resp.Diagnostics.HasError() && next != nil {
		// After a failure, this private state goes into the state.
		resp.Diagnostics.Append(resp.Private.SetKey(ctx, replacementKey, nil)...)
		resp.Diagnostics.Append(session.WritePrivate(ctx, resp.Private, recordKey, removal.Record)...)
	}
}

// resumes reports whether the create that follows goes on with the run of a tainted job. A nil replacement is a plain destroy.
func (next *replacement) resumes(old deploy.Removal) bool {
	if next == nil || !next.Tainted || old.Vacant {
		return false
	}
	return next.RunOnce && old.RunOnce && old.Key.Matches(next.Successor.Key) && old.Record.Resumes()
}

func (s *Session) removal(ctx context.Context, state jobModel, private session.Private) (deploy.Removal, *replacement, error) {
	remembered, err := session.ReadPrivate[deploy.Record](ctx, private, recordKey)
	next, nextErr := session.ReadPrivate[*replacement](ctx, private, replacementKey)
	blind := session.BlindnessOf(ctx, private)
	if next != nil {
		for _, held := range next.Held {
			if held.Key == state.key() {
				remembered = held.Record
			}
		}
		if next.Blind && blind == session.Sighted {
			blind = session.Unreachable
		}
	}
	if remembered.Applied == nil {
		remembered.Seen, remembered.Unfinished = state.lastSeen(), remembered.Unfinished || slices.Contains(state.drift(), deploy.DriftUnfinished)
	}
	removal := deploy.Removal{Prior: s.prior(state, state.completed(remembered), blind)}
	removal.Deregister = state.withDefaults().DeregisterOnDestroy.ValueBool()
	keptOnce, _ := private.GetKey(ctx, keptOnceKey)
	removal.Overtaken = next == nil && len(keptOnce) == 0 && s.isDeposed(ctx, private)
	removal.Timeout, _ = state.Timeouts.Delete(ctx, 0) // The schema has validated it.
	if next != nil {
		removal.Successor = &next.Successor
	}
	return removal, next, errors.Join(err, nextErr)
}

func (s *Session) takeInterrupted(inputs deploy.Inputs) (run interrupted, found bool) {
	if inputs.Spec == nil || !inputs.RunOnce {
		return run, false
	}
	key, _ := inputs.Locate(inputs.Spec, nil, "") // Apply reports it.
	if runs := s.interrupted.Take(key); len(runs) > 0 {
		return runs[0], true
	}
	return run, false
}
