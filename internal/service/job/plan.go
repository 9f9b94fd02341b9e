package job

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/generic"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/deploy"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/diff"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

// unknownResults are those of a job of which nothing is known yet.
var unknownResults = sync.OnceValues(func() (results, diag.Diagnostics) {
	var diagnostics diag.Diagnostics
	unknown := decode(context.Background(), filledWith(tftypes.UnknownValue), &diagnostics)
	return unknown.results, diagnostics
})

// A planner makes one plan. Whatever it plans as known must be the same when apply plans again.
type planner struct {
	*Session
	deploy.Inputs
	config, state, plan jobModel
	// known is true if no argument is unknown.
	known bool
	// mayBeNoEdit is true if the second plan may find every argument as it was, and then plans the state's values.
	mayBeNoEdit bool
	// mayReplace is false in what may be the second plan, where an update must not become a replacement.
	mayReplace bool
	// These are the job's, as far as the jobspec or Nomad has told them.
	key       stored.Key
	kind      string
	previewed deploy.Preview
	blind     session.Blindness
	// These are the job as last applied and as configured. Either is nil if it cannot be read.
	before, after *diff.Reading

	diagnostics *diag.Diagnostics
}

func (r *jobResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	defer finish(&resp.Diagnostics, &resp.Plan.Raw, &req.State.Raw)
	if r.Session == nil {
		return
	}
	p := &planner{Session: r.Session, known: req.Config.Raw.IsFullyKnown(), diagnostics: &resp.Diagnostics}
	if req.Plan.Raw.IsNull() {
		p.state = decode(ctx, req.State.Raw, p.diagnostics)
		remembered, err := session.ReadPrivate[deploy.Record](ctx, req.Private, recordKey)
		if !p.fails(err) {
			p.noteDestroy(ctx, resp.Private, remembered)
		}
		return
	}
	resp.Deferred = r.DeferIfUnknown(req.ClientCapabilities.DeferralAllowed)
	var err error
	if resp.Plan.Raw, err = planOmitted(req); err != nil {
		resp.Diagnostics.Append(session.Explain(err)...)
		return
	}
	// Without a refresh it is a plan with -refresh=false, or the second plan. A refresh's mark, or leave to defer, speaks for the second.
	mark, _ := req.Private.GetKey(ctx, refreshedKey)
	p.mayReplace = r.Refreshed() || len(mark) == 0 && !req.ClientCapabilities.DeferralAllowed
	p.config, p.plan = decode(ctx, req.Config.Raw, p.diagnostics), decode(ctx, resp.Plan.Raw, p.diagnostics)
	if req.State.Raw.IsNull() {
		p.planNew(ctx, resp.Private)
	} else {
		p.state, p.blind = decode(ctx, req.State.Raw, p.diagnostics), session.BlindnessOf(ctx, req.Private)
		p.planExisting(ctx, resp)
	}
	if resp.Diagnostics.HasError() {
		return
	}
	resp.Diagnostics.Append(p.plan.encode(ctx, &resp.Plan.Raw)...)
	if now := p.config.hcl2.Vars; p.Prior != nil && len(now.Elements()) > 0 && len(p.state.hcl2.Vars.Elements()) > 0 && sameVars(p.config, p.state) {
		resp.Diagnostics.Append(resp.Plan.SetAttribute(ctx, path.Root("hcl2").AtListIndex(0).AtName("vars"), p.state.hcl2.Vars)...)
	}
}

func (p *planner) planNew(ctx context.Context, private session.Private) {
	var err error
	if p.Inputs, err = p.createRequest(ctx, p.config); p.fails(err) || p.fails(p.run(ctx, private)) {
		return
	}
	p.plan.ReplacementWarning = types.StringUnknown()
	p.noteCreate(ctx, private)
	p.planCreate(ctx, private)
	p.keepNamespace()
}

func (p *planner) planExisting(ctx context.Context, resp *resource.ModifyPlanResponse) {
	var err error
	if p.Inputs, err = p.updateRequest(ctx, p.config, p.state, resp.Private); p.fails(err) || p.fails(p.run(ctx, resp.Private)) {
		return
	}
	p.noteUpdate(ctx, resp.Private)
	if p.plan.ReplacementWarning = p.state.ReplacementWarning; !p.NeedsNoRequest() {
		p.planUpdate(resp)
	}
	p.keepNamespace()
}

func (p *planner) keepNamespace() {
	if !p.config.Namespace.IsNull() {
		p.plan.Namespace = p.config.Namespace
	}
}

// fails reports the error, and whether the plan has any by now.
func (p *planner) fails(err error) bool {
	p.diagnostics.Append(session.Explain(err)...)
	return p.diagnostics.HasError()
}

func (p *planner) warn(notices ...*notice.Notice) {
	p.diagnostics.Append(session.Warnings(notices...)...)
}

