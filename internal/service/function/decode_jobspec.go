package function

import (
	"context"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/zclconf/go-cty/cty"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/diff"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/spec"
)

var decodeJobspec = pure{
	summary: "Gives a jobspec's job as an object, without a cluster.",
	description: "Gives a jobspec's job as an object with the jobspec's own names, and with Nomad's defaults filled in. " +
		"What cannot be worked out, such as `uuidv4()` or a file, is null, and the list `unknowns` names each such field. " +
		"The list `problems` names the mistakes for which Nomad would refuse the jobspec.",
	parameters: []parameter{
		{name: "jobspec", description: "The jobspec's text, as HCL or JSON."},
		{
			name: "vars", dynamic: true,
			description: "Values for the jobspec's variables, as objects or maps, of which a later one wins. " +
				"A string is read as in `hcl2.vars`.",
		},
	},
	result: tftypes.DynamicPseudoType,
	run: func(_ context.Context, arguments []cty.Value) (cty.Value, error) {
		values, err := merged("vars", arguments[1:]...)
		if err != nil {
			return cty.NilVal, err
		}
		vars := map[string]*string{}
		for name, value := range values {
			vars[name] = new(spec.VarText(value))
		}
		return diff.Decode(arguments[0].AsString(), vars)
	},
}
