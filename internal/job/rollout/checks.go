package rollout

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
)

// healthChecks leaves out readiness checks, as Nomad's own verdict on health does. Consul's are not among them.
func (w *watcher) healthChecks(ctx context.Context, a api.AllocationListStub) ([]cluster.CheckResult, error) {
	results, err := w.client.Cluster().Within(0).In(w.Job.Region).Checks(ctx, a.ID, w.Job.Namespace)
	return slices.DeleteFunc(results, func(result cluster.CheckResult) bool { return result.Mode == "readiness" }), err
}

// failingChecks describes them.
func (w *watcher) failingChecks(ctx context.Context, a api.AllocationListStub) (lines []string) {
	results, _ := w.healthChecks(ctx, a) // The explanation does without them.
	for _, result := range results {
		if result.Status != "success" {
			line := fmt.Sprintf("  Check %q of service %q: %s", result.Name, result.Service, result.Status)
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
func passSince(results []cluster.CheckResult, since time.Time) bool {
	return len(results) > 0 && !slices.ContainsFunc(results, func(r cluster.CheckResult) bool {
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

// checkersOf says whose checks the group's deployments rest on.
func checkersOf(group *stored.Group) (nomad, consul bool) {
	if group == nil || group.Update != nil && slices.Contains([]string{"task_states", "manual"}, group.Update.HealthCheck) {
		return false, false
	}
	for _, service := range checkedServices(group) {
		nomad, consul = nomad || service.Provider == "nomad", consul || service.Provider != "nomad"
	}
	return nomad, consul
}

// checkedServices are those of the group and its tasks, with only the checks that count for health.
func checkedServices(group *stored.Group) (checked []stored.Service) {
	services := slices.Clone(group.Services)
	for _, task := range group.Tasks {
		services = append(services, task.Services...)
	}
	for _, service := range services {
		service.Checks = slices.DeleteFunc(slices.Clone(service.Checks), func(c stored.Check) bool { return c.OnUpdate == api.OnUpdateIgnore })
		if len(service.Checks) > 0 {
			checked = append(checked, service)
		}
	}
	return checked
}

// consulChecks says what may hold back an allocation whose tasks have run. Only Consul has the results of those checks.
func (w *watcher) consulChecks(a api.AllocationListStub) (lines []string) {
	group := w.Job.Group(a.TaskGroup)
	_, count := checkersOf(group)
	// A drain names its culprits, and goes by the migrate block.
	count = count || group != nil && w.culprits != nil
	if !count || a.ClientStatus == api.AllocClientStatusFailed || lastStart(a).IsZero() {
		return nil
	}
	for _, service := range checkedServices(group) {
		if service.Provider == "nomad" {
			continue
		}
		names := make([]string, len(service.Checks))
		for i, check := range service.Checks {
			names[i] = strconv.Quote(check.Name)
		}
		lines = append(lines,
			w.Scrub(fmt.Sprintf("  Service %q has checks in Consul, which may be failing: %s", service.Name, strings.Join(names, ", "))),
			w.Scrub("    Their results, also in Consul's UI: consul watch -type=checks -service="+shellWord(service.Name)))
	}
	return lines
}
