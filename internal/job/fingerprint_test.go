package job

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/nomad/api"
)

// A key that is added to an unlisted map would pass for a field of a newer Nomad, and so not show as drift.
func TestFingerprint_KnowsEveryMapInAJob(t *testing.T) {
	visitFields("Job", reflect.TypeFor[api.Job](), func(block string, field reflect.StructField) {
		if field.Type.Kind() == reflect.Map && !slices.Contains(freeMaps, field.Name) && !slices.Contains(namedBlocks, field.Name) {
			t.Errorf("%s.%s is a %s, but in neither list", block, field.Name, field.Type)
		}
	})
}

func TestFingerprint_Changes(t *testing.T) {
	const applied = `{"Priority": 50, "AllAtOnce": false, "Version": 1, "Spreads": null, "Meta": {"password": "hunter2"}, "Datacenters": ["a", "b"],
		"TaskGroups": [{"Name": "x", "Count": 1, "Networks": [{"Mode": "host"}], "Tasks": [{"Name": "t", "Config": {"n": 1}, "Resources": {"CPU": 1}}]}, {"Name": "y"}]}`
	fingerprint := decode(t, applied).Fingerprint()
	if stored, _ := json.Marshal(fingerprint); strings.Contains(string(stored), "hunter2") || strings.Contains(string(stored), "password") {
		t.Errorf("the fingerprint holds a value: %s", stored)
	}
	for _, c := range []struct{ old, edited, drift string }{
		{`"Version": 1`, `"Version": 7, "Novelty": {"A": 1}`, ""},
		{`"Count": 1`, `"Count": 9`, ""},
		{`"Version": 1`, `"Version": 7, "NodePool": "default", "UI": null`, ""},
		{`"Version": 1`, `"Version": 7, "NodePool": "gpu"`, "NodePool: added"},
		{`"Networks": [{`, `"Novelty": null, "Networks": [{"ReservedPorts": [{"Label": "admin", "Value": 9090}], `, "group[x].Networks: changed"},
		{`"Spreads": null`, `"Spreads": []`, ""},
		{`"hunter2"`, `"hunter2", "` + RetryKey + `": "2"`, ""},
		{`"AllAtOnce": false`, `"AllAtOnce": true`, "AllAtOnce: added"},
		{`"Spreads": null`, `"Spreads": [{"Weight": 1}]`, "Spreads: added"},
		{`["a", "b"]`, `["b", "a"]`, "Datacenters: changed"},
		{`{"n": 1}`, `{"n": "1"}`, "group[x].task[t].Config: changed"},
		{`{"n": 1}`, `{"n": 1, "off": false}`, "group[x].task[t].Config: changed"},
		{`{"CPU": 1}`, `{"CPU": 2}`, "group[x].task[t].Resources: changed"},
		{`{"Name": "y"}`, `{"Name": "z"}`, "group[y]: removed; group[z]: added"},
	} {
		live := decode(t, "%s", strings.Replace(applied, c.old, c.edited, 1))
		if got := strings.Join(fingerprint.Changes(live, Preserve{}), "; "); got != c.drift {
			t.Errorf("%s: got %q, want %q", c.edited, got, c.drift)
		}
	}
}
