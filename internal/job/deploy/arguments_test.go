package deploy

import (
	"fmt"
	"strings"
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/spec"
)

func TestDiffArguments(t *testing.T) {
	const text = "variable \"l\" { type = list(number) }\njob \"a\" { priority = 1 }\n"
	for name, c := range map[string]struct {
		edit func(*Arguments)
		want InputDiff
	}{
		"nothing":            {func(*Arguments) {}, InputDiff{}},
		"a comment":          {func(a *Arguments) { a.Jobspec.Text += "# why\n" }, InputDiff{}},
		"a field":            {func(a *Arguments) { a.Jobspec.Text = strings.Replace(text, "= 1", "= 2", 1) }, InputDiff{Text: true}},
		"an unknown text":    {func(a *Arguments) { a.Unknown.Text = true }, InputDiff{Text: true}},
		"json":               {func(a *Arguments) { a.Jobspec.JSON = true }, InputDiff{Format: true}},
		"a list's layout":    {func(a *Arguments) { a.Jobspec.Vars = map[string]*string{"l": new("[ 1, 2 ]")} }, InputDiff{}},
		"a variable":         {func(a *Arguments) { a.Jobspec.Vars = map[string]*string{"l": new("[1]")} }, InputDiff{Variables: true}},
		"an unknown one":     {func(a *Arguments) { a.Jobspec.Vars = map[string]*string{"l": nil} }, InputDiff{Variables: true}},
		"one that is gone":   {func(a *Arguments) { a.Jobspec.Vars = nil }, InputDiff{Variables: true}},
		"a secret's version": {func(a *Arguments) { a.SecretVersion = "2" }, InputDiff{SecretVersion: true}},
		"a setting":          {func(a *Arguments) { a.Wait = true }, InputDiff{}},
	} {
		before := Arguments{Jobspec: spec.Input{Text: text, Vars: map[string]*string{"l": new("[1,2]")}}}
		now := before
		c.edit(&now)
		if got := diffArguments(before, now); got != c.want || got.SameSource() != (c.want == InputDiff{}) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestTriggersRestart(t *testing.T) {
	type triggers = map[string]*string
	one, two := new("1"), new("2")
	for name, c := range map[string]struct {
		before, now triggers
		unknown     bool
		want        bool
	}{
		"the same":               {before: triggers{"a": one}, now: triggers{"a": one}},
		"another value":          {before: triggers{"a": one}, now: triggers{"a": two}, want: true},
		"another key":            {before: triggers{"a": one}, now: triggers{"b": one}, want: true},
		"one more":               {before: triggers{"a": one}, now: triggers{"a": one, "b": two}, want: true},
		"one fewer":              {before: triggers{"a": one, "b": two}, now: triggers{"a": one}, want: true},
		"an unknown value":       {before: triggers{"a": one}, now: triggers{"a": nil}, want: true},
		"an unknown map":         {before: triggers{"a": one}, unknown: true, want: true},
		"set for the first time": {now: triggers{"a": one}},
		"unknown at first":       {unknown: true},
		"removed":                {before: triggers{"a": one}},
	} {
		now := Arguments{Triggers: c.now, Unknown: Unknowns{Triggers: c.unknown}}
		if got := triggersRestart(Arguments{Triggers: c.before}, now); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestChangedFiles(t *testing.T) {
	before, now := map[string]string{"edited": "1", "gone": "1", "same": "1"}, map[string]string{"edited": "2", "new": "1", "same": "1"}
	if got := fmt.Sprint(changedFiles(before, now)); got != "[edited gone new]" {
		t.Errorf("got %s", got)
	}
}
