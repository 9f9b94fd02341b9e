package spec

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/hashicorp/hcl/v2"
)

const maxReportedErrors = 3

// ErrorAt gives the position but not the line's text, which may hold a secret.
func ErrorAt(where hcl.Range, format string, args ...any) error {
	return fmt.Errorf("line %d, column %d of %s: %s",
		where.Start.Line, where.Start.Column, cmp.Or(where.Filename, "the jobspec"), fmt.Sprintf(format, args...))
}

func asError(diagnostics hcl.Diagnostics) error {
	var errs []error
	for _, d := range diagnostics {
		switch {
		case d.Severity != hcl.DiagError || len(errs) == maxReportedErrors:
		case d.Subject == nil:
			errs = append(errs, fmt.Errorf("%s; %s", d.Summary, d.Detail))
		default:
			errs = append(errs, ErrorAt(*d.Subject, "%s; %s", d.Summary, d.Detail))
		}
	}
	if len(errs) == 0 {
		return nil
	}
	return quotingError{errors.Join(errs...)}
}

// A quotingError is in HCL's words, which repeat parts of the jobspec.
type quotingError struct{ error }

// discreet takes those parts out.
func discreet(err error, showValues bool) error {
	if _, quotes := errors.AsType[quotingError](err); quotes && !showValues {
		return errors.New(withoutQuotations(err.Error()))
	}
	return err
}

var (
	position = regexp.MustCompile(`line \d+, column \d+ of [^:\n]+: `)
	// These kinds of mistake quote only the names of arguments and blocks.
	namingKind = regexp.MustCompile(`^(Unsupported (argument|block type)|Missing (required argument|\w+ for \w+|\w+ block)|` +
		`Duplicate (argument|\w+ block)|Attribute redefined|Extraneous label for \w+);`)
	// These go on in the words of a function, which may hold its arguments without any quotation marks.
	functionKind = regexp.MustCompile(`^(Error in function call|Invalid function argument);`)
	suggestion   = regexp.MustCompile(` Did you mean "[^"]*"\?`)
)

// withoutQuotations leaves of a parser's errors the positions, and the kinds of mistake.
// A part of a value cannot be told from other text: "${WORD(1)}" in a password comes back as the name of a function.
func withoutQuotations(message string) string {
	positions := position.FindAllString(message, -1)
	var text strings.Builder
	for i, mistake := range position.Split(message, -1) {
		if i > 0 {
			text.WriteString(positions[i-1])
		}
		switch kind := functionKind.FindStringSubmatch(mistake); {
		case namingKind.MatchString(mistake):
			text.WriteString(mistake)
		case kind != nil:
			text.WriteString(kind[1] + ".\n")
		default:
			text.WriteString(quoted.ReplaceAllString(suggestion.ReplaceAllString(mistake, ""), Hidden))
		}
	}
	return strings.TrimSpace(text.String())
}

// ScrubParseFailure is for Nomad's refusal to parse the jobspec, at which its values are not known yet.
func (s *Spec) ScrubParseFailure(message string) string {
	if s.ShowValues {
		return message
	}
	return s.Scrubber().Scrub(withoutQuotations(message))
}
