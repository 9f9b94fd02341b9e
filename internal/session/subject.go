package session

import (
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
)

// NameSubject adds to each warning's summary what it is about, and joins those that then have the same.
// Of warnings with one summary, Terraform prints only the first. The subject is asked for only if there is a warning.
func NameSubject(diagnostics *diag.Diagnostics, subject func() string) {
	if diagnostics.WarningsCount() == 0 {
		return
	}
	name := subject()
	var named diag.Diagnostics
	for _, d := range *diagnostics {
		// A clusterWarning has no subject, and one that points to an attribute needs none.
		if _, isPlainWarning := d.(diag.WarningDiagnostic); !isPlainWarning {
			named = append(named, d)
			continue
		}
		summary := d.Summary()
		if name != "" {
			summary = fmt.Sprintf("%s (%s)", summary, name)
		}
		earlier := slices.IndexFunc(named, func(other diag.Diagnostic) bool {
			return other.Severity() == d.Severity() && other.Summary() == summary
		})
		if earlier >= 0 {
			named[earlier] = diag.NewWarningDiagnostic(summary, named[earlier].Detail()+"\n\n"+d.Detail())
		} else {
			named = append(named, diag.NewWarningDiagnostic(summary, d.Detail()))
		}
	}
	*diagnostics = named
}
