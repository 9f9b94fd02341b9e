package deploy

import (
	"encoding/json"
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
)

func TestRecord_LeftoverOfAnOlderReleaseIsStillRead(t *testing.T) {
	var remembered Record
	err := json.Unmarshal([]byte(`{"leftovers": [{"id": "old", "namespace": "team", "region": "west"}]}`), &remembered)
	if want := (stored.Key{ID: "old", Namespace: "team", Region: "west"}); err != nil || len(remembered.Leftovers) != 1 || remembered.Leftovers[0].Key != want {
		t.Errorf("got %+v, %v", remembered.Leftovers, err)
	}
}
