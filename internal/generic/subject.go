package generic

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

// namingAttributes tell one thing of a type from another, and hold no secret. The first that is set counts.
var namingAttributes = []string{idAttribute, "accessor_id", "path", "job_id", "volume_id", "plugin_id", "node_id", "service_name", "name", "auth_method", "prefix"}

// nameWarnings is deferred by each method of a generic type. It takes the subject from the first value that names one.
func nameWarnings(diagnostics *diag.Diagnostics, typeName string, values ...*tftypes.Value) {
	session.NameSubject(diagnostics, func() string {
		for _, value := range values {
			all := tfvalue.MembersOf(*value)
			at := slices.IndexFunc(namingAttributes, func(name string) bool { return tfvalue.StringOf(all[name]) != "" })
			if at < 0 {
				continue
			}
			name, namespace := tfvalue.StringOf(all[namingAttributes[at]]), tfvalue.StringOf(all[namespaceAttribute])
			subject := fmt.Sprintf("%s %q", strings.ReplaceAll(typeName, "_", " "), strings.TrimSuffix(name, "@"+namespace))
			if namespace != "" && namespace != api.DefaultNamespace {
				subject += fmt.Sprintf(" in namespace %q", namespace)
			}
			return subject
		}
		return ""
	})
}
