package lifecycle

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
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

// namingAttributes tell one thing of a type from another, and hold no secret. The first that is set counts.
var namingAttributes = []string{idAttribute, "accessor_id", "path", "job_id", "volume_id", "plugin_id", "node_id", "service_name", "name", "auth_method", "prefix"}

// nameWarnings is deferred by each method of a generic type. It takes the subject from the first value that names one.
func nameWarnings(diagnostics *diag.Diagnostics, typeName string, values ...*tftypes.Value) {
	NameSubject(diagnostics, func() string {
		for _, value := range values {
			all := membersOf(*value)
			at := slices.IndexFunc(namingAttributes, func(name string) bool { return stringOf(all[name]) != "" })
			if at < 0 {
				continue
			}
			name, namespace := stringOf(all[namingAttributes[at]]), stringOf(all[namespaceAttribute])
			subject := fmt.Sprintf("%s %q", strings.ReplaceAll(typeName, "_", " "), strings.TrimSuffix(name, "@"+namespace))
			if namespace != "" && namespace != api.DefaultNamespace {
				subject += fmt.Sprintf(" in namespace %q", namespace)
			}
			return subject
		}
		return ""
	})
}
