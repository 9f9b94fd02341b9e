package job

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/deploy"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
)

// An interruptedRun is a tainted run_once job. Its delete leaves it to the create that follows, which goes on as an update would.
type interruptedRun struct {
	state tftypes.Value
	prior deploy.Prior
}

func (r *jobResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	defer finish(&resp.Diagnostics, &req.State.Raw)
	state := decode(ctx, req.State.Raw, &resp.Diagnostics)
	if resp.Diagnostics.HasError() {
		return
	}
	private := session.Private(ctx, resp.Private, &resp.Diagnostics)
	removal, err := r.deployer.RemovalOf(r.stateOf(state), private)
	removal.Timeout, _ = state.Timeouts.Delete(ctx, 0) // The schema has validated it.
	switch {
	case err != nil:
	case removal.Resumes():
		err = r.leaveToCreate(ctx, removal, req.State.Raw)
	default:
		var notices []*notice.Notice
		notices, err = r.deployer.Destroy(ctx, removal, private)
		resp.Diagnostics.Append(session.Warnings(notices...)...)
	}
	resp.Diagnostics.Append(r.ExplainDelete(removal.Key.String(), err)...)
	if resp.Diagnostics.HasError() && removal.Next != nil {
		// After a failure, this private state goes into the state.
		private.SetReplacement(nil)
		private.SetJob(removal.Record)
	}
}

func (s *Shared) leaveToCreate(ctx context.Context, removal deploy.Removal, state tftypes.Value) error {
	// An outage has to end the apply here, while the state still knows of the run.
	if _, err := stored.Get(ctx, s.Cluster.ForApply(), removal.Key); err != nil {
		return err
	}
	s.interrupted.Leave(removal.Next.Successor, removal.Key, interruptedRun{state, removal.Prior})
	return nil
}
