package stored

import (
	"encoding/json"
	"fmt"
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
	if stored, _ := json.Marshal(fingerprint); strings.Contains(string(stored), "hunter2") {
		t.Errorf("the fingerprint holds a value: %s", stored)
	}
	// Older states have no keys either, and their digests must still match.
	keyless, rotated := fingerprint.WithoutKeys(), decode(t, "%s", strings.Replace(applied, "hunter2", "another", 1))
	if stored, _ := json.Marshal(keyless); strings.Contains(string(stored), "password") {
		t.Errorf("the fingerprint holds a key: %s", stored)
	}
	if got := editsOf(keyless, rotated); got != "Meta: changed" ||
		keyless.Digest(rotated, Preserve{}) != fingerprint.Digest(rotated, Preserve{}) {
		t.Errorf("without keys: got %q, or another digest", got)
	}
	for _, c := range []struct{ old, edited, drift string }{
		{`"Version": 1`, `"Version": 7, "Novelty": {"A": 1}`, ""},
		{`"Count": 1`, `"Count": 9`, ""},
		{`"Version": 1`, `"Version": 7, "NodePool": "default", "UI": null`, ""},
		{`"Version": 1`, `"Version": 7, "NodePool": "gpu"`, "NodePool: added"},
		{
			`"Networks": [{`, `"Novelty": null, "Networks": [{"ReservedPorts": [{"Label": "admin", "Value": 9090}], `,
			"group[x].Networks: changed",
		},
		{`"Spreads": null`, `"Spreads": []`, ""},
		{`"hunter2"`, `"hunter2", "` + RetryKey + `": "2"`, ""},
		{`"AllAtOnce": false`, `"AllAtOnce": true`, "AllAtOnce: added"},
		{`"Spreads": null`, `"Spreads": [{"Weight": 1}]`, "Spreads: added"},
		{`["a", "b"]`, `["b", "a"]`, "Datacenters: changed"},
		{`{"n": 1}`, `{"n": "1"}`, "group[x].task[t].Config.n: changed"},
		{`{"n": 1}`, `{"n": 1, "off": false}`, "group[x].task[t].Config.off: added"},
		{`{"CPU": 1}`, `{"CPU": 2}`, "group[x].task[t].Resources: changed"},
		{`{"Name": "y"}`, `{"Name": "z"}`, "group[y]: removed; group[z]: added"},
	} {
		live := decode(t, "%s", strings.Replace(applied, c.old, c.edited, 1))
		if got := editsOf(fingerprint, live); got != c.drift {
			t.Errorf("%s: got %q, want %q", c.edited, got, c.drift)
		}
	}
}

func TestFingerprint_RevertedTo(t *testing.T) {
	// Each letter is a version, the last is live, and "b" is ours.
	for history, want := range map[string]string{"aba": "0", "caabba": "2", "abc": "none", "bcc": "none", "bcdc": "none", "aca": "none"} {
		var versions []*Job
		for number, letter := range history {
			versions = append(versions, decode(t, `{"Version": %d, "Meta": {"k": "%c"}}`, number, letter))
		}
		got := "none"
		if version := decode(t, `{"Meta": {"k": "b"}}`).Fingerprint().revertedTo(versions[len(versions)-1], versions); version != nil {
			got = fmt.Sprint(*version)
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", history, got, want)
		}
	}
}

func editsOf(fingerprint Fingerprint, live *Job) string {
	var lines []string
	for _, edit := range fingerprint.Edits(live, Preserve{}) {
		lines = append(lines, edit.String())
	}
	return strings.Join(lines, "; ")
}
