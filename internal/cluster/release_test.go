package cluster

import (
	"testing"

	"github.com/hashicorp/nomad/api"
)

func TestServerBefore(t *testing.T) {
	for name, c := range map[string]struct{ build, region, status, want string }{
		"an older one":          {"1.11.3", "global", "alive", "1.11.3"},
		"the release itself":    {"2.0.3", "global", "alive", ""},
		"its development build": {"2.0.3-dev", "global", "alive", ""},
		"Enterprise":            {"2.0.2+ent", "global", "alive", "2.0.2+ent"},
		"one that has left":     {"1.11.3", "global", "left", ""},
		"in another region":     {"1.11.3", "west", "alive", ""},
		"no version":            {"", "global", "alive", ""},
	} {
		servers := []*api.AgentMember{
			{Status: "alive", Tags: map[string]string{"build": "2.0.10", "region": "global"}},
			{Status: c.status, Tags: map[string]string{"build": c.build, "region": c.region}},
		}
		if got := serverBefore(servers, "global", "2.0.3"); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
