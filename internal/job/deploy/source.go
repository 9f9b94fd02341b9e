package deploy

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/spec"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
)

// Source lets a plan see that nothing has changed without reading the jobspec.
type Source struct {
	Known        bool              `json:"known,omitempty"`
	Files        map[string]string `json:"files,omitempty"`
	OwnNamespace bool              `json:"own_namespace,omitempty"`
	OwnRegion    bool              `json:"own_region,omitempty"`
	Secret       bool              `json:"secret,omitempty"`
}

// SourceOf sums up a jobspec.
func SourceOf(jobspec *spec.Spec) Source {
	source := Source{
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

// Matches reports whether the same text and variables still give the same job.
func (s Source) Matches(now Source) bool {
	return s.Secret == now.Secret && (!s.Known || maps.Equal(s.Files, now.Files))
}

// stays reports whether the same jobspec leaves the job under its key, with these settings.
func (s Source) stays(key stored.Key, settings Settings) bool {
	return (s.OwnNamespace && settings.Namespace == "" || cmp.Or(settings.Namespace, api.DefaultNamespace) == key.Namespace) &&
		(s.OwnRegion || cmp.Or(settings.Region, key.Region) == key.Region)
}

// ChangedFiles names the entries that differ between two readings. With whole, so does one that only one of them has.
func ChangedFiles(before, now map[string]string, whole bool) (changed []string) {
	all := map[string]string{}
	maps.Copy(all, before)
	maps.Copy(all, now)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if before[name] != now[name] && (whole || before[name] != "" && now[name] != "") {
			changed = append(changed, name)
		}
	}
	return changed
}
