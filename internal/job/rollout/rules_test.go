package rollout

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
)

func deploymentOf(groups map[string]*api.DeploymentState) *api.Deployment {
	return &api.Deployment{TaskGroups: groups}
}

func TestLimitOf(t *testing.T) {
	for timeout, want := range map[time.Duration]string{0: "made no progress for 5m0s", time.Hour: "did not finish within 1h0m0s"} {
		if got := LimitOf(timeout).summary(); got != want {
			t.Errorf("%s: got %q", timeout, got)
		}
	}
}

func TestAdvance(t *testing.T) {
	before := api.DeploymentState{DesiredTotal: 3, PlacedAllocs: 3, HealthyAllocs: 1}
	for name, c := range map[string]struct {
		step func(*api.DeploymentState)
		want bool
	}{
		"one more is healthy": {func(s *api.DeploymentState) { s.HealthyAllocs++ }, true},
		"a promotion":         {func(s *api.DeploymentState) { s.Promoted = true }, true},
		"a failure's retry":   {func(s *api.DeploymentState) { s.UnhealthyAllocs++; s.PlacedAllocs++ }, false},
	} {
		after := before
		c.step(&after)
		advanceOf := func(state api.DeploymentState) int {
			return advance(deploymentOf(map[string]*api.DeploymentState{"g": &state}))
		}
		if got := advanceOf(after) > advanceOf(before); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestOutlook(t *testing.T) {
	service := func(version uint64, update stored.Update) *stored.Job {
		return &stored.Job{Type: "service", Version: version, TaskGroups: []stored.Group{{Name: "g", Update: &update}}}
	}
	reverting := stored.Update{AutoRevert: true, MaxParallel: 1}
	for name, c := range map[string]struct {
		watched    *stored.Job
		deployment *api.Deployment
		want       string
	}{
		"auto_revert": {
			service(1, reverting), deploymentOf(map[string]*api.DeploymentState{"g": {AutoRevert: true}}), "may revert",
		},
		"no deployment yet":        {service(1, reverting), nil, "may revert"},
		"never a deployment":       {service(1, stored.Update{AutoRevert: true}), nil, "will not revert"},
		"only in an untouched one": {service(1, reverting), deploymentOf(nil), "will not revert"},
		"nothing to go back to":    {service(0, reverting), nil, "will not revert"},
		"a batch job":              {&stored.Job{Type: "batch"}, nil, "reverts nothing"},
	} {
		if got := outlook(c.watched, c.deployment); !strings.HasPrefix(got, "Nomad carries on") || !strings.Contains(got, c.want) {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestPromotion_Due(t *testing.T) {
	d := deploymentOf(map[string]*api.DeploymentState{
		"a": {DesiredCanaries: 1}, "b": {DesiredCanaries: 1}, "done": {DesiredCanaries: 1, Promoted: true}, "plain": {},
	})
	for groups, want := range map[string]string{"": "[a b]", "b plain": "[b]", "done": "[]"} {
		if got := fmt.Sprint(Promotion{Groups: strings.Fields(groups)}.due(d)); got != want {
			t.Errorf("%q: got %s", groups, got)
		}
	}
}

func TestRestartState(t *testing.T) {
	allocation := func(status string, task api.TaskState) api.AllocationListStub {
		return api.AllocationListStub{
			ClientStatus: status, DesiredStatus: "run", TaskStates: map[string]*api.TaskState{"t": &task, "prestart": {State: "dead"}},
		}
	}
	before := allocation("running", api.TaskState{State: "running", Restarts: 4})
	for name, c := range map[string]struct {
		now    api.AllocationListStub
		finite bool
		want   State
	}{
		"not reported yet":     {before, false, Underway},
		"starting":             {allocation("pending", api.TaskState{State: "pending", Restarts: 5}), false, Underway},
		"running again":        {allocation("running", api.TaskState{State: "running", Restarts: 5}), false, Healthy},
		"crashed, and retried": {allocation("running", api.TaskState{State: "running", Restarts: 6}), false, Failed},
		"failed":               {allocation("failed", api.TaskState{State: "dead", Restarts: 5, Failed: true}), false, Failed},
		"a service that ended": {allocation("complete", api.TaskState{State: "dead", Restarts: 5}), false, Failed},
		"a batch that ended":   {allocation("complete", api.TaskState{State: "dead", Restarts: 5}), true, Healthy},
		"its node is cut off":  {allocation("unknown", api.TaskState{State: "running", Restarts: 5}), false, Underway},
		"collected":            {api.AllocationListStub{}, false, Failed},
	} {
		if got, text := restartState(before, c.now, c.finite); got != c.want {
			t.Errorf("%s: got %d (%s), want %d", name, got, text, c.want)
		}
	}
}
