package pack

import (
	"errors"
	"strings"
	"text/template"

	"github.com/davecgh/go-spew/spew"
)

// A dumper is what customSpew gives. Unlike spew's own, it cannot print to the process's output, and its text is always the same.
type dumper struct {
	config spew.ConfigState
	budget *budget
}

// Sdump is for templates.
func (d dumper) Sdump(values ...any) (string, error) {
	size, err := d.budget.pay(values)
	if err == nil {
		err = afford(float64(size.values * size.depth * len(d.config.Indent)))
	}
	if err != nil {
		return "", err
	}
	return d.config.Sdump(values...), nil
}

// Sprintf is for templates.
func (d dumper) Sprintf(format string, values ...any) (string, error) {
	size, err := d.budget.pay(values)
	if err == nil {
		err = afford(formatted(format, size))
	}
	if err != nil {
		return "", err
	}
	return d.config.Sprintf(format, values...), nil
}

// String keeps an address out of the text of a template that prints one.
func (dumper) String() string { return "spew" }

func spewFunctions(b *budget) template.FuncMap {
	plain := dumper{spew.ConfigState{Indent: " ", SortKeys: true, DisablePointerAddresses: true, DisableCapacities: true}, b}
	functions := template.FuncMap{
		"spewDump": plain.Sdump, "spewPrintf": plain.Sprintf, "customSpew": func() dumper { return plain },
		"withIndent": func(indent string, d dumper) dumper {
			d.config.Indent = indent
			return d
		},
		"withMaxDepth": func(depth int, d dumper) dumper {
			d.config.MaxDepth = depth
			return d
		},
	}
	// These are always set, or concern types that a pack does not have.
	const settled = "SortKeys SpewKeys DisableCapacities DisablePointerAddresses DisableMethods DisablePointerMethods ContinueOnMethod"
	for option := range strings.FieldsSeq(settled) {
		functions["with"+option] = func(arguments ...any) (dumper, error) {
			for _, argument := range arguments {
				if d, ok := argument.(dumper); ok {
					return d, nil
				}
			}
			return plain, errors.New("it needs the result of customSpew")
		}
	}
	return functions
}
