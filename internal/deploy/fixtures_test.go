package deploy

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/jobspec"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
)

// A sample is a job of one group. The zero value is version 0 of the service "api", at count 1.
type sample struct {
	id, kind, rev, status string
	count, most, version  int
	stopped               bool
	// cluster and born tell one job from another of its name.
	cluster, born int
}

func (s sample) job() *job.Job {
	scaling := "null"
	if s.most > 0 {
		scaling = fmt.Sprintf(`{"Max": %d}`, s.most)
	}
	index := 10 + s.born + s.version
	decoded := &job.Job{}
	if err := json.Unmarshal(fmt.Appendf(nil, `{"ID": %q, "Namespace": "default", "Region": "global", "Type": %q, "Meta": {"rev": %q}, "Status": %q,
		"Stop": %t, "Version": %d, "CreateIndex": %d, "JobModifyIndex": %d, "SubmitTime": %d, "TaskGroups": [{"Name": "g", "Count": %d, "Scaling": %s}]}`,
		cmp.Or(s.id, "api"), cmp.Or(s.kind, "service"), s.rev, s.status, s.stopped, s.version, 10+s.born, index, 1000*s.cluster+index, max(s.count, 1), scaling), decoded); err != nil {
		panic(err)
	}
	return decoded
}

func (s sample) change(preserve job.Preserve) *job.Change {
	parsed := s.job()
	return &job.Change{Key: parsed.Key(), Job: parsed, Spec: &jobspec.Spec{}, Preserve: preserve}
}

// applied is the state after an apply of the sample.
func (s sample) applied(settings Settings) Prior {
	stored, change := s.job(), s.change(settings.Preserve)
	record := Record{Submitted: change.Digest(stored), Parsed: change.Digest(nil), Written: stored.Counts(), Source: Source{Known: true}}
	record.baseline(stored)
	record.see(stored, settings.Preserve)
	return Prior{Key: stored.Key(), Record: record, Settings: settings}
}

func summaries(notices ...*notice.Notice) string {
	var all []string
	for _, n := range notices {
		if n != nil {
			all = append(all, n.Summary)
		}
	}
	return strings.Join(all, "; ")
}
