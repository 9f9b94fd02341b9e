package generic

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

// sameMeaning reports whether the state would mean the same with the candidate at this path.
type sameMeaning func(at *tftypes.AttributePath, candidate tftypes.Value) bool

// keepSpelling is for a refresh: it is fresh, with each argument that means the same as the prior state has it.
func (s shape) keepSpelling(at *tftypes.AttributePath, prior, fresh tftypes.Value, same sameMeaning) tftypes.Value {
	switch {
	case !s.argument || prior.Equal(fresh):
		return fresh
	case same(at, fresh):
		return tfvalue.AsPlanned(s.withUnknownResults(prior), fresh)
	}
	return s.zip(at, fresh, []tftypes.Value{prior},
		func(s shape, at *tftypes.AttributePath, fresh tftypes.Value, others []tftypes.Value) tftypes.Value {
			return s.keepSpelling(at, others[0], fresh, same)
		})
}

// keepPrior is for a plan: it is proposed, with the prior value of each argument that would not really change.
// Terraform allows that for an omitted argument only if it is computed, and for one that is set only if it was set before.
func (s shape) keepPrior(at *tftypes.AttributePath, config, prior, proposed tftypes.Value, same sameMeaning) tftypes.Value {
	omitted := config.IsNull()
	mayKeepPrior := omitted && s.computed || !omitted && !prior.IsNull()
	switch {
	case !s.argument || s.writeOnly || prior.Equal(proposed):
		return proposed
	case s.chosenByNomad() && (omitted || tfvalue.IsBlank(config) && !prior.IsNull()):
		return prior
	case s.nested != nil && tfvalue.IsSetType(proposed):
		if !config.IsFullyKnown() {
			return proposed
		}
		return keepElements(at, prior, proposed, same)
	case s.nested != nil:
		return s.zip(at, proposed, []tftypes.Value{config, prior},
			func(s shape, at *tftypes.AttributePath, proposed tftypes.Value, others []tftypes.Value) tftypes.Value {
				return s.keepPrior(at, others[0], others[1], proposed, same)
			})
	case proposed.IsFullyKnown() && mayKeepPrior && same(at, proposed):
		return prior
	}
	return proposed
}

// keepElements finds each object of a set among the prior ones. What is unknown in one is computed, and stays as it was.
func keepElements(at *tftypes.AttributePath, prior, proposed tftypes.Value, same sameMeaning) tftypes.Value {
	elements, before := tfvalue.ElementsOf(proposed), tfvalue.ElementsOf(prior)
	taken := make([]bool, len(before))
	for i, element := range elements {
		for j, old := range before {
			swapped := slices.Clone(before)
			swapped[j] = tfvalue.AsPlanned(element, old)
			if !taken[j] && (swapped[j].Equal(old) || same(at, tftypes.NewValue(prior.Type(), swapped))) {
				elements[i], taken[j] = old, true
				break
			}
		}
	}
	if len(elements) == 0 {
		return proposed
	}
	return tftypes.NewValue(proposed.Type(), elements)
}

// respelled is for the official provider's state, which may have null for an empty collection.
// A plan may keep an empty one where the argument is omitted, but no null where it is set.
func (t *objectType[M, T]) respelled(ctx context.Context, state tftypes.Value) tftypes.Value {
	if _, ours := modifyIndexOf(state); ours {
		return state
	}
	return t.shape().withEmptyForNull(tftypes.NewAttributePath(), state, t.meaningIn(ctx, state))
}

func (s shape) withEmptyForNull(at *tftypes.AttributePath, value tftypes.Value, same sameMeaning) tftypes.Value {
	if s.nested != nil {
		return s.zip(at, value, nil, func(s shape, at *tftypes.AttributePath, value tftypes.Value, _ []tftypes.Value) tftypes.Value {
			return s.withEmptyForNull(at, value, same)
		})
	}
	if !s.argument || !s.computed || !value.IsNull() {
		return value
	}
	var empty tftypes.Value
	switch typ := value.Type().(type) {
	case tftypes.Map:
		empty = tftypes.NewValue(typ, tfvalue.Members{})
	case tftypes.List, tftypes.Set:
		empty = tftypes.NewValue(typ, []tftypes.Value{})
	default:
		return value
	}
	if same(at, empty) {
		return empty
	}
	return value
}
