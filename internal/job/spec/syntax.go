package spec

import (
	"errors"
	"reflect"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"
)

func isJSONObject(text string) bool { return strings.HasPrefix(strings.TrimSpace(text), "{") }

// parse takes both of HCL's syntaxes, as Nomad does.
func parse(text string) (hcl.Body, error) {
	if !isJSONObject(text) {
		return parseNative(text)
	}
	_, head, err := unwrapJSON(text)
	if err != nil {
		return nil, err
	}
	if head.isOfAPIForm(text) {
		return nil, errors.New("the jobspec is JSON in the API's form; set json = true")
	}
	file, diagnostics := hcljson.Parse([]byte(text), "")
	return file.Body, asError(diagnostics)
}

// parseNative gives a tree of the caller's own. An evaluation rewrites parts of it.
func parseNative(text string) (*hclsyntax.Body, error) {
	shared, err := sharedTree(text)
	if err != nil {
		return nil, err
	}
	body, _ := reflect.TypeAssert[*hclsyntax.Body](copies{}.of(reflect.ValueOf(shared)))
	return body, nil
}

// parseText spares a usual text the second lexing, which takes a third of the time. A jobspec has no name.
func parseText(text, name string) (_ *hclsyntax.Body, tokenCount int, _ error) {
	if isHarmless(text) {
		file, diagnostics := hclsyntax.ParseConfig([]byte(text), name, hcl.InitialPos)
		if body, _ := file.Body.(*hclsyntax.Body); !diagnostics.HasErrors() {
			if size := sizeOf(body); size.isShallow() {
				return body, size.nodes * tokensPerNode, nil
			}
		}
	}
	return parseGuarded(text, name, longHeredoc)
}

// tokensPerNode is about what a usual jobspec has.
const tokensPerNode = 2

// parseGuarded checks the limits first, and keeps from HCL's parser each stretch of a heredoc that has at least this many lines.
func parseGuarded(text, name string, longStretch int) (_ *hclsyntax.Body, tokenCount int, _ error) {
	// The parser reports the lexer's errors again.
	tokens, _ := hclsyntax.LexConfig([]byte(text), name, hcl.InitialPos)
	if err := checkTokens(tokens); err != nil {
		return nil, 0, err
	}
	stretches := stretchesIn(tokens, longStretch)
	file, diagnostics := hclsyntax.ParseConfig(withPlaceholders(text, stretches), name, hcl.InitialPos)
	if diagnostics.HasErrors() {
		return nil, 0, asError(diagnostics)
	}
	body, _ := file.Body.(*hclsyntax.Body)
	fillPlaceholders(body, stretches)
	return body, len(tokens), nil
}

// copies maps each node of a syntax tree to its copy, since a splat refers to its item twice. HCL has no way to copy a tree.
type copies map[hclsyntax.Node]reflect.Value

func (c copies) of(value reflect.Value) reflect.Value {
	switch value.Kind() {
	case reflect.Interface:
		if !value.IsNil() {
			return c.of(value.Elem())
		}
	case reflect.Pointer:
		if node, isNode := reflect.TypeAssert[hclsyntax.Node](value); isNode && !value.IsNil() {
			return c.ofNode(node)
		}
	case reflect.Slice:
		if value.Len() > 0 {
			return c.ofSlice(value)
		}
	case reflect.Map:
		copied := reflect.MakeMapWithSize(value.Type(), value.Len())
		for key, element := range value.Seq2() {
			copied.SetMapIndex(key, c.of(element))
		}
		return copied
	case reflect.Struct:
		// No other struct that is not a node holds one.
		if value.Type() == reflect.TypeFor[hclsyntax.ObjectConsItem]() {
			return c.ofStruct(value).Elem()
		}
	}
	return value
}

func (c copies) ofNode(node hclsyntax.Node) reflect.Value {
	if _, copied := c[node]; !copied {
		c[node] = c.ofStruct(reflect.ValueOf(node).Elem())
	}
	return c[node]
}

func (c copies) ofSlice(slice reflect.Value) reflect.Value {
	copied := reflect.MakeSlice(slice.Type(), slice.Len(), slice.Len())
	for i := range slice.Len() {
		copied.Index(i).Set(c.of(slice.Index(i)))
	}
	return copied
}

// ofStruct gives a pointer to the copy.
func (c copies) ofStruct(original reflect.Value) reflect.Value {
	copied := reflect.New(original.Type())
	copied.Elem().Set(original)
	for i := range original.NumField() {
		if field := copied.Elem().Field(i); field.CanSet() {
			field.Set(c.of(field))
		}
	}
	return copied
}
