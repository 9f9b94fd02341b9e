package spec

import (
	"cmp"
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

// A Mistake in a variable or a local makes Nomad refuse the jobspec, even if the job does not use that. Its text has no value.
type Mistake struct {
	Line int
	Text string
}

var validationSchema = &hcl.BodySchema{
	Attributes: []hcl.AttributeSchema{{Name: "condition", Required: true}, {Name: "error_message", Required: true}},
}

// reasonOf gives the kind of an evaluation's first error, and the function at fault. The details may quote a value.
func reasonOf(diagnostics hcl.Diagnostics) string {
	if !diagnostics.HasErrors() {
		return ""
	}
	reason := strings.ToLower(diagnostics[0].Summary)
	if call, isOfCall := hcl.DiagnosticExtra[interface{ CalledFunctionName() string }](diagnostics[0]); isOfCall {
		name, _, _ := strings.Cut(call.CalledFunctionName(), "#")
		reason += ": " + name + "()"
	}
	return reason
}

func (t *tree) note(where hcl.Range, format string, args ...any) {
	t.mistakes = append(t.mistakes, Mistake{where.Start.Line, fmt.Sprintf(format, args...)})
}

// check gives the errors of Load, but for a variable without a value, which is one more mistake.
func (t *tree) check(file hcl.Body, input Input) error {
	blocks, _, err := topLevel(file)
	if err != nil {
		return err
	}
	input.MoreVars = true
	if _, err := assignVariables(blocks, input, t.budget); err != nil {
		return cmp.Or(t.budget.overrun, err)
	}
	t.checkDeclarations(blocks)
	return nil
}

func (t *tree) checkDeclarations(blocks hcl.Blocks) {
	declared := map[string]bool{}
	declare := func(name string, where hcl.Range) {
		if declared[name] {
			t.note(where, "var.%s is declared more than once.", name)
		}
		declared[name] = true
	}
	for _, block := range blocks.OfType("variable") {
		declare(block.Labels[0], block.DefRange)
		t.checkVariable(block)
	}
	for _, block := range blocks.OfType("variables") {
		attributes, _ := block.Body.JustAttributes()
		for _, name := range slices.Sorted(maps.Keys(attributes)) {
			declare(name, attributes[name].NameRange)
			t.checkDefault(name, attributes[name], cty.DynamicPseudoType)
		}
	}
	t.checkLocals()
}

func (t *tree) checkVariable(block *hcl.Block) {
	name := block.Labels[0]
	content := t.contentOf(block, variableSchema, name)
	typ := cty.DynamicPseudoType
	if attribute := content.Attributes["type"]; attribute != nil {
		var diagnostics hcl.Diagnostics
		typ, diagnostics = typeexpr.Type(attribute.Expr)
		if diagnostics.HasErrors() {
			t.note(attribute.NameRange, "the type of var.%s is not one of Nomad's, which have neither optional() nor any.", name)
			return
		}
	}
	if attribute := content.Attributes["default"]; attribute != nil {
		t.checkDefault(name, attribute, typ)
	} else if !t.vars.GetAttr(name).IsKnown() {
		t.note(block.DefRange, "var.%s has no default, and was given no value.", name)
	}
	for _, validation := range content.Blocks {
		if condition := t.contentOf(validation, validationSchema, name).Attributes["condition"]; condition != nil {
			t.checkCondition(name, condition)
		}
	}
}

func (t *tree) contentOf(block *hcl.Block, schema *hcl.BodySchema, variable string) *hcl.BodyContent {
	content, diagnostics := block.Body.Content(schema)
	for _, diagnostic := range diagnostics {
		// These quote only the names of arguments and blocks.
		t.note(*diagnostic.Subject, "in var.%s: %s", variable, diagnostic.Detail)
	}
	return content
}

func (t *tree) checkDefault(name string, fallback *hcl.Attribute, typ cty.Type) {
	value, diagnostics := t.budget.evaluate(fallback.Expr, nil)
	if diagnostics.HasErrors() {
		t.note(fallback.NameRange, "the default of var.%s has an error: %s.", name, reasonOf(diagnostics))
	} else if _, err := convert.Convert(value, typ); err != nil {
		t.note(fallback.NameRange, "the default of var.%s does not fit its type.", name)
	}
}

func (t *tree) checkCondition(name string, condition *hcl.Attribute) {
	if _, native := condition.Expr.(hclsyntax.Expression); !native {
		// The budget cannot meter it.
		return
	}
	own := cty.ObjectVal(map[string]cty.Value{name: t.vars.GetAttr(name)})
	holds, diagnostics := t.budget.evaluate(condition.Expr, &hcl.EvalContext{Variables: map[string]cty.Value{"var": own}, Functions: t.functions})
	if diagnostics.HasErrors() {
		t.note(condition.NameRange, "the validation of var.%s has an error: %s.", name, reasonOf(diagnostics))
	} else if holds.RawEquals(cty.False) {
		t.note(condition.NameRange, "the value of var.%s fails this validation.", name)
	}
}

func (t *tree) checkLocals() {
	names := slices.Sorted(maps.Keys(t.localExpressions))
	for _, name := range names {
		t.local(name)
	}
	for _, name := range names {
		expression := t.localExpressions[name]
		_, native := expression.(hclsyntax.Expression)
		unexplained := native && len(t.localFailures) == 0 && !t.local(name).IsWhollyKnown() && len(t.needsOfLocal(name)) == 0
		switch {
		case t.localFailures[name] != "":
			t.note(expression.Range(), "local.%s has an error: %s.", name, t.localFailures[name])
		case unexplained:
			t.note(expression.Range(), "local.%s depends on a local that refers to itself.", name)
		}
	}
}
