// Package migrate holds every migration: of what an earlier release, or the official provider, has left in the state.
//
// Each runs where the state comes in, so that all other code sees only today's format. Releases are named for the
// format that they write. The tests open a state of each, from internal/acceptance/testdata.
package migrate

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/phase"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
)

// Private brings the private state of earlier releases up to date. The keys are named here as those releases had them.
func Private(keys record.Keys) {
	// Release 0 did not tell an outage from an unknown endpoint.
	if string(keys.Get("blind")) == "true" {
		record.In(keys).SetSight(phase.Unreachable)
	}
	if job := keys.Get("job"); slices.ContainsFunc(oldJobFields, func(field string) bool { return bytes.Contains(job, []byte(field)) }) {
		keys.Set("job", upgradedJob(job))
	}
}

var oldJobFields = []string{`"vocabulary":`, `"unfinished":`, `"unwatched":`, `"elsewhere":`, `"in_doubt":`}

// upgradedJob leaves what cannot be read as it is, for the refresh to report.
func upgradedJob(data []byte) []byte {
	var job record.OfJob
	var old struct {
		// Release 0 lists the hash of every field that Nomad knew.
		Applied                                  struct{ Vocabulary []byte }
		Unfinished, Failed, Unwatched, Elsewhere bool
		InDoubt                                  string `json:"in_doubt"`
	}
	if json.Unmarshal(data, &job) != nil || json.Unmarshal(data, &old) != nil {
		return data
	}
	if old.Applied.Vocabulary != nil {
		job.Applied.KnownFields = stored.EncodeKnownFields(old.Applied.Vocabulary)
	}
	switch {
	case old.Unfinished && old.Failed:
		job.Run.Outcome = record.Failed
	case old.Unfinished:
		job.Run.Outcome = record.Open
	case old.Unwatched:
		job.Run.Outcome = record.SucceededLate
	}
	if old.Elsewhere {
		job.Run.Site = record.OtherCluster
	}
	job.Run.InDoubt = cmp.Or(job.Run.InDoubt, old.InDoubt)
	return encode(job)
}
