package job

import (
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/spec"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

const hiddenAdvice = spec.Hidden +
	" stands for a value of the job, which may be a secret. If the jobspec holds none, set show_values = true to see it."

// finish is deferred by each method of the resource. The first plan or state that knows the job's ID names it.
func finish(diagnostics *diag.Diagnostics, values ...*tftypes.Value) {
	session.NameSubject(diagnostics, func() string {
		for _, value := range values {
			if key := keyIn(*value); key.ID != "" {
				return key.Brief()
			}
		}
		return ""
	})
	for i, d := range *diagnostics {
		switch detail := d.Detail() + "\n\n" + hiddenAdvice; {
		case !strings.Contains(d.Detail(), spec.Hidden):
		case d.Severity() == diag.SeverityError:
			(*diagnostics)[i] = diag.NewErrorDiagnostic(d.Summary(), detail)
		default:
			(*diagnostics)[i] = diag.NewWarningDiagnostic(d.Summary(), detail)
		}
	}
}

// keyIn leaves empty what is null or unknown.
func keyIn(object tftypes.Value) (key stored.Key) {
	for name, part := range map[string]*string{"id": &key.ID, "namespace": &key.Namespace, "region": &key.Region} {
		if value, ok := tfvalue.ValueAt(object, tftypes.NewAttributePath().WithAttributeName(name)); ok {
			_ = value.As(part) // It fails for one that is unknown.
		}
	}
	return key
}
