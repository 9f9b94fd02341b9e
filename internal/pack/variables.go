package pack

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/spec"
)

type variable struct {
	document *spec.Document
	block    *hclsyntax.Block
	typ      cty.Type
	// defaults are those of the type's optional attributes.
	defaults *typeexpr.Defaults
	value    cty.Value
	hasValue bool
}

func sortedKeys[T any](entries map[string]T) []string { return slices.Sorted(maps.Keys(entries)) }

func declarations(document *spec.Document) (map[string]*variable, error) {
	variables := map[string]*variable{}
	for _, block := range document.Body.Blocks {
		if block.Type != "variable" {
			continue
		}
		if len(block.Labels) != 1 {
			return nil, spec.ErrorAt(block.DefRange(), `write it as variable "NAME" { … }`)
		}
		v := &variable{document: document, block: block, typ: cty.DynamicPseudoType}
		if err := v.declare(); err != nil {
			return nil, err
		}
		variables[block.Labels[0]] = v
	}
	return variables, nil
}

func (v *variable) declare() (err error) {
	if typ := v.block.Body.Attributes["type"]; typ != nil {
		v.typ, v.defaults, err = v.document.Type(typ.Expr)
	}
	fallback := v.block.Body.Attributes["default"]
	if err != nil || fallback == nil {
		return err
	}
	value, err := v.document.Value(fallback.Expr, nil)
	if err != nil {
		return err
	}
	if v.set(value) != nil {
		// Packs write {} for an object that is not set, whatever attributes its type requires.
		v.value, v.hasValue = value, true
	}
	return nil
}

// set names no value in its error.
func (v *variable) set(value cty.Value) error {
	if v.defaults != nil && !value.IsNull() {
		value = v.defaults.Apply(value)
	}
	converted, err := convert.Convert(value, v.typ)
	if err != nil {
		return fmt.Errorf("does not fit its type, %s: %w", typeexpr.TypeString(v.typ), err)
	}
	v.value, v.hasValue = converted, true
	return nil
}

// assign takes values by their names. Those of a dependency are named ALIAS.NAME, or stand in an object under its alias.
func (p *pack) assign(values map[string]cty.Value) error {
	for _, name := range sortedKeys(values) {
		if err := p.assignOne(name, values[name]); err != nil {
			return err
		}
	}
	return nil
}

func (p *pack) assignOne(name string, value cty.Value) error {
	v := p.variables[name]
	alias, inner, isDotted := strings.Cut(name, ".")
	dependency := p.dependency(alias)
	switch {
	case v != nil && value.IsNull():
		// As in Terraform, null stands for an omitted argument.
		return nil
	case v != nil:
		if extra := undeclaredAttribute(value, v.typ); extra != "" {
			return fmt.Errorf("the variable %q has no attribute %q; its type is %s", p.fullName(name), extra, typeexpr.TypeString(v.typ))
		}
		if err := v.set(value); err != nil {
			return fmt.Errorf("the value of the variable %q %w", p.fullName(name), err)
		}
		return nil
	case dependency != nil && isDotted:
		return dependency.assignOne(inner, value)
	case dependency != nil && spec.IsMapping(value):
		return dependency.assign(value.AsValueMap())
	}
	return fmt.Errorf("the pack does not declare the variable %q; correct the name to one of %q", p.fullName(name), p.variableNames())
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

// undeclaredAttribute finds one that a conversion would drop without a word.
func undeclaredAttribute(value cty.Value, typ cty.Type) string {
	if value.IsNull() || !value.CanIterateElements() {
		return ""
	}
	for key, element := range value.Elements() {
		inner := cty.DynamicPseudoType
		switch {
		case typ.IsCollectionType():
			inner = typ.ElementType()
		case typ.IsObjectType() && spec.IsMapping(value) && !typ.HasAttribute(key.AsString()):
			return key.AsString()
		case typ.IsObjectType() && spec.IsMapping(value):
			inner = typ.AttributeType(key.AsString())
		}
		if extra := undeclaredAttribute(element, inner); extra != "" {
			return extra
		}
	}
	return ""
}

// checkValues names all variables that lack one.
func (p *pack) checkValues() error {
	var missing []string
	for _, each := range p.all() {
		for _, name := range sortedKeys(each.variables) {
			if !each.variables[name].hasValue {
				missing = append(missing, each.fullName(name))
			}
		}
	}
	if len(missing) > 0 {
		return fmt.Errorf("the pack has no default for %q; give each a value in the second argument", missing)
	}
	for _, each := range p.all() {
		for _, name := range sortedKeys(each.variables) {
			if err := each.variables[name].validate(each.values()); err != nil {
				return fmt.Errorf("the pack refuses the value of the variable %q: %w", each.fullName(name), err)
			}
		}
	}
	return nil
}

func (p *pack) values() map[string]cty.Value {
	values := map[string]cty.Value{}
	for name, v := range p.variables {
		values[name] = v.value
	}
	return values
}

func (v *variable) validate(values map[string]cty.Value) error {
	for _, block := range v.block.Body.Blocks {
		condition := block.Body.Attributes["condition"]
		if block.Type != "validation" || condition == nil {
			continue
		}
		holds, err := v.document.Value(condition.Expr, values)
		if err != nil {
			return err
		}
		if textOf(holds) == "true" {
			continue
		}
		// Without the variables, a message that would repeat a value fails, and is left out.
		reason := "this condition does not hold"
		if message := block.Body.Attributes["error_message"]; message != nil {
			if text, err := v.document.Value(message.Expr, nil); err == nil {
				reason = textOf(text)
			}
		}
		return spec.ErrorAt(condition.SrcRange, "%s", reason)
	}
	return nil
}

// readVarFile takes HCL or JSON. The file is the user's choice and not the pack's, so it may be anywhere.
func readVarFile(file string) (map[string]cty.Value, error) {
	text, err := readRegular(file, maxSource)
	if err != nil {
		return nil, fmt.Errorf("%s in var_files cannot be read: %w; a relative path starts at the working directory", file, err)
	}
	text = strings.TrimPrefix(text, "\uFEFF")
	if strings.HasSuffix(file, ".json") {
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
		values[name], err = document.Value(entry.Value, nil)
		if err != nil {
			return nil, err
		}
	}
	return values, nil
}
