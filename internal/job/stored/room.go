package stored

import (
	"context"
	"errors"
	"slices"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
)

// FitsInPlaceOf reports whether Nomad could place what is left of the change, if old were stopped.
// It plans those allocations as new groups of old, for which the scheduler first frees all that old holds.
func (c Change) FitsInPlaceOf(
	ctx context.Context, client cluster.Client, old Key, live *Job, unplaced map[string]*api.AllocationMetric,
) (bool, error) {
	if old.Region != live.Region {
		return false, nil
	}
	counts := Counts{}
	for name, metric := range unplaced {
		if metric == nil || len(metric.QuotaExhausted) > 0 && old.Namespace != live.Namespace {
			return false, nil
		}
		counts[name] = 1
		if !live.PerNode() {
			counts[name] += metric.CoalescedFailures
		}
	}

	c.Key = old
	body := c.body(live, counts)
	groups := slices.DeleteFunc(children(body, "TaskGroups"), func(group jsonObject) bool {
		return counts[field[string](group, "Name")] == 0
	})
	for _, group := range groups {
		setField(group, "Name", field[string](group, "Name")+"-new")
		setField(group, "Scaling", nil)
	}
	setField(body, "TaskGroups", groups)
	setField(body, "ID", old.ID)
	plan, err := c.plan(ctx, client, body, true)
	if _, rejected := errors.AsType[*cluster.RejectedError](err); rejected || cluster.IsDenied(err) {
		return false, nil
	}
	// Of a system job that no node can take, the scheduler reports no failure.
	return err == nil && len(plan.FailedTGAllocs) == 0 && plan.Annotations != nil && places(plan.Annotations), err
}

func places(plan *api.PlanAnnotations) bool {
	for _, group := range plan.DesiredTGUpdates {
		if group != nil && group.Place > 0 {
			return true
		}
	}
	return false
}
