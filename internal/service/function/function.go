// Package function has the provider's functions. They need no cluster, and no configured provider.
package function

import (
	"context"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/function"
	"github.com/zclconf/go-cty/cty"
)

// All is for the provider's list.
func All() []func() function.Function {
	var all []func() function.Function
	for _, f := range []pure{decodeJobspec, overlayJobspec, renderPack} {
		all = append(all, func() function.Function { return f })
	}
	return all
}

// A pure function gives the same result for the same arguments. The CLI calls it only once they are all known.
type pure struct {
	name       string
	definition function.Definition
	// run gets the variadic arguments after the others, one by one.
	run func(ctx context.Context, arguments []cty.Value) (attr.Value, error)
}

func (f pure) Metadata(_ context.Context, _ function.MetadataRequest, resp *function.MetadataResponse) {
	resp.Name = f.name
}

func (f pure) Definition(_ context.Context, _ function.DefinitionRequest, resp *function.DefinitionResponse) {
	resp.Definition = f.definition
}

func (f pure) Run(ctx context.Context, req function.RunRequest, resp *function.RunResponse) {
	var arguments []cty.Value
	fixed := len(f.definition.Parameters)
	for at := range fixed + 1 {
		var argument attr.Value
		resp.Error = req.Arguments.GetArgument(ctx, at, &argument)
		if resp.Error != nil {
			return
		}
		arguments = append(arguments, fromTerraform(argument))
	}
	arguments = append(arguments[:fixed], arguments[fixed].AsValueSlice()...)
	result, err := f.run(ctx, arguments)
	if err != nil {
		resp.Error = function.NewFuncError(strings.TrimSuffix(err.Error(), ".")) // The CLI adds a full stop.
		return
	}
	resp.Result = function.NewResultData(result)
}

// merged joins objects and maps as Terraform's merge does, and leaves out each null in them.
// Their parameters take no null themselves: for a bare one, OpenTofu would skip the call and give an unknown result.
func merged(what string, objects ...cty.Value) (map[string]cty.Value, error) {
	all := map[string]cty.Value{}
	for _, object := range objects {
		if !object.Type().IsObjectType() {
			return nil, fmt.Errorf("%s must be an object or a map, such as { name = value }", what)
		}
		for name, value := range object.AsValueMap() {
			if !value.IsNull() {
				all[name] = value
			}
		}
	}
	return all, nil
}
