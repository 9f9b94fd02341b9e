package store

import (
	"context"
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
)

func TestMain(m *testing.M) { acctest.Main(m) }

var (
	longest = strings.Repeat("a", 128)

	variablePaths = map[string]bool{
		"a": true, "A-1/b_2/~c": true, " /a/b/ ": true, longest: true, "nomadic/a": true,
		"nomad/jobs": true, "nomad/jobs/web/": true, "nomad/job-templates/a": true, "nomad/sentinel/a": true,
		"app/db:prod": false, "a.b": false, "a b": false, "é": false, longest + "a": false,
		"nomad": false, "nomad/a": false, "nomad/jobsx": false, "nomad/job-templates": false, "nomad/job-templates/a/b": false,
	}
	variableNamespaces = map[string]bool{"default": true, "no_such": true, "*": false}
	namespaceNames     = map[string]bool{"A-1": true, longest: true, "a_b": false, "a.b": false, "*": false, longest + "a": false}
	poolNames          = map[string]bool{"A-1_b": true, longest: true, "a.b": false, "a b": false, longest + "a": false}
	policyNames        = map[string]bool{"A-1": true, longest: true, "anonymous": true, "self": false, "a_b": false, longest + "a": false}
	descriptions       = map[string]bool{"": true, longest + longest: true, strings.Repeat("é", 129): false}
	algorithms         = map[string]bool{"": true, "binpack": true, "spread": true, "Spread": false}
	// The key "k" takes one byte.
	itemValues = map[string]bool{"": true, strings.Repeat("v", 64<<10-1): true, strings.Repeat("v", 64<<10): false}
)

func wantAccepted(t *testing.T, cases map[string]bool, try func(string) error) {
	t.Helper()
	for text, accepted := range cases {
		if err := try(text); (err == nil) != accepted {
			t.Errorf("%.140q: got %v, want accepted to be %t", text, err, accepted)
		}
	}
}

func TestChecks(t *testing.T) {
	wantAccepted(t, variablePaths, CheckVariablePath)
	wantAccepted(t, map[string]bool{"": false, "/": false, "a//b": false}, CheckVariablePath)
	wantAccepted(t, variableNamespaces, CheckVariableNamespace)
	wantAccepted(t, namespaceNames, CheckName)
	wantAccepted(t, poolNames, CheckNodePoolName)
	wantAccepted(t, policyNames, CheckPolicyName)
	wantAccepted(t, descriptions, CheckDescription)
	wantAccepted(t, algorithms, CheckSchedulerAlgorithm)
	wantAccepted(t, itemValues, func(value string) error { return CheckVariableItems(map[string]string{"k": value}) })
	if CheckVariableItems(nil) == nil {
		t.Error("an empty variable is accepted")
	}
}

func TestAccChecks_AgreeWithNomad(t *testing.T) {
	// An older release reserves more paths, and the checks must not refuse what a newer one takes.
	connection, err := cluster.New(cluster.Config{Address: acctest.Own{Release: "1.11.3"}.Get(t).Address, ReadyTimeout: time.Minute})
	acctest.Check(t, err)
	ctx, client := t.Context(), connection.ForApply()

	wantAccepted(t, variablePaths, func(path string) error {
		return store(ctx, client, Variables, ObjectKey{TrimVariablePath(path), "default"}, Variable{Items: map[string]string{"k": "v"}})
	})
	wantAccepted(t, variableNamespaces, func(name string) error {
		return store(ctx, client, Variables, ObjectKey{"new", name}, Variable{Items: map[string]string{"k": "v"}})
	})
	wantAccepted(t, itemValues, func(value string) error {
		return store(ctx, client, Variables, ObjectKey{"a", "default"}, Variable{Items: map[string]string{"k": value}})
	})
	wantAccepted(t, namespaceNames, func(name string) error {
		return store(ctx, client, Namespaces, ObjectKey{Name: name}, Namespace{Name: name})
	})
	wantAccepted(t, poolNames, func(name string) error {
		return store(ctx, client, NodePools, ObjectKey{Name: name}, NodePool{Name: name})
	})
	wantAccepted(t, descriptions, func(text string) error {
		return store(ctx, client, Namespaces, ObjectKey{Name: "a"}, Namespace{Name: "a", Description: text})
	})
	wantAccepted(t, descriptions, func(text string) error {
		return store(ctx, client, NodePools, ObjectKey{Name: "a"}, NodePool{Name: "a", Description: text})
	})
	wantAccepted(t, algorithms, func(name string) error {
		return store(ctx, client, Scheduler, ObjectKey{}, SchedulerConfig{SchedulerAlgorithm: api.SchedulerAlgorithm(name)})
	})
}

func store[T any](ctx context.Context, client cluster.Client, in Store[T], key ObjectKey, value T) error {
	live, err := in.Get(ctx, client, key)
	if err == nil && live == nil {
		_, err = in.Create(ctx, client, key, value)
	} else if err == nil {
		_, err = in.Update(ctx, client, live, value)
	}
	return err
}

func TestObject_MergeOnWriteAndHolds(t *testing.T) {
	live, err := decode[NodePool](ObjectKey{},
		[]byte(`{"Name": "a", "Description": "old", "Meta": null, "NodeIdentityTTL": "48h", "Newer": true, "CreateIndex": 1}`))
	acctest.Check(t, err)
	for name, c := range map[string]struct {
		value NodePool
		body  string
		holds bool
	}{
		"empty for null":   {NodePool{Name: "a", Description: "old", Meta: map[string]string{}}, `"old",{},"48h",true`, true},
		"a field emptied":  {NodePool{Name: "a"}, `"",null,"48h",true`, false},
		"an empty entry":   {NodePool{Name: "a", Description: "old", Meta: map[string]string{"k": ""}}, `"old",{"k":""},"48h",true`, false},
		"another duration": {NodePool{Name: "a", Description: "old", NodeIdentityTTL: 5}, `"old",null,5,true`, false},
	} {
		body, err := live.mergeOnWrite(c.value)
		acctest.Check(t, err)
		sent, err := json.Marshal([]json.RawMessage{body["Description"], body["Meta"], body["NodeIdentityTTL"], body["Newer"]})
		acctest.Check(t, err)
		acctest.Equal(t, name, string(sent), "["+c.body+"]")
		acctest.Equal(t, name+" holds", live.holds(c.value), c.holds)
	}
}
