package function

import (
	"context"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/zclconf/go-cty/cty"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/overlay"
)

var overlayJobspec = pure{
	summary: "Merges overlays into a jobspec's text.",
	description: "Merges overlays, which are written like a jobspec, into a jobspec's text. A block merges into the one of " +
		"the same type and labels, or is added. The label `\"*\"` stands for each that the jobspec itself has. " +
		"An overlay's attribute wins. All else stays as it was written.",
	parameters: []parameter{
		{name: "jobspec", description: "The jobspec's text, as HCL."},
		{
			name: "overlays", nullable: true,
			description: "The overlays' texts, of which a later one wins. One that is empty or null changes nothing.",
		},
	},
	result: tftypes.String,
	run: func(_ context.Context, arguments []cty.Value) (cty.Value, error) {
		texts := make([]string, len(arguments))
		for i, argument := range arguments {
			if !argument.IsNull() {
				texts[i] = argument.AsString()
			}
		}
		text, err := overlay.Apply(texts[0], texts[1:]...)
		return cty.StringVal(text), err
	},
}
