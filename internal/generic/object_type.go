package generic

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"math/big"
	"reflect"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfschema"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

// An objectType is a definition with what follows from it. It converts between raw values, the model and Nomad's object.
// Each part is worked out on first use, since a run needs few of the types and the framework makes them all.
type objectType[M, T any] struct {
	Definition[M, T]
	schema func() schema.Schema
	shape  func() shape

	stateType, identityType func() tftypes.Object
	typeDigest              func() string

	// modelSchema has only the attributes that the model has.
	modelSchema func() schema.Schema
	modelType   func() tftypes.Type
	toAPI       func(*M) (T, error)
	fromAPI     func(*M, T)
}

func newObjectType[M, T any, P Model[M, T]](definition Definition[M, T]) *objectType[M, T] {
	ctx := context.Background()
	t := &objectType[M, T]{
		Definition: definition, schema: sync.OnceValue(func() schema.Schema { return definition.wholeSchema(ctx) }),
		toAPI:   func(model *M) (T, error) { return P(model).ToAPI() },
		fromAPI: func(model *M, value T) { P(model).FromAPI(value) },
	}
	t.shape = sync.OnceValue(func() shape { return shapeOf(t.schema(), append([]string{t.DestroySwitch}, t.Local...)) })
	t.stateType = sync.OnceValue(func() tftypes.Object { return rawObject(ctx, t.schema().Type()) })
	t.identityType = sync.OnceValue(func() tftypes.Object { return rawObject(ctx, t.Identity.schema("").Type()) })
	t.typeDigest = sync.OnceValue(func() string { return fmt.Sprintf("%.4x", sha256.Sum256([]byte(t.stateType().String()))) })
	t.modelSchema = sync.OnceValue(func() schema.Schema { return narrowedTo[M](t.schema(), t.DestroySwitch) })
	t.modelType = sync.OnceValue(func() tftypes.Type { return t.modelSchema().Type().TerraformType(ctx) })
	return t
}

func rawObject(ctx context.Context, of attr.Type) tftypes.Object {
	object, _ := of.TerraformType(ctx).(tftypes.Object)
	return object
}

// wholeSchema adds the attributes that the generic resource keeps.
func (s Definition[M, T]) wholeSchema(ctx context.Context) schema.Schema {
	whole := s.Schema(ctx)
	aboutID := "The resource's ID, which an import takes too."
	if s.Identity.bare && s.Identity.namespaced {
		aboutID = "The resource's ID. An import takes it as `ID@NAMESPACE`."
	}
	whole.Attributes[idAttribute] = tfschema.ComputedString(aboutID)
	whole.Attributes[modifyIndexAttribute] = tfschema.ComputedNumber("The Raft index of the last write in Nomad. " +
		"A plan made without Nomad leaves it unknown, so that the apply checks the resource.")
	if s.Reports.Changes != nil {
		whole.Attributes[ChangesAttribute] = tfschema.ComputedStrings("What this plan's update adds, removes or changes. " +
			"It has no values but those that you choose to show. The next refresh empties it.")
	}
	return whole
}

// narrowedTo drops those of the generic resource's attributes that the model does not ask for.
func narrowedTo[M any](whole schema.Schema, destroySwitch string) schema.Schema {
	tagged := map[string]bool{}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[M]()) {
		tagged[field.Tag.Get("tfsdk")] = true
	}
	narrow := schema.Schema{Attributes: maps.Clone(whole.Attributes), Blocks: maps.Clone(whole.Blocks)}
	for _, name := range []string{idAttribute, modifyIndexAttribute, timeoutsBlock, destroySwitch, ChangesAttribute} {
		if !tagged[name] {
			delete(narrow.Attributes, name)
			delete(narrow.Blocks, name)
		}
	}
	return narrow
}

// decode fails if the model and the schema disagree in any name or type.
func (t *objectType[M, T]) decode(ctx context.Context, raw tftypes.Value) (model M, err error) {
	state := tfsdk.State{Schema: t.modelSchema(), Raw: tfvalue.Narrowed(raw, t.modelType())}
	err = t.mismatch(state.Get(ctx, &model))
	return model, err
}

func (t *objectType[M, T]) mismatch(diagnostics diag.Diagnostics) error {
	for _, problem := range diagnostics.Errors() {
		return fmt.Errorf("the model of %s does not fit its schema: %s", typePrefix+t.Name, problem.Detail())
	}
	return nil
}

// valueOf is what would be sent for raw. What is unknown counts as omitted.
func (t *objectType[M, T]) valueOf(ctx context.Context, raw tftypes.Value) (value T, err error) {
	model, err := t.decode(ctx, tfvalue.WithoutUnknowns(raw))
	if err != nil {
		return value, err
	}
	return t.toAPI(&model)
}

