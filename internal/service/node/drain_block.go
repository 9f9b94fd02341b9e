package node

import (
	"context"
	"errors"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/node/drain"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/node/roster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/phase"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfschema"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

const (
	invalidDrain    = "Invalid drain settings"
	defaultDeadline = time.Hour
	aboutDrainLimit = "How long to wait for the drain. Default: for each node, its `deadline` and `10m`."
)

var isDeadline = tfschema.StringRule(invalidDrain, func(text string) error {
	_, err := parseDeadline(text)
	return err
})

// parseDeadline refuses 0, which to Nomad means never.
func parseDeadline(text string) (time.Duration, error) {
	deadline, err := tfschema.ParseDuration(text)
	if err != nil || deadline == 0 {
		return 0, errors.New(`must be a duration above zero, such as "15m"`)
	}
	return deadline, nil
}

func checkOnNoRoom(text string) error {
	if text != "fail" && text != "proceed" {
		return errors.New(`must be "fail" or "proceed"`)
	}
	return nil
}

// drainArguments are those of a drain block, and of the action.
type drainArguments struct {
	Deadline         types.String `tfsdk:"deadline"`
	IgnoreSystemJobs types.Bool   `tfsdk:"ignore_system_jobs"`
	OnNoRoom         types.String `tfsdk:"on_no_room"`
	MaxParallel      types.Int64  `tfsdk:"max_parallel"`
}

// drainAttributes are those of drainArguments.
func drainAttributes(severalNodes bool) map[string]schema.Attribute {
	attributes := map[string]schema.Attribute{
		"deadline": tfschema.PlainString("When Nomad stops what is still on a node, counted from the start of its drain. Default: `1h`.",
			isDeadline),
		"ignore_system_jobs": tfschema.PlainBool("Leave system jobs running. Default: false."),
		"on_no_room": tfschema.PlainString("What to do if a service finds no place while the pool has other nodes. "+
			"`fail` cancels the drain, and `proceed` accepts the outage. Default: `fail`.",
			tfschema.StringRule(invalidDrain, checkOnNoRoom)),
	}
	if severalNodes {
		attributes["max_parallel"] = tfschema.PlainNumber("How many nodes are drained at a time. Default: 1.", 1)
	}
	return attributes
}

func drainBlock(forGroup bool) schema.Block {
	return schema.SingleNestedBlock{
		Attributes: drainAttributes(forGroup),
		MarkdownDescription: "Makes a destroy drain, and wait until the services run elsewhere. Without it nothing is drained. " +
			"A destroy goes by the block as it was last applied.",
	}
}

// argumentsIn takes the block of either resource.
func argumentsIn(block types.Object) (a drainArguments) {
	members := block.Attributes()
	a.Deadline, _ = members["deadline"].(types.String)
	a.IgnoreSystemJobs, _ = members["ignore_system_jobs"].(types.Bool)
	a.OnNoRoom, _ = members["on_no_room"].(types.String)
	a.MaxParallel, _ = members["max_parallel"].(types.Int64)
	return a
}

func (a drainArguments) settings() (drain.Settings, error) {
	s := drain.Settings{
		Deadline: defaultDeadline, IgnoreSystemJobs: a.IgnoreSystemJobs.ValueBool(), Proceed: a.OnNoRoom.ValueString() == "proceed",
		MaxParallel: max(int(a.MaxParallel.ValueInt64()), 1),
	}
	if tfvalue.IsSet(a.OnNoRoom) {
		if err := checkOnNoRoom(a.OnNoRoom.ValueString()); err != nil {
			return s, notice.New(invalidDrain, "on_no_room %v.", err)
		}
	}
	if tfvalue.IsSet(a.Deadline) {
		deadline, err := parseDeadline(a.Deadline.ValueString())
		if err != nil {
			return s, notice.New(invalidDrain, "deadline %v.", err)
		}
		s.Deadline = deadline
	}
	return s, nil
}

// drainForDestroy has only the log for its progress.
func (s *Shared) drainForDestroy(ctx context.Context, block types.Object, limit time.Duration, ids ...string) ([]*notice.Notice, error) {
	settings, err := argumentsIn(block).settings()
	if err != nil {
		return nil, err
	}
	progress := func(text string) { tflog.Info(ctx, "drain: "+text) }
	return s.drainer.Drain(ctx, drain.Request{Settings: settings, NodeIDs: ids, Limit: limit, Progress: progress})
}

// warnOfDrain is for the plan of a destroy or a replacement. It gives only warnings.
func (s *Shared) warnOfDrain(
	ctx context.Context, block types.Object, sight phase.Sight, find func() (roster.Nodes, error),
) diag.Diagnostics {
	if block.IsNull() || s.Phase() == phase.Apply {
		return nil
	}
	if !sight.Blind() {
		if nodes, err := find(); err == nil {
			settings, _ := argumentsIn(block).settings() // They have been applied.
			return session.Warnings(s.drainer.Cost(ctx, nodes.Present(), settings, s.earliestForPlan()))
		}
	}
	return session.Warnings(notice.New("This plan drains nodes", "Nomad could not be asked which are up, nor what runs on them."))
}
