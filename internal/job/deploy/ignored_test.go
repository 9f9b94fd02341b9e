package deploy

import (
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/spec"
)

func TestPlan_IgnoredJobspec(t *testing.T) {
	ignore := func(a *Arguments) { a.Jobspec.Text = spec.Marked(plannedText) }
	changedOutside := func(p *Prior) {
		p.Record.See(sample{count: 2, most: 9, rev: "x", version: 1}.job(), p.Preserve)
		p.Jobspec.Text, p.marked, p.Drifted, p.Record.ChangedOutside = spec.Marked(plannedText), true, true, true
	}
	for name, c := range map[string]struct {
		planCase
		want     PlanAction
		warnings string
	}{
		"not ignored": {planCase{prior: changedOutside}, PlanUpdate, ""},
		"ignored":     {planCase{prior: changedOutside, arguments: ignore}, PlanNothing, ""},
		"a mark that the user has copied": {
			planCase{prior: func(p *Prior) { changedOutside(p); p.marked = false }, arguments: ignore}, PlanUpdate, "",
		},
		"another type, in an outage": {
			planCase{prior: func(p *Prior) { changedOutside(p); inOutage(p); p.Record.Seen.Kind = "batch" }, arguments: ignore}, PlanCheck, "",
		},
		"an argument that needs no register": {
			planCase{prior: changedOutside, arguments: func(a *Arguments) { ignore(a); a.Purge = true }}, PlanNothing, "",
		},
		"an argument that does": {
			planCase{prior: changedOutside, arguments: func(a *Arguments) { ignore(a); a.Preserve.Resources = true }},
			PlanUpdate, "This update undoes an outside edit",
		},
	} {
		if plan := c.plan(t); plan.Action != c.want || summaries(plan.Warnings...) != c.warnings {
			t.Errorf("%s: got %s, with %q", name, plan.Action, summaries(plan.Warnings...))
		}
	}
}
