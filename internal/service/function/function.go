// Package function has the provider's functions. They need no cluster, and no configured provider.
//
// They work on cty's values, which the protocol carries. The framework would convert each result twice more.
package function

import (
	"context"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/msgpack"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/spec"
)

var all = map[string]pure{"decode_jobspec": decodeJobspec, "overlay_jobspec": overlayJobspec, "render_pack": renderPack}

// A pure function gives the same result for the same arguments. The CLI calls it only once they are all known.
type pure struct {
	summary, description string
	// The last of the parameters is variadic.
	parameters []parameter
	result     tftypes.Type
	// run gets the variadic arguments after the others, one by one.
	run func(ctx context.Context, arguments []cty.Value) (cty.Value, error)
}

// A parameter takes a string, unless it is dynamic.
type parameter struct {
	name, description string
	dynamic, nullable bool
}

func (p parameter) types() (tftypes.Type, cty.Type) {
	if p.dynamic {
		return tftypes.DynamicPseudoType, cty.DynamicPseudoType
	}
	return tftypes.String, cty.String
}

// Definitions are for the provider's schema.
func Definitions() map[string]*tfprotov6.Function {
	definitions := map[string]*tfprotov6.Function{}
	for name, f := range all {
		var parameters []*tfprotov6.FunctionParameter
		for _, p := range f.parameters {
			typ, _ := p.types()
			parameters = append(parameters, &tfprotov6.FunctionParameter{
				Name: p.name, Type: typ, AllowNullValue: p.nullable, Description: p.description, DescriptionKind: tfprotov6.StringKindMarkdown,
			})
		}
		last := len(parameters) - 1
		definitions[name] = &tfprotov6.Function{
			Summary: f.summary, Description: f.description, DescriptionKind: tfprotov6.StringKindMarkdown,
			Parameters: parameters[:last], VariadicParameter: parameters[last], Return: &tfprotov6.FunctionReturn{Type: f.result},
		}
	}
	return definitions
}

// Call answers the CLI.
func Call(ctx context.Context, req *tfprotov6.CallFunctionRequest) *tfprotov6.CallFunctionResponse {
	result, err := call(ctx, req)
	if err != nil {
		// The CLI adds a full stop.
		return &tfprotov6.CallFunctionResponse{Error: &tfprotov6.FunctionError{Text: strings.TrimSuffix(err.Error(), ".")}}
	}
	return &tfprotov6.CallFunctionResponse{Result: &tfprotov6.DynamicValue{MsgPack: result}}
}

func call(ctx context.Context, req *tfprotov6.CallFunctionRequest) ([]byte, error) {
	f, exists := all[req.Name]
	if !exists || len(req.Arguments) < len(f.parameters)-1 {
		return nil, fmt.Errorf("the provider has no function %s with %d arguments", req.Name, len(req.Arguments))
	}
	arguments := make([]cty.Value, len(req.Arguments))
	for i, argument := range req.Arguments {
		var err error
		arguments[i], err = f.parameters[min(i, len(f.parameters)-1)].decode(argument)
		if err != nil {
			return nil, err
		}
	}
	result, err := f.run(ctx, arguments)
	switch {
	case err != nil:
		return nil, err
	case f.result.Is(tftypes.DynamicPseudoType):
		return encodeDynamic(result), nil
	}
	return msgpack.Marshal(result, result.Type())
}

func (p parameter) decode(argument *tfprotov6.DynamicValue) (cty.Value, error) {
	_, typ := p.types()
	// OpenTofu sends a null as no data at all.
	value, err := cty.NullVal(typ), error(nil)
	if argument != nil && len(argument.MsgPack) > 0 {
		value, err = msgpack.Unmarshal(argument.MsgPack, typ)
	}
	switch {
	case err != nil || !value.IsWhollyKnown():
		return value, fmt.Errorf("the argument %s cannot be read, which is a bug in the provider; please report it", p.name)
	case value.IsNull() && !p.nullable:
		return value, fmt.Errorf("the argument %s must not be null", p.name)
	}
	return value, nil
}

// merged joins objects and maps as Terraform's merge does, and leaves out each null in them.
// Their parameters take no null themselves: for a bare one, OpenTofu would skip the call and give an unknown result.
func merged(what string, objects ...cty.Value) (map[string]cty.Value, error) {
	joined := map[string]cty.Value{}
	for _, object := range objects {
		if !spec.IsMapping(object) {
			return nil, fmt.Errorf("%s must be an object or a map, such as { name = value }", what)
		}
		for name, value := range object.AsValueMap() {
			if !value.IsNull() {
				joined[name] = value
			}
		}
	}
	return joined, nil
}
