package deploy

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/spec"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/ledger"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/phase"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
)

// plannedText is the jobspec of sample{count: 2, most: 9}.
const plannedText = `
job "api" {
  meta { rev = "" }
  group "g" {
    count = 2
    scaling { max = 9 }
    task "t" { driver = "raw_exec" }
  }
}`

// A planCase is one plan call. The zero value is the first plan of a job that is as it was applied, and runs at 2.
type planCase struct {
	// edit has old and new texts of the jobspec in turn.
	edit      []string
	isNew     bool
	phase     phase.Phase
	arguments func(*Arguments)
	prior     func(*Prior)
}

func (c planCase) inputs(t *testing.T) Inputs {
	t.Helper()
	settings := Settings{Preserve: stored.Preserve{Scaled: true}, OnceByDefault: true, StopOld: true, Deregister: true}
	applied := Arguments{Settings: settings, Jobspec: spec.Input{Text: plannedText}}
	arguments := applied
	arguments.Jobspec.Text = strings.NewReplacer(c.edit...).Replace(applied.Jobspec.Text)
	if c.arguments != nil {
		c.arguments(&arguments)
	}
	var prior *Prior
	if !c.isNew {
		prior = new(sample{count: 2, most: 9}.applied(settings))
		prior.Arguments = applied
		if c.prior != nil {
			c.prior(prior)
		}
	}
	in, err := InputsOf(arguments, prior, cmp.Or(c.phase, phase.Plan))
	if err != nil {
		t.Fatal(err)
	}
	return in
}

// plan is made without an answer from Nomad.
func (c planCase) plan(t *testing.T) Plan {
	t.Helper()
	in := c.inputs(t)
	return in.Plan(Facts{Readings: in.ReadJobspecs()})
}

var (
	editMeta  = []string{`rev = ""`, `rev = "2"`}
	editID    = []string{`"api"`, `"new"`}
	editType  = []string{`meta {`, "type = \"batch\"\nmeta {"}
	inOutage  = func(p *Prior) { p.Sight = phase.Unreachable }
	elsewhere = func(p *Prior) { p.Sight = phase.Unknown }
	runsAt7   = func(p *Prior) { p.Record.Seen.Counts["g"] = 7 }

	unknownSetting = func(a *Arguments) { a.Unknown.Any = true }
	unknownJobspec = func(a *Arguments) { a.Unknown = Unknowns{Any: true, Text: true, Reading: true} }
)

