package job

import (
	"cmp"
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/generic"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/spec"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/ledger"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
)

// ImportState finds the jobspec. The refresh that follows fills in the rest.
func (r *jobResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	key, err := importKey(ctx, req)
	if err != nil {
		resp.Diagnostics.Append(session.Explain(notice.Titled("Invalid import ID", err))...)
		return
	}
	resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("id"), key.ID)...)
	resp.Deferred = r.DeferIfUnknown(req.ClientCapabilities.DeferralAllowed)
	if resp.Deferred != nil {
		return
	}

	client := r.Cluster.ForPlan()
	live, err := stored.Get(ctx, client, key)
	if err == nil && live == nil {
		err = notice.New("No such job", "Nomad has no %s. The import ID is JOB or JOB@NAMESPACE.", key)
	}
	state := decode(ctx, resp.State.Raw, &resp.Diagnostics)
	if err == nil {
		err = state.adopt(ctx, client, live, &resp.Diagnostics)
	}
	private := session.Private(ctx, resp.Private, &resp.Diagnostics)
	if errors.Is(err, stored.ErrSecret) {
		state.Jobspec, err = types.StringValue(stored.SecretNote), nil
		private.SetJob(record.OfJob{Source: record.Source{Secret: true}})
	}
	resp.Diagnostics.Append(session.Explain(err)...)
	if resp.Diagnostics.HasError() {
		return
	}
	resp.Diagnostics.Append(resp.State.Set(ctx, state)...)
	resp.Diagnostics.Append(resp.Identity.Set(ctx, identityOf(live.Key()))...)
	private.SetHolder(ledger.NewHolder())
}

// adopt sets the arguments that give the live job.
func (m *jobModel) adopt(ctx context.Context, client cluster.Client, live *stored.Job, diagnostics *diag.Diagnostics) error {
	m.Namespace, m.Region = types.StringValue(live.Namespace), types.StringValue(live.Region)
	input, err := stored.Recover(ctx, client, live)
	if err == nil {
		diagnostics.Append(m.setInput(ctx, input)...)
	}
	return err
}

func importKey(ctx context.Context, req resource.ImportStateRequest) (key stored.Key, err error) {
	var given jobIdentity
	if req.ID == "" && req.Identity != nil && !req.Identity.Get(ctx, &given).HasError() {
		key = given.key()
	} else {
		key.ID, key.Namespace, err = generic.SplitNamespace(req.ID)
	}
	return key, cmp.Or(err, stored.CheckID(key.ID))
}

func (m *jobModel) setInput(ctx context.Context, input spec.Input) diag.Diagnostics {
	m.Jobspec = types.StringValue(input.Text)
	if input.JSON {
		m.JSON = types.BoolValue(true)
	}
	if len(input.Vars) == 0 {
		return nil
	}
	vars, diagnostics := types.MapValueFrom(ctx, types.StringType, input.Vars)
	block := hcl2Model{Vars: vars, VarsWO: types.MapNull(types.StringType), AllowFS: types.BoolValue(false)}
	blocks, more := types.ListValueFrom(ctx, m.HCL2.ElementType(ctx), []hcl2Model{block})
	m.HCL2 = blocks
	return append(diagnostics, more...)
}
