package spec

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// A Document is any HCL in the native syntax. It is read within a jobspec's limits, and its errors quote no value.
type Document struct {
	// Text has no byte order mark. The ranges in Body are offsets in it.
	Text string
	Body *hclsyntax.Body

	spent *budget
}

// ParseDocument takes the name by which errors call the text.
func ParseDocument(text, name string) (*Document, error) {
	text = strings.TrimPrefix(text, byteOrderMark)
	switch {
	case tooLarge(text):
		return nil, fmt.Errorf("%s is larger than the limit of %d MB or %d lines", name, maxSize>>20, maxLines)
	case !utf8.ValidString(text):
		return nil, fmt.Errorf("%s is not UTF-8 text; save it as UTF-8", name)
	}
	body, err := parseText(text, name, longHeredoc)
	if err != nil {
		return nil, discreet(err, false)
	}
	return &Document{Text: text, Body: body}, nil
}

// Value evaluates one of the document's expressions. With vars, it has those as var.NAME, and Nomad's pure functions.
func (d *Document) Value(expression hcl.Expression, vars map[string]cty.Value) (cty.Value, error) {
	if d.spent == nil {
		d.spent = budgetFor(d.Body)
	}
	var ctx *hcl.EvalContext
	if vars != nil {
		ctx = &hcl.EvalContext{
			Variables: map[string]cty.Value{"var": cty.ObjectVal(vars)}, Functions: functionsFor(nil, &fileCalls{}, d.spent),
		}
	}
	value, diagnostics := d.spent.evaluate(expression, ctx)
	if d.spent.overrun != nil {
		return cty.NilVal, ErrorAt(expression.Range(), "this computes more than the limit of %d values or %d MB", maxValues, maxValueBytes>>20)
	}
	return value, discreet(asError(diagnostics), false)
}

// VarText is a value as hcl2.vars takes it.
func VarText(value cty.Value) string {
	if text, err := convert.Convert(value, cty.String); err == nil {
		return text.AsString()
	}
	return literal(value)
}

// CheckNative fails unless the jobspec is HCL in the native syntax, with one job.
func CheckNative(text string) error {
	if isJSON(strings.TrimPrefix(text, byteOrderMark)) {
		return errors.New("the jobspec is JSON, and only HCL's native syntax can be merged into; write the job in that")
	}
	_, err := Check(Input{Text: text})
	return err
}
