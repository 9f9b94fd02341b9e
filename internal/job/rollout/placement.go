package rollout

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/nomad/api"
)

// unplaced is what the scheduler could not place when it last finished with this version.
func (w *watcher) unplaced(evaluations []api.Evaluation) map[string]*api.AllocationMetric {
	return w.latest(evaluations).FailedTGAllocs
}

func (w *watcher) latest(evaluations []api.Evaluation) (latest api.Evaluation) {
	for _, e := range evaluations {
		if e.Status == api.EvalStatusComplete && e.ModifyIndex >= w.Job.JobModifyIndex && e.ModifyIndex > latest.ModifyIndex {
			latest = e
		}
	}
	return latest
}

func exhausted(unplaced map[string]*api.AllocationMetric) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(unplaced)), LacksRoom)
}

// LacksRoom is true of a group that fits some node, but for its resources or a quota.
func LacksRoom(metric *api.AllocationMetric) bool {
	return metric != nil && (metric.NodesExhausted > 0 || len(metric.QuotaExhausted) > 0)
}

// Unplaced has a line for each group.
func Unplaced(groups map[string]*api.AllocationMetric, scrub func(string) string) string {
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		lines = append(lines, fmt.Sprintf("Group %q cannot be placed: %s.", name, WhyUnplaced(groups[name], scrub)))
	}
	return strings.Join(lines, "\n")
}

// WhyUnplaced says why the scheduler found no place for a group.
func WhyUnplaced(metric *api.AllocationMetric, scrub func(string) string) string {
	metric = cmp.Or(metric, &api.AllocationMetric{})
	var reasons []string
	for _, resource := range slices.Sorted(maps.Keys(metric.DimensionExhausted)) {
		reasons = append(reasons, fmt.Sprintf("%s is exhausted on %s", scrub(resource), nodes(metric.DimensionExhausted[resource])))
	}
	for _, constraint := range slices.Sorted(maps.Keys(metric.ConstraintFiltered)) {
		reasons = append(reasons,
			fmt.Sprintf("the constraint %q rules out %s", withoutOperand(constraint, scrub), nodes(metric.ConstraintFiltered[constraint])))
	}
	for _, quota := range metric.QuotaExhausted {
		reasons = append(reasons, "the quota is exhausted: "+quota)
	}
	return cmp.Or(strings.Join(reasons, "; "), "no ready node is in the job's datacenters and node pool")
}

// withoutOperand quotes the value of "ATTRIBUTE OPERATOR VALUE", so that even a short one is recognised.
func withoutOperand(constraint string, scrub func(string) string) string {
	if parts := strings.SplitN(constraint, " ", 3); len(parts) == 3 && strings.HasPrefix(constraint, "${") {
		if value := fmt.Sprintf("%q", parts[2]); scrub(value) != value {
			return scrub(parts[0]) + " " + parts[1] + " " + scrub(value)
		}
	}
	return scrub(strings.TrimSpace(constraint))
}

func nodes(count int) string {
	if count == 1 {
		return "1 node"
	}
	return fmt.Sprintf("%d nodes", count)
}
