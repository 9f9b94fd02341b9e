package function

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/function"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/zclconf/go-cty/cty"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/overlay"
)

var overlayJobspec = pure{
	name: "overlay_jobspec",
	definition: function.Definition{
		Summary: "Merges overlays into a jobspec's text.",
		MarkdownDescription: "Merges overlays, which are written like a jobspec, into a jobspec's text. A block merges into the one of " +
			"the same type and labels, or is added. The label `\"*\"` stands for each that the jobspec itself has. " +
			"An overlay's attribute wins. All else stays as it was written.",
		Parameters: []function.Parameter{
			function.StringParameter{Name: "jobspec", MarkdownDescription: "The jobspec's text, as HCL."},
		},
		VariadicParameter: function.StringParameter{
			Name: "overlays", AllowNullValue: true,
			MarkdownDescription: "The overlays' texts, of which a later one wins. One that is empty or null changes nothing.",
		},
		Return: function.StringReturn{},
	},
	run: func(_ context.Context, arguments []cty.Value) (attr.Value, error) {
		texts := make([]string, len(arguments))
		for i, argument := range arguments {
			if !argument.IsNull() {
				texts[i] = argument.AsString()
			}
		}
		text, err := overlay.Apply(texts[0], texts[1:]...)
		return types.StringValue(text), err
	},
}
