package diff

import (
	"errors"
	"regexp"
	"slices"
	"strings"
)

// A Level says which kinds of value a plan may show.
type Level int

// A provider cannot see what is sensitive, so by default only images and Nomad's own numbers, switches and durations are public.
const (
	NoValues Level = iota
	PublicValues
	AllValues
)

// Visibility says which values a plan may show.
type Visibility struct {
	Level Level
	// chosen match the fields whose values are shown at any level.
	chosen []*regexp.Regexp
}

// A path is matched as one text, with these bytes in it. A name may hold dots and brackets.
const (
	stepEnd          = "\x00"
	keyStart, keyEnd = "\x01", "\x02"
)

// A pattern has the form of a path in changes.
var (
	patternStep = regexp.MustCompile(`([^.\[\]]+)(?:\[([^\[\]]+)\])?`)
	patternForm = regexp.MustCompile(`^` + patternStep.String() + `(\.` + patternStep.String() + `)*$`)
)

// CheckPattern is for an entry of shown_fields.
func CheckPattern(pattern string) error {
	if !patternForm.MatchString(pattern) || strings.TrimSpace(pattern) != pattern {
		return errors.New("must be a path as in changes, such as artifact.source, env.LOG_* or task[server].config.args")
	}
	return nil
}

// Choosing shows these fields too, and all within them. A step without a label matches any.
func (v Visibility) Choosing(patterns []string) Visibility {
	wildcard := func(text string) string {
		return strings.ReplaceAll(regexp.QuoteMeta(text), `\*`, `[^`+stepEnd+keyStart+keyEnd+`]*`)
	}
	v.chosen = nil
	for _, pattern := range patterns {
		var steps []string
		for _, step := range patternStep.FindAllStringSubmatch(pattern, -1) {
			key := `(` + keyStart + wildcard("*") + keyEnd + `)?`
			if step[2] != "" {
				key = keyStart + wildcard(step[2]) + keyEnd
			}
			steps = append(steps, wildcard(step[1])+key)
		}
		v.chosen = append(v.chosen, regexp.MustCompile(`^`+strings.Join(steps, `[.`+stepEnd+`]`)+stepEnd))
	}
	return v
}

// chooses tries the path from the job, from its group and from its task.
func (v Visibility) chooses(path []pathStep) bool {
	if len(v.chosen) == 0 || len(path) == 0 {
		return false
	}
	for start := range len(ownerOf(path)) + 1 {
		var text strings.Builder
		for _, step := range path[start:] {
			text.WriteString(step.name)
			if step.key != "" {
				text.WriteString(keyStart + step.key + keyEnd)
			}
			text.WriteString(stepEnd)
		}
		if slices.ContainsFunc(v.chosen, func(pattern *regexp.Regexp) bool { return pattern.MatchString(text.String()) }) {
			return true
		}
	}
	return false
}

// shows is false of a value that a memo has left out.
func (v Visibility) shows(path []pathStep, n *node) bool {
	switch {
	case n.Kind != leaf:
		return false
	case v.Level >= PublicValues && n.Public:
		return true
	}
	return (n.Text != "" || n.is("")) && (v.Level == AllValues || v.chooses(path))
}

// toKeep is a copy of the node at that path for private state. That holds no values but the public and the chosen ones.
func (v Visibility) toKeep(path []pathStep, n *node) *node {
	v.Level = min(v.Level, PublicValues)
	twin := *n
	if !v.shows(path, n) {
		twin.Text, twin.Public = "", false
	}
	twin.Children = make([]*node, len(n.Children))
	for i, child := range n.Children {
		twin.Children[i] = v.toKeep(append(slices.Clone(path), pathStep{child.Name, child.Label}), child)
	}
	return &twin
}
