package provider

import (
	"context"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// asPlanned stores each value that the plan knew as it was planned. The next refresh brings the live one.
func asPlanned(actual, plan tftypes.Value) tftypes.Value {
	merged := attributesOf(actual)
	for name, planned := range attributesOf(plan) {
		if planned.IsFullyKnown() {
			merged[name] = planned
		}
	}
	return merged.object(actual)
}

func valueAt(root tftypes.Value, path *tftypes.AttributePath) (tftypes.Value, bool) {
	found, _, err := tftypes.WalkAttributePath(root, path)
	value, ok := found.(tftypes.Value)
	return value, ok && err == nil
}

// planOmitted plans null for the named arguments where the configuration omits them, or keeps an empty
// value from the state. The official provider stores "", [] or {} there, which must not plan a change.
func planOmitted(req resource.ModifyPlanRequest, names ...string) (tftypes.Value, error) {
	return tftypes.Transform(req.Plan.Raw, func(path *tftypes.AttributePath, planned tftypes.Value) (tftypes.Value, error) {
		if name, ok := path.LastStep().(tftypes.AttributeName); !ok || !slices.Contains(names, string(name)) {
			return planned, nil
		}
		if configured, ok := valueAt(req.Config.Raw, path); !ok || !configured.IsNull() {
			return planned, nil
		}
		if prior, ok := valueAt(req.State.Raw, path); ok && isEmpty(prior) {
			return prior, nil
		}
		return tftypes.NewValue(planned.Type(), nil), nil
	})
}

// isEmpty is true of any bool: the only one that it meets is an argument without effect.
func isEmpty(value tftypes.Value) bool {
	var (
		text     string
		elements []tftypes.Value
		entries  map[string]tftypes.Value
	)
	return value.Type().Is(tftypes.Bool) || value.As(&text) == nil && text == "" ||
		value.As(&elements) == nil && len(elements) == 0 || value.As(&entries) == nil && len(entries) == 0
}

// adoptState serves a moved block from another provider's resource of the same type.
func adoptState(typeName string) []resource.StateMover {
	return []resource.StateMover{{StateMover: func(ctx context.Context, req resource.MoveStateRequest, resp *resource.MoveStateResponse) {
		if req.SourceTypeName != typeName || !strings.HasSuffix(req.SourceProviderAddress, "/nomad") || req.SourceSchemaVersion != 0 {
			return
		}
		state, err := req.SourceRawState.UnmarshalWithOpts(resp.TargetState.Schema.Type().TerraformType(ctx),
			tfprotov6.UnmarshalOpts{ValueFromJSONOpts: tftypes.ValueFromJSONOpts{IgnoreUndefinedAttributes: true}})
		if err != nil {
			resp.Diagnostics.AddError("The state cannot be moved", "It is not that of a "+typeName+": "+err.Error()+". Use a removed block and an import block.")
			return
		}
		resp.TargetState.Raw = state
		if req.SourcePrivate != nil {
			resp.TargetPrivate = req.SourcePrivate
		}
	}}}
}
