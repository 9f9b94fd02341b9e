package job

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/deploy"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/spec"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
)

func (r *jobResource) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	// This runs for every job in every plan, so it does not decode the whole model.
	var runOnce, rerunIfDead, showValues types.Bool
	resp.Diagnostics.Append(req.Config.GetAttribute(ctx, path.Root("show_values"), &showValues)...)
	if showValues.ValueBool() && len(decode(ctx, req.Config.Raw, &resp.Diagnostics).hcl2.VarsWO.Elements()) > 0 {
		resp.Diagnostics.AddError("Conflicting arguments",
			"show_values says that the jobspec holds no secret, but hcl2.vars_wo gives it one. Remove one of them.")
	}
	resp.Diagnostics.Append(req.Config.GetAttribute(ctx, path.Root("run_once"), &runOnce)...)
	if runOnce.ValueBool() {
		resp.Diagnostics.Append(req.Config.GetAttribute(ctx, path.Root("rerun_if_dead"), &rerunIfDead)...)
	}
	if rerunIfDead.ValueBool() {
		resp.Diagnostics.AddError("Conflicting arguments", "run_once and rerun_if_dead ask for opposite things. Remove one of them.")
	}
	if r.Shared != nil {
		// With a configured provider a plan follows, which reads the jobspec anyway.
		return
	}
	if config := decode(ctx, req.Config.Raw, &resp.Diagnostics); !config.JSON.ValueBool() && !config.JSON.IsUnknown() {
		if err := spec.CheckSyntax(config.Jobspec.ValueString(), showValues.ValueBool()); err != nil {
			resp.Diagnostics.Append(session.Explain(notice.Titled(deploy.InvalidJobspec, err))...)
		}
	}
}
