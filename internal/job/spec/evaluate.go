package spec

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

// A scope holds the iterators of the dynamic blocks around an expression.
type scope map[string]cty.Value

// An evaluator computes only what it is asked for, and the locals behind that.
type evaluator struct {
	text      string
	vars      cty.Value
	functions map[string]function.Function
	files     *fileCalls
	budget    *budget

	localExpressions map[string]hcl.Expression
	locals           map[string]cty.Value
	localsOpen       int
	localFailures    map[string]string
	// runtime holds the texts that stand for references such as ${attr.kernel.name}.
	runtime map[string]cty.Value
	// failure is the first fault in a call of a file function.
	failure error
}

func newEvaluator(
	text string, blocks hcl.Blocks, vars map[string]cty.Value, calls []*hclsyntax.FunctionCallExpr, files *fileCalls, spent *budget,
) *evaluator {
	e := &evaluator{
		text: text, vars: cty.ObjectVal(vars), functions: functionsFor(calls, files, spent), files: files, budget: spent,
		localExpressions: map[string]hcl.Expression{}, locals: map[string]cty.Value{}, runtime: map[string]cty.Value{},
		localFailures: map[string]string{},
	}
	for _, block := range blocks.OfType("locals") {
		attributes, _ := block.Body.JustAttributes()
		for name, attribute := range attributes {
			e.localExpressions[name] = attribute.Expr
		}
	}
	return e
}

func (e *evaluator) value(expression hcl.Expression, iterators scope) (cty.Value, hcl.Diagnostics) {
	if e.loopsInJSON(expression) {
		return cty.DynamicVal, nil
	}
	e.keepRuntimeReferences(expression, iterators)
	names := map[string]cty.Value{"var": e.vars}
	locals := map[string]cty.Value{}
	for _, traversal := range expression.Variables() {
		if text, ok := e.runtime[traversal.RootName()]; ok {
			names[traversal.RootName()] = text
		}
		for _, name := range e.localsBehind(traversal) {
			locals[name] = e.local(name)
		}
	}
	names["local"] = cty.ObjectVal(locals)
	maps.Copy(names, iterators)

	value, diagnostics := e.budget.evaluate(expression, &hcl.EvalContext{Variables: names, Functions: e.functions})
	if e.failure == nil {
		e.failure = cmp.Or(e.budget.overrun, e.files.fault(expression.Range(), value, diagnostics))
	}
	return value, diagnostics
}

var loopOrEscape = regexp.MustCompile(`\bfor\b|\\[unrt]`)

// loopsInJSON finds what is left to Nomad: HCL's JSON syntax has no tree that the budget could meter.
func (e *evaluator) loopsInJSON(expression hcl.Expression) bool {
	if _, native := expression.(hclsyntax.Expression); native {
		return false
	}
	source := e.text[expression.Range().Start.Byte:expression.Range().End.Byte]
	return strings.Contains(source, "{") && loopOrEscape.MatchString(source)
}

func (e *evaluator) localsBehind(traversal hcl.Traversal) []string {
	if traversal.RootName() != "local" {
		return nil
	}
	if len(traversal) > 1 {
		if step, ok := traversal[1].(hcl.TraverseAttr); ok {
			if _, defined := e.localExpressions[step.Name]; !defined {
				return nil
			}
			return []string{step.Name}
		}
	}
	return slices.Sorted(maps.Keys(e.localExpressions))
}

func (e *evaluator) local(name string) cty.Value {
	if _, begun := e.locals[name]; !begun && e.localsOpen < maxNesting {
		// Unknown until done, which ends a cycle. Nomad reports it.
		e.locals[name] = cty.DynamicVal
		e.localsOpen++
		if value, diagnostics := e.value(e.localExpressions[name], nil); diagnostics.HasErrors() {
			e.localFailures[name] = reasonOf(diagnostics)
		} else {
			e.locals[name] = value
		}
		e.localsOpen--
	}
	if value, ok := e.locals[name]; ok {
		return value
	}
	return cty.DynamicVal
}

// keepRuntimeReferences does what Nomad's fork of HCL does: an undefined name stays "${name}".
func (e *evaluator) keepRuntimeReferences(expression hcl.Expression, iterators scope) {
	root, ok := expression.(hclsyntax.Expression)
	if !ok {
		return
	}
	undefined := map[int]bool{}
	for _, traversal := range root.Variables() {
		name := traversal.RootName()
		_, isIterator := iterators[name]
		_, done := e.runtime[name]
		if !isIterator && !done && !slices.Contains([]string{"var", "local", "string", "number", "bool", "any"}, name) {
			undefined[traversal.SourceRange().Start.Byte] = true
		}
	}
	_ = hclsyntax.VisitAll(root, func(node hclsyntax.Node) hcl.Diagnostics {
		if reference, ok := node.(*hclsyntax.ScopeTraversalExpr); ok && undefined[reference.SrcRange.Start.Byte] {
			name := fmt.Sprintf("runtime#%d", reference.SrcRange.Start.Byte)
			e.runtime[name] = cty.StringVal("${" + e.text[reference.SrcRange.Start.Byte:reference.SrcRange.End.Byte] + "}")
			reference.Traversal = hcl.Traversal{hcl.TraverseRoot{Name: name, SrcRange: reference.SrcRange}}
		}
		return nil
	})
}

// reachFileCalls evaluates each expression that calls a file function, as often as Nomad will.
func (e *evaluator) reachFileCalls(job *hcl.Block) error {
	for _, name := range slices.Sorted(maps.Keys(e.localExpressions)) {
		if len(e.files.within(e.localExpressions[name].Range())) > 0 {
			e.local(name)
		}
	}
	if body, ok := job.Body.(*hclsyntax.Body); ok {
		e.walk(body, nil)
	}
	return e.failure
}

func (e *evaluator) walk(body *hclsyntax.Body, iterators scope) {
	for _, name := range slices.Sorted(maps.Keys(body.Attributes)) {
		if expression := body.Attributes[name].Expr; len(e.files.within(expression.Range())) > 0 {
			_, _ = e.value(expression, iterators)
		}
	}
	for _, block := range body.Blocks {
		switch {
		case e.failure != nil || len(e.files.within(block.Range())) == 0:
		case block.Type == "dynamic" && len(block.Labels) == 1 && block.Body.Attributes["for_each"] != nil:
			e.expand(block, iterators)
		default:
			e.walk(block.Body, iterators)
		}
	}
}

func (e *evaluator) expand(block *hclsyntax.Block, iterators scope) {
	forEach := block.Body.Attributes["for_each"].Expr
	collection, diagnostics := e.value(forEach, iterators)
	switch {
	case e.failure != nil:
		return
	case diagnostics.HasErrors():
		e.failure = ErrorAt(forEach.Range(), "for_each cannot be evaluated: %s", strings.ToLower(diagnostics[0].Summary))
		return
	case collection.IsKnown() && (collection.IsNull() || !collection.CanIterateElements()):
		return
	case !collection.IsKnown(), !collection.Length().IsKnown():
		e.failure = ErrorAt(forEach.Range(), undetermined)
		return
	}

	repeated := &hclsyntax.Body{Attributes: maps.Clone(block.Body.Attributes), Blocks: block.Body.Blocks}
	delete(repeated.Attributes, "for_each")
	for key, element := range collection.Elements() {
		inner := scope{}
		maps.Copy(inner, iterators)
		inner[iteratorOf(block)] = cty.ObjectVal(map[string]cty.Value{"key": key, "value": element})
		e.walk(repeated, inner)
		if e.failure != nil {
			return
		}
	}
}
