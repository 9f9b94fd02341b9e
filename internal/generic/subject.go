package generic

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

// nameWarnings is deferred by each method of the resource. The first plan or state that names the object counts.
func (t *objectType[M, T]) nameWarnings(diagnostics *diag.Diagnostics, values ...*tftypes.Value) {
	nameWarnings(diagnostics, t.Name, []string{idAttribute, t.Identity.name, cmp.Or(t.Subject, "name")}, values...)
}

// nameWarnings takes the subject from the first of the attributes that is set. None of them may hold a secret.
func nameWarnings(diagnostics *diag.Diagnostics, typeName string, attributes []string, values ...*tftypes.Value) {
	session.NameSubject(diagnostics, func() string {
		for _, value := range values {
			all := tfvalue.MembersOf(*value)
			for _, attribute := range attributes {
				if name := tfvalue.StringOf(all[attribute]); name != "" {
					return subject(typeName, name, tfvalue.StringOf(all[namespaceAttribute]))
				}
			}
		}
		return ""
	})
}

func subject(typeName, name, namespace string) string {
	text := fmt.Sprintf("%s %q", strings.ReplaceAll(typeName, "_", " "), strings.TrimSuffix(name, "@"+namespace))
	if namespace != "" && namespace != api.DefaultNamespace {
		text += fmt.Sprintf(" in namespace %q", namespace)
	}
	return text
}
