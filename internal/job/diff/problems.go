package diff

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agext/levenshtein"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/spec"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
)

// A Problem names blocks and attributes, and never a value.
type Problem struct {
	Line int
	Text string
}

func (p Problem) String() string { return fmt.Sprintf("Line %d: %s", p.Line, p.Text) }

func (d *decoder) note(line int, format string, args ...any) {
	if problem := (Problem{line, fmt.Sprintf(format, args...)}); len(d.problems) < maxProblems && !slices.Contains(d.problems, problem) {
		d.problems = append(d.problems, problem)
	}
}

const maxProblems = 20

func (d *decoder) noteUnknown(line int, what, name, within string, known []string) {
	d.note(line, "%s has no %s %q.%s", within, what, name, suggest(name, known))
}

func (d *decoder) noteUndeclared(body spec.Body) {
	for _, a := range body.Attributes {
		if _, name, found := strings.Cut(a.Undeclared, "."); found {
			d.note(a.Line, "%s is not declared.%s", a.Undeclared, suggest(name, a.Declared))
		}
	}
	for _, b := range body.Blocks {
		d.noteUndeclared(b.Body)
	}
}

// gapsIn leaves out an undeclared name, which is a problem already.
func gapsIn(body spec.Body, path stored.Path) (gaps []Problem) {
	add := func(line int, name string, needs []string) {
		reason := "cannot be worked out; check it, and the locals behind it, for an error"
		if len(needs) > 0 {
			reason = "cannot be worked out without " + strings.Join(needs, " and ")
		}
		gaps = append(gaps, Problem{line, append(slices.Clone(path), stored.Step{Name: name}).String() + " " + reason + "."})
	}
	for _, a := range body.Attributes {
		switch {
		case a.Value.IsWhollyKnown() || a.Undeclared != "":
		case spec.IsMapping(a.Value):
			for key, value := range a.Value.Elements() {
				if !value.IsWhollyKnown() {
					add(a.Line, a.Name+"."+key.AsString(), a.Needs)
				}
			}
		default:
			add(a.Line, a.Name, a.Needs)
		}
	}
	for _, b := range body.Blocks {
		if b.Unknown {
			add(b.Line, b.Type, b.Needs)
		} else {
			gaps = append(gaps, gapsIn(b.Body, append(slices.Clone(path), stored.Step{Name: b.Type, Key: strings.Join(b.Labels, ".")}))...)
		}
	}
	return gaps
}

func suggest(name string, known []string) string {
	known = slices.DeleteFunc(slices.Clone(known), func(candidate string) bool { return candidate == "" })
	if len(known) == 0 {
		return ""
	}
	distance := func(candidate string) int {
		return levenshtein.Distance(strings.ToLower(name), strings.ToLower(candidate), nil)
	}
	nearest := slices.MinFunc(known, func(a, b string) int { return distance(a) - distance(b) })
	if distance(nearest) <= max(2, len(name)/3) {
		return fmt.Sprintf(" Did you mean %q?", nearest)
	}
	return fmt.Sprintf(" The nearest name is %q.", nearest)
}

func (f *schemaField) names(of func(*schemaField) string) (names []string) {
	for _, child := range f.fields {
		names = append(names, of(child))
	}
	return names
}
