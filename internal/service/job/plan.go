package job

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/deploy"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/jobspec"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/lifecycle"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
)

// unknownResults are those of a job of which nothing is known yet.
var unknownResults = sync.OnceValues(func() (results, diag.Diagnostics) {
	members := map[string]tftypes.Value{}
	for name, typ := range resourceType().AttributeTypes {
		members[name] = tftypes.NewValue(typ, tftypes.UnknownValue)
	}
	var diagnostics diag.Diagnostics
	unknown := decode(context.Background(), tfsdk.Plan{Schema: resourceSchema(), Raw: tftypes.NewValue(resourceType(), members)}, &diagnostics)
	return unknown.results, diagnostics
})

func (r *jobResource) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	// This runs for every job in every plan, so it does not decode the whole model.
	var runOnce, rerunIfDead types.Bool
	resp.Diagnostics.Append(req.Config.GetAttribute(ctx, path.Root("run_once"), &runOnce)...)
	if runOnce.ValueBool() {
		resp.Diagnostics.Append(req.Config.GetAttribute(ctx, path.Root("rerun_if_dead"), &rerunIfDead)...)
	}
	if rerunIfDead.ValueBool() {
		resp.Diagnostics.AddError("Conflicting arguments", "run_once and rerun_if_dead ask for opposite things. Remove one of them.")
	}
	if r.Session != nil {
		// With a configured provider a plan follows, which reads the jobspec anyway.
		return
	}
	if config := decode(ctx, req.Config, &resp.Diagnostics); !config.JSON.ValueBool() && !config.JSON.IsUnknown() {
		if err := jobspec.CheckSyntax(config.Jobspec.ValueString()); err != nil {
			resp.Diagnostics.Append(lifecycle.Explain(invalidJobspec(err))...)
		}
	}
}

// A planner makes one plan. Whatever it plans as known must be the same when apply plans again.
type planner struct {
	*Session
	deploy.Request
	config, state, plan model
	// known is true if no argument is unknown.
	known bool
	// mayReplace is false in what may be the second plan, where an update must not become a replacement.
	mayReplace bool
	// These are the job's, as far as the jobspec or Nomad has told them.
	key       job.Key
	kind      string
	previewed deploy.Preview

	diagnostics *diag.Diagnostics
}

func (r *jobResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if r.Session == nil {
		return
	}
	p := &planner{Session: r.Session, known: req.Config.Raw.IsFullyKnown(), diagnostics: &resp.Diagnostics}
	if req.Plan.Raw.IsNull() {
		p.state = decode(ctx, req.State, p.diagnostics)
		p.planDestroy()
		return
	}
	resp.Deferred = r.DeferIfUnknown(req.ClientCapabilities.DeferralAllowed)
	var err error
	if resp.Plan.Raw, err = planOmitted(req); err != nil {
		resp.Diagnostics.Append(lifecycle.Explain(err)...)
		return
	}
	// Without a refresh it is a plan with -refresh=false, or the second plan. A refresh's mark, or leave to defer, speaks for the second.
	mark, _ := req.Private.GetKey(ctx, holderKey)
	p.mayReplace = r.Refreshed() || len(mark) == 0 && !req.ClientCapabilities.DeferralAllowed
	p.config, p.plan = decode(ctx, req.Config, p.diagnostics), decode(ctx, resp.Plan, p.diagnostics)
	if req.State.Raw.IsNull() {
		p.Request, err = r.createRequest(ctx, p.config)
	} else {
		p.state = decode(ctx, req.State, p.diagnostics)
		p.Request, err = r.updateRequest(ctx, p.config, p.state, req.Private)
	}
	if resp.Diagnostics.Append(lifecycle.Explain(err)...); resp.Diagnostics.HasError() {
		return
	}
	if resp.Diagnostics.Append(lifecycle.Explain(p.run(ctx))...); resp.Diagnostics.HasError() {
		return
	}
	if p.Prior == nil {
		p.planCreate(ctx, resp.Private)
	} else if !p.Idle() {
		p.planUpdate(resp)
	}
	if !p.config.Namespace.IsNull() {
		p.plan.Namespace = p.config.Namespace
	}
	resp.Diagnostics.Append(resp.Plan.Set(ctx, p.plan)...)
	if now := p.config.hcl2.Vars; p.Prior != nil && len(now.Elements()) > 0 && len(p.state.hcl2.Vars.Elements()) > 0 && sameVars(p.config, p.state) {
		resp.Diagnostics.Append(resp.Plan.SetAttribute(ctx, path.Root("hcl2").AtListIndex(0).AtName("vars"), p.state.hcl2.Vars)...)
	}
}

func (p *planner) warn(notices ...*notice.Notice) {
	p.diagnostics.Append(lifecycle.Warnings(notices...)...)
}

// planOmitted plans null for hcl2's vars and enabled where the configuration omits them, or keeps what the
// official provider stored then: an empty map, and a switch without effect. Neither may plan a change.
func planOmitted(req resource.ModifyPlanRequest) (tftypes.Value, error) {
	vars, enabled := tftypes.AttributeName("vars"), tftypes.AttributeName("enabled")
	return tftypes.Transform(req.Plan.Raw, func(path *tftypes.AttributePath, planned tftypes.Value) (tftypes.Value, error) {
		name, _ := path.LastStep().(tftypes.AttributeName)
		if name != vars && name != enabled {
			return planned, nil
		}
		if configured, ok := lifecycle.ValueAt(req.Config.Raw, path); !ok || !configured.IsNull() {
			return planned, nil
		}
		if prior, ok := lifecycle.ValueAt(req.State.Raw, path); ok && (name == enabled || lifecycle.IsEmpty(prior)) {
			return prior, nil
		}
		return tftypes.NewValue(planned.Type(), nil), nil
	})
}

