package pack

import (
	"errors"
	"fmt"
	"math/big"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/spec"
)

// selfKey holds a pack's own data in its context, beside that of each dependency under its alias.
const selfKey = "_self"

// A dict is what templates take for a map.
type dict = map[string]any

// A packContext is the dot of a job's template. Functions for a dict take it too.
type packContext map[string]any

// Name is the pack's, for templates.
func (c packContext) Name() any { return lookUp(c.own("meta"), "pack.name") }

// own is the pack's "vars" or "meta". It is nil if this is no context.
func (c packContext) own(part string) dict {
	self, _ := c[selfKey].(dict)
	values, _ := self[part].(dict)
	return values
}

// context gives a new one each time, since a template can change it.
func (p *pack) context(f *files) packContext {
	meta := dictOf(p.metadata)
	if about, ok := meta["pack"].(dict); ok {
		about["path"] = f.inPack(p.dir)
	}
	c := packContext{selfKey: dict{"vars": dictOf(p.values()), "meta": meta}}
	for _, dependency := range p.dependencies {
		c[dependency.alias()] = dependency.context(f)
	}
	return c
}

func dictOf(values map[string]cty.Value) dict {
	converted := dict{}
	for name, value := range values {
		converted[name] = goValue(value)
	}
	return converted
}

// goValue has the types that nomad-pack gives, since a template can see them.
func goValue(value cty.Value) any {
	switch {
	case value.IsNull():
		return nil
	case value.Type() == cty.String:
		return value.AsString()
	case value.Type() == cty.Bool:
		return value.True()
	case value.Type() == cty.Number:
		if whole, accuracy := value.AsBigFloat().Int64(); accuracy == big.Exact {
			return int(whole)
		}
		fraction, _ := value.AsBigFloat().Float64()
		return fraction
	case spec.IsMapping(value):
		return dictOf(value.AsValueMap())
	}
	list, dicts := []any{}, []dict{}
	for _, element := range value.Elements() {
		converted := goValue(element)
		list = append(list, converted)
		if entries, isDict := converted.(dict); isDict {
			dicts = append(dicts, entries)
		}
	}
	if len(dicts) == len(list) && (len(list) > 0 || holdsMappings(value.Type())) {
		return dicts
	}
	return list
}

func holdsMappings(typ cty.Type) bool {
	return typ.IsCollectionType() && (typ.ElementType().IsObjectType() || typ.ElementType().IsMapType())
}

// find walks maps along a name with dots.
func find(values dict, name string) (value any, found bool) {
	value = values
	for step := range strings.SplitSeq(name, ".") {
		entries, _ := value.(dict)
		value, found = entries[step]
		if !found {
			return "", false
		}
	}
	return value, true
}

func lookUp(values dict, name string) any {
	value, _ := find(values, name)
	return value
}

var errNoContext = ownError{
	errors.New("the last argument must be a pack's context: the dot, $ inside range and with, or .ALIAS for a dependency"),
}

// contextFunctions are those that only look into a context.
func contextFunctions() map[string]any {
	functions := map[string]any{"deps": dependenciesOf, "deps_tree": dependencyPaths}
	for name, part := range map[string]string{"var": "vars", "meta": "meta"} {
		all := func(c packContext) (dict, error) {
			if c.own(part) == nil {
				return nil, errNoContext
			}
			return c.own(part), nil
		}
		functions[name+"s"] = all
		functions[name] = func(key string, c packContext) (any, error) {
			values, err := all(c)
			return lookUp(values, key), err
		}
		functions["must_"+name] = func(key string, c packContext) (any, error) {
			values, err := all(c)
			value, found := find(values, key)
			if err == nil && !found {
				err = fmt.Errorf("the pack has no %s %q", name, key)
			}
			return value, err
		}
	}
	return functions
}

func dependenciesOf(c packContext) packContext {
	dependencies := packContext{}
	for alias, value := range c {
		if dependency, ok := value.(packContext); ok {
			dependencies[alias] = dependency
		}
	}
	return dependencies
}

// dependencyPaths are such as ".child" and ".child.grandchild".
func dependencyPaths(c packContext) []string {
	paths := []string{}
	for _, alias := range sortedKeys(c) {
		if dependency, ok := c[alias].(packContext); ok {
			paths = append(paths, "."+alias)
			for _, inner := range dependencyPaths(dependency) {
				paths = append(paths, "."+alias+inner)
			}
		}
	}
	return paths
}
