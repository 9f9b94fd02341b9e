package acceptance

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
)

// output is what the CLI printed. Phrases match across its line breaks.
type output struct {
	t          *testing.T
	text, flat string
}

// newOutput fails the test on what no run may ever print.
func newOutput(t *testing.T, text string) output {
	t.Helper()
	o := output{t, text, strings.Join(strings.Fields(text), " ")}
	return o.lacks("inconsistent", "produced invalid", "bug in the provider", "panic:", "Plugin did not respond")
}

func (o output) has(phrases ...string) output {
	o.t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(o.flat, phrase) {
			o.t.Fatalf("the output lacks %q:\n%.6000s", phrase, o.text)
		}
	}
	return o
}

func (o output) lacks(phrases ...string) output {
	o.t.Helper()
	for _, phrase := range phrases {
		if at := strings.Index(o.flat, phrase); at >= 0 {
			o.t.Fatalf("the output has %q in %q:\n%.6000s", phrase, o.flat[max(at-200, 0):min(at+200, len(o.flat))], o.text)
		}
	}
	return o
}

// warnsOnceOfOutage also sees the warnings that the CLI folds into one.
func (o output) warnsOnceOfOutage() output {
	o.t.Helper()
	const phrase = unreachableWarning
	_, after, _ := strings.Cut(o.flat, phrase)
	after, _, _ = strings.Cut(after, "Warning:")
	if strings.Count(o.flat, phrase) != 1 || strings.Contains(after, "similar warning") {
		o.t.Fatalf("the output must have %q once:\n%.6000s", phrase, o.text)
	}
	return o
}

type plan struct {
	output
	project *project
	shown   *tfjson.Plan
}

func (p *plan) apply() output {
	p.t.Helper()
	return p.project.run("apply", savedPlan)
}

func (p *plan) applyFails() output {
	p.t.Helper()
	return p.project.fail("apply", savedPlan)
}

func (p *plan) change(address string) *tfjson.Change {
	p.t.Helper()
	if p.shown == nil {
		var err error
		p.shown, err = p.project.ShowPlan(p.t.Context(), savedPlan)
		check(p.t, err)
	}
	for _, resource := range p.shown.ResourceChanges {
		if resource.Address == address {
			return resource.Change
		}
	}
	return &tfjson.Change{Actions: tfjson.Actions{tfjson.ActionNoop}}
}

// does checks the action: "create", "update", "read", "no-op" and so on.
func (p *plan) does(action, address string) *plan {
	p.t.Helper()
	if got := fmt.Sprint(p.change(address).Actions); got != "["+action+"]" {
		p.t.Fatalf("the plan for %s is %s, want %s:\n%s", address, got, action, p.text)
	}
	return p
}

// changed names the attributes that get a line in the plan.
func (p *plan) changed(address string) string {
	p.t.Helper()
	change := p.change(address)
	before, _ := change.Before.(map[string]any)
	after, _ := change.After.(map[string]any)
	unknown, _ := change.AfterUnknown.(map[string]any)
	var names []string
	for name, value := range before {
		if unknown[name] == true || !reflect.DeepEqual(value, after[name]) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return strings.Join(names, " ")
}

// repairs checks that the plan updates nomad_job.this, and which drift the refresh found.
func (p *plan) repairs(drift ...string) *plan {
	p.t.Helper()
	before, _ := p.does("update", this).change(this).Before.(map[string]any)
	got, _ := json.Marshal(before["drift"])
	want, _ := json.Marshal(drift)
	equal(p.t, "drift", string(got), string(want))
	return p
}
