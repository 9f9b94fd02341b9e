package function

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/function"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/zclconf/go-cty/cty"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/diff"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/spec"
)

var decodeJobspec = pure{
	name: "decode_jobspec",
	definition: function.Definition{
		Summary: "Gives a jobspec's job as an object, without a cluster.",
		MarkdownDescription: "Gives a jobspec's job as an object with the jobspec's own names, and with Nomad's defaults filled in. " +
			"What cannot be worked out, such as `uuidv4()` or a file, is null. The attribute `problems` names each such field, " +
			"and each name or type that Nomad would refuse.",
		Parameters: []function.Parameter{
			function.StringParameter{Name: "jobspec", MarkdownDescription: "The jobspec's text, as HCL or JSON."},
		},
		VariadicParameter: function.DynamicParameter{
			Name: "vars",
			MarkdownDescription: "Values for the jobspec's variables, as objects or maps, of which a later one wins. " +
				"A string is read as in `hcl2.vars`.",
		},
		Return: function.DynamicReturn{},
	},
	run: func(ctx context.Context, arguments []cty.Value) (attr.Value, error) {
		values, err := merged("vars", arguments[1:]...)
		if err != nil {
			return nil, err
		}
		vars := map[string]*string{}
		for name, value := range values {
			vars[name] = new(spec.VarText(value))
		}
		job, err := diff.Decode(arguments[0].AsString(), vars)
		return types.DynamicValue(toTerraform(ctx, job)), err
	},
}
