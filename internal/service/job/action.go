package job

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"time"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-framework/action"
	"github.com/hashicorp/terraform-plugin-framework/action/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/generic"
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

// A jobAction states what is one action's own. M is its model.
type jobAction[M interface{ common() actionTarget }] struct {
	name, description string
	attributes        map[string]schema.Attribute
	// disrupts is true of an action that runs or restarts something each time.
	disrupts bool
	run      func(context.Context, rollout.Operator, M) error
}

func (a jobAction[M]) build() action.Action {
	attributes := map[string]schema.Attribute{
		"job_id":    tfschema.RequiredString("The job's ID.", tfschema.StringRule("Unusable job ID", usableID)),
		"namespace": tfschema.PlainString("The job's namespace. Default: `default`.", notEmpty),
		"region":    tfschema.PlainString("The job's region. Default: the provider's.", notEmpty),
		"timeout": tfschema.PlainString("How long to wait in all, such as `30m`. Default: until there has been no progress for `5m`.",
			tfschema.IsDuration),
		"failure_log_lines": tfschema.PlainNumber(AboutFailureLogLines+" Default: the provider's.", 0),
	}
	maps.Copy(attributes, a.attributes)
	return &generic.Action[M]{
		TypeName: typeName + "_" + a.name, Description: a.description, Attributes: attributes, Disrupts: a.disrupts, Run: a.invoke,
	}
}

func (a jobAction[M]) invoke(ctx context.Context, data session.ProviderData, model M, resp *action.InvokeResponse) {
	shared, common := sharedIn(data), model.common()
	key := stored.Key{
		ID: common.JobID.ValueString(), Namespace: cmp.Or(common.Namespace.ValueString(), api.DefaultNamespace),
		Region: common.Region.ValueString(),
	}
	defer session.NameSubject(&resp.Diagnostics, key.Brief)

	// Terraform does not validate again what was unknown in the plan.
	timeout, err := common.check(key)
	if err == nil {
		err = a.run(ctx, rollout.Operator{
			Cluster: shared.Cluster, Key: key, Limit: rollout.LimitOf(timeout),
			Output:   rollout.Output{FailureLines: shared.failureLogLines(common.FailureLogLines)},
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
