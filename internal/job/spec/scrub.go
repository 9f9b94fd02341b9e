package spec

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Hidden stands in a message for a value.
const Hidden = "(hidden)"

const (
	// Shorter values, and plain words, would match the message's own prose.
	shortestBare = 4
	longestWord  = 7
)

// An apostrophe begins a quotation only at the start of a word.
var quoted = regexp.MustCompile(`"(?:[^"\\\n]|\\.)*"|\B'[^'\n]*'\B`)

// A Scrubber takes a job's values out of a message that others wrote.
// A provider cannot see which values Terraform holds to be sensitive, so it trusts none.
type Scrubber struct {
	values, secrets, names []string
	// source is set with secrets: a quotation that is not in it may be derived from one.
	source string
}

// Scrubber hides the values of the variables.
func (s *Spec) Scrubber() Scrubber {
	if s.ShowValues {
		return Scrubber{}
	}
	scrubber := Scrubber{values: s.values}.WithSecrets(s.secrets)
	if s.Secret {
		scrubber.source = s.text
	}
	return scrubber
}

// With hides more values, and shows names that Terraform prints anyway.
func (s Scrubber) With(values, names []string) Scrubber {
	s.values, s.names = slices.Concat(s.values, values), slices.Concat(s.names, names)
	return s
}

// WithSecrets hides these even where they look like a plain word. Each of their lines counts too, since a text may have only one.
func (s Scrubber) WithSecrets(secrets []string) Scrubber {
	all := slices.Clone(secrets)
	for _, secret := range secrets {
		for line := range strings.Lines(secret) {
			all = append(all, strings.TrimSpace(line), strings.Join(strings.Fields(line), " "))
		}
	}
	slices.Sort(all)
	all = slices.Compact(all)
	s.secrets = slices.Concat(s.secrets, all)
	return s.With(all, nil)
}

// Scrub returns Nomad's message without the values.
func (s Scrubber) Scrub(message string) string {
	return quoted.ReplaceAllStringFunc(s.ScrubWhole(message), func(quotation string) string {
		if s.mayShow(quotation[1 : len(quotation)-1]) {
			return quotation
		}
		return Hidden
	})
}

// ScrubWhole hides each value where the text has all of it. Unlike Scrub, it leaves other quotations alone.
func (s Scrubber) ScrubWhole(text string) string {
	for _, secret := range longestFirst(s.secrets) {
		if len(secret) >= shortestBare {
			text = strings.NewReplacer(secret, Hidden, escaped(secret), Hidden).Replace(text)
		}
	}
	for _, value := range longestFirst(s.values) {
		if value == "" || len(value) > len(text) || slices.Contains(s.names, value) {
			continue
		}
		text = strings.NewReplacer(`"`+escaped(value)+`"`, Hidden, `'`+value+`'`, Hidden).Replace(text)
		if len(value) > longestWord || len(value) >= shortestBare && !isPlainWord(value) {
			text = strings.NewReplacer(value, Hidden, escaped(value), Hidden).Replace(text)
		} else if len(value) >= shortestBare {
			// A value often ends its sentence.
			text = strings.TrimSuffix(strings.ReplaceAll(text+"\n", " "+value+"\n", " "+Hidden+"\n"), "\n")
		}
	}
	return text
}

// mayShow is false of a part of a value, as when Nomad quotes one field of a schedule.
func (s Scrubber) mayShow(inner string) bool {
	if inner == "" || slices.Contains(s.names, inner) {
		return true
	}
	isPart := slices.ContainsFunc(s.values, func(value string) bool { return strings.Contains(escaped(value), inner) })
	return !isPart && (s.source == "" || strings.Contains(s.source, inner))
}

// isPlainWord allows a capital at the start alone.
func isPlainWord(text string) bool {
	first, size := utf8.DecodeRuneInString(text)
	return unicode.IsLetter(first) && !strings.ContainsFunc(text[size:], func(r rune) bool { return !unicode.IsLower(r) })
}

func escaped(text string) string {
	inQuotes := strconv.Quote(text)
	return inQuotes[1 : len(inQuotes)-1]
}

func longestFirst(texts []string) []string {
	return slices.SortedFunc(slices.Values(texts), func(a, b string) int { return cmp.Compare(len(b), len(a)) })
}
