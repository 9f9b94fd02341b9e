package jobspec

import (
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// VarsFromFile turns a var file into the texts that -var would take for this jobspec.
func VarsFromFile(jobspec, varFile string) (map[string]string, error) {
	declared, err := declaredIn(jobspec)
	if err != nil {
		return nil, err
	}
	file, err := parse(varFile)
	if err != nil {
		return nil, err
	}
	attributes, diagnostics := file.JustAttributes()
	vars := map[string]string{}
	for name, attribute := range attributes {
		value, more := attribute.Expr.Value(nil)
		diagnostics = diagnostics.Extend(more)
		d, ok := declared[name]
		if !ok || more.HasErrors() || value.IsNull() {
			continue
		}
		if text, err := convert.Convert(value, cty.String); err == nil && d.takesText() {
			vars[name] = text.AsString()
		} else {
			vars[name] = literal(value)
		}
	}
	return vars, asError(diagnostics)
}

// SameValue reports whether two texts give a variable of the jobspec the same value, as two layouts of one list do.
func SameValue(jobspec, name, a, b string) bool {
	if a == b {
		return true
	}
	declared, _ := declaredIn(jobspec)
	first, _, errA := declared[name].read(a, &budget{})
	second, _, errB := declared[name].read(b, &budget{})
	return errA == nil && errB == nil && first.RawEquals(second)
}

func declaredIn(jobspec string) (map[string]declaration, error) {
	body, err := parse(strings.TrimPrefix(jobspec, byteOrderMark))
	if err != nil {
		return nil, err
	}
	if native, ok := body.(*hclsyntax.Body); ok {
		new(budget).meter(native)
	}
	content, _, _ := body.PartialContent(fileSchema)
	return declarations(content.Blocks), nil
}
