package deploy

import (
	"cmp"
	"crypto/sha256"
	"fmt"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/spec"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
)

// sourceOf sums up a jobspec for the record.
func sourceOf(jobspec *spec.Spec) record.Source {
	source := record.Source{
		Known: true, Files: jobspec.Calls, Secret: jobspec.Secret,
		OwnNamespace: jobspec.Namespace != spec.Field{Known: true},
		OwnRegion:    !jobspec.Region.Known || namesRegion(jobspec.Region) || jobspec.Multiregion,
	}
	if jobspec.Secret && len(jobspec.Calls) > 0 {
		// A path may be built from a secret.
		source.Files = map[string]string{"a file": fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(nil, jobspec.Calls)))}
	}
	return source
}

// staysUnder reports whether the same jobspec leaves the job under its key, with these settings.
func staysUnder(source record.Source, key stored.Key, settings Settings) bool {
	jobspecDecides := source.OwnNamespace && settings.Namespace == ""
	keepsNamespace := jobspecDecides || cmp.Or(settings.Namespace, api.DefaultNamespace) == key.Namespace
	keepsRegion := source.OwnRegion || cmp.Or(settings.Region, key.Region) == key.Region
	return keepsNamespace && keepsRegion
}