// planOmitted plans null for hcl2's vars and for preserve_counts where the configuration omits them,
// or keeps what an older state holds then: an empty map, and false. Neither may plan a change.
func planOmitted(req resource.ModifyPlanRequest) (tftypes.Value, error) {
	vars, preserveCounts := tftypes.AttributeName("vars"), tftypes.AttributeName("preserve_counts")
	return tftypes.Transform(req.Plan.Raw, func(path *tftypes.AttributePath, planned tftypes.Value) (tftypes.Value, error) {
		name, _ := path.LastStep().(tftypes.AttributeName)
		if name != vars && name != preserveCounts {
			return planned, nil
		}
		if configured, ok := tfvalue.ValueAt(req.Config.Raw, path); !ok || !configured.IsNull() {
			return planned, nil
		}
		prior, stored := tfvalue.ValueAt(req.State.Raw, path)
		if stored && (name == vars && tfvalue.IsEmpty(prior) || prior.Equal(tftypes.NewValue(tftypes.Bool, false))) {
			return prior, nil
		}
		return tftypes.NewValue(planned.Type(), nil), nil
	})
}

func (p *planner) run(ctx context.Context, private session.Private) (err error) {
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
	keepsText := p.Prior != nil && sameText(p.config, p.state)
	if keepsText {
		p.plan.Jobspec = p.state.Jobspec
	}
	if p.known && p.NeedsNoRequest() {
		p.plan.results = p.state.results
		if session.HolderOf(ctx, private).Guarding {
			p.plan.Changes = tfvalue.ListValue([]string{session.GuardReason})
		}
		if seen := p.Prior.Record.Seen; seen.Kind != "" {
			return p.CheckKind(seen.Kind, seen.Finite)
		}
		return nil
	}

	if p.known = p.known && !p.regionIsUnknown(); p.known && p.ChecksOnly() {
		p.diagnostics.Append(p.NoteCheckOnly(p.blind)...)
		p.planLook()
		return nil
	}

	p.mayBeNoEdit = keepsText && !p.known
	p.planLocally()
	p.readJobspecs(ctx, private)
	if p.planFromReading(ctx); p.Prior != nil {
		p.planChanges(ctx, private)
		p.warnOfFiles()
	}
	if triggers := p.config.RestartTriggers; p.after != nil && !p.Applying && (triggers.IsUnknown() || len(variables(triggers)) > 0) {
		p.warn(deploy.TemplateNotice(p.after.Job))
	}
	previewed, err := p.preview(ctx)
	if previewed || err != nil || p.Applying {
		return err
	}
	if p.warn(problemsOf(p.after)); p.Prior != nil && !p.Prior.Blind && p.plan.Changes.IsUnknown() {
		p.warn(p.Prior.Record.UnshownCounts(p.Prior.Key, p.Preserve))
	}
	return nil
}

// regionIsUnknown is true if the provider's region may yet move the job.
func (p *planner) regionIsUnknown() bool {
	return p.RegionIsUnknown && (p.Spec == nil || !deploy.SourceOf(p.Spec).OwnRegion)
}

// planChanges leaves them unknown while an argument is, since a list cannot grow between the plan and the apply.
func (p *planner) planChanges(ctx context.Context, private session.Private) {
	if !p.known || p.before == nil || p.after == nil {
		return
	}
	p.plan.Changes = tfvalue.ListValue(p.Changes(p.key, p.before, p.after))
	if sameVersion := p.config.hcl2.VarsWOVersion.Equal(p.state.hcl2.VarsWOVersion); sameVersion && p.Spec.Secret && !p.Applying &&
		generic.WriteOnlyDiffers(ctx, private, varsWOName, p.config.secretVariables()) {
		p.warn(notice.New("This update also deploys new values of vars_wo", "They are not those that %s was last applied with, although vars_wo_version is. "+
			"So allocations may be replaced where changes does not say so. Change vars_wo_version to see where.", p.Prior.Key))
	}
}

// planLocally plans what is known without Nomad.
func (p *planner) planLocally() {
	unknown, problems := unknownResults()
	p.diagnostics.Append(problems...)
	plan, key := &p.plan, p.key
	plan.results = unknown
	if p.Spec != nil && p.Spec.Files != nil {
		plan.Files = tfvalue.MapValue(p.Spec.Files)
	}
	if key.ID != "" {
		plan.ID, plan.Name = types.StringValue(key.ID), types.StringValue(key.ID)
	}
	if key.Namespace != "" {
		plan.Namespace = types.StringValue(key.Namespace)
	}
	if p.Prior == nil {
		plan.Changes = tfvalue.ListValue(nil)
	}
	// With an unknown argument, a blind apply may turn out to have no edit, and then leaves drift as it is.
	if p.Prior == nil || !p.state.Drift.IsNull() && (!p.Prior.Blind || p.known || len(p.state.drift()) == 0) {
		plan.Drift = tfvalue.ListValue(nil)
	}
	if p.known && !p.config.ReadAllocationIDs.ValueBool() {
		plan.AllocationIDs = tfvalue.ListValue(nil)
	}
	if p.known && !p.Wait {
		plan.DeploymentID, plan.DeploymentStatus = types.StringNull(), types.StringNull()
	}
}

// preview asks Nomad, and reports whether it answered.
func (p *planner) preview(ctx context.Context) (bool, error) {
	if !p.known || p.Prior != nil && p.Prior.Blind {
		return false, nil
	}
	// The first plan may have learnt of a replacement from Nomad, so the second cannot do without them.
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
	if p.warn(preview.Notices...); !p.Spec.Volatile {
		p.key, p.kind, p.previewed = preview.Key, preview.Job.Kind(), preview
	}
	return true, nil
}
