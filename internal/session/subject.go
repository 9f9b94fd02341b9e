package session

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
)

// These are about the cluster, and given once in a session.
const (
	unreachableSummary   = "Nomad is not reachable; it will be checked at apply"
	missingMethodSummary = "The auth method does not exist yet; Nomad will be checked at apply"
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
		_, plain := d.(diag.WarningDiagnostic)
		if !plain || strings.HasPrefix(d.Summary(), unreachableSummary) || d.Summary() == missingMethodSummary {
			named = append(named, d)
			continue
		}
		summary := d.Summary()
		if name != "" {
			summary = fmt.Sprintf("%s (%s)", summary, name)
		}
		if at := slices.IndexFunc(named, func(other diag.Diagnostic) bool {
			return other.Severity() == d.Severity() && other.Summary() == summary
		}); at >= 0 {
			named[at] = diag.NewWarningDiagnostic(summary, named[at].Detail()+"\n\n"+d.Detail())
		} else {
			named = append(named, diag.NewWarningDiagnostic(summary, d.Detail()))
		}
	}
	*diagnostics = named
}
