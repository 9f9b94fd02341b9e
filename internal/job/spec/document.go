package spec

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	ctyjson "github.com/zclconf/go-cty/cty/json"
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
	body, _, err := parseText(text, name, longHeredoc)
	if err != nil {
		return nil, discreet(err, false)
	}
	return &Document{Text: text, Body: body}, nil
}

func (d *Document) meter() {
	if d.spent == nil {
		d.spent = budgetFor(d.Body)
	}
}

// Type reads an expression such as list(string), with the defaults of its optional attributes.
func (d *Document) Type(expression hcl.Expression) (cty.Type, *typeexpr.Defaults, error) {
	d.meter()
	typ, defaults, diagnostics := typeexpr.TypeConstraintWithDefaults(expression)
	return typ, defaults, cmp.Or(d.overrunAt(expression), discreet(asError(diagnostics), false))
}

func (d *Document) overrunAt(expression hcl.Expression) error {
	if d.spent.overrun == nil {
		return nil
	}
	return ErrorAt(expression.Range(), "this computes more than the limit of %d values or %d MB", maxValues, maxValueBytes>>20)
}

// Value evaluates one of the document's expressions. With vars, it has those as var.NAME, and Nomad's pure functions.
func (d *Document) Value(expression hcl.Expression, vars map[string]cty.Value) (cty.Value, error) {
	d.meter()
	var ctx *hcl.EvalContext
	if vars != nil {
		ctx = &hcl.EvalContext{
			Variables: map[string]cty.Value{"var": cty.ObjectVal(vars)}, Functions: functionsFor(nil, &fileCalls{}, d.spent),
		}
	}
	value, diagnostics := d.spent.evaluate(expression, ctx)
	return value, cmp.Or(d.overrunAt(expression), discreet(asError(diagnostics), false))
}

// ObjectInJSON gives the members of one. Its strings are plain text.
func ObjectInJSON(text, name string) (map[string]cty.Value, error) {
	var object ctyjson.SimpleJSONValue
	// The parser's own error may quote a value.
	if checkJSONNesting(text) != nil || json.Unmarshal([]byte(text), &object) != nil || !object.Type().IsObjectType() {
		return nil, fmt.Errorf("%s must hold one JSON object; check its syntax", name)
	}
	return object.AsValueMap(), nil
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
