package job

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/jobspec"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/lifecycle"
)

const hiddenAdvice = jobspec.Hidden + " stands for a value of the job, which may be a secret. If the jobspec holds none, set show_values = true to see it."

// An attributeSource is a plan or a state.
type attributeSource interface {
	GetAttribute(ctx context.Context, at path.Path, target any) diag.Diagnostics
}

// finish is deferred by each method of the resource. The first source that knows the job's ID names it.
func finish(ctx context.Context, diagnostics *diag.Diagnostics, sources ...attributeSource) {
	lifecycle.NameSubject(diagnostics, func() string {
		for _, source := range sources {
			var id, namespace, region types.String
			for name, target := range map[string]*types.String{"id": &id, "namespace": &namespace, "region": &region} {
				source.GetAttribute(ctx, path.Root(name), target) // What cannot be read stays out of the name.
			}
			if lifecycle.IsSet(id) {
				return subject(job.Key{ID: id.ValueString(), Namespace: namespace.ValueString(), Region: region.ValueString()})
			}
		}
		return ""
	})
	for i, d := range *diagnostics {
		switch detail := d.Detail() + "\n\n" + hiddenAdvice; {
		case !strings.Contains(d.Detail(), jobspec.Hidden):
		case d.Severity() == diag.SeverityError:
			(*diagnostics)[i] = diag.NewErrorDiagnostic(d.Summary(), detail)
		default:
			(*diagnostics)[i] = diag.NewWarningDiagnostic(d.Summary(), detail)
		}
	}
}

// subject is as short as it can be, and still tells two jobs apart.
func subject(key job.Key) string {
	name := fmt.Sprintf("job %q", key.ID)
	if !slices.Contains([]string{"", api.DefaultNamespace}, key.Namespace) {
		name = key.String()
	}
	if !slices.Contains([]string{"", api.GlobalRegion}, key.Region) {
		name += " of region " + key.Region
	}
	return name
}
