package session

import (
	"context"
	"encoding/json"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// WirePrivate is private state as the framework encodes it, for those who answer without the framework.
type WirePrivate map[string][]byte

// SplitPrivate gives nil for that of another kind of provider.
func SplitPrivate(data []byte) (private WirePrivate) {
	if json.Unmarshal(data, &private) != nil {
		return nil
	}
	return private
}

// Blindness is the mark of the last refresh.
func (p WirePrivate) Blindness() Blindness { return Blindness(p[BlindKey]) }

// Encode is what the CLI keeps.
func (p WirePrivate) Encode() []byte {
	data, _ := json.Marshal(p) // It holds only bytes.
	return data
}

// PassedOn answers for a state that needs no upgrade, because it has this version and just these attributes. Otherwise it is nil.
func PassedOn(req *tfprotov6.UpgradeResourceStateRequest, version int64, typ tftypes.Object) *tfprotov6.UpgradeResourceStateResponse {
	var members map[string]json.RawMessage
	if req.Version != version || req.RawState == nil || json.Unmarshal(req.RawState.JSON, &members) != nil || len(members) != len(typ.AttributeTypes) {
		return nil
	}
	for name := range members {
		if typ.AttributeTypes[name] == nil {
			return nil
		}
	}
	return &tfprotov6.UpgradeResourceStateResponse{UpgradedState: &tfprotov6.DynamicValue{JSON: req.RawState.JSON}}
}

// EditUpgraded changes the state in an answer, if there is one.
func EditUpgraded(resp *tfprotov6.UpgradeResourceStateResponse, typ tftypes.Object, edit func(tftypes.Value) tftypes.Value) error {
	if resp == nil || resp.UpgradedState == nil {
		return nil
	}
	state, err := resp.UpgradedState.Unmarshal(typ)
	if err != nil || state.IsNull() {
		return err
	}
	*resp.UpgradedState, err = tfprotov6.NewDynamicValue(typ, edit(state))
	return err
}

// GetKey implements Private.
func (p WirePrivate) GetKey(_ context.Context, key string) ([]byte, diag.Diagnostics) {
	return p[key], nil
}

// SetKey implements Private.
func (p WirePrivate) SetKey(_ context.Context, key string, value []byte) diag.Diagnostics {
	if p[key] = value; len(value) == 0 {
		delete(p, key)
	}
	return nil
}

// WireDiagnostics is for those that point to no attribute.
func WireDiagnostics(diagnostics diag.Diagnostics) (wire []*tfprotov6.Diagnostic) {
	for _, d := range diagnostics {
		severity := tfprotov6.DiagnosticSeverityWarning
		if d.Severity() == diag.SeverityError {
			severity = tfprotov6.DiagnosticSeverityError
		}
		wire = append(wire, &tfprotov6.Diagnostic{Severity: severity, Summary: d.Summary(), Detail: d.Detail()})
	}
	return wire
}
