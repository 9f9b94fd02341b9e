// Package phase works out where in a run a call is, and names what its refresh could see.
package phase

// A Phase is the part of a run that a call belongs to. The protocol does not say, so Of works it out from signs.
type Phase int

const (
	// Plan is a first plan, which has refreshed.
	Plan Phase = iota + 1
	// PlanWithoutRefresh has no sign at all. It is a first plan that only creates or has -refresh=false,
	// or the second plan of such a one under a CLI that does not announce an apply.
	PlanWithoutRefresh
	// SecondPlan is most likely the plan that an apply makes of each change. It may also be one with -refresh=false.
	SecondPlan
	// Apply is any call of an apply that the CLI has announced, its second plan included.
	Apply
)

// Signs are what a provider can observe of a run.
type Signs struct {
	// Validated means that the CLI had this process check the provider block before it configured it.
	// Each plan and apply of a CLI does that. Terraform Stacks and terraform test have another process do it.
	Validated bool
	// ProviderMayDefer and CallMayDefer mean that the CLI allowed deferral when it configured the provider, and in this call.
	// Terraform's CLI does so in each apply, and in no plan. Stacks always does, and OpenTofu never.
	ProviderMayDefer, CallMayDefer bool
	// Refreshed means that this process has refreshed a resource, which no apply does.
	Refreshed bool
	// MarkedByRefresh means that the resource has been refreshed, by any process, since it was last applied.
	MarkedByRefresh bool
}

// Of names the phase.
func Of(signs Signs) Phase {
	switch {
	case signs.Refreshed:
		return Plan
	case signs.ProviderMayDefer && signs.Validated:
		return Apply
	case signs.MarkedByRefresh, signs.CallMayDefer:
		return SecondPlan
	}
	return PlanWithoutRefresh
}

// MayReplace reports whether a plan may turn an update into a replacement. Terraform fails a second plan that does.
func (p Phase) MayReplace() bool { return p == Plan || p == PlanWithoutRefresh }
