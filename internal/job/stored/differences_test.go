package stored

import (
	"encoding/json"
	"testing"
)

func TestCovers(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		field, ours, live string
		want              bool
	}{
		"the same":                        {"Migrate", `{"MaxParallel": 1}`, `{"MaxParallel": 1}`, true},
		"another value":                   {"Migrate", `{"MaxParallel": 2}`, `{"MaxParallel": 1}`, false},
		"a default that Nomad fills in":   {"Migrate", `{"HealthCheck": ""}`, `{"HealthCheck": "checks"}`, true},
		"a block of defaults":             {"Migrate", `null`, `{"MaxParallel": 1}`, true},
		"a block that Nomad lacks":        {"Migrate", `{"MaxParallel": 1}`, `null`, false},
		"a block that is never a default": {"Lifecycle", `null`, `{"Hook": "prestart"}`, false},
		"no elements, in two spellings":   {"Spreads", `[]`, `null`, true},
		"an element that we lack":         {"Spreads", `null`, `[{"Weight": 50}]`, false},
		"an element that Nomad lacks":     {"Spreads", `[{"Weight": 50}]`, `null`, false},
		"a name that Nomad has expanded":  {"Services", `[{"Name": "${JOB}"}]`, `[{"Name": "web"}]`, true},
		"an empty value that we lack":     {"Meta", `{}`, `{"a": ""}`, false},
		"an empty value that Nomad lacks": {"Meta", `{"a": ""}`, `null`, false},
	} {
		var ours, live any
		if json.Unmarshal([]byte(c.ours), &ours) != nil || json.Unmarshal([]byte(c.live), &live) != nil {
			t.Fatalf("%s: the case is not JSON", name)
		}
		if got := covers(c.field, ours, live); got != c.want {
			t.Errorf("%s: covers is %t, want %t", name, got, c.want)
		}
	}
}
