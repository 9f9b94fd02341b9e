package rollout

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
)

// A Promotion promotes canaries as soon as they are healthy.
type Promotion struct {
	// Groups is empty for all.
	Groups []string
	// Wait goes on with the rollout afterwards.
	Wait bool
}

// due names the groups whose canaries are yet to be promoted.
func (p Promotion) due(d *api.Deployment) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(d.TaskGroups)), func(name string) bool {
		group := d.TaskGroups[name]
		return group.DesiredCanaries == 0 || group.Promoted || len(p.Groups) > 0 && !slices.Contains(p.Groups, name)
	})
}

// judgePromotion decides nothing once only the rest of the rollout is to be waited for.
func (w *watcher) judgePromotion(ctx context.Context, underway observation) (v observation, decided bool, err error) {
	d := w.deployment
	due := w.Promotion.due(d)
	sick := slices.ContainsFunc(due, func(name string) bool {
		return d.TaskGroups[name].HealthyAllocs < d.TaskGroups[name].DesiredCanaries
	})
	switch {
	case len(due) == 0:
		return observation{state: Healthy}, !w.Promotion.Wait, nil
	case sick || d.Status != api.DeploymentStatusRunning:
		underway.text += "; the canaries are promoted once they are healthy"
		return underway, true, nil
	}
	v, err = w.promote(ctx, due)
	return v, true, err
}

func (w *watcher) promote(ctx context.Context, groups []string) (observation, error) {
	id := w.deployment.ID
	_, err := cluster.Call[cluster.Nothing](ctx, w.client, cluster.Request{
		Method: http.MethodPut, Path: "/v1/deployment/promote/" + id, Namespace: w.Job.Namespace, Region: w.Job.Region,
		Needs: "submit-job", Body: api.DeploymentPromoteRequest{DeploymentID: id, Groups: groups},
		// Nomad refuses a second promotion.
		Repeat: cluster.AfterLooking(func(ctx context.Context) (bool, error) {
			live, err := cluster.Call[api.Deployment](ctx, w.client, cluster.Request{
				Path: "/v1/deployment/" + id, Namespace: w.Job.Namespace, Region: w.Job.Region, Needs: "read-job",
			})
			return err == nil && len(Promotion{Groups: groups}.due(&live)) == 0, err
		}),
	})
	w.promoted = w.promoted || err == nil
	return observation{text: fmt.Sprintf("the canaries of %q are healthy and were promoted", groups)}, err
}
