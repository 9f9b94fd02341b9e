package session

import (
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
)

// A namedWarning is not about the resource that happens to give it, and has its whole summary.
type namedWarning struct{ diag.WarningDiagnostic }

func withSubject(summary, subject string) string { return fmt.Sprintf("%s (%s)", summary, subject) }

// News leaves out each notice whose topic the run has had. A process that serves several runs cannot tell, and keeps all.
func (s *Session) News(notices ...*notice.Notice) []*notice.Notice {
	seesAllWarnings := s.Ledger.OnePlan && !s.Ledger.PlansTwice()
	return slices.DeleteFunc(slices.Clone(notices), func(n *notice.Notice) bool {
		return n != nil && n.Topic != "" && seesAllWarnings && !s.FirstTime(n.Summary+": "+n.Topic)
	})
}

// NameSubject adds to each warning's summary what it is about, and joins those that then have the same.
// Of warnings with one summary, Terraform prints only the first. The subject is asked for only if there is a warning.
func NameSubject(diagnostics *diag.Diagnostics, subject func() string) {
	if diagnostics.WarningsCount() == 0 {
		return
	}
	name := subject()
	var named diag.Diagnostics
	for _, d := range *diagnostics {
		// A warning that points to an attribute needs no subject either.
		if _, isPlainWarning := d.(diag.WarningDiagnostic); !isPlainWarning {
			named = append(named, d)
			continue
		}
		summary := d.Summary()
		if name != "" {
			summary = withSubject(summary, name)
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
