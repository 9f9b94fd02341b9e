package generic

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/action"
	"github.com/hashicorp/terraform-plugin-framework/action/schema"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
)

// An Action makes no request before it is invoked, so its plan needs no cluster. M is its model.
type Action[M any] struct {
	TypeName, Description string
	Attributes            map[string]schema.Attribute
	// Disrupts is true of an action that runs, restarts or stops something each time.
	Disrupts bool
	// Check may be left out. Run has to check again, since Terraform does not validate what was unknown in the plan.
	Check func(M) error
	// Run gives its warnings, its progress and its errors to the response.
	Run func(context.Context, session.ProviderData, M, *action.InvokeResponse)

	data session.ProviderData
}

var _ interface {
	action.ActionWithConfigure
	action.ActionWithModifyPlan
	action.ActionWithValidateConfig
} = &Action[struct{}]{}

// Metadata implements action.Action.
func (a *Action[M]) Metadata(_ context.Context, _ action.MetadataRequest, resp *action.MetadataResponse) {
	resp.TypeName = a.TypeName
}

// Schema implements action.Action.
func (a *Action[M]) Schema(_ context.Context, _ action.SchemaRequest, resp *action.SchemaResponse) {
	resp.Schema = schema.Schema{MarkdownDescription: a.Description, Attributes: a.Attributes}
}

// Configure implements action.ActionWithConfigure.
func (a *Action[M]) Configure(_ context.Context, req action.ConfigureRequest, _ *action.ConfigureResponse) {
	a.data, _ = req.ProviderData.(session.ProviderData)
}

// ValidateConfig implements action.ActionWithValidateConfig.
func (a *Action[M]) ValidateConfig(ctx context.Context, req action.ValidateConfigRequest, resp *action.ValidateConfigResponse) {
	var model M
	resp.Diagnostics.Append(req.Config.Get(ctx, &model)...)
	if a.Check != nil && !resp.Diagnostics.HasError() {
		resp.Diagnostics.Append(session.Explain(a.Check(model))...)
	}
}

// ModifyPlan implements action.ActionWithModifyPlan.
func (a *Action[M]) ModifyPlan(_ context.Context, _ action.ModifyPlanRequest, resp *action.ModifyPlanResponse) {
	if a.Disrupts && a.data != nil {
		resp.Diagnostics.Append(a.data.Session().NoteAction(a.TypeName)...)
	}
}

// Invoke implements action.Action.
func (a *Action[M]) Invoke(ctx context.Context, req action.InvokeRequest, resp *action.InvokeResponse) {
	var model M
	resp.Diagnostics.Append(req.Config.Get(ctx, &model)...)
	if !resp.Diagnostics.HasError() {
		a.Run(ctx, a.data, model, resp)
	}
}
