package namespace

import (
	"reflect"
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
)

// Only Nomad Enterprise takes these blocks, so no agent shows this.
func TestChoice_RoundTrip(t *testing.T) {
	for name, c := range map[string]struct{ live, sent *store.Choice }{
		"none":                {nil, nil},
		"what Nomad fills in": {&store.Choice{Default: "default"}, nil},
		"a default":           {&store.Choice{Default: "gpu"}, &store.Choice{Default: "gpu", Denied: []string{}}},
		"nothing is allowed": {
			&store.Choice{Allowed: []string{}}, &store.Choice{Default: "default", Allowed: []string{}, Denied: []string{}},
		},
		"some are denied": {&store.Choice{Denied: []string{"b", "a"}}, &store.Choice{Default: "default", Denied: []string{"a", "b"}}},
	} {
		if got := choiceToAPI(choiceFromAPI(c.live)); !reflect.DeepEqual(got, c.sent) {
			t.Errorf("%s: got %#v, want %#v", name, got, c.sent)
		}
	}
}
