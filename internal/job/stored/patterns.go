package stored

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A Step leads to a part of a job, by the jobspec's name. Its Key is a label, or the position among blocks that have none.
type Step struct{ Name, Key string }

// A Path leads from the job to one of its parts.
type Path []Step

// String is the path as changes has it.
func (p Path) String() string {
	parts := make([]string, len(p))
	for i, step := range p {
		parts[i] = step.Name
		if step.Key != "" {
			parts[i] += "[" + step.Key + "]"
		}
	}
	return strings.Join(parts, ".")
}

// Patterns are the user's paths, as in shown_fields and preserve_fields. Each covers its fields, and all within them.
type Patterns []string

// A path is matched as one text, with these bytes in it. A name may hold dots and brackets.
const (
	stepEnd          = "\x00"
	keyStart, keyEnd = "\x01", "\x02"
)

// A pattern has the form of a path in changes.
var (
	patternStep = regexp.MustCompile(`([^.\[\]]+)(?:\[([^\[\]]+)\])?`)
	patternForm = regexp.MustCompile(`^` + patternStep.String() + `(\.` + patternStep.String() + `)*$`)
	keyPattern  = regexp.MustCompile(`^(?:group(?:\[[^\]]+\])?\.)?(?:task(?:\[[^\]]+\])?\.)?(config|env|meta)(?:\.|$)`)
)

// CheckPattern is for an entry of shown_fields.
func CheckPattern(pattern string) error {
	if !patternForm.MatchString(pattern) || strings.TrimSpace(pattern) != pattern {
		return errors.New("must be a path as in changes, such as artifact.source, env.LOG_* or task[server].config.args")
	}
	return nil
}

// CheckKeyPattern is for an entry of preserve_fields.
func CheckKeyPattern(pattern string) error {
	if CheckPattern(pattern) != nil || !keyPattern.MatchString(pattern) {
		return errors.New("must be the path of a key in config, env or meta, such as task[server].config.image or env.RELEASE_*. " +
			"For resources and counts, there are preserve_resources and preserve_counts")
	}
	return nil
}

// ReachMeta reports whether any of the patterns, which have passed CheckKeyPattern, is about meta.
func (p Patterns) ReachMeta() bool {
	return slices.ContainsFunc(p, func(pattern string) bool {
		parts := keyPattern.FindStringSubmatch(pattern)
		return parts != nil && parts[1] == "meta"
	})
}

// Match tries the path from the job, from its group and from its task. A pattern's step without a label matches any.
func (p Patterns) Match(path []Step) bool {
	return len(p) > 0 && slices.ContainsFunc(textsToMatch(path), func(text string) bool {
		return slices.ContainsFunc(p, func(pattern string) bool { return compiled(pattern).MatchString(text) })
	})
}

// leadInto reports whether the first steps of some pattern are the whole path, so that the rest may match something within it.
func (p Patterns) leadInto(path []Step) bool {
	for _, pattern := range p {
		for _, step := range patternStep.FindAllStringIndex(pattern, -1) {
			start := compiled(pattern[:step[1]])
			if slices.ContainsFunc(textsToMatch(path), func(text string) bool { return start.FindString(text) == text }) {
				return true
			}
		}
	}
	return false
}

func textsToMatch(path []Step) []string {
	if len(path) == 0 {
		return nil
	}
	texts := []string{textToMatch(path)}
	if path[0].Name == "group" {
		texts = append(texts, textToMatch(path[1:]))
		if len(path) > 1 && path[1].Name == "task" {
			texts = append(texts, textToMatch(path[2:]))
		}
	}
	return texts
}

func textToMatch(path []Step) string {
	var text strings.Builder
	for _, step := range path {
		text.WriteString(step.Name)
		if step.Key != "" {
			text.WriteString(keyStart + step.Key + keyEnd)
		}
		text.WriteString(stepEnd)
	}
	return text.String()
}

var compiledPatterns sync.Map

func compiled(pattern string) *regexp.Regexp {
	kept, _ := compiledPatterns.Load(pattern)
	if expression, found := kept.(*regexp.Regexp); found {
		return expression
	}
	wildcard := func(text string) string {
		return strings.ReplaceAll(regexp.QuoteMeta(text), `\*`, `[^`+stepEnd+keyStart+keyEnd+`]*`)
	}
	var steps []string
	for _, step := range patternStep.FindAllStringSubmatch(pattern, -1) {
		key := `(` + keyStart + wildcard("*") + keyEnd + `)?`
		if step[2] != "" {
			key = keyStart + wildcard(step[2]) + keyEnd
		}
		steps = append(steps, wildcard(step[1])+key)
	}
	expression := regexp.MustCompile(`^` + strings.Join(steps, `[.`+stepEnd+`]`) + stepEnd)
	compiledPatterns.Store(pattern, expression)
	return expression
}
