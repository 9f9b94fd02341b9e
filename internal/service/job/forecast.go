package job

import (
	"context"
	"slices"
	"strings"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/diff"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

// groupParts maps the attributes of an element of task_groups to the parts of the jobspec that decide them.
var groupParts = map[string]string{"meta": "meta", "update_strategy": "update", "volumes": "volume", "task": "task"}

// planFromReading plans the attributes that follow from the jobspec.
func (p *planner) planFromReading(ctx context.Context) {
	secret, known := p.config.hidesValues()
	if p.after == nil || !known {
		return
	}
	counts := p.Counts(p.after)
	var local results
	local.setJob(p.after.Job.Expected(counts), secret)

	plan, state := &p.plan, p.state
	plan.ParentID, plan.Stop = settled(ctx, p, local.ParentID, state.ParentID), settled(ctx, p, local.Stop, state.Stop)
	plan.Type = foresee(ctx, p, diff.Part{Name: "type"}, local.Type, state.Type)
	plan.Priority = foresee(ctx, p, diff.Part{Name: "priority"}, local.Priority, state.Priority)
	plan.AllAtOnce = foresee(ctx, p, diff.Part{Name: "all_at_once"}, local.AllAtOnce, state.AllAtOnce)
	plan.Datacenters = foresee(ctx, p, diff.Part{Name: "datacenters"}, local.Datacenters, state.Datacenters)
	plan.Constraints = foresee(ctx, p, diff.Part{Name: "constraint"}, local.Constraints, state.Constraints)
	plan.PeriodicConfig = foresee(ctx, p, diff.Part{Name: "periodic"}, local.PeriodicConfig, state.PeriodicConfig)
	plan.UpdateStrategy = foresee(ctx, p, diff.Part{Name: "update"}, local.UpdateStrategy, state.UpdateStrategy)
	names, _ := groupsByName(local.TaskGroups)
	if storedNames, stored := groupsByName(state.TaskGroups); p.after.Knows(diff.Part{Name: "group"}) && (!p.mayBeNoEdit || slices.Equal(names, storedNames)) {
		plan.TaskGroups = editGroups(local.TaskGroups, func(name string, group attributeValues) {
			for attribute, part := range groupParts {
				group[attribute] = foresee(ctx, p, diff.Part{Group: name, Name: part}, group[attribute], stored[name][attribute])
			}
			group["count"] = settled(ctx, p, group["count"], stored[name]["count"])
			if _, known := counts[name]; !known || p.countIsOpen(name) {
				group["count"] = types.Int64Unknown()
			}
		})
	}

	fresh := p.isFresh()
	// Nomad takes "global" for the region of whichever agent is asked.
	if !p.regionIsUnknown() && p.key.Region != "" && (!fresh || p.key.Region != api.GlobalRegion) {
		plan.Region = settled(ctx, p, types.StringValue(p.key.Region), state.Region)
	}
	if !fresh && p.blind != session.Unknown {
		plan.CreateIndex, plan.StatusDescription = state.CreateIndex, state.StatusDescription
	}
}

// foresee takes the state's value for what the server chooses, as long as the jobspec says the same about it.
func foresee[T attr.Value](ctx context.Context, p *planner, part diff.Part, local, stored T) T {
	if local.IsNull() || p.after.Knows(part) {
		return settled(ctx, p, local, stored)
	}
	if attr.Value(stored) != nil && !stored.IsNull() && p.after.Agrees(p.before, part) && p.stateIsAsApplied(part) {
		return stored
	}
	return unknownLike(ctx, local)
}

func settled[T attr.Value](ctx context.Context, p *planner, local, stored T) T {
	if p.mayBeNoEdit && !local.Equal(stored) {
		return unknownLike(ctx, local)
	}
	return local
}

func unknownLike[T attr.Value](ctx context.Context, like T) T {
	typ := like.Type(ctx)
	value, _ := typ.ValueFromTerraform(ctx, tftypes.NewValue(typ.TerraformType(ctx), tftypes.UnknownValue)) // Each type has an unknown value.
	unknown, _ := value.(T)
	return unknown
}

func (p *planner) stateIsAsApplied(part diff.Part) bool {
	wasSecret := p.Prior.Record.Source.Secret || tfvalue.IsSet(p.state.hcl2.VarsWOVersion)
	secret, _ := p.config.hidesValues()
	return wasSecret == secret && !slices.ContainsFunc(p.Prior.Record.Edits, func(edit stored.Edit) bool {
		return edit.Group == part.Group && (part.Group != "" || strings.HasPrefix(strings.ToLower(edit.Field), strings.ReplaceAll(part.Name, "_", "")))
	})
}

// keepsKey is true of an update that is known not to move the job.
func (p *planner) keepsKey() bool {
	return p.Prior != nil && p.key.ID != "" && p.key.Namespace != "" && !p.regionIsUnknown() && p.Prior.Key.Matches(p.key)
}

// isFresh is true if the job may be registered anew, and not updated.
func (p *planner) isFresh() bool {
	if !p.keepsKey() {
		return true
	}
	seen := p.Prior.Record.Seen
	return seen.Missing || seen.Kind != "" && seen.Kind != p.LocalKind()
}

// countIsOpen is true of a preserved count that depends on what the apply finds: a job to adopt, or another cluster.
func (p *planner) countIsOpen(group string) bool {
	if p.config.PreserveCounts.IsUnknown() {
		return true
	}
	scalable := p.after.Job.Group(group).Scaling != nil || !p.after.Knows(diff.Part{Group: group, Name: "scaling"})
	return p.Preserve.MayCount(group, scalable) &&
		(!tfvalue.IsWhollyKnown(p.config.PreserveCountsExcept) || !p.keepsKey() || p.blind == session.Unknown || p.Prior.Vacant)
}

// planLook is for a job that is only to be looked at. In an outage nothing that depends on it may change.
func (p *planner) planLook() {
	plan, state := &p.plan, p.state
	plan.results = state.results
	if plan.Changes = tfvalue.ListValue([]string{p.blind.Reason()}); p.blind != session.Unknown {
		return
	}
	plan.Status, plan.StatusDescription, plan.Stable = types.StringUnknown(), types.StringUnknown(), types.BoolUnknown()
	plan.Version, plan.CreateIndex = types.Int64Unknown(), types.Int64Unknown()
	plan.ModifyIndex, plan.SubmitTime = types.StringUnknown(), types.StringUnknown()
	if p.Wait {
		plan.DeploymentID, plan.DeploymentStatus = types.StringUnknown(), types.StringUnknown()
	}
	if p.config.ReadAllocationIDs.ValueBool() {
		plan.AllocationIDs = types.ListUnknown(types.StringType)
	}
	plan.TaskGroups = editGroups(state.TaskGroups, func(name string, group attributeValues) {
		// A new cluster starts at the jobspec's count.
		if written, recorded := p.Prior.Record.Written[name]; recorded && !group["count"].Equal(types.Int64Value(int64(written))) {
			group["count"] = types.Int64Unknown()
		}
	})
}
