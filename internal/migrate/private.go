// Package migrate holds every migration: of what an earlier release, or the official provider, has left in the state.
//
// Each runs where the state comes in, so that all other code sees only today's format. Releases are named for the
// format that they write. The tests open a state of each, from internal/acceptance/testdata.
package migrate

import (
	"bytes"
	"encoding/json"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/phase"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
)

// Private brings the private state of releases 0 and 6 up to date. The keys are named here as those releases had them.
func Private(keys record.Keys) {
	// Release 0 did not tell an outage from an unknown endpoint.
	if string(keys.Get("blind")) == "true" {
		record.In(keys).SetSight(phase.Unreachable)
	}
	if job := keys.Get("job"); bytes.Contains(job, []byte(`"vocabulary"`)) {
		keys.Set("job", withKnownFields(job))
	}
}

// withKnownFields shortens the fingerprint of release 0, which lists the hash of every field that Nomad knew.
// What cannot be read stays as it is, for the refresh to report.
func withKnownFields(data []byte) []byte {
	var job record.OfJob
	var old struct{ Applied struct{ Vocabulary []byte } }
	if json.Unmarshal(data, &job) != nil || json.Unmarshal(data, &old) != nil || old.Applied.Vocabulary == nil {
		return data
	}
	job.Applied.KnownFields = stored.EncodeKnownFields(old.Applied.Vocabulary)
	return encode(job)
}
