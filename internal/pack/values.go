package pack

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/spec"
)

// A source is where the user's values come from.
type source struct{ isVarFile, ignoreUnknown bool }

// assign takes values by their names. Those of a dependency are named ALIAS.NAME, or stand in an object under its alias.
func (p *pack) assign(values map[string]cty.Value, from source) error {
	for _, name := range sortedKeys(values) {
		if err := p.assignOne(name, values[name], from); err != nil {
			return err
		}
	}
	return nil
}

func (p *pack) assignOne(name string, value cty.Value, from source) error {
	v := p.variables[name]
	alias, inner, isDotted := strings.Cut(name, ".")
	dependency := p.dependency(alias)
	switch {
	case v != nil && value.IsNull() && !from.isVarFile:
		// As in Terraform, null stands for an omitted argument. In a var file, it takes the default away.
		return nil
	case v != nil:
		if err := v.set(value); err != nil {
			return fmt.Errorf("the value of the variable %q %w", p.fullName(name), err)
		}
		return nil
	case dependency != nil && isDotted:
		return dependency.assignOne(inner, value, from)
	case dependency != nil && spec.IsMapping(value):
		return dependency.assign(value.AsValueMap(), from)
	case from.ignoreUnknown:
		return nil
	}
	cure := fmt.Sprintf("correct the name to one of %q", p.variableNames())
	if from.isVarFile {
		cure += ", or set the option ignore_unknown_variables = true if the file also serves other packs"
	}
	return fmt.Errorf("the pack does not declare the variable %q; %s", p.fullName(name), cure)
}

func (p *pack) fullName(name string) string {
	return strings.Join(append(slices.Clone(p.aliases), name), ".")
}

func (p *pack) variableNames() (names []string) {
	for _, each := range p.all() {
		for _, name := range sortedKeys(each.variables) {
			names = append(names, each.fullName(name))
		}
	}
	return names
}

func (r *renderer) assign(options Options) error {
	assign := func(values map[string]cty.Value, from source) error {
		r.given = slices.AppendSeq(r.given, maps.Values(values))
		return r.root.assign(values, from)
	}
	for _, file := range options.VarFiles {
		values, err := readVarFile(file)
		if err != nil {
			return err
		}
		if err := assign(values, source{isVarFile: true, ignoreUnknown: options.IgnoreUnknownVariables}); err != nil {
			return fmt.Errorf("in %s, %w", file, err)
		}
	}
	if err := assign(options.Variables, source{}); err != nil {
		return err
	}
	return r.root.checkValues()
}

// readVarFile takes HCL or JSON. The file is the user's choice and not the pack's, so it may be anywhere.
func readVarFile(file string) (map[string]cty.Value, error) {
	text, err := readRegular(file, maxSource)
	if err != nil {
		return nil, fmt.Errorf("%s in var_files cannot be read: %w; a relative path starts at the working directory", file, err)
	}
	text = strings.TrimPrefix(text, "\uFEFF")
	if strings.HasSuffix(strings.ToLower(file), ".json") {
		return spec.ObjectInJSON(text, file)
	}
	// Only as the keys of an object may names have dots.
	document, err := spec.ParseDocument("_={"+text+"\n}", file)
	if err != nil {
		return nil, err
	}
	entries, diagnostics := hcl.ExprMap(document.Body.Attributes["_"].Expr)
	if diagnostics.HasErrors() || len(document.Body.Attributes)+len(document.Body.Blocks) > 1 {
		return nil, fmt.Errorf("%s must have only lines of the form NAME = VALUE", file)
	}
	values := map[string]cty.Value{}
	for _, entry := range entries {
		name := strings.Trim(document.Text[entry.Key.Range().Start.Byte:entry.Key.Range().End.Byte], `"`)
		values[name], err = document.Value(entry.Value)
		if err != nil {
			return nil, err
		}
	}
	return values, nil
}
