package namespace

import (
	"reflect"
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/nomad"
)

// Only Nomad Enterprise takes these blocks, so no agent shows this.
func TestChoice_RoundTrip(t *testing.T) {
	for name, c := range map[string]struct{ live, sent *nomad.Choice }{
		"none":                {nil, nil},
		"what Nomad fills in": {&nomad.Choice{Default: "default"}, nil},
		"a default":           {&nomad.Choice{Default: "gpu"}, &nomad.Choice{Default: "gpu", Denied: []string{}}},
		"nothing is allowed":  {&nomad.Choice{Allowed: []string{}}, &nomad.Choice{Default: "default", Allowed: []string{}, Denied: []string{}}},
		"some are denied":     {&nomad.Choice{Denied: []string{"b", "a"}}, &nomad.Choice{Default: "default", Denied: []string{"a", "b"}}},
	} {
		if got := choiceToAPI(choiceFromAPI(c.live)); !reflect.DeepEqual(got, c.sent) {
			t.Errorf("%s: got %#v, want %#v", name, got, c.sent)
		}
	}
}
