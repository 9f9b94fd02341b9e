package jobspec

import (
	"errors"
	"fmt"

	"github.com/hashicorp/hcl/v2"
)

const maxReportedErrors = 3

// errorAt gives the position but not the line's text, which may hold a secret.
func errorAt(where hcl.Range, format string, args ...any) error {
	return fmt.Errorf("line %d, column %d of the jobspec: %s", where.Start.Line, where.Start.Column, fmt.Sprintf(format, args...))
}

func asError(diagnostics hcl.Diagnostics) error {
	var errs []error
	for _, d := range diagnostics {
		switch {
		case d.Severity != hcl.DiagError || len(errs) == maxReportedErrors:
		case d.Subject == nil:
			errs = append(errs, fmt.Errorf("%s; %s", d.Summary, d.Detail))
		default:
			errs = append(errs, errorAt(*d.Subject, "%s; %s", d.Summary, d.Detail))
		}
	}
	return errors.Join(errs...)
}
