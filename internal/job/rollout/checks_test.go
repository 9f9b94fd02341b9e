package rollout

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
)

func TestPassSince(t *testing.T) {
	passed := func(at int64) cluster.CheckResult { return cluster.CheckResult{Status: "success", Timestamp: at} }
	for name, c := range map[string]struct {
		results []cluster.CheckResult
		want    bool
	}{
		"after the restart":  {[]cluster.CheckResult{passed(101)}, true},
		"before it":          {[]cluster.CheckResult{passed(99)}, false},
		"in the same second": {[]cluster.CheckResult{passed(100)}, false},
		"one of two is old":  {[]cluster.CheckResult{passed(101), passed(99)}, false},
		"a failure":          {[]cluster.CheckResult{{Status: "failure", Timestamp: 101}}, false},
		"no result yet":      {nil, false},
	} {
		if got := passSince(c.results, time.Unix(100, 5e8)); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestCheckersOf(t *testing.T) {
	for text, want := range map[string]string{
		`{"Services": [{"Provider": "consul"}]}`:                                                  "false false",
		`{"Services": [{"Provider": "nomad", "Checks": [{}]}]}`:                                   "true false",
		`{"Tasks": [{"Services": [{"Checks": [{}]}]}]}`:                                           "false true",
		`{"Services": [{"Checks": [{"OnUpdate": "ignore"}]}]}`:                                    "false false",
		`{"Update": {"HealthCheck": "task_states"}, "Services": [{"Checks": [{}]}]}`:              "false false",
		`{"Update": {"HealthCheck": "checks", "MaxParallel": 0}, "Services": [{"Checks": [{}]}]}`: "false true",
	} {
		var group stored.Group
		if err := json.Unmarshal([]byte(text), &group); err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(checkersOf(&group)); got != want {
			t.Errorf("%s: got %s", text, got)
		}
	}
}
