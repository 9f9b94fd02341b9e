package deploy

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/spec"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/phase"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
)

// A sample is a job of one group. The zero value is version 0 of the service "api", at count 1.
type sample struct {
	id, kind, rev, status string
	count, most, version  int
	stopped               bool
	// cluster and born tell one job from another of its name.
	cluster, born int
}

func (s sample) job() *stored.Job {
	scaling := "null"
	if s.most > 0 {
		scaling = fmt.Sprintf(`{"Max": %d}`, s.most)
	}
	index := 10 + s.born + s.version
	decoded := &stored.Job{}
	if err := json.Unmarshal(fmt.Appendf(nil,
		`{"ID": %q, "Namespace": "default", "Region": "global", "Type": %q, "Meta": {"rev": %q}, "Status": %q,
		"Stop": %t, "Version": %d, "CreateIndex": %d, "JobModifyIndex": %d, "SubmitTime": %d, "TaskGroups": [{"Name": "g", "Count": %d, "Scaling": %s}]}`,
		cmp.Or(s.id, "api"), cmp.Or(s.kind, "service"), s.rev, s.status, s.stopped, s.version, 10+s.born, index, 1000*s.cluster+index,
		max(s.count, 1), scaling), decoded); err != nil {
		panic(err)
	}
	return decoded
}

func (s sample) change(preserve stored.Preserve) *stored.Change {
	parsed := s.job()
	return &stored.Change{Key: parsed.Key(), Job: parsed, Spec: &spec.Spec{}, Preserve: preserve}
}

// applied is the state after an apply of the sample.
func (s sample) applied(settings Settings) Prior {
	registered, change := s.job(), s.change(settings.Preserve)
	remembered := record.OfJob{
		Submitted: change.Digest(registered), Parsed: change.Digest(nil), Written: registered.Counts(), Source: record.Source{Known: true},
	}
	remembered.TakeAsApplied(registered, settings.Preserve)
	remembered.See(registered, settings.Preserve)
	return Prior{State: State{Key: registered.Key(), Arguments: Arguments{Settings: settings}}, Record: remembered}
}

func inputsWith(settings Settings, prior *Prior) Inputs {
	return Inputs{Arguments: Arguments{Settings: settings}, Prior: prior}
}

func sightOf(blind bool) phase.Sight {
	if blind {
		return phase.Unreachable
	}
	return phase.Sighted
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