// checkedValue is what is to be sent for a plan.
func (t *objectType[M, T]) checkedValue(ctx context.Context, config, plan tftypes.Value) (T, error) {
	value, err := t.valueOf(ctx, t.shape().withWriteOnly(plan, config))
	if err == nil && t.Rules.Check != nil {
		err = t.Rules.Check(value)
		if err != nil {
			err = notice.Titled("Invalid "+typePrefix+t.Name, err)
		}
	}
	return value, err
}

// absorb lays Nomad's value over raw, in the model's own spelling.
func (t *objectType[M, T]) absorb(ctx context.Context, raw tftypes.Value, value T) (tftypes.Value, error) {
	return t.edit(ctx, raw, func(model *M) { t.fromAPI(model, value) })
}

func (t *objectType[M, T]) edit(ctx context.Context, raw tftypes.Value, change func(*M)) (tftypes.Value, error) {
	model, err := t.decode(ctx, raw)
	if err != nil {
		return raw, err
	}
	change(&model)
	state := tfsdk.State{Schema: t.modelSchema()}
	if err := t.mismatch(state.Set(ctx, model)); err != nil {
		return raw, err
	}
	return tfvalue.WithoutUnknowns(tfvalue.WithMembers(raw, tfvalue.MembersOf(state.Raw))), nil
}

// canonical gives the arguments of raw in the one spelling that FromAPI has for them.
// What cannot be converted stays as it is, and is reported when it is to be sent.
func (t *objectType[M, T]) canonical(ctx context.Context, raw tftypes.Value) tftypes.Value {
	raw = tfvalue.WithoutUnknowns(raw)
	if value, err := t.valueOf(ctx, raw); err == nil {
		raw, _ = t.absorb(ctx, raw, value)
	}
	return t.shape().arguments(raw)
}

// differences names the arguments that mean something else in a than in b.
func (t *objectType[M, T]) differences(ctx context.Context, a, b tftypes.Value) []string {
	if t.shape().arguments(a).Equal(t.shape().arguments(b)) {
		return nil
	}
	return t.shape().differences("", t.canonical(ctx, a), t.canonical(ctx, b))
}

// meaningIn judges each value against the state alone, so that both plans of an apply come to the same answer.
func (t *objectType[M, T]) meaningIn(ctx context.Context, state tftypes.Value) sameMeaning {
	arguments := t.shape().arguments(state)
	meaning := sync.OnceValue(func() tftypes.Value { return t.canonical(ctx, state) })
	return func(at *tftypes.AttributePath, candidate tftypes.Value) bool {
		altered := tfvalue.WithValueAt(state, at, candidate)
		return t.shape().arguments(altered).Equal(arguments) || t.canonical(ctx, altered).Equal(meaning())
	}
}

// observe is the state brought up to date with the live object. An argument that means the same keeps its spelling.
func (t *objectType[M, T]) observe(ctx context.Context, state tftypes.Value, live *store.Object[T]) (tftypes.Value, error) {
	fresh, err := t.absorb(ctx, state, live.Value)
	if err != nil {
		return state, err
	}
	return t.withMetadata(t.shape().keepSpelling(tftypes.NewAttributePath(), state, fresh, t.meaningIn(ctx, state)), live), nil
}

func (t *objectType[M, T]) withMetadata(raw tftypes.Value, live *store.Object[T]) tftypes.Value {
	index := tftypes.NewValue(tftypes.Number, nil)
	if live.Unconfirmed == nil {
		index = tftypes.NewValue(tftypes.Number, new(big.Float).SetUint64(live.Stamp.ModifyIndex))
	}
	return tfvalue.WithMembers(raw, tfvalue.Members{idAttribute: t.Identity.id(live.Key), modifyIndexAttribute: index})
}

// keyOf is where the object of a state is. Of a plan, it is where the object is to go.
func (t *objectType[M, T]) keyOf(ctx context.Context, raw tftypes.Value) (store.ObjectKey, error) {
	if t.Key == nil {
		return t.Identity.key(raw), nil
	}
	model, err := t.decode(ctx, t.shape().withoutBlocks(raw))
	return t.Key(model), err
}

func (t *objectType[M, T]) contentIsWriteOnly(ctx context.Context, state tftypes.Value) bool {
	if t.Hidden.NotInState == nil {
		return false
	}
	model, err := t.decode(ctx, state)
	return err != nil || t.Hidden.NotInState(model)
}

func (t *objectType[M, T]) typeName() string { return typePrefix + t.Name }
