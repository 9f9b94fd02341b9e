package provider

import (
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/lifecycle"
)

// planOmitted plans null for the named arguments where the configuration omits them, or keeps an empty
// value from the state. The official provider stores "", [] or {} there, which must not plan a change.
func planOmitted(req resource.ModifyPlanRequest, names ...string) (tftypes.Value, error) {
	return tftypes.Transform(req.Plan.Raw, func(path *tftypes.AttributePath, planned tftypes.Value) (tftypes.Value, error) {
		if name, ok := path.LastStep().(tftypes.AttributeName); !ok || !slices.Contains(names, string(name)) {
			return planned, nil
		}
		if configured, ok := lifecycle.ValueAt(req.Config.Raw, path); !ok || !configured.IsNull() {
			return planned, nil
		}
		if prior, ok := lifecycle.ValueAt(req.State.Raw, path); ok && lifecycle.IsEmpty(prior) {
			return prior, nil
		}
		return tftypes.NewValue(planned.Type(), nil), nil
	})
}
