package phase

import "testing"

func TestOf(t *testing.T) {
	for name, c := range map[string]struct {
		signs      Signs
		want       Phase
		mayReplace bool
	}{
		"a plan":                           {Signs{Validated: true, Refreshed: true, MarkedByRefresh: true}, Plan, true},
		"a plan that only creates":         {Signs{Validated: true}, PlanWithoutRefresh, true},
		"-refresh=false after an apply":    {Signs{Validated: true}, PlanWithoutRefresh, true},
		"an apply by Terraform":            {Signs{Validated: true, ProviderMayDefer: true, CallMayDefer: true}, Apply, false},
		"an apply by OpenTofu":             {Signs{Validated: true, MarkedByRefresh: true}, SecondPlan, false},
		"a plan of Stacks":                 {Signs{ProviderMayDefer: true, CallMayDefer: true, Refreshed: true}, Plan, true},
		"Stacks, with nothing to refresh":  {Signs{ProviderMayDefer: true, CallMayDefer: true}, SecondPlan, false},
		"a plan with -allow-deferral":      {Signs{Validated: true, ProviderMayDefer: true, Refreshed: true}, Plan, true},
		"terraform test, in a first apply": {Signs{CallMayDefer: true}, SecondPlan, false},
	} {
		got := Of(c.signs)
		if got != c.want || got.MayReplace() != c.mayReplace {
			t.Errorf("%s: got phase %d, which may replace: %t", name, got, got.MayReplace())
		}
	}
}
