package acctest

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
)

// UnreachableWarning is the summary of the warning in a plan that could not see Nomad.
const UnreachableWarning = "Nomad is not reachable; it will be checked at apply"

// Output is what the CLI printed. Phrases match across its line breaks.
type Output struct {
	t          *testing.T
	Text, Flat string
}

// NewOutput fails the test on what no run may ever print.
func NewOutput(t *testing.T, text string) Output {
	t.Helper()
	o := Output{t, text, strings.Join(strings.Fields(text), " ")}
	return o.Lacks("inconsistent", "produced invalid", "bug in the provider", "panic:", "Plugin did not respond")
}

// Has checks that each phrase was printed.
func (o Output) Has(phrases ...string) Output {
	o.t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(o.Flat, phrase) {
			o.t.Fatalf("the output lacks %q:\n%.6000s", phrase, o.Text)
		}
	}
	return o
}

// Lacks checks that none was.
func (o Output) Lacks(phrases ...string) Output {
	o.t.Helper()
	for _, phrase := range phrases {
		if at := strings.Index(o.Flat, phrase); at >= 0 {
			o.t.Fatalf("the output has %q in %q:\n%.6000s", phrase, o.Flat[max(at-200, 0):min(at+200, len(o.Flat))], o.Text)
		}
	}
	return o
}

// WarnsOnceOfOutage also sees the warnings that the CLI folds into one.
func (o Output) WarnsOnceOfOutage() Output {
	o.t.Helper()
	const phrase = UnreachableWarning
	_, after, _ := strings.Cut(o.Flat, phrase)
	after, _, _ = strings.Cut(after, "Warning:")
	if strings.Count(o.Flat, phrase) != 1 || strings.Contains(after, "similar warning") {
		o.t.Fatalf("the output must have %q once:\n%.6000s", phrase, o.Text)
	}
	return o
}

// A Plan has been saved, and can be looked into and applied.
type Plan struct {
	Output
	project *Project
	shown   *tfjson.Plan
}

// Apply applies the saved plan, which has to succeed.
func (p *Plan) Apply() Output {
	p.t.Helper()
	return p.project.Run("apply", SavedPlan)
}

// ApplyFails applies it, which has to fail.
func (p *Plan) ApplyFails() Output {
	p.t.Helper()
	return p.project.Fail("apply", SavedPlan)
}

func (p *Plan) resources() []*tfjson.ResourceChange {
	p.t.Helper()
	if p.shown == nil {
		var err error
		p.shown, err = p.project.ShowPlan(p.t.Context(), SavedPlan)
		Check(p.t, err)
	}
	return p.shown.ResourceChanges
}

// Change is what the plan does to a resource.
func (p *Plan) Change(address string) *tfjson.Change {
	p.t.Helper()
	for _, resource := range p.resources() {
		if resource.Address == address {
			return resource.Change
		}
	}
	return &tfjson.Change{Actions: tfjson.Actions{tfjson.ActionNoop}}
}

// headings are how a plan announces an action. They spare a run of the CLI for its JSON.
var headings = map[string]string{"create": "created", "update": "updated in-place", "delete": "destroyed", "read": "read during apply"}

// Does checks the action: "create", "update", "read", "no-op" and so on.
func (p *Plan) Does(action, address string) *Plan {
	p.t.Helper()
	if heading, ok := headings[action]; ok && strings.Contains(p.Text, "# "+address+" will be "+heading+"\n") {
		return p
	}
	if got := fmt.Sprint(p.Change(address).Actions); got != "["+action+"]" {
		p.t.Fatalf("the plan for %s is %s, want %s:\n%s", address, got, action, p.Text)
	}
	return p
}

// Changed names the attributes that get a line in the plan.
func (p *Plan) Changed(address string) string {
	p.t.Helper()
	change := p.Change(address)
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

// Repairs checks that the plan updates nomad_job.this, and which drift the refresh found.
func (p *Plan) Repairs(drift ...string) *Plan {
	p.t.Helper()
	before, _ := p.Does("update", ThisJob).Change(ThisJob).Before.(map[string]any)
	got, _ := json.Marshal(before["drift"])
	want, _ := json.Marshal(drift)
	Equal(p.t, "drift", string(got), string(want))
	return p
}

// Changes checks the planned value of the attribute of that name.
func (p *Plan) Changes(address string, entries ...string) *Plan {
	p.t.Helper()
	after, _ := p.Change(address).After.(map[string]any)
	Equal(p.t, "changes", fmt.Sprintf("%q", after["changes"]), fmt.Sprintf("%q", entries))
	return p
}

// ChangesNoValue allows what the CLI plans by itself without a refresh: an update of which values the state marks as sensitive.
func (p *Plan) ChangesNoValue(except ...string) {
	p.t.Helper()
	for _, resource := range p.resources() {
		changed := slices.DeleteFunc(strings.Fields(p.Changed(resource.Address)), func(name string) bool { return slices.Contains(except, name) })
		Equal(p.t, "the changed attributes of "+resource.Address, strings.Join(changed, " "), "")
	}
}
