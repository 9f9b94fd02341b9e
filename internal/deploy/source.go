package deploy

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/jobspec"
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
func SourceOf(spec *jobspec.Spec) Source {
	source := Source{
		Known: true, Files: spec.Calls, Secret: spec.Secret,
		OwnNamespace: spec.Namespace != jobspec.Field{Known: true},
		OwnRegion:    !spec.Region.Known || namesRegion(spec.Region) || spec.Multiregion,
	}
	if spec.Secret && len(spec.Calls) > 0 {
		// A path may be built from a secret.
		source.Files = map[string]string{"a file": fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(nil, spec.Calls)))}
	}
	return source
}

// Matches reports whether the same text and variables still give the same job.
func (s Source) Matches(now Source) bool {
	return s.Secret == now.Secret && (!s.Known || maps.Equal(s.Files, now.Files))
}

// stays reports whether the same jobspec leaves the job under its key, with these settings.
func (s Source) stays(key job.Key, settings Settings) bool {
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
