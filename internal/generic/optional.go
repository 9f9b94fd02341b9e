package generic

import (
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

// ClearedOnRemoval is a Rules.Derive for maps and numbers that are left to others while they are null, and are then not sent.
// One that is taken out of the configuration is planned as empty or 0, so that the apply clears what it had set.
func ClearedOnRemoval(arguments ...string) func(config, state, plan tfvalue.Members) tfvalue.Members {
	return func(config, state, _ tfvalue.Members) tfvalue.Members {
		cleared := tfvalue.Members{}
		for _, name := range arguments {
			switch typ := config[name].Type(); {
			case !config[name].IsNull() || !tfvalue.IsPresent(state[name]):
			case typ.Is(tftypes.Number):
				cleared[name] = tftypes.NewValue(typ, 0)
			default:
				cleared[name] = tftypes.NewValue(typ, tfvalue.Members{})
			}
		}
		return cleared
	}
}
