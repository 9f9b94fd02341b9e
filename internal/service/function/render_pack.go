package function

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/function"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/gocty"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/pack"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

var renderPack = pure{
	name: "render_pack",
	definition: function.Definition{
		Summary: "Renders the jobs of a Nomad pack.",
		MarkdownDescription: "Renders a Nomad pack, and gives a map from the name of each job's template, without `.nomad.tpl`, " +
			"to its text. Those of a dependency are named `ALIAS/NAME`. The same arguments and files always give the same text.",
		Parameters: []function.Parameter{
			function.StringParameter{Name: "path", MarkdownDescription: "The local folder that has the pack's `metadata.hcl`."},
			function.DynamicParameter{
				Name: "variables",
				MarkdownDescription: "An object with values for the pack's variables, or `{}`. A null value counts as omitted. " +
					"Those of a dependency go into an object under its alias.",
			},
		},
		VariadicParameter: function.DynamicParameter{
			Name: "options",
			MarkdownDescription: "An object with any of these. `env`: a map, and all that the template function `env` can see. " +
				"`var_files`: a list of HCL or JSON files with values, over which `variables` wins. " +
				"`base_dir`: the folder at which the pack's relative paths start, and the only one that it may read besides its own. " +
				"Default: the pack's folder.",
		},
		Return: function.MapReturn{ElementType: types.StringType},
	},
	run: func(ctx context.Context, arguments []cty.Value) (attr.Value, error) {
		options, err := packOptions(arguments[2:])
		if err == nil {
			options.Variables, err = merged("variables", arguments[1])
		}
		if err != nil {
			return nil, err
		}
		jobs, err := pack.Render(ctx, arguments[0].AsString(), options)
		return tfvalue.MapValue(jobs), err
	},
}

func packOptions(objects []cty.Value) (options pack.Options, err error) {
	given, err := merged("options", objects...)
	if err != nil {
		return options, err
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		switch name {
		case "env":
			err = decodeOption(name, given[name], &options.Env)
		case "var_files":
			err = decodeOption(name, given[name], &options.VarFiles)
		case "base_dir":
			err = decodeOption(name, given[name], &options.BaseDir)
		default:
			err = fmt.Errorf("there is no option %q; the options are env, var_files and base_dir", name)
		}
		if err != nil {
			return options, err
		}
	}
	return options, nil
}

func decodeOption[T map[string]string | []string | string](name string, value cty.Value, into *T) error {
	typ, _ := gocty.ImpliedType(*into) // Each of these has one.
	converted, err := convert.Convert(value, typ)
	if err != nil || gocty.FromCtyValue(converted, into) != nil {
		return fmt.Errorf("the option %s must be a %s, without a null in it", name, typ.FriendlyName())
	}
	return nil
}
