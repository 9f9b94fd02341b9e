package job

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework-validators/setvalidator"
	"github.com/hashicorp/terraform-plugin-framework/action"
	"github.com/hashicorp/terraform-plugin-framework/action/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/rollout"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfschema"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

// Actions are nomad_job_dispatch, _run_periodic, _restart, _promote and _wait.
func Actions() []func() action.Action {
	return []func() action.Action{dispatchAction.build, runPeriodicAction.build, restartAction.build, promoteAction.build, waitAction.build}
}

// SecretActionArguments are those that a plan must not print.
var SecretActionArguments = []string{"meta", "payload"}

type waiting struct {
	Wait types.Bool `tfsdk:"wait"`
}

func (w waiting) waits() bool { return w.Wait.IsNull() || w.Wait.ValueBool() }

func waitAttribute(until string) schema.Attribute {
	return tfschema.PlainBool("Wait until " + until + ", and fail if it does not. Default: true.")
}

// launching holds the arguments of an action that starts a run.
type launching struct {
	waiting
	ShowOutput types.Bool `tfsdk:"show_output"`
}

// operator refuses to launch a run whose output was asked for, and could not be shown.
func (l launching) operator(o rollout.Operator) (rollout.Operator, error) {
	if l.ShowOutput.ValueBool() && !l.waits() {
		return o, notice.New("Conflicting arguments", "show_output has to follow the run, but wait is false. Remove one of them.")
	}
	o.Output.Follow = l.ShowOutput.ValueBool()
	return o, nil
}

var showOutputAttribute = tfschema.PlainBool("Print the run's stderr and stdout as they come, up to 256 KiB. " +
	"The token needs `read-logs`. Secrets are hidden only as far as the provider knows them. Default: false.")

type grouped struct {
	Groups types.Set `tfsdk:"groups"`
}

// groups refuses an empty set, which must not be taken for all.
func (g grouped) groups() ([]string, error) {
	names := tfvalue.Strings(g.Groups)
	if !g.Groups.IsNull() && len(names) == 0 {
		return nil, notice.New("No group is named", "groups is empty. Name at least one, or remove the argument to take all.")
	}
	return names, nil
}

func groupsAttribute(which string) schema.Attribute {
	return schema.SetAttribute{
		Optional: true, ElementType: types.StringType,
		Validators:          []validator.Set{setvalidator.SizeAtLeast(1), setvalidator.NoNullValues()},
		MarkdownDescription: "The groups " + which + ". Default: all.",
	}
}

type dispatchModel struct {
	actionTarget
	launching
	Meta    types.Map    `tfsdk:"meta"`
	Payload types.String `tfsdk:"payload"`
}

var dispatchAction = jobAction[dispatchModel]{
	name:        "dispatch",
	disrupts:    true,
	description: "Runs a parameterized job once. A lost answer does not run it twice.",
	attributes: map[string]schema.Attribute{
		"meta": schema.MapAttribute{
			Optional: true, ElementType: types.StringType,
			MarkdownDescription: "Values for the keys in the job's `meta_required` and `meta_optional`. " +
				"They are never printed, but Nomad stores them with the child job.",
		},
		"payload": tfschema.PlainString("The text for the tasks' `dispatch_payload`, of at most 16 KiB. " +
			"It is never printed, but Nomad stores it with the child job."),
		"wait": waitAttribute("the run succeeds"), "show_output": showOutputAttribute,
	},
	run: func(ctx context.Context, o rollout.Operator, m dispatchModel) error {
		o, err := m.operator(o)
		if err != nil {
			return err
		}
		return o.Dispatch(ctx, rollout.DispatchInput{Meta: tfvalue.StringMap(m.Meta), Payload: m.Payload.ValueString()}, m.waits())
	},
}

type runPeriodicModel struct {
	actionTarget
	launching
}

var runPeriodicAction = jobAction[runPeriodicModel]{
	name:        "run_periodic",
	disrupts:    true,
	description: "Launches a periodic job now, even under `prohibit_overlap`. A lost answer does not launch it twice.",
	attributes:  map[string]schema.Attribute{"wait": waitAttribute("the run succeeds"), "show_output": showOutputAttribute},
	run: func(ctx context.Context, o rollout.Operator, m runPeriodicModel) error {
		o, err := m.operator(o)
		if err != nil {
			return err
		}
		return o.RunPeriodic(ctx, m.waits())
	},
}

type restartModel struct {
	actionTarget
	grouped
	BatchSize    types.Int64 `tfsdk:"batch_size"`
	IgnoreChecks types.Bool  `tfsdk:"ignore_checks"`
}

var restartAction = jobAction[restartModel]{
	name:     "restart",
	disrupts: true,
	description: "Restarts a job's running tasks in place, without a new version. " +
		"Each batch of allocations has to be running again before the next begins. " +
		"The restart stops at the first batch that is not.",
	attributes: map[string]schema.Attribute{
		"groups":     groupsAttribute("to restart"),
		"batch_size": tfschema.PlainNumber("How many allocations restart at once. Default: 1.", 1),
		"ignore_checks": tfschema.PlainBool("Go by the tasks' states alone. Without this, a batch has to pass its checks after the " +
			"restart, and a group whose health rests on Consul's checks is refused. Default: false."),
	},
	run: func(ctx context.Context, o rollout.Operator, m restartModel) error {
		groups, err := m.groups()
		if err != nil {
			return err
		}
		return o.Restart(ctx, rollout.Batches{
			Groups: groups, Size: int(max(m.BatchSize.ValueInt64(), 1)), IgnoreChecks: m.IgnoreChecks.ValueBool(),
		})
	},
}

type promoteModel struct {
	actionTarget
	grouped
	waiting
}

var promoteAction = jobAction[promoteModel]{
	name:        "promote",
	description: "Promotes the canaries of a job's current version, once they are healthy. If there are none, it warns.",
	attributes: map[string]schema.Attribute{
		"groups": groupsAttribute("whose canaries to promote"), "wait": waitAttribute("the rest of the rollout succeeds"),
	},
	run: func(ctx context.Context, o rollout.Operator, m promoteModel) error {
		groups, err := m.groups()
		if err != nil {
			return err
		}
		return o.Promote(ctx, rollout.Promotion{Groups: groups, Wait: m.waits()})
	},
}

var waitAction = jobAction[actionTarget]{
	name: "wait",
	description: "Follows the rollout of a job's current version, or a batch job to its end, and prints the progress. " +
		"Unlike `detach = false`, it holds back no resource that depends on the job.",
	run: func(ctx context.Context, o rollout.Operator, _ actionTarget) error { return o.Wait(ctx) },
}
