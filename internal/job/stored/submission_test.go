package stored

import (
	"fmt"
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/spec"
)

func TestSubmission_HasNoValueThatTheJobDoesNotShow(t *testing.T) {
	parsed := jobOf(t, `{"ID": "api", "Meta": {"url": "db://ann:shown@host", "ownkey": ""}, "Priority": 60, "Update": {"Stagger": 90000000000}}`)
	for _, c := range []struct {
		kind, value string
		keepsSource bool
	}{
		{"string", "shown", true},
		{"string", " shown\n", true},
		{"string", "", true},
		{"string", "1m30s", true},
		{"number", "60.0", true},
		{"bool", "true", true},
		{"list(string)", `["ann", "shown"]`, true},
		{"map(string)", `{ownkey = "ann"}`, true},
		{"object({user = string})", `{user = "ann"}`, true},
		{"string", "hidden", false},
		{"string", "Priority", false},
		{"number", "4711", false},
		{"list(string)", `["ann", "hidden"]`, false},
		{"map(string)", `{hidden = "ann"}`, false},
		{"object({user = string})", `{user = "ann", password = "hidden"}`, false},
	} {
		jobspec, err := spec.Load(spec.Input{
			Text: fmt.Sprintf("variable \"v\" { type = %s }\njob \"api\" {}", c.kind), Vars: map[string]*string{"v": &c.value},
		})
		if err != nil {
			t.Fatal(err)
		}
		got := Change{Job: parsed, Spec: jobspec}.submission(parsed.document())
		if (got.Source == jobspec.Source) != c.keepsSource || (got.Variables != "") != c.keepsSource {
			t.Errorf("%s %q: got %+v", c.kind, c.value, got)
		}
	}
}
