package job

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
)

func (r *jobResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	defer finish(&resp.Diagnostics, &req.State.Raw)
	state := decode(ctx, req.State.Raw, &resp.Diagnostics)
	if resp.Diagnostics.HasError() {
		return
	}
	r.endPlan()
	private := session.Private(ctx, resp.Private, &resp.Diagnostics)
	removal, err := r.deployer.RemovalOf(r.stateOf(state), private)
	removal.Timeout, _ = state.Timeouts.Delete(ctx, 0) // The schema has validated it.
	if removal.Next != nil {
		encoded, _ := tfprotov6.NewDynamicValue(resourceType(), req.State.Raw) // It has come over the wire.
		removal.EncodedState = encoded.MsgPack
	}
	if err == nil {
		var notices []*notice.Notice
		notices, err = r.deployer.Destroy(ctx, removal, private)
		resp.Diagnostics.Append(session.Warnings(notices...)...)
	}
	resp.Diagnostics.Append(r.ExplainDelete(removal.Key.String(), err)...)
}
