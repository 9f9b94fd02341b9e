package function

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/gocty"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/pack"
)

var renderPack = pure{
	summary: "Renders the jobs of a Nomad pack.",
	description: "Renders a Nomad pack, and gives a map from the name of each job's template, without `.nomad.tpl`, " +
		"to its text. Those of a dependency are named `ALIAS/NAME`. The same arguments and files always give the same text.",
	parameters: []parameter{
		{name: "path", description: "The local folder that has the pack's `metadata.hcl`."},
		{
			name: "variables", dynamic: true,
			description: "An object with values for the pack's variables, or `{}`. A null value counts as omitted. " +
				"Those of a dependency go into an object under its alias.",
		},
		{
			name: "options", dynamic: true,
			description: "An object with any of these. `env`: a map, and all that the template function `env` can see. " +
				"`var_files`: a list of HCL or JSON files with values, over which `variables` wins. " +
				"`ignore_unknown_variables`: whether a var file may set what the pack does not declare; by default it may not. " +
				"`now`: an RFC 3339 time, for the template function `now`, which fails without it. " +
				"`base_dir`: the only folder that the pack may read besides its own. " +
				"A relative path starts there, or at the pack's folder if it leads to no file from there.",
		},
	},
	result: tftypes.Map{ElementType: tftypes.String},
	run: func(ctx context.Context, arguments []cty.Value) (cty.Value, error) {
		options, err := packOptions(arguments[2:])
		if err == nil {
			options.Variables, err = merged("variables", arguments[1])
		}
		if err != nil {
			return cty.NilVal, err
		}
		jobs, err := pack.Render(ctx, arguments[0].AsString(), options)
		if err != nil {
			return cty.NilVal, err
		}
		return gocty.ToCtyValue(jobs, cty.Map(cty.String))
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
		case "ignore_unknown_variables":
			err = decodeOption(name, given[name], &options.IgnoreUnknownVariables)
		case "now":
			options.Now, err = decodeNow(given[name])
		default:
			err = fmt.Errorf("there is no option %q; the options are env, var_files, ignore_unknown_variables, now and base_dir", name)
		}
		if err != nil {
			return options, err
		}
	}
	return options, nil
}

func decodeNow(value cty.Value) (*time.Time, error) {
	var text string
	if err := decodeOption("now", value, &text); err != nil {
		return nil, err
	}
	now, err := time.Parse(time.RFC3339, text)
	if err != nil {
		return nil, errors.New(`the option now must be an RFC 3339 time, such as "2027-01-01T00:00:00Z"`)
	}
	return &now, nil
}

func decodeOption[T map[string]string | []string | string | bool](name string, value cty.Value, into *T) error {
	typ, _ := gocty.ImpliedType(*into) // Each of these has one.
	converted, err := convert.Convert(value, typ)
	if err != nil || gocty.FromCtyValue(converted, into) != nil {
		return fmt.Errorf("the option %s must be a %s, without a null in it", name, typ.FriendlyName())
	}
	return nil
}
