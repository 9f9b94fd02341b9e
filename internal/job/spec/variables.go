package spec

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

var variableSchema = &hcl.BodySchema{
	Attributes: []hcl.AttributeSchema{{Name: "type"}, {Name: "default"}, {Name: "description"}},
	Blocks:     []hcl.BlockHeaderSchema{{Type: "validation"}},
}

// A declaration's type is NilType when it has neither a type nor a default.
type declaration struct {
	typ      cty.Type
	fallback cty.Value
	required bool
	where    hcl.Range
}

type assignedVariables struct {
	values map[string]cty.Value
	// file is the only way in which Nomad's parse endpoint takes variables.
	file           string
	texts, secrets []string
	// given are the values, each as a part of the job could have it.
	given    []cty.Value
	complete bool
}

func assignVariables(blocks hcl.Blocks, input Input, spent *budget) (assignedVariables, error) {
	declared := declarations(blocks)
	given, err := givenVariables(input, declared)
	if err != nil {
		return assignedVariables{}, err
	}

	result := assignedVariables{values: map[string]cty.Value{}, complete: !input.MoreVars}
	var file strings.Builder
	for _, name := range slices.Sorted(maps.Keys(declared)) {
		d := declared[name]
		text, isGiven := given[name]
		switch {
		case isGiven && text == nil, !isGiven && input.MoreVars:
			result.values[name], result.complete = cty.DynamicVal, false
		case !isGiven && d.required:
			return assignedVariables{}, ErrorAt(d.where, "variable %q has no default; give it a value in hcl2.vars", name)
		case !isGiven:
			result.values[name] = d.fallback
		default:
			written, converted, err := d.read(*text, spent)
			if err != nil {
				return assignedVariables{}, fmt.Errorf("the value of variable %q %w", name, err)
			}
			result.values[name] = converted
			fmt.Fprintf(&file, "%s = %s\n", name, literal(written))
			result.given = append(result.given, asGiven(written, converted))
			texts := append(stringsIn(written), *text)
			result.texts = append(result.texts, texts...)
			if _, secret := input.SecretVars[name]; secret {
				result.secrets = append(result.secrets, texts...)
			}
		}
	}
	result.file = file.String()
	return result, nil
}

func givenVariables(input Input, declared map[string]declaration) (map[string]*string, error) {
	given := map[string]*string{}
	maps.Copy(given, input.Vars)
	for name, text := range input.SecretVars {
		if _, twice := given[name]; twice {
			return nil, fmt.Errorf("variable %q is in both vars and vars_wo; remove it from one", name)
		}
		given[name] = text
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		// Nomad would ignore it, and a misspelt name would deploy the default.
		if _, ok := declared[name]; !ok {
			return nil, fmt.Errorf("the jobspec does not declare the variable %q (it declares %q); add a variable block, "+
				"or correct the name",
				name, slices.Sorted(maps.Keys(declared)))
		}
	}
	return given, nil
}

// declarations leaves a faulty declaration for Nomad to judge.
func declarations(blocks hcl.Blocks) map[string]declaration {
	declared := map[string]declaration{}
	for _, block := range blocks.OfType("variables") {
		attributes, _ := block.Body.JustAttributes()
		for name, attribute := range attributes {
			value, _ := attribute.Expr.Value(nil)
			declared[name] = declaration{typ: value.Type(), fallback: value, where: attribute.Range}
		}
	}
	for _, block := range blocks.OfType("variable") {
		content, _, _ := block.Body.PartialContent(variableSchema)
		d := declaration{required: true, where: block.DefRange}
		if attribute := content.Attributes["default"]; attribute != nil {
			d.fallback, _ = attribute.Expr.Value(nil)
			d.typ, d.required = d.fallback.Type(), false
		}
		if attribute := content.Attributes["type"]; attribute != nil {
			typ, diagnostics := typeexpr.Type(attribute.Expr)
			d.typ = typ
			if diagnostics.HasErrors() {
				d.typ = cty.DynamicPseudoType
			}
		}
		if !d.required {
			if converted, err := convert.Convert(d.fallback, d.typ); err == nil {
				d.fallback = converted
			}
		}
		declared[block.Labels[0]] = d
	}
	return declared
}

// takesText says whether -var takes the text itself, where it would otherwise parse an expression.
func (d declaration) takesText() bool {
	return d.typ == cty.NilType || d.typ.Equals(cty.String) || d.typ.Equals(cty.Number)
}

// read follows -var. Its errors leave out HCL's details, which quote the value.
func (d declaration) read(text string, spent *budget) (written, converted cty.Value, err error) {
	written = cty.StringVal(text)
	if d.typ == cty.NilType {
		return written, written, nil
	}
	if !d.takesText() {
		written, err = constant(text, spent)
		if err != nil {
			return written, written, fmt.Errorf("%w: its type is %s, so write it as HCL or with jsonencode()", err, d.typ.FriendlyName())
		}
	}
	converted, err = convert.Convert(written, d.typ)
	if err != nil {
		return written, written, fmt.Errorf("does not fit its type, %s; correct the value, or the type in the variable block",
			d.typ.FriendlyName())
	}
	return written, converted, nil
}

func constant(text string, spent *budget) (cty.Value, error) {
	tokens, _ := hclsyntax.LexExpression([]byte(text), "", hcl.InitialPos)
	if checkTokens(tokens) != nil {
		return cty.NilVal, errors.New("is nested too deeply")
	}
	expression, diagnostics := hclsyntax.ParseExpression([]byte(text), "", hcl.InitialPos)
	if !diagnostics.HasErrors() {
		spent.meter(expression)
		if value, diagnostics := spent.evaluate(expression, nil); !diagnostics.HasErrors() && value.IsWhollyKnown() {
			return value, nil
		}
	}
	return cty.NilVal, errors.New("is not a constant expression")
}

// IsMapping is true of an object or a map that has its keys.
func IsMapping(value cty.Value) bool {
	return value.IsKnown() && !value.IsNull() && (value.Type().IsObjectType() || value.Type().IsMapType())
}

func stringsIn(value cty.Value) []string {
	var found []string
	for _, part := range cty.DeepValues(value) {
		if !part.IsNull() && part.Type().Equals(cty.String) {
			found = append(found, part.AsString())
		}
	}
	return found
}

// asGiven takes a number in its one spelling. Of anything else, a conversion may have dropped a part.
func asGiven(written, converted cty.Value) cty.Value {
	if converted.Type().Equals(cty.Number) {
		return converted
	}
	return written
}
