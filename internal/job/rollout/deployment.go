package rollout

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/nomad/api"
)

func (w *watcher) judgeDeployment(ctx context.Context) (observation, error) {
	d := w.deployment
	state := fmt.Sprintf("deployment %.8s is %s (%s)", d.ID, d.Status, tally(d))
	switch d.Status {
	case api.DeploymentStatusSuccessful:
		if w.Job.PerNode() {
			return w.perNodeSuccess(ctx, placed(d))
		}
		return observation{state: Healthy}, nil
	case api.DeploymentStatusFailed:
		v := observation{state: Failed, summary: "failed", explain: true}
		if strings.Contains(d.StatusDescription, "rolling back to") && !strings.Contains(d.StatusDescription, "not rolling back") {
			v.summary = "failed, and Nomad reverted the job"
		}
		v.text = fmt.Sprintf("Deployment %.8s: %s (%s).", d.ID, d.StatusDescription, tally(d))
		return v, nil
	case api.DeploymentStatusCancelled:
		if v, moved, err := w.overtaken(ctx); moved || err != nil {
			return v, err
		}
		return observation{
			state: Failed, summary: "was cancelled", text: fmt.Sprintf("Deployment %.8s: %s.", d.ID, d.StatusDescription),
		}, nil
	}
	underway := observation{text: state, next: deploymentFeed, advance: advance(d)}
	if w.Promotion != nil {
		if v, decided, err := w.judgePromotion(ctx, underway); decided {
			return v, err
		}
	}
	if d.Status != api.DeploymentStatusRunning || !awaitsPromotion(d) {
		return underway, nil
	}

	command := fmt.Sprintf("nomad deployment promote %s %.8s", w.flags(), d.ID)
	switch {
	case w.Goal.Canaries == CanariesLeave:
		return observation{
			state: Healthy, text: "The canaries are healthy and have not been promoted. To promote them, run:\n\n  " + command,
		}, nil
	case w.Goal.Canaries == CanariesPromote && !w.passive:
		return w.promote(ctx, Promotion{}.due(d))
	}
	underway.text = fmt.Sprintf(`%s; its canaries are healthy and wait for promotion. Run "%s", or set on_healthy_canaries`, state, command)
	return underway, nil
}

// advance counts no more placements than are wanted, since Nomad goes on replacing those that fail.
func advance(d *api.Deployment) (steps int) {
	for _, group := range d.TaskGroups {
		steps += group.HealthyAllocs + min(group.PlacedAllocs, group.DesiredTotal)
		if group.Promoted {
			steps++
		}
	}
	return steps
}

// awaitsPromotion is true when nothing but a manual promotion holds the deployment up.
func awaitsPromotion(d *api.Deployment) bool {
	canaries := false
	for _, group := range d.TaskGroups {
		wanted := group.DesiredTotal
		if group.DesiredCanaries > 0 && !group.Promoted {
			wanted, canaries = group.DesiredCanaries, true
		}
		if group.HealthyAllocs < wanted {
			return false
		}
	}
	return canaries && !strings.Contains(d.StatusDescription, "automatic promotion")
}

func placed(d *api.Deployment) int {
	total := 0
	for _, group := range d.TaskGroups {
		total += group.PlacedAllocs
	}
	return total
}

func tally(d *api.Deployment) string {
	var groups []string
	for _, name := range slices.Sorted(maps.Keys(d.TaskGroups)) {
		group := d.TaskGroups[name]
		groups = append(groups,
			fmt.Sprintf("group %q: %d of %d healthy, %d placed", name, group.HealthyAllocs, group.DesiredTotal, group.PlacedAllocs))
	}
	return strings.Join(groups, "; ")
}
