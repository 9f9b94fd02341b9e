package node

import (
	"context"
	"errors"
	"time"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/node/drain"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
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
	Surge            types.List   `tfsdk:"surge"`
}

// drainAttributes are those of drainArguments.
func drainAttributes(severalNodes bool) map[string]schema.Attribute {
	attributes := map[string]schema.Attribute{
		"deadline": tfschema.PlainString("When what is still on a node is stopped, counted from the start of its drain. "+
			"It never stops the last healthy allocation of a group whose replacements are not healthy. Default: `1h`.", isDeadline),
		"ignore_system_jobs": tfschema.PlainBool("Leave system jobs running, and do not wait for their health on other nodes. " +
			"Default: false."),
		"on_no_room": tfschema.PlainString("What to do if the work does not fit on the other nodes, or a pool would be emptied. "+
			"`fail` stops nothing, and `proceed` accepts the outage. Default: `fail`.",
			tfschema.StringRule(invalidDrain, checkOnNoRoom)),
		"surge": schema.ListAttribute{
			Optional: true, ElementType: types.StringType,
			Validators: []validator.List{
				listvalidator.NoNullValues(), listvalidator.ValueStringsAre(tfschema.StringRule(invalidDrain, drain.CheckSurge)),
			},
			MarkdownDescription: "Jobs whose groups get more allocations, which are healthy before the old ones stop. " +
				"Each is `ID` or `ID@NAMESPACE`, where `*` stands for any text. An `ID` alone is in the default namespace.",
		},
	}
	if severalNodes {
		attributes["max_parallel"] = tfschema.PlainNumber("How many nodes are drained at a time. Default: 1.", 1)
	}
	return attributes
}

func drainBlock(forGroup bool) schema.Block {
	return schema.SingleNestedBlock{
		Attributes: drainAttributes(forGroup),
		MarkdownDescription: "Makes a destroy drain, and wait until the services are healthy elsewhere. Without it nothing is drained. " +
			"A replacement goes by the new block, and any other destroy by the block as it was last applied.",
	}
}

// argumentsIn takes the block of either resource.
func argumentsIn(block types.Object) (a drainArguments) {
	members := block.Attributes()
	a.Deadline, _ = members["deadline"].(types.String)
	a.IgnoreSystemJobs, _ = members["ignore_system_jobs"].(types.Bool)
	a.OnNoRoom, _ = members["on_no_room"].(types.String)
	a.MaxParallel, _ = members["max_parallel"].(types.Int64)
	a.Surge, _ = members["surge"].(types.List)
	return a
}

func (a drainArguments) settings() (drain.Settings, error) {
	s := drain.Settings{
		Deadline: defaultDeadline, IgnoreSystemJobs: a.IgnoreSystemJobs.ValueBool(), Proceed: a.OnNoRoom.ValueString() == "proceed",
		MaxParallel: max(int(a.MaxParallel.ValueInt64()), 1), Surge: tfvalue.Strings(a.Surge),
	}
	for _, pattern := range s.Surge {
		if err := drain.CheckSurge(pattern); err != nil {
			return s, notice.New(invalidDrain, "Each entry of surge %v.", err)
		}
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

// settingsIn is nil without a block. An argument that is unknown counts as omitted.
func settingsIn(ctx context.Context, block types.Object, limits timeouts.Value) (*drain.Settings, error) {
	if block.IsNull() {
		return nil, nil
	}
	settings, err := argumentsIn(block).settings()
	settings.Timeout, _ = limits.Delete(ctx, 0) // The schema has validated it.
	return &settings, err
}

// withDrain adds the resource's block to what a successor tells.
func withDrain(ctx context.Context, next record.NodeSuccessor, block types.Object, limits timeouts.Value) record.NodeSuccessor {
	next.Drains = !block.IsNull()
	value, _ := block.ToTerraformValue(ctx) // It came from Terraform.
	if settings, err := settingsIn(ctx, block, limits); err == nil && value.IsFullyKnown() {
		next.Drain = settings
	}
	return next
}
