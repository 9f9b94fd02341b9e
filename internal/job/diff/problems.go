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

// gaps are the fields without a value: those with an error, and those that only Nomad can work out.
type gaps struct{ failures, unknowns []Problem }

func (g *gaps) add(line int, path stored.Path, failure string, needs []string) {
	switch {
	case failure != "":
		g.failures = append(g.failures, Problem{line, path.String() + " has an error: " + failure + "."})
	case len(needs) > 0:
		g.unknowns = append(g.unknowns, Problem{line, path.String() + " cannot be worked out without " + strings.Join(needs, " and ") + "."})
	default:
		g.unknowns = append(g.unknowns, Problem{line, path.String() + " cannot be worked out."})
	}
}

// find leaves out an undeclared name, which is a problem already.
func (g *gaps) find(body spec.Body, path stored.Path) {
	below := func(name, key string) stored.Path {
		return append(slices.Clone(path), stored.Step{Name: name, Key: key})
	}
	for _, a := range body.Attributes {
		switch {
		case a.Value.IsWhollyKnown() || a.Undeclared != "":
		case spec.IsMapping(a.Value):
			for key, value := range a.Value.Elements() {
				if !value.IsWhollyKnown() {
					g.add(a.Line, below(a.Name+"."+key.AsString(), ""), a.Failure, a.Needs)
				}
			}
		default:
			g.add(a.Line, below(a.Name, ""), a.Failure, a.Needs)
		}
	}
	for _, b := range body.Blocks {
		if b.Unknown {
			g.add(b.Line, below(b.Type, ""), b.Failure, b.Needs)
			var inner gaps
			inner.find(b.Body, below(b.Type, ""))
			g.failures = append(g.failures, inner.failures...)
		} else {
			g.find(b.Body, below(b.Type, strings.Join(b.Labels, ".")))
		}
	}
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