func (p *planner) run(ctx context.Context) (err error) {
	if p.Spec != nil {
		if p.key, err = p.Locate(p.Spec, nil, p.state.Region.ValueString()); err != nil {
			return err
		}
		if p.kind = p.LocalKind(); p.config.Namespace.IsUnknown() {
			p.key.Namespace = ""
		}
		if err := cmp.Or(p.CheckMultiregion(p.Spec.Multiregion), p.checkFiles()); err != nil {
			return err
		}
	}
	if p.Prior != nil && sameText(p.config, p.state) {
		p.plan.Jobspec = p.state.Jobspec
	}
	if p.known && p.Idle() {
		p.plan.results = p.state.results
		if seen := p.Prior.Record.Seen; seen.Kind != "" {
			return p.CheckKind(seen.Kind, seen.Finite)
		}
		return nil
	}

	if p.planLocally(); p.Prior != nil {
		if p.warnOfFiles(); p.Prior.Blind {
			return nil
		}
	}
	previewed, err := p.preview(ctx)
	if !previewed && err == nil && p.Prior != nil {
		p.warn(p.Prior.Record.UnshownCounts(p.Prior.Key, p.Preserve))
	}
	return err
}

// planLocally plans what is known without Nomad.
func (p *planner) planLocally() {
	unknown, problems := unknownResults()
	p.diagnostics.Append(problems...)
	plan, key := &p.plan, p.key
	plan.results = unknown
	if p.Spec != nil && p.Spec.Files != nil {
		plan.Files = lifecycle.MapValue(p.Spec.Files)
	}
	if key.ID != "" {
		plan.ID, plan.Name = types.StringValue(key.ID), types.StringValue(key.ID)
	}
	if key.Namespace != "" {
		plan.Namespace = types.StringValue(key.Namespace)
	}
	// A blind apply may find drift that it must leave.
	if p.Prior == nil || !p.Prior.Blind && !p.state.Drift.IsNull() {
		plan.Drift = lifecycle.ListValue(nil)
	}
	if p.known && !p.config.ReadAllocationIDs.ValueBool() {
		plan.AllocationIDs = lifecycle.ListValue(nil)
	}
	if p.known && !p.Wait {
		plan.DeploymentID, plan.DeploymentStatus = types.StringNull(), types.StringNull()
	}
}

// preview asks Nomad, and reports whether it answered.
func (p *planner) preview(ctx context.Context) (bool, error) {
	if !p.known {
		return false, nil
	}
	// The first plan of an update may have used Nomad's answers, so the second cannot do without them.
	optional := p.Prior == nil || p.Refreshed()
	client := p.Cluster.ForApply()
	if optional {
		client = p.Cluster.ForPlan()
	}
	preview, err := p.Preview(ctx, client)
	switch {
	case errors.Is(err, cluster.ErrUnknown), optional && p.Postpones(err):
		p.diagnostics.Append(p.WarnUnreachable(err)...)
		return false, nil
	case optional && errors.Is(err, deploy.ErrUnchecked):
		p.diagnostics.AddWarning("The jobspec was not checked", "This token may read the job, but lacks parse-job. Nomad will first see the jobspec at apply.")
		return false, nil
	case err != nil:
		return false, err
	}
	p.warn(preview.Notices...)
	if p.Spec.Volatile {
		return true, nil
	}
	if p.key, p.kind, p.previewed = preview.Key, preview.Job.Kind(), preview; p.Prior != nil {
		p.planFromPreview(ctx, preview)
	}
	return true, nil
}

func (p *planner) planFromPreview(ctx context.Context, preview deploy.Preview) {
	expected := preview.Job.Expected(preview.Key, preview.Counts, p.sidecars(ctx))
	plan := &p.plan
	plan.setJob(expected, p.Spec.Secret || lifecycle.IsSet(p.config.hcl2.VarsWOVersion))
	// These are known only once Nomad has stored the job.
	plan.Status, plan.Stable, plan.Version = types.StringUnknown(), types.BoolUnknown(), types.Int64Unknown()
	plan.ModifyIndex, plan.SubmitTime = types.StringUnknown(), types.StringUnknown()

	if p.Preserve.Counts && !p.Prior.Key.Matches(preview.Key) {
		// Whether the old job's counts come along depends on what the other resources do.
		plan.TaskGroups = types.ListUnknown(groupsType.ElemType)
	}

	const usualPriority = 50
	if expected.Priority == 0 && !plan.Priority.IsNull() {
		// The servers choose, and may be set to another default.
		if plan.Priority = types.Int64Value(usualPriority); !plan.Priority.Equal(p.state.Priority) {
			plan.Priority = types.Int64Unknown()
		}
	}
	if preview.Fresh {
		plan.CreateIndex, plan.StatusDescription, plan.Region = types.Int64Unknown(), types.StringUnknown(), types.StringUnknown()
	} else {
		plan.CreateIndex, plan.StatusDescription = p.state.CreateIndex, p.state.StatusDescription
	}
}

// sidecars are the tasks that Nomad has added to each group. The parsed job lacks them.
func (p *planner) sidecars(ctx context.Context) map[string][]job.Task {
	added := map[string][]job.Task{}
	for _, group := range p.state.groups(ctx, p.diagnostics) {
		for _, task := range group.Tasks {
			if name, groupName := task.Name.ValueString(), group.Name.ValueString(); job.IsSidecarName(name) {
				added[groupName] = append(added[groupName], job.Task{Name: name, Driver: task.Driver.ValueString(), Meta: lifecycle.StringMap(task.Meta)})
			}
		}
	}
	return added
}
