package generic

import (
	"context"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/phase"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

// marks are what a refresh leaves for the plan and the apply. Each forces an update.
type marks struct {
	sight phase.Sight
	// hasLeftovers means that an object which this one has replaced is still to be deleted.
	hasLeftovers bool
	// outdated means that the object has changed in a way that the state cannot show.
	outdated bool
	// stranded means that the apply has to look for the object's node.
	stranded bool
	// expired forces a replacement instead.
	expired bool
}

// A planned change depends on no answer from Nomad, so the second plan of an apply agrees with the first.
type planned struct {
	value tftypes.Value
	// key is where the object is to go. It is nil while that is unknown, or Nomad's to say.
	key *store.ObjectKey
	// replacedBy are the attributes whose change makes it another object.
	replacedBy []string
	// edited means that an argument changes, or may. misplaced means that an unchanged object is not where its arguments say.
	edited, misplaced bool
}

// planCreate takes the framework's proposal, in which defaults are set and what Nomad computes is unknown.
func (t *objectType[M, T]) planCreate(ctx context.Context, config, proposed tftypes.Value) (planned, error) {
	key, err := t.plannedKey(ctx, proposed)
	plan := planned{value: t.withChanges(t.withID(proposed, key)), key: key}
	if err == nil {
		err = t.checkWritable(ctx, config, plan)
	}
	return plan, err
}

func (t *objectType[M, T]) planUpdate(
	ctx context.Context, config, state, proposed tftypes.Value, stored store.ObjectKey, marked marks,
) (plan planned, err error) {
	plan.value = t.shape().keepPrior(tftypes.NewAttributePath(), config, state, proposed, t.meaningIn(ctx, state))
	plan.key, err = t.plannedKey(ctx, plan.value)
	if err != nil {
		return plan, err
	}
	plan.edited = !t.shape().arguments(plan.value).IsFullyKnown() || len(t.differences(ctx, plan.value, state)) > 0
	moves := !t.Identity.assigned && (plan.key == nil || *plan.key != stored)
	if !plan.edited {
		plan.value, plan.misplaced = tfvalue.AsPlanned(plan.value, state), moves
		if marked == (marks{}) {
			return plan, nil
		}
	}

	reassigned := marked.sight == phase.Unknown
	if reassigned {
		plan.value = t.forAnotherCluster(config, plan.value)
	}
	switch id := tfvalue.MembersOf(state)[idAttribute]; {
	case t.Identity.assigned && reassigned:
	case t.Identity.assigned, plan.misplaced:
		plan.value = tfvalue.WithMembers(plan.value, tfvalue.Members{idAttribute: id})
	default:
		plan.value = t.withID(plan.value, plan.key)
	}
	// This is the change that makes Terraform call Update, where there is no other.
	plan.value = tfvalue.WithMembers(plan.value, tfvalue.Members{
		modifyIndexAttribute: tftypes.NewValue(tftypes.Number, tftypes.UnknownValue),
	})
	if marked.expired {
		plan.value = tfvalue.WithMembers(plan.value, tfvalue.Members{
			t.Rules.ExpiresAt: tftypes.NewValue(tftypes.String, tftypes.UnknownValue),
		})
		plan.replacedBy = []string{t.Rules.ExpiresAt}
	}
	plan.value, err = t.planChanges(ctx, state, plan, marked)
	if err != nil || !plan.edited {
		return plan, err
	}
	if t.Storage == nil {
		plan.replacedBy = append(plan.replacedBy, t.replacedBy(state, plan.value, moves)...)
	}
	return plan, t.checkWritable(ctx, config, plan)
}

// forAnotherCluster makes unknown what Nomad assigns, so that one apply can fill a cluster that turns out to be new.
func (t *objectType[M, T]) forAnotherCluster(config, plan tftypes.Value) tftypes.Value {
	plan = t.shape().withUnknownResults(plan)
	if !t.Identity.assigned {
		return plan
	}
	// What Nomad chose for such an object, such as its node, need not exist there.
	all, configured := tfvalue.MembersOf(plan), tfvalue.MembersOf(config)
	for name, attribute := range t.shape().nested {
		if attribute.chosenByNomad() && configured[name].IsNull() {
			all[name] = tfvalue.Unknown(all[name])
		} else if attribute.chosenByNomad() && tfvalue.IsBlank(configured[name]) {
			all[name] = configured[name]
		}
	}
	return tftypes.NewValue(plan.Type(), all)
}

// replacedBy counts an unknown name as another: an update may not become a replacement at apply.
func (t *objectType[M, T]) replacedBy(state, plan tftypes.Value, moves bool) (names []string) {
	before, after := tfvalue.MembersOf(state), tfvalue.MembersOf(plan)
	for _, name := range t.Identity.arguments() {
		if (moves || t.Identity.assigned) && !before[name].Equal(after[name]) {
			names = append(names, name)
		}
	}
	if moves && len(names) == 0 {
		return []string{idAttribute}
	}
	return names
}

func (t *objectType[M, T]) plannedKey(ctx context.Context, plan tftypes.Value) (*store.ObjectKey, error) {
	all := tfvalue.MembersOf(plan)
	for _, name := range t.Identity.arguments() {
		if !all[name].IsKnown() {
			return nil, nil
		}
	}
	if t.Identity.assigned {
		return nil, nil
	}
	key, err := t.keyOf(ctx, t.shape().arguments(plan))
	return &key, err
}

func (t *objectType[M, T]) withID(plan tftypes.Value, key *store.ObjectKey) tftypes.Value {
	id := tftypes.NewValue(tftypes.String, tftypes.UnknownValue)
	if key != nil {
		id = t.Identity.id(*key)
	}
	return tfvalue.WithMembers(plan, tfvalue.Members{idAttribute: id})
}

func (t *objectType[M, T]) checkWritable(ctx context.Context, config tftypes.Value, plan planned) error {
	if key := plan.key; key != nil && t.Store.Origin(*key) == store.ReadOnly {
		return t.notice("The %s is built in",
			"Nomad has %s in every cluster, and lets nobody create or change it. Choose another name, "+
				"or use this one without a resource.", t.Store.Describe(*key))
	}
	if t.Rules.Check == nil || !config.IsFullyKnown() {
		return nil
	}
	_, err := t.checkedValue(ctx, config, plan.value)
	return err
}

func (t *objectType[M, T]) hasExpired(state tftypes.Value, now time.Time) bool {
	end, err := time.Parse(time.RFC3339, tfvalue.StringOf(tfvalue.MembersOf(state)[t.Rules.ExpiresAt]))
	return err == nil && !now.Before(end)
}
