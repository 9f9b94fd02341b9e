package pack

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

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
	// fallback is the variable's own default, or null.
	fallback cty.Value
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
		v := &variable{document: document, block: block, typ: cty.DynamicPseudoType, fallback: cty.NullVal(cty.DynamicPseudoType)}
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
	value, err := v.document.Value(fallback.Expr)
	if err != nil {
		return err
	}
	v.fallback = v.inItsType(value)
	v.value, v.hasValue = v.fallback, true
	return nil
}

// inItsType leaves a value that does not fit. Packs write {} for an object that is not set, whatever attributes its type requires.
func (v *variable) inItsType(value cty.Value) cty.Value {
	filled := value
	if v.defaults != nil && !value.IsNull() {
		filled = v.defaults.Apply(value)
	}
	converted, err := convert.Convert(filled, v.typ)
	if err != nil {
		return value
	}
	return converted
}

// set keeps the user's value as it is written, as nomad-pack does. It names no value in its error.
func (v *variable) set(value cty.Value) error {
	likeTheDefault := !v.fallback.IsNull() && isOfKind(value, v.fallback.Type())
	if !isOfKind(value, v.typ) && !likeTheDefault {
		return fmt.Errorf("does not fit its type, %s; give it a value of that kind", typeexpr.TypeString(v.typ))
	}
	v.value, v.hasValue = withOptionals(value, v.defaults), true
	return nil
}

// isOfKind looks at no element and no attribute.
func isOfKind(value cty.Value, typ cty.Type) bool {
	switch {
	case value.IsNull() || typ == cty.DynamicPseudoType:
		return true
	case typ.IsPrimitiveType():
		_, err := convert.Convert(value, typ)
		return err == nil
	case typ.IsObjectType() || typ.IsMapType():
		return spec.IsMapping(value)
	}
	return value.CanIterateElements() && !spec.IsMapping(value)
}

// withOptionals fills in the defaults of optional attributes. Like nomad-pack, it fills in none inside a list.
func withOptionals(value cty.Value, defaults *typeexpr.Defaults) cty.Value {
	if defaults == nil || !spec.IsMapping(value) {
		return value
	}
	members := map[string]cty.Value{}
	maps.Copy(members, value.AsValueMap())
	for name, fallback := range defaults.DefaultValues {
		if member, given := members[name]; !given || member.IsNull() {
			members[name] = fallback
		}
	}
	for name, member := range members {
		// The defaults for each element of a map have no name.
		members[name] = withOptionals(member, cmp.Or(defaults.Children[name], defaults.Children[""]))
	}
	return cty.ObjectVal(members)
}

func (p *pack) values() map[string]cty.Value {
	values := map[string]cty.Value{}
	for name, v := range p.variables {
		values[name] = v.value
	}
	return values
}
