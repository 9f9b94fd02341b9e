package job

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/vmihailenco/msgpack/v5"
)

// No validation looks into these, once the provider is configured. What differs from job to job is here.
var (
	freeArguments     = []string{"jobspec", "restart_triggers"}
	freeHCL2Arguments = []string{"vars", "vars_wo"}
)

// ValidateResourceConfig lets the framework judge one job of each shape. It takes as long for that as for the rest of a plan.
func (s Shortcut) ValidateResourceConfig(ctx context.Context, req *tfprotov6.ValidateResourceConfigRequest) (*tfprotov6.ValidateResourceConfigResponse, error) {
	current := s.sessionFor(req.TypeName)
	if current == nil || req.Config == nil {
		return s.ProviderServer.ValidateResourceConfig(ctx, req)
	}
	shape := shapeOf(req.Config.MsgPack)
	if _, valid := current.validShapes.Load(shape); valid {
		return &tfprotov6.ValidateResourceConfigResponse{}, nil
	}
	resp, err := s.ProviderServer.ValidateResourceConfig(ctx, req)
	if err == nil && len(resp.Diagnostics) == 0 && shape != "" {
		current.validShapes.Store(shape, true)
	}
	return resp, err
}

// shapeOf is the configuration without the contents of the free arguments. It is empty for one that cannot be decoded.
func shapeOf(config []byte) string {
	arguments := splitWire(config)
	if hcl2 := arguments.onlyBlock("hcl2"); hcl2 != nil {
		arguments["hcl2"] = msgpack.RawMessage(hcl2.outline(freeHCL2Arguments))
	}
	return arguments.outline(freeArguments)
}

// outline keeps only the first byte of these attributes, which tells null, unknown, empty and filled apart.
func (w wireAttributes) outline(free []string) string {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(w)) {
		value := w[name]
		if slices.Contains(free, name) {
			value = value[:1]
		}
		text.WriteString(name)
		text.Write(value)
	}
	return text.String()
}
