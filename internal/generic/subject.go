package generic

import (
	"fmt"
	"strings"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

// nameWarnings is deferred by each method of the resource. The first plan or state that names the object counts.
// The name that the user gave comes before an ID that Nomad chose.
func (t *objectType[M, T]) nameWarnings(diagnostics *diag.Diagnostics, values ...*tftypes.Value) {
	attributes := []string{t.Identity.name}
	if t.Identity.assigned {
		attributes = []string{"name", idAttribute}
	}
	nameWarnings(diagnostics, t.Name, attributes, values...)
}

// nameWarnings takes the subject from the first of the attributes that is set. None of them may hold a secret.
func nameWarnings(diagnostics *diag.Diagnostics, typeName string, attributes []string, values ...*tftypes.Value) {
	session.NameSubject(diagnostics, func() string {
		for _, value := range values {
			all := tfvalue.MembersOf(*value)
			for _, attribute := range attributes {
				if name := tfvalue.StringOf(all[attribute]); name != "" {
					return subject(typeName, attribute, name, all)
				}
			}
		}
		return ""
	})
}

// subject says which attribute it quotes, unless that is the thing's own name.
func subject(typeName, attribute, name string, all tfvalue.Members) string {
	text := nounOf(typeName)
	if attribute == "prefix" || attribute == "plugin_id" {
		text += " with " + attribute
	}
	namespace := tfvalue.StringOf(all[namespaceAttribute])
	text += fmt.Sprintf(" %q", strings.TrimSuffix(name, "@"+namespace))
	if namespace != "" && namespace != api.DefaultNamespace {
		text += fmt.Sprintf(" in namespace %q", namespace)
	}
	// Each node may have a host volume of the same name.
	if node := tfvalue.StringOf(all["node_id"]); node != "" {
		text += fmt.Sprintf(" on node %.8s", node)
	}
	return text
}

var typeWords = strings.NewReplacer("_", " ", "acl", "ACL", "csi", "CSI", "sentinel", "Sentinel")

// nounOf is how messages speak of a type, whose name lacks the prefix.
func nounOf(typeName string) string { return typeWords.Replace(typeName) }
