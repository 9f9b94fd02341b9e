package spec

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// needs names the calls and the variables that leave an expression unknown, also those behind its locals and iterators.
func (t *tree) needs(expression hcl.Expression, at place) (found []string) {
	if native, ok := expression.(hclsyntax.Expression); ok {
		for _, call := range callsIn(native) {
			name, _, _ := strings.Cut(call.Name, "#")
			if !isPure(name) && !onlySplitsPath(name) {
				found = append(found, name+"()")
			}
		}
	}
	for _, reference := range expression.Variables() {
		if iterator, ok := at.iterators[reference.RootName()]; ok && !iterator.IsWhollyKnown() {
			found = append(found, at.needs...)
		}
		for _, name := range t.localsBehind(reference) {
			found = append(found, t.needsOfLocal(name)...)
		}
		for name, value := range t.vars.Elements() {
			if refersTo(reference, "var", name.AsString()) && !value.IsWhollyKnown() {
				found = append(found, "var."+name.AsString())
			}
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

func (t *tree) needsOfLocal(name string) []string {
	if _, begun := t.needsOfLocals[name]; !begun && !t.local(name).IsWhollyKnown() {
		// Empty until done, which ends a cycle.
		t.needsOfLocals[name] = nil
		t.needsOfLocals[name] = t.needs(t.localExpressions[name], place{})
	}
	return t.needsOfLocals[name]
}
