package spec

import (
	"maps"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

// conditionFunctions are Nomad's pure ones, and those that nomad-pack adds.
func (d *Document) conditionFunctions() map[string]function.Function {
	if d.functions == nil {
		d.meter()
		d.functions = functionsFor(nil, &fileCalls{}, d.spent)
		maps.Copy(d.functions, map[string]function.Function{
			"regex": stdlib.RegexFunc, "regexall": stdlib.RegexAllFunc, "regexreplace": d.functions["regex_replace"],
			"setsubtract": stdlib.SetSubtractFunc, "hasindex": stdlib.HasIndexFunc, "int": stdlib.IntFunc,
			"not": stdlib.NotFunc, "and": stdlib.AndFunc, "or": stdlib.OrFunc,
		})
	}
	return d.functions
}

// Holds evaluates a condition of a pack, with the object vars as var. Its error names the function that failed, and no value.
func (d *Document) Holds(condition hcl.Expression, vars cty.Value) (bool, error) {
	ctx := &hcl.EvalContext{Variables: map[string]cty.Value{"var": vars}, Functions: d.conditionFunctions()}
	value, diagnostics := d.spent.evaluate(condition, ctx)
	if err := d.overrunAt(condition); err != nil {
		return false, err
	}
	if diagnostics.HasErrors() {
		return false, ErrorAt(condition.Range(), "%s", reasonOf(diagnostics))
	}
	verdict, err := convert.Convert(value, cty.Bool)
	return err == nil && verdict.RawEquals(cty.True), nil
}

// MistakeIn finds what is wrong with a condition whatever the values are. It sees only the names in vars, so it can quote freely.
func (d *Document) MistakeIn(condition hclsyntax.Expression, vars cty.Value) error {
	functions := maps.Clone(d.conditionFunctions())
	for _, call := range callsIn(condition) {
		if _, exists := functions[call.Name]; !exists {
			return ErrorAt(call.NameRange, "there is no function named %q", call.Name)
		}
	}
	// These two would swallow the mistake.
	functions["can"], functions["try"] = onlyNomadKnows, onlyNomadKnows
	unknowns := map[string]cty.Value{}
	for name := range vars.Type().AttributeTypes() {
		unknowns[name] = cty.DynamicVal
	}
	ctx := &hcl.EvalContext{Variables: map[string]cty.Value{"var": cty.ObjectVal(unknowns)}, Functions: functions}
	_, diagnostics := d.spent.evaluate(condition, ctx)
	return asError(diagnostics)
}
