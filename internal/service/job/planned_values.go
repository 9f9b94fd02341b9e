package job

import (
	"context"
	"slices"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/deploy"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/diff"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/phase"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

// replacementWarning is in every state, and unknown in the plan of a create, so the CLI prints it for each replacement.
// A diagnostic cannot say it: the first plan call is not told of -replace, and the warnings of the second are dropped.
// Nor can a planned value: under create_before_destroy, the plan at apply cannot tell a replacement from a create.
const replacementWarning = "A replacement stops every allocation first. To restart without an outage, use restart_triggers."

// unknownResults are those of a job of which nothing is known yet.
var unknownResults = sync.OnceValue(func() results {
	unknown, _ := decodeMembers(context.Background(), tfvalue.MembersOf(filledWith(tftypes.UnknownValue))) // Each type has one.
	return unknown.results
})

// groupParts maps the attributes of an element of task_groups to the parts of the jobspec that decide them.
var groupParts = map[string]string{"meta": "meta", "update_strategy": "update", "volumes": "volume", "task": "task"}

// plannedValues turn a deploy.Plan into attributes. They begin as the framework's proposal. The state of a create is all null.
type plannedValues struct {
	jobModel
	config, state jobModel
}

func (v *plannedValues) follow(ctx context.Context, inputs deploy.Inputs, plan deploy.Plan) {
	v.keepOmitted(ctx)
	v.ReplacementWarning = types.StringUnknown()
	if inputs.Prior != nil {
		v.keepSpelling(ctx, inputs)
		v.ReplacementWarning = v.state.ReplacementWarning
	}
	switch plan.Action {
	case deploy.PlanNothing:
		v.results = v.state.results
	case deploy.PlanCheck:
		v.followCheck(inputs)
	case deploy.PlanCreate, deploy.PlanUpdate, deploy.PlanReplace:
		v.followForecast(ctx, plan.Forecast)
	}
	v.followShownMeta(inputs.Prior != nil)
	if plan.Changes != nil {
		v.Changes = tfvalue.ListValue(plan.Changes)
	}
	if !v.config.Namespace.IsNull() {
		v.Namespace = v.config.Namespace
	}
}

// keepOmitted plans null for the two computed arguments without a default, where the configuration omits them.
// The official provider and release 6 store false and an empty map for that, which must not plan a change.
func (v *plannedValues) keepOmitted(ctx context.Context) {
	if v.config.PreserveCounts.IsNull() {
		v.PreserveCounts = types.BoolNull()
		if v.state.PreserveCounts.Equal(types.BoolValue(false)) {
			v.PreserveCounts = v.state.PreserveCounts
		}
	}
	if v.config.hcl2.Vars.IsNull() {
		vars := types.MapNull(types.StringType)
		if before := v.state.hcl2.Vars; tfvalue.IsSet(before) && len(before.Elements()) == 0 {
			vars = before
		}
		v.setVars(ctx, vars)
	}
}

// keepSpelling plans no change for an edit that means nothing. A refresh's mark is not kept, since it would reach all that refers
// to the jobspec.
func (v *plannedValues) keepSpelling(ctx context.Context, inputs deploy.Inputs) {
	edited := inputs.Edited
	if !edited.Text && !inputs.Prior.IsMarked() {
		v.Jobspec = v.state.Jobspec
	}
	bothHaveVars := len(v.config.hcl2.Vars.Elements()) > 0 && len(v.state.hcl2.Vars.Elements()) > 0
	if !edited.Variables && bothHaveVars {
		v.setVars(ctx, v.state.hcl2.Vars)
	}
}

// followCheck keeps all in an outage, so that nothing that depends on the job changes. On a new cluster, Nomad's own values would.
func (v *plannedValues) followCheck(inputs deploy.Inputs) {
	v.results = v.state.results
	if inputs.Prior.Sight != phase.Unknown {
		return
	}
	v.Status, v.StatusDescription, v.Stable = types.StringUnknown(), types.StringUnknown(), types.BoolUnknown()
	v.Version, v.CreateIndex = types.Int64Unknown(), types.Int64Unknown()
	v.ModifyIndex, v.SubmitTime = types.StringUnknown(), types.StringUnknown()
	if inputs.Wait {
		v.DeploymentID, v.DeploymentStatus = types.StringUnknown(), types.StringUnknown()
	}
	if v.config.ReadAllocationIDs.ValueBool() {
		v.AllocationIDs = types.ListUnknown(types.StringType)
	}
	v.TaskGroups = editNamed(v.state.TaskGroups, func(name string, group attributeValues) {
		// A new cluster starts at the jobspec's count.
		written, recorded := inputs.Prior.Record.Written[name]
		if recorded && !group["count"].Equal(types.Int64Value(int64(written))) {
			group["count"] = types.Int64Unknown()
		}
	})
}

func (v *plannedValues) followForecast(ctx context.Context, f deploy.Forecast) {
	v.results = unknownResults()
	if f.Files != nil {
		v.Files = tfvalue.MapValue(f.Files)
	}
	if f.Key.ID != "" {
		v.ID, v.Name = types.StringValue(f.Key.ID), types.StringValue(f.Key.ID)
	}
	if f.Key.Namespace != "" {
		v.Namespace = types.StringValue(f.Key.Namespace)
	}
	if f.NoDrift {
		v.Drift = tfvalue.ListValue(nil)
	}
	if reads := v.config.ReadAllocationIDs; !reads.IsUnknown() && !reads.ValueBool() {
		v.AllocationIDs = certain(ctx, f, tfvalue.ListValue(nil), v.state.AllocationIDs)
	}
	if f.NoWait {
		v.DeploymentID = certain(ctx, f, types.StringNull(), v.state.DeploymentID)
		v.DeploymentStatus = certain(ctx, f, types.StringNull(), v.state.DeploymentStatus)
	}
	if f.Job != nil {
		v.followExpectedJob(ctx, f)
	}
}

func (v *plannedValues) followExpectedJob(ctx context.Context, f deploy.Forecast) {
	var expected results
	expected.setJob(f.Job, exposure{hasSecrets: f.HidesValues, meta: v.config.shownMeta()})
	state := v.state
	v.ParentID, v.Stop = certain(ctx, f, expected.ParentID, state.ParentID), certain(ctx, f, expected.Stop, state.Stop)
	v.Type = foresee(ctx, f, diff.Part{Name: "type"}, expected.Type, state.Type)
	v.Priority = foresee(ctx, f, diff.Part{Name: "priority"}, expected.Priority, state.Priority)
	v.AllAtOnce = foresee(ctx, f, diff.Part{Name: "all_at_once"}, expected.AllAtOnce, state.AllAtOnce)
	v.Datacenters = foresee(ctx, f, diff.Part{Name: "datacenters"}, expected.Datacenters, state.Datacenters)
	v.Constraints = foresee(ctx, f, diff.Part{Name: "constraint"}, expected.Constraints, state.Constraints)
	v.PeriodicConfig = foresee(ctx, f, diff.Part{Name: "periodic"}, expected.PeriodicConfig, state.PeriodicConfig)
	v.UpdateStrategy = foresee(ctx, f, diff.Part{Name: "update"}, expected.UpdateStrategy, state.UpdateStrategy)
	v.followExpectedGroups(ctx, f, expected.TaskGroups)
	if f.KnowsRegion {
		v.Region = certain(ctx, f, types.StringValue(f.Key.Region), state.Region)
	}
	if f.SameJob {
		v.CreateIndex, v.StatusDescription = state.CreateIndex, state.StatusDescription
	}
}

func (v *plannedValues) followExpectedGroups(ctx context.Context, f deploy.Forecast, expected types.List) {
	names, _ := groupsByName(expected)
	namesBefore, before := groupsByName(v.state.TaskGroups)
	if !f.KnowsGroups || f.MayBeNoEdit && !slices.Equal(names, namesBefore) {
		return
	}
	v.TaskGroups = editNamed(expected, func(name string, group attributeValues) {
		for attribute, part := range groupParts {
			group[attribute] = foresee(ctx, f, diff.Part{Group: name, Name: part}, group[attribute], before[name][attribute])
		}
		group["count"] = certain(ctx, f, group["count"], before[name]["count"])
		if _, known := f.Counts[name]; !known {
			group["count"] = types.Int64Unknown()
		}
	})
}

// foresee takes the value of an attribute from where the forecast says. One that is hidden is sure to be null.
func foresee[T attr.Value](ctx context.Context, f deploy.Forecast, part diff.Part, expected, before T) T {
	source := f.SourceOf(part)
	stateHasIt := attr.Value(before) != nil && !before.IsNull()
	switch {
	case source == deploy.FromJobspec, f.HidesValues && expected.IsNull():
		return certain(ctx, f, expected, before)
	case source == deploy.FromState && stateHasIt:
		return before
	}
	return unknownLike(ctx, expected)
}

// certain is the expected value, unless the second plan might give the state's in its place.
func certain[T attr.Value](ctx context.Context, f deploy.Forecast, expected, before T) T {
	if f.MayBeNoEdit && !expected.Equal(before) {
		return unknownLike(ctx, expected)
	}
	return expected
}

func unknownLike[T attr.Value](ctx context.Context, like T) T {
	typ := like.Type(ctx)
	value, _ := typ.ValueFromTerraform(ctx, tftypes.NewValue(typ.TerraformType(ctx), tftypes.UnknownValue)) // Each type has one.
	unknown, _ := value.(T)
	return unknown
}
