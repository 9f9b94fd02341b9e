package spec

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
)

// An Origin is a digest of all that an unknown value is computed from: two with the same origin are equal.
// It is empty for one that may differ each time.
type Origin string

// origins holds what a tree needs to trace its unknown values.
type origins struct {
	basis    Basis
	secrets  []string
	ofLocals map[string]Origin
	// volatile is true if the jobspec calls a function that only Nomad can run, and withheld once a file was not as in the basis.
	volatile, withheld bool
}

// assign gives an unknown value where Load would give an error.
func (o *origins) assign(declared map[string]declaration, input Input, spent *budget) map[string]cty.Value {
	values := map[string]cty.Value{}
	for name, d := range declared {
		values[name] = cty.DynamicVal
		text, given := input.Vars[name]
		_, secret := input.SecretVars[name]
		switch {
		case text != nil:
			if _, converted, err := d.read(*text, spent); err == nil {
				values[name] = converted
			}
		case secret && !given:
			o.secrets = append(o.secrets, name)
		case !given && !input.MoreVars && !d.required:
			values[name] = d.fallback
		}
	}
	return values
}

// pinned is a file function that gives only the results that the basis names.
func (t *tree) pinned(s *site) function.Function {
	return untyped(func(args []cty.Value) (cty.Value, error) {
		texts, err := convert.Convert(cty.TupleVal(args), cty.List(cty.String))
		if err != nil || !texts.IsWhollyKnown() {
			return cty.DynamicVal, err
		}
		result, err := t.files.disk.call(s.function, stringsIn(texts))
		expected, wasCalled := t.basis.Calls[s.written(strings.Join(stringsIn(texts), "\n"))]
		// A call that failed then and fails now is one that try() has caught.
		if err == nil && hashResult(result) == expected || err != nil && !wasCalled && t.basis.Calls != nil {
			return result, err
		}
		t.withheld = true
		return cty.DynamicVal, nil
	})
}

func (t *tree) originOf(expression hcl.Expression, at place) Origin {
	native, ok := expression.(hclsyntax.Expression)
	if !ok && t.volatile {
		return ""
	}
	var calls []*hclsyntax.FunctionCallExpr
	if ok {
		calls = callsIn(native)
	}
	return t.trace(expression.Range(), calls, expression.Variables(), at)
}

func (t *tree) originOfBlock(block *hclsyntax.Block, at place) Origin {
	var references []hcl.Traversal
	_ = hclsyntax.VisitAll(block, func(node hclsyntax.Node) hcl.Diagnostics {
		if attribute, ok := node.(*hclsyntax.Attribute); ok {
			references = append(references, attribute.Expr.Variables()...)
		}
		return nil
	})
	// Attributes are visited in no fixed order.
	slices.SortFunc(references, func(a, b hcl.Traversal) int { return a.SourceRange().Start.Byte - b.SourceRange().Start.Byte })
	return t.trace(block.Range(), callsIn(block), references, at)
}

func (t *tree) trace(where hcl.Range, calls []*hclsyntax.FunctionCallExpr, references []hcl.Traversal, at place) Origin {
	readsFiles := slices.ContainsFunc(calls, isFileCall)
	if anyVolatile(calls) || readsFiles && t.withheld {
		return ""
	}
	parts := []string{t.text[where.Start.Byte:where.End.Byte]}
	if readsFiles {
		parts = append(parts, fmt.Sprint(t.basis.Calls))
	}
	traced := true
	add := func(value cty.Value, origin func() Origin) {
		if !t.budget.pay(value) {
			traced = false
			return
		}
		parts = append(parts, literal(cty.UnknownAsNull(value)))
		if !value.IsWhollyKnown() {
			behind := origin()
			parts, traced = append(parts, string(behind)), traced && behind != ""
		}
	}
	for _, reference := range references {
		if iterator, ok := at.iterators[reference.RootName()]; ok {
			add(iterator, func() Origin { return at.origin })
		}
		for _, name := range t.localsBehind(reference) {
			add(t.local(name), func() Origin { return t.originOfLocal(name) })
		}
		for key, value := range t.vars.Elements() {
			if refersTo(reference, "var", key.AsString()) {
				add(value, func() Origin { return t.originOfVariable(key.AsString()) })
			}
		}
	}
	if !traced {
		return ""
	}
	return Origin(fmt.Sprintf("%.12x", sha256.Sum256(fmt.Appendf(nil, "%q", parts))))
}

// refersTo is also true of a reference to the whole of root.
func refersTo(reference hcl.Traversal, root, name string) bool {
	if reference.RootName() != root {
		return false
	}
	if len(reference) == 1 {
		return true
	}
	step, byName := reference[1].(hcl.TraverseAttr)
	return !byName || step.Name == name
}

func (t *tree) originOfLocal(name string) Origin {
	if _, begun := t.ofLocals[name]; !begun {
		// Empty until done, which ends a cycle.
		t.ofLocals[name] = ""
		t.ofLocals[name] = t.originOf(t.localExpressions[name], place{})
	}
	return t.ofLocals[name]
}

func (t *tree) originOfVariable(name string) Origin {
	if !slices.Contains(t.secrets, name) {
		return ""
	}
	return Origin(name + "@" + t.basis.SecretVersion)
}