func TestPlan(t *testing.T) {
	const metaEdit = "meta.rev: changed; group[g]: replaces allocations"
	replaceOnRename := func(a *Arguments) { a.ReplaceOnRename = true }
	sawFile := func(p *Prior) { p.Drifted, p.Record.FilesSeen = true, map[string]string{"app.conf": "1"} }
	for name, c := range map[string]struct {
		planCase
		// want is the action, and then the summary of each warning or of the refusal. "?" stands for changes that are unknown.
		want, changes string
	}{
		"a new job":          {planCase{isNew: true}, "create", ""},
		"no edit":            {planCase{}, "nothing", "?"},
		"a comment":          {planCase{edit: []string{"count = 2", "count = 2 # two"}}, "nothing", "?"},
		"only a setting":     {planCase{arguments: func(a *Arguments) { a.Purge = true }}, "nothing", "?"},
		"an edit":            {planCase{edit: editMeta}, "update", metaEdit},
		"an unknown setting": {planCase{arguments: unknownSetting}, "update", "?"},
		"an unknown jobspec": {planCase{arguments: unknownJobspec}, "update", "?"},

		"an outage":              {planCase{prior: inOutage}, "check", phase.Unreachable.Reason()},
		"an unknown endpoint":    {planCase{prior: elsewhere}, "check", phase.Unknown.Reason()},
		"an edit in an outage":   {planCase{edit: editMeta, prior: inOutage}, "update", metaEdit},
		"an unknown region, too": {planCase{prior: elsewhere, arguments: func(a *Arguments) { a.Unknown.Region = true }}, "update", "?"},
		"a misspelt field": {
			planCase{isNew: true, edit: []string{"count", "cuont"}}, "create: The jobspec may be invalid", "",
		},
		"a misspelt field, at apply": {planCase{isNew: true, edit: []string{"count", "cuont"}, phase: phase.Apply}, "create", ""},

		"an edit beside a scale": {planCase{edit: editMeta, prior: runsAt7}, "update", metaEdit},
		"an edit of a scaled count": {
			planCase{edit: []string{"count = 2", "count = 3"}, prior: runsAt7}, "update",
			"group[g].count: 7 -> 3; group[g]: updates in place",
		},
		"counts that are not shown": {
			planCase{arguments: func(a *Arguments) { unknownJobspec(a); a.Preserve = stored.Preserve{} }},
			"update: This plan may lower a scaled count", "?",
		},

		"a new ID": {planCase{edit: editID}, "update: The old job will be stopped", "id: api -> new; group[g]: replaces allocations"},
		"a new ID that leaves the old job": {
			planCase{edit: editID, arguments: func(a *Arguments) { a.StopOld, a.ReplaceOnRename = false, true }},
			"update: The old job will be left running",
			"id: api -> new; job: a second job starts, and the old one keeps running outside Terraform; group[g]: starts allocations",
		},
		"a new ID that replaces": {planCase{edit: editID, arguments: replaceOnRename}, "replace by id: The old job will be stopped", "?"},
		"a new namespace that replaces": {
			planCase{arguments: func(a *Arguments) { a.Namespace, a.ReplaceOnRename = "team", true }},
			"replace by namespace: The old job will be stopped", "?",
		},
		"a new region that replaces": {
			planCase{arguments: func(a *Arguments) { a.Region, a.ReplaceOnRename = "west", true }},
			"replace by region: The old job will be stopped", "?",
		},
		"a new ID in a second plan": {
			planCase{edit: editID, arguments: replaceOnRename, phase: phase.SecondPlan},
			"update: The old job will be stopped", "id: api -> new; group[g]: replaces allocations",
		},
		"a new type": {planCase{edit: editType}, "replace by type: The job will be stopped and purged first", "?"},
		"a new type, with no refresh": {
			planCase{edit: editType, phase: phase.PlanWithoutRefresh}, "replace by type: The job will be stopped and purged first", "?",
		},

		"a service that is to complete": {
			planCase{arguments: func(a *Arguments) { a.Goal.Completion = true }}, "refuse: This job never completes", "?",
		},
		"two namespaces": {
			planCase{edit: []string{"meta {", "namespace = \"a\"\nmeta {"}, arguments: func(a *Arguments) { a.Namespace = "b" }},
			"refuse: Conflicting namespaces", "?",
		},
		"an ID that is a route":          {planCase{edit: []string{`"api"`, `"a/scale"`}}, "refuse: Unusable job ID", "?"},
		"a file that changed since":      {planCase{prior: sawFile, phase: phase.Apply}, "refuse: A file is not as the plan saw it", "?"},
		"a file that this plan has read": {planCase{prior: sawFile}, "update", ""},
	} {
		plan := c.plan(t)
		got, said := string(plan.Action), summaries(plan.Warnings...)
		if plan.ReplacedBy != "" {
			got += " by " + plan.ReplacedBy
		}
		if refusal, refused := errors.AsType[*notice.Notice](plan.Refusal); refused {
			got, said = "refuse", refusal.Summary
		}
		if said != "" {
			got += ": " + said
		}
		changes := "?"
		if plan.Changes != nil {
			changes = strings.Join(plan.Changes, "; ")
		}
		if got != c.want || changes != c.changes {
			t.Errorf("%s: got %q with %q, want %q with %q", name, got, changes, c.want, c.changes)
		}
	}
}

func TestPlan_NeverReplacesInASecondPlan(t *testing.T) {
	for _, during := range []phase.Phase{phase.SecondPlan, phase.Apply} {
		if plan := (planCase{edit: editType, phase: during}).plan(t); plan.Action != PlanUpdate {
			t.Errorf("phase %d: got %s", during, plan.Action)
		}
	}
}

