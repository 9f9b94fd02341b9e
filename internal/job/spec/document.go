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
	"github.com/zclconf/go-cty/cty/function"
	ctyjson "github.com/zclconf/go-cty/cty/json"
)

// A Document is any HCL in the native syntax. It is read within a jobspec's limits.
type Document struct {
	// Text has no byte order mark. The ranges in Body are offsets in it.
	Text string
	Body *hclsyntax.Body

	// public means that errors may quote the text.
	public    bool
	spent     *budget
	functions map[string]function.Function
}

// ParseDocument takes the name by which errors call the text. They quote no value.
func ParseDocument(text, name string) (*Document, error) { return parseDocument(text, name, false) }

// ParsePublicDocument is for a text that holds none of the user's values.
func ParsePublicDocument(text, name string) (*Document, error) {
	return parseDocument(text, name, true)
}

// loneCR ends no line for HCL, so a comment would go on to the end of the file.
var loneCR = strings.NewReplacer("\r\n", "\r\n", "\r", "\n")

func parseDocument(text, name string, public bool) (*Document, error) {
	text = loneCR.Replace(strings.TrimPrefix(text, byteOrderMark))
	if tooLarge(text) {
		return nil, fmt.Errorf("%s is larger than the limit of %d MB or %d lines", name, maxSize>>20, maxLines)
	}
	if err := checkEncoding(text, name); err != nil {
		return nil, err
	}
	body, _, err := parseText(text, name)
	if err != nil {
		return nil, discreet(err, public)
	}
	return &Document{Text: text, Body: body, public: public}, nil
}

// checkEncoding looks for NUL too, since UTF-16 without a byte order mark can be valid UTF-8.
func checkEncoding(text, name string) error {
	if !utf8.ValidString(text) || strings.Contains(text, "\x00") {
		return fmt.Errorf("%s is not UTF-8 text, but in an encoding such as UTF-16 or Windows-1252; save it as UTF-8", name)
	}
	return nil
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
	return typ, defaults, cmp.Or(d.overrunAt(expression), discreet(asError(diagnostics), d.public))
}

func (d *Document) overrunAt(expression hcl.Expression) error {
	if d.spent.overrun == nil {
		return nil
	}
	return ErrorAt(expression.Range(), "this computes more than the limit of %d values or %d MB", maxValues, maxValueBytes>>20)
}

// Value evaluates one of the document's expressions, without variables and functions.
func (d *Document) Value(expression hcl.Expression) (cty.Value, error) {
	d.meter()
	value, diagnostics := d.spent.evaluate(expression, nil)
	for _, diagnostic := range diagnostics {
		if call, isCall := diagnostic.Expression.(*hclsyntax.FunctionCallExpr); isCall && d.public {
			return value, ErrorAt(call.NameRange, "%s() cannot be called here; write out its result", call.Name)
		}
	}
	return value, cmp.Or(d.overrunAt(expression), discreet(asError(diagnostics), d.public))
}

// ObjectInJSON gives the members of one. Its strings are plain text.
func ObjectInJSON(text, name string) (map[string]cty.Value, error) {
	if err := checkEncoding(text, name); err != nil {
		return nil, err
	}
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

// ParseNativeJobspec fails unless the jobspec is HCL in the native syntax, with one job. The tree is shared: evaluate nothing in it.
func ParseNativeJobspec(text string) (*Document, error) {
	text = strings.TrimPrefix(text, byteOrderMark)
	if isJSON(text) {
		return nil, errors.New("the jobspec is JSON, and only HCL's native syntax can be merged into; write the job in that")
	}
	if err := checkText(text); err != nil {
		return nil, err
	}
	body, err := sharedTree(text)
	if err == nil {
		_, _, err = topLevel(body)
	}
	return &Document{Text: text, Body: body}, discreet(err, false)
}
