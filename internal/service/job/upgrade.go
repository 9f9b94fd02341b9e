package job

import (
	"context"
	"encoding/json"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

// UpgradeResourceState passes on a state that this provider wrote.
func (s Shortcut) UpgradeResourceState(
	ctx context.Context, req *tfprotov6.UpgradeResourceStateRequest,
) (*tfprotov6.UpgradeResourceStateResponse, error) {
	if req.TypeName != typeName {
		return s.ProviderServer.UpgradeResourceState(ctx, req)
	}
	if current := s.Session(); current != nil {
		current.noteOpened(req.RawState)
	}
	if resp := session.PassedOn(req, 0, resourceType()); resp != nil && hasTodaysHCL2(req.RawState) {
		return resp, nil
	}
	// The framework drops the attributes that the schema lacks.
	resp, err := s.ProviderServer.UpgradeResourceState(ctx, req)
	if err == nil {
		err = session.EditUpgraded(resp, resourceType(), respelled)
	}
	return resp, err
}

// respelled is for the official provider's state, which lacks drift, and has null for vars = {}.
// A plan may keep an empty map where the argument is omitted, but no null where it is set.
func respelled(state tftypes.Value) tftypes.Value {
	drift, _ := tfvalue.ValueAt(state, tftypes.NewAttributePath().WithAttributeName("drift"))
	if !drift.IsNull() {
		return state
	}
	// The callback gives no error.
	state, _ = tftypes.Transform(state, func(at *tftypes.AttributePath, value tftypes.Value) (tftypes.Value, error) {
		if at.LastStep() == tftypes.AttributeName("vars") && value.IsNull() {
			return tftypes.NewValue(value.Type(), map[string]tftypes.Value{}), nil
		}
		return value, nil
	})
	return state
}

func hasTodaysHCL2(state *tfprotov6.RawState) bool {
	var stored struct {
		HCL2 []struct{ Enabled json.RawMessage }
	}
	return json.Unmarshal(state.JSON, &stored) == nil && (len(stored.HCL2) == 0 || stored.HCL2[0].Enabled == nil)
}
