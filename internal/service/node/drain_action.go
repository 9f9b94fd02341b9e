package node

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/action"
	"github.com/hashicorp/terraform-plugin-framework/action/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/node/drain"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/node/roster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfschema"
)

const drainActionName = "nomad_node_drain"

// DrainAction is nomad_node_drain. It makes no request before it is invoked, so its plan needs no cluster.
func DrainAction() action.Action { return &drainAction{} }

type drainAction struct{ shared *Shared }

var _ interface {
	action.ActionWithConfigure
	action.ActionWithModifyPlan
	action.ActionWithValidateConfig
} = &drainAction{}

type drainActionModel struct {
	selection
	drainArguments
	Timeout types.String `tfsdk:"timeout"`
}

func (*drainAction) Metadata(_ context.Context, _ action.MetadataRequest, resp *action.MetadataResponse) {
	resp.TypeName = drainActionName
}

func (*drainAction) Schema(_ context.Context, _ action.SchemaRequest, resp *action.SchemaResponse) {
	text := func(description string, validators ...validator.String) schema.Attribute {
		return schema.StringAttribute{Optional: true, Validators: validators, MarkdownDescription: description}
	}
	resp.Schema = schema.Schema{
		MarkdownDescription: "Drains nodes, and waits until they run nothing and their services run elsewhere. They stay ineligible. " +
			"Set one of `name`, `node_id` and `filter`.",
		Attributes: map[string]schema.Attribute{
			"name":               text("The name of one node. A node of this name that is down is passed over."),
			"node_id":            text("The ID of one node."),
			"filter":             text(aboutNodeFilter + " All nodes that match are drained."),
			"deadline":           text(aboutDeadline, deadlineRule...),
			"on_no_room":         text(aboutOnNoRoom, onNoRoomRule...),
			"timeout":            text(aboutDrainLimit, tfschema.IsDuration),
			"ignore_system_jobs": schema.BoolAttribute{Optional: true, MarkdownDescription: aboutIgnoreSystem},
			"max_parallel":       schema.Int64Attribute{Optional: true, Validators: maxParallelRule, MarkdownDescription: aboutMaxParallel},
		},
	}
}

func (a *drainAction) Configure(_ context.Context, req action.ConfigureRequest, _ *action.ConfigureResponse) {
	if data, ok := req.ProviderData.(SharedSource); ok {
		a.shared = data.Nodes()
	}
}

func (*drainAction) ValidateConfig(ctx context.Context, req action.ValidateConfigRequest, resp *action.ValidateConfigResponse) {
	var model drainActionModel
	resp.Diagnostics.Append(req.Config.Get(ctx, &model)...)
	if !resp.Diagnostics.HasError() {
		resp.Diagnostics.Append(session.Explain(model.check())...)
	}
}

func (a *drainAction) ModifyPlan(_ context.Context, _ action.ModifyPlanRequest, resp *action.ModifyPlanResponse) {
	if a.shared != nil {
		resp.Diagnostics.Append(a.shared.NoteAction(drainActionName)...)
	}
}

func (a *drainAction) Invoke(ctx context.Context, req action.InvokeRequest, resp *action.InvokeResponse) {
	var model drainActionModel
	resp.Diagnostics.Append(req.Config.Get(ctx, &model)...)
	if resp.Diagnostics.HasError() {
		return
	}
	warnings, err := a.drain(ctx, model, func(text string) { resp.SendProgress(action.InvokeProgressEvent{Message: text}) })
	resp.Diagnostics.Append(session.Warnings(warnings...)...)
	resp.Diagnostics.Append(session.Explain(err)...)
	session.NameSubject(&resp.Diagnostics, model.selector().String)
}

func (a *drainAction) drain(ctx context.Context, model drainActionModel, progress func(string)) ([]*notice.Notice, error) {
	request, err := model.request()
	if err != nil {
		return nil, err
	}
	selector := model.selector()
	matching, err := a.shared.roster.Watch(a.shared.Cluster.ForApply()).Find(ctx, selector)
	present := matching.Present()
	switch {
	case err != nil:
		return nil, err
	case len(matching) == 0 && selector.ID == "":
		// After a typing error, the machine would go with its work on it.
		return nil, notice.New("No node matches", "Nomad has no node with %s, so nothing was drained. Check the argument.", selector)
	case len(present) == 0:
		return []*notice.Notice{notice.New("Nothing was drained", "Each node with %s is down or gone.", selector)}, nil
	case len(present) > 1 && selector.Filter == "":
		return nil, roster.Ambiguous(selector, present)
	}
	request.NodeIDs, request.Progress = present.IDs(), progress
	return a.shared.drainer.Drain(ctx, request)
}

// request checks again what may have been unknown in the plan.
func (m drainActionModel) request() (request drain.Request, err error) {
	if err := m.check(); err != nil {
		return request, err
	}
	request.Limit, err = tfschema.ActionTimeout(m.Timeout)
	if err != nil {
		return request, err
	}
	request.Settings, err = m.settings()
	return request, err
}
