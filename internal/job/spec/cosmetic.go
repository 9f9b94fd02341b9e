package spec

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// SameButForLayout reports whether two jobspecs differ in comments and white space at most.
func SameButForLayout(a, b string) bool {
	if a == b {
		return true
	}
	a, b = strings.TrimPrefix(a, byteOrderMark), strings.TrimPrefix(b, byteOrderMark)
	if tooLarge(a) || tooLarge(b) {
		return false
	}
	if isJSONObject(a) || isJSONObject(b) {
		return json.Valid([]byte(a)) && json.Valid([]byte(b)) && reflect.DeepEqual(jsonTokens(a), jsonTokens(b))
	}
	first, err := outline(a)
	if err != nil {
		return false
	}
	second, err := outline(b)
	return err == nil && first == second
}

// jsonTokens keeps the order of keys, which in HCL's JSON syntax is the order of blocks.
func jsonTokens(text string) []json.Token {
	var tokens []json.Token
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
		tokens = append(tokens, token)
	}
	return tokens
}

// outline writes down the syntax tree without its positions.
func outline(text string) (string, error) {
	body, err := sharedTree(text)
	if err != nil {
		return "", err
	}
	o := &outliner{text: text}
	o.body(body)
	return o.out.String(), nil
}

type outliner struct {
	text string
	out  strings.Builder
}

func (o *outliner) body(body *hclsyntax.Body) {
	for _, name := range slices.Sorted(maps.Keys(body.Attributes)) {
		fmt.Fprintf(&o.out, "%q=", name)
		_ = hclsyntax.Walk(body.Attributes[name].Expr, o)
	}
	for _, block := range body.Blocks {
		fmt.Fprintf(&o.out, "%q%q{", block.Type, block.Labels)
		o.body(block.Body)
		o.out.WriteByte('}')
	}
}

func (o *outliner) Enter(node hclsyntax.Node) hcl.Diagnostics {
	fmt.Fprintf(&o.out, "(%T ", node)
	switch n := node.(type) {
	case *hclsyntax.LiteralValueExpr:
		o.out.WriteString(n.Val.GoString())
	case *hclsyntax.ScopeTraversalExpr:
		fmt.Fprintf(&o.out, "%q", o.reference(n))
	case *hclsyntax.RelativeTraversalExpr:
		fmt.Fprintf(&o.out, "%q", o.source(n.Traversal.SourceRange()))
	case *hclsyntax.FunctionCallExpr:
		fmt.Fprint(&o.out, n.Name, n.ExpandFinal)
	case *hclsyntax.BinaryOpExpr:
		fmt.Fprintf(&o.out, "%p", n.Op)
	case *hclsyntax.UnaryOpExpr:
		fmt.Fprintf(&o.out, "%p", n.Op)
	case *hclsyntax.ForExpr:
		fmt.Fprintf(&o.out, "%q %q %t %t %t", n.KeyVar, n.ValVar, n.Group, n.KeyExpr == nil, n.CondExpr == nil)
	case *hclsyntax.ObjectConsKeyExpr:
		fmt.Fprint(&o.out, hcl.ExprAsKeyword(n.Wrapped), n.ForceNonLiteral)
	case *hclsyntax.TemplateExpr, *hclsyntax.TemplateWrapExpr, *hclsyntax.TemplateJoinExpr, *hclsyntax.TupleConsExpr,
		*hclsyntax.ObjectConsExpr, *hclsyntax.ConditionalExpr, *hclsyntax.IndexExpr, *hclsyntax.ParenthesesExpr,
		*hclsyntax.SplatExpr, *hclsyntax.AnonSymbolExpr, hclsyntax.ChildScope:
		// Their children say it all.
	default:
		fmt.Fprintf(&o.out, "%q", o.source(node.Range()))
	}
	return nil
}

func (o *outliner) Exit(hclsyntax.Node) hcl.Diagnostics {
	o.out.WriteByte(')')
	return nil
}

func (o *outliner) source(where hcl.Range) string { return o.text[where.Start.Byte:where.End.Byte] }

// reference keeps the spaces of "${ attr.x }", because Nomad copies them into the job.
func (o *outliner) reference(n *hclsyntax.ScopeTraversalExpr) string {
	from, to := n.SrcRange.Start.Byte, n.SrcRange.End.Byte
	before := strings.TrimRight(o.text[:from], " ")
	if root := n.Traversal.RootName(); root != "var" && root != "local" && strings.HasSuffix(before, "${") {
		from, to = len(before), len(o.text)-len(strings.TrimLeft(o.text[to:], " "))
	}
	return o.text[from:to]
}