func TestPlan_KnowsOnlyWhatTheSecondPlanWillSayToo(t *testing.T) {
	for name, c := range map[string]struct {
		planCase
		want string
	}{
		"an edit":                    {planCase{edit: editMeta}, "region, create index, count 2"},
		"a preserved count":          {planCase{edit: editMeta, prior: runsAt7}, "region, create index, count 7"},
		"an outage":                  {planCase{edit: editMeta, prior: inOutage}, "region, create index, count 2"},
		"a cluster that may be new":  {planCase{edit: editMeta, prior: elsewhere}, "region"},
		"a job that may be adopted":  {planCase{isNew: true}, ""},
		"a count that is not scaled": {planCase{isNew: true, edit: []string{"scaling { max = 9 }", ""}}, "count 2"},
		"a named region":             {planCase{isNew: true, arguments: func(a *Arguments) { a.Region = "west" }}, "region"},
		"a new ID":                   {planCase{edit: editID}, ""},
		"a missing job":              {planCase{prior: func(p *Prior) { p.Drifted, p.Record.Seen.Missing = true, true }}, "count 2"},
		"an unknown setting":         {planCase{arguments: unknownSetting}, "may be no edit, region, create index, count 2"},
		"an unknown jobspec":         {planCase{arguments: unknownJobspec}, ""},
		"unknown exceptions": {
			planCase{edit: editMeta, arguments: func(a *Arguments) { a.Unknown = Unknowns{Any: true, Exceptions: true} }},
			"region, create index",
		},
	} {
		f := c.plan(t).Forecast
		count, knowsCount := f.Counts["g"]
		var got []string
		note := func(holds bool, what string) {
			if holds {
				got = append(got, what)
			}
		}
		note(f.MayBeNoEdit, "may be no edit")
		note(f.KnowsRegion, "region")
		note(f.SameJob, "create index")
		note(knowsCount, fmt.Sprint("count ", count))
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestPlan_TellsTheLedger(t *testing.T) {
	names := map[ledger.Intent]string{ledger.Keeps: "keeps", ledger.Takes: "takes", ledger.GivesUp: "gives up", ledger.Leaves: "leaves"}
	leftover := func(p *Prior) { p.Record.Leftovers = []record.Leftover{record.LeftoverOf(sample{id: "old"}.job())} }
	for name, c := range map[string]struct {
		planCase
		want string
	}{
		"no edit":              {planCase{}, "keeps api"},
		"a new job":            {planCase{isNew: true}, "takes api"},
		"an unknown new job":   {planCase{isNew: true, arguments: unknownJobspec}, ""},
		"an unknown jobspec":   {planCase{arguments: unknownJobspec}, "keeps api"},
		"a new ID":             {planCase{edit: editID}, "gives up api, takes new"},
		"an old job that runs": {planCase{edit: editID, arguments: func(a *Arguments) { a.StopOld = false }}, "leaves api, takes new"},
		"a leftover":           {planCase{prior: leftover}, "keeps api, gives up old"},
	} {
		var got []string
		for _, entry := range c.plan(t).Intents {
			got = append(got, names[entry.Intent]+" "+strings.Split(entry.Thing.Name, `"`)[1])
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestQuestion(t *testing.T) {
	all, required := Question{Parse: true, DryRun: true, Optional: true}, Question{Parse: true, DryRun: true}
	for name, c := range map[string]struct {
		planCase
		want Question
	}{
		"a new job":                 {planCase{isNew: true, phase: phase.PlanWithoutRefresh}, all},
		"a new job, at apply":       {planCase{isNew: true, phase: phase.Apply}, Question{Parse: true, Optional: true}},
		"an edit":                   {planCase{edit: editMeta}, all},
		"an edit, with no refresh":  {planCase{edit: editMeta, phase: phase.PlanWithoutRefresh}, all},
		"an edit, in a second plan": {planCase{edit: editMeta, phase: phase.SecondPlan}, all},
		"a type that only Nomad can tell": {
			planCase{edit: []string{`job "api" {`, `job "api" {` + "\ntype = uuidv4()"}, phase: phase.PlanWithoutRefresh}, required,
		},
		"an edit, at apply":        {planCase{edit: editMeta, phase: phase.Apply}, Question{}},
		"a new ID, at apply":       {planCase{edit: []string{`"api"`, `"other"`}, phase: phase.Apply}, Question{Parse: true}},
		"no edit":                  {planCase{}, Question{}},
		"an edit in an outage":     {planCase{edit: editMeta, prior: inOutage}, Question{}},
		"an unknown setting":       {planCase{edit: editMeta, arguments: unknownSetting}, Question{}},
		"a plan that fails anyway": {planCase{edit: []string{`"api"`, `"a/scale"`}}, Question{}},
	} {
		if got := c.inputs(t).Question(); got != c.want {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}
