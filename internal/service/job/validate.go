package job

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/deploy"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/spec"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

func (r *jobResource) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	// This runs for every job in every plan, so it does not decode the whole model.
	arguments := tfvalue.MembersOf(req.Config.Raw)
	isOn := func(name string) bool { return arguments[name].Equal(tftypes.NewValue(tftypes.Bool, true)) }
	if isOn("show_values") && len(decode(ctx, req.Config.Raw, &resp.Diagnostics).hcl2.VarsWO.Elements()) > 0 {
		resp.Diagnostics.AddError("Conflicting arguments",
			"show_values says that the jobspec holds no secret, but hcl2.vars_wo gives it one. Remove one of them.")
	}
	if isOn("run_once") && isOn("rerun_if_dead") {
		resp.Diagnostics.AddError("Conflicting arguments", "run_once and rerun_if_dead ask for opposite things. Remove one of them.")
	}
	// With a configured provider a plan follows, which reads the jobspec anyway.
	if r.Shared != nil || isOn("json") || !arguments["json"].IsKnown() {
		return
	}
	if err := spec.CheckSyntax(tfvalue.StringOf(arguments["jobspec"]), isOn("show_values")); err != nil {
		resp.Diagnostics.Append(session.Explain(notice.Titled(deploy.InvalidJobspec, err))...)
	}
}
