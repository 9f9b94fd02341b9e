package jobspec

import (
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// VarsFromFile turns a var file into the texts that -var would take for this jobspec.
func VarsFromFile(jobspec, varFile string) (map[string]string, error) {
	body, err := parse(jobspec)
	if err != nil {
		return nil, err
	}
	content, _, _ := body.PartialContent(fileSchema)
	declared := declarations(content.Blocks)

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
