package spec

import (
	"errors"
	"maps"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// VarsFromFile turns a var file into the texts that -var would take for this jobspec. It drops those that are not declared.
func VarsFromFile(text, varFile string) (map[string]string, error) {
	declared, err := declaredIn(text)
	if err != nil {
		return nil, err
	}
	vars, err := readVarFile(declared, varFile)
	maps.DeleteFunc(vars, func(name, _ string) bool {
		_, ok := declared[name]
		return !ok
	})
	return vars, err
}

// LoadWithVarFile is Load for variables in a file.
func LoadWithVarFile(text, varFile string) (*Spec, error) {
	declared, _ := declaredIn(text) // Load reports that.
	vars, err := readVarFile(declared, varFile)
	if err != nil {
		// HCL's own message may quote a value.
		return nil, errors.New(`the variables are not in the form of a var file; write lines such as replicas = 3 and image = "web:1", ` +
			`without references or functions`)
	}
	input := Input{Text: text, Vars: map[string]*string{}}
	for name, value := range vars {
		input.Vars[name] = &value
	}
	return Load(input)
}

func readVarFile(declared map[string]declaration, varFile string) (map[string]string, error) {
	file, err := parse(varFile)
	if err != nil {
		return nil, err
	}
	if native, ok := file.(*hclsyntax.Body); ok {
		new(budget).meter(native)
	}
	attributes, diagnostics := file.JustAttributes()
	vars := map[string]string{}
	for name, attribute := range attributes {
		value, more := attribute.Expr.Value(nil)
		diagnostics = diagnostics.Extend(more)
		if more.HasErrors() || value.IsNull() {
			continue
		}
		if text, err := convert.Convert(value, cty.String); err == nil && declared[name].takesText() {
			vars[name] = text.AsString()
		} else {
			vars[name] = literal(value)
		}
	}
	return vars, asError(diagnostics)
}

// SameValue reports whether two texts give a variable of the jobspec the same value, as two layouts of one list do.
func SameValue(text, name, a, b string) bool {
	if a == b {
		return true
	}
	declared, _ := declaredIn(text)
	first, _, errA := declared[name].read(a, &budget{})
	second, _, errB := declared[name].read(b, &budget{})
	return errA == nil && errB == nil && first.RawEquals(second)
}

func declaredIn(text string) (map[string]declaration, error) {
	body, err := parse(strings.TrimPrefix(text, byteOrderMark))
	if err != nil {
		return nil, err
	}
	if native, ok := body.(*hclsyntax.Body); ok {
		new(budget).meter(native)
	}
	content, _, _ := body.PartialContent(fileSchema)
	return declarations(content.Blocks), nil
}
