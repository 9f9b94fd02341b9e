package lifecycle

import (
	"context"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// AdoptState serves a moved block from another provider's resource of the same type.
func AdoptState(typeName string) []resource.StateMover {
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
