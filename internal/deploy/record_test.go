package deploy

import (
	"encoding/json"
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job"
)

func TestRecord_LeftoverOfAnOlderReleaseIsStillRead(t *testing.T) {
	var record Record
	err := json.Unmarshal([]byte(`{"leftovers": [{"id": "old", "namespace": "team", "region": "west"}]}`), &record)
	if want := (job.Key{ID: "old", Namespace: "team", Region: "west"}); err != nil || len(record.Leftovers) != 1 || record.Leftovers[0].Key != want {
		t.Errorf("got %+v, %v", record.Leftovers, err)
	}
}
