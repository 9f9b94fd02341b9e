package spec

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

const advice = "; compute less in the jobspec, and pass the result in hcl2.vars"

// Guarded is for what no budget foresees, such as one call that takes quadratic time. The work cannot be ended, only left.
// It gives the context's cause if that ends first, and panicked for a panic.
func Guarded(ctx context.Context, panicked error, work func() error) error {
	done := make(chan error, 1)
	go func() {
		defer func() {
			// No caller could recover from a panic in this goroutine. Its value may quote a secret.
			if recover() != nil {
				done <- panicked
			}
		}()
		done <- work()
	}()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func within(limit time.Duration, work func() error) error {
	tooSlow := fmt.Errorf("evaluating the jobspec takes longer than the limit of %s%s", limit, advice)
	ctx, cancel := context.WithTimeoutCause(context.Background(), limit, tooSlow)
	defer cancel()
	return Guarded(ctx, errPanicked, work)
}

var errPanicked = errors.New("an expression in the jobspec could not be evaluated, which is a bug in the provider; " +
	"please report it, and until then pass that expression's result in hcl2.vars")

// A budget bounds the local evaluation of one jobspec, where a few lines can ask for endless time or memory.
// Each value is paid for whenever it is handed on. Once the budget is spent all results are unknown, which ends every loop.
type budget struct {
	values, bytes float64
	// overrun is kept apart from HCL's errors, because try() must not swallow it.
	overrun error
}

// budgetFor meters the body, if its syntax has a tree.
func budgetFor(body hcl.Body) *budget {
	b := &budget{}
	if native, ok := body.(*hclsyntax.Body); ok {
		b.meter(native)
	}
	return b
}

// spend reports whether there was enough.
func (b *budget) spend(values, bytes float64) bool {
	b.values, b.bytes = b.values+values, b.bytes+bytes
	switch {
	case b.overrun != nil:
	case b.values > maxValues:
		b.overrun = fmt.Errorf("the jobspec's loops, locals and functions go through more than the limit of %d values%s", maxValues, advice)
	case b.bytes > maxValueBytes:
		b.overrun = fmt.Errorf("the jobspec's loops, locals and functions go through more than the limit of %d MB of text%s",
			maxValueBytes>>20, advice)
	}
	return b.overrun == nil
}

// pay stops as soon as the budget is spent: a value that shares its parts can be far larger than memory.
func (b *budget) pay(value cty.Value) bool {
	switch {
	case !value.IsKnown() || value.IsNull():
		return b.spend(1, 0)
	case value.Type() == cty.String:
		return b.spend(1, float64(len(value.AsString())))
	case value.Type() == cty.Number:
		// Writing out a number takes time that grows faster than its digits.
		digits := float64(value.AsBigFloat().MantExp(nil)) / 3
		return b.spend(1, digits*digits/100)
	case value.CanIterateElements():
		for _, element := range value.Elements() {
			if !b.pay(element) {
				return false
			}
		}
	}
	return b.spend(1, 0)
}

func (b *budget) evaluate(expression hcl.Expression, ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	if b.overrun != nil {
		return cty.DynamicVal, nil
	}
	value, diagnostics := expression.Value(ctx)
	// In a loop, errors pile up as values do.
	if !b.spend(float64(len(diagnostics)), 0) || !b.pay(value) {
		return cty.DynamicVal, nil
	}
	return value, diagnostics
}

// metered stands in the syntax tree as brackets would.
type metered struct {
	*hclsyntax.ParenthesesExpr
	budget *budget
}

func (m metered) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	return m.budget.evaluate(m.Expression, ctx)
}

// UnwrapExpression lets a type such as list(string) be read as it was written.
func (m metered) UnwrapExpression() hcl.Expression { return m.Expression }

// meter makes every operand under root pay.
func (b *budget) meter(root hclsyntax.Node) {
	var all []*hclsyntax.Expression
	_ = hclsyntax.VisitAll(root, func(node hclsyntax.Node) hcl.Diagnostics {
		all = append(all, operands(node)...)
		return nil
	})
	for _, operand := range all {
		if *operand != nil {
			*operand = metered{&hclsyntax.ParenthesesExpr{Expression: *operand, SrcRange: (*operand).Range()}, b}
		}
	}
}

// operands are where a value is repeated, joined or walked. A look-up in a large table costs only its result.
func operands(node hclsyntax.Node) (found []*hclsyntax.Expression) {
	var listed []hclsyntax.Expression
	switch n := node.(type) {
	case *hclsyntax.ForExpr:
		found = append(found, &n.CollExpr, &n.KeyExpr, &n.ValExpr, &n.CondExpr)
	case *hclsyntax.SplatExpr:
		found = append(found, &n.Source)
	case *hclsyntax.BinaryOpExpr:
		found = append(found, &n.LHS, &n.RHS)
	case *hclsyntax.ConditionalExpr:
		found = append(found, &n.TrueResult, &n.FalseResult)
	case *hclsyntax.ObjectConsExpr:
		for i := range n.Items {
			found = append(found, &n.Items[i].ValueExpr)
		}
	case *hclsyntax.FunctionCallExpr:
		listed = n.Args
	case *hclsyntax.TupleConsExpr:
		listed = n.Exprs
	case *hclsyntax.TemplateExpr:
		listed = n.Parts
	}
	for i, expression := range listed {
		// The size of the jobspec bounds its own text.
		if literal, ok := expression.(*hclsyntax.LiteralValueExpr); !ok || literal.Val.Type() != cty.String {
			found = append(found, &listed[i])
		}
	}
	return found
}
