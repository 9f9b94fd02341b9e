package job

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"time"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/action"
	"github.com/hashicorp/terraform-plugin-framework/action/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/rollout"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfschema"
)

// actionTarget holds the arguments that every action has.
type actionTarget struct {
	JobID     types.String `tfsdk:"job_id"`
	Namespace types.String `tfsdk:"namespace"`
	Region    types.String `tfsdk:"region"`
	Timeout   types.String `tfsdk:"timeout"`

	FailureLogLines types.Int64 `tfsdk:"failure_log_lines"`
}

func (t actionTarget) common() actionTarget { return t }

// A jobAction makes no request before it is invoked, so its plan needs no cluster. M is its model.
type jobAction[M interface{ common() actionTarget }] struct {
	name, description string
	attributes        map[string]schema.Attribute
	// disrupts is true of an action that runs or restarts something each time.
	disrupts bool
	run      func(context.Context, rollout.Operator, M) error

	shared *Shared
}

// fresh is for the framework, which configures an action of its own for each request.
func (a jobAction[M]) fresh() action.Action { return &a }

func (a *jobAction[M]) Metadata(_ context.Context, _ action.MetadataRequest, resp *action.MetadataResponse) {
	resp.TypeName = typeName + "_" + a.name
}

func (a *jobAction[M]) Schema(_ context.Context, _ action.SchemaRequest, resp *action.SchemaResponse) {
	notEmpty := []validator.String{stringvalidator.LengthAtLeast(1)}
	attributes := map[string]schema.Attribute{
		"job_id": schema.StringAttribute{
			Required: true, Validators: []validator.String{tfschema.StringRule("Unusable job ID", usableID)},
			MarkdownDescription: "The job's ID.",
		},
		"namespace": schema.StringAttribute{
			Optional: true, Validators: notEmpty, MarkdownDescription: "The job's namespace. Default: `default`.",
		},
		"region": schema.StringAttribute{
			Optional: true, Validators: notEmpty, MarkdownDescription: "The job's region. Default: the provider's.",
		},
		"timeout": schema.StringAttribute{
			Optional: true, Validators: []validator.String{tfschema.IsDuration},
			MarkdownDescription: "How long to wait in all, such as `30m`. Default: until there has been no progress for `5m`.",
		},
		"failure_log_lines": schema.Int64Attribute{
			Optional: true, Validators: []validator.Int64{int64validator.AtLeast(0)},
			MarkdownDescription: AboutFailureLogLines + " Default: the provider's.",
		},
	}
	maps.Copy(attributes, a.attributes)
	resp.Schema = schema.Schema{MarkdownDescription: a.description, Attributes: attributes}
}

func (a *jobAction[M]) Configure(_ context.Context, req action.ConfigureRequest, _ *action.ConfigureResponse) {
	if data, ok := req.ProviderData.(SharedSource); ok {
		a.shared = data.Jobs()
	}
}

var _ action.ActionWithModifyPlan = &jobAction[actionTarget]{}

func (a *jobAction[M]) ModifyPlan(_ context.Context, _ action.ModifyPlanRequest, resp *action.ModifyPlanResponse) {
	if a.disrupts && a.shared != nil {
		resp.Diagnostics.Append(a.shared.NoteAction(typeName + "_" + a.name)...)
	}
}

func (a *jobAction[M]) Invoke(ctx context.Context, req action.InvokeRequest, resp *action.InvokeResponse) {
	var model M
	resp.Diagnostics.Append(req.Config.Get(ctx, &model)...)
	if resp.Diagnostics.HasError() {
		return
	}
	common := model.common()
	key := stored.Key{
		ID: common.JobID.ValueString(), Namespace: cmp.Or(common.Namespace.ValueString(), api.DefaultNamespace),
		Region: common.Region.ValueString(),
	}
	defer session.NameSubject(&resp.Diagnostics, key.Brief)

	// Terraform does not validate again what was unknown in the plan.
	timeout, err := common.check(key)
	if err == nil {
		err = a.run(ctx, rollout.Operator{
			Cluster: a.shared.Cluster, Key: key, Limit: rollout.LimitOf(timeout),
			Output:   rollout.Output{FailureLines: a.shared.failureLogLines(common.FailureLogLines)},
			Progress: func(text string) { resp.SendProgress(action.InvokeProgressEvent{Message: text}) },
			Warn:     func(warning *notice.Notice) { resp.Diagnostics.Append(session.Warnings(warning)...) },
		}, model)
	}
	resp.Diagnostics.Append(session.Explain(err)...)
}

// check gives 0 only for a time-out that is not set.
func (t actionTarget) check(key stored.Key) (time.Duration, error) {
	if err := usableID(key.ID); err != nil {
		return 0, notice.New("Unusable job ID", "job_id %v.", err)
	}
	return tfschema.ActionTimeout(t.Timeout)
}

func usableID(id string) error {
	if err := stored.CheckID(id); err != nil {
		return fmt.Errorf("cannot be used: %w", err)
	}
	return nil
}
