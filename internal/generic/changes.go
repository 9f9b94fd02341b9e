package generic

import (
	"context"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

// ChangesAttribute says what a plan's update does. A plan fills it, and the next refresh empties it.
const ChangesAttribute = "changes"

var changesType = tftypes.List{ElementType: tftypes.String}

// withChanges does nothing for a type that has no such attribute.
func (t *objectType[M, T]) withChanges(raw tftypes.Value, entries ...string) tftypes.Value {
	if t.Reports.Changes == nil {
		return raw
	}
	elements := make([]tftypes.Value, len(entries))
	for i, entry := range entries {
		elements[i] = tftypes.NewValue(tftypes.String, entry)
	}
	return tfvalue.WithMembers(raw, tfvalue.Members{ChangesAttribute: tftypes.NewValue(changesType, elements)})
}

// planChanges is for an update that has to look at Nomad.
func (t *objectType[M, T]) planChanges(ctx context.Context, state tftypes.Value, plan planned, marked marks) (tftypes.Value, error) {
	switch {
	case t.Reports.Changes == nil:
		return plan.value, nil
	case !t.shape().arguments(plan.value).IsFullyKnown():
		return tfvalue.WithMembers(plan.value, tfvalue.Members{ChangesAttribute: tftypes.NewValue(changesType, tftypes.UnknownValue)}), nil
	case !plan.edited && marked.sight.Blind():
		return t.withChanges(plan.value, marked.sight.Reason()), nil
	}
	before, err := t.decode(ctx, state)
	if err != nil {
		return plan.value, err
	}
	after, err := t.decode(ctx, tfvalue.WithoutUnknowns(plan.value))
	entries := t.Reports.Changes(before, after)
	if marked.outdated {
		entries = append(entries, "contents: written outside Terraform, which is undone")
	}
	return t.withChanges(plan.value, entries...), err
}
