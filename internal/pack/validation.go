package pack

import (
	"fmt"
	"sync"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/spec"
)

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
		if err := each.validate(); err != nil {
			return err
		}
	}
	return nil
}

func (p *pack) validate() error {
	written, inTheirTypes := cty.ObjectVal(p.values()), sync.OnceValue(p.valuesInTheirTypes)
	for _, name := range sortedKeys(p.variables) {
		v := p.variables[name]
		for _, block := range v.block.Body.Blocks {
			condition := block.Body.Attributes["condition"]
			if block.Type != "validation" || condition == nil {
				continue
			}
			holds, failure := v.document.Holds(condition.Expr, written)
			if !holds {
				// A condition is written for the declared type: length() takes a map, and no object.
				holds, _ = v.document.Holds(condition.Expr, inTheirTypes())
			}
			if holds {
				continue
			}
			if mistake := v.document.MistakeIn(condition.Expr, written); mistake != nil {
				return ofThePack(mistake)
			}
			if failure == nil {
				failure = spec.ErrorAt(condition.SrcRange, "%s", v.errorMessage(block))
			}
			return fmt.Errorf("the pack refuses the value of the variable %q: %w", p.fullName(name), failure)
		}
	}
	return nil
}

func (p *pack) valuesInTheirTypes() cty.Value {
	typed := map[string]cty.Value{}
	for name, v := range p.variables {
		typed[name] = v.inItsType(v.value)
	}
	return cty.ObjectVal(typed)
}

// errorMessage is evaluated without the variables, so one that would repeat a value fails, and is left out.
func (v *variable) errorMessage(validation *hclsyntax.Block) string {
	if message := validation.Body.Attributes["error_message"]; message != nil {
		if text, err := v.document.Value(message.Expr); err == nil {
			return textOf(text)
		}
	}
	return "this condition does not hold"
}
