package rollout

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
)

// A checkResult is the last one of a check that Nomad runs itself.
type checkResult struct {
	Check, Service, Mode, Status string
	StatusCode                   int
	// Timestamp is in Unix seconds, by the client's clock.
	Timestamp int64
}

// healthChecks leaves out readiness checks, as Nomad's own verdict on health does. Consul's are not among them.
func (w *watcher) healthChecks(ctx context.Context, a api.AllocationListStub) (results []checkResult, err error) {
	all, err := cluster.Call[map[string]checkResult](ctx, w.client.Cluster().Within(0), cluster.Request{
		Path: "/v1/allocation/" + a.ID + "/checks", Namespace: w.Job.Namespace, Region: w.Job.Region, Shape: objectShape, Needs: "read-job",
	})
	for _, result := range all {
		if result.Mode != "readiness" {
			results = append(results, result)
		}
	}
	return results, err
}

// failingChecks describes them. Consul's appear in a task's events.
func (w *watcher) failingChecks(ctx context.Context, a api.AllocationListStub) (lines []string) {
	results, _ := w.healthChecks(ctx, a) // The explanation does without them.
	for _, result := range results {
		if result.Status != "success" {
			line := fmt.Sprintf("  Check %q of service %q: %s", result.Check, result.Service, result.Status)
			if result.StatusCode != 0 {
				line += fmt.Sprintf(" (HTTP %d)", result.StatusCode)
			}
			lines = append(lines, w.Scrub(line))
		}
	}
	slices.Sort(lines)
	return lines
}

// passSince reports whether each check has passed after that time. A restart does not reset them, so an older result says nothing.
func passSince(results []checkResult, since time.Time) bool {
	return len(results) > 0 && !slices.ContainsFunc(results, func(r checkResult) bool {
		return r.Status != "success" || r.Timestamp <= since.Unix()
	})
}

func lastStart(a api.AllocationListStub) (last time.Time) {
	for _, task := range a.TaskStates {
		if task.StartedAt.After(last) {
			last = task.StartedAt
		}
	}
	return last
}

// checkersOf says whose checks the group's health rests on.
func checkersOf(group *stored.Group) (nomad, consul bool) {
	if group == nil || group.Update != nil && slices.Contains([]string{"task_states", "manual"}, group.Update.HealthCheck) {
		return false, false
	}
	services := slices.Clone(group.Services)
	for _, task := range group.Tasks {
		services = append(services, task.Services...)
	}
	for _, service := range services {
		for _, check := range service.Checks {
			if check.OnUpdate != api.OnUpdateIgnore {
				nomad, consul = nomad || service.Provider == "nomad", consul || service.Provider != "nomad"
			}
		}
	}
	return nomad, consul
}
