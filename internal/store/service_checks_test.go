package store

import (
	"fmt"
	"testing"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
)

func TestInstance_TakesItsOwnResults(t *testing.T) {
	of := func(task, service, status string) cluster.CheckResult {
		return cluster.CheckResult{Task: task, Service: service, Status: status}
	}
	const ofGroup, ofTask = "group-g", "api"
	type results = []cluster.CheckResult
	for name, c := range map[string]struct {
		owner   string
		results results
		want    string
	}{
		"no checks":                  {ofGroup, nil, "success of 0"},
		"one is pending":             {ofGroup, results{of("", "api.http", "success"), of("", "api.http", "pending")}, "pending of 2"},
		"one fails":                  {ofGroup, results{of("", "api.http", "pending"), of("", "api.http", "failure")}, "failure of 2"},
		"another service fails":      {ofGroup, results{of("", "api.http", "success"), of("", "admin", "failure")}, "success of 1"},
		"a group's names a task":     {ofGroup, results{of("api", "api.http", "failure")}, "failure of 1"},
		"another task's namesake":    {ofTask, results{of("api", "api.http", "success"), of("b", "api.http", "failure")}, "success of 1"},
		"a variable in the name":     {ofTask, results{of("api", "${NOMAD_TASK_NAME}.http", "failure")}, "failure of 1"},
		"the same in another task":   {ofTask, results{of("b", "${NOMAD_TASK_NAME}.http", "failure")}, "success of 0"},
		"a variable in another name": {ofTask, results{of("api", "${NOMAD_TASK_NAME}.rpc", "failure")}, "success of 0"},
	} {
		i := Instance{ServiceRegistration: api.ServiceRegistration{
			ID: "_nomad-task-a1-" + c.owner + "-api.http-port", AllocID: "a1", ServiceName: "api.http",
		}}
		i.takeResults(c.results)
		if got := fmt.Sprintf("%s of %d", *i.Status, len(i.Checks)); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
